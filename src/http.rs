//! One bounded HTTP request. Redirects are not followed, so a key goes only where it was meant to.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::error::{Error, Result};

pub struct Reply {
    pub status: u16,
    headers: HeaderMap,
    /// `Null` if the body is not JSON.
    pub json: Value,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

#[derive(Clone, Copy)]
pub struct Bounds {
    pub time: Duration,
    pub body_bytes: u64,
}

/// An error never quotes the address or a header, either of which may hold a secret.
pub fn send(
    method: &str,
    url: &str,
    headers: &[(&str, String)],
    body: Option<&Value>,
    bounds: Bounds,
) -> Result<Reply> {
    #[expect(deprecated, reason = "the other provider is a large C build, and the Action may have to compile this")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
    let config =
        ureq::Agent::config_builder().timeout_global(Some(bounds.time)).http_status_as_error(false).max_redirects(0);
    let agent =
        config.tls_config(tls.build()).user_agent(concat!("pdd-hook/", env!("CARGO_PKG_VERSION"))).build().new_agent();
    let request = Request::builder().method(method).uri(url).header("content-type", "application/json");
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
    let invalid = |_| Error::new("the address or the key is not valid in a request");
    let response = match body {
        Some(body) => agent.run(request.body(body.to_string()).map_err(invalid)?),
        None => agent.run(request.body(()).map_err(invalid)?),
    };
    let describe = |error| match error {
        ureq::Error::Timeout(_) => Error::new("no answer in time"),
        ureq::Error::BodyExceedsLimit(limit) => Error::new(format!("the answer is larger than {} KiB", limit >> 10)),
        ureq::Error::BadUri(_) => Error::new("the address is not valid"),
        other => Error::new(format!("no answer: {other}")).because(crate::error::Cause::Unavailable),
    };
    let (head, mut body) = response.map_err(describe)?.into_parts();
    let body = body.with_config().limit(bounds.body_bytes).read_to_vec().map_err(describe)?;
    Ok(Reply {
        status: head.status.as_u16(),
        headers: head.headers,
        json: serde_json::from_slice(&body).unwrap_or_default(),
    })
}
