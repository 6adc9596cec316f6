//! Versions and ranges, as npm, pip and Cargo write them.

use rhai::INT;
use semver::{Version, VersionReq};

use crate::run::Answer;

fn version(text: &str) -> Answer<Version> {
    let bare = text.trim().trim_start_matches(['v', '=']);
    let (numbers, rest) = bare.split_at(bare.find(['-', '+']).unwrap_or(bare.len()));
    let padding = ".0".repeat(2_usize.saturating_sub(numbers.matches('.').count()));
    Version::parse(&format!("{numbers}{padding}{rest}"))
        .map_err(|_| format!("`{text}` is not a version").into())
}

/// npm separates bounds with spaces, and means a bare version exactly; Cargo does neither.
fn requirement(text: &str) -> Option<VersionReq> {
    let mut bounds: Vec<String> = Vec::new();
    for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
        match bounds
            .last_mut()
            .filter(|last| last.ends_with(['<', '>', '=', '^', '~']))
        {
            Some(operator) => operator.push_str(word),
            None if word.starts_with(|char: char| char.is_ascii_digit()) => {
                bounds.push(format!("={word}"))
            }
            None => bounds.push(word.replace("==", "=")),
        }
    }
    VersionReq::parse(&bounds.join(", ")).ok()
}

pub fn compare(a: &str, b: &str) -> Answer<INT> {
    Ok(version(a)?.cmp_precedence(&version(b)?) as INT)
}

pub fn matches(text: &str, range: &str) -> Answer<bool> {
    let version = version(text)?;
    let alternatives: Option<Vec<_>> = range.split("||").map(requirement).collect();
    let alternatives = alternatives.ok_or_else(|| format!("`{range}` is not a version range"))?;
    Ok(alternatives
        .iter()
        .any(|requirement| requirement.matches(&version)))
}
