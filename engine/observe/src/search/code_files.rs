//! Which files count as code, by their name and by their content.

use std::io::{self, Read};
use std::path::Path;

use truth_syntax::encoding::{self, Encoding};
use truth_syntax::{agents, paths};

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

/// How each report for machines starts, and another text near its start. White space is left out.
const REPORT_HEADS: &[(&str, &str)] = &[
    ("{\"schema_version\"", "\"verdict\""),
    ("{\"schema_version\"", "\"captured_at\""),
    ("{\"exists\"", "\"foundIn\""),
    ("{\"version\"", "\"driver\":{\"name\":\"truth\""),
    ("<?xml", "<testsuitesname=\"truth\""),
    ("#HELPtruth_", ""),
];
const REPORT_HEAD_LENGTH: usize = 200;
/// How the verdict's line starts in each report for people. The last is a colour.
const VERDICT_STARTS: &[&str] = &["PASS  ", "DRIFT  ", "ERROR  ", "### truth: ", "\x1b[1;3"];
const VERDICT_SEPARATOR: &str = " · ";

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
    let Some(mut file) = if_present(workspace.open_listed(path))? else {
        return Ok(());
    };
    buffer.reserve(BINARY_TEST_LENGTH);
    file.by_ref()
        .take(BINARY_TEST_LENGTH as u64)
        .read_to_end(buffer)?;
    if is_binary(buffer) {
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
    if is_own_output(buffer) {
        buffer.clear();
    }
    Ok(())
}

/// Whether this is a report or a snapshot of `truth`.
pub fn is_own_output(text: &[u8]) -> bool {
    is_machine_report(text) || has_verdict_line(text)
}

fn is_binary(start: &[u8]) -> bool {
    let is_utf16 = matches!(Encoding::of(start), Encoding::Utf16Le | Encoding::Utf16Be);
    !is_utf16 && memchr::memchr(0, start).is_some()
}

fn is_machine_report(text: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&text[..text.len().min(REPORT_HEAD_LENGTH)]);
    let head: String = head.split_whitespace().collect();
    REPORT_HEADS
        .iter()
        .any(|(start, mark)| head.starts_with(start) && head.contains(mark))
}

/// A report for people may stand anywhere in a log, so the whole text is searched.
fn has_verdict_line(text: &[u8]) -> bool {
    memchr::memmem::find_iter(text, VERDICT_SEPARATOR).any(|separator| {
        let line_start =
            memchr::memrchr(b'\n', &text[..separator]).map_or(0, |newline| newline + 1);
        let line = &text[line_start..separator];
        VERDICT_STARTS
            .iter()
            .any(|start| line.starts_with(start.as_bytes()))
    })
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

    #[test]
    fn saved_reports_are_recognised() {
        assert!(is_machine_report(
            b"{\n  \"schema_version\": 1,\n  \"verdict\": \"pass\""
        ));
        assert!(!is_machine_report(b"{\"schema_version\": 1}"));
        assert!(has_verdict_line(
            "log\nPASS  3 claims hold · 4 ms".as_bytes()
        ));
        assert!(!has_verdict_line("print('PASS  a · b')".as_bytes()));
    }
}
