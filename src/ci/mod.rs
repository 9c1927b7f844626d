//! GitHub Actions and GitLab CI: from the event to a base, and from the plan to outputs and a comment.

pub mod comment;
mod fetch;
pub mod github;
mod gitlab;
mod job;
pub mod outputs;
mod service;

pub use job::Job;
pub use service::Service;
