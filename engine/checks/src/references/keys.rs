//! What a memory claim can say.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use truth_observe::search::{Bare, SearchScope};

use super::declared::MemoryClaim;
use super::{MemoryKind, Reference};
use crate::claim::values::serde_key_value;
use crate::claim::{About, Declaration, Keys};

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

/// How a claim's symbols and flags are searched for.
pub struct SearchKeys {
    defined: bool,
    scope: Arc<SearchScope>,
}

impl SearchKeys {
    /// For what a document cites. The keys' paths start at `folder`.
    pub fn of_cited(keys: &mut Keys, folder: &Path, root: &Path) -> Self {
        // These may be defaults for declared claims. A document says itself what it means.
        keys.plain::<MemoryKind>("kind");
        keys.plain::<bool>("exists");
        Self {
            defined: keys.plain("defined").unwrap_or(false),
            scope: Arc::new(SearchScope {
                folder: root.to_owned(),
                only_own: true,
                ..read_search_scope(keys, folder)
            }),
        }
    }

    pub fn reference(&self, kind: MemoryKind, text: &str) -> Reference {
        Reference {
            kind,
            text: text.to_owned(),
            defined: self.defined,
            scope: self.scope.clone(),
            exhaustive: false,
        }
    }
}

pub fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<MemoryClaim> {
    let name = declaration.subject.clone();
    let kind = keys.plain("kind");
    let exists = keys.plain("exists").unwrap_or(true);
    let search = SearchKeys {
        defined: keys.plain("defined").unwrap_or(false),
        scope: Arc::new(read_search_scope(keys, &declaration.scope.folder)),
    };
    if !keys.has("kind") {
        let help = "write \"path\", \"symbol\", \"flag\" or \"command\"";
        keys.invalid(declaration.span, format!("`{name}` needs a kind"), help);
    }

    let kind: MemoryKind = kind?;
    let pointless_keys = match kind {
        MemoryKind::Symbol => &[],
        MemoryKind::Flag => ["defined"].as_slice(),
        MemoryKind::Path | MemoryKind::Command => SEARCH_KEYS,
    };
    keys.refuse(&format!("`kind = \"{}\"`", kind.name()), pointless_keys);
    let reference = search.reference(kind, name.get());
    if let Err(error) = reference.validate() {
        keys.invalid(declaration.span, format!("`{name}` {error}"), error.help());
    }
    Some(MemoryClaim {
        name,
        reference,
        exists,
    })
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
        only_own: false,
    }
}
