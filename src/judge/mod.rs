//! Does this change to the code meet that edit to the prompt? No I/O. `docs/judge.md` states the rules.

mod ask;
mod denial;
mod description;
mod matching;
mod removal;
mod words;
mod work;

pub use ask::{Ask, has_name};
pub use description::{Certainty, describes_file, weigh_all, words_missing};
pub use matching::{Matching, follows, may_record, records, share_a_word, share_words};
pub use removal::{Exchange, asks_to_remove, asks_to_replace, takes_away};
pub use work::Work;
