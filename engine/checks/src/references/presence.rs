//! What the search for a reference came to, and how a report says so.

use std::time::SystemTime;

use serde_json::json;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::judgement::{Judgement, Plane};
use truth_observe::ObserveError;

use truth_observe::history::{CommitId, Deletion};

use super::edit::Edit;
use crate::claim::UnseenCodes;

#[derive(Clone)]
pub enum Presence {
    There(Sighting),
    Gone(Gone),
    OutsideRoot,
    /// The look succeeded, and what it found can be read both ways.
    Ambiguous {
        why: String,
        help: &'static str,
    },
    /// The look failed, or was not possible.
    Unseen(ObserveError),
}

const UNSEEN: UnseenCodes = UnseenCodes {
    undecided: Code::MemoryUndecided,
    error: Code::MemoryError,
};

/// Where a reference was found.
#[derive(Clone, Default)]
pub struct Sighting {
    /// As reports name them.
    pub files: Vec<String>,
    /// In the first file.
    pub line: Option<usize>,
    pub matches: usize,
    pub modified: Option<SystemTime>,
}

#[derive(Clone)]
pub struct Gone {
    /// What follows the reference in the message, as in "does not exist".
    pub(super) predicate: String,
    pub(super) label: String,
    /// Where it went, or what may have been meant.
    pub(super) help: Option<String>,
    /// How to correct its text, where evidence shows that.
    pub(super) edits: Vec<Edit>,
    /// Where a path is now, from the root.
    pub(super) moved_to: Option<String>,
    /// The task that a command names, and that its file lacks.
    pub(super) lacks_task: Option<String>,
    /// A command has no Makefile or the like, as against one that lacks the name.
    pub(super) lacks_task_file: bool,
}

impl Gone {
    pub(super) fn new(
        predicate: impl Into<String>,
        label: impl Into<String>,
        help: Option<String>,
    ) -> Self {
        Self {
            predicate: predicate.into(),
            label: label.into(),
            help,
            edits: Vec::new(),
            moved_to: None,
            lacks_task: None,
            lacks_task_file: false,
        }
    }

    pub(super) fn path(help: Option<String>) -> Self {
        Self::new("does not exist", "no such file or folder", help)
    }

    /// Evidence of a rename replaces any guess in the help.
    pub(super) fn note_rename(&mut self, old: &str, deletion: Option<&Deletion>) {
        if let Some(Deletion {
            commit,
            successor: Some(new),
            ..
        }) = deletion
            && new.name != old
        {
            let when = CommitId::when(*commit);
            if new.is_guess || super::changes_meaning(old, &new.name) {
                self.help = Some(format!(
                    "`{}` took its place {when}, and may be another thing",
                    new.name
                ));
            } else {
                self.help = Some(format!("renamed to `{}` {when}", new.name));
                self.edits.push(Edit::Name {
                    old: old.to_owned(),
                    new: new.name.clone(),
                });
            }
        }
    }
}

impl Presence {
    pub(super) fn in_file(name: String) -> Self {
        Self::There(Sighting {
            files: vec![name],
            matches: 1,
            ..Sighting::default()
        })
    }

    pub(super) fn is_there(&self) -> bool {
        matches!(self, Self::There(_))
    }

    /// For a path from the environment, which its matches and near misses would give away.
    pub(super) fn without_paths(self) -> Self {
        match self {
            Self::There(sighting) => Self::There(Sighting {
                files: Vec::new(),
                ..sighting
            }),
            Self::Gone(gone) => Self::Gone(Gone { help: None, ..gone }),
            other => other,
        }
    }

    pub(super) fn evidence(&self) -> Judgement {
        let data = match self {
            Self::There(sighting) => json!({ "exists": true, "found_in": sighting.files.first() }),
            Self::Gone(_) => json!({ "exists": false }),
            Self::OutsideRoot | Self::Ambiguous { .. } | Self::Unseen(_) => {
                return Judgement::default();
            }
        };
        Judgement::default().with_evidence(Plane::Declared, "tree", data)
    }

    /// `None` if the reference is as claimed.
    pub fn finding(&self, name: &str, should_exist: bool) -> Option<Finding> {
        Some(match self {
            Self::There(_) if should_exist => return None,
            Self::Gone(_) if !should_exist => return None,
            Self::There(sighting) => unexpected(name, sighting),
            Self::Gone(gone) => {
                Finding::new(Code::MemoryStale, format!("`{name}` {}", gone.predicate))
                    .label(&gone.label)
                    .help(gone.help.as_deref().unwrap_or(Code::MemoryStale.remedy()))
            }
            Self::OutsideRoot => Finding::new(
                Code::MemoryOutsideRoot,
                format!("`{name}` leads out of the project"),
            )
            .label("outside the root")
            .usual_help(),
            Self::Ambiguous { why, help } => {
                let message = format!("cannot tell whether `{name}` exists: {why}");
                Finding::new(Code::MemoryUndecided, message).help(*help)
            }
            Self::Unseen(error) => UNSEEN.finding(error, &format!("whether `{name}` holds")),
        })
    }
}

fn unexpected(name: &str, sighting: &Sighting) -> Finding {
    let file = sighting.files.first().map_or(name, String::as_str);
    let place = match sighting.line {
        Some(line) => format!("{file}:{line}"),
        None => file.to_owned(),
    };
    Finding::new(
        Code::MemoryUnexpected,
        format!("`{name}` is claimed to be gone, but is at {place}"),
    )
    .label(format!("found at {place}"))
    .usual_help()
}
