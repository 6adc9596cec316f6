//! Masks the values in a line that a diagnostic quotes. A name does not show whether its value is a
//! secret, so a value is masked unless there is a reason to show it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use truth_model::secret;
use truth_model::source_map::Quote;

/// The keys whose values are names, paths, numbers or choices.
#[rustfmt::skip]
const PLAIN_KEYS: &[&str] = &[
    "$ref", "base_path", "ca_file", "client_cert", "client_key", "concurrency", "count",
    "env_files", "extends", "fail_on", "format", "from", "ignore", "image", "import", "in",
    "include", "kind", "max", "max_latency", "max_length", "min", "min_length", "min_score",
    "names", "newer_than", "only", "pattern", "port", "ports", "project", "routes", "routes_file",
    "same_as", "schedule", "server", "severity", "socket", "startup", "status", "subject", "tags",
    "timeout", "undocumented", "use", "valid_for", "version",
    "address", "addresses", "context", "filesystem", "filetype", "gid", "group", "groups", "home",
    "max_age", "min_free", "mode", "namespace", "options", "owner", "process", "protocol",
    "replicas", "shell", "signers", "target", "type", "uid",
];
/// The values of the short forms, such as `api = "docker"`.
#[rustfmt::skip]
const PLAIN_WORDS: &[&str] = &[
    "true", "false", "null", "Basic", "Bearer", "export", "-", "…", "systemd", "docker", "pm2",
    "cron", "manual", "path", "symbol", "flag", "url", "port", "int", "bool", "email", "json",
];
/// A status or a count has at most this many digits.
const PLAIN_DIGITS: usize = 3;

const STRING: &str = r#""(?:[^"\\]|\\.)*"?|'[^']*'?"#;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub struct Redactor<'a> {
    pub quote: Quote,
    /// What the diagnostic says anyway.
    pub said: &'a str,
    /// The part of the line that the diagnostic points at.
    pub mark: Range<usize>,
}

impl Redactor<'_> {
    /// Every byte keeps its offset, so that the mark stays valid.
    pub fn redact(&self, line: &str) -> String {
        let mut bytes = line.as_bytes().to_vec();
        match self.quote {
            Quote::Data => self.mask_data(line, &mut bytes),
            Quote::Script => self.mask_script(line, 0, &mut bytes),
            Quote::Prose => self.mask_prose(line, &mut bytes),
        }
        // A known value is found in the line as it was, since a part of it may be masked by now.
        for (byte, masked) in bytes.iter_mut().zip(secret::mask_quoted_line(line).bytes()) {
            if masked == b'*' && *byte != b' ' {
                *byte = masked;
            }
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn mask_data(&self, line: &str, bytes: &mut [u8]) {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            regex(&format!(
                r#"{STRING}|[\[\]{{}},=:]|(?:\$\{{[^}}]*\}}|[^\s"'\[\]{{}},=:])+"#
            ))
        });
        let in_commands: Vec<Range<usize>> = secret::in_command(line).collect();
        let is_header = is_table_header(line);
        let mut key = "";
        let mut expects_key = true;
        let mut open_braces = 0;
        for token in TOKEN.find_iter(line) {
            let text = token.as_str();
            let (before, after) = (&line[..token.start()], &line[token.end()..]);
            match text {
                "{" => (open_braces, expects_key) = (open_braces + 1, true),
                "}" => open_braces -= 1,
                "," => expects_key = open_braces > 0,
                "=" | ":" => expects_key = false,
                "[" | "]" => {}
                _ if text.starts_with('#')
                    && !before.ends_with(|char: char| !char.is_whitespace()) =>
                {
                    return bytes[token.start()..].fill(b' ');
                }
                _ if is_header => {}
                _ if is_key(text, after, expects_key) => {
                    key = text.trim_matches(['"', '\'']);
                    // A key may be a whole command line or URL, as in a goss file.
                    let is_secret = |at: &usize| in_commands.iter().any(|range| range.contains(at));
                    token
                        .range()
                        .filter(is_secret)
                        .for_each(|at| bytes[at] = b'*');
                }
                _ if PLAIN_KEYS.contains(&key) || is_small_number(text) => {}
                _ => self.mask_value(text, &mut bytes[token.range()]),
            }
        }
    }

    fn mask_value(&self, value: &str, bytes: &mut [u8]) {
        static WORD: LazyLock<Regex> = LazyLock::new(|| {
            regex(r#"(\$\{[\w.]+(?::\w+)?\}|sha256:[0-9a-f]{64})|(?:[^\s"'$]+|\$)"#)
        });
        for captures in WORD.captures_iter(value) {
            let (word, is_variable_or_pin) = (captures.get_match(), captures.get(1).is_some());
            if !is_variable_or_pin
                && !PLAIN_WORDS.contains(&word.as_str())
                && !self.is_said(word.as_str())
            {
                bytes[word.range()].fill(b'*');
            }
        }
    }

    fn is_said(&self, word: &str) -> bool {
        // A message writes each parameter of a path as `{}`.
        static PARAMETER: LazyLock<Regex> = LazyLock::new(|| regex(r"\{\w+\}"));
        let word = &*PARAMETER.replace_all(word.trim_matches('`'), "{}");
        word.is_empty()
            || self.said.match_indices(word).any(|(start, _)| {
                let (before, after) = (&self.said[..start], &self.said[start + word.len()..]);
                // A piece of a path ends at its own slash.
                (word.starts_with('/') || !before.ends_with(char::is_alphanumeric))
                    && (word.ends_with('/') || !after.starts_with(char::is_alphanumeric))
            })
    }

    /// Code is shown, and its strings are masked, except what a function such as `read` is given.
    /// `code` starts at `offset` in the line.
    fn mask_script(&self, code: &str, offset: usize, bytes: &mut [u8]) {
        static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
            let first_argument = r#"(?:^|[^.\w])\w+\(\\?["'`][^"'`]*["'`]"#;
            regex(&format!(
                r#"({first_argument}|'''|""")|{STRING}|`[^`]*`?|(?:^|\s)(?://|# ).*"#
            ))
        });
        for captures in LITERAL
            .captures_iter(code)
            .filter(|captures| captures.get(1).is_none())
        {
            let literal = captures.get_match();
            let range = offset + literal.start()..offset + literal.end();
            let text = literal.as_str();
            let before = &code[..literal.start()];
            let is_marked =
                self.mark.start < range.end && range.start < self.mark.end.max(self.mark.start + 1);
            if !text.starts_with(['"', '\'', '`']) {
                bytes[range].fill(b' ');
            } else if text.trim_end_matches(['"', '\'']).ends_with(".rhai") {
                continue;
            } else if offset == 0 && is_marked && is_inline_script(text, before) {
                self.mask_script(&text[1..text.len() - 1], range.start + 1, bytes);
            } else if text.starts_with('`') {
                self.mask_template(text, &mut bytes[range]);
            } else {
                self.mask_value(text, &mut bytes[range]);
            }
        }
    }

    /// The code in its `${}` is shown. A path in it is judged apart from its query.
    fn mask_template(&self, template: &str, bytes: &mut [u8]) {
        static SHOWN: LazyLock<Regex> = LazyLock::new(|| regex(r"\$\{[\w.()\[\], ]+\}|[?`]"));
        let mut start = 0;
        for shown in SHOWN.find_iter(template) {
            let text = start..shown.start();
            self.mask_value(&template[text.clone()], &mut bytes[text]);
            start = shown.end();
        }
        self.mask_value(&template[start..], &mut bytes[start..]);
    }

    /// Prose is written to be read, so only what is assigned or looks like a credential is masked.
    fn mask_prose(&self, line: &str, bytes: &mut [u8]) {
        static ASSIGNED: LazyLock<Regex> =
            LazyLock::new(|| regex(&format!(r"\w=({STRING}|[^\s`]+)")));
        let assigned = ASSIGNED
            .captures_iter(line)
            .filter_map(|captures| Some(captures.get(1)?.range()));
        for value in assigned.chain(secret::in_command(line)) {
            for offset in value.filter(|offset| !self.mark.contains(offset)) {
                if !b"\"'` ".contains(&bytes[offset]) {
                    bytes[offset] = b'*';
                }
            }
        }
    }
}

/// Whether a whole string of a manifest has a call or a statement in it.
fn is_inline_script(literal: &str, before: &str) -> bool {
    let is_closed = literal.len() > 2 && literal.ends_with(['"', '\'']);
    is_closed
        && before.trim_end().ends_with('=')
        && literal.contains(['(', ' '])
        && !before.contains("with")
}

pub fn is_table_header(line: &str) -> bool {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#"^\s*\[+\s*[a-z_]+(?:\.(?:[\w-]+|"[^"]*"|'[^']*'))*\s*\]+\s*(?:#.*)?$"#)
    });
    HEADER.is_match(line)
}

fn is_key(token: &str, after: &str, expects_key: bool) -> bool {
    let is_quoted = token.starts_with(['"', '\'']);
    let after = after.trim_start();
    // The end of a line of base64 is no key.
    let is_assigned = after
        .strip_prefix('=')
        .is_some_and(|value| !value.trim_matches(['=', ' ']).is_empty());
    let is_dotted = token.ends_with('.') || (is_quoted && after.starts_with('.'));
    let has_colon = after == ":" || after.starts_with(": ");
    (is_quoted && after.starts_with(':'))
        || (expects_key && (is_assigned || is_dotted || has_colon))
}

fn is_small_number(token: &str) -> bool {
    token.len() <= PLAIN_DIGITS && token.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redact(quote: Quote, line: &str) -> String {
        let redactor = Redactor {
            quote,
            said: "nothing listens on 8080 at db.test",
            mark: 0..line.find('§').unwrap_or(line.len()),
        };
        redactor
            .redact(&line.replace('§', ""))
            .trim_end()
            .to_owned()
    }

    #[test]
    fn a_value_needs_a_reason_to_be_shown() {
        #[rustfmt::skip]
        let rows = [
            (Quote::Data, r#"K = { equals = "zz zz", from = ".env" } # zz"#, r#"K = { equals = "** **", from = ".env" }"#),
            (Quote::Data, r#"env."K".one_of = ["zz", 'z', 123456]"#, r#"env."K".one_of = ["**", '*', ******]"#),
            (Quote::Data, r#""GET /a" = 200"#, r#""GET /a" = 200"#),
            (Quote::Data, r#"h = "Bearer ${env:T} ${env:U:-zz}""#, r#"h = "Bearer ${env:T} ************""#),
            (Quote::Data, "  ANYTHING: @zz:zz", "  ANYTHING: ***:**"),
            (Quote::Data, "  - A=zz=zz,zz=zz", "  - A=**=**,**=**"),
            (Quote::Data, "A=#zz", "A=***"),
            (Quote::Data, r#""mysql -pzz a": {b: 0}"#, r#""mysql -p** a": {b: 0}"#),
            (Quote::Data, "zzzz==", "****=="),
            (Quote::Data, r#"{"a":"zz","b":[8080,"db.test"]}"#, r#"{"a":"**","b":[8080,"db.test"]}"#),
            (Quote::Data, r#"[route."GET /a"]"#, r#"[route."GET /a"]"#),
            (Quote::Script, r#"env("T") == "zz" && t.contains("zz") // zz"#, r#"env("T") == "**" && t.contains("**")"#),
            (Quote::Script, r#"r = 'env("T") == "zz"'"#, r#"r = 'env("T") == "**"'"#),
            (Quote::Script, r#"r = { use = "zz", with = { t = "z z" } }"#, r#"r = { use = "**", with = { t = "* *" } }"#),
            (Quote::Script, "a.get(`db.test${f(id)}zz?t=zz${g('zz')}`)", "a.get(`db.test${f(id)}**?********'**'**`)"),
            (Quote::Prose, "`./a.sh§ pw=zz --token zz` is it", "`./a.sh pw=** --token **` is it"),
        ];
        for (quote, line, expected) in rows {
            assert_eq!(redact(quote, line), expected);
        }
    }

    #[test]
    fn every_byte_keeps_its_offset() {
        let pieces = [
            "é", "\"", "'", "`", "=", ":", " ", "#", "\\", "${", "}", "{", "(", "a", "://", "@",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let line: String = (0..random.usize(..12))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            for quote in [Quote::Data, Quote::Script, Quote::Prose] {
                let mark = 0..line.floor_char_boundary(random.usize(..12));
                let redactor = Redactor {
                    quote,
                    said: "a é",
                    mark,
                };
                assert_eq!(redactor.redact(&line).len(), line.len(), "{line}");
            }
        }
    }
}
