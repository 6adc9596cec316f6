//! The claim that every file that a glob matches has a pin.

use serde_json::json;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::judgement::{Judgement, Plane};
use truth_model::words;
use truth_observe::Pending;
use truth_syntax::glob::{FileGlob, PathFilter};

use super::{PinnedFiles, UNSEEN};
use crate::claim::{Check, Context, Setting};

pub struct AllPinnedClaim {
    pub name: Setting<String>,
    pub glob: FileGlob,
    pub ignore: PathFilter,
}

impl Check for AllPinnedClaim {
    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let matches = context.matches_or_inside(&self.glob)?;
        let is_ignored = self.ignore.compile();
        let pinned = context.announcements.get::<PinnedFiles>();

        let mut findings = Vec::new();
        let mut names = Vec::new();
        for path in matches.files.iter().filter(|path| !is_ignored(path)) {
            let name = context.project.name(path);
            if !pinned.is_some_and(|pinned| pinned.0.contains(path)) {
                findings.push(unpinned(&name));
            }
            names.push(name);
        }
        let unlisted = matches.unlisted.iter();
        let unignored = unlisted.filter(|unlisted| !is_ignored(&unlisted.folder));
        if let Some(gap) = context.project.gap_in(unignored) {
            findings.push(UNSEEN.finding(&gap, &format!("what `{}` matches", self.name)));
        }
        let evidence = json!({ "matches": names });
        Ok(Judgement::of(findings).with_evidence(Plane::Live, "tree", evidence))
    }
}

fn unpinned(file: &str) -> Finding {
    let argument = words::shell_word(file);
    let help = format!("read it, then accept it with `truth pin {argument}`, or delete it");
    Finding::new(Code::InstructionUnpinned, format!("`{file}` has no pin"))
        .label(format!("matches {file}"))
        .help(help)
        .about(file)
}
