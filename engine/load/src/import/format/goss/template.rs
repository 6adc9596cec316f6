//! Tells the resources that a template decides from those that are plain YAML.

use std::ops::Range;

use truth_model::source_map::SourceFile;
use truth_model::span::Span;
use truth_syntax::document::{Node, Value};
use truth_syntax::go_template::{self, Templating};

use super::files::Written;

/// The lines of one resource.
struct Block {
    section: String,
    /// That of its first line.
    indent: usize,
    lines: Vec<Range<usize>>,
    is_templated: bool,
}

/// Returns the text with all that is templated blanked, so that the rest keeps its places, and the
/// resources that were in those parts.
pub fn split(text: &str, base: usize) -> (String, Vec<Written>) {
    let (blocks, mut blanked) = blocks(text);
    let mut templated = Vec::new();
    for block in blocks.into_iter().filter(|block| block.is_templated) {
        let first_line = &text[block.lines[0].clone()];
        let key = key_of(first_line);
        let start = base + block.lines[0].start + block.indent;
        templated.push(written(
            block.section,
            key,
            Span::new(start, start + key.len()),
        ));
        blanked.extend(block.lines);
    }
    let mut bytes = text.as_bytes().to_vec();
    for byte in blanked
        .into_iter()
        .flatten()
        .filter(|at| text.as_bytes()[*at] != b'\n')
    {
        bytes[byte] = b' ';
    }
    (String::from_utf8_lossy(&bytes).into_owned(), templated)
}

/// Stands for a file in which the template cannot be told from the rest.
pub fn whole_file(source: &SourceFile) -> Written {
    let start = source.base + source.text.find("{{").unwrap_or_default();
    written(
        "gossfile".to_owned(),
        &source.name,
        Span::new(start, start + 2),
    )
}

fn written(section: String, key: &str, span: Span) -> Written {
    Written {
        section,
        key: key.trim_matches(['"', '\'']).to_owned(),
        node: Node::new(Value::Null, span),
        is_templated: true,
    }
}

/// What is before the colon, or else the whole line.
fn key_of(line: &str) -> &str {
    let line = line.lines().next().unwrap_or_default().trim();
    line.split_once(": ")
        .map_or(line.trim_end_matches(':'), |(key, _)| key)
}

/// Also returns the lines that are templated and belong to no resource.
fn blocks(text: &str) -> (Vec<Block>, Vec<Range<usize>>) {
    let mut blocks: Vec<Block> = Vec::new();
    let mut loose_lines = Vec::new();
    let mut section = ("template", false);
    let mut is_in_block = false;
    for (range, templating) in go_template::lines(text) {
        let line = &text[range.clone()];
        let indent = truth_syntax::text::indentation(line);
        let is_templated = templating != Templating::None;
        let open_block = blocks.last_mut().filter(|_| is_in_block);
        if line.trim().is_empty() || line.trim_start().starts_with('#') || line.starts_with("---") {
            continue;
        } else if templating == Templating::Control {
            loose_lines.push(range);
            continue;
        }
        let is_section = indent == 0 && templating != Templating::Printed;
        if is_section {
            section = (key_of(line), is_templated);
            is_in_block = false;
            // Only a line that has its resources in it counts as one.
            if !line.contains("{{") {
                loose_lines.extend(is_templated.then_some(range));
                continue;
            }
        } else if let Some(block) = open_block {
            // What an action prints may belong to the resource before it, whatever its own indent.
            block.is_templated |= templating == Templating::Printed;
            if indent > block.indent {
                block.is_templated |= is_templated;
                block.lines.push(range);
                continue;
            }
        }
        is_in_block = !is_section && templating != Templating::Printed;
        blocks.push(Block {
            section: section.0.to_owned(),
            indent,
            lines: vec![range],
            is_templated: is_templated || section.1,
        });
    }
    (blocks, loose_lines)
}
