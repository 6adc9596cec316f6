//! TLS: the certificates that are trusted, and why a handshake failed.

use std::io;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{CertificateError, ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::io_error;
use crate::limits::MANIFEST_LIMIT;
use crate::os::Stream;
use crate::workspace::Workspace;

pub type Certificates = Vec<CertificateDer<'static>>;

#[derive(Debug, thiserror::Error)]
pub enum PemError {
    #[error("{}", io_error::cause(.0))]
    Unreadable(#[from] io::Error),
    #[error("it holds no PEM certificate")]
    NoCertificate,
}

pub fn read_pem(workspace: &Workspace, path: &Path) -> Result<Certificates, PemError> {
    let text = workspace.read_text(path, MANIFEST_LIMIT)?;
    let parsed: Result<Certificates, _> = CertificateDer::pem_slice_iter(text.as_bytes()).collect();
    match parsed {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(PemError::NoCertificate),
    }
}

// rustls prefers aws-lc for its post-quantum key exchange, but ring needs only a C compiler to
// build.
#[allow(deprecated)]
pub(super) fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The system's root certificates, followed by `extra`.
pub(super) fn roots(extra: &Certificates) -> Certificates {
    // Loading them is slow, so it waits until a connection needs them.
    static SYSTEM: LazyLock<Certificates> =
        LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
    SYSTEM.iter().chain(extra).cloned().collect()
}

/// Wraps a connection in TLS. The handshake happens at the first read or write.
pub(super) fn encrypt(
    stream: Box<dyn Stream>,
    host: &str,
    extra_roots: &[Vec<u8>],
) -> io::Result<Box<dyn Stream>> {
    let extra_roots = extra_roots
        .iter()
        .cloned()
        .map(CertificateDer::from)
        .collect();
    let mut trusted = RootCertStore::empty();
    trusted.add_parsable_certificates(roots(&extra_roots));
    let config = ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?
        .with_root_certificates(trusted)
        .with_no_client_auth();
    let name = ServerName::try_from(host.to_owned())
        .map_err(|_| io::Error::other("its name cannot be on a certificate"))?;
    let connection = ClientConnection::new(Arc::new(config), name).map_err(io::Error::other)?;
    Ok(Box::new(StreamOwned::new(connection, stream)))
}

/// The TLS error that an I/O error carries, if any.
pub(super) fn error_inside(error: &io::Error) -> Option<&rustls::Error> {
    error.get_ref()?.downcast_ref()
}

/// Why a handshake failed. The words name no host, because the host may come from a variable.
pub(super) fn describe(error: &rustls::Error) -> &'static str {
    match error {
        rustls::Error::InvalidCertificate(error) => describe_certificate(error),
        rustls::Error::InvalidMessage(_) => "it does not speak TLS",
        _ => "the TLS handshake failed",
    }
}

fn describe_certificate(error: &CertificateError) -> &'static str {
    use CertificateError::{
        Expired, ExpiredContext, NotValidForName, NotValidForNameContext, UnknownIssuer,
    };
    match error {
        UnknownIssuer => "its certificate has an unknown issuer (name it with `ca_file`)",
        Expired | ExpiredContext { .. } => "its certificate has expired",
        NotValidForName | NotValidForNameContext { .. } => "its certificate is for another name",
        _ => "its certificate is not valid for a server",
    }
}
