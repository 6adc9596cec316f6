//! What a dependency claim can say.

use std::path::PathBuf;
use std::sync::Arc;

use truth_observe::network::http::Endpoint;

use super::service_url::ServiceUrl;
use crate::claim::{About, Declaration, Keys, Setting};
use crate::connection;
use crate::env::Origin;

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
    pub url: Setting<ServiceUrl>,
    /// Its timeout and the certificates that it trusts. For HTTP, also where requests go.
    pub endpoint: Arc<Endpoint>,
    /// Where a socket's relative path starts.
    pub folder: PathBuf,
    /// Where variables such as `PGPORT` are looked up.
    pub origins: Vec<Origin>,
}

pub fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<DependencyClaim> {
    let scope = declaration.scope;
    let written = keys.take::<ServiceUrl>("url");
    let timeout = connection::read_timeout(keys);
    let extra_roots = connection::read_ca_file(keys, scope).certificates;
    if !keys.has("url") {
        let help = "write it as `postgres = \"${env:DATABASE_URL}\"`";
        keys.invalid(declaration.span, "a dependency needs a `url`", help);
    }
    let url = written?;
    Some(DependencyClaim {
        name: declaration.subject.clone(),
        endpoint: Arc::new(Endpoint::new(url.get().http.as_ref(), timeout, extra_roots)),
        url,
        folder: scope.folder.clone(),
        origins: Origin::defaults(scope),
    })
}
