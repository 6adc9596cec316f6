//! Claims about instruction files: that one has these bytes, or that a glob's matches are pinned.

mod all_pinned;
mod pinned;

use std::collections::HashSet;
use std::path::PathBuf;

use truth_syntax::paths;

use truth_model::code::Code;

use self::all_pinned::AllPinnedClaim;
use self::pinned::{PinnedClaim, Sha256};
use crate::claim::{About, Check, Declaration, Keys, Kind, UnseenCodes};

const ABOUT: About = About {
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

/// The files that have a pin in any manifest.
#[derive(Default)]
struct PinnedFiles(HashSet<PathBuf>);

const UNSEEN: UnseenCodes = UnseenCodes {
    undecided: Code::InstructionUndecided,
    error: Code::InstructionError,
};

pub fn kind() -> Kind {
    Kind {
        is_static: true,
        ..Kind::new("instruction", &ABOUT, read)
    }
}

fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<Box<dyn Check>> {
    let name = declaration.subject.clone();
    let folder = &declaration.scope.folder;
    let sha256 = keys.take::<Sha256>("sha256");
    let normalize = keys.plain("normalize").unwrap_or(false);
    let ignore = keys.path_filter("ignore", folder);
    if !keys.has("sha256") {
        let glob = keys.glob(&name, folder)?;
        return Some(Box::new(AllPinnedClaim { name, glob, ignore }));
    }
    if name.get().contains('*') {
        keys.invalid(
            declaration.span,
            "a hash pins one file, not a glob",
            "write `= {}` here, then run `truth pin`",
        );
    }
    keys.refuse("`sha256`", &["ignore"]);
    Some(Box::new(PinnedClaim {
        path: paths::resolve(folder, name.get()),
        name,
        sha256: sha256?,
        normalize,
    }))
}
