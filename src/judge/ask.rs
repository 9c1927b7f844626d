//! An edit to a prompt as the judge sees it: weighted terms, and the symbols that it concerns.

use serde::{Deserialize, Serialize};

use super::denial::{self, Deed};
use super::words::{self, Term};
use super::work::Work;
use crate::source::{self, Change, Code, MODULE, Manner, PromptEdit, Statement, WHOLE_FILE, Word};

/// The words that may stand before the name of a function that a sentence asks for.
const LEAD_IN: &str = "add define provide write implement export create also a an the new function";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ask {
    pub edit: PromptEdit,
    pub(super) added: Weighted,
    pub(super) removed: Weighted,
    /// All the terms of its sentence.
    pub(super) sentence: Weighted,
    /// The names from code that it brings into the prompt.
    pub(super) new_names: Vec<Word>,
    /// Its topic is such a name.
    has_new_topic: bool,
    pub is_about_all_functions: bool,
    denied: Vec<Deed>,
}

/// Sorted by term.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Weighted(pub Vec<(Term, f32)>);

impl Weighted {
    /// Prose and code share few phrases, so a pair of words counts when it is shared and is not missed when it is not.
    pub fn total(&self) -> f32 {
        self.0.iter().filter(|(term, _)| !words::is_pair(*term)).map(|(_, weight)| weight).sum()
    }

    pub fn has(&self, term: Term) -> bool {
        self.0.binary_search_by_key(&term, |(own, _)| *own).is_ok()
    }

    /// The weight of the terms that a sorted list has too.
    pub fn shared_with(&self, terms: &[Term]) -> f32 {
        self.0.iter().filter(|(term, _)| terms.binary_search(term).is_ok()).map(|(_, weight)| weight).sum()
    }
}

pub(super) fn joined(words: &[Word]) -> String {
    words.iter().flat_map(|word| [&word.text, " "]).collect()
}

fn says_all_functions([first, second]: &[Word; 2]) -> bool {
    ["all", "every", "each"].iter().any(|all| first.text.eq_ignore_ascii_case(all))
        && matches!(second.text.trim_end_matches('s'), "function" | "method")
}

/// A denial that the sentence had before is no news.
fn newly_denied(edit: &PromptEdit) -> Vec<Deed> {
    let turns_it_round = edit.added.last().is_some_and(|last| matches!(last.key(), "not" | "never"));
    let words = if turns_it_round { &edit.words } else { &edit.added };
    if edit.is_prose() { Vec::new() } else { denial::denied_by(words) }
}

/// Whether `name` stands in `text` as a whole word.
pub fn has_name(text: &str, name: &str) -> bool {
    let is_in_a_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    memchr::memmem::find_iter(text.as_bytes(), name)
        .any(|at| !text[..at].ends_with(is_in_a_word) && !text[at + name.len()..].starts_with(is_in_a_word))
}

impl Ask {
    /// What the edit from one version of a prompt to another may ask for.
    pub fn between(old: &str, new: &str) -> Vec<Self> {
        let edits = source::prompt_edits(old, new);
        if edits.is_empty() {
            return Vec::new();
        }
        // The whole prompt is about the same things, so it is the words that are rare in it that tell.
        let familiar = words::count([old]);
        let weigh = |terms: Vec<Term>, own_uses: u32| {
            let uses = |term: &Term| familiar.get(term).copied().unwrap_or(0).saturating_sub(own_uses);
            Weighted(
                terms
                    .iter()
                    .map(|term| (*term, words::weight(*term) / (1.0 + uses(term) as f32 / 2.0).sqrt()))
                    .collect(),
            )
        };
        let mut asks = Vec::new();
        for edit in edits {
            let [added, removed] = [&edit.added, &edit.removed].map(|words| words::count([joined(words).as_str()]));
            let is_new_name =
                |word: &&Word| (word.is_call || word.is_identifier()) && word.is_name() && !has_name(old, &word.text);
            asks.push(Self {
                added: weigh(words::surplus(&added, &removed), 0),
                removed: weigh(words::surplus(&removed, &added), 1),
                sentence: weigh(words::terms([joined(&edit.words).as_str()]), u32::from(edit.manner != Manner::Added)),
                new_names: edit.added.iter().filter(is_new_name).cloned().collect(),
                is_about_all_functions: !edit.is_prose()
                    && edit.topic.is_none()
                    && edit.words.array_windows().any(says_all_functions),
                denied: newly_denied(&edit),
                has_new_topic: edit.topic.as_ref().is_some_and(|topic| is_new_name(&topic)),
                edit,
            });
        }
        asks
    }

    /// Its sentence, for a person to recognise it by.
    pub fn wording(&self) -> String {
        joined(&self.edit.words).trim_end().to_owned()
    }

    pub fn is_prose(&self) -> bool {
        self.edit.is_prose()
    }

    /// The function that it is about, if it says.
    pub fn subject(&self) -> Option<&str> {
        self.edit.subjects.iter().find(|subject| subject.is_call).map(|subject| subject.text.as_str())
    }

    /// Whether it names the symbol or its class, or sits under an item or heading that does.
    pub fn concerns(&self, symbol: &str) -> bool {
        let (name, holder) = (source::leaf_of(symbol), source::holder_of(symbol));
        let is_named = |subject: &Word| {
            let ends_in = |leaf: &str| subject.text.ends_with(leaf) && source::leaf_of(&subject.text) == leaf;
            // Naming one method of a class does not name the others.
            ends_in(name)
                || holder.is_some_and(ends_in)
                    && !self.names_a_function()
                    && self.edit.topic.as_ref().is_none_or(|topic| topic.text == subject.text)
        };
        symbol != WHOLE_FILE && symbol != MODULE && self.edit.subjects.iter().any(is_named)
    }

    pub(super) fn names_a_function(&self) -> bool {
        self.edit.subjects.iter().any(|subject| subject.is_call && !subject.text.starts_with(char::is_uppercase))
    }

    /// The first name that it brings in and the code lacks.
    pub fn missing_name(&self, code: &Code) -> Option<&Word> {
        let is_missing = |piece: &str| !has_name(code.content(), piece);
        // What stands before a dot may be a module or any variable, unless it is spelled like a name of its own.
        let has_missing_holder = |name: &Word| {
            name.is_call
                && source::holder_of(&name.text).is_some_and(|holder| holder.contains('_') && is_missing(holder))
        };
        self.new_names.iter().find(|name| is_missing(source::leaf_of(&name.text)) || has_missing_holder(name))
    }

    /// The numbers, and the words in quotes, that a short sentence brings in beside what it is about.
    fn values(&self) -> impl Iterator<Item = &str> {
        let is_number = |word: &Word| word.text.bytes().all(|byte| byte.is_ascii_digit());
        let is_value = move |word: &&Word| {
            is_number(word) || word.is_quoted && word.is_name() && self.edit.topic.as_ref() != Some(word)
        };
        self.edit.added.iter().filter(|_| !self.is_prose()).filter(is_value).map(|word| source::leaf_of(&word.text))
    }

    /// Whether it gives a number of several digits that a change brings in.
    pub(super) fn gives_a_number_of(&self, change: &Change) -> bool {
        let mut numbers =
            self.values().filter(|value| value.len() > 1 && value.bytes().all(|byte| byte.is_ascii_digit()));
        numbers.any(|number| {
            change.added().any(|new| new.mentions(number)) && !change.removed().any(|old| old.mentions(number))
        })
    }

    /// Whether it names functions, and not this one.
    pub fn is_about_other_functions(&self, symbol: &str) -> bool {
        self.names_a_function() && !self.concerns(symbol)
    }

    /// Whether it is short, and may be about any function, as it names none.
    pub fn is_general(&self) -> bool {
        !self.is_prose() && !self.names_a_function() && self.edit.topic.is_none()
    }

    pub fn quotes(&self, token: &str) -> bool {
        self.values().any(|value| value == token)
    }

    pub(super) fn has_missing_value(&self, code: &Code) -> bool {
        self.values().any(|value| !has_name(code.content(), value))
    }

    /// Whether it gives values, and none of them is among these sorted terms.
    pub(super) fn has_only_other_values(&self, terms: &[Term]) -> bool {
        let own = words::terms(self.values());
        !own.is_empty() && own.iter().all(|term| terms.binary_search(term).is_err())
    }

    /// Whether it gives values, and the definition that it is about has them all.
    pub(super) fn quotes_present_code(&self, code: &Code) -> bool {
        let definition = || code.definitions_of(source::leaf_of(&self.edit.topic.as_ref()?.text));
        let has_them = |definition: Code| self.values().all(|value| has_name(definition.content(), value));
        self.edit.manner == Manner::Added && self.values().next().is_some() && definition().is_some_and(has_them)
    }

    /// Whether it gives a declared function a type, a default or another word that its definition lacks.
    pub fn redeclares(&self, code: &Code) -> bool {
        let is_reworded = self.edit.manner == Manner::Declared && self.edit.sentences.0 != 0;
        let definition =
            self.subject().filter(|_| is_reworded).and_then(|name| code.definitions_of(source::leaf_of(name)));
        let mut words = self.edit.added.iter().filter(|word| word.text.starts_with(char::is_alphanumeric));
        definition.is_some_and(|definition| words.any(|word| !has_name(definition.content(), &word.text)))
    }

    /// Whether it takes out a name that the code does not have.
    pub(super) fn takes_out_a_missing_name(&self, code: &Code) -> bool {
        self.edit.removed.iter().any(|word| word.is_name() && !has_name(code.content(), source::leaf_of(&word.text)))
    }

    /// Whether a change is to statements that call a function which it names.
    pub(super) fn is_about_calls_in(&self, change: &Change) -> bool {
        let is_called = |subject: &Word| {
            let calls_it = |statement: &Statement| statement.mentions(source::leaf_of(&subject.text));
            change.hunks.iter().all(|hunk| hunk.pairs.iter().all(|pair| pair.old.as_ref().is_some_and(calls_it)))
        };
        self.edit.subjects.iter().filter(|subject| subject.is_call).any(is_called)
    }

    /// The function that it asks for by name, as in "negate(a) returns the negation" or "Add negate(a)".
    pub fn function_to_define(&self) -> Option<&str> {
        let (at, first_call) = self.edit.words.iter().enumerate().find(|(_, word)| word.is_call)?;
        // A bare `def` starts a line of an example.
        let is_lead_in = |word: &Word| {
            LEAD_IN.split(' ').any(|lead| word.text.eq_ignore_ascii_case(lead)) || word.text == "def" && word.is_quoted
        };
        let is_asked_for = self.edit.manner == Manner::Added
            && !self.is_prose()
            && self.edit.words[..at].iter().all(is_lead_in)
            && self.new_names.contains(first_call)
            && !first_call.text.contains('.');
        is_asked_for.then_some(&first_call.text)
    }

    /// The words of its first call, from the name up to the closing bracket.
    fn first_call(&self) -> impl Iterator<Item = &Word> {
        self.edit.words.iter().skip_while(|word| !word.is_call).take_while(|word| word.text != ")")
    }

    /// The plain names in the brackets of that function, as in "logout(db, email)". None if there is more in them.
    pub fn parameters_to_define(&self) -> Vec<&str> {
        let names: Vec<&str> = self.first_call().skip(2).map(|word| word.text.as_str()).collect();
        let is_a_name = |name: &&str| {
            name.starts_with(char::is_lowercase) && (name.len() == 1 || !words::terms([*name]).is_empty())
        };
        if names.iter().all(is_a_name) { names } else { Vec::new() }
    }

    /// Whether the words that it changes have all those of a name.
    pub fn mentions(&self, name: &str) -> bool {
        let is_said = |term: &Term| self.sentence.has(*term) || self.removed.has(*term);
        let terms = words::plain_terms(name);
        self.edit.added.iter().chain(&self.edit.removed).any(|word| word.text == name && name.len() > 1)
            || !terms.is_empty() && terms.iter().all(is_said)
    }

    /// Whether it says what a function gives or takes, if only in passing and without any markup.
    pub fn describes_a_call_of(&self, name: &str) -> bool {
        let is_such_a_pair =
            |[subject, verb]: &[Word; 2]| subject.text == name && matches!(verb.key(), "returns" | "takes");
        self.edit.added.array_windows().any(is_such_a_pair)
    }

    /// Whether it brings in this very word.
    pub fn adds(&self, word: &str) -> bool {
        self.edit.added.iter().any(|own| own.text == word)
    }

    /// Whether it speaks of a class in plain words, and names nothing else.
    pub(super) fn is_only_about(&self, class: &str) -> bool {
        let is_it = |word: &Word| word.text.eq_ignore_ascii_case(class);
        !self.is_prose()
            && self.edit.words.iter().take(2).any(is_it)
            && self.edit.words.iter().all(|word| is_it(word) || !word.is_name())
    }

    /// Whether it changes how a function is called.
    pub fn is_about_signatures(&self) -> bool {
        let rewords_a_call = self.edit.manner != Manner::Added
            && self.first_call().any(|word| {
                self.edit.added.contains(word) || self.edit.removed.iter().any(|old| old.text == word.text)
            });
        rewords_a_call || self.has_word_like("signature") || self.has_word_like("parameter")
    }

    pub fn is_about_visibility(&self) -> bool {
        const WORDS: [&str; 8] =
            ["private", "public", "pub", "export", "exported", "unexported", "internal", "protected"];
        let is_topic = |word: &Word| !word.is_call && WORDS.iter().any(|known| word.text.eq_ignore_ascii_case(known));
        self.edit.added.iter().chain(&self.edit.removed).any(is_topic)
    }

    /// Whether a word that it adds or removes starts like this.
    pub fn has_word_like(&self, start: &str) -> bool {
        self.edit.added.iter().chain(&self.edit.removed).any(|word| word.text.to_lowercase().starts_with(start))
    }

    /// Whether it forbids something that a change does.
    pub fn denies(&self, work: &Work) -> bool {
        self.denied.iter().any(|deed| work.deeds.contains(deed))
    }

    /// Whether it replaces a number that the code had with one that the code still lacks.
    pub(super) fn awaits_its_number(&self, change: &Change, code: &Code) -> bool {
        let is_number = |word: &&Word| word.text.starts_with(|first: char| first.is_ascii_digit());
        let was_in_the_code = |old: &Word| {
            has_name(code.content(), &old.text) || change.removed().any(|statement| statement.mentions(&old.text))
        };
        let mut new = self.edit.added.iter().filter(is_number).peekable();
        !self.is_prose()
            && new.peek().is_some()
            && self.edit.removed.iter().filter(is_number).any(was_in_the_code)
            && !new.any(|word| has_name(code.content(), &word.text))
    }

    /// Whether it starts with a function that the prompt had, and has nothing to say of this symbol.
    pub(super) fn is_about_another_definition(&self, symbol: &str, code: &Code) -> bool {
        let is_defined = |topic: &Word| code.definitions_of(source::leaf_of(&topic.text)).is_some();
        let starts_it = |topic: &&Word| self.edit.words.first() == Some(*topic);
        !self.is_prose()
            && !self.has_new_topic
            && !self.concerns(symbol)
            && self.edit.topic.as_ref().filter(starts_it).is_some_and(is_defined)
    }

    /// Whether it brings in another function, and only mentions this symbol on the way.
    pub(super) fn introduces_another(&self, symbol: &str) -> bool {
        self.function_to_define().is_some_and(|name| name != source::leaf_of(symbol))
    }

    /// Whether it is about comments or docstrings, which no form shows.
    pub fn is_about_comments(&self, code: &Code) -> bool {
        let is_topic = |word: &Word| {
            let starts_with =
                |stem: &&str| word.text.get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem));
            // A program that posts comments or reads documents has the word itself.
            let means_remarks = |stem: &str| {
                matches!(&word.text[stem.len()..], "" | "s" | "ation")
                    && self.edit.words.len() <= 16
                    && !speaks_of(code, stem)
            };
            ["docstring", "jsdoc", "javadoc", "rustdoc", "godoc"].iter().any(starts_with)
                || ["comment", "document"].into_iter().find(starts_with).is_some_and(means_remarks)
        };
        self.edit.added.iter().chain(&self.edit.removed).any(is_topic)
    }

    /// Whether it is about something that is new to the prompt and that the code has already.
    pub(super) fn introduces_present_code(&self, code: &Code) -> bool {
        let is_present = |topic: &Word| has_name(code.content(), source::leaf_of(&topic.text));
        self.has_new_topic && self.edit.topic.as_ref().is_some_and(is_present)
    }
}

/// Whether a statement, as against a comment or a docstring, has this word in a name or a string.
fn speaks_of(code: &Code, word: &str) -> bool {
    let has_word = |text: &str| text.to_lowercase().contains(word);
    code.with_excerpt(has_word, |outline| {
        outline.parts.iter().flat_map(|part| part.code()).any(|statement| has_word(&statement.tokens))
    })
}
