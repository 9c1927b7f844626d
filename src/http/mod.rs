//! HTTP, for a model's API and GitHub's.

mod proxy;
mod request;
mod tls;

pub use request::{Bounds, Reply, send};
pub use ureq::http::Uri;
