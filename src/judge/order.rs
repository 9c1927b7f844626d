//! Whether a request asks for two statements to run in a certain order.

use super::ask::Ask;
use super::words;
use crate::source::Statement;

/// Whether it wants `first` before `second`. It must speak of both, or call one the first or the last.
pub fn asks_for_order(ask: &Ask, first: &Statement, second: &Statement) -> bool {
    let said = &ask.edit.words;
    let [first, second] = [first, second].map(|statement| words::terms([statement.tokens.as_str()]));
    let [first_at, second_at] = [(&first, &second), (&second, &first)].map(|(own, other)| {
        let is_own = |term: &words::Term| own.contains(term) && !other.contains(term);
        said.iter().rposition(|word| words::terms([word.text.as_str()]).iter().any(is_own))
    });
    let position = |wanted: &str| said.iter().position(|word| word.text.eq_ignore_ascii_case(wanted));
    let (Some(first_at), Some(second_at)) = (first_at, second_at) else {
        return first_at.and(position("first")).or(second_at.and(position("last"))).is_some();
    };
    // Each of these words is about the statement that is named next.
    let is_about_the_first = |at: usize| at < first_at && (first_at < second_at || second_at < at);
    match (position("after"), position("before").or(position("then"))) {
        (Some(at), _) => is_about_the_first(at),
        (None, Some(at)) => !is_about_the_first(at),
        (None, None) => position("first").or(position("order")).is_some() && first_at < second_at,
    }
}
