//! Versions and ranges, as npm, pip and Cargo write them.

pub use semver::Version;
use semver::VersionReq;

const OPERATOR_ENDINGS: [char; 5] = ['<', '>', '=', '^', '~'];

/// `v1.2` is `1.2.0`.
pub fn parse(text: &str) -> Option<Version> {
    let bare = text.trim().trim_start_matches(['v', '=']);
    let suffix_start = bare.find(['-', '+']).unwrap_or(bare.len());
    let (numbers, suffix) = bare.split_at(suffix_start);
    // semver needs all three numbers.
    let missing_numbers = 3_usize.saturating_sub(numbers.split('.').count());
    let zeros = ".0".repeat(missing_numbers);
    Version::parse(&format!("{numbers}{zeros}{suffix}")).ok()
}

/// Such as `>=18, <22`, `^1.2` or `18.x || 20.x`.
#[derive(Clone, Debug)]
pub struct VersionRange(Vec<VersionReq>);

impl VersionRange {
    pub fn parse(text: &str) -> Option<Self> {
        text.split("||")
            .map(parse_requirement)
            .collect::<Option<_>>()
            .map(Self)
    }

    pub fn contains(&self, version: &Version) -> bool {
        self.0
            .iter()
            .any(|requirement| requirement.matches(version))
    }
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
