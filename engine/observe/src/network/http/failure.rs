//! Why a request got no reply, in words that name no host.

use std::io::{self, ErrorKind};
use std::time::Duration;

use truth_model::words;

use crate::io_error;
use crate::network::tls;

#[derive(Clone, Debug)]
pub struct Failure {
    pub cause: String,
    pub extent: Extent,
}

/// How much of the server a failure affects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// Only this request failed.
    Request,
    /// Nothing on the server can be reached.
    Server,
    /// Something listens, but no TLS connection to it can be made.
    Tls,
}

impl Failure {
    fn new(extent: Extent, cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            extent,
        }
    }

    /// The failure of a server whose rate limiter or gateway answers in its place.
    pub fn turned_away(status: u16) -> Self {
        let cause = match status {
            429 => "it keeps answering 429 (lower `concurrency`)".to_owned(),
            _ => {
                format!("it answers {status} to any path, as a gateway does whose upstream is down")
            }
        };
        Self::new(Extent::Server, cause)
    }

    pub fn is_of_server(&self) -> bool {
        self.extent != Extent::Request
    }

    pub(super) fn of_error(error: &ureq::Error, timeout: Duration) -> Self {
        match error {
            ureq::Error::Timeout(_) => {
                let timeout = words::duration(timeout);
                Self::new(Extent::Request, format!("no reply came within {timeout}"))
            }
            ureq::Error::HostNotFound => Self::new(Extent::Server, "its name does not resolve"),
            ureq::Error::Rustls(error) => Self::of_tls_error(error),
            ureq::Error::Io(error) => Self::of_io_error(error),
            ureq::Error::ConnectProxyFailed(_) => {
                Self::new(Extent::Server, "the proxy refused the connection")
            }
            ureq::Error::Protocol(_) | ureq::Error::LargeResponseHeader(..) => {
                Self::new(Extent::Request, "its reply is not HTTP")
            }
            _ => Self::new(Extent::Request, "the request could not be sent"),
        }
    }

    fn of_io_error(error: &io::Error) -> Self {
        if let Some(error) = tls::error_inside(error) {
            return Self::of_tls_error(error);
        }
        if is_hang_up(error) {
            return Self::new(Extent::Request, "it closed the connection without a reply");
        }
        // Any other text than the system's own might name the host.
        let cause = match error.raw_os_error() {
            Some(_) => io_error::cause(error),
            None => error.kind().to_string(),
        };
        Self::new(Extent::Server, cause)
    }

    fn of_tls_error(error: &rustls::Error) -> Self {
        let extent = match error {
            rustls::Error::InvalidCertificate(_) => Extent::Server,
            _ => Extent::Tls,
        };
        Self::new(extent, tls::describe(error))
    }
}

pub(super) fn is_hang_up(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(
        error.kind(),
        ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof
    )
}
