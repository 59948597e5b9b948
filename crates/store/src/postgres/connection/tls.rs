//! TLS as libpq's parameters ask for it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{
    CryptoProvider, WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{
    CertificateDer, CertificateRevocationListDer, PrivateKeyDer, ServerName, UnixTime,
};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;
use trawline_model::StoreError;
use x509_cert::crl::CertificateList;
use x509_cert::der::{Decode, Encode};

use super::certificates::{self, Authorities};
use super::parameters::{Parameters, wrong};

/// How a connection is secured.
pub(super) struct Tls {
    pub connector: MakeRustlsConnect,
    pub mode: SslMode,
    /// What is tried next if the server will not have `mode`.
    pub fallback: Option<SslMode>,
    warning: Once,
}

impl Tls {
    /// Takes the parameters that concern TLS, and reads the files that they name.
    pub fn take_from(parameters: &mut Parameters) -> Result<Self, StoreError> {
        let is_system = parameters.get("sslrootcert") == Some("system");
        let default = if is_system { "verify-full" } else { "prefer" };
        let sslmode = parameters.take("sslmode").unwrap_or(default.into());
        let is_socket = parameters.get("hostaddr").is_none()
            && parameters.get("host").is_some_and(|it| it.split(',').all(|it| it.starts_with('/')));
        let (mode, fallback) = match sslmode.as_str() {
            "allow" | "prefer" | "require" | "verify-ca" if is_system => {
                return Err(wrong("sslrootcert=system needs sslmode=verify-full"));
            }
            "allow" | "prefer" | "require" | "verify-ca" | "verify-full" if is_socket => {
                (SslMode::Disable, None)
            }
            "disable" => (SslMode::Disable, None),
            "allow" => (SslMode::Disable, Some(SslMode::Require)),
            "prefer" => (SslMode::Prefer, Some(SslMode::Disable)),
            "require" | "verify-ca" | "verify-full" => (SslMode::Require, None),
            _ => {
                return Err(wrong(
                    "sslmode is disable, allow, prefer, require, verify-ca or verify-full",
                ));
            }
        };
        let files = Files::take_from(parameters);
        let (oldest, newest) = (
            parameters.take("ssl_min_protocol_version").unwrap_or_default(),
            parameters.take("ssl_max_protocol_version").unwrap_or_default(),
        );
        let versions = [(&TLS12, oldest, "TLSv1.3"), (&TLS13, newest, "TLSv1.2")];
        let versions =
            versions.iter().filter(|(_, limit, other)| !limit.eq_ignore_ascii_case(other));

        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds in seconds"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let is_used = mode != SslMode::Disable || fallback.is_some();
        let verifier = Verifier {
            authorities: if is_used { files.authorities(&sslmode)? } else { None },
            checks_name: sslmode == "verify-full",
            algorithms: provider.signature_verification_algorithms,
        };
        let identity = if is_used { files.identity(&provider)? } else { None };
        let builder = ClientConfig::builder_with_provider(provider)
            .with_protocol_versions(&versions.map(|it| it.0).collect::<Vec<_>>())
            .map_err(|_| wrong("ssl_min_protocol_version is above ssl_max_protocol_version"))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match identity {
            Some(identity) => {
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity)))
            }
            None => builder.with_no_client_auth(),
        };
        config.enable_sni = parameters.take("sslsni").is_none_or(|it| it != "0");
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(Self { connector: MakeRustlsConnect::new(config), mode, fallback, warning: Once::new() })
    }

    /// Says, once, that `prefer` has given up on TLS.
    pub fn warn_of_plain_text(&self, shown: &str, error: &tokio_postgres::Error) {
        self.warning.call_once(|| {
            let cause = super::error::cause(error);
            tracing::warn!(
                "TLS failed ({cause}), so {shown} is used without it; sslmode=require forbids that"
            );
        });
    }
}

/// The files that libpq reads. It does without those that don't exist.
struct Files {
    roots: Option<PathBuf>,
    is_root_named: bool,
    revocation_lists: Vec<PathBuf>,
    is_list_folder_named: bool,
    certificate: Option<PathBuf>,
    key: Option<PathBuf>,
}

impl Files {
    fn take_from(parameters: &mut Parameters) -> Self {
        let is_list_folder_named = parameters.get("sslcrldir").is_some();
        let folder = parameters.take("sslcrldir").and_then(|folder| fs::read_dir(folder).ok());
        let in_folder = folder.into_iter().flatten().flatten().map(|entry| entry.path());
        let lists = in_folder.chain(parameters.take_path("sslcrl", ".postgresql/root.crl"));
        let sends_certificate = parameters.take("sslcertmode").is_none_or(|it| it != "disable");
        let certificate = parameters.take_path("sslcert", ".postgresql/postgresql.crt");
        Self {
            is_root_named: parameters.get("sslrootcert").is_some(),
            roots: parameters.take_path("sslrootcert", ".postgresql/root.crt"),
            revocation_lists: lists.filter(|file| file.is_file()).collect(),
            is_list_folder_named,
            certificate: certificate.filter(|file| sends_certificate && file.exists()),
            key: parameters.take_path("sslkey", ".postgresql/postgresql.key"),
        }
    }

    /// Who must vouch for the server, if anyone.
    fn authorities(&self, sslmode: &str) -> Result<Option<Authorities>, StoreError> {
        let system = || rustls_native_certs::load_native_certs().certs;
        let roots = match self.roots.as_deref() {
            Some(file) if file == Path::new("system") => system(),
            Some(file) if file.exists() => read_certificates("sslrootcert", file)?,
            Some(file) if self.is_root_named => {
                let problem = format!("sslrootcert {} does not exist", file.display());
                if sslmode.starts_with("verify") {
                    return Err(wrong(problem));
                }
                tracing::warn!(
                    "{problem}, so the server is not checked; sslmode=verify-ca forbids that"
                );
                return Ok(None);
            }
            _ if sslmode == "verify-full" => system(),
            _ if sslmode == "verify-ca" => {
                return Err(wrong("sslmode=verify-ca needs sslrootcert=FILE"));
            }
            _ => return Ok(None),
        };
        let mut lists = Vec::new();
        for file in &self.revocation_lists {
            for list in read_pem::<CertificateRevocationListDer<'static>>("sslcrl", file)? {
                lists.push(CertificateList::from_der(&list).map_err(|_| {
                    wrong(format_args!(
                        "sslcrl {} is no version 2 CRL; give its issuer a crlnumber",
                        file.display()
                    ))
                })?);
            }
        }
        if self.is_list_folder_named && lists.is_empty() {
            return Err(wrong("sslcrldir holds no revocation list; put the issuer's there"));
        }
        Ok(Some(Authorities::new(roots, lists)))
    }

    /// The client's own certificate and key, if it has one.
    fn identity(&self, provider: &CryptoProvider) -> Result<Option<CertifiedKey>, StoreError> {
        let Some(certificate) = &self.certificate else { return Ok(None) };
        let chain = read_certificates("sslcert", certificate)?;
        let file = self.key.as_deref().ok_or_else(|| wrong("sslcert needs sslkey=FILE"))?;
        let unusable = |cause: &dyn std::fmt::Display| {
            wrong(format_args!("sslkey {} {cause}", file.display()))
        };
        let bytes = fs::read(file).map_err(|cause| unusable(&format!("can't be read: {cause}")))?;
        let key = PrivateKeyDer::from_pem_slice(&bytes).ok().or_else(|| bytes.try_into().ok());
        let key = key.and_then(|key| provider.key_provider.load_private_key(key).ok());
        let key = key.ok_or_else(|| {
            unusable(&"holds no RSA, P-256, P-384 or Ed25519 key in the clear; decrypt it with `openssl pkey`")
        })?;
        // rustls's own constructor would refuse a version 1 certificate.
        Ok(Some(CertifiedKey::new(chain, key)))
    }
}

fn read_certificates(
    parameter: &str,
    file: &Path,
) -> Result<Vec<CertificateDer<'static>>, StoreError> {
    let found = Some(read_pem(parameter, file)?).filter(|found| !found.is_empty());
    found.ok_or_else(|| {
        wrong(format_args!("{parameter} {} holds no PEM certificate", file.display()))
    })
}

fn read_pem<T: PemObject>(parameter: &str, file: &Path) -> Result<Vec<T>, StoreError> {
    T::pem_file_iter(file).and_then(Iterator::collect).map_err(|cause| {
        wrong(format_args!("{parameter} {} can't be read: {cause}", file.display()))
    })
}

/// The checks of a server's certificate, of which libpq's weaker modes leave some out.
#[derive(Debug)]
struct Verifier {
    authorities: Option<Authorities>,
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
        if let Some(authorities) = &self.authorities {
            authorities.verify(certificate, intermediates, now, self.algorithms.all)?;
        }
        if self.checks_name && !certificates::is_for(&certificates::parse(certificate)?, name) {
            return Err(CertificateError::NotValidForName.into());
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let named =
            self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signature.scheme);
        let algorithms = named.flat_map(|(_, algorithms)| algorithms.iter().copied());
        let signer = certificates::parse(certificate)?;
        certificates::has_signed(&signer, algorithms, message, signature.signature())
            .then(HandshakeSignatureValid::assertion)
            .ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key =
            certificates::parse(certificate)?.tbs_certificate.subject_public_key_info.to_der();
        let key = key.map_err(|_| CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
