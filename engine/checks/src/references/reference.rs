//! Something to look for, and where.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use truth_observe::Pending;
use truth_observe::search::SearchScope;
use truth_syntax::tasks::parse_line;

use super::{Presence, code, path, tasks};
use crate::claim::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MemoryKind {
    Path,
    Symbol,
    Flag,
    Command,
}

impl MemoryKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Symbol => "symbol",
            Self::Flag => "flag",
            Self::Command => "command",
        }
    }
}

pub struct Reference {
    pub(super) kind: MemoryKind,
    pub(super) text: String,
    /// A symbol must be in a definition, and not just used.
    pub(super) defined: bool,
    pub(super) scope: Arc<SearchScope>,
    /// Every place is to be found, and not just the first.
    pub(super) exhaustive: bool,
}

/// Each text is worded to follow the reference.
#[derive(Debug, thiserror::Error)]
pub enum InvalidReference {
    #[error("is empty")]
    Empty,
    #[error("is not a flag")]
    NotAFlag,
    #[error("names no make target, package script or other task")]
    NotATask,
}

impl InvalidReference {
    pub fn help(&self) -> &'static str {
        match self {
            Self::Empty => "name what to look for",
            Self::NotAFlag => "write it as it is typed, such as `--dry-run`",
            Self::NotATask => "write it as it is run: `make test`, `npm run lint`, `just build`",
        }
    }
}

impl Reference {
    /// A reference whose every place in a folder is wanted.
    pub fn everywhere_in(folder: PathBuf, kind: MemoryKind, text: &str) -> Self {
        Self {
            kind,
            text: text.to_owned(),
            defined: false,
            scope: Arc::new(SearchScope::all_in(folder)),
            exhaustive: true,
        }
    }

    pub fn validate(&self) -> Result<(), InvalidReference> {
        if self.text.trim().is_empty() {
            return Err(InvalidReference::Empty);
        }
        match self.kind {
            MemoryKind::Flag if self.text.trim_start_matches('-').is_empty() => {
                Err(InvalidReference::NotAFlag)
            }
            MemoryKind::Command if parse_line(&self.text).is_empty() => {
                Err(InvalidReference::NotATask)
            }
            _ => Ok(()),
        }
    }

    pub fn look(&self, context: &Context) -> Result<Presence, Pending> {
        match self.kind {
            MemoryKind::Path => path::look(&self.text, &self.scope.folder, context),
            MemoryKind::Symbol | MemoryKind::Flag => code::look(self, context),
            MemoryKind::Command => tasks::look_for_line(&self.text, &self.scope.folder, context),
        }
    }
}
