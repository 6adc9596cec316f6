//! A route's path with its parameters, and the values that are tried for them.

use std::ops::Range;

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use truth_syntax::variables::split_at_closing_brace;

use super::probe_path::ProbePath;
use crate::claim::Setting;

const ESCAPED_IN_VALUE: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~')
    .remove(b'@')
    .remove(b':');
const ESCAPED_IN_LITERAL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'`')
    .add(b'{')
    .add(b'}')
    .add(b'\\')
    .add(b'^')
    .add(b'|');

const UUID: &str = "00000000-0000-4000-8000-000000000001";
/// Tried in turn for a parameter of unknown type, because one may fail the route's converter.
const GUESSES: [&str; 3] = ["1", UUID, "example"];
const MAX_COMBINATIONS: usize = 27;

/// Values for a parameter of a declared type and format.
pub fn values_of_type(kind: &str, format: &str) -> Vec<String> {
    let values: &[&str] = match (kind, format) {
        ("integer" | "number" | "int", _) => &["1"],
        ("boolean", _) => &["true"],
        ("uuid", _) | (_, "uuid" | "uuid4") => &[UUID],
        (_, "date") => &["2020-01-01"],
        (_, "date-time") => &["2020-01-01T00:00:00Z"],
        (_, "email") => &["user@example.com"],
        (_, "ipv4") => &["192.0.2.1"],
        _ => &GUESSES,
    };
    values.iter().map(|value| (*value).to_owned()).collect()
}

#[derive(Debug, thiserror::Error)]
pub enum TemplateError {
    #[error("its path does not start with `/`")]
    NoLeadingSlash,
    #[error("a `{0}` is never closed")]
    Unclosed(char),
}

#[derive(Clone, Debug)]
pub struct Template {
    path: Vec<Piece>,
    query: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Literal(String),
    Parameter(String),
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, TemplateError> {
        if !text.starts_with('/') {
            return Err(TemplateError::NoLeadingSlash);
        }
        let without_fragment = text.split('#').next().unwrap_or_default();
        let (path, query) = split_query(without_fragment);
        Ok(Self {
            path: pieces(path)?,
            query: pieces(if query == "?" { "" } else { query })?,
        })
    }

    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        let pieces = self.path.iter().chain(&self.query);
        pieces.filter_map(|piece| match piece {
            Piece::Parameter(name) => Some(name.as_str()),
            Piece::Literal(_) => None,
        })
    }

    /// The paths to try under `base`, the most likely first.
    pub(super) fn fill(
        &self,
        base: &str,
        given: &IndexMap<String, Setting<String>>,
        likely: &IndexMap<String, Vec<String>>,
    ) -> Vec<ProbePath> {
        let choices: Vec<Vec<String>> = self
            .parameters()
            .map(|name| choices_for(given.get(name), likely.get(name)))
            .collect();
        let mut paths: Vec<ProbePath> = combinations(&choices)
            .iter()
            .map(|values| self.with_values(base, values, given))
            .collect();
        for value in given.values() {
            let Some(shown) = value.hidden_as() else {
                continue;
            };
            for path in &mut paths {
                path.hide_value(&escape_value(value.get()), shown);
            }
        }
        paths
    }

    /// `values` has an escaped value for each parameter, in order.
    fn with_values(
        &self,
        base: &str,
        values: &[&str],
        given: &IndexMap<String, Setting<String>>,
    ) -> ProbePath {
        let mut values = values.iter().copied();
        let base = Piece::Literal(base.to_owned());
        let mut path = String::new();
        // A path with no literal word has an empty one after its first slash.
        let mut word = 1..1;
        let mut word_before_made_up = None;
        for piece in std::iter::once(&base).chain(&self.path) {
            match piece {
                Piece::Parameter(name) => {
                    if !given.contains_key(name) {
                        word_before_made_up.get_or_insert(word.clone());
                    }
                    path.extend(values.next());
                }
                Piece::Literal(text) => {
                    let text = escape_literal(text);
                    if let Some(range) = last_word(&text) {
                        word = path.len() + range.start..path.len() + range.end;
                    }
                    path.push_str(&text);
                }
            }
        }
        let mut query = String::new();
        for piece in &self.query {
            match piece {
                Piece::Parameter(_) => query.extend(values.next()),
                Piece::Literal(text) => query.push_str(&escape_literal(text)),
            }
        }
        ProbePath::new(path, query, word, word_before_made_up)
    }
}

/// Splits at the first `?` that is outside braces. The query keeps its `?`.
fn split_query(text: &str) -> (&str, &str) {
    let is_outside_braces = |offset: &usize| {
        let before = &text[..*offset];
        before.matches('{').count() == before.matches('}').count()
    };
    let mut marks = text.match_indices('?').map(|(offset, _)| offset);
    text.split_at(marks.find(is_outside_braces).unwrap_or(text.len()))
}

fn pieces(text: &str) -> Result<Vec<Piece>, TemplateError> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((offset, mark)) = find_parameter(rest) {
        let (written, after) = split_parameter(mark, &rest[offset + 1..])?;
        pieces.push(Piece::Literal(rest[..offset].to_owned()));
        pieces.push(Piece::Parameter(parameter_name(written).to_owned()));
        rest = after;
    }
    pieces.push(Piece::Literal(rest.to_owned()));
    Ok(pieces)
}

/// The offset and the mark of the first `{id}`, `/:id`, `/[id]` or `/*rest`.
fn find_parameter(text: &str) -> Option<(usize, char)> {
    let starts_name = |char: char| char.is_alphabetic() || char == '_';
    text.char_indices().find(|&(offset, mark)| {
        let starts_segment = text[..offset].ends_with('/');
        match mark {
            '{' => true,
            '[' | '*' => starts_segment,
            ':' => starts_segment && text[offset + 1..].starts_with(starts_name),
            _ => false,
        }
    })
}

/// Splits the text after a parameter's mark into the parameter and what follows it.
fn split_parameter(mark: char, text: &str) -> Result<(&str, &str), TemplateError> {
    match mark {
        '{' => split_at_closing_brace(text).ok_or(TemplateError::Unclosed(mark)),
        '[' => {
            let (written, after) = text.split_once(']').ok_or(TemplateError::Unclosed(mark))?;
            Ok((written, after.trim_start_matches(']')))
        }
        _ => {
            let end = text.find(|char: char| !char.is_alphanumeric() && char != '_');
            Ok(text.split_at(end.unwrap_or(text.len())))
        }
    }
}

/// The bare name in `id:[0-9]+`, `id=1` or `...slug`. A parameter with none is called `*`.
fn parameter_name(written: &str) -> &str {
    let before_pattern = written.split([':', '=']).next().unwrap_or_default();
    let name = before_pattern.trim_matches(['.', '[', '*', '+', '?', ' ']);
    if name.is_empty() { "*" } else { name }
}

/// The escaped values to try for one parameter. There is at least one.
fn choices_for(given: Option<&Setting<String>>, likely: Option<&Vec<String>>) -> Vec<String> {
    match (given, likely) {
        (Some(value), _) => vec![escape_value(value.get())],
        (None, Some(values)) if !values.is_empty() => {
            values.iter().map(|value| escape_value(value)).collect()
        }
        (None, _) => GUESSES.into_iter().map(escape_value).collect(),
    }
}

/// Every combination of the choices, if there are few. Otherwise all parameters take their first
/// choice, then all take their second, and so on.
fn combinations(choices: &[Vec<String>]) -> Vec<Vec<&str>> {
    let total = choices.iter().map(Vec::len).fold(1, usize::saturating_mul);
    let are_few = total <= MAX_COMBINATIONS;
    let count = if are_few { total } else { GUESSES.len() };
    let mut combinations = Vec::new();
    for mut number in 0..count {
        let mut combination = Vec::new();
        for values in choices {
            combination.push(values[number % values.len()].as_str());
            if are_few {
                number /= values.len();
            }
        }
        combinations.push(combination);
    }
    combinations
}

pub(super) fn escape_value(value: &str) -> String {
    utf8_percent_encode(value, ESCAPED_IN_VALUE).to_string()
}

fn escape_literal(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED_IN_LITERAL).to_string()
}

/// The word in the last segment. It leaves out an extension, because servers often route by that.
fn last_word(literal: &str) -> Option<Range<usize>> {
    let text = literal.trim_end_matches(|char: char| !char.is_ascii_alphanumeric());
    let segment_start = text.rfind('/').map_or(0, |slash| slash + 1);
    let starts_word = |char: char| char.is_ascii_alphanumeric() || "%_".contains(char);
    let start = segment_start + text[segment_start..].find(starts_word)?;
    let word = &text[start..];
    let stem = match word.rsplit_once('.') {
        Some((stem, extension)) if extension.chars().all(|char| char.is_ascii_alphabetic()) => stem,
        _ => word,
    };
    Some(start..start + stem.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_control_replaces_the_last_literal_word() {
        for (written, path, control) in [
            ("/users/{id}", "/users/1", "/X/1"),
            ("/users/:id/posts/", "/users/1/posts/", "/users/1/X/"),
            (
                "/docs/openapi.json?v=1",
                "/docs/openapi.json",
                "/docs/X.json",
            ),
            ("/jobs/{id:[0-9]{2}}:cancel", "/jobs/1:cancel", "/jobs/1:X"),
            ("/blog/[...slug]", "/blog/1", "/X/1"),
            ("/café menu", "/caf%C3%A9%20menu", "/X"),
            ("/{id}", "/1", "/X/1"),
            ("/", "/", "/X"),
        ] {
            let template = Template::parse(written).unwrap();
            let filled = template.fill("", &IndexMap::new(), &IndexMap::new());
            assert_eq!(filled[0].without_query(), path);
            assert_eq!(filled[0].control("X"), control);
        }
    }
}
