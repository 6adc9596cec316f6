//! The functions on versions and ranges, as npm, pip and Cargo write them.

use rhai::INT;
use semver::{Version, VersionReq};

use super::Registry;
use crate::session::{ScriptResult, throw};

const OPERATOR_ENDINGS: [char; 5] = ['<', '>', '=', '^', '~'];

pub fn register(registry: &mut Registry) {
    registry.add(
        "compare_versions(a: String, b: String) -> int",
        "-1, 0 or 1, by semantic versioning. `v1.2` is `1.2.0`.",
        compare_versions,
    );
    registry.add(
        "version_matches(version: String, range: String) -> bool",
        "Whether a version is in a range such as `>=18, <22`, `^1.2` or `18.x || 20.x`.",
        version_matches,
    );
}

fn compare_versions(a: &str, b: &str) -> ScriptResult<INT> {
    let order = parse_version(a)?.cmp_precedence(&parse_version(b)?);
    Ok(order as INT)
}

fn version_matches(version: &str, range: &str) -> ScriptResult<bool> {
    let version = parse_version(version)?;
    let alternatives: Option<Vec<_>> = range.split("||").map(parse_requirement).collect();
    let alternatives =
        alternatives.ok_or_else(|| throw(format!("`{range}` is not a version range")))?;
    Ok(alternatives
        .iter()
        .any(|requirement| requirement.matches(&version)))
}

fn parse_version(text: &str) -> ScriptResult<Version> {
    let bare = text.trim().trim_start_matches(['v', '=']);
    let suffix_start = bare.find(['-', '+']).unwrap_or(bare.len());
    let (numbers, suffix) = bare.split_at(suffix_start);
    // semver needs all three numbers.
    let missing_numbers = 3_usize.saturating_sub(numbers.split('.').count());
    let zeros = ".0".repeat(missing_numbers);
    Version::parse(&format!("{numbers}{zeros}{suffix}"))
        .map_err(|_| throw(format!("`{text}` is not a version")))
}

/// Rewrites a range in Cargo's syntax. Unlike Cargo, npm separates bounds with spaces and takes a
/// bare version as exact. pip writes `==`.
fn parse_requirement(text: &str) -> Option<VersionReq> {
    let mut bounds: Vec<String> = Vec::new();
    for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
        let lone_operator = bounds
            .last_mut()
            .filter(|last| last.ends_with(OPERATOR_ENDINGS));
        if let Some(operator) = lone_operator {
            operator.push_str(word);
        } else if word.starts_with(|char: char| char.is_ascii_digit()) {
            bounds.push(format!("={word}"));
        } else {
            bounds.push(word.replace("==", "="));
        }
    }
    VersionReq::parse(&bounds.join(", ")).ok()
}
