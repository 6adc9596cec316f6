//! The functions on versions and ranges, as npm, pip and Cargo write them.

use rhai::INT;
use truth_syntax::version::{self, Version, VersionRange};

use super::Registry;
use crate::session::{ScriptResult, throw};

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
    let parsed = VersionRange::parse(range)
        .ok_or_else(|| throw(format!("`{range}` is not a version range")))?;
    Ok(parsed.contains(&version))
}

fn parse_version(text: &str) -> ScriptResult<Version> {
    version::parse(text).ok_or_else(|| throw(format!("`{text}` is not a version")))
}
