//! What a file offers beside its symbols: the members of its public types and tables, and what it registers.

use crate::source::{Kind, Part, Role, Statement, is_telling};

const MODIFIERS: [&str; 7] = ["pub", "crate", "readonly", "async", "get", "set", "static"];
const DECLARING_A_TYPE: [&str; 4] = ["interface", "struct", "enum", "type"];
/// These register something only if they are given a path.
const ROUTING: [&str; 9] = ["get", "post", "put", "patch", "delete", "all", "route", "handle", "handlefunc"];
const REGISTERING: [&str; 9] = [
    "use",
    "mount",
    "command",
    "add_argument",
    "add_command",
    "add_url_rule",
    "add_middleware",
    "include_router",
    "listen",
];

/// A field, a variant or a key; or a route, a command or an option.
pub struct Offer<'a> {
    /// The function that registers it. A member has none.
    pub verb: Option<&'a str>,
    /// Its name, or the first argument.
    pub key: String,
    /// The statement that has the key, and all that belong to it.
    pub head: &'a Statement,
    pub statements: &'a [Statement],
}

impl Offer<'_> {
    /// What tells it from the other offers of its kind.
    pub fn identity(&self) -> (String, String) {
        let verb = self.verb.unwrap_or_default().to_lowercase();
        // A server listens once, on whatever port.
        let key = if verb == "listen" { String::new() } else { self.key.clone() };
        (verb, key)
    }
}

pub fn offers_of(part: &Part) -> Vec<Offer<'_>> {
    let (statements, mut offers) = (&part.statements, Vec::new());
    let Some(first) = statements.iter().find(|statement| !statement.is_a_decorator()) else { return offers };
    let is_a_type = first.tokens().take(4).any(|token| DECLARING_A_TYPE.contains(&token));
    let has_members = part.kind == Kind::Constant && part.is_public;
    for (at, statement) in statements.iter().enumerate().filter(|(_, statement)| statement.role != Role::Docstring) {
        // A decorator at the top belongs to a symbol, which has its own rules.
        let is_inner = statement.depth > first.depth || part.kind == Kind::Rest;
        if has_members && statement.depth == first.depth + 1 {
            let Some(key) = member_name(statement, is_a_type) else { continue };
            let decorators = statements[..at].iter().rev().take_while(|above| above.is_a_decorator()).count();
            offers.push(Offer {
                verb: None,
                key,
                head: statement,
                statements: with_its_block(&statements[at - decorators..]),
            });
        } else if is_inner && let Some((verb, key)) = registration(statement) {
            offers.push(Offer {
                verb: Some(verb),
                key,
                head: statement,
                statements: with_its_block(&statements[at..]),
            });
        }
    }
    offers
}

/// The first statement, with what it decorates and what it holds.
fn with_its_block(statements: &[Statement]) -> &[Statement] {
    let head = statements.iter().take_while(|statement| statement.is_a_decorator()).count();
    let depth = statements[0].depth;
    let belongs = |next: &&Statement| next.depth > depth || next.depth == depth && next.tokens().next() == Some("}");
    let held = statements.iter().skip(head + 1).take_while(belongs).count();
    &statements[..statements.len().min(head + 1 + held)]
}

/// The name or string with which the tokens start, and the tokens after it.
fn first_value<'t>(tokens: &'t [&'t str]) -> Option<(String, &'t [&'t str])> {
    let (first, rest) = tokens.split_first()?;
    if *first != "\"" {
        let is_a_word = first.starts_with(|letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$'));
        return is_a_word.then(|| ((*first).to_owned(), rest));
    }
    let words: Vec<&str> = rest.iter().map_while(|token| token.strip_prefix('\u{1}')).collect();
    Some((words.concat(), &rest[words.len()..]))
}

fn member_name(statement: &Statement, is_in_a_type: bool) -> Option<String> {
    let tokens: Vec<&str> = statement.tokens().collect();
    let is_a_modifier = |two: &&[&str]| MODIFIERS.contains(&two[0]) && is_telling(two[1]) && two[1] != "?";
    let modifiers = tokens.windows(2).take_while(is_a_modifier).count();
    let (name, rest) = first_value(&tokens[modifiers..])?;
    // A constant may hold a function too, whose statements are no members.
    let is_a_key = matches!(rest, [] | [":", ..]) && !statement.leaves() || statement.role == Role::Header;
    (is_in_a_type || is_a_key).then_some(name)
}

/// The verb and the first argument of a statement such as `app.get("/users", list)`.
fn registration(statement: &Statement) -> Option<(&str, String)> {
    let tokens: Vec<&str> = statement.tokens().skip(usize::from(statement.is_a_decorator())).collect();
    let dots = tokens.iter().skip(1).step_by(2).take_while(|token| **token == ".").count();
    let verb = *tokens.get(2 * dots).filter(|_| dots > 0)?;
    let (key, rest) = first_value(&tokens[2 * dots + 1..])?;
    let has_a_handler = !rest.is_empty() || statement.is_a_decorator();
    let is_a_route = ROUTING.contains(&&*verb.to_lowercase()) && key.contains('/') && has_a_handler;
    (is_a_route || REGISTERING.contains(&&*verb.to_lowercase()) || verb.starts_with("register")).then_some((verb, key))
}
