//! How each of the common loaders reads an assignment.
//!
//! Where a loader lacks a syntax altogether, such as `${NAME}` or `\"` in Node, a file that uses it
//! is plainly not for that loader. It then reads that syntax as the others do.

use truth_model::secret::{Environment, Secret};

use super::written::{Quoting, before_comment};
use super::{Assignment, Dotenv};
use crate::variables::{Notation, interpolate};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loader {
    /// `node --env-file`.
    Node,
    /// python-dotenv.
    Python,
    Compose,
}

/// Each letter that may follow a backslash, with what the two stand for.
type Escapes = &'static [(char, &'static str)];

const NODE_ESCAPES: Escapes = &[('n', "\n"), ('"', "\"")];
#[rustfmt::skip]
const CONTROL_ESCAPES: Escapes = &[
    ('a', "\x07"), ('b', "\x08"), ('f', "\x0c"), ('n', "\n"), ('r', "\r"), ('t', "\t"),
    ('v', "\x0b"), ('"', "\""), ('\\', "\\"),
];

impl Loader {
    pub const ALL: [Self; 3] = [Self::Node, Self::Python, Self::Compose];

    /// The values that this loader sets. `outer` gives the shell's variables.
    pub fn load(self, dotenv: &Dotenv, outer: impl Fn(&str) -> Option<Secret>) -> Environment {
        let mut values = Environment::new();
        for assignment in dotenv
            .assignments
            .iter()
            .filter(|assignment| !assignment.commented)
        {
            let Some((text, notation)) = self.read(assignment) else {
                continue;
            };
            let mut value_of = |name: &str| match self {
                Self::Compose => outer(name).or_else(|| values.get(name).cloned()),
                Self::Node | Self::Python => values.get(name).cloned().or_else(|| outer(name)),
            };
            let filled =
                notation.and_then(|notation| interpolate(&text, notation, &mut value_of).ok());
            values.insert(assignment.name.clone(), Secret::new(filled.unwrap_or(text)));
        }
        values
    }

    /// The value's text, and how variables are written in it. `None` if the line is skipped.
    fn read(self, assignment: &Assignment) -> Option<(String, Option<Notation>)> {
        if self != Self::Compose && (assignment.has_colon || assignment.follows_open_quote) {
            return None;
        }
        let written = &assignment.written;
        let (quote, inside) = match &written.quoting {
            Quoting::Closed {
                quote,
                inside,
                has_more,
            } if *quote != '`' || self == Self::Node => {
                if *has_more && self == Self::Python {
                    return None;
                }
                (*quote, inside.expose())
            }
            _ => return Some((self.unquoted(written.line.expose()), Some(self.notation()))),
        };
        let escapes: &[Escapes] = match (quote, self) {
            ('"', Self::Node) => &[NODE_ESCAPES],
            ('"', Self::Python) => &[CONTROL_ESCAPES, &[('\'', "'")]],
            ('"', Self::Compose) => &[CONTROL_ESCAPES, &[('$', "$$")]],
            ('\'', Self::Python) => &[&[('\'', "'"), ('\\', "\\")]],
            ('\'', Self::Node | Self::Compose) => &[&[('\'', "'")]],
            _ => &[],
        };
        let has_variables = quote != '\'' || self == Self::Python;
        Some((
            unescape(inside, &escapes.concat()),
            has_variables.then(|| self.notation()),
        ))
    }

    fn unquoted(self, line: &str) -> String {
        let value = match self {
            Self::Node => before_comment(line, &["#"]),
            Self::Python => before_comment(line, &[" #", "\t#"]),
            Self::Compose => before_comment(line.trim_start(), &[" #"]),
        };
        value.to_owned()
    }

    fn notation(self) -> Notation {
        match self {
            Self::Node => Notation::BracesIfSet,
            Self::Python => Notation::Braces,
            Self::Compose => Notation::Shell,
        }
    }
}

/// An unknown escape stays as it is written.
fn unescape(text: &str, escapes: &[(char, &str)]) -> String {
    let mut plain = String::new();
    let mut chars = text.chars().peekable();
    while let Some(char) = chars.next() {
        let is_next = |(letter, _): &&(char, &str)| char == '\\' && chars.peek() == Some(letter);
        match escapes.iter().find(is_next) {
            Some((_, meaning)) => {
                plain.push_str(meaning);
                chars.next();
            }
            None => plain.push(char),
        }
    }
    plain
}
