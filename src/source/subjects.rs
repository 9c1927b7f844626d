//! Which names from code a sentence of a prompt is about, by its own words and by what it sits under.

use super::document::{Document, Style};
use super::sentence::{Sentence, Word};

/// A heading of no more words than this is a title, and no instruction.
pub const TITLE_WORDS: usize = 4;
/// In several languages, how the words start that say that a name comes next.
const BEFORE_A_NAME: [&str; 10] =
    ["functi", "funci", "funç", "funkt", "fonct", "функци", "method", "métod", "méthod", "метод"];

/// The names in a sentence. One that it starts with counts too, as in "divide rounds down" and "The function divide".
pub fn names_in(sentence: &Sentence) -> Vec<Word> {
    let mut names = Vec::new();
    for (at, word) in sentence.words.iter().enumerate() {
        let announces = |before: &Word| BEFORE_A_NAME.iter().any(|start| before.text.to_lowercase().starts_with(start));
        if word.is_name() || at == 0 || at <= 2 && announces(&sentence.words[at - 1]) {
            // Korean joins its particles to a name.
            let without_particle = word.text.trim_end_matches(|letter| ('가'..='힣').contains(&letter));
            let text = if without_particle.is_empty() { &word.text } else { without_particle };
            names.push(Word { text: text.to_owned(), ..word.clone() });
        }
    }
    names
}

/// The words of a title, and the names that they spell, as "Retry delay" does `retryDelay` and `retry_delay`.
fn names_in_title(title: &[Word]) -> Vec<Word> {
    let lower: Vec<String> = title.iter().map(|word| word.text.to_lowercase()).collect();
    let capitalised = |word: &String| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    let rest: String = lower.iter().skip(1).map(capitalised).collect();
    let spellings = lower
        .first()
        .filter(|_| title.len() > 1)
        .into_iter()
        .flat_map(|first| [lower.join("_"), format!("{first}{rest}"), format!("{}{rest}", capitalised(first))]);
    title.iter().cloned().chain(spellings.map(|text| Word { text, is_quoted: false, is_call: false })).collect()
}

/// The names in the blocks that hold this one, up to the first that names a function.
pub fn inherited_subjects(document: &Document, block: usize) -> Vec<Word> {
    let mut subjects: Vec<Word> = Vec::new();
    for holder in document.holders(block) {
        let sentences = document.sentences(holder);
        let is_title = sentences.len() == 1 && sentences[0].words.len() <= TITLE_WORDS;
        // A paragraph is about its list only if it leads up to it.
        if document.blocks[holder].style == Style::Paragraph
            && !is_title
            && !document.text(holder).ends_with(':')
            && !document.text(holder).contains('(')
        {
            continue;
        }
        if let Some(first) = sentences.first() {
            subjects.extend(names_in(first));
            subjects.extend(if is_title { names_in_title(&first.words) } else { Vec::new() });
        }
        if subjects.iter().any(|subject| subject.is_call) {
            break;
        }
    }
    subjects
}

/// The nearest block above this one that starts with a name, and that name.
pub fn topic_holder(document: &Document, block: usize) -> Option<(usize, Word)> {
    let is_item =
        |holder: &usize| document.blocks[*holder].style != Style::Paragraph || document.text(*holder).ends_with(':');
    document.holders(block).filter(is_item).find_map(|holder| {
        let first = document.sentences(holder).into_iter().next()?.words.into_iter().next()?;
        first.is_name().then_some((holder, first))
    })
}
