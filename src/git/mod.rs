//! Snapshots and history. The only module that knows gix or runs the `git` program.
//!
//! A commit, the index, the working tree and a plain folder all become a tree of content ids.
//! Trees that git has not stored are held in memory, so that one reader and one diff serve all four.

mod ancestry;
mod authors;
mod commit;
mod convert;
mod fetch;
mod filters;
mod history;
mod index;
mod memory;
mod merges;
mod objects;
mod open;
mod packs;
mod program;
mod recent;
mod references;
mod repo;
mod segment;
mod snapshot;
mod store;
mod tree;
mod worktree;

pub use authors::Authors;
pub use commit::Commit;
pub use memory::Removed;
pub use merges::MERGE_DRIVER;
pub use program::{Git, LOCAL_VARIABLES};
pub use repo::Repo;
pub use segment::Mark;
pub use snapshot::{Change, Escape, Snapshot};
pub use tree::{Entry, Kind};
