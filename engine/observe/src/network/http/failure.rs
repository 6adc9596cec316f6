//! Why a request got no reply, in words that name no host.

use std::io::{self, ErrorKind};
use std::time::Duration;

use truth_model::words;

use crate::io_error;
use crate::network::tls;

#[derive(Clone, Debug)]
pub struct Failure {
    pub cause: String,
    pub extent: FailureScope,
    /// What to do, unless that is to start the server or to wait for it.
    pub remedy: Option<&'static str>,
}

/// How much of the server a failure affects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureScope {
    /// Only this request failed.
    Request,
    /// Nothing on the server can be reached.
    Server,
    /// Something listens, but no TLS connection to it can be made.
    Tls,
}

impl Failure {
    pub fn new(extent: FailureScope, cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            extent,
            remedy: None,
        }
    }

    fn with_remedy(self, remedy: &'static str) -> Self {
        Self {
            remedy: Some(remedy),
            ..self
        }
    }

    /// The failure of a server whose rate limiter or gateway answers in its place.
    pub fn turned_away(status: u16) -> Self {
        if status == 429 {
            return Self::new(FailureScope::Server, "it keeps answering 429").with_remedy(
                "lower the server's `concurrency`, check fewer routes, or wait for its quota to renew",
            );
        }
        let cause =
            format!("it answers {status} to any path, as a gateway does whose upstream is down");
        Self::new(FailureScope::Server, cause)
    }

    pub fn is_of_server(&self) -> bool {
        self.extent != FailureScope::Request
    }

    pub(super) fn of_error(error: &ureq::Error, timeout: Duration) -> Self {
        match error {
            ureq::Error::Timeout(_) => {
                let timeout = words::duration(timeout);
                Self::new(
                    FailureScope::Request,
                    format!("no reply came within {timeout}"),
                )
            }
            ureq::Error::HostNotFound => {
                Self::new(FailureScope::Server, "its name does not resolve")
            }
            ureq::Error::Protocol(ureq_proto::Error::HttpParseTooManyHeaders)
            | ureq::Error::LargeResponseHeader(..) => Self::new(
                FailureScope::Request,
                "its reply has more than 128 headers, or more than 64 KiB of them",
            )
            .with_remedy(
                "have the server send fewer headers, such as cookies, or `skip` the claim",
            ),
            ureq::Error::Io(error) => Self::of_io_error(error),
            ureq::Error::ConnectProxyFailed(_) => {
                Self::new(FailureScope::Server, "the proxy refused the connection")
            }
            ureq::Error::Protocol(_) => Self::new(FailureScope::Request, "its reply is not HTTP")
                .with_remedy("correct the URL's scheme or port"),
            _ => Self::new(FailureScope::Request, "the request could not be sent"),
        }
    }

    /// For a reply with this status whose body could not be read to its end.
    pub(super) fn of_body_error(error: io::Error, status: u16, timeout: Duration) -> Self {
        let what = match error.into() {
            ureq::Error::Timeout(_) => format!("does not end within {}", words::duration(timeout)),
            ureq::Error::Io(error) if error.kind() == ErrorKind::InvalidInput => {
                "is not the gzip that it is said to be".to_owned()
            }
            _ => "breaks off".to_owned(),
        };
        Self::new(
            FailureScope::Request,
            format!("the body of its {status} reply {what}"),
        )
    }

    fn of_io_error(error: &io::Error) -> Self {
        if let Some(error) = tls::error_inside(error) {
            return Self::of_tls_error(error);
        }
        if is_hang_up(error) {
            return Self::new(
                FailureScope::Request,
                "it closed the connection without a reply",
            );
        }
        // Any other text than the system's own might name the host.
        let cause = match error.raw_os_error() {
            Some(_) => io_error::cause(error),
            None => error.kind().to_string(),
        };
        Self::new(FailureScope::Server, cause)
    }

    fn of_tls_error(error: &rustls::Error) -> Self {
        let extent = match error {
            rustls::Error::InvalidCertificate(_) => FailureScope::Server,
            _ => FailureScope::Tls,
        };
        let (cause, remedy) = tls::explain(error);
        Self::new(extent, cause).with_remedy(remedy)
    }
}

pub(super) fn is_hang_up(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(
        error.kind(),
        ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof
    )
}
