//! A change to the text of a reference.

use std::ops::RangeInclusive;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use truth_syntax::text::whole_matches;

/// These would end a link's target or its table's cell, or start another part of the link.
const NOT_IN_LINKS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'(')
    .add(b')')
    .add(b'#')
    .add(b'?')
    .add(b'|')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'%');

#[derive(Clone, Debug)]
pub enum Edit {
    Path {
        old: String,
        new: String,
    },
    /// The path in a link, which may be percent-encoded.
    Target {
        old: String,
        new: String,
    },
    /// A symbol, a flag or a task.
    Name {
        old: String,
        new: String,
    },
    /// All of the text.
    Whole(String),
    Anchor(String),
    Lines(RangeInclusive<usize>),
}

/// The text after all the edits. `None` if there are none, or the place of one is not certain.
pub fn apply(edits: &[Edit], text: &str) -> Option<String> {
    let edited = edits
        .iter()
        .try_fold(text.to_owned(), |text, edit| edit.apply(&text))?;
    (edited != text).then_some(edited)
}

impl Edit {
    /// The new path or name, without what says where a path starts.
    pub fn new_name(&self) -> Option<&str> {
        match self {
            Self::Path { new, .. } | Self::Target { new, .. } => {
                let steps = ["./", "../", "/"];
                Some(
                    steps
                        .iter()
                        .fold(new.as_str(), |path, step| path.trim_start_matches(step)),
                )
                .filter(|name| !name.is_empty())
            }
            Self::Name { new, .. } => Some(new),
            Self::Whole(_) | Self::Anchor(_) | Self::Lines(_) => None,
        }
    }

    /// The new path has a character that a shell, JSON or prose would read otherwise.
    pub fn needs_quotes(&self) -> bool {
        let Self::Path { old, new } = self else {
            return false;
        };
        !new.chars()
            .all(|char| char.is_alphanumeric() || "/._-@+".contains(char) || old.contains(char))
    }

    fn apply(&self, text: &str) -> Option<String> {
        match self {
            Self::Path { old, new } => replace_only(
                text,
                text.match_indices(old).map(|(start, _)| start),
                old,
                new,
            ),
            Self::Name { old, new } => replace_only(text, whole_matches(text, old), old, new),
            Self::Target { old, new } => {
                let end = text.find(['#', '?']).unwrap_or(text.len());
                let mut starts = text[..end].char_indices().map(|(start, _)| start);
                let encoded = starts.find(|start| {
                    percent_decode_str(&text[*start..end]).decode_utf8_lossy() == *old
                });
                let as_written = encoded.map_or(old.as_str(), |start| &text[start..end]);
                let edit = Self::Path {
                    old: as_written.to_owned(),
                    new: encode(new),
                };
                edit.apply(text)
            }
            Self::Whole(new) => Some(new.clone()),
            Self::Anchor(new) => {
                let (address, old) = text.split_once('#')?;
                let rest = old
                    .find([' ', ')', '"', '\'', '>'])
                    .map_or("", |end| &old[end..]);
                Some(format!("{address}#{new}{rest}"))
            }
            Self::Lines(lines) => renumber(text, *lines.start(), *lines.end()),
        }
    }
}

/// The new path, with the `./` and the last `/` that the old one has.
pub fn in_style_of(old: &str, new: &str) -> String {
    let keeps_dot = old.starts_with("./") && !new.starts_with("../");
    let dot = if keeps_dot { "./" } else { "" };
    let slash = if old.ends_with('/') { "/" } else { "" };
    format!("{dot}{new}{slash}")
}

/// Letters of any script stay as they are, as people write them.
fn encode(path: &str) -> String {
    let encode_one = |char: char| match char.to_string() {
        ascii if char.is_ascii() => utf8_percent_encode(&ascii, NOT_IN_LINKS).to_string(),
        other => other,
    };
    path.chars().map(encode_one).collect()
}

fn replace_only(
    text: &str,
    mut starts: impl Iterator<Item = usize>,
    old: &str,
    new: &str,
) -> Option<String> {
    let start = starts.next().filter(|_| starts.next().is_none())?;
    Some([&text[..start], new, &text[start + old.len()..]].concat())
}

/// Puts new numbers into `a.ts:61`, `a.ts:61-70` or `a.ts#L61-L70`.
fn renumber(text: &str, first: usize, last: usize) -> Option<String> {
    let is_digit = |char: char| char.is_ascii_digit();
    let is_before_number = |mark: &usize| {
        text[mark + 1..]
            .trim_start_matches('L')
            .starts_with(is_digit)
    };
    let mark = text
        .match_indices([':', '#'])
        .map(|(mark, _)| mark)
        .find(is_before_number)?;
    let (head, numbers) = text.split_at(mark + text[mark..].find(is_digit)?);
    let rest = numbers.trim_start_matches(is_digit);
    // Only the first of several ranges is known to have moved.
    if rest.contains(',') {
        return None;
    }
    let Some(dash) = rest.find(['-', '–']) else {
        return Some(format!("{head}{first}{rest}"));
    };
    let (between, end) = rest.split_at(dash + rest[dash..].find(is_digit)?);
    Some(format!(
        "{head}{first}{between}{last}{}",
        end.trim_start_matches(is_digit)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[rustfmt::skip]
    fn an_edit_changes_its_own_part_or_nothing() {
        let name = Edit::Name { old: "up".into(), new: "start".into() };
        let target = Edit::Target { old: "a b.md".into(), new: "größe (2).md".into() };
        let lines = Edit::Lines(9..=12);
        for (edit, text, expected) in [
            (&name, "make setup up", Some("make setup start")),
            (&name, "cd up && make up", None),
            (&target, "a%20b.md#c", Some("größe%20%282%29.md#c")),
            (&Edit::Anchor("b".into()), "a.md#a", Some("a.md#b")),
            (&lines, "v2/a1.ts:3", Some("v2/a1.ts:9")),
            (&lines, "https://x.test/a.ts#L3-L6", Some("https://x.test/a.ts#L9-L12")),
            (&lines, "a.ts:3,20", None),
        ] {
            assert_eq!(apply(std::slice::from_ref(edit), text).as_deref(), expected, "{text}");
        }
    }
}
