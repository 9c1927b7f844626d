//! Does this change to the code meet that edit to the prompt? No I/O. `docs/judge.md` states the rules.

mod ask;
mod denial;
mod description;
mod ending;
mod matching;
mod order;
mod removal;
mod standing;
mod trace;
mod words;
mod work;

pub use ask::{Ask, has_name};
pub use description::{Certainty, describes_file, weigh_all, words_missing};
pub use ending::{Required, Vocabulary, asks_for_the_end_of, ends_a_word_of, singles_out};
pub use matching::{
    Matching, follows, may_record, records, share_a_new_word, share_words, speaks_of_the_rest, touches,
};
pub use order::asks_for_order;
pub use removal::{Exchange, asks_to_remove, asks_to_replace, may_ask_for_more, take_out, takes_away};
pub use standing::Standing;
pub use trace::Trace;
pub use work::Work;
