//! Telling a stand-in such as `changeme` from a real value. It goes by whole words: `todoist` is real.

use crate::secret::Secret;

/// Placeholders when they are the whole value, whatever its case and punctuation.
const WHOLE: &[&str] = &[
    "todo",
    "tbd",
    "fixme",
    "dummy",
    "example",
    "sample",
    "undefined",
    "notset",
    "unset",
    "redacted",
    "fillin",
    "required",
];
/// Placeholders wherever they stand as a word, or as two words in a row.
#[rustfmt::skip]
const ANYWHERE: &[&str] = &[
    "changeme", "changethis", "changeit", "pleasechange", "tochange", "replaceme", "replacethis", "replacewith",
    "placeholder", "fillme", "fillthis", "setme", "editme", "goeshere", "fixme", "tobefilled", "tobereplaced",
];
/// Words that make a placeholder of a secret's name after them, as in `paste token`.
const LEADS: &[&str] = &[
    "insert", "enter", "paste", "todo", "dummy", "fake", "example",
];
const SECRETS: &[&str] = &["key", "apikey", "secret", "token", "password", "pass"];
/// What a placeholder asks for, as in `your-api-key` and `token_here`.
#[rustfmt::skip]
const THINGS: &[&str] = &[
    "key", "apikey", "secret", "token", "password", "pass", "value", "id", "url", "uri", "dsn", "name", "username",
    "user", "email", "domain", "host", "project", "bucket", "account", "org", "app", "company", "string", "database",
    "db", "endpoint", "region",
];

pub fn is_placeholder(value: &Secret) -> bool {
    let value = value.expose().trim();
    let lower = value.to_lowercase();
    let words: Vec<&str> = lower
        .split(|char: char| !char.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let is_json = value.starts_with(['{', '['])
        && serde_json::from_str::<serde::de::IgnoredAny>(value).is_ok();
    // A sentence may well say "your account".
    let is_prose = value.split_whitespace().count() > 6;
    !is_json
        && !is_prose
        && (has_telling_words(&lower, &words) || has_slot(value) || is_filler(&lower, &words))
}

fn has_telling_words(lower: &str, words: &[&str]) -> bool {
    let is_thing = |word: &&str| THINGS.contains(word);
    let run_together = |word: &str| {
        word.strip_prefix("your")
            .is_some_and(|rest| THINGS.contains(&rest.trim_end_matches("here")))
    };
    let is_host_name = lower.contains("://") && !lower.contains('@');
    let your = words.iter().position(|word| *word == "your");
    WHOLE.contains(&words.concat().as_str())
        || words.iter().any(|word| {
            ANYWHERE.contains(&word.trim_end_matches(|it: char| it.is_ascii_digit()))
                && !is_host_name
        })
        || words
            .windows(2)
            .any(|pair| ANYWHERE.contains(&pair.concat().as_str()))
        || words.iter().any(|word| run_together(word))
        || your.is_some_and(|at| {
            words[at + 1..]
                .iter()
                .take(5)
                .any(|word| is_thing(word) || *word == "here")
        })
        || matches!(words, [.., thing, "here"] if is_thing(thing))
        || matches!(
            words,
            ["insert" | "enter" | "paste" | "put" | "add", .., "here"]
        )
        || matches!(words, [lead, .., last] if LEADS.contains(lead) && SECRETS.contains(last))
        || ["path/to/", "todo:"]
            .iter()
            .any(|start| lower.trim_start_matches('/').starts_with(start))
}

/// `<token>`, `[PASSWORD]`, `{{ name }}` or `${NAME}`: a slot that nobody filled.
fn has_slot(value: &str) -> bool {
    let inside = |open: &str, close: &str| {
        let slots = value
            .split(open)
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(close)?.0));
        slots
            .filter(|name| {
                name.len() > 1
                    && name
                        .chars()
                        .all(|it| it.is_ascii_alphanumeric() || " _-.".contains(it))
            })
            .collect::<Vec<_>>()
    };
    let names_a_thing = |name: &&str| {
        name.to_lowercase()
            .split([' ', '_', '-', '.'])
            .any(|word| THINGS.contains(&word))
    };
    let is_url = value.contains("://") && !value.contains(' ');
    let is_whole = |open: &str, close: &str| {
        value.starts_with(open) && value.ends_with(close) && value.matches(open).count() == 1
    };
    [("<", ">"), ("{{", "}}"), ("${", "}")]
        .iter()
        .any(|(open, close)| (is_url || is_whole(open, close)) && !inside(open, close).is_empty())
        || ((is_url || is_whole("[", "]")) && inside("[", "]").iter().any(names_a_thing))
        || (!value.contains(' ')
            && inside("<", ">").iter().any(names_a_thing)
            && !value.contains("</"))
}

/// `xxxx`, `****` or `...`, alone or after a key's prefix.
fn is_filler(lower: &str, words: &[&str]) -> bool {
    let stem = lower.trim_end_matches(['.', '*', '…']);
    let is_dotted =
        lower.len() - stem.len() >= 3 && (stem.is_empty() || stem.ends_with(['-', '_']));
    let is_crosses = |word: &&str| word.len() >= 3 && word.bytes().all(|byte| byte == b'x');
    is_dotted
        || lower.contains("xxxxxxxx")
        || (words.last().is_some_and(is_crosses) && !lower.ends_with(".xxx"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stand_ins_are_told_from_values_that_resemble_them() {
        let judge = |value| is_placeholder(&Secret::new(value));
        for value in [
            "ChangeMe123",
            "ghp_xxxxxxxx",
            "token_goes_here",
            "yourapikey",
            "<db password>",
            "sk_live_***",
            "TBD",
            "/path/to/key.pem",
            "mysql://root:${PW}@db/x",
            "paste your token",
        ] {
            assert!(judge(value), "{value}");
        }
        for value in [
            "exchange",
            "Ops <ops@shop.io>",
            "[main]",
            "Loading...",
            "https://via.placeholder.com/150",
            "{\"todo\": 1}",
            "you-rock",
            "a-todo-app",
            "<b>hi</b>",
            "null",
        ] {
            assert!(!judge(value), "{value}");
        }
    }
}
