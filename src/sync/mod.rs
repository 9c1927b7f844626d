//! Locks on units.

pub mod lock;
pub mod pdd;
