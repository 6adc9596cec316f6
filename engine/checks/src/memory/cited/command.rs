//! A cited command. A document seldom says where it is run, so it is stale only if it runs nowhere.

use truth_observe::{Pending, ask_all};
use truth_syntax::tasks::{Invocation, Packages};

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
        let look_in =
            |base: &String| tasks::look(invocation, &context.project.root.join(base), context);
        let presences = ask_all(self.bases(context.project).iter().map(look_in))?;
        let closest = presences.into_iter().min_by_key(distance_from_running);
        let excuse = excuse.or_else(|| self.excuse_by_text(invocation));
        Ok(match (closest, excuse) {
            (Some(there @ Presence::There(_)), _) => Reading::Claimed(there),
            (_, Some(excuse)) => Reading::LeftOut(excuse),
            (Some(Presence::Ambiguous { why, .. }), _) => Reading::LeftOut(Reason::Ambiguous(why)),
            (Some(Presence::OutsideRoot) | None, _) => Reading::LeftOut(Reason::RunOutsideProject),
            (Some(unseen @ Presence::Unseen(_)), _) => Reading::Claimed(unseen),
            (Some(Presence::Gone(gone)), _) => read_missing(invocation, gone, context)?,
        })
    }

    fn excuse_by_text(&self, invocation: &Invocation) -> Option<Reason> {
        let is_script_name =
            |name: &String| name.contains(':') || USUAL_SCRIPTS.contains(&name.as_str());
        let is_surely_script =
            invocation.names.iter().all(is_script_name) || self.text.contains(" run ");
        if invocation.may_be_program && !is_surely_script {
            return Some(Reason::MayBeProgram);
        }
        let mut words = invocation
            .names
            .iter()
            .flat_map(|name| unclaimed::words(name));
        words
            .any(|word| STAND_INS.contains(&word.as_str()))
            .then_some(Reason::StandIn)
    }
}

/// For a command that does not run in the document's folder, nor in one above it.
fn read_missing(
    invocation: &Invocation,
    gone: Gone,
    context: &Context,
) -> Result<Reading, Pending> {
    if matches!(invocation.packages, Packages::Selected(_)) {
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
        if removals.named(file_name).next().is_none() {
            return Ok(Reading::left_out_unless(gap, Reason::NoTaskFile(file_name)));
        }
    }
    Ok(Reading::Claimed(Presence::Gone(gone)))
}

fn is_pattern(invocation: &Invocation) -> bool {
    let is_task_name = |name: &String| {
        let has_plain_characters = name
            .chars()
            .all(|char| char.is_alphanumeric() || "-_:./".contains(char));
        has_plain_characters && !name.ends_with([':', '.']) && !PROSE.contains(&name.as_str())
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
