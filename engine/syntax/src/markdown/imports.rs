//! The `@path` imports of agents' instructions, and the `import` statements of MDX.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeWithOffset};

use super::shape::TRAILING_PUNCTUATION;
use crate::paths::has_file_extension;
use crate::text::{after_last, before_first, starts_with_any};

/// How many more words a path with spaces in it may have.
const MAX_FURTHER_WORDS: usize = 4;

/// An `@` and the path that its writer may have meant.
#[derive(Debug, PartialEq)]
pub struct AtImport {
    pub path: String,
    /// The place of the `@` and the word after it.
    pub range: Range<usize>,
    /// The path goes on after a space, where Claude Code stops reading.
    pub has_space: bool,
}

/// Returns the path of each import that is followed.
pub fn at_imports(text: &str) -> Vec<String> {
    let sound = written_imports(text).into_iter();
    let sound = sound.filter(|import| !import.has_space);
    sound.map(|import| import.path).collect()
}

/// Returns the files of the project that a paragraph of MDX imports. Packages are left out.
pub(super) fn modules(paragraph: &str) -> impl Iterator<Item = &str> {
    let statements = paragraph.starts_with("import ").then_some(paragraph);
    let strings = statements.unwrap_or_default().split(['"', '\'']);
    let modules = strings.skip(1).step_by(2);
    modules
        // A bundler takes loaders before the path, and options after it.
        .map(|module| after_last(before_first(module, "?"), "!"))
        .filter(|module| starts_with_any(module, &["./", "../", "/", "@site/", "@/", "~/"]))
}

/// Returns each `@path` outside code. One word may give two, if the path may go on after a space.
pub fn written_imports(text: &str) -> Vec<AtImport> {
    let mut imports = Vec::new();
    if !text.contains('@') {
        return imports;
    }
    let mut is_in_code = false;
    for (event, range) in TextMergeWithOffset::new(Parser::new(text).into_offset_iter()) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(_) if !is_in_code => {
                imports.extend(imports_in(&text[range.clone()], range.start));
            }
            _ => {}
        }
    }
    imports
}

fn imports_in(prose: &str, offset: usize) -> Vec<AtImport> {
    let mut imports = Vec::new();
    for (at, _) in prose.match_indices('@') {
        if prose[..at].ends_with(|char: char| !char.is_whitespace()) {
            continue;
        }
        let rest = &prose[at + 1..];
        let mut ends = word_ends(rest);
        let word = &rest[..ends.next().unwrap_or_default()];
        let mut add = |written: &str, has_space| {
            let path = before_first(written, "#").trim_end_matches(TRAILING_PUNCTUATION);
            imports.push(AtImport {
                path: path.replace("\\ ", " ").replace("\\_", "_"),
                range: offset + at..offset + at + 1 + written.len(),
                has_space,
            });
        };
        add(word, false);

        let is_whole =
            |path: &&str| has_file_extension(path.trim_end_matches(TRAILING_PUNCTUATION));
        let mut longer = ends.take(MAX_FURTHER_WORDS).map(|end| &rest[..end]);
        if let Some(spaced) = longer.find(is_whole).filter(|_| !is_whole(&word)) {
            add(spaced, true);
        }
    }
    imports
}

/// A space after a backslash is a part of its word.
fn word_ends(text: &str) -> impl Iterator<Item = usize> {
    let spaces = text
        .match_indices(char::is_whitespace)
        .map(|(space, _)| space);
    let unescaped = spaces.filter(|space| !text[..*space].ends_with('\\'));
    unescaped.chain([text.len()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_mail_addresses_are_not_imports() {
        let text = "See @docs/my_notes.md, `@a.md` or me@b.md.\n\n```\n@c.md\n```\n@d\\ e.md#f";
        assert_eq!(at_imports(text), ["docs/my_notes.md", "d e.md"]);
    }

    #[test]
    fn a_space_spoils_an_import_and_a_colon_does_not() {
        let imports = written_imports("@a.md: rules\n@my notes.md is next");
        let found: Vec<_> = imports
            .iter()
            .map(|one| (one.path.as_str(), one.has_space))
            .collect();
        let expected = [("a.md", false), ("my", false), ("my notes.md", true)];
        assert_eq!(found, expected);
    }
}
