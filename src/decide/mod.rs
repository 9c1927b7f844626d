//! Facts in, verdict out. Nothing here does I/O: file versions come through [`Docs`].

pub mod delta;
pub mod doc;
pub mod fold;
pub mod judge;
pub mod loss;
pub mod state;
pub mod undo;
pub mod verdict;

pub use doc::{Doc, Docs};
