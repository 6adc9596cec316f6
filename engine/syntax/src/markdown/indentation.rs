//! MkDocs indents the text of an admonition or a tab, which plain Markdown would take for code.
//! MDX indents the text in a component, and allows it right below the tag, where plain Markdown
//! would take it for HTML.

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
    pub fn without_tags(document: &'a str) -> Self {
        Self::new(document, false)
    }

    /// Only a tag above a code block is blanked, as the others may give anchors.
    pub fn with_tags(document: &'a str) -> Self {
        Self::new(document, true)
    }

    fn new(document: &'a str, keeps_tags: bool) -> Self {
        let mut cuts = Vec::new();
        let is_mdx = has_component(document);
        let may_have_tag = document.contains('<') && document.contains("```");
        if !is_mdx && !may_have_tag && !contains_any(document, OPENERS) {
            let text = document.into();
            return Self { text, cuts };
        }
        let mut text = String::with_capacity(document.len());
        let mut depth = 0;
        let mut cut_so_far = 0;
        let mut fences = Fences::default();
        let mut lines = document.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            let mut rest = line;
            let fence = fences.next(line);
            if is_mdx {
                let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
                rest = &line[fence.map_or(indent, |of_fence| of_fence.min(indent))..];
            } else if !line.trim().is_empty() {
                let indent = line.len() - line.trim_start_matches(INDENT).len();
                depth = depth.min(indent / INDENT.len());
                rest = &line[depth * INDENT.len()..];
            }
            if rest.len() < line.len() {
                cut_so_far += line.len() - rest.len();
                cuts.push((text.len(), cut_so_far));
            }
            depth += usize::from(starts_with_any(rest, OPENERS));
            let is_above_code = lines
                .peek()
                .is_some_and(|next| next.trim_start().starts_with("```"));
            if is_lone_tag(rest) && (is_above_code || is_mdx && !keeps_tags && fence.is_none()) {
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

/// Follows the code blocks of a document, line by line.
#[derive(Default)]
struct Fences<'a> {
    /// The open one's marks, and its indentation.
    open: Option<(&'a str, usize)>,
}

impl<'a> Fences<'a> {
    /// The indentation of the code block that this line is inside.
    fn next(&mut self, line: &'a str) -> Option<usize> {
        let text = line.trim_start();
        let (marks, label) = text.split_at(text.len() - text.trim_start_matches(['`', '~']).len());
        match self.open {
            Some((opening, _)) if marks.starts_with(opening) && label.trim().is_empty() => {
                self.open = None
            }
            Some((_, indent)) => return Some(indent),
            None if marks.len() >= 3 && !label.contains('`') => {
                self.open = Some((marks, line.len() - text.len()))
            }
            None => {}
        }
        None
    }
}

/// Whether a line outside code closes a component, as `</Step>` does.
fn has_component(document: &str) -> bool {
    let closes = |line: &str| {
        line.trim_start().strip_prefix("</").is_some_and(|name| {
            name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
        })
    };
    let mut fences = Fences::default();
    document.contains("</")
        && document
            .lines()
            .any(|line| fences.next(line).is_none() && closes(line))
}

/// Comments and tags with an address say something themselves.
fn is_lone_tag(line: &str) -> bool {
    let inside = line
        .trim()
        .strip_prefix('<')
        .and_then(|tag| tag.strip_suffix('>'));
    inside.is_some_and(|inside| !contains_any(inside, &["<", "!", "href", "src", "path="]))
}
