//! Directory trees drawn in a code block, with box characters or by indentation.

use std::ops::Range;

use super::shape;

pub struct Entry<'a> {
    /// From the top of the drawing.
    pub path: String,
    pub range: Range<usize>,
    /// What is written after the name.
    pub remark: &'a str,
}

const WIDEST_STEP: usize = 10;
const STROKES: &str = "│├└┌─┬┃┣┗━|+`\\ \t\u{a0}";

/// The entries of a block whose lines are given with their offsets; none if it is no drawing.
pub fn entries<'a>(lines: &[(usize, &'a str)]) -> Vec<Entry<'a>> {
    let mut open: Vec<(usize, String)> = Vec::new();
    let (mut entries, mut written, mut nested) = (Vec::new(), 0, 0);
    for (offset, line) in lines {
        let rest = line.trim_start_matches(|it: char| {
            STROKES.contains(it) || it == '-' || !(it.is_ascii() || it.is_alphanumeric())
        });
        let Some(name) = rest.split_whitespace().next().filter(|name| {
            !name.starts_with(['#', '(']) && !name.starts_with("//") && *name != "..."
        }) else {
            continue;
        };
        let (indent, remark) = (line.len() - rest.len(), rest[name.len()..].trim_end());
        written += 1;
        // Prose goes on after one space; a remark is set apart.
        let is_remark = remark.is_empty()
            || remark.starts_with("  ")
            || remark
                .trim_start()
                .starts_with(|char: char| !char.is_alphanumeric());
        if !is_remark
            || !name
                .chars()
                .all(|char| char.is_alphanumeric() || "/._-[]()<>{}*@+$~".contains(char))
        {
            continue;
        }
        let depth = line[..indent].chars().count();
        // A remark that goes on below stands far to the right.
        if open
            .last()
            .is_some_and(|(outer, _)| depth > outer + WIDEST_STEP)
        {
            continue;
        }
        open.retain(|(outer, _)| *outer < depth);
        nested += usize::from(!open.is_empty());
        let parent = open
            .last()
            .map(|(_, path)| format!("{}/", path.trim_end_matches('/')))
            .filter(|parent| parent != "./" && parent != "/");
        let path = format!("{}{name}", parent.unwrap_or_default());
        open.push((depth, path.clone()));
        entries.push(Entry {
            path,
            range: offset + indent..offset + indent + name.len(),
            remark,
        });
    }
    let path_like = entries
        .iter()
        .filter(|entry| shape::path(&entry.path[entry.path.len() - entry.range.len()..]).is_some())
        .count();
    let has_strokes = lines
        .iter()
        .any(|(_, line)| line.contains("─") || line.contains("|--"));
    let is_drawing = path_like >= 2
        && path_like * 2 >= written
        && (has_strokes || nested > 0 || path_like == written);
    if is_drawing { entries } else { Vec::new() }
}
