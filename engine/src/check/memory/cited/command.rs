//! A cited command. A document seldom says where it is run, so it is stale only if it runs nowhere.

use super::{CitedClaim, Reading, unclaimed};
use crate::check::memory::Presence;
use crate::check::memory::command::{Invocation, Tool};
use crate::observe::{Observations, Pending, all};
use crate::paths;

/// Names that are scripts wherever they appear, and not programs that `yarn` or `pnpm` would also run.
const USUAL_SCRIPTS: &[&str] =
    &["dev", "build", "test", "lint", "start", "format", "typecheck", "check", "clean", "preview"];
/// What follows "make" in a sentence.
const PROSE: &[&str] =
    &["sure", "a", "an", "the", "it", "this", "changes", "your", "target", "script", "command", "recipe"];

impl CitedClaim {
    pub(super) fn read_command(
        &self,
        invocation: &Invocation,
        excuse: Option<&str>,
        seen: &Observations,
    ) -> Result<Reading, Pending> {
        let is_name = |name: &String| {
            name.chars().all(|char| char.is_alphanumeric() || "-_:./".contains(char))
                && !name.ends_with([':', '.'])
                && !PROSE.contains(&name.as_str())
        };
        let is_pattern = |text: &str| {
            text.contains(['<', '{', '$', '[']) || unclaimed::made_up(text) == Some("it reads as an example")
        };
        if !invocation.names.iter().all(is_name) || invocation.workspace.as_deref().is_some_and(is_pattern) {
            return Ok(Err("it is a pattern".to_owned()));
        }
        let root = &seen.project.root;
        let mut near = all(self.bases(seen).iter().map(|base| invocation.look(&root.join(base), seen)))?;

        // The closest to running says the most: it runs, it may, its file lacks it, there is no file.
        near.sort_by_key(|presence| match presence {
            Presence::There(_) => 0,
            Presence::Undecided { .. } | Presence::Failed(_) => 1,
            Presence::Gone(gone) if gone.is_not_offered() => 2,
            _ => 3,
        });
        let gone = match (near.into_iter().next(), excuse) {
            (Some(there @ Presence::There(_)), _) => return Ok(Ok(there)),
            (_, Some(why)) => return Ok(Err(why.to_owned())),
            (Some(Presence::Undecided { why, .. } | Presence::Failed(why)), _) => return Ok(Err(why)),
            (Some(Presence::Gone(gone)), _) => gone,
            _ => return Ok(Err("it is run outside the project".to_owned())),
        };
        let tree = seen.tree.get(&())?;
        let file_name = match invocation.tool {
            Tool::Make => "Makefile",
            Tool::Just => "justfile",
            Tool::Package => "package.json",
        };
        let anywhere = Invocation { folder: Default::default(), workspace: None, ..invocation.clone() };
        let folders = tree.named(file_name).iter().filter(|_| invocation.workspace.is_none());
        let elsewhere = all(folders.map(|file| anywhere.look(&root.join(paths::parent(file)), seen)))?;
        let is_script = |name: &String| name.contains(':') || USUAL_SCRIPTS.contains(&name.as_str());
        Ok(
            match elsewhere
                .into_iter()
                .find(|presence| matches!(presence, Presence::There(_) | Presence::Undecided { .. }))
            {
                Some(Presence::There(proof)) => {
                    Err(format!("the text does not say where it is run; `{}` has it", proof.files.concat()))
                }
                Some(_) => Err("the text does not say where it is run".to_owned()),
                None if !gone.is_not_offered()
                    && invocation.workspace.is_none()
                    && seen.history.removals.get(&())?.named(file_name).next().is_none() =>
                {
                    Err(format!("the project has no {file_name} for it"))
                }
                None if invocation.may_be_program
                    && !invocation.names.iter().all(is_script)
                    && !self.text.contains(" run ") =>
                {
                    Err("it may be a program, not a script".to_owned())
                }
                None if invocation.names.iter().any(|name| {
                    unclaimed::words(name).iter().any(|word| ["foo", "my", "your", "name"].contains(&word.as_str()))
                }) =>
                {
                    Err("it reads as an example".to_owned())
                }
                None => Ok(Presence::Gone(gone)),
            },
        )
    }
}
