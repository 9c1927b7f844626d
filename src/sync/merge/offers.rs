//! What a file offers beside its functions: the members of its public types, tables and results, and what it registers.

use rustc_hash::FxHashSet;

use super::sheet::holders;
use crate::source::{Kind, Part, Role, Statement, holder_of, is_telling, leaf_of};

const MODIFIERS: [&str; 7] = ["pub", "crate", "readonly", "async", "get", "set", "static"];
const DECLARING_A_TYPE: [&str; 4] = ["interface", "struct", "enum", "type"];
/// These register something only if they are given a path.
const ROUTING: [&str; 9] = ["get", "post", "put", "patch", "delete", "all", "route", "handle", "handlefunc"];
const REGISTERING: [&str; 8] =
    ["use", "mount", "command", "add_argument", "add_command", "add_url_rule", "add_middleware", "include_router"];

pub struct Offer<'a> {
    pub sort: Sort<'a>,
    /// Its name, or the first argument.
    pub key: String,
    /// The statement that has the key, and all that belong to it.
    pub head: &'a Statement,
    pub statements: &'a [Statement],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort<'a> {
    /// A field, a variant or a key of this symbol.
    Member(&'a str),
    /// A key of what a function returns.
    Result,
    /// Each with the method that registers it.
    Route(&'a str),
    Registered(&'a str),
}

impl Offer<'_> {
    /// As a prompt would call it: without the method in `GET /users`, and the dashes of an option.
    pub fn name(&self) -> &str {
        self.key.rsplit(' ').next().unwrap_or_default().trim_start_matches('-')
    }

    /// Whether it is the old route below a prefix, or does the very same under another path or method.
    pub fn takes_over_from(&self, old: &Self) -> bool {
        let has_a_prefix = old.name() != "/" && self.name() != old.name() && self.name().ends_with(old.name());
        let (Sort::Route(method), Sort::Route(old_method)) = (self.sort, old.sort) else { return false };
        let is_spelled_anew = self.name() == old.name() && [method, old_method].contains(&"route");
        let has_a_handler = !old.head.is_a_decorator() || old.statements.len() > 1;
        is_spelled_anew || has_a_prefix && method == old_method || has_a_handler && self.handler().eq(old.handler())
    }

    /// The tokens after a route's path.
    fn handler(&self) -> impl Iterator<Item = &str> {
        let from_the_path = self.statements.iter().flat_map(Statement::tokens).skip_while(|token| *token != "\"");
        from_the_path.skip(1).skip_while(|token| token.starts_with('\u{1}'))
    }
}

pub fn offers_of(part: &Part) -> Vec<Offer<'_>> {
    let (statements, mut offers) = (&part.statements, Vec::new());
    let Some(first) = statements.iter().find(|statement| !statement.is_a_decorator()) else { return offers };
    let is_a_public = |kind: Kind| part.kind == kind && part.is_public;
    if let Some(class) = holder_of(&part.symbol).filter(|_| is_a_public(Kind::Constant)) {
        offers.push(Offer {
            sort: Sort::Member(class),
            key: leaf_of(&part.symbol).to_owned(),
            head: first,
            statements,
        });
    }
    let is_a_type = is_a_public(Kind::Constant) && first.tokens().take(4).any(|word| DECLARING_A_TYPE.contains(&word));
    let is_a_return = |statement: &&Statement| statement.tokens().next() == Some("return");
    let returned: FxHashSet<&str> = statements.iter().filter(is_a_return).flat_map(Statement::names).collect();
    let gives_a_result = |statement: &Statement| {
        is_a_return(&statement) || statement.assignment().is_some_and(|(variable, _)| returned.contains(variable))
    };
    for (at, holder) in holders(statements).into_iter().enumerate() {
        let head = &statements[at];
        let is_returned = || holder.is_some_and(|holder| gives_a_result(&statements[holder]));
        let sort = match () {
            () if head.role == Role::Docstring => continue,
            () if is_a_public(Kind::Constant) && head.depth == first.depth + 1 => Some(Sort::Member(&part.symbol)),
            () => (is_a_public(Kind::Function) && is_returned()).then_some(Sort::Result),
        };
        if let Some(sort) = sort
            && let Some(key) = member_name(head, is_a_type)
        {
            let decorators = statements[..at].iter().rev().take_while(|above| above.is_a_decorator()).count();
            offers.push(Offer { sort, key, head, statements: with_its_block(&statements[at - decorators..]) });
        } else if let Some((sort, key)) = registration(head) {
            // A function at the top is a symbol, and has its own rules.
            let is_inner = head.depth > first.depth || part.kind == Kind::Rest;
            let statements = if is_inner { with_its_block(&statements[at..]) } else { &statements[at..=at] };
            offers.push(Offer { sort, key, head, statements });
        }
    }
    offers
}

/// The first statement, with what it decorates and what it holds.
fn with_its_block(statements: &[Statement]) -> &[Statement] {
    let decorators = statements.iter().take_while(|statement| statement.is_a_decorator()).count();
    let Some((head, following)) = statements[decorators..].split_first() else { return statements };
    &statements[..decorators + 1 + head.block_length(following)]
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
    let is_a_modifier = |[word, next]: &&[&str; 2]| MODIFIERS.contains(word) && is_telling(next) && *next != "?";
    let modifiers = tokens.array_windows().take_while(is_a_modifier).count();
    let (name, rest) = first_value(&tokens[modifiers..])?;
    // A value may be a function too, whose statements are no members.
    let is_a_key = matches!(rest, [] | [":", ..]) && !statement.leaves() || statement.role == Role::Header;
    (is_in_a_type || is_a_key).then_some(name)
}

/// The sort and the first argument of a statement such as `app.get("/users", list)`.
fn registration(statement: &Statement) -> Option<(Sort<'_>, String)> {
    let tokens: Vec<&str> = statement.tokens().skip(usize::from(statement.is_a_decorator())).collect();
    let dots = tokens.iter().skip(1).step_by(2).take_while(|token| **token == ".").count();
    let method = *tokens.get(2 * dots).filter(|_| dots > 0)?;
    let (key, rest) = first_value(&tokens[2 * dots + 1..])?;
    let has_a_handler = !rest.is_empty() || statement.is_a_decorator();
    if ROUTING.contains(&&*method.to_lowercase()) && key.contains('/') && has_a_handler {
        return Some((Sort::Route(method), key));
    }
    let registers = REGISTERING.contains(&&*method.to_lowercase()) || method.starts_with("register");
    registers.then_some((Sort::Registered(method), key))
}
