//! Whether a symbol that the answer lacks may go.

use super::{Answer, Symbol, has_another_holder};
use crate::judge::{self, Ask};
use crate::source::{self, Extent, Kind, Manner, Statement};

impl Symbol<'_> {
    pub(super) fn is_missing(&self) -> bool {
        self.change.extent == Extent::Removed || self.change.symbol != self.change.old_symbol
    }

    /// Helpers may come and go. What is public needs a request.
    pub(super) fn may_go(&self) -> bool {
        let (change, answer) = (self.change, self.answer);
        let old_class = source::holder_of(&change.old_symbol).and_then(|holder| answer.old_parts.get(holder));
        let is_in_missing_class =
            old_class.is_some_and(|class| class.is_public && !answer.new_parts.contains_key(&*class.symbol));
        let leaves_a_public_class = has_another_holder(change) && is_in_missing_class;
        let name = source::leaf_of(&change.old_symbol);
        let is_singled_out = || {
            answer
                .wishes
                .asks
                .iter()
                .any(|ask| judge::singles_out(ask, name, std::iter::empty()) && answer.can_end(ask, name))
        };
        self.is_to_go()
            || !change.is_public && !leaves_a_public_class && !self.is_run_from_outside()
            || change.kind == Kind::Constant && (self.is_explained || is_singled_out()) && !is_in_missing_class
    }

    /// As `main` and a test inside the file are. A test goes with the function that it calls.
    fn is_run_from_outside(&self) -> bool {
        let Answer { old_parts, wishes, .. } = self.answer;
        let mut attributes = self.change.removed().filter(|statement| statement.is_a_decorator());
        let is_a_test = self.change.extent == Extent::Removed && attributes.any(|line| line.mentions("test"));
        let mut functions =
            self.change.removed().flat_map(Statement::names).filter(|name| old_parts.contains_key(name));
        let is_to_go = |name: &str| wishes.asks.iter().any(|ask| judge::asks_to_remove(ask, name));
        self.change.old_symbol == "main" || is_a_test && !functions.any(is_to_go)
    }

    /// Whether a request removes it, replaces it, or has made it a member of another class.
    fn is_to_go(&self) -> bool {
        let (symbol, asks) = (&self.change.old_symbol, self.answer.wishes.asks);
        let is_reworded_by = |ask: &&Ask| ask.edit.manner == Manner::Reworded && ask.concerns(symbol);
        let has_moved = self.answer.newcomers.contains(source::leaf_of(symbol)) && asks.iter().any(is_reworded_by);
        let ends_it = |ask: &&Ask| {
            (judge::asks_to_remove(ask, symbol) || self.is_ended_by(ask))
                && self.answer.can_end(ask, source::leaf_of(symbol))
        };
        self.is_replaced || has_moved || asks.iter().any(ends_it)
    }

    /// Whether the prompt never names it, and a short request ends what its name or its statements speak of.
    fn is_ended_by(&self, ask: &Ask) -> bool {
        let name = source::leaf_of(&self.change.old_symbol);
        let statements = || Vec::from_iter(self.change.removed());
        !ask.is_prose()
            && (judge::asks_for_the_end_of(ask, name)
                || judge::ends_a_word_of(ask, &statements(), self.answer.words_left()))
            && !judge::has_name(self.answer.wishes.prompt, name)
    }

    /// Whether other code can no longer use it by its name.
    pub fn gives_up_its_name(&self) -> bool {
        let is_renamed = self.change.symbol != self.change.old_symbol;
        let is_a_member = self.change.kind == Kind::Constant && source::holder_of(&self.change.old_symbol).is_some();
        self.is_missing() && !is_a_member && self.may_go() && (self.change.is_public || is_renamed || self.is_to_go())
    }
}
