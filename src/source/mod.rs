//! Reads code as symbols with forms, and a prompt as a document. No I/O.

mod bindings;
mod change;
mod code;
pub mod diff;
mod document;
mod excerpt;
mod hunk;
pub mod interface;
mod language;
mod lexeme;
mod lines;
mod literal;
mod names;
mod outline;
mod pairing;
mod parse;
mod prompt_edit;
mod sentence;
mod subjects;
mod text;
mod variables;

pub use change::{Change, Extent};
pub use code::{Code, Difference};
pub use document::sentences_of;
pub use hunk::{Hunk, Pair};
pub use lexeme::Lexeme;
pub use names::spelling_of;
pub use outline::{
    Import, Kind, MODULE, Outline, Parameter, Part, Role, Statement, WHOLE_FILE, holder_of, is_telling, is_token_mark,
    leaf_of, mark_of, marks_at,
};
pub use prompt_edit::{Manner, PromptEdit, prompt_edits};
pub use sentence::Word;
pub use text::Text;
pub use variables::Mention;
