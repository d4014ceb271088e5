//! Trusting given certificates and no others.

use std::io;
use std::path::Path;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, Error, SignatureScheme};

use super::files;

/// Accepts a server that shows one of the certificates and proves that it has the key.
///
/// Nothing but the key is read from a certificate. Those of devices are often expired, nameless,
/// marked as a CA or of X.509 version 1, and webpki refuses each of these.
#[derive(Debug)]
pub(super) struct Pinned {
    pins: Vec<(CertificateDer<'static>, SubjectPublicKeyInfoDer<'static>)>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Pinned {
    pub(super) fn load(path: &Path) -> io::Result<Self> {
        let pin = |certificate| {
            let key = public_key(&certificate).map_err(|error| files::invalid(path, error))?;
            Ok((certificate, key))
        };
        let pins = files::certificates(path)?.into_iter().map(pin).collect::<io::Result<_>>()?;
        Ok(Self { pins, algorithms: super::provider().signature_verification_algorithms })
    }

    fn key_of(&self, shown: &CertificateDer<'_>) -> Result<&SubjectPublicKeyInfoDer<'_>, Error> {
        let pin = self.pins.iter().find(|(certificate, _)| certificate == shown);
        let unpinned = || Error::General("the server's certificate is not the pinned one".into());
        pin.map(|(_, key)| key).ok_or_else(unpinned)
    }
}

/// A trust anchor is the one form in which webpki reads any certificate. It gives the key without
/// the DER sequence around it.
fn public_key(
    certificate: &CertificateDer<'_>,
) -> Result<SubjectPublicKeyInfoDer<'static>, webpki::Error> {
    const SEQUENCE: u8 = 0x30;
    let key = webpki::anchor_from_trusted_cert(certificate)?.subject_public_key_info;
    let head: &[u8] = match u16::try_from(key.len()).map(u16::to_be_bytes) {
        Ok([0, short @ ..0x80]) => &[SEQUENCE, short],
        Ok([0, low]) => &[SEQUENCE, 0x81, low],
        Ok([high, low]) => &[SEQUENCE, 0x82, high, low],
        Err(_) => return Err(webpki::Error::BadDer),
    };
    Ok([head, &key].concat().into())
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.key_of(shown).map(|_| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = webpki::RawPublicKeyEntity::try_from(self.key_of(shown)?)
            .map_err(|_| CertificateError::BadEncoding)?;
        // In TLS 1.2 a scheme does not name the curve, so it stands for several algorithms.
        let named = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        named
            .flat_map(|(_, algorithms)| *algorithms)
            .find_map(|algorithm| {
                key.verify_signature(*algorithm, message, signed.signature()).ok()
            })
            .map(|()| HandshakeSignatureValid::assertion())
            .ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature_with_raw_key(message, self.key_of(shown)?, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
