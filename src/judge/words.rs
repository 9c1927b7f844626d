//! Splits prose and code alike into comparable terms.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use unicode_segmentation::UnicodeSegmentation;

use crate::source::diff::hash;

/// Words that say nothing about what an edit is for: English glue, and the keywords of common languages.
const GLUE: &str = "a an the and or but if else elif then of to in on at by for from with without as is are was be been it its \
    this that these those not no do does can may must should shall will would also only so than into any all each every when \
    where which while has have use used using via per both either we you they there e g eg ie \
    unless otherwise always such them their whether what how \
    def fn func function let var const mut pub public private protected static class struct impl self new return \
    import export package end str int float bool string void async await pass";

/// Words that most edits have, and that count for little.
const COMMON: &str = "raise throw error exception value type try except catch result name get set add list dict data \
    input output file path argument arg param parameter call check test code make ensure provide given handle \
    print log message number item key len optional default none null nil true false";

const STEM_LETTERS: usize = 6;

const NUMBERS: &str = "zero one two three four five six seven eight nine ten";

/// A word, an identifier or two neighbouring words: a hash with three flags in its lowest bits.
pub type Term = u64;

const SEVERAL_WORDS: u64 = 1;
const IS_COMMON: u64 = 2;
const IS_IDENTIFIER: u64 = 4;

/// An identifier such as `max_retries`, or two words that stand next to each other.
fn has_several_words(term: Term) -> bool {
    term & SEVERAL_WORDS != 0
}

pub fn is_identifier(term: Term) -> bool {
    term & IS_IDENTIFIER != 0
}

pub fn is_pair(term: Term) -> bool {
    has_several_words(term) && !is_identifier(term)
}

/// How much it shows that two texts share this term.
pub fn weight(term: Term) -> f32 {
    match (is_identifier(term), is_pair(term), term & IS_COMMON != 0) {
        (true, _, false) => 1.5,
        (true, _, true) => 0.4,
        (_, true, false) => 0.5,
        (_, true, true) => 0.05,
        (.., false) => 1.0,
        (.., true) => 0.1,
    }
}

pub fn total_weight<'a>(terms: impl Iterator<Item = &'a Term>) -> f32 {
    terms.map(|term| weight(*term)).sum()
}

fn mix(hash: u64, next: u64) -> u64 {
    (hash.rotate_left(23) ^ next).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn term(hash: u64, flags: u64) -> u64 {
    hash.rotate_left(26) & !(SEVERAL_WORDS | IS_COMMON | IS_IDENTIFIER) | flags
}

/// The start of a word without its ending, so that `validates` meets `validation`.
fn stem(word: &[u8]) -> u64 {
    let mut length = word.len();
    let mut strip = |ending: &[u8], least: usize| {
        let fits = length >= ending.len() + least && word[length - ending.len()..length].eq_ignore_ascii_case(ending);
        length -= if fits { ending.len() } else { 0 };
        fits
    };
    if word[0].is_ascii_digit() {
        return word.iter().fold(1, |hash, digit| mix(hash, u64::from(*digit)));
    }
    if word.len() > 3 {
        strip(b"s", 3);
        let _ = strip(b"ing", 3)
            || strip(b"ion", 4)
            || strip(b"ied", 3)
            || strip(b"ed", 3)
            || strip(b"ie", 3)
            || strip(b"e", 3)
            || strip(b"y", 3);
    }
    if length > 3 && word[length - 1] == word[length - 2] {
        length -= 1;
    }
    mix(0, word[..length.min(STEM_LETTERS)].iter().fold(0, |letters, letter| letters << 8 | u64::from(letter | 0x20)))
}

#[derive(Clone, Copy)]
enum Listed {
    Glue,
    Common,
    /// Counts as the digits with this stem.
    Number(u64),
}

static LISTED: LazyLock<FxHashMap<u64, Listed>> = LazyLock::new(|| {
    let stems = |list: &'static str| list.split(' ').map(|word| stem(word.as_bytes()));
    let numbers = stems(NUMBERS)
        .zip(0..)
        .map(|(word, number): (_, u8)| (word, Listed::Number(stem(number.to_string().as_bytes()))));
    stems(COMMON)
        .map(|word| (word, Listed::Common))
        .chain(stems(GLUE).map(|word| (word, Listed::Glue)))
        .chain(numbers)
        .collect()
});

/// Calls `found` with each term of a text in any script.
pub fn for_each_term(text: &str, found: impl FnMut(Term)) {
    let mut reader = Reader { found, previous: None };
    let is_separator = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_';
    for run in text.as_bytes().split(is_separator).filter(|run| !run.is_empty()) {
        if run.is_ascii() {
            reader.identifier(run);
            continue;
        }
        for word in str::from_utf8(run).unwrap_or_default().unicode_words() {
            // Without its accents a word is spelled as an identifier would spell it.
            let plain: String = crate::text::without_accents(word);
            if plain.is_ascii() {
                reader.identifier(plain.as_bytes());
            } else {
                let letters: Vec<char> = plain.to_lowercase().chars().collect();
                let stem = &letters[..letters.len().min(STEM_LETTERS - 1)];
                // One ideograph says little, and its pair with the next says more.
                reader.word(hash(stem), if letters.len() == 1 { IS_COMMON } else { 0 }, letters.len() == 1);
            }
        }
    }
}

struct Reader<F> {
    found: F,
    /// The stem of the last word, and its flag.
    previous: Option<(u64, u64)>,
}

impl<F: FnMut(Term)> Reader<F> {
    fn word(&mut self, stem: u64, common: u64, is_ideograph: bool) {
        (self.found)(term(stem, common));
        if let Some((other, other_common)) = self.previous.replace((stem, common)) {
            let flags = if is_ideograph { 0 } else { SEVERAL_WORDS | common & other_common };
            (self.found)(term(mix(0, stem.wrapping_add(other)), flags));
        }
    }

    fn identifier(&mut self, identifier: &[u8]) {
        let (mut whole, mut parts, mut all_common) = (0, 0, IS_COMMON);
        for word in split_identifier(identifier) {
            let stem = stem(word);
            (whole, parts) = (mix(whole, stem), parts + 1);
            let (stem, common) = match LISTED.get(&stem) {
                Some(Listed::Glue) => continue,
                Some(Listed::Common) => (stem, IS_COMMON),
                Some(Listed::Number(digits)) => (*digits, 0),
                None if word.len() == 1 && !word[0].is_ascii_digit() => continue,
                None => (stem, 0),
            };
            all_common &= common;
            self.word(stem, common, false);
        }
        if parts > 1 {
            (self.found)(term(whole, SEVERAL_WORDS | IS_IDENTIFIER | all_common));
        }
    }
}

/// `parseHTTPReply_v2` is `parse`, `HTTP`, `Reply`, `v`, `2`.
fn split_identifier(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(|byte| *byte != b'_')?..];
        let run =
            |from: usize, class: fn(&u8) -> bool| from + rest[from..].iter().take_while(|byte| class(byte)).count();
        let length = match run(0, u8::is_ascii_uppercase) {
            0 if rest[0].is_ascii_digit() => run(0, u8::is_ascii_digit),
            capitals @ (0 | 1) => run(capitals, u8::is_ascii_lowercase),
            capitals => capitals - usize::from(rest.get(capitals).is_some_and(u8::is_ascii_lowercase)),
        };
        rest.split_off(..length)
    })
}

/// How often each term occurs in some texts.
pub fn count<'a>(texts: impl IntoIterator<Item = &'a str>) -> FxHashMap<Term, u32> {
    let mut counts = FxHashMap::default();
    for text in texts {
        for_each_term(text, |term| *counts.entry(term).or_default() += 1);
    }
    counts
}

/// The terms of some texts, sorted, each once.
pub fn terms<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<Term> {
    let mut terms: Vec<Term> = count(texts).into_keys().collect();
    terms.sort_unstable();
    terms
}

/// The terms that `more` has more often than `fewer`, sorted.
pub fn surplus(more: &FxHashMap<Term, u32>, fewer: &FxHashMap<Term, u32>) -> Vec<Term> {
    let is_surplus = |(term, count): &(&Term, &u32)| fewer.get(term).is_none_or(|other| other < count);
    let mut terms: Vec<Term> = more.iter().filter(is_surplus).map(|(term, _)| *term).collect();
    terms.sort_unstable();
    terms
}

/// The terms of the single words in a name.
pub fn plain_terms(name: &str) -> Vec<Term> {
    terms([name]).into_iter().filter(|term| !has_several_words(*term)).collect()
}
