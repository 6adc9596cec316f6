//! Claims about instruction files: that one has these bytes, or that every match of a glob is pinned.

mod pin;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::de::{Deserialize, Deserializer, Error};
use serde_json::json;

pub use self::pin::{PinChange, Pinned, Pins};
use crate::claim::{About, Check};
use crate::code::Code;
use crate::finding::{Finding, Judgement, Plane};
use crate::manifest::{Entry, Keys, Setting, Shape};
use crate::observe::files::Fingerprint;
use crate::observe::{Observations, Pending};
use crate::paths::{self, FileGlob, Picks};
use crate::words;

pub const ABOUT: About = About {
    table: "Files whose bytes are pinned. A key with no hash claims that each file it matches has a pin",
    keys: &[
        ("sha256", "The hash of its bytes, which `truth pin` writes"),
        (
            "normalize",
            "true: line endings and a byte-order mark make no difference",
        ),
        ("ignore", "Globs for matches that need no pin"),
    ],
};

pub enum InstructionClaim {
    Pin {
        name: Setting<String>,
        path: PathBuf,
        sha256: Setting<Sha256>,
        normalize: bool,
    },
    AllPinned {
        name: Setting<String>,
        glob: FileGlob,
        ignore: Picks,
    },
}

/// In lower-case hex.
pub struct Sha256(String);

impl<'de> Deserialize<'de> for Sha256 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?.to_lowercase();
        let hex = text.strip_prefix("sha256:").unwrap_or(&text);
        if hex.len() != 64 || !hex.chars().all(|char| char.is_ascii_hexdigit()) {
            return Err(D::Error::custom(
                "a SHA-256 of 64 hex digits\n`truth pin` writes it for you",
            ));
        }
        Ok(Self(hex.to_owned()))
    }
}

impl std::fmt::Display for Sha256 {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}…", &self.0[..12])
    }
}

/// The files that have a pin, in any manifest.
#[derive(Default)]
struct HavePins(HashSet<PathBuf>);

pub fn read(keys: &mut Keys, entry: &mut Entry) -> Option<InstructionClaim> {
    let (name, folder) = (entry.subject.clone(), &entry.scope.folder);
    let sha256 = keys.take("sha256");
    let normalize = keys.plain("normalize").unwrap_or(false);
    let ignore = keys.picks("ignore", folder);
    if !keys.has("sha256") {
        return Some(InstructionClaim::AllPinned {
            glob: keys.glob(&name, folder)?,
            name,
            ignore,
        });
    }
    if name.get().contains('*') {
        keys.invalid(
            entry.span,
            "a hash pins one file, not a glob",
            "write `= {}` here, then run `truth pin`",
        );
    }
    keys.refuse("`sha256`", &["ignore"]);
    Some(InstructionClaim::Pin {
        path: paths::resolve(folder, name.get()),
        name,
        sha256: sha256?,
        normalize,
    })
}

impl Check for InstructionClaim {
    fn announce(&self, seen: &mut Observations, _: bool) {
        if let Self::Pin { path, .. } = self {
            seen.announce::<HavePins>().0.insert(path.clone());
        }
    }

    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        match self {
            Self::Pin {
                name,
                path,
                sha256,
                normalize,
            } => Ok(match seen.fingerprints.get(path)? {
                Ok(Some(found)) => {
                    let evidence = json!({ "sha256": found.sha256, "bytes": found.bytes });
                    Judgement::of(judge_bytes(name, sha256, *normalize, found)).seen(
                        Plane::Live,
                        "file",
                        evidence,
                    )
                }
                Ok(None) => Finding::new(
                    Code::InstructionMissing,
                    format!("`{name}` is pinned, but does not exist"),
                )
                .label("no such file")
                .usual_help()
                .into(),
                Err(blind) => {
                    let question = format!("what `{name}` holds");
                    super::blind(
                        blind,
                        Code::InstructionUndecided,
                        Code::InstructionError,
                        &question,
                    )
                    .into()
                }
            }),
            Self::AllPinned { name, glob, ignore } => judge_matches(name, glob, ignore, seen),
        }
    }
}

fn judge_bytes(
    name: &Setting<String>,
    pinned: &Setting<Sha256>,
    normalize: bool,
    found: &Fingerprint,
) -> Option<Finding> {
    let resaved = found
        .resaved
        .iter()
        .find(|(hash, _)| *hash == pinned.get().0);
    if found.sha256 == pinned.get().0 || (normalize && resaved.is_some()) {
        return None;
    }
    let (now, file) = (
        Sha256(found.sha256.clone()),
        words::shell_word(&name.to_string()),
    );
    let (message, help) = match resaved {
        Some((_, what)) => (
            format!("`{name}` differs from its pin only in {what}"),
            "save it as it was, or set `normalize = true` to ignore that".to_owned(),
        ),
        None => (
            format!("`{name}` has changed: it is pinned at {pinned} and is now {now}"),
            format!(
                "review the change (`git diff -- {file}`), then accept it with `truth pin {file}`"
            ),
        ),
    };
    Some(
        Finding::new(Code::InstructionChanged, message)
            .at(pinned.span)
            .label(format!("it is now {now}"))
            .help(help),
    )
}

fn judge_matches(
    name: &Setting<String>,
    glob: &FileGlob,
    ignore: &Picks,
    seen: &Observations,
) -> Result<Judgement, Pending> {
    let (matches, ignored) = (super::matches_or_inside(glob, seen)?, ignore.compile());
    let is_pinned = |path: &Path| {
        seen.announced::<HavePins>()
            .is_some_and(|pins| pins.0.contains(path))
    };
    let files: Vec<_> = matches.files.iter().filter(|path| !ignored(path)).collect();
    let unpinned = files.iter().filter(|path| !is_pinned(path)).map(|path| {
        let file = seen.project.name(path);
        Finding::new(Code::InstructionUnpinned, format!("`{file}` has no pin"))
            .label(format!("matches {file}"))
            .help(format!(
                "read it, then accept it with `truth pin {}`, or delete it",
                words::shell_word(&file)
            ))
    });
    let unlisted = matches
        .unlisted
        .iter()
        .find(|folder| !ignored(folder))
        .map(|folder| {
            let folder = seen.project.name(folder);
            let message = format!("`{folder}` cannot be listed, and may hold a match of `{name}`");
            Finding::new(Code::InstructionUndecided, message).help(format!(
                "make it readable, or add `ignore = [\"{folder}\"]`"
            ))
        });
    let names: Vec<_> = files.iter().map(|path| seen.project.name(path)).collect();
    Ok(Judgement::of(unpinned).with(unlisted).seen(
        Plane::Live,
        "tree",
        json!({ "matches": names }),
    ))
}

impl Shape for Sha256 {}
