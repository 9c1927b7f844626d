//! What an edit to a prompt says, sentence by sentence, and where in the document it says it.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::diff::{self, Replacement, hash};
use super::document::{Document, Style};
use super::interface;
use super::sentence::{self, Sentence, Word};
use super::subjects::{TITLE_WORDS, inherited_subjects, names_in, topic_holder};

/// From this likeness on, a new sentence is an old one reworded.
const REWORDED_FROM: f32 = 0.5;
/// How far from its place a sentence's earlier wording is looked for.
const REACH: usize = 100;
const LONG_PASSAGE_WORDS: usize = 45;
const LONG_SENTENCE_WORDS: usize = 20;
/// A sentence that starts with one of these is about what the one before it is about.
const PRONOUNS: [&str; 5] = ["It", "Its", "This", "They", "These"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PromptEdit {
    pub manner: Manner,
    /// The keys of the sentence before and after; 0 for none.
    pub sentences: (u64, u64),
    pub line: u32,
    /// The sentence's words as they are now, or as they were if it is gone.
    pub words: Vec<Word>,
    pub added: Vec<Word>,
    pub removed: Vec<Word>,
    /// The names that it, or the item or heading that it sits under, gives to what it is about.
    pub subjects: Vec<Word>,
    /// The name that it starts with, or else the nearest line or item that it continues or sits under.
    pub topic: Option<Word>,
    /// It is one sentence of a long item or passage, and not a line of its own.
    pub is_in_long_passage: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Manner {
    Added,
    Reworded,
    Removed,
    /// A numbered step took another place in its list, or a line went to another function.
    Moved,
    /// An entry of the interface block.
    Declared,
}

impl PromptEdit {
    /// Long prose explains as much as it demands, so its words show little.
    pub fn is_prose(&self) -> bool {
        self.words.len() > LONG_SENTENCE_WORDS || self.is_in_long_passage
    }
}

/// A sentence that only one version has.
struct Found {
    sentence: Sentence,
    subjects: Vec<Word>,
    topic: Option<Word>,
    /// A hash of the block that holds its own.
    holder: u64,
    is_in_long_passage: bool,
}

/// The edits that may ask for something. Wrapping, markup, spelling, metadata and the order of bullets are left out.
pub fn prompt_edits(old: &str, new: &str) -> Vec<PromptEdit> {
    if old == new {
        return Vec::new();
    }
    let documents = [Document::new(old), Document::new(new)];
    let keys =
        documents.each_ref().map(|document| Vec::from_iter((0..document.blocks.len()).map(|at| document.key(at))));
    let [old_blocks, new_blocks] = unshared(&keys[0], &keys[1]);
    let [removed, added] = [(0, old_blocks), (1, new_blocks)]
        .map(|(side, blocks)| Vec::from_iter(blocks.into_iter().flat_map(|block| read(&documents[side], block))));
    let mut edits = Vec::new();
    // Making lines into bullets moves the ends of sentences and no word.
    if !all_words(&removed).eq(all_words(&added)) {
        let [old_keys, new_keys] =
            [&removed, &added].map(|side| Vec::from_iter(side.iter().map(|found| found.sentence.key)));
        let [old_only, new_only] = unshared(&old_keys, &new_keys);
        let removed: Vec<&Found> = old_only.into_iter().map(|at| &removed[at]).collect();
        let added: Vec<&Found> = new_only.into_iter().map(|at| &added[at]).collect();
        edits = pair_up(&removed, &added);
    }
    for block in moved_blocks(&documents, &keys) {
        if let Some(found) = read(&documents[1], block).into_iter().next() {
            let key = found.sentence.key;
            edits.push(PromptEdit { manner: Manner::Moved, sentences: (key, key), ..whole(&found) });
        }
    }
    edits.extend(declarations(old, new));
    edits
}

fn all_words(found: &[Found]) -> impl Iterator<Item = &str> {
    found.iter().flat_map(|found| &found.sentence.words).map(Word::key)
}

/// The positions of the keys that each list has more often than the other.
fn unshared(old: &[u64], new: &[u64]) -> [Vec<usize>; 2] {
    let mut balance: FxHashMap<u64, i32> = FxHashMap::default();
    let replacements = diff::replacements(old.iter(), new.iter());
    for Replacement { old: removed, new: added } in &replacements {
        old[removed.clone()].iter().for_each(|key| *balance.entry(*key).or_default() -= 1);
        new[added.clone()].iter().for_each(|key| *balance.entry(*key).or_default() += 1);
    }
    let mut positions = [Vec::new(), Vec::new()];
    for Replacement { old: removed, new: added } in replacements {
        for (side, keys, range, sign) in [(0, old, removed, -1), (1, new, added, 1)] {
            for at in range {
                if let Some(left) = balance.get_mut(&keys[at]).filter(|left| **left * sign > 0) {
                    *left -= sign;
                    positions[side].push(at);
                }
            }
        }
    }
    positions
}

fn read(document: &Document, block: usize) -> Vec<Found> {
    let style = document.blocks[block].style;
    let sentences = document.sentences(block);
    let is_title = |title: &Sentence| title.words.len() <= TITLE_WORDS && !title.words.iter().any(Word::is_name);
    let is_instruction = document.text(block).ends_with('.');
    if style == Style::Tag && !document.text(block).contains('=')
        || document.only_leads_to_an_include(block)
        || style == Style::Heading && !is_instruction && sentences.len() == 1 && is_title(&sentences[0])
    {
        return Vec::new();
    }
    let inherited = inherited_subjects(document, block);
    let inherited_topic = topic_holder(document, block).map(|(_, name)| name);
    let holder = document.blocks[block].parent.map_or(0, |parent| document.key(parent));
    let lengths = || sentences.iter().map(|sentence| sentence.words.len());
    let is_long = lengths().sum::<usize>() > LONG_PASSAGE_WORDS
        || sentences.len() > 1 && lengths().any(|length| length > LONG_SENTENCE_WORDS);
    let runs_on: Vec<bool> = sentences.iter().map(|sentence| sentence.runs_on).collect();
    let (mut found, mut lead) = (Vec::new(), Vec::new());
    for (at, sentence) in sentences.into_iter().enumerate() {
        let mut subjects: Vec<Word> = names_in(&sentence);
        // An item is about one thing. In a paragraph, a new line may start on another.
        let refers_back = PRONOUNS.contains(&sentence.words[0].text.as_str());
        let stands_alone = style == Style::Paragraph && !sentence.runs_on && !refers_back;
        if at == 0 || stands_alone || style == Style::Paragraph && sentence.words[0].is_call {
            lead.clone_from(&subjects);
        } else {
            subjects.extend(lead.iter().cloned());
        }
        // An item that starts by naming a function is about that one, whatever list it stands in.
        if !lead.first().is_some_and(|first: &Word| first.is_call) {
            subjects.extend(inherited.iter().cloned());
        }
        let topic = lead.first().filter(|first| first.is_name()).or(inherited_topic.as_ref()).cloned();
        let shares_a_line = sentence.runs_on || runs_on.get(at + 1) == Some(&true);
        let is_in_long_passage = is_long && (style != Style::Paragraph || shares_a_line);
        found.push(Found { sentence, subjects, topic, holder, is_in_long_passage });
    }
    found
}

fn whole(found: &Found) -> PromptEdit {
    PromptEdit {
        manner: Manner::Added,
        sentences: (0, found.sentence.key),
        line: found.sentence.line,
        words: found.sentence.words.clone(),
        added: found.sentence.words.clone(),
        removed: Vec::new(),
        subjects: found.subjects.clone(),
        topic: found.topic.clone(),
        is_in_long_passage: found.is_in_long_passage,
    }
}

/// Matches each new sentence with the old one that it rewords, if any.
fn pair_up(removed: &[&Found], added: &[&Found]) -> Vec<PromptEdit> {
    let sorted_words = |found: &&Found| {
        let mut words: Vec<u64> = found.sentence.words.iter().map(|word| hash(word.key().to_lowercase())).collect();
        words.sort_unstable();
        words
    };
    let old_words: Vec<_> = removed.iter().map(sorted_words).collect();
    let mut candidates = Vec::new();
    for (to, found) in added.iter().enumerate() {
        let (words, middle) = (sorted_words(found), to * removed.len() / added.len());
        for from in middle.saturating_sub(REACH)..removed.len().min(middle + REACH) {
            let likeness = diff::likeness(&old_words[from], &words);
            let takes_its_place =
                removed[from].holder == found.holder && removed[from].sentence.line == found.sentence.line;
            if likeness >= REWORDED_FROM || takes_its_place {
                candidates.push((likeness, from, to));
            }
        }
    }
    candidates.sort_by(|left, right| right.0.total_cmp(&left.0));
    let (mut origins, mut is_taken) = (vec![None; added.len()], vec![false; removed.len()]);
    for (_, from, to) in candidates {
        if origins[to].is_none() && !is_taken[from] {
            (origins[to], is_taken[from]) = (Some(from), true);
        }
    }

    let mut edits = Vec::new();
    for (found, origin) in added.iter().zip(origins) {
        match origin {
            Some(from) => edits.extend(reworded(&removed[from].sentence, whole(found))),
            None => edits.push(whole(found)),
        }
    }
    for (found, _) in removed.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken) {
        edits.push(gone(whole(found)));
    }
    edits
}

fn gone(edit: PromptEdit) -> PromptEdit {
    let sentences = (edit.sentences.1, 0);
    PromptEdit { manner: Manner::Removed, sentences, added: Vec::new(), removed: edit.added, ..edit }
}

/// `None` if only spelling differs.
fn reworded(old: &Sentence, new: PromptEdit) -> Option<PromptEdit> {
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for replacement in diff::replacements(old.words.iter().map(Word::key), new.words.iter().map(Word::key)) {
        let (before, after) = (&old.words[replacement.old], &new.words[replacement.new]);
        let is_spelling = sentence::differ_in_spelling(before, after, &old.words);
        if !is_spelling {
            removed.extend_from_slice(before);
            added.extend_from_slice(after);
        }
    }
    let sentences = (old.key, new.sentences.1);
    (!removed.is_empty() || !added.is_empty()).then_some(PromptEdit {
        manner: Manner::Reworded,
        sentences,
        added,
        removed,
        ..new
    })
}

/// The blocks of the new version that both versions have, but in another numbered order, under another function, or
/// under a title that says the opposite.
fn moved_blocks(documents: &[Document; 2], keys: &[Vec<u64>; 2]) -> Vec<usize> {
    let [old, new] = keys.each_ref().map(|keys| {
        let mut positions: FxHashMap<u64, Option<usize>> = FxHashMap::default();
        for (at, key) in keys.iter().enumerate() {
            positions.entry(*key).and_modify(|position| *position = None).or_insert(Some(at));
        }
        positions
    });
    let function_of = |side: usize, block: usize| {
        let document = &documents[side];
        let names_a_function = |holder: &usize| {
            let starts_with_a_call = |first: &Sentence| first.words.iter().take(TITLE_WORDS).any(|word| word.is_call);
            document.text(*holder).contains('(') && document.sentences(*holder).first().is_some_and(starts_with_a_call)
        };
        let holder =
            document.holders(block).find(names_a_function).or_else(|| Some(topic_holder(document, block)?.0))?;
        Some(keys[side][holder])
    };
    let (mut moved, mut last_step) = (Vec::new(), FxHashMap::default());
    for (now, key) in keys[1].iter().enumerate() {
        let (Some(Some(before)), Some(Some(_))) = (old.get(key), new.get(key)) else { continue };
        let (was, is) = (&documents[0].blocks[*before], &documents[1].blocks[now]);
        let is_step = was.style == Style::Numbered && is.style == Style::Numbered;
        let is_out_of_order =
            is_step && last_step.insert((was.parent, is.parent), *before).is_some_and(|last| last > *before);
        let has_other_holder = was.parent.map(|at| keys[0][at]) != is.parent.map(|at| keys[1][at]);
        let is_another = |(from, to): (u64, u64)| from != to && new.contains_key(&from) && old.contains_key(&to);
        let changes_function =
            has_other_holder && function_of(0, *before).zip(function_of(1, now)).is_some_and(is_another);
        let changes_sign =
            has_other_holder && is_under_a_negative(&documents[0], *before) != is_under_a_negative(&documents[1], now);
        if is_out_of_order || changes_function || changes_sign {
            moved.push(now);
        }
    }
    moved
}

fn is_under_a_negative(document: &Document, block: usize) -> bool {
    document.holders(block).any(|holder| {
        matches!(&document.sentences(holder)[..], [title] if title.words.len() <= TITLE_WORDS && title.is_negative())
    })
}

/// The entries of the interface block that differ.
fn declarations(old: &str, new: &str) -> Vec<PromptEdit> {
    if interface::block(old) == interface::block(new) {
        return Vec::new();
    }
    let (old, new) = (interface::declared(old), interface::declared(new));
    let as_sentence = |declared: &interface::Declared| {
        let words: Vec<Word> =
            sentence::split(&declared.text, 1).into_iter().flat_map(|sentence| sentence.words).collect();
        Sentence { key: hash(&declared.text), words, line: declared.line, runs_on: false }
    };
    let as_edit = |declared: &interface::Declared| {
        let name = Word { text: declared.name.clone(), is_quoted: true, is_call: true };
        whole(&Found {
            sentence: as_sentence(declared),
            subjects: vec![name],
            topic: None,
            holder: 0,
            is_in_long_passage: false,
        })
    };
    let earlier: FxHashMap<&str, _> = old.iter().map(|declared| (declared.name.as_str(), declared)).collect();
    let mut edits = Vec::new();
    for declared in &new {
        match earlier.get(declared.name.as_str()) {
            Some(earlier) if earlier.text == declared.text => {}
            Some(earlier) => edits.extend(reworded(&as_sentence(earlier), as_edit(declared))),
            None => edits.push(as_edit(declared)),
        }
    }
    let names: FxHashSet<&str> = new.iter().map(|declared| declared.name.as_str()).collect();
    edits.extend(
        old.iter().filter(|declared| !names.contains(declared.name.as_str())).map(|declared| gone(as_edit(declared))),
    );
    edits.iter_mut().for_each(|edit| edit.manner = Manner::Declared);
    edits
}
