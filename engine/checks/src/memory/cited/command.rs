//! A cited command. A document seldom says where it is run, so it is stale only if it runs nowhere.

use truth_model::words;
use truth_observe::history::FileAt;
use truth_observe::{ObserveError, Partial, Pending, ask_all};
use truth_syntax::markdown::Stance;
use truth_syntax::paths;
use truth_syntax::tasks::{Invocation, MISE_TASK_FOLDERS, Packages, Runner, Tool};

use super::tail::{has_tail, join};
use super::{Citation, CitedClaim, Genre, Reading, Reason, unclaimed};
use crate::claim::Context;
use crate::memory::presence::Gone;
use crate::memory::{Presence, successor, tasks};

/// Names that are scripts wherever they appear, and not programs that `yarn` or `pnpm` would also run.
#[rustfmt::skip]
const USUAL_SCRIPTS: &[&str] = &[
    "dev", "build", "test", "lint", "start", "format", "typecheck", "check", "clean", "preview",
];

/// What follows "make" in a sentence.
#[rustfmt::skip]
const PROSE: &[&str] = &[
    "sure", "a", "an", "the", "it", "this", "changes", "your", "target", "script", "command",
    "recipe",
];

/// Words in a name that show it to be made up.
const STAND_INS: &[&str] = &["foo", "my", "your", "name", "x", "xxx"];

impl CitedClaim {
    pub(super) fn read_command(
        &self,
        invocation: &Invocation,
        citation: &Citation,
        context: &Context,
    ) -> Result<Reading, Pending> {
        if is_pattern(invocation) {
            return Ok(Reading::LeftOut(Reason::Pattern));
        }
        let look_in =
            |base: &String| tasks::look(invocation, &context.project.root.join(base), context);
        let presences = ask_all(self.bases(context.project).iter().map(look_in))?;
        let closest = presences.into_iter().min_by_key(distance_from_running);
        let is_usual = |name: &String| USUAL_SCRIPTS.contains(&name.as_str());
        let is_in_docs = !self.is_in_readme() && citation.is_for_users;
        let is_readers_own = is_in_docs && invocation.names.iter().all(is_usual);
        let excuse =
            Reason::of_statement(citation.stance).or(is_readers_own.then_some(Reason::ReadersOwn));
        Ok(match (closest, excuse) {
            (Some(there @ Presence::There(_)), _) => Reading::Claimed(there),
            (_, Some(excuse)) => Reading::LeftOut(excuse),
            (Some(Presence::Ambiguous { why, .. }), _) => Reading::LeftOut(Reason::Ambiguous(why)),
            (Some(Presence::OutsideRoot) | None, _) => Reading::LeftOut(Reason::RunOutsideProject),
            (Some(Presence::Unseen(error)), _) if error.is_failure() => {
                Reading::Claimed(Presence::Unseen(error))
            }
            (Some(_), _) if let Some(doubt) = self.doubt(invocation, citation, context)? => doubt,
            (Some(unseen @ Presence::Unseen(_)), _) => Reading::Claimed(unseen),
            (Some(Presence::Gone(_)), _) if self.is_list_of_tasks(invocation, context)? => {
                Reading::LeftOut(Reason::Pattern)
            }
            (Some(Presence::Gone(gone)), _) => read_missing(invocation, gone, context)?,
        })
    }

    /// As `make format/lint`, which stands for two commands.
    fn is_list_of_tasks(
        &self,
        invocation: &Invocation,
        context: &Context,
    ) -> Result<bool, Pending> {
        let names = invocation.names.iter().flat_map(|name| name.split('/'));
        let each = Invocation {
            names: names.map(str::to_owned).collect(),
            ..invocation.clone()
        };
        let look_in = |base: &String| tasks::look(&each, &context.project.root.join(base), context);
        Ok(ask_all(self.bases(context.project).iter().map(look_in))?
            .iter()
            .any(Presence::is_there))
    }

    fn is_in_readme(&self) -> bool {
        let name = self.citations.document.file_name().unwrap_or_default();
        name.to_string_lossy().to_lowercase().starts_with("readme")
    }

    /// The reading of a command that may not be this project's, unless it was when it was written.
    fn doubt(
        &self,
        invocation: &Invocation,
        citation: &Citation,
        context: &Context,
    ) -> Result<Option<Reading>, Pending> {
        let by_words = Reason::of_hint(citation.stance)
            .or((citation.stance == Stance::Example).then_some(Reason::Example))
            .or_else(|| self.excuse_by_text(invocation));
        let is_for_any_project = matches!(citation.genre, Genre::Skill | Genre::Guide);
        let Some(reason) = by_words.or(is_for_any_project.then_some(Reason::NeverHadTask)) else {
            return Ok(None);
        };
        let had_task = self.had_task_when_written(invocation, citation, context)?;
        let (had_task, gap) = had_task.with_gap();
        let gap = gap.filter(|gap| gap.is_failure() || reason == Reason::NeverHadTask);
        Ok((!had_task).then(|| Reading::left_out_unless(gap, reason)))
    }

    fn had_task_when_written(
        &self,
        invocation: &Invocation,
        citation: &Citation,
        context: &Context,
    ) -> Result<Partial<bool>, Pending> {
        let written = self.written(&self.text, citation, context)?;
        let cd = paths::with_slashes(&invocation.folder);
        let bases = self.bases(context.project);
        let folders: Vec<String> = bases.iter().filter_map(|base| join(base, &cd)).collect();
        let mut files = Vec::new();
        for id in written
            .telling_commits(citation.stance)
            .filter_map(|commit| commit.id.as_ref())
        {
            for folder in &folders {
                let names = former_task_files(invocation).into_iter();
                files.extend(names.map(|name| FileAt {
                    commit: id.clone(),
                    file: paths::inside(folder, &name),
                }));
            }
        }
        let texts = context.history.old_texts.get_all(files.iter().cloned())?;
        let has_task = |(at, text): (&FileAt, &&Partial<Option<String>>)| {
            let is_script = MISE_TASK_FOLDERS
                .iter()
                .any(|folder| at.file.contains(&format!("{folder}/")));
            let Some(text) = text.for_hint() else {
                return false;
            };
            let tasks = invocation.tool.tasks_in(paths::file_name(&at.file), text);
            is_script || invocation.names.iter().all(|name| tasks.contains(name))
        };
        let gaps = texts
            .iter()
            .filter_map(|text| text.with_gap().1)
            .chain(written.gap);
        Ok(Partial::new(
            files.iter().zip(&texts).any(has_task),
            ObserveError::worst(gaps.cloned()),
        ))
    }

    fn excuse_by_text(&self, invocation: &Invocation) -> Option<Reason> {
        let is_script_name =
            |name: &String| name.contains(':') || USUAL_SCRIPTS.contains(&name.as_str());
        let is_surely_script =
            invocation.names.iter().all(is_script_name) || self.text.contains(" run ");
        if invocation.may_be_plugin() || (invocation.may_be_program && !is_surely_script) {
            return Some(Reason::MayBeProgram);
        }
        let mut words = invocation
            .names
            .iter()
            .flat_map(|name| words::in_name(name));
        words
            .any(|word| STAND_INS.contains(&word.as_str()))
            .then_some(Reason::StandIn)
    }
}

/// The files that may have held the command's tasks, from the folder in which it runs.
fn former_task_files(invocation: &Invocation) -> Vec<String> {
    let mut files: Vec<String> = invocation
        .tool
        .file_names()
        .iter()
        .map(|name| (*name).to_owned())
        .collect();
    if let (Tool::Runner(Runner::Mise), [name]) = (invocation.tool, &invocation.names[..]) {
        let script = name.replace(':', "/");
        files.extend(
            MISE_TASK_FOLDERS
                .iter()
                .map(|folder| format!("{folder}/{script}")),
        );
    }
    files
}

/// For a command that does not run in the document's folder, nor in one above it.
fn read_missing(
    invocation: &Invocation,
    gone: Gone,
    context: &Context,
) -> Result<Reading, Pending> {
    if matches!(invocation.packages, Packages::Selected(_)) {
        let gone = successor::with_renamed_task(gone, context)?;
        return Ok(Reading::Claimed(Presence::Gone(gone)));
    }
    match tasks::look_elsewhere(invocation, context)? {
        Some(Presence::There(sighting)) => {
            let file = sighting.files.into_iter().next();
            return Ok(Reading::LeftOut(Reason::MayRunElsewhere(file)));
        }
        Some(unseen @ Presence::Unseen(_)) => return Ok(Reading::Claimed(unseen)),
        Some(_) => return Ok(Reading::LeftOut(Reason::MayRunElsewhere(None))),
        None => {}
    }
    if gone.lacks_task_file {
        let file_name = invocation.tool.file_name();
        let (removals, gap) = context.history.removals.get(&())?.with_gap();
        let was_removed = |name: &&str| {
            removals
                .named(paths::file_name(name))
                .any(|(path, _)| has_tail(path, name))
        };
        if !invocation.tool.file_names().iter().any(was_removed) {
            return Ok(Reading::left_out_unless(gap, Reason::NoTaskFile(file_name)));
        }
    }
    let gone = successor::with_renamed_task(gone, context)?;
    Ok(Reading::Claimed(Presence::Gone(gone)))
}

fn is_pattern(invocation: &Invocation) -> bool {
    let is_task_name = |name: &String| {
        let has_plain_characters = name
            .chars()
            .all(|char| char.is_alphanumeric() || "-_:./".contains(char));
        has_plain_characters && !name.ends_with([':', '.', '/']) && !PROSE.contains(&name.as_str())
    };
    let is_made_up =
        |text: &String| text.contains(['<', '{', '$', '[']) || unclaimed::is_stand_in(text);
    let has_made_up_package = match &invocation.packages {
        Packages::Selected(selectors) => selectors.iter().any(is_made_up),
        Packages::Nearest | Packages::Root | Packages::All => false,
    };
    !invocation.names.iter().all(is_task_name) || has_made_up_package
}

/// The closest to running says the most: it runs, it may, its file lacks it, there is no file.
fn distance_from_running(presence: &Presence) -> u8 {
    match presence {
        Presence::There(_) => 0,
        Presence::Unseen(error) if error.is_failure() => 1,
        Presence::Unseen(_) | Presence::Ambiguous { .. } => 2,
        Presence::Gone(gone) if !gone.lacks_task_file => 3,
        Presence::Gone(_) | Presence::OutsideRoot => 4,
    }
}
