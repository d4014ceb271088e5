//! Certificates, made afresh in a temporary folder.

use std::fs;
use std::path::PathBuf;

use farcall::tls::{ClientTls, ServerTls};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

pub(crate) struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    folder: TempDir,
    pub(crate) file: PathBuf,
}

/// The files of one certificate.
pub(crate) struct Issued {
    pub(crate) chain: PathBuf,
    pub(crate) key: PathBuf,
    pub(crate) der: Vec<u8>,
}

impl Authority {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, folder.path().to_str().unwrap());
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let file = folder.path().join("ca.pem");
        fs::write(&file, issuer.pem()).unwrap();
        Self { issuer, folder, file }
    }

    /// Issuing for a name again replaces its files, as a renewal does.
    pub(crate) fn issue(&self, name: &str) -> Issued {
        let pair = KeyPair::generate().unwrap();
        let params = CertificateParams::new([name.to_owned()]).unwrap();
        let certificate = params.signed_by(&pair, &self.issuer).unwrap();
        let [chain, key] =
            ["pem", "key"].map(|end| self.folder.path().join(format!("{name}.{end}")));
        fs::write(&chain, certificate.pem()).unwrap();
        fs::write(&key, pair.serialize_pem()).unwrap();
        Issued { chain, key, der: certificate.der().to_vec() }
    }

    pub(crate) fn trusted(&self) -> ClientTls {
        ClientTls::from_ca_file(&self.file).unwrap()
    }
}

impl Issued {
    pub(crate) fn server(&self) -> ServerTls {
        ServerTls::from_pem_files(&self.chain, &self.key).unwrap()
    }
}
