//! HTTP requests to the servers that a manifest names. Each server has its own kept-alive
//! connections.

mod agent;
mod client;
mod failure;
mod pace;
mod reply;
mod request;
mod socket_transport;
mod tls_transport;

pub(super) use self::client::Clients;
pub use self::failure::{Failure, FailureScope};
pub use self::reply::{READ_LIMIT, Reply};
pub use self::request::{BodyNeed, Endpoint, Extras, Request, Turn, is_valid_header};
pub use ureq::http::{HeaderMap, HeaderName, HeaderValue};

pub type Answer = Result<Reply, Failure>;
