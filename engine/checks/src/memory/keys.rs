//! What a memory claim can say.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use truth_observe::search::{Bare, SearchScope};

use super::cited::CitedClaim;
use super::declared::MemoryClaim;
use super::{Citations, MemoryKind, Reference};
use crate::claim::values::serde_key_value;
use crate::claim::{About, Check, Declaration, Keys};

pub const ABOUT: About = About {
    table: "Paths, symbols, flags and commands that somebody remembers",
    keys: &[
        (
            "kind",
            "What it is. A command runs a task, such as a make target or a package script",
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

const SEARCH_KEYS: &[&str] = &[
    "defined",
    "in",
    "ignore",
    "extensions",
    "no_extension",
    "max_files",
];

#[derive(Deserialize)]
#[serde(untagged, expecting = "true, false, or a list of file names")]
enum NoExtension {
    Switch(bool),
    Names(Vec<String>),
}

serde_key_value!(NoExtension, json!({ "type": ["boolean", "array"] }));
serde_key_value!(MemoryKind);

pub fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<Box<dyn Check>> {
    let name = declaration.subject.clone();
    let text = name.get().clone();
    let kind = keys.plain("kind");
    let exists = keys.plain("exists").unwrap_or(true);
    let defined = keys.plain("defined").unwrap_or(false);
    let scope = Arc::new(read_search_scope(keys, &declaration.scope.folder));
    if !keys.has("kind") {
        let help = "write \"path\", \"symbol\", \"flag\" or \"command\"";
        keys.invalid(declaration.span, format!("`{name}` needs a kind"), help);
    }
    if let Some(citations) = declaration.hint.shared::<Citations>() {
        return Some(Box::new(CitedClaim {
            text,
            citations,
            scope,
            defined,
        }));
    }

    let kind: MemoryKind = kind?;
    let pointless_keys = match kind {
        MemoryKind::Symbol => &[],
        MemoryKind::Flag => ["defined"].as_slice(),
        MemoryKind::Path | MemoryKind::Command => SEARCH_KEYS,
    };
    keys.refuse(&format!("`kind = \"{}\"`", kind.name()), pointless_keys);
    let reference = Reference {
        kind,
        text,
        defined,
        scope,
        exhaustive: false,
    };
    if let Err(error) = reference.validate() {
        keys.invalid(declaration.span, format!("`{name}` {error}"), error.help());
    }
    Some(Box::new(MemoryClaim {
        name,
        reference,
        exists,
    }))
}

fn read_search_scope(keys: &mut Keys, folder: &Path) -> SearchScope {
    let within = keys.path_filter("in", folder);
    let ignore = keys.path_filter("ignore", folder);
    let without_dot = |written: &String| written.trim_start_matches(['*', '.']).to_owned();
    let extensions = keys
        .non_empty_list::<String>("extensions")
        .map(|list| list.values().map(without_dot).collect());
    let no_extension = keys
        .plain("no_extension")
        .unwrap_or(NoExtension::Switch(extensions.is_none()));
    SearchScope {
        folder: folder.to_owned(),
        within,
        ignore,
        extensions,
        bare: match no_extension {
            NoExtension::Switch(true) => Bare::All,
            NoExtension::Switch(false) => Bare::Named(Vec::new()),
            NoExtension::Names(names) => Bare::Named(names),
        },
        max_files: keys.plain::<u32>("max_files").map(|limit| limit as usize),
    }
}
