//! A manifest's value, with its place.

use std::fmt;

use truth_model::span::Span;

/// It displays as `${env:NAME}` if it came from the environment.
#[derive(Clone)]
pub struct Setting<T> {
    value: T,
    pub span: Span,
    hidden_as: Option<String>,
}

pub type List<T> = Setting<Vec<Setting<T>>>;

impl<T> Setting<T> {
    pub fn new(value: T, span: Span) -> Self {
        Self {
            value,
            span,
            hidden_as: None,
        }
    }

    pub(super) fn shown_as(self, hidden_as: Option<String>) -> Self {
        Self { hidden_as, ..self }
    }

    /// The value, to act on and not to show.
    pub fn get(&self) -> &T {
        &self.value
    }

    pub fn into_value(self) -> T {
        self.value
    }

    /// Another value from the same place.
    pub fn with_value<U>(&self, value: U) -> Setting<U> {
        Setting::new(value, self.span).shown_as(self.hidden_as.clone())
    }

    /// The text as written, if the value came from the environment.
    pub fn hidden_as(&self) -> Option<&str> {
        self.hidden_as.as_deref()
    }
}

impl<T> List<T> {
    pub fn iter(&self) -> std::slice::Iter<'_, Setting<T>> {
        self.value.iter()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.iter().map(Setting::get)
    }
}

impl<T: fmt::Display> fmt::Display for Setting<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hidden_as {
            Some(written) => f.write_str(written),
            None => self.value.fmt(f),
        }
    }
}
