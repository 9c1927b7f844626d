//! Hand edits, requests and their fates, and the one function that takes them through a step of history. No I/O.

mod advance;
mod drops;
mod entries;
mod losses;
mod marks;
mod merge;
mod net;
mod place;
mod redirection;
mod retirement;
mod reworks;
mod stamp;
mod stead;
mod step;
#[cfg(test)]
mod tests;
mod whereabouts;

pub use advance::{Need, advance};
pub use drops::{Drop, Proof, drops, echoed_removals};
pub use entries::{Basis, Fate, Guard, HandEdit, Ledger, Loss, Presence, Request, Retirement, SyncPoint};
pub use merge::{Side, merge, own_part};
pub use place::{How, Place};
pub use stamp::{Stamp, Writer};
pub use stead::is_another_case;
pub use step::{Arrival, Step};
