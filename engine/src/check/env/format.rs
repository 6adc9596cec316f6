//! The formats that a variable can be claimed to have.

use std::path::Path;

use serde::Deserialize;

use crate::manifest::Shape;
use crate::observe::{Look, Observations, Pending};
use crate::paths;
use crate::secret::Secret;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Url,
    Int,
    Port,
    Bool,
    Email,
    Uuid,
    Json,
    Path,
}

impl Format {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Url => "a URL (scheme://host/…)",
            Self::Int => "a whole number",
            Self::Port => "a port from 1 to 65535",
            Self::Bool => "a boolean (true, false, 1, 0, yes, no, on, off)",
            Self::Email => "an email address",
            Self::Uuid => "a UUID",
            Self::Json => "valid JSON",
            Self::Path => "a path that exists",
        }
    }

    pub fn fits(
        self,
        value: &Secret,
        folder: &Path,
        seen: &Observations,
    ) -> Result<Look<bool>, Pending> {
        let value = value.expose();
        Ok(Ok(match self {
            Self::Url => is_url(value),
            Self::Int => value.parse::<i128>().is_ok(),
            Self::Port => value.parse::<std::num::NonZeroU16>().is_ok() && !value.starts_with('+'),
            Self::Bool => ["true", "false", "1", "0", "yes", "no", "on", "off"]
                .contains(&&*value.to_lowercase()),
            Self::Email => is_email(value),
            Self::Uuid => {
                value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
                    && value
                        .chars()
                        .all(|char| char == '-' || char.is_ascii_hexdigit())
            }
            Self::Json => serde_json::from_str::<serde::de::IgnoredAny>(value).is_ok(),
            Self::Path => match seen.entries.get(&paths::resolve(folder, value))? {
                Ok(entry) => entry.is_some(),
                Err(blind) => return Ok(Err(blind.clone())),
            },
        }))
    }
}

fn is_url(value: &str) -> bool {
    let value = value.strip_prefix("jdbc:").unwrap_or(value);
    let Some((scheme, rest)) = value.split_once("://") else {
        // `localhost:5432` would parse too, with `localhost` as its scheme.
        return ["file:", "sqlite:", "unix:", "mailto:", "urn:"]
            .iter()
            .any(|it| value.len() > it.len() && value.starts_with(it));
    };
    let (authority, _) = rest.split_once(['/', '?', ';']).unwrap_or((rest, ""));
    let needs_host = ["http", "https", "ws", "wss"].contains(&scheme);
    // Database URLs may name several hosts, or none for a local socket.
    let host_parses = |host: &str| {
        (host.is_empty() && !needs_host)
            || url::Url::parse(&format!("{scheme}://{host}/")).is_ok_and(|it| it.has_host())
    };
    !rest.is_empty()
        && !value.contains(char::is_whitespace)
        && url::Url::parse(&format!("{scheme}://host/")).is_ok()
        && authority
            .rsplit('@')
            .next()
            .unwrap_or_default()
            .split(',')
            .all(host_parses)
}

fn is_email(value: &str) -> bool {
    let Some((local, domain)) = value.split_once('@') else {
        return false;
    };
    let is_label = |label: &str| {
        !label.is_empty()
            && label
                .chars()
                .all(|char| char.is_alphanumeric() || char == '-')
    };
    !local.is_empty()
        && !local.contains(|char: char| char.is_whitespace() || "<>,;".contains(char))
        && domain.split('.').all(is_label)
        && (domain.contains('.') || domain == "localhost")
}

impl Shape for Format {}

#[cfg(test)]
mod tests {
    #[test]
    fn urls_are_those_that_drivers_take() {
        for url in [
            "mongodb://u:p@a:1,b:2/db",
            "postgresql:///db?host=/run",
            "sqlite:///a.db",
            "file:./dev.db",
            "jdbc:mysql://h/db",
            "http://[::1]:80",
        ] {
            assert!(super::is_url(url), "{url}");
        }
        for text in [
            "localhost:5432",
            "http://",
            "http:///x",
            "://x",
            "http://a b",
            "redis://h:port",
            "\"http://x\"",
            "example.com",
        ] {
            assert!(!super::is_url(text), "{text}");
        }
    }
}
