//! The `${…}` notation for variables in strings.

use truth_model::secret::Secret;

const MAX_DEPTH: usize = 16;
/// A text is not filled in past this length, because each line of a file can double the one before.
const MAX_FILLED_LENGTH: usize = 1 << 16;

/// How another program's file writes its variables. Each has `:-`, `-`, `:+`, `+`, `:?` and `?`.
#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    /// `$NAME` and `${NAME}`, with `$$` for a `$`.
    Shell,
    /// Only `${NAME}`.
    Braces,
    /// As `Braces`, but one that is not set stays as it is written.
    BracesIfSet,
}

#[derive(Debug, thiserror::Error)]
pub enum FillError {
    #[error("a `${{` is never closed, or nests too deep")]
    Unclosed,
    #[error("it needs the variable `{0}`")]
    Required(String),
    #[error("its variables make it too long")]
    TooLong,
}

type ValueOf<'a> = dyn FnMut(&str) -> Option<Secret> + 'a;

pub fn interpolate(
    text: &str,
    notation: Notation,
    value_of: &mut ValueOf,
) -> Result<String, FillError> {
    Filler { notation, value_of }.fill(text, 0)
}

struct Filler<'a, 'v> {
    notation: Notation,
    value_of: &'a mut ValueOf<'v>,
}

impl Filler<'_, '_> {
    fn fill(&mut self, text: &str, depth: usize) -> Result<String, FillError> {
        let is_shell = self.notation == Notation::Shell;
        let mut filled = String::new();
        let mut rest = text;
        while let Some((before, after_dollar)) = rest.split_once('$') {
            filled.push_str(before);
            let (expression, after) = match after_dollar.strip_prefix('{') {
                Some(_) if depth >= MAX_DEPTH => return Err(FillError::Unclosed),
                Some(after_brace) => {
                    split_at_closing_brace(after_brace).ok_or(FillError::Unclosed)?
                }
                None if is_shell => split_after_name(after_dollar),
                None => ("", after_dollar),
            };
            rest = after;
            if expression.is_empty() {
                filled.push('$');
                rest = after
                    .strip_prefix('$')
                    .filter(|_| is_shell)
                    .unwrap_or(after);
            } else {
                filled.push_str(&self.evaluate(expression, depth)?);
            }
            if filled.len() > MAX_FILLED_LENGTH {
                return Err(FillError::TooLong);
            }
        }
        Ok(filled + rest)
    }

    /// `expression` is a name with an optional modifier, as in `PORT:-80`.
    fn evaluate(&mut self, expression: &str, depth: usize) -> Result<String, FillError> {
        let (name, modifier) = split_after_name(expression);
        let takes_empty_as_unset = modifier.starts_with(':');
        let value = (self.value_of)(name)
            .filter(|value| !(takes_empty_as_unset && value.expose().is_empty()));
        let operator_and_word = modifier.trim_start_matches(':').split_at_checked(1);
        match (operator_and_word, value) {
            (Some(("-", word)), None) | (Some(("+", word)), Some(_)) => self.fill(word, depth + 1),
            (Some(("+", _)), None) => Ok(String::new()),
            (Some(("?", _)), None) => Err(FillError::Required(name.to_owned())),
            (_, Some(value)) => Ok(value.expose().to_owned()),
            (_, None) if self.notation == Notation::BracesIfSet => Ok(format!("${{{expression}}}")),
            (_, None) => Ok(String::new()),
        }
    }
}

/// A name does not start with a digit.
fn split_after_name(text: &str) -> (&str, &str) {
    if text.starts_with(|char: char| char.is_ascii_digit()) {
        return ("", text);
    }
    let ends_name = |char: char| !char.is_ascii_alphanumeric() && char != '_';
    text.split_at(text.find(ends_name).unwrap_or(text.len()))
}

/// Writes a text so that nothing in it is expanded.
pub fn escape(text: &str) -> String {
    text.replace("${", "$${")
}

/// Splits the text that follows a `{` at the matching `}`, which is in neither half.
pub fn split_at_closing_brace(text: &str) -> Option<(&str, &str)> {
    let mut depth = 1_usize;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some((&text[..offset], &text[offset + 1..])),
            b'}' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_braces_are_skipped() {
        for (text, expected) in [
            ("a}b}", Some(("a", "b}"))),
            ("a:-${b}}/c", Some(("a:-${b}", "/c"))),
            ("a{b}", None),
        ] {
            assert_eq!(split_at_closing_brace(text), expected);
        }
    }
}
