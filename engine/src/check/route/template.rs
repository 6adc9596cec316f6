//! A route's path with its parameters, and the concrete paths that are requested for it.

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::manifest::Setting;

const IN_VALUE: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~')
    .remove(b'@')
    .remove(b':');
const IN_PATH: &AsciiSet = &CONTROLS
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
/// Tried in turn for a parameter of unknown type, as one may fail the route's converter.
const GUESSES: [&str; 3] = ["1", UUID, "example"];
const MOST_FILLINGS: usize = 27;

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

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Literal(String),
    Parameter(String),
}

#[derive(Clone, Debug)]
pub struct Template {
    path: Vec<Piece>,
    query: Vec<Piece>,
}

/// The template with a value for each parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub path: String,
    /// With its `?`, or empty.
    pub query: String,
    /// Where the last literal word stands in `path`, which a control replaces.
    word: std::ops::Range<usize>,
    /// Values from the environment, each with how it is shown.
    hidden: Vec<(String, String)>,
}

fn pieces(text: &str) -> Result<Vec<Piece>, &'static str> {
    let (mut pieces, mut rest) = (Vec::new(), text);
    let starts_name =
        |text: &str| text.starts_with(|char: char| char.is_alphabetic() || char == '_');
    let opening = |text: &str| {
        let is_opening = |(at, mark): &(usize, &str)| {
            *mark == "{"
                || (text[..*at].ends_with('/') && (*mark != ":" || starts_name(&text[at + 1..])))
        };
        text.match_indices(['{', ':', '[', '*'])
            .find(is_opening)
            .map(|(at, _)| at)
    };
    while let Some(at) = opening(rest) {
        pieces.push(Piece::Literal(rest[..at].to_owned()));
        let after = &rest[at + 1..];
        let (name, after) = match rest.as_bytes()[at] {
            b'{' => crate::manifest::expand::split_at_closing_brace(after)
                .ok_or("a `{` is never closed")?,
            b'[' => after
                .split_once(']')
                .map(|(name, after)| (name, after.trim_start_matches(']')))
                .ok_or("a `[` is never closed")?,
            _ => after.split_at(
                after
                    .find(|char: char| !char.is_alphanumeric() && char != '_')
                    .unwrap_or(after.len()),
            ),
        };
        let name = name
            .split([':', '='])
            .next()
            .unwrap_or_default()
            .trim_matches(['.', '[', '*', '+', '?', ' ']);
        pieces.push(Piece::Parameter(
            if name.is_empty() { "*" } else { name }.to_owned(),
        ));
        rest = after;
    }
    pieces.push(Piece::Literal(rest.to_owned()));
    Ok(pieces)
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        if !text.starts_with('/') {
            return Err("its path does not start with `/`");
        }
        let text = text.split('#').next().unwrap_or_default();
        let query = text
            .match_indices('?')
            .map(|(at, _)| at)
            .find(|at| text[..*at].matches('{').count() == text[..*at].matches('}').count());
        let (path, query) = text.split_at(query.unwrap_or(text.len()));
        Ok(Self {
            path: pieces(path)?,
            query: pieces(if query == "?" { "" } else { query })?,
        })
    }

    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.path
            .iter()
            .chain(&self.query)
            .filter_map(|piece| match piece {
                Piece::Parameter(name) => Some(name.as_str()),
                Piece::Literal(_) => None,
            })
    }

    /// The paths to try under `base`, the most likely first.
    pub fn fill(
        &self,
        base: &str,
        given: &IndexMap<String, Setting<String>>,
        likely: &IndexMap<String, Vec<String>>,
    ) -> Vec<Spot> {
        let choices = |name: &str| -> Vec<&str> {
            match (
                given.get(name),
                likely.get(name).filter(|values| !values.is_empty()),
            ) {
                (Some(value), _) => vec![value.get()],
                (None, Some(values)) => values.iter().map(String::as_str).collect(),
                (None, None) => GUESSES.to_vec(),
            }
        };
        let choices: Vec<Vec<&str>> = self.parameters().map(choices).collect();
        let all = choices
            .iter()
            .try_fold(1_usize, |total, it| total.checked_mul(it.len()))
            .filter(|all| *all <= MOST_FILLINGS);
        // Every combination while there are few; else each kind of value for all parameters at once.
        let filling = |mut number: usize| {
            let pick = |values: &Vec<&str>| {
                let value = values[number % values.len()];
                number /= if all.is_some() { values.len() } else { 1 };
                utf8_percent_encode(value, IN_VALUE).to_string()
            };
            choices.iter().map(pick).collect::<Vec<_>>()
        };
        let hidden = given.values().filter_map(|it| {
            Some((
                utf8_percent_encode(it.get(), IN_VALUE).to_string(),
                it.hidden_as()?.to_owned(),
            ))
        });
        let hidden: Vec<_> = hidden.collect();
        (0..all.unwrap_or(GUESSES.len()))
            .map(|number| Spot {
                hidden: hidden.clone(),
                ..self.spot(base, &filling(number))
            })
            .collect()
    }

    fn spot(&self, base: &str, values: &[String]) -> Spot {
        let mut values = values.iter();
        let (mut path, mut word) = (String::new(), None);
        for piece in [&Piece::Literal(base.to_owned())]
            .into_iter()
            .chain(&self.path)
        {
            match piece {
                Piece::Parameter(_) => path.extend(values.next().map(String::as_str)),
                Piece::Literal(text) => {
                    let text = utf8_percent_encode(text, IN_PATH).to_string();
                    word = last_word(&text)
                        .map(|range| path.len() + range.start..path.len() + range.end)
                        .or(word);
                    path.push_str(&text);
                }
            }
        }
        let query = self.query.iter().map(|piece| match piece {
            Piece::Parameter(_) => values.next().cloned().unwrap_or_default(),
            Piece::Literal(text) => utf8_percent_encode(text, IN_PATH).to_string(),
        });
        Spot {
            query: query.collect(),
            path,
            word: word.unwrap_or(1..1),
            hidden: Vec::new(),
        }
    }
}

/// The last segment. An extension stays, as servers often route by it.
fn last_word(literal: &str) -> Option<std::ops::Range<usize>> {
    let text = literal.trim_end_matches(|char: char| !char.is_ascii_alphanumeric());
    let start = text.rfind('/').map_or(0, |slash| slash + 1);
    let start = start
        + text[start..].find(|char: char| char.is_ascii_alphanumeric() || "%_".contains(char))?;
    let stem = text[start..].rfind('.').filter(|dot| {
        text[start + dot + 1..]
            .chars()
            .all(|it| it.is_ascii_alphabetic())
    });
    Some(start..stem.map_or(text.len(), |dot| start + dot))
}

impl Spot {
    pub fn target(&self) -> String {
        format!("{}{}", self.path, self.query)
    }

    /// The same path with a made-up word in place of its last literal one.
    pub fn control(&self, word: &str) -> String {
        let (before, after) = (&self.path[..self.word.start], &self.path[self.word.end..]);
        let slash = if self.word.is_empty() && !after.is_empty() {
            "/"
        } else {
            ""
        };
        format!("{before}{word}{slash}{after}")
    }

    pub fn deeper(&self, word: &str) -> String {
        format!("{}/{word}", self.path.trim_end_matches('/'))
    }

    /// With its final slash added or dropped.
    pub fn twin(&self) -> Option<Self> {
        let path = self
            .path
            .strip_suffix('/')
            .map_or_else(|| format!("{}/", self.path), str::to_owned);
        (!path.is_empty()).then(|| Self {
            path,
            ..self.clone()
        })
    }

    pub fn rebased(&self, from: &str, to: &str) -> Option<Self> {
        let path = format!(
            "{to}{}",
            self.path
                .strip_prefix(from)
                .filter(|rest| rest.starts_with('/'))?
        );
        let start = self
            .word
            .start
            .checked_sub(from.len())
            .filter(|start| *start > 0)?
            + to.len();
        Some(Self {
            path,
            word: start..start + self.word.len(),
            ..self.clone()
        })
    }

    /// Hides a path that came from the environment, and with it every path made from this one.
    pub fn hide_as(&mut self, shown: &str) {
        self.hidden = vec![(String::new(), shown.to_owned())];
    }

    /// One of this spot's targets, as it may be shown.
    pub fn show(&self, target: &str) -> String {
        self.hidden
            .iter()
            .fold(target.to_owned(), |target, (value, shown)| {
                match value.as_str() {
                    "" => shown.clone(),
                    _ => target.replace(value, shown),
                }
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_control_replaces_the_last_literal_word() {
        for (template, path, control) in [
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
            let spot =
                &Template::parse(template)
                    .unwrap()
                    .fill("", &IndexMap::new(), &IndexMap::new())[0];
            assert_eq!((&*spot.path, &*spot.control("X")), (path, control));
        }
    }
}
