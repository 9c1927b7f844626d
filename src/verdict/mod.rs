//! A ledger to a status and operations: the only planner. No I/O.

pub mod order;
pub mod plan;
