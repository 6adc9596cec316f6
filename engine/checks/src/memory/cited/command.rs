//! A cited command. A document seldom says where it is run, so it is stale only if it runs nowhere.

use std::path::PathBuf;

use truth_observe::{Pending, ask_all};
use truth_syntax::paths;
use truth_syntax::tasks::Invocation;

use super::{CitedClaim, Reading, Reason, unclaimed};
use crate::claim::Context;
use crate::memory::presence::Gone;
use crate::memory::{Presence, tasks};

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
const STAND_INS: &[&str] = &["foo", "my", "your", "name"];

impl CitedClaim {
    /// `excuse` is why the command is no claim if it does not run.
    pub(super) fn read_command(
        &self,
        invocation: &Invocation,
        excuse: Option<Reason>,
        context: &Context,
    ) -> Result<Reading, Pending> {
        if is_pattern(invocation) {
            return Ok(Reading::LeftOut(Reason::Pattern));
        }
        let bases = self.bases(context.project);
        let presences = look_in_each(invocation, bases.iter().map(String::as_str), context)?;
        let reason = match (
            presences.into_iter().min_by_key(distance_from_running),
            excuse,
        ) {
            (Some(there @ Presence::There(_)), _) => return Ok(Reading::Claimed(there)),
            (_, Some(excuse)) => excuse,
            (Some(Presence::Undecided { why, .. } | Presence::Failed(why)), _) => {
                Reason::CouldNotTell(why)
            }
            (Some(Presence::OutsideRoot) | None, _) => Reason::RunOutsideProject,
            (Some(Presence::Gone(gone)), _) => {
                match self.why_not_stale(invocation, &gone, context)? {
                    Some(reason) => reason,
                    None => return Ok(Reading::Claimed(Presence::Gone(gone))),
                }
            }
        };
        Ok(Reading::LeftOut(reason))
    }

    /// For a command that does not run in the document's folder, nor in one above it.
    fn why_not_stale(
        &self,
        invocation: &Invocation,
        gone: &Gone,
        context: &Context,
    ) -> Result<Option<Reason>, Pending> {
        if let Some(reason) = may_run_elsewhere(invocation, context)? {
            return Ok(Some(reason));
        }
        let file_name = invocation.tool.file_name();
        if gone.lacks_task_file
            && invocation.workspace.is_none()
            && !was_removed(file_name, context)?
        {
            return Ok(Some(Reason::NoTaskFile(file_name)));
        }
        let is_script_name =
            |name: &String| name.contains(':') || USUAL_SCRIPTS.contains(&name.as_str());
        let is_surely_script =
            invocation.names.iter().all(is_script_name) || self.text.contains(" run ");
        if invocation.may_be_program && !is_surely_script {
            return Ok(Some(Reason::MayBeProgram));
        }
        let mut words = invocation
            .names
            .iter()
            .flat_map(|name| unclaimed::words(name));
        Ok(words
            .any(|word| STAND_INS.contains(&word.as_str()))
            .then_some(Reason::StandIn))
    }
}

/// The folders are from the root.
fn look_in_each<'f>(
    invocation: &Invocation,
    folders: impl Iterator<Item = &'f str>,
    context: &Context,
) -> Result<Vec<Presence>, Pending> {
    ask_all(
        folders.map(|folder| tasks::look(invocation, &context.project.root.join(folder), context)),
    )
}

fn was_removed(file_name: &str, context: &Context) -> Result<bool, Pending> {
    let removals = context
        .history
        .removals
        .get(&())?
        .assume_complete("the removed files");
    Ok(removals.named(file_name).next().is_some())
}

fn is_pattern(invocation: &Invocation) -> bool {
    let is_task_name = |name: &String| {
        let has_plain_characters = name
            .chars()
            .all(|char| char.is_alphanumeric() || "-_:./".contains(char));
        has_plain_characters && !name.ends_with([':', '.']) && !PROSE.contains(&name.as_str())
    };
    let is_made_up =
        |text: &str| text.contains(['<', '{', '$', '[']) || unclaimed::is_stand_in(text);
    !invocation.names.iter().all(is_task_name)
        || invocation.workspace.as_deref().is_some_and(is_made_up)
}

/// The closest to running says the most: it runs, it may, its file lacks it, there is no file.
fn distance_from_running(presence: &Presence) -> u8 {
    match presence {
        Presence::There(_) => 0,
        Presence::Undecided { .. } | Presence::Failed(_) => 1,
        Presence::Gone(gone) if !gone.lacks_task_file => 2,
        Presence::Gone(_) | Presence::OutsideRoot => 3,
    }
}

/// The reason to leave it out, if another folder of the project has the task or may have it.
fn may_run_elsewhere(
    invocation: &Invocation,
    context: &Context,
) -> Result<Option<Reason>, Pending> {
    if invocation.workspace.is_some() {
        return Ok(None);
    }
    let without_cd = Invocation {
        folder: PathBuf::new(),
        ..invocation.clone()
    };
    let task_files = context
        .files
        .tree
        .get(&())?
        .named(invocation.tool.file_name());
    let presences = look_in_each(
        &without_cd,
        task_files.iter().map(|file| paths::parent(file)),
        context,
    )?;
    Ok(presences.into_iter().find_map(|presence| match presence {
        Presence::There(sighting) => {
            Some(Reason::MayRunElsewhere(sighting.files.into_iter().next()))
        }
        Presence::Undecided { .. } => Some(Reason::MayRunElsewhere(None)),
        _ => None,
    }))
}
