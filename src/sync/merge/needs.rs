//! Which names code uses and defines, so that what is kept can bring its imports and helpers.

use rustc_hash::FxHashSet;

use crate::source::{Kind, Outline, Part, Statement, holder_of, leaf_of};

/// The names that a part needs from the rest of its file.
pub fn needed_by(part: &Part) -> FxHashSet<&str> {
    let mut needed: FxHashSet<&str> = part.code().flat_map(Statement::names_used).collect();
    if part.kind == Kind::Function {
        let parameters = part.parameters.iter().flatten().map(|parameter| parameter.name.as_str());
        for local in part.code().skip(1).flat_map(Statement::names_bound).chain(parameters) {
            needed.remove(local);
        }
        // A method's header has no keyword that shows its name to be a definition.
        let own = leaf_of(&part.symbol);
        if part.code().flat_map(Statement::tokens).filter(|token| *token == own).count() == 1 {
            needed.remove(own);
        }
    }
    needed
}

/// The name by which code calls a function. A constructor goes by its class.
pub fn called_as(symbol: &str) -> &str {
    match (holder_of(symbol), leaf_of(symbol)) {
        (Some(class), "__init__" | "constructor") => leaf_of(class),
        (_, name) => name,
    }
}

/// The members of its own object that a statement has, as in `self.total`.
pub fn own_members(statement: &Statement) -> Vec<&str> {
    let tokens: Vec<&str> = statement.tokens().collect();
    tokens.windows(3).filter(|three| matches!(three, ["self" | "this", ".", _])).map(|three| three[2]).collect()
}

/// The names of which a statement takes a member, as `json` in `json.dumps`.
fn holders_named(statement: &Statement) -> Vec<&str> {
    let tokens: Vec<&str> = [""].into_iter().chain(statement.tokens()).collect();
    let is_holder = |three: &&[&str]| !matches!(three[0], "." | "::" | "@") && matches!(three[2], "." | "::");
    tokens.windows(3).filter(is_holder).map(|three| three[1]).collect()
}

pub struct Names<'a> {
    pub used: FxHashSet<&'a str>,
    pub defined: FxHashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn of(outline: &'a Outline) -> Self {
        let mut names = Self { used: FxHashSet::default(), defined: FxHashSet::default() };
        let statements = outline.parts.iter().flat_map(Part::code);
        let modules: FxHashSet<&str> = statements.flat_map(holders_named).collect();
        for part in &outline.parts {
            // A method `fmt` does not define the module of `fmt::Result`.
            let is_method = part.kind == Kind::Function && holder_of(&part.symbol).is_some();
            names.defined.extend(part.names().into_iter().filter(|name| !is_method || !modules.contains(name)));
            names.used.extend(needed_by(part));
            if part.kind == Kind::Rest {
                names.defined.extend(part.code().flat_map(Statement::names_bound));
            }
        }
        names
    }
}
