//! Splits prose and code alike into comparable terms.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::syntax::prose_parts;
use crate::decide::Doc;
use crate::decide::delta::Delta;

/// Words that say nothing about what an edit is for: English glue, and the keywords of common languages.
const GLUE: &str = "a an the and or but if else elif then of to in on at by for from with without as is are was be been it its \
    this that these those not no do does can may must should shall will would also only so than into any all each every when \
    where which while has have use used using via per both either we you they there e g eg ie \
    def fn func function let var const mut pub public private protected static class struct impl self new return \
    import export package end str int float bool string void async await pass";

/// Words that most edits have, and that count for little.
const COMMON: &str = "raise throw error exception value type try except catch result name get set add list dict data \
    input output file path argument arg param parameter call check test code make ensure provide given handle \
    print log message number item key len optional default none null nil true false";

const NUMBERS: &str = "zero one two three four five six seven eight nine ten";

/// A term is a hash with three flags in its lowest bits.
const SEVERAL_WORDS: u64 = 1;
const IS_COMMON: u64 = 2;
const IS_IDENTIFIER: u64 = 4;

/// An identifier such as `max_retries`, or two words that stand next to each other.
pub fn has_several_words(term: u64) -> bool {
    term & SEVERAL_WORDS != 0
}

pub fn is_identifier(term: u64) -> bool {
    term & IS_IDENTIFIER != 0
}

pub fn is_common(term: u64) -> bool {
    term & IS_COMMON != 0
}

fn mix(hash: u64, next: u64) -> u64 {
    (hash.rotate_left(23) ^ next).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn term(hash: u64, flags: u64) -> u64 {
    hash.rotate_left(26) & !(SEVERAL_WORDS | IS_COMMON | IS_IDENTIFIER) | flags
}

/// The start of a word without its ending, so that `validates` meets `validation`.
fn stem(word: &[u8]) -> u64 {
    const STEM_LETTERS: usize = 6;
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

/// Calls `found` with each term of a line. Letters outside ASCII separate words, which keeps the
/// identifiers in a prompt of any script and the stems of accented words.
pub fn for_each_term(line: &[u8], mut found: impl FnMut(u64)) {
    let (listed, mut previous) = (&*LISTED, None);
    for identifier in
        line.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').filter(|identifier| !identifier.is_empty())
    {
        let (mut whole, mut parts, mut all_common) = (0, 0, IS_COMMON);
        for word in split_identifier(identifier) {
            let stem = stem(word);
            (whole, parts) = (mix(whole, stem), parts + 1);
            let (stem, common) = match listed.get(&stem) {
                Some(Listed::Glue) => continue,
                Some(Listed::Common) => (stem, IS_COMMON),
                Some(Listed::Number(digits)) => (*digits, 0),
                None if word.len() == 1 && !word[0].is_ascii_digit() => continue,
                None => (stem, 0),
            };
            all_common &= common;
            found(term(stem, common));
            if let Some((other, other_common)) = previous.replace((stem, common)) {
                found(term(mix(0, stem.wrapping_add(other)), SEVERAL_WORDS | common & other_common));
            }
        }
        if parts > 1 {
            found(term(whole, SEVERAL_WORDS | IS_IDENTIFIER | all_common));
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

/// How many times an edit adds (positive) or removes (negative) each term of its lines.
pub fn balance(delta: &Delta, without_upkeep: bool) -> FxHashMap<u64, i32> {
    let mut balance = FxHashMap::default();
    for ((doc, index), sign) in delta.added().map(|line| (line, 1)).chain(delta.removed().map(|line| (line, -1))) {
        let (line, mut count) = (doc.text(&doc.lines[index]), |term| *balance.entry(term).or_default() += sign);
        match without_upkeep {
            true => prose_parts(line).for_each(|part| for_each_term(part, &mut count)),
            false => for_each_term(line, count),
        }
    }
    balance
}

/// How often each term occurs in a file.
pub fn vocabulary(doc: &Doc) -> &FxHashMap<u64, u32> {
    doc.vocabulary.get_or_init(|| {
        let mut counts = FxHashMap::with_capacity_and_hasher((doc.bytes.len() / 16).min(1 << 15), Default::default());
        doc.texts().for_each(|line| for_each_term(line, |term| *counts.entry(term).or_default() += 1));
        counts
    })
}
