//! The types of values that several kinds share. Each error says what was expected.

use std::fmt;
use std::time::Duration;

use serde::de::{Deserialize, Deserializer, Error};

use crate::manifest::Shape;

/// A whole number within bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Between<const LOW: u16, const HIGH: u16>(pub u16);

pub type Port = Between<1, 65535>;

impl<'de, const LOW: u16, const HIGH: u16> Deserialize<'de> for Between<LOW, HIGH> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = u16::deserialize(deserializer)
            .ok()
            .filter(|number| (LOW..=HIGH).contains(number));
        number
            .map(Self)
            .ok_or_else(|| D::Error::custom(format!("a number from {LOW} to {HIGH}")))
    }
}

impl<const LOW: u16, const HIGH: u16> fmt::Display for Between<LOW, HIGH> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A length of time, written with its unit.
#[derive(Clone, Copy, Debug)]
pub struct Period(pub Duration);

const LONGEST_PERIOD: Duration = Duration::from_secs(365 * 86_400);

impl std::str::FromStr for Period {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let period = humantime::parse_duration(text)
            .ok()
            .filter(|period| *period <= LONGEST_PERIOD);
        period
            .map(Self)
            .ok_or("a duration with a unit, such as \"300ms\" or \"5s\"")
    }
}

impl<'de> Deserialize<'de> for Period {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(D::Error::custom)
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::words::duration(self.0))
    }
}

#[derive(Clone, Debug)]
pub struct Pattern(pub regex::Regex);

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        regex::Regex::new(&String::deserialize(deserializer)?)
            .map(Self)
            .map_err(|error| {
                let error = error.to_string();
                let why = error
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .trim_start_matches("error: ");
                D::Error::custom(format!("a regular expression\n{why}"))
            })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<const LOW: u16, const HIGH: u16> crate::manifest::Shape for Between<LOW, HIGH> {
    fn schema() -> serde_json::Value {
        serde_json::json!({ "type": "integer", "minimum": LOW, "maximum": HIGH })
    }
}

impl Shape for Period {}

impl Shape for Pattern {}

impl Shape for crate::code::Severity {}

impl Shape for crate::report::FailOn {}
