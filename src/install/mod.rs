//! Hook files: putting ours in place beside existing hooks, and taking them out again.

mod hooks;
mod lfs;
mod managers;
mod script;

pub use hooks::{Found, HOOKS, Hooks, Warning, hide_working_files};
