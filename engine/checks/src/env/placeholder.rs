//! Tells a stand-in such as `changeme` from a real value. It goes by whole words, so `todoist` is
//! real.

use truth_model::secret::Secret;

use super::format::is_json;

/// Placeholders when they are the whole value, whatever its case and punctuation.
#[rustfmt::skip]
const WHOLE: &[&str] = &[
    "todo", "tbd", "fixme", "dummy", "example", "sample", "undefined", "notset", "unset",
    "redacted", "fillin", "required",
];
/// Placeholders wherever they stand as a word, or as two words in a row.
#[rustfmt::skip]
const ANYWHERE: &[&str] = &[
    "changeme", "changethis", "changeit", "pleasechange", "tochange", "replaceme", "replacethis",
    "replacewith", "placeholder", "fillme", "fillthis", "setme", "editme", "goeshere", "fixme",
    "tobefilled", "tobereplaced",
];
/// Placeholders when the value starts with them.
const STARTS: &[&str] = &["path/to/", "todo:"];
/// Words that make a placeholder of a secret's name after them, as in `paste token`.
const LEADS: &[&str] = &[
    "insert", "enter", "paste", "todo", "dummy", "fake", "example",
];
/// Words that make a placeholder of a value that ends in `here`.
const COMMANDS: &[&str] = &["insert", "enter", "paste", "put", "add"];
const SECRETS: &[&str] = &["key", "apikey", "secret", "token", "password", "pass"];
/// What a placeholder asks for, as in `your-api-key` and `token_here`.
#[rustfmt::skip]
const THINGS: &[&str] = &[
    "key", "apikey", "secret", "token", "password", "pass", "value", "id", "url", "uri", "dsn",
    "name", "username", "user", "email", "domain", "host", "project", "bucket", "account", "org",
    "app", "company", "string", "database", "db", "endpoint", "region",
];
/// The brackets that make a slot of any name between them.
const SLOT_BRACKETS: &[(&str, &str)] = &[("<", ">"), ("{{", "}}"), ("${", "}")];
/// A value with more words is a sentence, which may well say "your account".
const MAX_WORDS: usize = 6;
/// How many words after `your` may name the thing that is asked for.
const WORDS_AFTER_YOUR: usize = 5;

pub fn is_placeholder(value: &Secret) -> bool {
    let value = value.expose().trim();
    // Some loaders take the comment in `KEY= # fill this in` for the value.
    if value.starts_with("# ") {
        return true;
    }
    let is_data = value.starts_with(['{', '[']) && is_json(value);
    let is_sentence = value.split_whitespace().count() > MAX_WORDS;
    if is_data || is_sentence {
        return false;
    }
    let lower = value.to_lowercase();
    let words: Vec<&str> = lower
        .split(|char: char| !char.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    has_placeholder_word(&lower, &words)
        || asks_for_your_thing(&words)
        || is_command(&words)
        || has_slot(value)
        || is_filler(&lower, &words)
}

/// As in `TBD`, `ChangeMe123`, `replace_me` or `/path/to/key.pem`.
fn has_placeholder_word(lower: &str, words: &[&str]) -> bool {
    let is_listed = |word: &str| ANYWHERE.contains(&word);
    let is_whole = WHOLE.contains(&words.concat().as_str());
    let has_word = words
        .iter()
        .any(|word| is_listed(word.trim_end_matches(|char: char| char.is_ascii_digit())));
    // A real host may have such a word in its name, as `via.placeholder.com` does.
    let is_url_without_login = lower.contains("://") && !lower.contains('@');
    let has_pair = words.windows(2).any(|pair| is_listed(&pair.concat()));
    let has_start = STARTS
        .iter()
        .any(|start| lower.trim_start_matches('/').starts_with(start));
    is_whole || (has_word && !is_url_without_login) || has_pair || has_start
}

/// As in `your-api-key` or `yourapikeyhere`.
fn asks_for_your_thing(words: &[&str]) -> bool {
    let mut rests = words.iter().filter_map(|word| word.strip_prefix("your"));
    let in_one_word = rests.any(|rest| THINGS.contains(&rest.trim_end_matches("here")));
    let after_your = words.iter().skip_while(|word| **word != "your").skip(1);
    let in_several_words = after_your
        .take(WORDS_AFTER_YOUR)
        .any(|word| THINGS.contains(word) || *word == "here");
    in_one_word || in_several_words
}

/// As in `token_here`, `put it here` or `paste token`.
fn is_command(words: &[&str]) -> bool {
    match words {
        [.., thing, "here"] if THINGS.contains(thing) => true,
        [first, .., "here"] => COMMANDS.contains(first),
        [first, .., last] => LEADS.contains(first) && SECRETS.contains(last),
        _ => false,
    }
}

/// Whether the value has an unfilled slot: `<token>`, `[PASSWORD]`, `{{ name }}`, `${NAME}`.
fn has_slot(value: &str) -> bool {
    let is_one_word = !value.contains(' ');
    let is_url = is_one_word && value.contains("://");
    let may_hold_slot = |open: &str, close: &str| {
        let is_enclosed = value.starts_with(open) && value.ends_with(close);
        is_url || (is_enclosed && value.matches(open).count() == 1)
    };
    let names_a_thing =
        |open: &str, close: &str| slot_names(value, open, close).into_iter().any(has_thing);

    let has_plain_slot = SLOT_BRACKETS.iter().any(|(open, close)| {
        may_hold_slot(open, close) && !slot_names(value, open, close).is_empty()
    });
    let has_square_slot = may_hold_slot("[", "]") && names_a_thing("[", "]");
    let is_markup = value.contains("</");
    let has_slot_inside_word = is_one_word && !is_markup && names_a_thing("<", ">");
    has_plain_slot || has_square_slot || has_slot_inside_word
}

/// The names that stand between these brackets.
fn slot_names<'a>(value: &'a str, open: &str, close: &str) -> Vec<&'a str> {
    let is_name_char = |char: char| char.is_ascii_alphanumeric() || " _-.".contains(char);
    let after_openings = value.split(open).skip(1);
    let enclosed = after_openings.filter_map(|rest| Some(rest.split_once(close)?.0));
    enclosed
        .filter(|name| name.len() > 1 && name.chars().all(is_name_char))
        .collect()
}

fn has_thing(name: &str) -> bool {
    name.to_lowercase()
        .split([' ', '_', '-', '.'])
        .any(|word| THINGS.contains(&word))
}

/// Whether the value is `xxxx`, `****` or `...`, alone or after a key's prefix.
fn is_filler(lower: &str, words: &[&str]) -> bool {
    let stem = lower.trim_end_matches(['.', '*', '…']);
    let is_key_prefix = stem.is_empty() || stem.ends_with(['-', '_']);
    let ends_in_dots = is_key_prefix && lower.len() - stem.len() >= 3;
    let ends_in_crosses = words
        .last()
        .is_some_and(|word| word.len() >= 3 && word.bytes().all(|byte| byte == b'x'));
    let is_domain = lower.ends_with(".xxx");
    ends_in_dots || lower.contains("xxxxxxxx") || (ends_in_crosses && !is_domain)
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
