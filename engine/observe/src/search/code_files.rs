//! Which files count as code, by their name and by their content.

use std::io::{self, Read};
use std::path::Path;

use truth_syntax::encoding::{self, Encoding};
use truth_syntax::source_code::Language;
use truth_syntax::{agents, paths};

use super::own_output::{is_machine_report, is_own_output};
use crate::io_error::if_present;
use crate::limits::DOCUMENT_LIMIT;
use crate::workspace::{Tree, Workspace, too_large};
use crate::write::DRAFT_PREFIX;

/// Prose, records and bulk data. A name in them proves nothing about the code.
#[rustfmt::skip]
const NON_CODE_EXTENSIONS: &[&str] = &[
    "md", "mdx", "mdc", "markdown", "rst", "adoc", "asciidoc", "org", "tex", "txt", "text", "rtf",
    "pod", "po", "pot", "log", "patch", "diff", "orig", "rej", "bak", "map", "lock", "sum", "snap",
    "sarif", "prom", "csv", "tsv", "jsonl", "svg", "png", "jpg", "jpeg", "gif", "webp", "ico",
    "pdf", "woff", "woff2", "ttf", "mp3", "mp4", "zip", "gz", "jar", "wasm", "pyc",
];
#[rustfmt::skip]
const NON_CODE_NAMES: &[&str] = &[
    "README", "CHANGELOG", "CHANGES", "HISTORY", "NEWS", "NOTES", "TODO", "LICENSE", "COPYING",
    "NOTICE", "AUTHORS", "package-lock.json", "pnpm-lock.yaml",
];

/// A file is binary if this much of its start holds a zero byte.
const BINARY_TEST_LENGTH: usize = 64 << 10;

pub fn is_code(path: &str) -> bool {
    let name = paths::file_name(path);
    if name == "CMakeLists.txt" {
        return true;
    }
    !(is_prose_or_data(name) || is_manifest(name) || is_leftover(name))
}

/// Whether a file of the tree is code, and not a link.
pub fn is_source(file: &str, tree: &Tree) -> bool {
    is_code(file) && !tree.is_link(file)
}

fn is_prose_or_data(name: &str) -> bool {
    let is_listed = |extension: &str| {
        NON_CODE_EXTENSIONS
            .iter()
            .any(|listed| listed.eq_ignore_ascii_case(extension))
    };
    NON_CODE_NAMES.contains(&name)
        || paths::extension(name).is_some_and(is_listed)
        || agents::is_markdown_without_extension(name)
}

/// Matches `truth.toml`, and variants such as `truth.prod.toml` and `ci.truth.toml`.
fn is_manifest(name: &str) -> bool {
    if !name.contains(".toml") {
        return false;
    }
    let dotted = name.replace("truth-", "truth.");
    dotted.split('.').any(|part| part == "truth")
}

/// Matches an editor's backup, and the draft of an interrupted write. Both hold outdated text.
fn is_leftover(name: &str) -> bool {
    name.ends_with('~') || name.starts_with('#') || name.starts_with(DRAFT_PREFIX)
}

/// Reads a file into the buffer as UTF-8. The buffer is left empty if the file is gone, is binary,
/// or is a report of `truth`.
pub(super) fn read_code(
    workspace: &Workspace,
    path: &Path,
    buffer: &mut Vec<u8>,
) -> io::Result<()> {
    buffer.clear();
    let name = path.to_string_lossy();
    let Some(mut file) = if_present(workspace.open_listed(path))? else {
        // The tree holds such a name with a stand-in for the bytes that are not text.
        if name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(io::Error::new(
                io::ErrorKind::Unsupported,
                "its name is not UTF-8",
            ));
        }
        return Ok(());
    };
    let is_program = Language::of(&name).is_known();
    buffer.reserve(BINARY_TEST_LENGTH);
    file.by_ref()
        .take(BINARY_TEST_LENGTH as u64)
        .read_to_end(buffer)?;
    if is_binary(buffer, is_program) {
        buffer.clear();
        return Ok(());
    }
    if buffer.len() == BINARY_TEST_LENGTH {
        let is_known_too_large = workspace.stat(path)?.size > Some(DOCUMENT_LIMIT);
        if is_known_too_large
            || file.take(DOCUMENT_LIMIT).read_to_end(buffer)? as u64 == DOCUMENT_LIMIT
        {
            return Err(too_large(DOCUMENT_LIMIT));
        }
    }
    if Encoding::of(buffer) != Encoding::Utf8 {
        *buffer = encoding::decode(std::mem::take(buffer)).into_bytes();
    }
    // A saved report or snapshot names every claimed symbol, and would prove it on the next run.
    // A program may quote a verdict, as in a test, and is still code.
    if is_machine_report(buffer) || (!is_program && is_own_output(buffer)) {
        buffer.clear();
    }
    Ok(())
}

/// A program may have a zero byte in a string. A `.ts` video differs from it by not being UTF-8.
fn is_binary(start: &[u8], is_program: bool) -> bool {
    let is_utf16 = matches!(Encoding::of(start), Encoding::Utf16Le | Encoding::Utf16Be);
    // The last character may be cut off.
    let is_utf8 = || {
        str::from_utf8(start)
            .err()
            .is_none_or(|error| error.error_len().is_none())
    };
    !is_utf16 && memchr::memchr(0, start).is_some() && !(is_program && is_utf8())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_manifests_and_backups_are_not_code() {
        for path in ["src/a.rs", "Makefile", "CMakeLists.txt", "Cargo.toml"] {
            assert!(is_code(path), "{path}");
        }
        for path in [
            "docs/a.MD",
            "README",
            "ci.truth.toml",
            "truth-ci.toml",
            "a.rs~",
        ] {
            assert!(!is_code(path), "{path}");
        }
    }
}
