//! The words of a prompt, in any script, without wrapping and markup.

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use super::diff::hash;
use crate::text;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Word {
    pub text: String,
    /// It stands in backticks or quotes.
    pub is_quoted: bool,
    /// A bracket follows at once, as in `names()`.
    pub is_call: bool,
}

pub struct Sentence {
    pub words: Vec<Word>,
    /// A hash of the words.
    pub key: u64,
    pub line: u32,
    /// It starts on the line on which the one before it ends, or on a line that is indented further.
    pub runs_on: bool,
}

impl Sentence {
    /// Whether it plainly demands something of a name from code, as in "Add `tax()`" and "`rate` must round".
    pub fn orders_code(&self) -> bool {
        let starts_an_order = matches!(self.words[0].key(), "Add" | "Define" | "Implement" | "Write" | "Create");
        let has_a_duty =
            self.words[0].is_name() && self.words.iter().any(|word| matches!(word.key(), "must" | "should"));
        has_a_duty || starts_an_order && self.words.iter().any(Word::is_name)
    }

    /// Whether it is a title such as "Do not" or "Out of scope".
    pub fn is_negative(&self) -> bool {
        let is_negative = |word: &Word| {
            let word = word.key().to_lowercase();
            matches!(&*word, "not" | "never" | "avoid" | "don't" | "dont" | "non" | "out" | "forbidden")
        };
        self.words.iter().any(is_negative)
    }
}

impl Word {
    /// What is compared. Underscores around a word may be emphasis.
    pub fn key(&self) -> &str {
        self.text.trim_matches('_')
    }

    /// Whether its spelling alone shows that it is a name from code, as with `max_size` and `TypeError`.
    pub fn is_identifier(&self) -> bool {
        let key = self.key();
        let has_inner_capital = key.chars().skip(1).any(char::is_uppercase) && key.chars().any(char::is_lowercase);
        let is_plural_acronym = key.strip_suffix('s').is_some_and(|stem| stem.chars().all(char::is_uppercase));
        key.starts_with(char::is_alphabetic) && (key.contains('_') || has_inner_capital && !is_plural_acronym)
    }

    pub fn is_name(&self) -> bool {
        self.key().starts_with(char::is_alphabetic) && (self.is_call || self.is_quoted || self.is_identifier())
    }

    /// Whether `new` is this word with a slip of the keyboard mended, as against another word.
    fn is_misspelling_of(&self, new: &Self) -> bool {
        if self.is_name() || new.is_name() || !self.text.chars().chain(new.text.chars()).all(char::is_alphabetic) {
            return false;
        }
        let (old, new) = (self.text.to_lowercase(), new.text.to_lowercase());
        if strsim::osa_distance(&old, &new) != 1 {
            return old == new;
        } else if matches!((&*old, &*new), ("a", "an") | ("an", "a")) {
            return true;
        }
        let (old, new): (Vec<char>, Vec<char>) = (old.chars().collect(), new.chars().collect());
        let at = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let shortest = old.len().min(new.len());
        // A word's first and last letters, and its consonants, tend to carry its meaning.
        let is_inner = at > 0 && at + 1 < old.len().max(new.len()) && shortest >= 5;
        if old.len() != new.len() {
            let longer = if old.len() > new.len() { &old } else { &new };
            let is_doubled = at > 0 && longer[at] == longer[at - 1] && longer[at] != 's';
            let is_silent = longer[at] == 'e' && at + 1 < longer.len() && at > 1;
            return is_inner || shortest >= 4 && (is_doubled || is_silent);
        }
        let is_swap = old.get(at + 1) != new.get(at + 1);
        let sounds_alike =
            ["aeiouy", "sz"].iter().any(|letters| letters.contains(old[at]) && letters.contains(new[at]));
        is_swap && shortest >= 3 || is_inner && shortest >= 7 && sounds_alike
    }
}

/// Whether some words of `sentence` give way to others only to mend a slip, a hyphen or a word that came twice.
pub(super) fn differ_in_spelling(old: &[Word], new: &[Word], sentence: &[Word]) -> bool {
    let is_plain =
        |word: &Word| !word.is_name() && word.text.chars().all(|letter| letter.is_alphabetic() || letter == '-');
    let letters = |words: &[Word]| words.iter().map(|word| word.text.trim_matches('-')).collect::<String>();
    let spelled_out = |words: &[Word]| {
        letters(words).to_lowercase().replace('’', "'").replace("can't", "cannot").replace("n't", "not")
    };
    match (old, new) {
        _ if old.iter().chain(new).any(|word| word.text.ends_with("'t") || word.text.ends_with("’t")) => {
            spelled_out(old) == spelled_out(new)
        }
        ([extra], []) => is_plain(extra) && sentence.array_windows().any(|[one, next]| one == extra && next == extra),
        _ if old.len() == new.len() => old.iter().zip(new).all(|(old, new)| old.is_misspelling_of(new)),
        _ => old.iter().chain(new).all(is_plain) && !letters(old).is_empty() && letters(old) == letters(new),
    }
}

/// The sentences of one paragraph or list item, which starts on `line`.
pub fn split(block: &str, mut line: u32) -> Vec<Sentence> {
    let block = text::composed(block);
    let mut sentences: Vec<Sentence> = Vec::new();
    let (mut is_open, mut runs_on, mut quote) = (false, false, None);
    for (at, piece) in block.split_word_bound_indices() {
        let (before, after) = (&block[..at], &block[at + piece.len()..]);
        if piece.trim().is_empty() {
            if piece.contains('\n') {
                line += 1;
                runs_on = after.starts_with([' ', '\t']);
            }
            continue;
        }
        let is_spaced_before = before.is_empty() || before.ends_with(char::is_whitespace);
        let is_spaced_after = after.trim_start_matches(['*', '_', '`']).chars().next().is_none_or(char::is_whitespace);
        // A mark in quotes of its own is content, as in "separate them with `,`".
        let is_content = quote.is_some_and(|quote| before.ends_with(quote) && after.starts_with(quote));
        let is_markup = match piece {
            "`" | "\"" | "'" | "“" | "”" | "‘" | "’" => {
                let opens = quote.is_none() && !before.ends_with(char::is_alphanumeric);
                let closing = match piece {
                    "“" => "”",
                    "‘" => "’",
                    mark => mark,
                };
                quote = if opens { Some(closing) } else { quote.filter(|quote| *quote != piece) };
                true
            }
            _ if is_content => false,
            "%" => before.ends_with('\n'),
            "." | "!" | "?" if is_spaced_after => {
                (is_open, quote) = (false, quote.filter(|quote| *quote == "`"));
                true
            }
            "。" | "！" | "？" | "।" => {
                is_open = false;
                true
            }
            "," | ";" | ":" => is_spaced_after,
            "、" | "，" | "：" | "；" | "–" | "—" | "|" if quote.is_none() => true,
            "-" => is_spaced_before && is_spaced_after && quote.is_none() && !is_between_operands(before, after),
            "*" => quote.is_none() && !is_between_operands(before, after),
            _ => piece.chars().all(|mark| mark == '_'),
        };
        if is_markup {
            continue;
        }
        if !std::mem::replace(&mut is_open, true) {
            sentences.push(Sentence { words: Vec::new(), key: 0, line, runs_on });
        }
        runs_on = true;
        // "file(s)" is no call.
        let is_call = after.starts_with('(') && !after.starts_with("(s) ");
        let word = Word { text: piece.to_owned(), is_quoted: quote.is_some(), is_call };
        if let Some(sentence) = sentences.last_mut() {
            sentence.key = hash((sentence.key, word.key()));
            sentence.words.push(word);
        }
    }
    sentences
}

/// Whether a mark stands between two short terms, as in `a * b` and `n - 1`, with the same spacing on both sides.
fn is_between_operands(before: &str, after: &str) -> bool {
    let is_operand = |letter: char| letter.is_alphanumeric() || "()".contains(letter);
    before.ends_with(' ') == after.starts_with(' ')
        && before.trim_end().ends_with(is_operand)
        && after.trim_start().starts_with(is_operand)
        && after.trim_start().split(|letter: char| !letter.is_alphabetic()).next().is_some_and(|word| word.len() <= 2)
}
