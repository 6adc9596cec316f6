//! TLS: the certificates that are trusted, and why a handshake failed.

mod trust;

use std::io;
use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{CertificateError, ClientConfig, ClientConnection, StreamOwned};

use self::trust::Trust;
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

/// The settings for a client that trusts the system's roots and these.
pub(super) fn config(extra_roots: Certificates) -> Arc<ClientConfig> {
    // rustls prefers aws-lc for its post-quantum key exchange, but ring needs only a C compiler.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    let trust = Trust::new(extra_roots, provider.signature_verification_algorithms);
    let config = ClientConfig::builder_with_provider(Arc::new(provider))
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(trust))
        .with_no_client_auth();
    Arc::new(config)
}

pub(super) fn connection(config: Arc<ClientConfig>, host: &str) -> io::Result<ClientConnection> {
    let name = ServerName::try_from(host.to_owned())
        .map_err(|_| io::Error::other("its name cannot be on a certificate"))?;
    ClientConnection::new(config, name).map_err(io::Error::other)
}

/// Wraps a connection in TLS. The handshake happens at the first read or write.
pub(super) fn encrypt(
    stream: Box<dyn Stream>,
    host: &str,
    extra_roots: &[Vec<u8>],
) -> io::Result<Box<dyn Stream>> {
    let extra_roots = extra_roots.iter().cloned().map(CertificateDer::from);
    let connection = connection(config(extra_roots.collect()), host)?;
    Ok(Box::new(StreamOwned::new(connection, stream)))
}

/// The TLS error that an I/O error carries, if any.
pub(super) fn error_inside(error: &io::Error) -> Option<&rustls::Error> {
    error.get_ref()?.downcast_ref()
}

/// Why a handshake failed, and what to do. The words name no host, which may come from a variable.
pub(super) fn explain(error: &rustls::Error) -> (&'static str, &'static str) {
    match error {
        rustls::Error::InvalidCertificate(error) => explain_certificate(error),
        rustls::Error::InvalidMessage(_) => {
            ("it does not speak TLS", "correct the URL's scheme or port")
        }
        _ => (
            "the TLS handshake failed",
            "look in the server's log: it may need a client certificate, or offer no TLS 1.2 or 1.3",
        ),
    }
}

fn explain_certificate(error: &CertificateError) -> (&'static str, &'static str) {
    use CertificateError::{
        Expired, ExpiredContext, NotValidForName, NotValidForNameContext, NotValidYet,
        NotValidYetContext, UnknownIssuer,
    };
    match error {
        UnknownIssuer => (
            "its certificate has an unknown issuer",
            "name the issuer's certificate with `ca_file`, or have the server send its whole chain",
        ),
        Expired | ExpiredContext { .. } => ("its certificate has expired", "renew the certificate"),
        NotValidYet | NotValidYetContext { .. } => (
            "its certificate is not valid yet",
            "check this host's clock",
        ),
        NotValidForName | NotValidForNameContext { .. } => (
            "its certificate is for another name",
            "use a name in the URL that the certificate lists in its subjectAltName",
        ),
        _ => (
            "its certificate is not valid for a server",
            "issue one of version 3, for server use, with the host in its subjectAltName",
        ),
    }
}
