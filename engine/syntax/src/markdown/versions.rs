//! A version that prose states, as in "Node.js 20 or later".

use std::sync::LazyLock;

use regex::Regex;

use super::mention::{Mentioned, Stated};
use super::wording::MENTION_MARK;
use crate::floors;

/// After one of these, the sentence is about some version, and not about the project's.
#[rustfmt::skip]
const ABOUT_ANY: &[&str] = &[
    "after", "before", "below", "for", "from", "if", "in", "of", "on", "or", "since", "than", "to", "under", "until", "when", "e.g.",
];
/// Only after one of these is a runtime with no "or later" the project's own: "macOS ships Python 3.9" is not.
const USING: &[&str] = &["with", "using", "uses", "use", "and", "install"];
/// Any other word after a runtime's version is taken for a thing that came with it.
#[rustfmt::skip]
const AFTER_REQUIREMENT: &[&str] = &[
    "and", "or", "with", "as", "at", "by", "for", "from", "in", "on", "to", "via", "is", "must", "should",
    "installed", "required", "recommended", "lts", "only",
];
const REQUIRING: &[&str] = &["requires", "require", "need", "needs", "least", "minimum"];

/// The statement that a text starts with, without its markup, and its length as written.
/// `before` is the prose that leads up to it.
pub fn stated(
    before: &str,
    is_in_brackets: bool,
    text: &str,
) -> Option<(String, usize, Mentioned)> {
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"^(?<subject>[A-Z][A-Za-z]*(?:\.js| CSS)?)[*_`:]{0,4}";
        let gap = r"(?:\]\([!-(*-~]*\)[*_:]{0,3})?(?u:[ \xA0])(?<cell> *\| +)?[(*`]{0,2}";
        let number = r"(?:version (?:is )?)?(?<least>>= ?)?v?(?<number>\d+(?:\.\d+){0,2})";
        let ending = r"(?:\.x)?(?<later>\+|[*`)]* or (?:later|newer|higher|above|greater))?(?<after>[\w%/-]|\.\d)?";
        Regex::new(&format!("(?-u){name}{gap}{number}{ending}")).expect("the pattern is valid")
    });
    let may_be = text.starts_with(|char: char| char.is_ascii_uppercase())
        && text
            .bytes()
            .take(30)
            .any(|byte| byte.is_ascii_digit() || byte == b']');
    let found = may_be
        .then(|| STATEMENT.captures(text))?
        .filter(|found| found.name("after").is_none())
        // In a script that has no spaces, a letter right after it goes on with the sentence.
        .filter(|found| !text[found[0].len()..].starts_with(char::is_alphabetic))?;
    let last_word = before
        .trim_end()
        .rsplit([' ', '('])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let is_least = found.name("least").or(found.name("later")).is_some()
        || REQUIRING.contains(&last_word.as_str());
    let number = found.name("number")?;
    let version = Mentioned::Version {
        subject: floors::subject(&found["subject"]),
        number: number.as_str().to_owned(),
        stated: if is_least {
            Stated::Least
        } else {
            Stated::Used
        },
    };
    // "Use `slices` (Go 1.21+)" and "Python 3.10+ syntax" say when that came.
    let after = &text[found[0].len()..];
    let next_word = after
        .strip_prefix(' ')
        .and_then(|rest| rest.split(|char: char| !char.is_ascii_alphabetic()).next());
    let is_before_noun = next_word.is_some_and(|word| {
        !word.is_empty() && !AFTER_REQUIREMENT.contains(&word.to_lowercase().as_str())
    });
    let is_runtime = floors::RUNTIMES.contains(&floors::subject(&found["subject"]).as_str());
    let is_of_feature = is_runtime
        && (is_before_noun
            || is_in_brackets && (after.starts_with(')') || last_word.ends_with(MENTION_MARK)));
    // In a table, the next cell may be any number.
    let is_other_cell = found.name("cell").is_some() && !is_least;
    let written = &text[..number.end()];
    let plain = match written.contains(['*', '`', ']', '|']) {
        true => format!("{} {}", &found["subject"], number.as_str()),
        false => written.to_owned(),
    };
    let is_of_other = is_runtime
        && !is_least
        && last_word.ends_with(|char: char| char.is_ascii_alphabetic())
        && !USING.contains(&last_word.as_str());
    (!ABOUT_ANY.contains(&last_word.as_str()) && !is_of_other && !is_of_feature && !is_other_cell)
        .then_some((plain, written.len(), version))
}
