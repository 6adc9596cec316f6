//! `newer_than`: whether a process started after the last change to its files.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::ProcessClaim;
use super::target::Instance;
use crate::check::matches_or_inside;
use crate::code::Code;
use crate::finding::Finding;
use crate::observe::globs::Matches;
use crate::observe::{Observations, Pending, all};
use crate::source::Span;
use crate::words;

/// A process's start is known to a clock tick, and a file's time to a kernel tick.
const CLOCK_SLACK: Duration = Duration::from_millis(25);

impl ProcessClaim {
    pub(super) fn judge_age(
        &self,
        instance: &Instance,
        seen: &Observations,
    ) -> Result<Option<Finding>, Pending> {
        let Some(globs) = self
            .newer_than
            .as_ref()
            .filter(|_| !instance.is_only_scheduled())
        else {
            return Ok(None);
        };
        let matches = all(globs.values().map(|glob| matches_or_inside(glob, seen)))?;
        let newest = newest(
            matches
                .iter()
                .flat_map(|matches| matches.files.clone())
                .collect(),
            seen,
        )?;
        let Some(started) = started(instance, seen)? else {
            return Ok(Some(
                self.undecided(globs.span, "the age", "it has no start time")
                    .usual_help(),
            ));
        };
        let Some((modified, file)) =
            newest.filter(|(modified, _)| *modified > started + CLOCK_SLACK)
        else {
            return Ok(globs
                .iter()
                .zip(matches)
                .find_map(|(glob, matches)| self.doubt(glob.span, matches, seen)));
        };
        let late = words::duration(modified.duration_since(started).unwrap_or_default());
        let message = format!(
            "`{}` started before the last change to `{}`",
            self.target.name,
            seen.project.name(&file)
        );
        let restart = instance
            .service
            .restart
            .as_ref()
            .map(|command| format!(": `{command}`"))
            .unwrap_or_default();
        let finding = Finding::new(Code::ProcessStale, message)
            .at(globs.span)
            .label(format!("changed {late} after {} started", instance.label))
            .help(format!("restart it{restart}"));
        Ok(Some(finding))
    }

    /// Why it shows nothing that none of these files is newer.
    fn doubt(&self, span: Span, matches: &Matches, seen: &Observations) -> Option<Finding> {
        if let Some(folder) = matches.unlisted.first() {
            let why = format!("`{}` cannot be listed", seen.project.name(folder));
            return Some(self.undecided(span, "the age", &why).usual_help());
        }
        let help = "correct the glob; it is relative to the manifest";
        matches.files.is_empty().then(|| {
            self.undecided(span, "the age", "this matches no file")
                .help(help)
        })
    }
}

fn newest(
    mut files: Vec<PathBuf>,
    seen: &Observations,
) -> Result<Option<(SystemTime, PathBuf)>, Pending> {
    // What an interpreter writes as it starts is no change to the code.
    files.retain(|file| !file.iter().any(|part| part == "__pycache__"));
    let entries = seen.entries.get_all(files.iter().cloned())?;
    let times = entries
        .into_iter()
        .map(|entry| entry.as_ref().ok()?.as_ref()?.modified);
    Ok(times
        .zip(files)
        .filter_map(|(modified, file)| Some((modified?, file)))
        .max())
}

fn started(instance: &Instance, seen: &Observations) -> Result<Option<SystemTime>, Pending> {
    let of_process = seen
        .processes
        .get(&())?
        .iter()
        .find_map(|table| table.get(*instance.pids.first()?)?.started);
    match of_process.or(instance.service.started) {
        None => Ok(instance
            .inspection(seen)?
            .and_then(|look| look.as_ref().ok()?.started)),
        known => Ok(known),
    }
}
