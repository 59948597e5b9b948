//! Path validation and host name matching, by the rules of libpq and OpenSSL.
//!
//! rustls follows the web's rules, which refuse what PostgreSQL's manual tells operators to make:
//! version 1 certificates, names in the Common Name alone, and a server that is its own authority.

use std::net::IpAddr;

use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, Error, RootCertStore};
use x509_cert::Certificate;
use x509_cert::crl::CertificateList;
use x509_cert::der::asn1::BitString;
use x509_cert::der::oid::db::{rfc4519, rfc5280};
use x509_cert::der::oid::{AssociatedOid, ObjectIdentifier};
use x509_cert::der::{Decode, Encode, EncodeValue};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, CertificatePolicies, ExtendedKeyUsage, KeyUsage, NameConstraints,
    SubjectAltName,
};
use x509_cert::spki::AlgorithmIdentifierOwned;

/// The most certificates of a server's that are searched for a path, which bounds that search.
const MOST_INTERMEDIATES: usize = 6;
/// The extensions that may be marked critical.
const UNDERSTOOD: [ObjectIdentifier; 6] = [
    BasicConstraints::OID,
    CertificatePolicies::OID,
    ExtendedKeyUsage::OID,
    KeyUsage::OID,
    NameConstraints::OID,
    SubjectAltName::OID,
];

type Algorithm = &'static dyn SignatureVerificationAlgorithm;

/// The trusted certificates, and the lists of those that they have revoked.
#[derive(Debug)]
pub(super) struct Authorities {
    trusted: Vec<Certificate>,
    /// The same, for rustls.
    anchors: RootCertStore,
    revocation_lists: Vec<CertificateList>,
}

impl Authorities {
    pub fn new(
        roots: Vec<CertificateDer<'static>>,
        revocation_lists: Vec<CertificateList>,
    ) -> Self {
        let trusted = roots.iter().filter_map(|root| parse(root).ok()).collect();
        let mut anchors = RootCertStore::empty();
        anchors.add_parsable_certificates(
            roots.into_iter().filter(|it| parse(it).is_ok_and(|it| is_self_issued(&it))),
        );
        Self { trusted, anchors, revocation_lists }
    }

    /// Checks that a path leads from a server's certificate to a trusted one that issued itself.
    pub fn verify(
        &self,
        server: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
        algorithms: &'static [Algorithm],
    ) -> Result<(), Error> {
        let own = parse(server)?;
        let sent: Vec<_> =
            intermediates.iter().take(MOST_INTERMEDIATES).filter_map(|it| parse(it).ok()).collect();
        let mut path = vec![&own];
        PathBuilder { authorities: self, sent: &sent, now: now.as_secs(), algorithms }
            .extend(&mut path)?;
        // An authority that may vouch for some names only is rare, and rustls knows those rules.
        if path[1..]
            .iter()
            .any(|it| it.tbs_certificate.filter::<NameConstraints>().next().is_some())
        {
            // rustls does not hold a Common Name to them.
            if !alternative_names(&own).iter().any(|it| matches!(it, GeneralName::DnsName(_))) {
                return Err(CertificateError::NotValidForName.into());
            }
            let between =
                path[1..].iter().filter_map(|it| it.to_der().ok()).map(CertificateDer::from);
            let (server, between) =
                (ParsedCertificate::try_from(server)?, between.collect::<Vec<_>>());
            verify_server_cert_signed_by_trust_anchor(
                &server,
                &self.anchors,
                &between,
                now,
                algorithms,
            )?;
        }
        Ok(())
    }
}

struct PathBuilder<'a> {
    authorities: &'a Authorities,
    /// The further certificates that the server sent.
    sent: &'a [Certificate],
    /// In seconds since 1970.
    now: u64,
    algorithms: &'static [Algorithm],
}

impl<'a> PathBuilder<'a> {
    /// Adds issuers to a path, which starts with the server's certificate, until it ends in a root.
    fn extend(&self, path: &mut Vec<&'a Certificate>) -> Result<(), CertificateError> {
        let last = path[path.len() - 1];
        self.check(last, path.len() - 1)?;
        if is_self_issued(last) && self.authorities.trusted.contains(last) {
            return self.check_revocation(last, last);
        }
        let mut outcome = Err(CertificateError::UnknownIssuer);
        for issuer in self.authorities.trusted.iter().chain(self.sent) {
            let (signed, is_new) = (&last.tbs_certificate, !path.contains(&issuer));
            if outcome.is_err() && is_new && issuer.tbs_certificate.subject == signed.issuer {
                if !self.is_signed_by(issuer, signed, &last.signature_algorithm, &last.signature) {
                    outcome = Err(CertificateError::BadSignature);
                    continue;
                }
                path.push(issuer);
                outcome = self.check_revocation(last, issuer).and_then(|()| self.extend(path));
                path.pop_if(|_| outcome.is_err());
            }
        }
        outcome
    }

    /// Checks a certificate that has `below` others between it and the start of the path.
    fn check(&self, certificate: &Certificate, below: usize) -> Result<(), CertificateError> {
        let fields = &certificate.tbs_certificate;
        if self.now < fields.validity.not_before.to_unix_duration().as_secs() {
            return Err(CertificateError::NotValidYet);
        } else if self.now > fields.validity.not_after.to_unix_duration().as_secs() {
            return Err(CertificateError::Expired);
        }
        if fields
            .extensions
            .iter()
            .flatten()
            .any(|it| it.critical && !UNDERSTOOD.contains(&it.extn_id))
        {
            return Err(CertificateError::UnhandledCriticalExtension);
        }
        // A list of names that can't be read must not leave the Common Name to decide.
        extension::<SubjectAltName>(certificate)?;
        let usage = extension::<KeyUsage>(certificate)?;
        let fits_its_place =
            match (below.checked_sub(1), extension::<BasicConstraints>(certificate)?) {
                (None, _) => usage.is_none_or(|it| {
                    it.digital_signature() || it.key_encipherment() || it.key_agreement()
                }),
                (Some(authorities_below), Some(BasicConstraints { ca, path_len_constraint })) => {
                    ca && path_len_constraint.is_none_or(|most| authorities_below <= most.into())
                        && usage.is_none_or(|it| it.key_cert_sign())
                }
                // Version 1 has no extensions, so a root of that version can't say that it is one.
                (Some(_), None) => {
                    is_self_issued(certificate)
                        && self.authorities.trusted.contains(certificate)
                        && usage.map_or(fields.extensions.is_none(), |it| it.key_cert_sign())
                }
            };
        let purposes = extension::<ExtendedKeyUsage>(certificate)?;
        let is_for_servers = purposes.is_none_or(|it| it.0.contains(&rfc5280::ID_KP_SERVER_AUTH));
        (fits_its_place && is_for_servers).then_some(()).ok_or(CertificateError::InvalidPurpose)
    }

    /// Where any list is given, each issuer must have a current one.
    fn check_revocation(
        &self,
        certificate: &Certificate,
        issuer: &Certificate,
    ) -> Result<(), CertificateError> {
        let lists = &self.authorities.revocation_lists;
        let is_current = |list: &&CertificateList| {
            let fields = &list.tbs_cert_list;
            fields.issuer == issuer.tbs_certificate.subject
                && fields.next_update.is_none_or(|it| self.now <= it.to_unix_duration().as_secs())
                && self.is_signed_by(issuer, fields, &list.signature_algorithm, &list.signature)
        };
        let current: Vec<_> = lists.iter().filter(is_current).collect();
        let mut revoked =
            current.iter().flat_map(|it| it.tbs_cert_list.revoked_certificates.iter().flatten());
        if revoked.any(|it| it.serial_number == certificate.tbs_certificate.serial_number) {
            Err(CertificateError::Revoked)
        } else if current.is_empty() && !lists.is_empty() {
            Err(CertificateError::UnknownRevocationStatus)
        } else {
            Ok(())
        }
    }

    fn is_signed_by(
        &self,
        issuer: &Certificate,
        signed: &impl Encode,
        algorithm: &AlgorithmIdentifierOwned,
        signature: &BitString,
    ) -> bool {
        let id = identifier(algorithm);
        let named = self.algorithms.iter().copied().filter(|it| *it.signature_alg_id() == *id);
        signed.to_der().is_ok_and(|it| has_signed(issuer, named, &it, signature.raw_bytes()))
    }
}

pub(super) fn parse(certificate: &CertificateDer<'_>) -> Result<Certificate, CertificateError> {
    Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)
}

/// Whether a certificate's key made `signature` with one of `algorithms`.
pub(super) fn has_signed(
    signer: &Certificate,
    algorithms: impl Iterator<Item = Algorithm>,
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = &signer.tbs_certificate.subject_public_key_info;
    let (id, key) = (identifier(&key.algorithm), key.subject_public_key.raw_bytes());
    let mut fitting = algorithms.filter(|it| *it.public_key_alg_id() == *id);
    fitting.any(|it| it.verify_signature(key, message, signature).is_ok())
}

/// Whether a certificate names a host. Its Common Name counts if it lists no name of the host's kind.
pub(super) fn is_for(certificate: &Certificate, host: &ServerName<'_>) -> bool {
    let host = host.to_str();
    let address = host.parse().ok().map(|address| match address {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    });
    let matches = |name: &[u8]| {
        let parent = host.find('.').filter(|_| name.starts_with(b"*.") && name.len() > 2);
        name.eq_ignore_ascii_case(host.as_bytes())
            || parent.is_some_and(|dot| name[1..].eq_ignore_ascii_case(host[dot..].as_bytes()))
    };
    let mut has_own_kind = false;
    for name in alternative_names(certificate) {
        let (is_match, is_address) = match name {
            GeneralName::DnsName(name) => (matches(name.as_bytes()), false),
            GeneralName::IpAddress(own) => (address.as_deref() == Some(own.as_bytes()), true),
            _ => continue,
        };
        if is_match {
            return true;
        }
        has_own_kind |= is_address == address.is_some();
    }
    let mut subject = certificate.tbs_certificate.subject.0.iter().flat_map(|it| it.0.iter());
    !has_own_kind
        && subject.find(|it| it.oid == rfc4519::CN).is_some_and(|it| matches(it.value.value()))
}

fn alternative_names(certificate: &Certificate) -> Vec<GeneralName> {
    extension::<SubjectAltName>(certificate).ok().flatten().map(|it| it.0).unwrap_or_default()
}

fn extension<'a, T: Decode<'a> + AssociatedOid>(
    certificate: &'a Certificate,
) -> Result<Option<T>, CertificateError> {
    let found = certificate.tbs_certificate.get().map_err(|_| CertificateError::BadEncoding)?;
    Ok(found.map(|(_is_critical, value)| value))
}

fn is_self_issued(certificate: &Certificate) -> bool {
    certificate.tbs_certificate.subject == certificate.tbs_certificate.issuer
}

/// An algorithm's identifier as rustls compares it: without its outer tag and length.
fn identifier(algorithm: &AlgorithmIdentifierOwned) -> Vec<u8> {
    let mut bytes = Vec::new();
    algorithm.encode_value(&mut bytes).map(|()| bytes).unwrap_or_default()
}
