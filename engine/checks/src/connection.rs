//! The keys that a server and a dependency share.

use std::time::Duration;

use truth_observe::limits::TIMEOUT;
use truth_observe::network::tls;
use truth_syntax::paths;

use crate::claim::values::Period;
use crate::claim::{Keys, Scope};

pub const ABOUT_TIMEOUT: (&str, &str) = (
    "timeout",
    "How long to wait for a reply, such as \"2s\"; 10 s by default",
);
pub const ABOUT_CA_FILE: (&str, &str) = (
    "ca_file",
    "A PEM file of certificates to trust beside the system's",
);

pub fn read_timeout(keys: &mut Keys) -> Duration {
    keys.plain::<Period>("timeout")
        .map_or(TIMEOUT, |period| period.0)
}

#[derive(Default)]
pub struct CaFile {
    /// From the project's root, or as it is written if it has a variable.
    pub shown: Option<String>,
    pub certificates: tls::Certificates,
}

pub fn read_ca_file(keys: &mut Keys, scope: &Scope) -> CaFile {
    let Some(file) = keys.take::<String>("ca_file") else {
        return CaFile::default();
    };
    let path = paths::resolve(&scope.folder, file.get());
    let certificates = tls::read_pem(&scope.project.workspace, &path).unwrap_or_else(|error| {
        let help = "name a PEM file, relative to this manifest";
        keys.invalid(file.span, format!("cannot use `{file}`: {error}"), help);
        Vec::new()
    });
    let shown = file
        .hidden_as()
        .map_or_else(|| scope.project.name(&path), str::to_owned);
    CaFile {
        shown: Some(shown),
        certificates,
    }
}
