//! A cited command. A document seldom says where it is run, so it is stale only if it runs nowhere.

use super::{CitedClaim, Reading, no_claim, unclaimed};
use crate::check::memory::command::Invocation;
use crate::check::memory::{Gone, Presence};
use crate::observe::{Observations, Pending, all};
use crate::paths;

/// Names that are scripts wherever they appear, and not programs that `yarn` or `pnpm` would also run.
const USUAL_SCRIPTS: &[&str] = &[
    "dev",
    "build",
    "test",
    "lint",
    "start",
    "format",
    "typecheck",
    "check",
    "clean",
    "preview",
];
/// What follows "make" in a sentence.
const PROSE: &[&str] = &[
    "sure", "a", "an", "the", "it", "this", "changes", "your", "target", "script", "command",
    "recipe",
];

/// Words in a name that show it to be made up.
const STAND_INS: &[&str] = &["foo", "my", "your", "name"];

impl CitedClaim {
    pub(super) fn read_command(
        &self,
        invocation: &Invocation,
        excuse: Option<&str>,
        seen: &Observations,
    ) -> Result<Reading, Pending> {
        if is_pattern(invocation) {
            return no_claim("it is a pattern");
        }
        let near = all(self
            .bases(seen)
            .iter()
            .map(|base| invocation.look(&seen.project.root.join(base), seen)))?;
        let gone = match (near.into_iter().min_by_key(distance_from_running), excuse) {
            (Some(there @ Presence::There(_)), _) => return Ok(Ok(there)),
            (_, Some(why)) => return no_claim(why),
            (Some(Presence::Undecided { why, .. } | Presence::Failed(why)), _) => {
                return no_claim(why);
            }
            (Some(Presence::Gone(gone)), _) => gone,
            (Some(Presence::OutsideRoot) | None, _) => {
                return no_claim("it is run outside the project");
            }
        };
        match run_elsewhere(invocation, seen)? {
            Some(why) => no_claim(why),
            None => self.read_gone(invocation, gone, seen),
        }
    }

    /// For a command that runs nowhere in the project.
    fn read_gone(
        &self,
        invocation: &Invocation,
        gone: Gone,
        seen: &Observations,
    ) -> Result<Reading, Pending> {
        let file_name = invocation.tool.file_name();
        let lacks_file = gone.has_no_file && invocation.workspace.is_none();
        if lacks_file
            && seen
                .history
                .removals
                .get(&())?
                .named(file_name)
                .next()
                .is_none()
        {
            return no_claim(format!("the project has no {file_name} for it"));
        }
        let is_script =
            |name: &String| name.contains(':') || USUAL_SCRIPTS.contains(&name.as_str());
        if invocation.may_be_program
            && !invocation.names.iter().all(is_script)
            && !self.text.contains(" run ")
        {
            return no_claim("it may be a program, not a script");
        }
        let mut words = invocation
            .names
            .iter()
            .flat_map(|name| unclaimed::words(name));
        if words.any(|word| STAND_INS.contains(&word.as_str())) {
            return no_claim("it reads as an example");
        }
        Ok(Ok(Presence::Gone(gone)))
    }
}

fn is_pattern(invocation: &Invocation) -> bool {
    let is_name = |name: &String| {
        name.chars()
            .all(|char| char.is_alphanumeric() || "-_:./".contains(char))
            && !name.ends_with([':', '.'])
            && !PROSE.contains(&name.as_str())
    };
    let is_made_up =
        |text: &str| text.contains(['<', '{', '$', '[']) || unclaimed::is_stand_in(text);
    !invocation.names.iter().all(is_name) || invocation.workspace.as_deref().is_some_and(is_made_up)
}

/// The closest to running says the most: it runs, it may, its file lacks it, there is no file.
fn distance_from_running(presence: &Presence) -> u8 {
    match presence {
        Presence::There(_) => 0,
        Presence::Undecided { .. } | Presence::Failed(_) => 1,
        Presence::Gone(Gone {
            has_no_file: false, ..
        }) => 2,
        Presence::Gone(_) | Presence::OutsideRoot => 3,
    }
}

/// Why it is no claim, if another folder of the project has or may have it.
fn run_elsewhere(invocation: &Invocation, seen: &Observations) -> Result<Option<String>, Pending> {
    const UNSAID: &str = "the text does not say where it is run";
    if invocation.workspace.is_some() {
        return Ok(None);
    }
    let anywhere = Invocation {
        folder: Default::default(),
        ..invocation.clone()
    };
    let files = seen.tree.get(&())?.named(invocation.tool.file_name());
    let looks = all(files
        .iter()
        .map(|file| anywhere.look(&seen.project.root.join(paths::parent(file)), seen)))?;
    Ok(looks.into_iter().find_map(|presence| match presence {
        Presence::There(proof) => Some(format!("{UNSAID}; `{}` has it", proof.files.concat())),
        Presence::Undecided { .. } => Some(UNSAID.to_owned()),
        _ => None,
    }))
}
