//! One bounded HTTP request. Redirects are not followed, so a key goes only where it was meant to.

use std::time::Duration;

use serde_json::Value;
use ureq::http::{HeaderMap, Request, Uri};

use super::{proxy, tls};
use crate::error::{Cause, Error, Result};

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

fn agent_for(address: &Uri, bounds: Bounds) -> Result<ureq::Agent> {
    let config = ureq::Agent::config_builder()
        .timeout_global(Some(bounds.time))
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(proxy::for_address(address)?)
        .tls_config(tls::config())
        .user_agent(concat!("pdd-hook/", env!("CARGO_PKG_VERSION")));
    Ok(config.build().new_agent())
}

fn is_about_a_certificate(error: &ureq::Error) -> bool {
    let ureq::Error::Io(error) = error else { return false };
    let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
    matches!(cause, Some(rustls::Error::InvalidCertificate(_)))
}

fn describe(error: ureq::Error) -> Error {
    match error {
        ureq::Error::Timeout(_) => Error::new("no answer in time"),
        ureq::Error::BodyExceedsLimit(limit) => Error::new(format!("the answer is larger than {} KiB", limit >> 10)),
        ureq::Error::BadUri(_) => Error::new("the address is not valid"),
        _ if is_about_a_certificate(&error) => Error::new(format!(
            "the server is not trusted ({error}); a private authority belongs in the system's store or in SSL_CERT_FILE"
        )),
        _ => Error::new(format!("no answer: {error}")).because(Cause::Unavailable),
    }
}

/// An error never quotes the address or a header, either of which may hold a secret.
pub fn send(
    method: &str,
    url: &str,
    headers: &[(&str, String)],
    body: Option<&Value>,
    bounds: Bounds,
) -> Result<Reply> {
    let address: Uri = url.parse().map_err(|_| Error::new("the address is not valid"))?;
    let agent = agent_for(&address, bounds)?;
    let request = Request::builder().method(method).uri(address).header("content-type", "application/json");
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
    let invalid = |_| Error::new("the address or the key is not valid in a request");
    let response = match body {
        Some(body) => agent.run(request.body(body.to_string()).map_err(invalid)?),
        None => agent.run(request.body(()).map_err(invalid)?),
    };
    let (head, mut body) = response.map_err(describe)?.into_parts();
    let body = body.with_config().limit(bounds.body_bytes).read_to_vec().map_err(describe)?;
    Ok(Reply {
        status: head.status.as_u16(),
        headers: head.headers,
        json: serde_json::from_slice(&body).unwrap_or_default(),
    })
}
