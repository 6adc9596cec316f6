//! The claim that a file has the bytes that were pinned.

use std::fmt;
use std::path::PathBuf;

use serde_json::json;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::judgement::{Judgement, Plane};
use truth_model::words;
use truth_observe::files::FileHashes;
use truth_observe::workspace::Project;
use truth_observe::{Observed, Pending};
use truth_syntax::document::{Mismatch, Node};

use super::PinnedFiles;
use super::UNSEEN;
use crate::claim::{Announcements, Check, Context, KeyValue, Setting};

const HEX_DIGITS: usize = 64;
const SHOWN_DIGITS: usize = 12;

/// A hash in lower-case hex. It displays as its first few digits.
pub struct Sha256(String);

impl KeyValue for Sha256 {
    fn read(node: &Node) -> Result<Self, Mismatch> {
        let text = node.read::<String>()?.to_lowercase();
        let hex = text.strip_prefix("sha256:").unwrap_or(&text);
        if hex.len() != HEX_DIGITS || !hex.chars().all(|char| char.is_ascii_hexdigit()) {
            let mismatch = node.mismatch("a SHA-256 of 64 hex digits");
            return Err(mismatch.with_help("`truth pin` writes it for you"));
        }
        Ok(Self(hex.to_owned()))
    }
}

impl fmt::Display for Sha256 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}…", &self.0[..SHOWN_DIGITS])
    }
}

pub struct PinnedClaim {
    pub name: Setting<String>,
    pub path: PathBuf,
    pub sha256: Setting<Sha256>,
    pub normalize: bool,
}

impl Check for PinnedClaim {
    fn announce(&self, announcements: &mut Announcements, _: &Project, _: bool) {
        let pinned = announcements.get_or_default::<PinnedFiles>();
        pinned.0.insert(self.path.clone());
    }

    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let name = &self.name;
        Ok(match context.files.hashes.get(&self.path)? {
            Observed::Seen(Some(hashes)) => {
                let evidence = json!({ "sha256": hashes.sha256, "bytes": hashes.bytes });
                Judgement::of(self.judge_hashes(hashes)).with_evidence(
                    Plane::Live,
                    "file",
                    evidence,
                )
            }
            Observed::Seen(None) => {
                let message = format!("`{name}` is pinned, but does not exist");
                Finding::new(Code::InstructionMissing, message)
                    .label("no such file")
                    .usual_help()
                    .into()
            }
            Observed::Unseen(error) => UNSEEN
                .finding(error, &format!("what `{name}` holds"))
                .into(),
        })
    }
}

impl PinnedClaim {
    fn judge_hashes(&self, hashes: &FileHashes) -> Option<Finding> {
        let name = &self.name;
        let pinned = &self.sha256;
        let Sha256(pinned_hex) = pinned.get();
        let resaved_difference = hashes.resaved_difference(pinned_hex);
        if hashes.sha256 == *pinned_hex || (self.normalize && resaved_difference.is_some()) {
            return None;
        }
        let now = Sha256(hashes.sha256.clone());
        let finding = if let Some(difference) = resaved_difference {
            let message = format!("`{name}` differs from its pin only in {difference}");
            Finding::new(Code::InstructionChanged, message)
                .help("save it as it was, or set `normalize = true` to ignore that")
        } else {
            let file = words::shell_word(&name.to_string());
            let message =
                format!("`{name}` has changed: it is pinned at {pinned} and is now {now}");
            let help = format!(
                "review the change (`git diff -- {file}`), then accept it with `truth pin {file}`"
            );
            Finding::new(Code::InstructionChanged, message).help(help)
        };
        // So a further edit is a new finding, even if this one is accepted.
        let finding = finding.about(now.to_string());
        Some(finding.at(pinned.span).label(format!("it is now {now}")))
    }
}
