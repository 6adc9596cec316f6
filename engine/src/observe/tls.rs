//! The certificates that are trusted. They are loaded only when a connection needs them.

use std::sync::{Arc, OnceLock};

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{CertificateError, Error};

pub type Certificates = Vec<CertificateDer<'static>>;

// rustls prefers aws-lc for its post-quantum key exchange; ring builds anywhere with a C compiler.
#[allow(deprecated)]
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The system's roots and these.
pub fn roots(extra: &Certificates) -> Certificates {
    static SYSTEM: OnceLock<Certificates> = OnceLock::new();
    SYSTEM
        .get_or_init(|| rustls_native_certs::load_native_certs().certs)
        .iter()
        .chain(extra)
        .cloned()
        .collect()
}

pub fn read_pem(path: &std::path::Path) -> Result<Certificates, String> {
    let text = crate::file::read_text(path, crate::file::MANIFEST_LIMIT)
        .map_err(|error| crate::file::cause(&error))?;
    let certificates =
        CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Certificates, _>>();
    certificates
        .ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(|| "it holds no PEM certificate".to_owned())
}

/// Why a handshake failed, in words that name no host: the host may come from a variable.
pub fn describe(error: &Error) -> &'static str {
    use CertificateError::{
        Expired, ExpiredContext, NotValidForName, NotValidForNameContext, UnknownIssuer,
    };
    match error {
        Error::InvalidCertificate(UnknownIssuer) => {
            "its certificate has an unknown issuer (name it with `ca_file`)"
        }
        Error::InvalidCertificate(Expired | ExpiredContext { .. }) => "its certificate has expired",
        Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => {
            "its certificate is for another name"
        }
        Error::InvalidCertificate(_) => "its certificate is not valid for a server",
        Error::InvalidMessage(_) => "it does not speak TLS",
        _ => "the TLS handshake failed",
    }
}
