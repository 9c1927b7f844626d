//! A language model's second opinion on units whose prompt and code both changed.
//!
//! It is optional. Whatever goes wrong here, the offline verdict stands and the plan says why.

mod client;
mod opinion;
mod provider;
mod review;
mod settings;

pub use client::Client;
pub use opinion::question;
pub use review::{Caller, Case, opinions};
pub use settings::Settings;
