//! Directory trees that are drawn in a code block, with box characters or by indentation.

use std::ops::Range;

use super::code_block::Line;
use super::shape;
use crate::text::{contains_any, starts_with_any};

/// A line that is indented further than this past the one above continues its remark.
const MAX_INDENT_STEP: usize = 10;
const ASCII_STROKES: &str = "|+-`\\ \t";
const PUNCTUATION_IN_NAMES: &str = "/._-[]()<>{}*@+$~";
const COMMENT_OPENERS: &[&str] = &["#", "(", "//"];

pub struct TreeEntry<'a> {
    /// The path from the top of the drawing.
    pub path: String,
    pub name: &'a str,
    /// Where the name is in the document.
    pub range: Range<usize>,
    /// What is written after the name.
    pub remark: &'a str,
    is_nested: bool,
}

/// Returns the entries of a drawn tree, or none if the lines are something else.
pub fn entries<'a>(lines: &[Line<'a>]) -> Vec<TreeEntry<'a>> {
    let rows: Vec<Row> = lines.iter().filter_map(Row::parse).collect();
    let entries = nest(&rows);
    let is_path = |entry: &&TreeEntry| shape::path(entry.name).is_some();
    let path_count = entries.iter().filter(is_path).count();

    let is_mostly_paths = path_count >= 2 && path_count * 2 >= rows.len();
    let has_strokes = |line: &Line| contains_any(line.text, &["─", "|--"]);
    let has_tree_shape = lines.iter().any(has_strokes)
        || entries.iter().any(|entry| entry.is_nested)
        || path_count == rows.len();
    if is_mostly_paths && has_tree_shape {
        entries
    } else {
        Vec::new()
    }
}

/// A line that has a word after its strokes.
struct Row<'a> {
    /// The number of characters before the name.
    indent: usize,
    name: &'a str,
    name_offset: usize,
    remark: &'a str,
}

impl<'a> Row<'a> {
    fn parse(line: &Line<'a>) -> Option<Self> {
        let content = line.text.trim_start_matches(is_stroke);
        let name = content.split_whitespace().next()?;
        if name == "..." || starts_with_any(name, COMMENT_OPENERS) {
            return None;
        }
        let strokes = &line.text[..line.text.len() - content.len()];
        let (_, remark) = content.split_once(name)?;
        Some(Self {
            indent: strokes.chars().count(),
            name,
            name_offset: line.offset + strokes.len(),
            remark,
        })
    }

    fn is_entry(&self) -> bool {
        // Prose goes on after one space, but a remark is set apart.
        let is_prose = !self.remark.starts_with("  ")
            && self.remark.trim_start().starts_with(char::is_alphanumeric);
        let is_in_name = |char: char| char.is_alphanumeric() || PUNCTUATION_IN_NAMES.contains(char);
        !is_prose && self.name.chars().all(is_in_name)
    }
}

/// Box characters and icons count as strokes too.
fn is_stroke(char: char) -> bool {
    ASCII_STROKES.contains(char) || !(char.is_ascii() || char.is_alphanumeric())
}

/// An entry that later ones may be inside of.
struct Ancestor {
    indent: usize,
    path: String,
}

/// Gives each row its path, by the indentation of the rows above it.
fn nest<'a>(rows: &[Row<'a>]) -> Vec<TreeEntry<'a>> {
    let mut entries = Vec::new();
    let mut ancestors: Vec<Ancestor> = Vec::new();
    for row in rows.iter().filter(|row| row.is_entry()) {
        if let Some(above) = ancestors.last()
            && row.indent > above.indent + MAX_INDENT_STEP
        {
            continue;
        }
        ancestors.retain(|ancestor| ancestor.indent < row.indent);
        let parent = ancestors.last();
        let path = match parent.map(|parent| parent.path.trim_end_matches('/')) {
            None | Some("" | ".") => row.name.to_owned(),
            Some(folder) => format!("{folder}/{}", row.name),
        };
        entries.push(TreeEntry {
            path: path.clone(),
            name: row.name,
            range: row.name_offset..row.name_offset + row.name.len(),
            remark: row.remark,
            is_nested: parent.is_some(),
        });
        let indent = row.indent;
        ancestors.push(Ancestor { indent, path });
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_gives_whole_paths_and_prose_gives_none() {
        for (drawing, expected) in [
            (
                ".\n├── src/  # code\n│   └── a.rs\n└── b.md",
                &[".", "src/", "src/a.rs", "b.md"][..],
            ),
            ("src/\n  a.rs\n  ...\n", &["src/", "src/a.rs"]),
            ("a.rs is read first\nb.rs comes next", &[]),
        ] {
            let lines = drawing.lines().map(|text| Line { offset: 0, text });
            let found = entries(&lines.collect::<Vec<_>>());
            let paths: Vec<_> = found.iter().map(|entry| &entry.path).collect();
            assert_eq!(paths, expected, "{drawing}");
        }
    }
}
