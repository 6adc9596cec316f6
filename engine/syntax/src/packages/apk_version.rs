//! Alpine's versions, such as `1.2.3a_rc1~0abc-r4`.

use std::cmp::Ordering;

/// These sort before a version with no suffix, and the others after it.
const PRE_RELEASES: [&str; 4] = ["alpha", "beta", "pre", "rc"];
const POST_RELEASES: [&str; 5] = ["cvs", "svn", "git", "hg", "p"];

/// Where two versions have different kinds of part, the later kind is the greater version.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Part<'a> {
    PreRelease(usize),
    End,
    Revision(u64),
    Commit(&'a str),
    SuffixNumber(u64),
    PostRelease(usize),
    Letter(&'a str),
    /// A number with a leading zero sorts as text, and so before any other.
    Fraction(&'a str),
    Number(u64),
}

pub fn compare(left: &str, right: &str) -> Option<Ordering> {
    Some(parts(left)?.cmp(&parts(right)?))
}

fn parts(version: &str) -> Option<Vec<Part<'_>>> {
    let (version, revision) = split_off(version, "-r");
    let (version, commit) = split_off(version, "~");
    let mut suffixes = version.split('_');
    let release = suffixes.next()?;
    let numbers = release
        .strip_suffix(|last: char| last.is_ascii_lowercase())
        .unwrap_or(release);

    let mut parts = Vec::new();
    for digits in numbers.split('.') {
        let number = digits.parse().ok()?;
        let is_fraction = digits.starts_with('0') && !parts.is_empty();
        parts.push(if is_fraction {
            Part::Fraction(digits)
        } else {
            Part::Number(number)
        });
    }
    let letter = &release[numbers.len()..];
    parts.extend((!letter.is_empty()).then_some(Part::Letter(letter)));
    for suffix in suffixes {
        let word = suffix.trim_end_matches(|last: char| last.is_ascii_digit());
        let rank = |known: &[&str]| known.iter().position(|known| *known == word);
        parts.push(
            rank(&PRE_RELEASES)
                .map(Part::PreRelease)
                .or(rank(&POST_RELEASES).map(Part::PostRelease))?,
        );
        parts.extend(suffix[word.len()..].parse().ok().map(Part::SuffixNumber));
    }
    parts.extend(commit.map(Part::Commit));
    if let Some(revision) = revision {
        parts.push(Part::Revision(revision.parse().ok()?));
    }
    parts.push(Part::End);
    Some(parts)
}

fn split_off<'a>(text: &'a str, separator: &str) -> (&'a str, Option<&'a str>) {
    text.split_once(separator)
        .map_or((text, None), |(before, after)| (before, Some(after)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_sort_as_apk_sorts_them() {
        #[rustfmt::skip]
        let ascending = [
            "1.02", "1.2_alpha", "1.2_rc1", "1.2_rc10", "1.2", "1.2-r0", "1.2-r10", "1.2_git2", "1.2_p1", "1.2a", "1.2.0",
            "1.10", "2",
        ];
        for pair in ascending.windows(2) {
            assert_eq!(compare(pair[0], pair[1]), Some(Ordering::Less), "{pair:?}");
        }
        assert_eq!(compare("1.2", "1.2-beta"), None);
    }
}
