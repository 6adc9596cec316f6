//! Which certificates a server may present.

use std::sync::{Arc, LazyLock, Mutex};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_parser::prelude::{FromDer, X509Certificate};

use super::{Certificates, Verify, provider};
use crate::threads::lock;

/// As rustls's own verifier, and as curl does, it also accepts a certificate that is itself trusted.
/// rustls refuses the one that `openssl req -x509` makes, because it is marked as an authority.
#[derive(Debug)]
pub struct Trust {
    trusted: Certificates,
    anchors: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
    verify: Verify,
    /// Gets the chain that the server presents.
    record: Option<Arc<Mutex<Certificates>>>,
}

impl Trust {
    /// The system's root certificates, and `extra`.
    pub fn new(extra: Certificates, verify: Verify) -> Self {
        // Loading them is slow, so it waits until a connection needs them.
        static SYSTEM: LazyLock<Certificates> =
            LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
        let trusted: Certificates = SYSTEM.iter().cloned().chain(extra).collect();
        let mut anchors = RootCertStore::empty();
        anchors.add_parsable_certificates(trusted.iter().cloned());
        Self {
            trusted,
            anchors,
            algorithms: provider().signature_verification_algorithms,
            verify,
            record: None,
        }
    }

    /// rustls takes a root whatever its dates. OpenSSL, and so most clients, do not.
    pub fn without_roots_expired_at(mut self, time: UnixTime) -> Self {
        let has_expired = |der: &CertificateDer| {
            X509Certificate::from_der(der).is_ok_and(|(_, root)| {
                root.validity().not_after.timestamp() < time.as_secs().cast_signed()
            })
        };
        let current = self.trusted.iter().filter(|der| !has_expired(der));
        self.anchors = RootCertStore::empty();
        self.anchors.add_parsable_certificates(current.cloned());
        self
    }

    pub fn recording(self, chain: Arc<Mutex<Certificates>>) -> Self {
        Self {
            record: Some(chain),
            ..self
        }
    }

    fn verify_all(
        &self,
        presented: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        now: UnixTime,
    ) -> Result<(), Error> {
        if self.trusted.iter().any(|trusted| trusted == presented) {
            return verify_trusted(presented, name, now);
        }
        let parsed = ParsedCertificate::try_from(presented)?;
        verify_server_cert_signed_by_trust_anchor(
            &parsed,
            &self.anchors,
            intermediates,
            now,
            self.algorithms.all,
        )
        .map_err(|error| plainer(error, presented))?;
        verify_server_name(&parsed, name)
    }
}

/// Checks the dates and the name of a certificate that needs no issuer.
fn verify_trusted(der: &CertificateDer, name: &ServerName, now: UnixTime) -> Result<(), Error> {
    let (_, certificate) =
        X509Certificate::from_der(der).map_err(|_| CertificateError::BadEncoding)?;
    let now = now.as_secs().cast_signed();
    if now < certificate.validity().not_before.timestamp() {
        return Err(CertificateError::NotValidYet.into());
    }
    if now > certificate.validity().not_after.timestamp() {
        return Err(CertificateError::Expired.into());
    }
    if !matches!(certificate.subject_alternative_name(), Ok(None)) {
        return verify_server_name(&ParsedCertificate::try_from(der)?, name);
    }
    let common_names = certificate.subject().iter_common_name();
    let mut common_names = common_names.filter_map(|common| common.as_str().ok());
    if common_names.any(|common| common.eq_ignore_ascii_case(&name.to_str())) {
        Ok(())
    } else {
        Err(CertificateError::NotValidForName.into())
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(record) = &self.record {
            let chain = std::iter::once(presented).chain(intermediates);
            *lock(record) = chain.map(|der| der.clone().into_owned()).collect();
        }
        use CertificateError::{NotValidForName, NotValidForNameContext};
        match (
            self.verify,
            self.verify_all(presented, intermediates, name, now),
        ) {
            (Verify::Nothing, _)
            | (
                Verify::Chain,
                Err(Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. })),
            )
            | (_, Ok(())) => Ok(ServerCertVerified::assertion()),
            (_, Err(error)) => Err(error),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

/// Whatever else is wrong with a self-signed certificate, what it lacks first is trust.
fn plainer(error: Error, der: &CertificateDer) -> Error {
    match X509Certificate::from_der(der) {
        Ok((_, certificate)) if certificate.issuer() == certificate.subject() => {
            CertificateError::UnknownIssuer.into()
        }
        _ => error,
    }
}
