//! The options that a command line has.

use truth_syntax::shell::Argument;

const HELP_OPTIONS: &[&str] = &["--help", "-h"];
/// These values switch an option such as `--dry-run` off again.
const OFF_VALUES: &[&str] = &["false", "none"];

/// Each option with its value, in order.
#[derive(Clone, Default)]
pub struct Options<'w>(pub Vec<(String, Option<&'w str>)>);

impl<'w> Options<'w> {
    /// Keeps an option, and returns an operand.
    pub fn take(&mut self, argument: Argument<'w>) -> Option<&'w str> {
        match argument {
            Argument::Option(name, value) => self.0.push((name, value)),
            Argument::Operand(operand) => return Some(operand),
            Argument::EndOfOptions => {}
        }
        None
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub fn values(&self, names: &[&str]) -> impl Iterator<Item = &'w str> {
        let named = self
            .0
            .iter()
            .filter(|(name, _)| names.contains(&name.as_str()));
        named.filter_map(|(_, value)| *value)
    }

    pub fn is_on(&self, names: &[&str]) -> bool {
        self.0.iter().any(|(name, value)| {
            names.contains(&name.as_str()) && value.is_none_or(|value| !OFF_VALUES.contains(&value))
        })
    }

    /// `-h` with a value is something else, such as a host.
    pub fn asks_for_help(&self) -> bool {
        let mut options = self.0.iter();
        options.any(|(name, value)| HELP_OPTIONS.contains(&name.as_str()) && value.is_none())
    }
}
