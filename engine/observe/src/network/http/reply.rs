//! What a server replied, and how much of that is read and kept.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, BufReader, Read};
use std::time::{Duration, Instant, SystemTime};

use flate2::bufread::MultiGzDecoder;
use ureq::Body;
use ureq::http::{HeaderMap, Response};

const READ_LIMIT: usize = 1 << 20;
/// How much of a body is kept, to compare it with another.
const KEEP_LIMIT: usize = 32 << 10;
const CHUNK_LENGTH: usize = 8 << 10;
/// Servers also put other words in `Content-Encoding`, such as `UTF-8`, which change nothing.
const ENCODINGS: [&str; 5] = ["br", "compress", "deflate", "gzip", "zstd"];

#[derive(Clone, Default)]
pub struct Reply {
    pub status: u16,
    pub latency: Duration,
    /// The methods that the `Allow` header names.
    pub allow: Option<Vec<String>>,
    pub media_type: String,
    pub location: Option<String>,
    pub headers: HeaderMap,
    /// The start of the body.
    pub body: String,
    /// `body` is not all of it.
    pub is_cut: bool,
    /// The body is compressed in another way than gzip, so `body` is not its text.
    pub is_encoded: bool,
    /// The answer for each of the request's needles, if there is one.
    pub has_needles: HashMap<String, bool>,
}

impl Reply {
    pub(super) fn read(
        response: Response<Body>,
        needles: &[String],
        sent_at: Instant,
    ) -> io::Result<Self> {
        let (head, body) = response.into_parts();
        let media_type = media_type(&head.headers);
        let is_stream = media_type == "text/event-stream";
        let encoding = header_text(&head.headers, "content-encoding").unwrap_or_default();
        let encoding = encoding.to_lowercase();
        let is_gzip = matches!(encoding.trim(), "gzip" | "x-gzip");
        let is_encoded = !is_gzip && ENCODINGS.iter().any(|name| encoding.contains(name));
        let mut reader = BufReader::new(body.into_reader());
        // A reply to HEAD names its encoding and has no body. ureq's own decoder fails on that.
        let mut body = if is_gzip && !reader.fill_buf()?.is_empty() {
            BodyStart::read(MultiGzDecoder::new(reader), is_stream, needles)?
        } else {
            BodyStart::read(reader, is_stream, needles)?
        };
        let latency = sent_at.elapsed();
        let search = |needle: &String| Some((needle.clone(), body.search(needle)?));
        let has_needles = needles.iter().filter_map(search).collect();
        let is_cut = !body.is_whole || body.bytes.len() > KEEP_LIMIT;
        body.bytes.truncate(KEEP_LIMIT);
        Ok(Self {
            status: head.status.as_u16(),
            latency,
            allow: allowed_methods(&head.headers),
            media_type,
            location: header_text(&head.headers, "location"),
            headers: head.headers,
            body: String::from_utf8_lossy(&body.bytes).into_owned(),
            is_cut,
            is_encoded,
            has_needles,
        })
    }

    /// `None` if the text may be in a part of the body that was not read.
    pub fn contains(&self, needle: &str) -> Option<bool> {
        match self.has_needles.get(needle) {
            _ if self.is_encoded => None,
            Some(is_found) => Some(*is_found),
            None if self.body.contains(needle) => Some(true),
            None => (!self.is_cut).then_some(false),
        }
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self.status, 404 | 410)
    }

    /// Whether a gateway or a rate limiter answered. Such a reply says nothing about routes.
    pub fn is_transient(&self) -> bool {
        matches!(self.status, 429 | 502..=504)
    }

    /// Returns `None` if the reply has no `Allow` header.
    pub fn allows(&self, method: &str) -> Option<bool> {
        Some(self.allow.as_ref()?.iter().any(|allowed| allowed == method))
    }

    /// The pause that `Retry-After` asks for, in seconds or as a date.
    pub(super) fn retry_after(&self) -> Option<Duration> {
        let value = self.headers.get("retry-after")?.to_str().ok()?.trim();
        if let Ok(seconds) = value.parse() {
            return Some(Duration::from_secs(seconds));
        }
        let date = httpdate::parse_http_date(value).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    }
}

fn header_text(headers: &HeaderMap, name: &str) -> Option<String> {
    let value = headers.get(name)?;
    Some(String::from_utf8_lossy(value.as_bytes()).into_owned())
}

fn media_type(headers: &HeaderMap) -> String {
    let content_type = header_text(headers, "content-type").unwrap_or_default();
    let without_parameters = content_type.split(';').next().unwrap_or_default();
    without_parameters.trim().to_lowercase()
}

fn allowed_methods(headers: &HeaderMap) -> Option<Vec<String>> {
    let values = headers.get_all("allow").iter();
    let texts = values.filter_map(|value| value.to_str().ok());
    let words = texts.flat_map(|text| text.split([',', ' ']));
    let methods: BTreeSet<String> = words
        .filter(|word| !word.is_empty())
        .map(str::to_uppercase)
        .collect();
    let names_methods = !methods.is_empty() && !methods.contains("*");
    names_methods.then(|| methods.into_iter().collect())
}

/// As much of a body as was read.
struct BodyStart {
    bytes: Vec<u8>,
    is_whole: bool,
}

impl BodyStart {
    /// A stream may never end, so it is read only until the needles show.
    fn read(mut reader: impl Read, is_stream: bool, needles: &[String]) -> io::Result<Self> {
        let mut body = Self {
            bytes: Vec::new(),
            is_whole: false,
        };
        let mut chunk = [0; CHUNK_LENGTH];
        while !body.is_whole && body.bytes.len() < READ_LIMIT {
            if is_stream && needles.iter().all(|needle| body.contains(needle)) {
                break;
            }
            match reader.read(&mut chunk) {
                Ok(0) => body.is_whole = true,
                Ok(length) => body.bytes.extend_from_slice(&chunk[..length]),
                Err(_) if is_stream => break,
                Err(error) => return Err(error),
            }
        }
        Ok(body)
    }

    fn contains(&self, needle: &str) -> bool {
        memchr::memmem::find(&self.bytes, needle.as_bytes()).is_some()
    }

    /// Returns `None` if the needle may be in the rest of the body.
    fn search(&self, needle: &str) -> Option<bool> {
        let is_found = self.contains(needle);
        (is_found || self.is_whole).then_some(is_found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_needle_is_missing_only_from_a_body_that_was_read_whole() {
        let short = BodyStart::read(&b"ready"[..], false, &[]).unwrap();
        assert_eq!(short.search("ready"), Some(true));
        assert_eq!(short.search("down"), Some(false));

        let endless = BodyStart::read(io::repeat(b'x'), false, &[]).unwrap();
        assert_eq!(endless.search("down"), None);
    }
}
