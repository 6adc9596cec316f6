//! What a dependency claim can say.

use std::sync::Arc;

use truth_model::span::Span;
use truth_model::{secret, words};
use truth_observe::network::handshake::{Address, Handshake, Protocol};
use truth_observe::network::http::{Endpoint, Request, Turn};
use url::Position;

use super::service_url::ServiceUrl;
use crate::claim::{About, Declaration, Keys, Setting};
use crate::connection;

pub const ABOUT: About = About {
    table: "Services that answer, known by their handshake and with no login",
    keys: &[
        (
            "url",
            "Where it answers: postgres://, mysql://, redis://, http(s)://, tcp:// or unix://",
        ),
        connection::ABOUT_TIMEOUT,
        connection::ABOUT_CA_FILE,
    ],
};

pub struct DependencyClaim {
    pub name: Setting<String>,
    pub url_span: Span,
    /// Where the service is, with no user or password.
    pub shown_address: String,
    pub protocol: Protocol,
    /// One for each address. There is at least one.
    pub handshakes: Vec<Handshake>,
    /// An HTTP service gets this request in place of a handshake.
    pub http_request: Option<Request>,
}

pub fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<DependencyClaim> {
    let scope = declaration.scope;
    let written = keys.take::<ServiceUrl>("url");
    let timeout = connection::read_timeout(keys);
    let extra_roots = connection::read_ca_file(keys, scope);
    if !keys.has("url") {
        let help = "write it as `postgres = \"${env:DATABASE_URL}\"`";
        keys.invalid(declaration.span, "a dependency needs a `url`", help);
    }
    let written = written?;
    let service = written.get();

    let shown_address = match written.hidden_as() {
        Some(shown) => secret::mask_credentials(shown),
        None => words::one_of(&service.addresses),
    };
    let handshake_with = |address: &Address| Handshake {
        address: match address {
            Address::Unix(path) => Address::Unix(scope.folder.join(path)),
            Address::Tcp(..) => address.clone(),
        },
        protocol: service.protocol,
        tls: service.tls,
        extra_roots: extra_roots.iter().map(|root| root.to_vec()).collect(),
        timeout,
    };
    let handshakes = service.addresses.iter().map(handshake_with).collect();
    let http_request = service.http.as_ref().map(|url| Request {
        endpoint: Arc::new(Endpoint::new(Some(url), timeout, extra_roots)),
        turn: Turn::Read,
        method: "GET",
        target: url[Position::BeforePath..Position::AfterQuery].to_owned(),
        // The path and the query may hold a token.
        shown_target: shown_address.clone(),
        needle: None,
    });
    Some(DependencyClaim {
        name: declaration.subject.clone(),
        url_span: written.span,
        shown_address,
        protocol: service.protocol,
        handshakes,
        http_request,
    })
}
