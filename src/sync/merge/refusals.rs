//! The changes to what callers rely on that are not taken, and the code that must follow suit.

use rustc_hash::FxHashSet;

use super::needs::called_as;
use super::offers::Sort;
use super::omissions::Omission;
use super::signature::Damage;
use super::symbol_rules::Symbol;
use crate::source::{Change, Extent, Kind, Pair, Part, Statement, leaf_of};

/// Each by the name that code uses.
#[derive(Default)]
pub struct Refusals<'a> {
    /// The functions that keep their signature.
    signatures: FxHashSet<&'a str>,
    /// The members and options that stay.
    members: FxHashSet<String>,
    /// The names in the statements of all the offers that stay.
    needed: FxHashSet<&'a str>,
}

/// A statement that set or read a member which stays, and that the model removed or altered.
pub struct ForgottenUse<'a> {
    pub member: &'a str,
    pub old: &'a Statement,
    pub new: Option<&'a Statement>,
}

impl ForgottenUse<'_> {
    /// Whether the model's statement has nothing that the user's lacks.
    pub fn is_only_left_out(&self) -> bool {
        self.new.is_none_or(|new| self.old.contains(new))
    }

    /// Whether the model's statement sets another member.
    pub fn has_a_lookalike(&self) -> bool {
        let targets = self.old.target().zip(self.new.and_then(Statement::target));
        targets.is_some_and(|(old, new)| old != new)
    }
}

impl<'a> Refusals<'a> {
    pub fn new(symbols: &[Symbol<'a>], omissions: &[Omission<'a>]) -> Self {
        let mut refusals = Self::default();
        for symbol in symbols.iter().filter(|symbol| symbol.damage == Some(Damage::Parameters)) {
            refusals.signatures.insert(called_as(&symbol.change.symbol));
        }
        for Omission { offer, .. } in omissions {
            refusals.needed.extend(offer.statements.iter().flat_map(Statement::names));
            if matches!(offer.sort, Sort::Member(_)) || offer.key.starts_with("--") {
                refusals.members.insert(offer.name().replace('-', "_"));
            }
        }
        refusals
    }

    /// Whether a change calls a function in the way that is not taken.
    pub fn calls_anew(&self, change: &Change) -> bool {
        let mut tokens = change.added().flat_map(Statement::tokens);
        change.extent == Extent::Edited && tokens.any(|token| self.signatures.contains(token))
    }

    /// Whether an offer that stays is this symbol, or needs it.
    pub fn need(&self, symbol: &str) -> bool {
        self.needed.contains(leaf_of(symbol))
    }

    /// `now` is the model's version of the symbol.
    pub fn forgotten_uses<'c>(&self, change: &'c Change, now: Option<&Part>) -> Vec<ForgottenUse<'c>> {
        let mut uses = Vec::new();
        let Some(now) = now.filter(|part| part.kind == Kind::Function && !self.members.is_empty()) else { return uses };
        let words = |statement: &'c Statement| statement.tokens().map(|token| token.trim_start_matches('\u{1}'));
        let left: FxHashSet<&str> =
            now.code().flat_map(Statement::tokens).map(|token| token.trim_start_matches('\u{1}')).collect();
        for Pair { old, new } in change.hunks.iter().flat_map(|hunk| &hunk.pairs) {
            let Some(old) = old else { continue };
            let member = words(old).find(|word| self.members.contains(*word) && !left.contains(word));
            uses.extend(member.map(|member| ForgottenUse { member, old, new: new.as_ref() }));
        }
        uses
    }
}
