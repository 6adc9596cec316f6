//! MkDocs indents the text of an admonition or a tab, which plain Markdown would take for code.
//! MDX allows a code block right below a tag, which plain Markdown would take for HTML.

use std::borrow::Cow;

use crate::text::{contains_any, starts_with_any};

const OPENERS: &[&str] = &["!!! ", "??? ", "???+ ", "=== \""];
const INDENT: &str = "    ";

/// A document with that indentation taken out, and those tags blanked.
pub struct Unindented<'a> {
    pub text: Cow<'a, str>,
    /// From each of these offsets in `text` on, so many bytes have been taken out before it.
    cuts: Vec<(usize, usize)>,
}

impl<'a> Unindented<'a> {
    pub fn of(document: &'a str) -> Self {
        let mut cuts = Vec::new();
        let may_have_tag = document.contains('<') && document.contains("```");
        if !may_have_tag && !contains_any(document, OPENERS) {
            let text = document.into();
            return Self { text, cuts };
        }
        let mut text = String::with_capacity(document.len());
        let mut depth = 0;
        let mut cut_so_far = 0;
        let mut lines = document.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            let mut rest = line;
            if !line.trim().is_empty() {
                let indent = line.len() - line.trim_start_matches(INDENT).len();
                depth = depth.min(indent / INDENT.len());
                rest = &line[depth * INDENT.len()..];
            }
            if rest.len() < line.len() {
                cut_so_far += line.len() - rest.len();
                cuts.push((text.len(), cut_so_far));
            }
            depth += usize::from(starts_with_any(rest, OPENERS));
            if is_lone_tag(rest)
                && lines
                    .peek()
                    .is_some_and(|next| next.trim_start().starts_with("```"))
            {
                let tag = rest.trim_end();
                text.extend([&" ".repeat(tag.len()), &rest[tag.len()..]]);
            } else {
                text.push_str(rest);
            }
        }
        let text = text.into();
        Self { text, cuts }
    }

    /// Where an offset in `text` is in the document.
    pub fn original(&self, offset: usize) -> usize {
        let count = self.cuts.partition_point(|(start, _)| *start <= offset);
        offset + self.cuts[..count].last().map_or(0, |(_, cut)| *cut)
    }
}

/// Comments and tags with an address say something themselves.
fn is_lone_tag(line: &str) -> bool {
    let inside = line
        .trim()
        .strip_prefix('<')
        .and_then(|tag| tag.strip_suffix('>'));
    inside.is_some_and(|inside| !contains_any(inside, &["<", "!", "href", "src"]))
}
