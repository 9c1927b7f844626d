//! The offers that an answer leaves out unasked. Callers rely on them as on a public function, so they stay.

use rustc_hash::{FxHashMap, FxHashSet};

use super::offers::{Offer, Sort, offers_of};
use super::symbol_rules::{Answer, Symbol};
use crate::judge::{self, Ask};
use crate::source::{Code, Extent, Manner, Part, Statement, leaf_of};

/// With more new offers than this, the file is another one.
const MOST_NEW_OFFERS: usize = 256;

pub struct Omission<'a> {
    /// The one that holds it.
    symbol: &'a str,
    pub offer: Offer<'a>,
    /// The statements of the new offer that stands in its place.
    pub lookalike: &'a [Statement],
}

impl Omission<'_> {
    /// For the user to recognise it by.
    pub fn label(&self) -> String {
        match self.offer.sort {
            Sort::Member(holder) => format!("{holder}.{}", self.offer.key),
            Sort::Result => format!("{} in {}", self.offer.key, self.symbol),
            Sort::Route(method) | Sort::Registered(method) => format!("{method} {}", self.offer.key),
        }
    }
}

/// What tells whether a missing offer may go.
struct Evidence<'a> {
    answer: &'a Answer<'a>,
    /// The offers that only the answer has.
    new_offers: Vec<Offer<'a>>,
    /// The names of the offers that both have.
    staying: Vec<(Sort<'a>, String)>,
    /// The symbols that other code can no longer use by these names.
    going: FxHashSet<&'a str>,
    /// All the names in the answer's statements.
    names_left: FxHashSet<&'a str>,
    /// The requests that take something away, and do not plainly say what.
    vague: Vec<&'a Ask>,
}

pub fn omissions<'a>(facts: &'a Answer<'a>, symbols: &[Symbol<'a>]) -> Vec<Omission<'a>> {
    let Answer { user, answer, wishes, .. } = *facts;
    let Comparison { missing, new_offers, staying } = compare(user, answer, symbols);
    if missing.is_empty() || new_offers.len() > MOST_NEW_OFFERS {
        return Vec::new();
    }
    let going = symbols.iter().filter(|symbol| symbol.gives_up_its_name());
    let going: FxHashSet<&str> = going.map(|symbol| leaf_of(&symbol.change.old_symbol)).collect();
    let is_vague = |ask: &&Ask| {
        let narrows = judge::takes_away(ask) || ask.edit.manner == Manner::Removed || ask.has_word_like("only");
        narrows
            && !missing.iter().any(|(_, offer, _)| judge::asks_for_the_end_of(ask, offer.name()))
            && !new_offers.iter().any(|offer| ask.mentions(offer.name()))
            && !going.iter().any(|name| judge::asks_to_remove(ask, name))
    };
    let vague = wishes.asks.iter().copied().filter(is_vague).collect();
    let names_left = answer.outline().parts.iter().flat_map(Part::code).flat_map(Statement::names).collect();
    let evidence = Evidence { answer: facts, new_offers, staying, going, names_left, vague };
    let mut omissions = Vec::new();
    for (symbol, offer, successor) in missing {
        if !evidence.lets_go(symbol, &offer, successor) {
            let lookalike = evidence.offer_at(successor).map_or(&[][..], |new| new.statements);
            omissions.push(Omission { symbol, offer, lookalike });
        }
    }
    omissions
}

impl<'a> Evidence<'a> {
    fn offer_at(&self, head: Option<&Statement>) -> Option<&Offer<'a>> {
        self.new_offers.iter().find(|new| head.is_some_and(|head| head.bytes == new.head.bytes))
    }

    /// A model does not leave out by mistake the very thing that a request is about. A list of offers is about none of them.
    fn is_about(&self, ask: &Ask, offer: &Offer<'_>) -> bool {
        let siblings = self.staying.iter().filter(|(sort, _)| *sort == offer.sort).map(|(_, name)| name.as_str());
        let lowercase = offer.name().to_lowercase();
        let longer = self.new_offers.iter().map(Offer::name).filter(|new| new.to_lowercase().contains(&lowercase));
        judge::singles_out(ask, offer.name(), siblings.chain(longer))
    }

    /// The first rule that fits decides. `successor` is the model's version of its statement.
    fn lets_go(&self, symbol: &str, offer: &Offer<'_>, successor: Option<&Statement>) -> bool {
        let (asks, name, in_its_place) = (self.answer.wishes.asks, offer.name(), self.offer_at(successor));
        let renames_it = |ask: &Ask| in_its_place.is_some_and(|new| ask.adds(name) && ask.adds(new.name()));
        let ends_its_work = |ask: &Ask| judge::ends_a_word_of(ask, &[offer.head], self.answer.words_left());
        let is_asked_for = asks.iter().any(|ask| {
            let seems_to_end_it =
                judge::asks_for_the_end_of(ask, name) || ends_its_work(ask) || self.is_about(ask, offer);
            renames_it(ask) || seems_to_end_it && self.answer.can_end(ask, name)
        });
        let is_registered = matches!(offer.sort, Sort::Route(_) | Sort::Registered(_));
        let registry = offer.head.names().next().filter(|_| is_registered);
        let needs_what_goes = offer.head.names().any(|used| used != name && self.going.contains(used))
            || registry.is_some_and(|registry| !self.names_left.contains(registry));
        let is_rewritten = successor.is_some() && in_its_place.is_none();
        if is_asked_for
            || needs_what_goes
            || is_rewritten
            || self.new_offers.iter().any(|new| new.takes_over_from(offer))
        {
            return true;
        }
        if judge::has_name(self.answer.wishes.prompt, name) {
            return false;
        }
        let is_renamed = in_its_place.is_some_and(|new| !asks.iter().any(|ask| ask.mentions(new.name())));
        let may_mean_it = |ask: &&Ask| is_registered || ask.concerns(symbol) || ask.is_general();
        is_renamed
            || offer.sort == Sort::Result
            || self.vague.iter().any(may_mean_it)
            || asks.iter().any(|ask| ask.is_prose() && ask.concerns(symbol))
    }
}

/// An offer that the answer lacks, between its symbol and the model's version of its statement.
type Missing<'a> = (&'a str, Offer<'a>, Option<&'a Statement>);

struct Comparison<'a> {
    /// In the symbols that stay.
    missing: Vec<Missing<'a>>,
    new_offers: Vec<Offer<'a>>,
    staying: Vec<(Sort<'a>, String)>,
}

fn compare<'a>(user: &'a Code, answer: &'a Code, symbols: &[Symbol<'a>]) -> Comparison<'a> {
    let [old, mut new] = [user, answer].map(|code| {
        let parts = code.outline().parts.iter();
        Vec::from_iter(parts.flat_map(|part| offers_of(part).into_iter().map(|offer| (part.symbol.as_str(), offer))))
    });
    let [had, has] = [&old, &new]
        .map(|offers| FxHashSet::from_iter(offers.iter().map(|(_, offer)| (offer.sort, offer.key.clone()))));
    new.retain(|(_, offer)| !had.contains(&(offer.sort, offer.key.clone())));

    let (mut successors, mut changes) = (FxHashMap::default(), FxHashMap::default());
    for symbol in symbols {
        changes.insert(symbol.change.old_symbol.as_str(), symbol.change);
        for pair in symbol.change.hunks.iter().flat_map(|hunk| &hunk.pairs) {
            successors.extend(pair.old.as_ref().map(|old| (old.bytes.start, pair.new.as_ref())));
        }
        // What becomes of a hand edit is the ledger's question.
        for (_, pair) in symbol.allowed.iter().chain(&symbol.unasked).flat_map(|drop| &drop.pairs) {
            pair.old.iter().for_each(|old| _ = successors.remove(&old.bytes.start));
        }
    }
    let stays =
        |symbol: &str| changes.get(symbol).is_none_or(|now| now.extent == Extent::Edited && now.symbol == symbol);
    let (mut missing, mut staying) = (Vec::new(), Vec::new());
    for (symbol, offer) in old {
        let holder = if let Sort::Member(holder) = offer.sort { holder } else { symbol };
        if has.contains(&(offer.sort, offer.key.clone())) {
            staying.push((offer.sort, offer.name().to_owned()));
        } else if let Some(successor) = successors.get(&offer.head.bytes.start).filter(|_| stays(holder)) {
            missing.push((symbol, offer, *successor));
        }
    }
    Comparison { missing, new_offers: new.into_iter().map(|(_, offer)| offer).collect(), staying }
}
