//! The formats that a variable can be claimed to have.

use std::num::NonZeroU16;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use truth_model::secret::Secret;
use truth_observe::files::PathInfo;
use truth_observe::{Observed, Pending};
use truth_syntax::paths;
use url::Url;

use crate::claim::Context;
use crate::claim::values::serde_key_value;

const BOOLEANS: &[&str] = &["true", "false", "1", "0", "yes", "no", "on", "off"];
/// The schemes that need no `//`. Any scheme would let `localhost:5432` pass as a URL.
const SCHEMES_WITHOUT_SLASHES: &[&str] = &["file:", "sqlite:", "unix:", "mailto:", "urn:"];
const SCHEMES_THAT_NEED_A_HOST: &[&str] = &["http", "https", "ws", "wss"];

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

serde_key_value!(Format);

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
        context: &Context,
    ) -> Result<Observed<bool>, Pending> {
        let value = value.expose();
        let fits = match self {
            Self::Url => is_url(value),
            Self::Int => value.parse::<i128>().is_ok(),
            Self::Port => value.parse::<NonZeroU16>().is_ok() && !value.starts_with('+'),
            Self::Bool => BOOLEANS.contains(&value.to_lowercase().as_str()),
            Self::Email => is_email(value),
            Self::Uuid => is_uuid(value),
            Self::Json => is_json(value),
            Self::Path => {
                let info = context.files.paths.get(&paths::resolve(folder, value))?;
                // A program cannot open a file that is only in git.
                let is_on_disk = |info: &PathInfo| !info.is_only_in_git;
                return Ok(info
                    .as_ref()
                    .map(|info| info.as_ref().is_some_and(is_on_disk)));
            }
        };
        Ok(Observed::Seen(fits))
    }
}

pub fn is_json(value: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(value).is_ok()
}

fn is_uuid(value: &str) -> bool {
    let group_lengths = value.split('-').map(str::len);
    group_lengths.eq([8, 4, 4, 4, 12])
        && value
            .chars()
            .all(|char| char == '-' || char.is_ascii_hexdigit())
}

fn is_url(value: &str) -> bool {
    let value = value.strip_prefix("jdbc:").unwrap_or(value);
    let Some((scheme, rest)) = value.split_once("://") else {
        return SCHEMES_WITHOUT_SLASHES
            .iter()
            .any(|scheme| value.len() > scheme.len() && value.starts_with(scheme));
    };
    let is_valid_scheme = Url::parse(&format!("{scheme}://host/")).is_ok();
    if !is_valid_scheme || rest.is_empty() || value.contains(char::is_whitespace) {
        return false;
    }
    // A database URL may name several hosts, or none for a local socket.
    let authority = rest.split(['/', '?', ';']).next().unwrap_or_default();
    let hosts = authority.rsplit('@').next().unwrap_or_default();
    hosts.split(',').all(|host| is_host(host, scheme))
}

fn is_host(host: &str, scheme: &str) -> bool {
    if host.is_empty() && !SCHEMES_THAT_NEED_A_HOST.contains(&scheme) {
        return true;
    }
    Url::parse(&format!("{scheme}://{host}/")).is_ok_and(|url| url.has_host())
}

fn is_email(value: &str) -> bool {
    let Some((local, domain)) = value.split_once('@') else {
        return false;
    };
    let is_separator = |char: char| char.is_whitespace() || "<>,;".contains(char);
    let is_label = |label: &str| {
        !label.is_empty()
            && label
                .chars()
                .all(|char| char.is_alphanumeric() || char == '-')
    };
    let is_local_part = !local.is_empty() && !local.contains(is_separator);
    let is_full_domain = domain.contains('.') || domain == "localhost";
    is_local_part && is_full_domain && domain.split('.').all(is_label)
}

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
