//! Expectations on a text, which is never quoted.

use truth_model::span::Span;

use crate::claim::values::Pattern;
use crate::claim::{Keys, List, Setting};

#[derive(Default)]
pub struct TextExpectations {
    pub contains: Vec<Setting<String>>,
    not_contains: Vec<Setting<String>>,
    matches: Vec<Setting<Pattern>>,
    /// A pattern may match the whole text or any one line, so `^` works as it does in grep.
    pub is_by_line: bool,
}

/// An expectation that is not known to hold.
pub struct TextMiss {
    pub span: Span,
    /// As in "does not contain `ok`".
    pub predicate: String,
    /// False if the part of the text that was not seen could still make it hold.
    pub is_certain: bool,
}

impl TextExpectations {
    pub fn read(keys: &mut Keys) -> Self {
        Self {
            contains: keys
                .non_empty_list("contains")
                .map(List::into_value)
                .unwrap_or_default(),
            not_contains: keys
                .non_empty_list("not_contains")
                .map(List::into_value)
                .unwrap_or_default(),
            matches: keys
                .non_empty_list("matches")
                .map(List::into_value)
                .unwrap_or_default(),
            is_by_line: false,
        }
    }

    fn has_match(&self, Pattern(pattern): &Pattern, text: &str) -> bool {
        pattern.is_match(text)
            || (self.is_by_line && text.lines().any(|line| pattern.is_match(line)))
    }

    pub fn is_empty(&self) -> bool {
        self.contains.is_empty() && self.not_contains.is_empty() && self.matches.is_empty()
    }

    /// `is_cut` says that the text is only the start.
    pub fn misses(&self, text: &str, is_cut: bool) -> Vec<TextMiss> {
        let mut misses = Vec::new();
        let mut miss = |span, predicate, is_certain| {
            misses.push(TextMiss {
                span,
                predicate,
                is_certain,
            })
        };
        for wanted in self
            .contains
            .iter()
            .filter(|wanted| !text.contains(wanted.get()))
        {
            miss(
                wanted.span,
                format!("does not contain `{}`", shown(wanted)),
                !is_cut,
            );
        }
        for unwanted in &self.not_contains {
            let is_found = text.contains(unwanted.get());
            if is_found || is_cut {
                miss(
                    unwanted.span,
                    format!("contains `{}`", shown(unwanted)),
                    is_found,
                );
            }
        }
        for pattern in self
            .matches
            .iter()
            .filter(|pattern| !self.has_match(pattern.get(), text))
        {
            miss(
                pattern.span,
                format!("has no match of `{pattern}`"),
                !is_cut,
            );
        }
        misses
    }
}

fn shown(text: &Setting<String>) -> String {
    truth_model::secret::mask_credentials(&text.to_string())
}
