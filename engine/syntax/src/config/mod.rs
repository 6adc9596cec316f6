//! What a project's configuration mentions: paths and patterns, and the runtimes that it installs.

mod installed;
pub mod pattern;
mod patterns;

use std::ops::Range;

use truth_model::source_map::SourceFile;

use crate::document::SyntaxError;
use crate::markdown::{Mention, Mentioned};
use crate::paths;

type Found = Vec<(Range<usize>, Mentioned)>;
/// It gets the file's path from the root, and its text.
pub type Reader = fn(&str, &SourceFile) -> Result<Found, SyntaxError>;

/// `None` for a file that says nothing which is checked. The path is from the root.
pub fn reader_for(file: &str) -> Option<Reader> {
    let is_yaml = matches!(paths::extension(file), Some("yml" | "yaml"));
    Some(match (paths::parent(file), paths::file_name(file)) {
        ("" | ".github" | ".gitlab" | "docs", "CODEOWNERS") => patterns::code_owners,
        (".github/workflows", _) if is_yaml => patterns::workflow,
        (".github", name) if is_yaml && name.starts_with("dependabot.") => patterns::dependabot,
        (".github", name) if is_yaml && name.starts_with("labeler.") => patterns::labeler,
        (folder, "marketplace.json") if paths::file_name(folder) == ".claude-plugin" => {
            patterns::marketplace
        }
        (_, name) if installed::is_dockerfile(name) => installed::images,
        (_, name) if installed::is_version_file(name) => installed::versions,
        _ => return None,
    })
}

/// A line with the comment `truth: ignore` is silenced.
pub fn mentions(
    reader: Reader,
    file: &str,
    source: &SourceFile,
) -> Result<Vec<Mention>, SyntaxError> {
    let mention = |(range, what): (Range<usize>, Mentioned)| {
        let mention = Mention::plain(&source.text[range.clone()], what, range).in_source(source);
        let line = source.line(mention.line).unwrap_or_default();
        Mention {
            is_silenced: source.text[line].contains("truth: ignore"),
            ..mention
        }
    };
    Ok(reader(file, source)?.into_iter().map(mention).collect())
}

/// The lines that are no comments, each with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let with_offset = move |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(move |line| (with_offset(line), line))
}
