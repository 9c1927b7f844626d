//! The GitHub Action: from the event to a base, and from the plan to outputs and a comment.

pub mod comment;
pub mod event;
pub mod fetch;
pub mod outputs;
