//! The names that a statement reads and those that it gives a value.

use super::outline::{Role, Statement, is_telling};

/// As many as `self.count` has.
const TARGET_TOKENS: usize = 3;
const DECLARING: [&str; 5] = ["let", "const", "var", "mut", "final"];

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == '$')
}

impl Statement {
    /// Its tokens that are names, without the keywords that many statements have.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tokens().filter(|token| is_name(token) && is_telling(token))
    }

    /// The names that it reads. A member counts only if it is the object's own, as in `self.total`.
    pub fn names_used(&self) -> Vec<&str> {
        let tokens: Vec<&str> = self.tokens().collect();
        let is_used = |at: &usize| {
            let before = |back: usize| tokens.get(at.wrapping_sub(back)).copied().unwrap_or_default();
            let is_foreign_member = before(1) == "." && !matches!(before(2), "self" | "this" | "cls");
            let is_defined_here =
                matches!(before(1), "def" | "class" | "function" | "fn" | "func") || tokens.get(at + 1) == Some(&"=");
            is_name(tokens[*at]) && !is_foreign_member && !is_defined_here
        };
        (0..tokens.len()).filter(is_used).map(|at| tokens[at]).collect()
    }

    /// The names that it gives a value, if it is inside a function.
    pub fn names_bound(&self) -> Vec<&str> {
        let tokens: Vec<&str> = self.tokens().collect();
        let until = |ends: &[&str]| tokens.iter().position(|token| ends.contains(token)).unwrap_or(0);
        let mut bound = match tokens.first().copied().unwrap_or_default() {
            "import" | "from" => tokens.clone(),
            "for" => tokens[..until(&["in", "of", ":=", "="])].to_vec(),
            _ if self.role == Role::Header => tokens.iter().copied().skip(1).take(1).collect(),
            "if" | "elif" | "while" | "return" | "raise" | "with" | "assert" => Vec::new(),
            first if !self.assigns && first != "try" => Vec::new(),
            _ => tokens[..until(&["=", ":="])].iter().copied().take_while(|token| *token != ":").collect(),
        };
        if bound.iter().any(|token| matches!(*token, "." | "[")) && !tokens.contains(&"import")
            || bound.len() > 4 && !tokens.contains(&"import")
        {
            bound.clear();
        }
        bound.extend(tokens.array_windows().filter(|[word, _]| *word == "as").map(|[_, name]| name));
        bound.retain(|token| is_name(token));
        bound
    }

    /// Those names, and the parameters and receiver if it defines a function.
    pub fn locals_bound(&self) -> Vec<&str> {
        if self.role != Role::Header {
            return self.names_bound();
        }
        let neighbours = self.tokens().zip(self.tokens().skip(1));
        // Any other mark leads up to a type or a default.
        let declared =
            neighbours.filter(|(before, name)| is_name(name) && (is_name(before) || matches!(*before, "*" | "**")));
        declared.map(|(_, name)| name).collect()
    }

    /// What it assigns to or gives a key to, if that is short.
    pub fn target(&self) -> Option<Vec<&str>> {
        let mut tokens: Vec<&str> = self.tokens().take(TARGET_TOKENS + 2).collect();
        let end =
            tokens.iter().position(|token| matches!(*token, "=" | ":" | "=>")).filter(|end| end + 1 < tokens.len())?;
        tokens.truncate(end);
        Some(tokens)
    }

    /// The field of its own object that it sets, as `self.timeout = timeout` does.
    pub fn field_set(&self) -> Option<&str> {
        match self.target()?[..] {
            ["self" | "this", ".", field] => Some(field),
            _ => None,
        }
    }

    /// The variable and the tokens of its value, if it is a plain assignment.
    pub fn assignment(&self) -> Option<(&str, Vec<&str>)> {
        let name = *self.names_bound().last().filter(|_| self.role == Role::Code)?;
        let value: Vec<&str> = self.tokens().skip_while(|token| !matches!(*token, "=" | ":=")).skip(1).collect();
        let mut targets = self.tokens().filter(|token| !DECLARING.contains(token));
        let is_one_variable = targets.next() == Some(name) && !value.is_empty();
        is_one_variable.then_some((name, value))
    }
}
