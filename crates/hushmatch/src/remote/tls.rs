//! Whom a client trusts.

use std::path::Path;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio_rustls::TlsConnector;

use crate::{Error, Result};

/// The algorithms behind all of this library's TLS.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with only a C compiler")]
pub fn tls_provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The certificates in a PEM file, of which there must be at least one.
pub fn read_certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let certificates: Vec<_> = CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect)
        .map_err(Error::storage("read", file.display()))?;
    if certificates.is_empty() {
        return Err(Error::Input(format!("{} holds no PEM certificate", file.display())));
    }
    Ok(certificates)
}

/// Trusts the certificates in the file `ca`, or else the system's.
pub fn connector(ca: Option<&Path>) -> Result<TlsConnector> {
    let trusted = match ca {
        Some(file) => read_certificates(file)?,
        None => rustls_native_certs::load_native_certs().certs,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(trusted);
    let config = ClientConfig::builder_with_provider(tls_provider())
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions")
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(Arc::new(config).into())
}

/// What to say about a failed handshake.
pub fn explain(error: std::io::Error) -> String {
    use rustls::{CertificateError, Error::*};
    match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(InvalidCertificate(CertificateError::UnknownIssuer)) => {
            "its certificate is not trusted: for a private CA, name the CA's PEM file in HUSHMATCH_CA".into()
        }
        Some(InvalidMessage(_)) => "it does not speak TLS: is its URL http://?".into(),
        _ => error.to_string(),
    }
}
