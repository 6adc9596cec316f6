//! Values that must reach no output.

use std::fmt;

/// A variable's value. It has no `Display` and no `Serialize`, so it cannot be put in a message by accident.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    /// The value itself: to test it or to send it, never to show it.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(***)")
    }
}

pub type Environment = std::collections::HashMap<String, Secret>;

pub fn shell_variable(name: &str) -> Option<Secret> {
    if name.is_empty() || name.contains(['=', '\0']) {
        return None;
    }
    std::env::var_os(name).map(|value| Secret::new(value.to_string_lossy()))
}

/// A value this short is masked only as a whole word, or `1` would eat into every number.
const SHORT: usize = 4;

/// The text with these values hidden, in any letter case. For text that others compose: a script, a server.
pub fn mask<'a>(text: &str, secrets: impl IntoIterator<Item = &'a Secret>) -> String {
    let folded = text.to_ascii_lowercase();
    let mut hidden = vec![false; text.len()];
    for secret in secrets {
        let value = secret.expose().trim().to_ascii_lowercase();
        let escaped = value.escape_debug().to_string();
        for form in [&value, &escaped]
            .into_iter()
            .filter(|form| !form.is_empty())
        {
            for (start, _) in folded.match_indices(form.as_str()) {
                let end = start + form.len();
                let inside_word = text[..start].ends_with(char::is_alphanumeric)
                    || text[end..].starts_with(char::is_alphanumeric);
                if form.len() > SHORT || !inside_word {
                    hidden[start..end].fill(true);
                }
            }
        }
    }
    let mut masked = String::new();
    for (at, char) in text.char_indices() {
        if !hidden[at] {
            masked.push(char);
        } else if at == 0 || !hidden[at - 1] {
            masked.push_str("***");
        }
    }
    masked
}

/// Hides what reads as a credential in a line of source: a URL's password, a bearer token, `password = …`.
/// Every byte keeps its offset, so that a span into the line still holds.
pub fn mask_credentials(line: &str) -> String {
    static CREDENTIAL: std::sync::LazyLock<regex::bytes::Regex> = std::sync::LazyLock::new(|| {
        let patterns = [
            r#"://[^/\s:@"']*:([^\s"']+)@"#,
            r#"["'](?:bearer|basic) +([^\s"']+)"#,
            r#"(?:password|passwd|pwd|secret|token|api[-_]?key)(?:=|["']? *[:=] *["'])([^\s"'&;,{]+)"#,
        ];
        regex::bytes::Regex::new(&format!("(?i-u){}", patterns.join("|")))
            .expect("the patterns are valid")
    });
    let mut bytes = line.as_bytes().to_vec();
    for captures in CREDENTIAL.captures_iter(line.as_bytes()) {
        for value in captures
            .iter()
            .skip(1)
            .flatten()
            .filter(|value| !value.as_bytes().starts_with(b"$"))
        {
            bytes[value.range()].fill(b'*');
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A command line without what reads as a secret: assigned values, options and headers named like one, known tokens.
pub fn mask_command(command: &str) -> String {
    const VALUE: &str = r#"("[^"]*"|'[^']*'|[^\s"';&|)]+)"#;
    const NAMED: &str = r"[\w.-]*(?i:pass|secret|token|key|auth|credential|cookie)[\w.-]*";
    static SECRET: std::sync::LazyLock<regex::bytes::Regex> = std::sync::LazyLock::new(|| {
        let patterns = [
            r#"://[^/\s:@"']*:([^\s"']+)@"#.to_owned(),
            r#"://([\w-]{16,})@"#.to_owned(),
            r#"(?i:bearer|basic|token) +([^\s"')]{6,})"#.to_owned(),
            format!(r#"(?:\b[A-Z][A-Z0-9_]*|{NAMED})={VALUE}"#),
            format!(r#"{NAMED}\\?["']?: *(?:(?i:bearer|basic|token) +)?\\?{VALUE}"#),
            format!(r#"\s--{NAMED} +{VALUE}"#),
            format!(r#"(?:(?:mysql\w*|mariadb|sshpass|login)\b[^;&|]*?\s-p|redis-cli\b[^;&|]*?\s-a) ?{VALUE}"#),
            r#"\s(?:-u|--user) *["']?[\w.@-]+:([^\s"']+)"#.to_owned(),
            r"\b((?:sk|pk|rk|ghp|gho|ghs|github_pat|glpat|xox[abp])[-_][\w-]{8,}|AKIA\w{12,}|eyJ[\w.-]{20,})"
                .to_owned(),
        ];
        regex::bytes::Regex::new(&format!("(?-u){}", patterns.join("|")))
            .expect("the patterns are valid")
    });
    let (mut masked, mut copied) = (Vec::new(), 0);
    for value in SECRET
        .captures_iter(command.as_bytes())
        .filter_map(|captures| captures.iter().skip(1).flatten().next())
    {
        masked.extend([&command.as_bytes()[copied..value.start()], b"***"].concat());
        copied = value.end();
    }
    String::from_utf8_lossy(&[&masked, &command.as_bytes()[copied..]].concat()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_values_leave_nothing_behind() {
        let secrets = [
            Secret::new("abcdef"),
            Secret::new("defghi"),
            Secret::new("1"),
        ];
        assert_eq!(mask("x ABCDEFghi 1 100", &secrets), "x *** *** 100");
    }

    #[test]
    fn a_command_keeps_its_words_and_loses_its_secrets() {
        for command in [
            "A_B='zz zz' ./x --api-key zz --password=zz",
            "curl -u me:zz -H 'Authorization: Bearer zz' -H \"X-Api-Key: zz\" https://a:zz@h -d '{\"token\": \"zz\"}'",
            "mysql -uroot -pzz; docker login -p zz; echo ghp_zzzzzzzzzz",
        ] {
            assert!(
                !mask_command(command).contains("zz"),
                "{}",
                mask_command(command)
            );
        }
        assert_eq!(
            mask_command("docker compose -p shop up -d --scale web=2"),
            "docker compose -p shop up -d --scale web=2"
        );
    }

    #[test]
    fn credentials_are_hidden_in_place() {
        assert_eq!(
            mask_credentials("db = \"redis://:pä@h/0\""),
            "db = \"redis://:***@h/0\""
        );
        assert_eq!(
            mask_credentials("A = \"Bearer abc\", X-Api-Key = \"k\""),
            "A = \"Bearer ***\", X-Api-Key = \"*\""
        );
        assert_eq!(
            mask_credentials("A = \"Bearer ${env:T}\""),
            "A = \"Bearer ${env:T}\""
        );
    }
}
