//! Sentences in YAML and JSON files, such as a prompt or a description. They are prose, as a comment is.

use super::hit::Hit;
use crate::text::{after_last, before_first, ends_with_any, first_line, last_line};

/// A line with fewer words is a value or a command.
const MIN_WORDS: usize = 4;
/// Commands and expressions have these, and sentences hardly ever.
const SIGNS_OF_CODE: [char; 7] = ['$', '=', '|', '&', '{', '\\', '>'];
/// A sentence has one of these. A shell's `for`, `in`, `if` and `and` are not among them.
#[rustfmt::skip]
const SMALL_WORDS: &[&str] = &[
    "the", "a", "an", "is", "are", "that", "this", "to", "of", "should", "must", "when", "with",
    "use", "uses", "be", "via",
];

pub fn is_in_sentence(hit: &Hit) -> bool {
    let is_json = hit.path.ends_with(".json");
    if !is_json && !ends_with_any(hit.path, &[".yaml", ".yml"]) {
        return false;
    }
    let (before, after) = (hit.before(), hit.after());
    let (before, after) = (last_line(&before), first_line(&after));
    // In JSON, only the string that the hit is in counts.
    let (before, after) = match is_json {
        true => (after_last(before, "\""), before_first(after, "\"")),
        false => (before, after),
    };
    let is_key = before.trim_matches([' ', '-', '"', '\'']).is_empty()
        && after.trim_start_matches(['"', '\'']).starts_with(':');
    let words: Vec<&str> = before
        .split_whitespace()
        .chain(after.split_whitespace())
        .collect();
    let is_small = |word: &&str| {
        SMALL_WORDS
            .iter()
            .any(|small| small.eq_ignore_ascii_case(word))
    };
    let is_code = words
        .iter()
        .any(|word| word.contains(SIGNS_OF_CODE) || word.starts_with("--"));
    !is_key && !is_code && words.len() >= MIN_WORDS && words.iter().any(is_small)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_is_told_from_keys_values_and_commands() {
        for (path, text, expected) in [
            ("a.yaml", "hint: Check that NAME is awaited.", true),
            ("a.yml", "    - Use `NAME()` for all queries", true),
            ("a.yaml", "  NAME: this is what the key means", false),
            ("a.yaml", "handler: NAME", false),
            ("a.yaml", "run: echo the value is $NAME", false),
            ("a.yaml", "run: python tools/gen.py NAME out", false),
            (
                "a.json",
                r#"{"description": "Gives a NAME of tasks"}"#,
                true,
            ),
            (
                "a.json",
                r#"{"about": "It is a thing", "use": "NAME"}"#,
                false,
            ),
            ("a.py", "x(\"Check that NAME is awaited.\")", false),
        ] {
            let hit = Hit::first(path, text, "NAME").unwrap();
            assert_eq!(is_in_sentence(&hit), expected, "{text}");
        }
    }
}
