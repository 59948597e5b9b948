//! Checking a server's certificate as far as `sslmode` asks.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;
use trawline_model::StoreError;

use super::address::wrong;

/// Whose certificate is accepted.
#[derive(Clone, Copy)]
pub(super) enum Trust<'a> {
    /// Anyone's: the connection is encrypted, but the server is not authenticated.
    Anyone,
    /// One that the authorities in a PEM file vouch for.
    Chain { path: &'a str, checks_name: bool },
    /// One for the host's name, that the system's authorities vouch for.
    System,
}

pub(super) fn connector(trust: Trust<'_>) -> Result<MakeRustlsConnect, StoreError> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let (authorities, checks_name) = match trust {
        Trust::Anyone => (None, false),
        Trust::Chain { path, checks_name } => (Some(read_authorities(path)?), checks_name),
        Trust::System => (Some(rustls_native_certs::load_native_certs().certs), true),
    };
    let roots = authorities.map(|authorities| {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(authorities);
        roots
    });
    let algorithms = provider.signature_verification_algorithms;
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(StoreError::backend)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { roots, checks_name, algorithms }))
        .with_no_client_auth();
    Ok(MakeRustlsConnect::new(config))
}

fn read_authorities(path: &str) -> Result<Vec<CertificateDer<'static>>, StoreError> {
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if !found.is_empty() => Ok(found),
        Ok(_) => Err(wrong(format_args!("sslrootcert {path} holds no PEM certificate"))),
        Err(cause) => Err(wrong(format_args!("sslrootcert {path} can't be read: {cause}"))),
    }
}

/// rustls's own checks, of which libpq's weaker modes leave some out.
#[derive(Debug)]
struct Verifier {
    roots: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(roots) = &self.roots {
            let (parsed, all) = (ParsedCertificate::try_from(certificate)?, self.algorithms.all);
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, all)?;
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
