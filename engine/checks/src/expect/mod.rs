//! Expectations on values and on text, for every kind that has some.

mod json;
mod matcher;
pub mod shown;
#[cfg(test)]
mod tests;
mod text;
mod value;

pub use self::json::JsonExpectations;
pub use self::matcher::{LinePattern, Matcher};
pub use self::text::{TextExpectations, TextMiss};
pub use self::value::{Expectation, SelectedValue, Subject};
