//! Which names code uses and defines, so that what is kept can bring its imports and helpers.

use rustc_hash::FxHashSet;

use crate::source::{Kind, Outline, Part, Role, Statement};

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == '$')
}

/// The names that a statement reads. A member counts only if it is the object's own, as in `self.total`.
pub fn names_used(statement: &Statement) -> Vec<&str> {
    let tokens: Vec<&str> = statement.tokens().collect();
    let is_used = |at: &usize| {
        let before = |back: usize| tokens.get(at.wrapping_sub(back)).copied().unwrap_or_default();
        let is_foreign_member = before(1) == "." && !matches!(before(2), "self" | "this" | "cls");
        let is_defined_here =
            matches!(before(1), "def" | "class" | "function" | "fn" | "func") || tokens.get(at + 1) == Some(&"=");
        is_name(tokens[*at]) && !is_foreign_member && !is_defined_here
    };
    (0..tokens.len()).filter(is_used).map(|at| tokens[at]).collect()
}

/// The names that a statement inside a function gives a value.
pub fn names_bound(statement: &Statement) -> Vec<&str> {
    let tokens: Vec<&str> = statement.tokens().collect();
    let until = |ends: &[&str]| tokens.iter().position(|token| ends.contains(token)).unwrap_or(0);
    let mut bound = match tokens.first().copied().unwrap_or_default() {
        "import" | "from" => tokens.clone(),
        "for" => tokens[..until(&["in", "of", ":=", "="])].to_vec(),
        _ if statement.role == Role::Header => tokens.iter().copied().skip(1).take(1).collect(),
        "if" | "elif" | "while" | "return" | "raise" | "with" | "assert" => Vec::new(),
        _ => tokens[..until(&["=", ":="])].iter().copied().take_while(|token| *token != ":").collect(),
    };
    if bound.iter().any(|token| matches!(*token, "." | "[")) && !tokens.contains(&"import")
        || bound.len() > 4 && !tokens.contains(&"import")
    {
        bound.clear();
    }
    bound.extend(tokens.windows(2).filter(|pair| pair[0] == "as").map(|pair| pair[1]));
    bound.retain(|token| is_name(token));
    bound
}

/// The names that a part needs from the rest of its file.
pub fn needed_by(part: &Part) -> FxHashSet<&str> {
    let mut needed: FxHashSet<&str> = part.code().flat_map(names_used).collect();
    if part.kind == Kind::Function {
        let parameters = part.parameters.iter().flatten().map(|parameter| parameter.name.as_str());
        for local in part.code().skip(1).flat_map(names_bound).chain(parameters) {
            needed.remove(local);
        }
    }
    needed
}

/// The members of its own object that a statement has, as in `self.total`.
pub fn own_members(statement: &Statement) -> Vec<&str> {
    let tokens: Vec<&str> = statement.tokens().collect();
    tokens.windows(3).filter(|three| matches!(three, ["self" | "this", ".", _])).map(|three| three[2]).collect()
}

pub struct Names<'a> {
    pub used: FxHashSet<&'a str>,
    pub defined: FxHashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn of(outline: &'a Outline) -> Self {
        let mut names = Self { used: FxHashSet::default(), defined: FxHashSet::default() };
        for part in &outline.parts {
            names.defined.extend(part.names());
            names.used.extend(needed_by(part));
            if part.kind == Kind::Rest {
                names.defined.extend(part.code().flat_map(names_bound));
            }
        }
        names
    }
}
