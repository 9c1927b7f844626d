//! The `<pdd-interface>` block: the functions that a prompt declares, and whether the code has them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::code::Code;
use super::excerpt::may_define;
use super::outline::{Kind, Outline, Parameter, leaf_of};

pub struct Declared {
    pub name: String,
    parameters: Vec<String>,
    /// All that its entry says.
    pub text: String,
    pub line: u32,
}

/// A declared name or parameter that the code lacks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub symbol: String,
    pub parameter: Option<String>,
    /// The code has an undeclared parameter in that position, so the declaration may only misname it.
    pub may_be_misnamed: bool,
}

impl Gap {
    pub fn of(symbol: &str) -> Self {
        Self { symbol: symbol.to_owned(), parameter: None, may_be_misnamed: false }
    }
}

/// The text between the tags.
pub(super) fn block(prompt: &str) -> Option<&str> {
    let mut openings = prompt.match_indices("<pdd-interface>").map(|(at, tag)| &prompt[at + tag.len()..]);
    let content = openings.find(|rest| rest.trim_start().starts_with('{'))?;
    Some(content.split_once("</pdd-interface>")?.0)
}

fn parsed(block: &str) -> serde_json::Result<Value> {
    // A prompt that is also a template doubles its braces.
    let undoubled = || serde_json::from_str(&block.replace("{{", "{").replace("}}", "}"));
    serde_json::from_str(block).or_else(|error| undoubled().map_err(|_| error))
}

fn first_line(prompt: &str) -> u32 {
    prompt.lines().position(|line| line.contains("<pdd-interface>")).unwrap_or(0) as u32 + 1
}

/// The line at which the block stops being JSON, if it does.
pub fn unreadable_from(prompt: &str) -> Option<u32> {
    let error = parsed(block(prompt)?).err()?;
    Some(first_line(prompt) + error.line().saturating_sub(1) as u32)
}

pub fn declared(prompt: &str) -> Vec<Declared> {
    let Some(block) = block(prompt) else { return Vec::new() };
    let (interface, line) = (parsed(block).unwrap_or_default(), first_line(prompt));
    let mut found = Vec::new();
    for function in interface["module"]["functions"].as_array().into_iter().flatten() {
        let Some(name) = function["name"].as_str().map(str::trim) else { continue };
        if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "_.$".contains(letter)) {
            continue;
        }
        let signature = function["signature"].as_str().unwrap_or_default();
        let said = function
            .as_object()
            .into_iter()
            .flatten()
            .map(|(_, value)| value.as_str().map_or(value.to_string(), str::to_owned));
        found.push(Declared {
            name: name.to_owned(),
            parameters: parameters(signature),
            text: said.collect::<Vec<_>>().join(" "),
            line,
        });
    }
    found
}

/// Each parameter of a loose signature such as `(text, limit: int = 3, ...)`, without its type after a colon.
fn parameters(signature: &str) -> Vec<String> {
    let Some((_, inside)) = signature.split_once('(') else { return Vec::new() };
    let mut pieces = vec![String::new()];
    let (mut depth, mut quote, mut previous) = (0_usize, None, ' ');
    for letter in inside.chars() {
        match letter {
            _ if quote.is_some() => quote = quote.filter(|quote| *quote != letter),
            '"' | '\'' => quote = Some(letter),
            '(' | '[' | '{' | '<' => depth += 1,
            '>' if matches!(previous, '=' | '-') => {}
            ')' if depth == 0 => break,
            ')' | ']' | '}' | '>' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => pieces.push(String::new()),
            _ if depth == 0 => pieces.last_mut().into_iter().for_each(|piece| piece.push(letter)),
            _ => {}
        }
        previous = letter;
    }
    let name = |piece: &String| piece.split([':', '=', '?']).next().unwrap_or_default().trim().to_owned();
    let is_named = |name: &String| {
        name.starts_with(|first: char| first.is_alphabetic() || first == '_') && !matches!(&**name, "self" | "cls")
    };
    pieces.iter().map(name).filter(is_named).collect()
}

pub fn gaps(declared: &[Declared], code: &Code) -> Vec<Gap> {
    if declared.is_empty() || !code.has_grammar() {
        return Vec::new();
    }
    let is_wanted = |statement: &str| {
        statement.starts_with("def __init__")
            || declared.iter().any(|declared| may_define(statement, leaf_of(&declared.name)))
    };
    code.with_excerpt(is_wanted, |outline| {
        declared.iter().filter(|_| !outline.is_lines()).flat_map(|declared| gaps_of(declared, outline, code)).collect()
    })
}

fn gaps_of(declared: &Declared, outline: &Outline, code: &Code) -> Vec<Gap> {
    let name = leaf_of(&declared.name);
    let mut parts: Vec<_> = outline.parts_of(&declared.name).collect();
    if parts.is_empty() {
        parts.extend(outline.parts.iter().filter(|part| part.names().contains(&name)));
    }
    if parts.is_empty() {
        // It may be defined under a condition, or exported by name.
        let is_elsewhere = outline
            .parts
            .iter()
            .filter(|part| part.kind == Kind::Rest)
            .any(|part| part.code().any(|statement| statement.mentions(name)));
        let is_listed = code.content().contains(&format!("\"{name}\"")) && code.content().contains("def __getattr__");
        return Vec::from_iter((!is_elsewhere && !is_listed).then(|| Gap::of(&declared.name)));
    }
    let lists: Vec<&[Parameter]> = parts.iter().filter_map(|part| part.parameters.as_deref()).collect();
    // Java and Go write a type beside the name.
    let is_named = |written: &String, parameter: &Parameter| written.split(' ').any(|word| word == parameter.name);
    let is_undeclared = |parameter: &Parameter| declared.parameters.iter().all(|written| !is_named(written, parameter));
    let is_receiver = |parameter: &&Parameter| matches!(&*parameter.name, "self" | "cls");
    let mut gaps = Vec::new();
    for (at, written) in declared.parameters.iter().enumerate().filter(|_| !lists.is_empty()) {
        if !lists.iter().copied().flatten().any(|parameter| parameter.is_open || is_named(written, parameter)) {
            let may_be_misnamed = lists[0].iter().skip_while(is_receiver).nth(at).is_some_and(is_undeclared);
            gaps.push(Gap { parameter: Some(written.clone()), may_be_misnamed, ..Gap::of(&declared.name) });
        }
    }
    gaps
}
