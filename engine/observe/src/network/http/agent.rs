//! How ureq is set up for one server.

use std::collections::HashMap;
use std::sync::Mutex;

use ureq::Agent;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::http::uri::Authority;
use ureq::tls::{Certificate, TlsConfig};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};

use super::Endpoint;
use crate::network::tls;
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
        .tls_config(tls_config(endpoint));
    if endpoint.is_loopback {
        config = config.proxy(None);
    }
    Agent::with_parts(
        config.build(),
        DefaultConnector::new(),
        CachingResolver::default(),
    )
}

fn tls_config(endpoint: &Endpoint) -> TlsConfig {
    let config = TlsConfig::builder().unversioned_rustls_crypto_provider(tls::provider());
    if !endpoint.origin.expose().starts_with("https:") {
        return config.build();
    }
    let roots = tls::roots(&endpoint.extra_roots);
    let certificates = roots
        .iter()
        .map(|root| Certificate::from_der(root).to_owned());
    config.root_certs(certificates.into()).build()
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
