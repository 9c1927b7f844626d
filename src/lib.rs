//! Keeps the prompts and code of a Prompt-Driven Development project in step.
//!
//! Data moves one way: from git and the project, through the ledger and the verdict, to a view or a sync.
//! `docs/architecture.md` maps the modules.
//! The command line is the public interface; this library serves the binary and the maintainers' tools.

pub mod cache;
pub mod ci;
pub mod cli;
pub mod engine;
pub mod environment;
pub mod error;
pub mod files;
pub mod git;
pub mod http;
pub mod id;
pub mod install;
pub mod judge;
pub mod ledger;
pub mod limits;
pub mod llm;
pub mod log;
pub mod path;
pub mod project;
pub mod report;
pub mod source;
pub mod sync;
pub mod terminal;
pub mod text;
pub mod verdict;
