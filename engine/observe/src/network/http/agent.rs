//! How ureq is set up for one server.

use std::collections::HashMap;
use std::sync::Mutex;

use ureq::Agent;
use ureq::config::{AutoHeaderValue, Config};
use ureq::http::Uri;
use ureq::http::uri::Authority;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{ConnectProxyConnector, Connector, NextTimeout, TcpConnector};

use super::Endpoint;
use super::socket_transport::SocketConnector;
use super::tls_transport::TlsConnector;
use crate::threads::lock;

pub fn for_endpoint(endpoint: &Endpoint) -> Agent {
    let mut config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .allow_non_standard_methods(true)
        .timeout_global(Some(endpoint.timeout))
        .max_idle_connections(endpoint.concurrency)
        .max_idle_connections_per_host(endpoint.concurrency)
        .user_agent(concat!("truth/", env!("CARGO_PKG_VERSION")))
        // Some servers compress all the same.
        .accept_encoding(AutoHeaderValue::None);
    if endpoint.is_loopback || endpoint.socket.is_some() {
        config = config.proxy(None);
    }
    let tls = TlsConnector::new(endpoint);
    if let Some(path) = endpoint.socket.clone() {
        let connector = SocketConnector {
            path,
            timeout: endpoint.timeout,
        };
        return Agent::with_parts(config.build(), connector.chain(tls), NoResolver);
    }
    let connector =
        ().chain(ConnectProxyConnector::default())
            .chain(TcpConnector::default())
            .chain(tls);
    Agent::with_parts(config.build(), connector, CachingResolver::default())
}

/// Over a socket, the URL's host is only a name for the `Host` header.
#[derive(Debug)]
struct NoResolver;

impl Resolver for NoResolver {
    fn resolve(
        &self,
        _: &Uri,
        _: &Config,
        _: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        Ok(self.empty())
    }
}

/// Without this, ureq would resolve the name again, on a new thread, for every request.
#[derive(Debug, Default)]
struct CachingResolver(Mutex<HashMap<Option<Authority>, ResolvedSocketAddrs>>);

impl Resolver for CachingResolver {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let authority = uri.authority().cloned();
        let mut cache = lock(&self.0);
        if let Some(addresses) = cache.get(&authority) {
            return Ok(addresses.clone());
        }
        let addresses = DefaultResolver::default()
            .resolve(uri, config, timeout)
            .map_err(|_| ureq::Error::HostNotFound)?;
        cache.insert(authority, addresses.clone());
        Ok(addresses)
    }
}
