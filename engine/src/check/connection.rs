//! The keys that a server and a dependency share.

use std::path::Path;
use std::time::Duration;

use crate::manifest::Keys;
use crate::manifest::values::Period;
use crate::observe::{TIMEOUT, tls};
use crate::paths;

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

pub fn read_ca_file(keys: &mut Keys, folder: &Path) -> tls::Certificates {
    let Some(file) = keys.take::<String>("ca_file") else {
        return Vec::new();
    };
    tls::read_pem(&paths::resolve(folder, file.get())).unwrap_or_else(|why| {
        keys.invalid(
            file.span,
            format!("cannot use `{file}`: {why}"),
            "name a PEM file, relative to this manifest",
        );
        Vec::new()
    })
}
