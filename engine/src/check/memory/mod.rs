//! Claims that a path, symbol, flag or command that somebody remembers is still there.

mod cited;
mod code;
mod command;
mod justfile;
mod makefile;
mod path;
mod reference;
mod scripts;

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

pub(crate) use self::cited::{Citation, Cited, Form, Mentioned, Stance};
pub(crate) use self::code::is_identifier;
pub(crate) use self::command::Invocation;
pub use self::reference::{Verification, verify};
use crate::claim::{About, Check};
use crate::code::Code;
use crate::finding::{Finding, Judgement, Plane};
use crate::manifest::{Entry, Hint, Keys, Setting, Shape};
use crate::observe::search::{Bare, Reach};
use crate::observe::{Blind, Observations, Pending};

pub const ABOUT: About = About {
    table: "Paths, symbols, flags and commands that somebody remembers",
    keys: &[
        (
            "kind",
            "What it is. A command is a make target, a package script or a just recipe",
        ),
        ("exists", "false: it is gone"),
        (
            "defined",
            "true: the symbol is in a definition, and not just used",
        ),
        (
            "in",
            "Globs or folders to search; the manifest's folder by default",
        ),
        ("ignore", "Globs or folders to leave out of the search"),
        ("extensions", "Search only files with these endings"),
        (
            "no_extension",
            "Whether files without an ending are searched, or which ones",
        ),
        (
            "max_files",
            "Stop the search after this many files; finding nothing is then undecided",
        ),
    ],
};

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

/// Something to look for, and where.
struct Reference {
    kind: MemoryKind,
    text: String,
    defined: bool,
    reach: Arc<Reach>,
    /// Find every place, and not just the first.
    exhaustive: bool,
}

/// What a look for a reference came to.
enum Presence {
    There(Proof),
    Gone(Gone),
    OutsideRoot,
    Undecided { why: String, help: &'static str },
    Failed(String),
}

#[derive(Default)]
struct Proof {
    /// As reports name them.
    files: Vec<String>,
    line: Option<usize>,
    matches: usize,
    modified: Option<std::time::SystemTime>,
}

struct Gone {
    /// What follows the reference in the message, as in "does not exist".
    how: String,
    label: String,
    /// Where it went, if that is known.
    lead: Option<String>,
    /// For a command: there is no Makefile or the like, as against one that lacks the name.
    has_no_file: bool,
}

impl Gone {
    fn new(how: impl Into<String>, label: impl Into<String>, lead: Option<String>) -> Self {
        Self {
            how: how.into(),
            label: label.into(),
            lead,
            has_no_file: false,
        }
    }

    fn path(lead: Option<String>) -> Self {
        Self::new("does not exist", "no such file or folder", lead)
    }
}

impl Proof {
    fn file(name: String) -> Self {
        Self {
            files: vec![name],
            matches: 1,
            ..Self::default()
        }
    }
}

impl From<&Blind> for Presence {
    fn from(blind: &Blind) -> Self {
        match blind {
            Blind::Hidden(why) => Self::Undecided {
                why: why.clone(),
                help: "run truth as a user who may read it",
            },
            Blind::Failed(why) => Self::Failed(why.clone()),
        }
    }
}

impl Reference {
    fn look(&self, seen: &Observations) -> Result<Presence, Pending> {
        match self.kind {
            MemoryKind::Path => path::look(&self.text, &self.reach.folder, seen),
            MemoryKind::Symbol | MemoryKind::Flag => code::look(self, seen),
            MemoryKind::Command => command::look(&self.text, &self.reach.folder, seen),
        }
    }

    /// Why it cannot be looked for, and what to write instead.
    fn problem(&self) -> Option<(String, &'static str)> {
        match self.kind {
            _ if self.text.trim().is_empty() => {
                Some(("is empty".to_owned(), "name what to look for"))
            }
            MemoryKind::Flag if self.text.trim_start_matches('-').is_empty() => Some((
                "is not a flag".to_owned(),
                "write it as it is typed, such as `--dry-run`",
            )),
            MemoryKind::Command if command::parse(&self.text).is_empty() => Some((
                "names no make target, package script or just recipe".to_owned(),
                "write it as it is run: `make test`, `npm run lint`, `just build`",
            )),
            _ => None,
        }
    }
}

struct MemoryClaim {
    name: Setting<String>,
    reference: Reference,
    exists: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "true, false, or a list of file names")]
enum NoExtension {
    Switch(bool),
    Names(Vec<String>),
}

pub fn read(keys: &mut Keys, entry: &mut Entry) -> Option<Box<dyn Check>> {
    let name = entry.subject.clone();
    let kind = keys.plain("kind");
    let exists = keys.plain("exists").unwrap_or(true);
    let defined = keys.plain("defined").unwrap_or(false);
    let reach = Arc::new(read_reach(keys, &entry.scope.folder));
    if !keys.has("kind") {
        let help = "write \"path\", \"symbol\", \"flag\" or \"command\"";
        keys.invalid(entry.span, format!("`{name}` needs a kind"), help);
    }
    if let Hint::Cited(cited) = entry.hint {
        return Some(Box::new(cited::CitedClaim {
            text: name.get().clone(),
            cited: cited.clone(),
            reach,
            defined,
        }));
    }
    let reference = Reference {
        kind: kind?,
        text: name.get().clone(),
        defined,
        reach,
        exhaustive: false,
    };
    let unused: &[&str] = match reference.kind {
        MemoryKind::Symbol => &[],
        MemoryKind::Flag => &["defined"],
        MemoryKind::Path | MemoryKind::Command => &[
            "defined",
            "in",
            "ignore",
            "extensions",
            "no_extension",
            "max_files",
        ],
    };
    keys.refuse(&format!("`kind = \"{}\"`", reference.kind.name()), unused);
    if let Some((why, help)) = reference.problem() {
        keys.invalid(entry.span, format!("`{name}` {why}"), help);
    }
    Some(Box::new(MemoryClaim {
        name,
        reference,
        exists,
    }))
}

fn read_reach(keys: &mut Keys, folder: &Path) -> Reach {
    let (within, ignore) = (keys.picks("in", folder), keys.picks("ignore", folder));
    let ending = |written: &String| written.trim_start_matches(['*', '.']).to_owned();
    let extensions = keys
        .some::<String>("extensions")
        .map(|all| all.values().map(ending).collect());
    let bare = match keys
        .plain("no_extension")
        .unwrap_or(NoExtension::Switch(extensions.is_none()))
    {
        NoExtension::Switch(true) => Bare::All,
        NoExtension::Switch(false) => Bare::Named(Vec::new()),
        NoExtension::Names(names) => Bare::Named(names),
    };
    let max_files = keys.plain::<u32>("max_files").map(|most| most as usize);
    Reach {
        folder: folder.to_owned(),
        within,
        ignore,
        extensions,
        bare,
        max_files,
    }
}

impl Check for MemoryClaim {
    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        let presence = self.reference.look(seen)?;
        let finding = presence.finding(&self.name.to_string(), self.exists);
        Ok(presence.evidence().with(finding))
    }
}

impl Presence {
    fn evidence(&self) -> Judgement {
        let data = match self {
            Self::There(proof) => json!({ "exists": true, "found_in": proof.files.first() }),
            Self::Gone(_) => json!({ "exists": false }),
            _ => return Judgement::default(),
        };
        Judgement::default().seen(Plane::Declared, "tree", data)
    }

    fn finding(&self, name: &str, should_exist: bool) -> Option<Finding> {
        Some(match self {
            Self::There(_) if should_exist => return None,
            Self::Gone(_) if !should_exist => return None,
            Self::There(proof) => {
                let line = proof
                    .line
                    .map(|line| format!(":{line}"))
                    .unwrap_or_default();
                let place = format!("{}{line}", proof.files.first().map_or(name, String::as_str));
                Finding::new(
                    Code::MemoryUnexpected,
                    format!("`{name}` is claimed to be gone, but is at {place}"),
                )
                .label(format!("found at {place}"))
                .usual_help()
            }
            Self::Gone(Gone {
                how, label, lead, ..
            }) => Finding::new(Code::MemoryStale, format!("`{name}` {how}"))
                .label(label)
                .help(lead.as_deref().unwrap_or(Code::MemoryStale.remedy())),
            Self::OutsideRoot => Finding::new(
                Code::MemoryOutsideRoot,
                format!("`{name}` leads out of the project"),
            )
            .label("outside the root")
            .usual_help(),
            Self::Undecided { why, help } => Finding::new(
                Code::MemoryUndecided,
                format!("cannot tell whether `{name}` exists: {why}"),
            )
            .help(*help),
            Self::Failed(why) => Finding::new(
                Code::MemoryError,
                format!("cannot tell whether `{name}` exists: {why}"),
            )
            .usual_help(),
        })
    }
}

impl Shape for MemoryKind {}

impl Shape for NoExtension {
    fn schema() -> serde_json::Value {
        serde_json::json!({ "type": ["boolean", "array"] })
    }
}
