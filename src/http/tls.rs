//! Whose certificates are trusted.

use std::sync::{Arc, LazyLock};

use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// Those in `SSL_CERT_FILE` and `SSL_CERT_DIR` if either is set, else the system's. Read on the first request.
static ROOTS: LazyLock<RootCerts> = LazyLock::new(|| {
    let found = rustls_native_certs::load_native_certs().certs;
    // A slim container has no store.
    if found.is_empty() {
        return RootCerts::WebPki;
    }
    found.iter().map(|certificate| Certificate::from_der(certificate).to_owned()).into()
});

pub(super) fn config() -> TlsConfig {
    #[expect(deprecated, reason = "the other provider is a large C build, and the Action may have to compile this")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(ROOTS.clone()).build()
}
