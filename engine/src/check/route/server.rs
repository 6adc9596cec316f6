//! A `[server.NAME]` table.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, Error};
use ureq::http::{HeaderName, HeaderValue};

use crate::check::connection;
use crate::claim::About;
use crate::finding::Finding;
use crate::manifest::values::Between;
use crate::manifest::{Keys, Setting, Shape};
use crate::observe::http::Endpoint;
use crate::secret::{self, Secret};
use crate::source::Span;

const CONCURRENCY: u16 = 8;
/// The headers whose written values a `curl` line may repeat.
const PUBLIC_HEADERS: &[&str] = &[
    "accept",
    "accept-language",
    "content-type",
    "host",
    "origin",
    "user-agent",
];

struct HttpUrl(url::Url);

impl<'de> Deserialize<'de> for HttpUrl {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let url = url::Url::parse(&String::deserialize(deserializer)?)
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()));
        url.map(Self)
            .ok_or_else(|| D::Error::custom("an http:// or https:// URL"))
    }
}

pub struct Server {
    pub id: usize,
    pub endpoint: Arc<Endpoint>,
    /// The URL as it may be shown, without a final slash.
    pub shown: String,
    pub span: Span,
    /// The URL's own path, without a final slash, and its query.
    pub path: Secret,
    pub query: Option<Secret>,
    /// Two words that no route has, for the controls.
    pub made_up: [String; 2],
    pub unset: Vec<Finding>,
    headers: IndexMap<String, Setting<String>>,
}

impl Server {
    pub const ABOUT: About = About {
        table: "Where routes are asked for",
        keys: &[
            ("url", "Its http:// or https:// URL, which may have a path"),
            (
                "headers",
                "Sent with every request; write a token as `${env:NAME}`",
            ),
            (
                "concurrency",
                "How many requests are sent at a time; 8 by default",
            ),
            connection::ABOUT_TIMEOUT,
            connection::ABOUT_CA_FILE,
        ],
    };

    pub fn read(keys: &mut Keys, place: Span, folder: &Path) -> Self {
        let written = keys.take::<HttpUrl>("url");
        let headers = read_headers(keys);
        let url = written.as_ref().map(|written| &written.get().0);
        let endpoint = Endpoint {
            headers: sent_headers(&headers, url),
            concurrency: keys
                .plain::<Between<1, 256>>("concurrency")
                .map_or(CONCURRENCY, |number| number.0)
                .into(),
            ..Endpoint::new(
                url,
                connection::read_timeout(keys),
                connection::read_ca_file(keys, folder),
            )
        };
        if !keys.has("url") {
            keys.invalid(
                place,
                "a server needs a `url`",
                "add `url = \"http://127.0.0.1:3000\"`, or pass --base-url",
            );
        }
        let plain = || {
            format!(
                "{}{}",
                endpoint.origin.expose(),
                url.map_or("", url::Url::path)
            )
        };
        let shown = written
            .as_ref()
            .and_then(Setting::hidden_as)
            .map_or_else(plain, secret::mask_credentials);
        let made_up_word = || {
            "truth"
                .chars()
                .chain(std::iter::repeat_with(fastrand::lowercase).take(8))
                .collect()
        };
        Self {
            id: endpoint.id,
            shown: shown.trim_end_matches('/').to_owned(),
            span: written.as_ref().map_or(place, |written| written.span),
            path: Secret::new(url.map_or("", |url| url.path().trim_end_matches('/'))),
            query: url.and_then(url::Url::query).map(Secret::new),
            made_up: [made_up_word(), made_up_word()],
            endpoint: Arc::new(endpoint),
            unset: Vec::new(),
            headers,
        }
    }

    /// The part of a document's base path that the URL does not end in already.
    pub fn missing_base<'a>(&self, base: &'a str) -> &'a str {
        let base = base.trim_end_matches('/');
        let mut cuts = base
            .match_indices('/')
            .map(|(at, _)| at)
            .chain([base.len()])
            .rev();
        cuts.find(|cut| self.path.expose().ends_with(&base[..*cut]))
            .map_or(base, |cut| &base[cut..])
    }

    /// A command that repeats a request, with every secret left as a variable.
    pub fn curl(&self, method: &str, shown_path: &str) -> String {
        let quote = |text: &str| {
            let escaped = text
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('`', "\\`")
                .replace('$', "\\$");
            format!("\"{}\"", escaped.replace("\\${env:", "${"))
        };
        let mut words = vec!["curl -i".to_owned()];
        words.extend(match method {
            "GET" => None,
            "HEAD" => Some("-I".to_owned()),
            _ => Some(format!("-X {method}")),
        });
        for (name, value) in &self.headers {
            let is_safe =
                value.hidden_as().is_some() || PUBLIC_HEADERS.contains(&&*name.to_lowercase());
            let value = if is_safe {
                value.to_string()
            } else {
                format!("${{env:{}}}", name.to_uppercase().replace('-', "_"))
            };
            words.push(format!("-H {}", quote(&format!("{name}: {value}"))));
        }
        words.push(quote(&format!("{}{shown_path}", self.shown)));
        words.join(" ")
    }

    /// What was sent that must not come back out, should the server echo it.
    pub fn secrets(&self) -> Vec<Secret> {
        let headers = self
            .endpoint
            .headers
            .iter()
            .filter(|(name, _)| !PUBLIC_HEADERS.contains(&&*name.to_lowercase()));
        let tokens = headers
            .filter_map(|(_, value)| value.expose().rsplit(' ').next())
            .map(Secret::new);
        let is_hidden = self.shown.contains("${env:");
        let host = self
            .endpoint
            .origin
            .expose()
            .split("://")
            .last()
            .map(Secret::new);
        let url = host
            .into_iter()
            .chain([self.path.clone()])
            .filter(|_| is_hidden);
        tokens.chain(url).chain(self.query.clone()).collect()
    }
}

fn read_headers(keys: &mut Keys) -> IndexMap<String, Setting<String>> {
    let headers = keys.table::<String>("headers");
    for (name, value) in &headers {
        if HeaderName::try_from(name).is_err() || HeaderValue::try_from(value.get().trim()).is_err()
        {
            let help = "look for a space in its name, or a line break in its value";
            keys.invalid(value.span, format!("`{name}` is not a valid header"), help);
        }
    }
    headers
}

/// The written headers, and the URL's user and password unless those say who asks.
fn sent_headers(
    written: &IndexMap<String, Setting<String>>,
    url: Option<&url::Url>,
) -> Vec<(String, Secret)> {
    let mut sent: Vec<_> = written
        .iter()
        .map(|(name, value)| (name.clone(), Secret::new(value.get().trim())))
        .collect();
    if !written
        .keys()
        .any(|name| name.eq_ignore_ascii_case("authorization"))
    {
        sent.extend(
            url.and_then(basic_authorization)
                .map(|value| ("Authorization".to_owned(), value)),
        );
    }
    sent
}

fn basic_authorization(url: &url::Url) -> Option<Secret> {
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let pair: Vec<u8> = percent_encoding::percent_decode_str(&pair).collect();
    (pair != b":").then(|| {
        Secret::new(format!(
            "Basic {}",
            base64::engine::general_purpose::STANDARD.encode(pair)
        ))
    })
}

impl Shape for HttpUrl {}
