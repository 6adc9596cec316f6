//! What looks like a credential in any text: a message, an id, a line of a file.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use memchr::memmem;
use regex::bytes::Regex;

use super::credential::says_where_it_is;
use super::known::is_word;
use super::masking::{any_of, secrets_in};
use super::names::{STEMS, is_likely_credential, may_be_credential};

/// How the tokens of well-known services start.
#[rustfmt::skip]
const TOKEN_STARTS: &[&str] = &[
    "sk-", "sk_", "rk_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxa-", "xoxb-", "xoxp-", "AKIA", "eyJ",
];

/// The places may overlap, and come in no order.
pub(super) fn credentials_in(text: &str) -> Vec<Range<usize>> {
    // Few texts have any of these, and one search tells so. Each pattern below needs one of them.
    static SIGNS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let signs = ["://", "bearer ", "basic "]
            .iter()
            .chain(TOKEN_STARTS)
            .copied()
            .chain(name_parts());
        AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(signs)
            .ok()
    });
    if SIGNS.as_ref().is_some_and(|signs| !signs.is_match(text)) {
        return Vec::new();
    }
    // Most runs print no credential, and should not pay for building the patterns.
    let lowercase = text.to_ascii_lowercase();
    let has = |part: &str| memmem::find(lowercase.as_bytes(), part.as_bytes()).is_some();
    let mut places = Vec::new();
    if text.contains('@') && text.contains("://") {
        places.extend(in_urls(text));
    }
    if has("hook") && text.contains("://") {
        places.extend(in_webhooks(text));
    }
    if has("bearer ") || has("basic ") {
        places.extend(in_authorizations(text));
    }
    if TOKEN_STARTS.iter().any(|start| text.contains(start)) {
        places.extend(known_tokens(text));
    }
    if name_parts().any(has) {
        places.extend(named_values(text));
    }
    places.retain(|place| !is_stand_in(&text[place.clone()]));
    places
}

/// The name of a credential has one of these.
fn name_parts() -> impl Iterator<Item = &'static str> {
    STEMS.split('|').chain(["pwd", "pat=", "sig"])
}

/// A variable, a placeholder or a mask.
fn is_stand_in(value: &str) -> bool {
    value.starts_with(['$', '<', '{', '…']) || value.trim_matches(['*', '.']).is_empty()
}

fn in_urls(text: &str) -> impl Iterator<Item = Range<usize>> {
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
        any_of(
            "(?-u)",
            &[r#"://[^/\s:@"']*:([^\s"'`]+)@"#, r"://([\w-]{16,})@"],
        )
    });
    // In `http://host:80/users/@me`, the colon is the port's.
    let is_port = |value: &str| {
        let rest = value.trim_start_matches(|char: char| char.is_ascii_digit());
        rest.len() < value.len() && rest.starts_with(['/', '?'])
    };
    let places = secrets_in(text, &LOGIN).map(|value| value.range());
    places.filter(move |place| !is_port(&text[place.clone()]))
}

/// Whoever has a webhook's address can post to it.
fn in_webhooks(text: &str) -> impl Iterator<Item = Range<usize>> {
    static LAST_SEGMENT: LazyLock<Regex> =
        LazyLock::new(|| any_of("(?i-u)", &[r"://[\w./@-]*hook[\w./@-]*/([\w-]{20,})"]));
    let has_long_word = |segment: &str| {
        segment
            .split(['-', '_'])
            .any(|word| word.len() >= 12 && !word.bytes().all(|byte| byte.is_ascii_lowercase()))
    };
    let places = secrets_in(text, &LAST_SEGMENT).map(|value| value.range());
    places.filter(move |place| has_long_word(&text[place.clone()]))
}

fn in_authorizations(text: &str) -> impl Iterator<Item = Range<usize>> {
    static SCHEME: LazyLock<Regex> = LazyLock::new(|| {
        any_of(
            "(?i-u)",
            &[r#"(["']|: *)?\b(?:bearer|basic) +([\w.+/=~-]+)"#],
        )
    });
    SCHEME.captures_iter(text.as_bytes()).filter_map(|found| {
        let value = found.get(2)?.range();
        let is_quoted = found.get(1).is_some() && text[value.end..].starts_with(['"', '\'']);
        (is_quoted || !is_word(&text[value.clone()])).then_some(value)
    })
}

fn known_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let starts = TOKEN_STARTS.join("|");
        any_of(
            "(?-u)",
            &[&format!(r"\b((?:{starts})[\w-]{{16,}}(?:\.[\w-]{{16,}})*)")],
        )
    });
    // `sk-learn-tutorial-notebooks` is a name.
    let is_random = |token: &[u8]| {
        token
            .iter()
            .any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
    };
    let tokens = secrets_in(text, &TOKEN).filter(move |token| is_random(token.as_bytes()));
    tokens.map(|token| token.range())
}

/// `NAME=value`, `name: "value"`, `--name value` and `?key=value`.
fn named_values(text: &str) -> Vec<Range<usize>> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        let value = r#"(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'`&;,)]+))"#;
        any_of(
            "(?-u)",
            &[&format!(r#"([\w-]+)(=|["']? *[:=] *| +){value}"#)],
        )
    });
    let mut places = Vec::new();
    let mut position = 0;
    while let Some(found) = NAMED.captures_at(text.as_bytes(), position)
        && let (Some(name), Some(sign)) = (found.get(1), found.get(2))
        && let Some(place) = found.iter().skip(3).flatten().next()
    {
        // A value that is none may have one in it, as in `--env=TOKEN=abc`.
        position = name.end();
        let is_in_query = text[..name.start()].ends_with(['?', '&']);
        let (name, value) = (&text[name.range()], &text[place.range()]);
        let is_given = match text[sign.range()].trim() {
            "=" if sign.len() == 1 => true,
            "" => name.starts_with("--") && !value.starts_with('-'),
            // A sentence has a colon too, but then no quoted value.
            _ => place.start() > sign.end() && !is_word(value),
        };
        let is_named = || is_likely_credential(name) || (is_in_query && may_be_credential(name));
        if is_given && is_named() && !says_where_it_is(value) && !matches!(value, "true" | "false")
        {
            places.push(place.range());
            position = place.end();
        }
    }
    places
}
