//! The offers that an answer leaves out unasked. Callers rely on them as on a public function, so they stay.

use rustc_hash::{FxHashMap, FxHashSet};

use super::offers::{Offer, offers_of};
use super::symbol_rules::Symbol;
use crate::judge::{self, Ask};
use crate::source::{Code, Extent, Manner, Statement, leaf_of};

pub struct Omission<'a> {
    pub symbol: &'a str,
    pub offer: Offer<'a>,
    /// The statements of another offer, which the model wrote in its place.
    pub lookalike: &'a [Statement],
}

impl Omission<'_> {
    /// As the user would call it.
    pub fn name(&self) -> String {
        match self.offer.verb {
            Some(verb) => format!("{verb} {}", self.offer.key),
            None => format!("{}.{}", self.symbol, self.offer.key),
        }
    }
}

pub fn omissions<'a>(user: &'a Code, answer: &'a Code, symbols: &[Symbol<'a>], asks: &[&Ask]) -> Vec<Omission<'a>> {
    let mut missing = missing_offers(user, answer, symbols, asks);
    let going = symbols.iter().filter(|symbol| symbol.gives_up_its_name());
    let going: FxHashSet<&str> = going.map(|symbol| leaf_of(&symbol.change.old_symbol)).collect();
    // A request to take something away may call it by another name, unless it plainly means something else.
    let is_answered = |ask: &Ask| {
        missing.iter().any(|omission| is_named_by(ask, &omission.offer))
            || going.iter().any(|name| judge::asks_to_remove(ask, name))
    };
    let narrows = |ask: &Ask| judge::takes_away(ask) || ask.edit.manner == Manner::Removed || ask.has_word_like("only");
    let narrowing: Vec<&Ask> = asks.iter().copied().filter(|ask| narrows(ask) && !is_answered(ask)).collect();
    missing.retain(|Omission { symbol, offer, .. }| {
        let may_narrow_it = |ask: &&Ask| ask.concerns(symbol) || ask.is_general() || offer.verb.is_some();
        let needs_what_goes = offer.head.names_used().iter().any(|name| going.contains(name));
        let is_asked_for = asks.iter().any(|ask| is_named_by(ask, offer) || ask.is_prose() && ask.concerns(symbol));
        !is_asked_for && !needs_what_goes && !narrowing.iter().any(may_narrow_it)
    });
    missing
}

/// A request that only brings in a new offer does not speak of an old one by sharing its words.
fn is_named_by(ask: &Ask, offer: &Offer<'_>) -> bool {
    let has_its_very_name = ask.edit.added.iter().any(|word| word.text == offer.key);
    has_its_very_name || judge::may_take_away(ask) && ask.mentions(&offer.key)
}

/// The offers of the edited symbols that the answer has neither as they were nor under a new name.
fn missing_offers<'a>(user: &'a Code, answer: &'a Code, symbols: &[Symbol<'a>], asks: &[&Ask]) -> Vec<Omission<'a>> {
    let (mut offered, mut new_offers) = (FxHashSet::default(), FxHashMap::default());
    for part in &answer.outline().parts {
        for offer in offers_of(part) {
            offered.insert((offer.verb.is_none().then_some(part.symbol.as_str()), offer.identity()));
            new_offers.insert(offer.head.bytes.start, offer);
        }
    }
    let (mut edited, mut successors, mut decided) = (FxHashMap::default(), FxHashMap::default(), FxHashSet::default());
    for symbol in symbols.iter().filter(|symbol| symbol.change.extent == Extent::Edited) {
        edited.insert(symbol.change.old_symbol.as_str(), symbol.change.symbol.as_str());
        for pair in symbol.change.hunks.iter().flat_map(|hunk| &hunk.pairs) {
            successors.extend(pair.old.as_ref().map(|old| (old.bytes.start, pair.new.as_ref())));
        }
        // What becomes of a hand edit is the ledger's question.
        let dropped = symbol.allowed.iter().chain(&symbol.unasked).flat_map(|drop| &drop.pairs);
        decided.extend(dropped.flat_map(|(_, pair)| &pair.old).map(|old| old.bytes.start));
    }
    let mut missing = Vec::new();
    for part in &user.outline().parts {
        let Some(new_symbol) = edited.get(part.symbol.as_str()) else { continue };
        for offer in offers_of(part) {
            let start = offer.head.bytes.start;
            let is_offered = offered.contains(&(offer.verb.is_none().then_some(*new_symbol), offer.identity()));
            let Some(&successor) = successors.get(&start).filter(|_| !is_offered && !decided.contains(&start)) else {
                continue;
            };
            let is_another = |new: &&Offer<'_>| asks.iter().any(|ask| ask.mentions(&new.key));
            let other = successor.and_then(|new| new_offers.get(&new.bytes.start)).filter(is_another);
            if successor.is_none() || other.is_some() {
                missing.push(Omission {
                    symbol: &part.symbol,
                    offer,
                    lookalike: other.map_or(&[], |new| new.statements),
                });
            }
        }
    }
    missing
}
