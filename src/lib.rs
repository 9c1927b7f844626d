//! Keeps the prompts and code of a Prompt-Driven Development project in step.
//!
//! Data moves one way: gather, decide, then render or act. `docs/architecture.md` maps the modules.
//! The command line is the public interface; this library serves the binary and the maintainers' tools.

pub mod cache;
pub mod ci;
pub mod cli;
pub mod decide;
pub mod engine;
pub mod environment;
pub mod error;
pub mod files;
pub mod git;
pub mod http;
pub mod id;
pub mod install;
pub mod limits;
pub mod llm;
pub mod log;
pub mod path;
pub mod project;
pub mod report;
pub mod sync;
pub mod terminal;
pub mod text;
pub mod verdict;
