//! Which files a search reads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::file;
use crate::manifest::Project;
use crate::observe::tree::Tree;
use crate::paths::{self, Picks};

/// Prose, records and bulk data: a name in them proves nothing about the code.
#[rustfmt::skip]
const NO_CODE_EXTENSIONS: &[&str] = &[
    "md", "mdx", "mdc", "markdown", "rst", "adoc", "asciidoc", "org", "tex", "txt", "text", "rtf", "pod", "po", "pot",
    "log", "patch", "diff", "orig", "rej", "bak", "map", "lock", "sum", "snap", "sarif", "prom", "csv", "tsv", "jsonl",
    "svg", "png", "jpg", "jpeg", "gif", "webp", "ico", "pdf", "woff", "woff2", "ttf", "mp3", "mp4", "zip", "gz", "jar",
    "wasm", "pyc",
];
#[rustfmt::skip]
const NO_CODE_NAMES: &[&str] = &[
    "README", "CHANGELOG", "CHANGES", "HISTORY", "NEWS", "NOTES", "TODO", "LICENSE", "COPYING", "NOTICE", "AUTHORS",
    ".cursorrules", ".windsurfrules", ".clinerules", "package-lock.json", "pnpm-lock.yaml",
];

/// How each report for machines starts, and what else is in its first lines, without their white space.
const REPORT_HEADS: &[(&str, &str)] = &[
    ("{\"schema_version\"", "\"verdict\""),
    ("{\"schema_version\"", "\"captured_at\""),
    ("{\"exists\"", "\"foundIn\""),
    ("{\"version\"", "\"driver\":{\"name\":\"truth\""),
    ("<?xml", "<testsuitesname=\"truth\""),
    ("#HELPtruth_", ""),
];

pub fn is_code(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_among = |extension: &str| {
        NO_CODE_EXTENSIONS
            .iter()
            .any(|it| it.eq_ignore_ascii_case(extension))
    };
    let is_no_code = NO_CODE_NAMES.contains(&name) || paths::extension(name).is_some_and(is_among);
    name == "CMakeLists.txt" || !(is_no_code || is_manifest(name) || is_leftover(name))
}

/// Whether a file of the tree is code, and no link.
pub fn is_source(file: &String, tree: &Tree) -> bool {
    is_code(file) && tree.links.binary_search(file).is_err()
}

/// `truth.toml`, and one for another purpose such as `truth.prod.toml` or `ci.truth.toml`.
fn is_manifest(name: &str) -> bool {
    name.contains(".toml")
        && name
            .replace("truth-", "truth.")
            .split('.')
            .any(|part| part == "truth")
}

/// An editor's backup, or the draft of a write that was cut off. Each holds what is no longer so.
fn is_leftover(name: &str) -> bool {
    name.ends_with('~') || name.starts_with('#') || name.starts_with(file::DRAFT_PREFIX)
}

/// A saved report or snapshot names every symbol that was claimed, and would prove it on the next run.
pub(super) fn is_own_report(text: &[u8]) -> bool {
    let head: String = String::from_utf8_lossy(&text[..text.len().min(200)])
        .split_whitespace()
        .collect();
    // The formats for people end in the verdict's line, and may stand anywhere in a log.
    let is_verdict = |at: usize| {
        let line = &text[memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1)..at];
        let is_word = |word: &&str| line.starts_with(word.as_bytes());
        ["PASS  ", "DRIFT  ", "ERROR  ", "### truth: ", "\x1b[1;3"]
            .iter()
            .any(is_word)
    };
    REPORT_HEADS
        .iter()
        .any(|(start, mark)| head.starts_with(start) && head.contains(mark))
        || memchr::memmem::find_iter(text, " · ").any(is_verdict)
}

/// Which files without an extension are read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bare {
    All,
    Named(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reach {
    /// What is searched unless `within` says otherwise.
    pub folder: PathBuf,
    pub within: Picks,
    pub ignore: Picks,
    pub extensions: Option<Vec<String>>,
    pub bare: Bare,
    pub max_files: Option<usize>,
}

pub(super) struct Chosen {
    /// The files that are read, by their place in the tree, in order.
    pub files: Vec<usize>,
    pub cut_short: Option<String>,
}

impl Chosen {
    pub fn has(&self, file: usize) -> bool {
        self.files.binary_search(&file).is_ok()
    }
}

impl Reach {
    pub fn all_in(folder: PathBuf) -> Self {
        Self {
            folder,
            within: Picks::default(),
            ignore: Picks::default(),
            extensions: None,
            bare: Bare::All,
            max_files: None,
        }
    }

    fn takes_kind(&self, path: &str) -> bool {
        match (paths::extension(path), &self.extensions, &self.bare) {
            (Some(_), None, _) | (None, _, Bare::All) => true,
            (Some(_), Some(wanted), _) => wanted.iter().any(|it| {
                path.strip_suffix(it)
                    .is_some_and(|stem| stem.ends_with('.'))
            }),
            (None, _, Bare::Named(names)) => {
                names.iter().any(|name| name == paths::file_name(path))
            }
        }
    }

    /// `manifests` are the project's own, from the root.
    pub(super) fn choose(
        &self,
        project: &Project,
        tree: &Tree,
        manifests: &HashSet<String>,
    ) -> Chosen {
        let (within, ignored) = (self.within.compile(), self.ignore.compile());
        let is_narrowed = !self.within.0.is_empty();
        let in_place = |path: &Path| {
            (if is_narrowed {
                within(path)
            } else {
                path.starts_with(&self.folder)
            }) && !ignored(path)
        };
        let folder = self
            .folder
            .strip_prefix(&project.root)
            .ok()
            .filter(|_| !is_narrowed);
        let takes_whole_folder = folder.is_some() && self.ignore.0.is_empty();
        let is_wanted = |file: &String| {
            is_source(file, tree)
                && self.takes_kind(file)
                && !manifests.contains(file)
                && (takes_whole_folder || in_place(&project.root.join(file)))
        };
        let candidates = tree.range_under(&folder.map(paths::with_slashes).unwrap_or_default());
        let mut files: Vec<usize> = candidates
            .filter(|file| is_wanted(&tree.files[*file]))
            .collect();
        let unlisted = tree.unlisted.iter().find(|folder| in_place(folder));
        let mut cut_short =
            unlisted.map(|folder| format!("`{}` cannot be listed", project.name(folder)));
        if let Some(most) = self.max_files.filter(|most| files.len() > *most) {
            cut_short = Some(format!(
                "`max_files` stopped it after {most} of {} files",
                files.len()
            ));
            files.truncate(most);
        }
        Chosen { files, cut_short }
    }
}
