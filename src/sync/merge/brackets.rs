//! Keeps a word-by-word comparison from taking one closing bracket for another.

use crate::source::Lexeme;

/// For each closing bracket, the one that it closes.
fn openers(lexemes: &[Lexeme<'_>]) -> Vec<Option<usize>> {
    let mut open = Vec::new();
    let opener = |(at, lexeme): (usize, &Lexeme<'_>)| {
        open.extend(matches!(lexeme.text, "(" | "[" | "{").then_some(at));
        open.pop_if(|_| matches!(lexeme.text, ")" | "]" | "}"))
    };
    lexemes.iter().enumerate().map(opener).collect()
}

/// What is compared. A closing bracket is also known by the function or attribute that it belongs to.
pub fn keys<'a>(lexemes: &'a [Lexeme<'_>]) -> Vec<((bool, &'a str), &'a str)> {
    let owner = |opener: usize| {
        let is_attribute = lexemes[opener].text == "{" && lexemes[opener.checked_sub(1)?].text == "=";
        let name = lexemes[opener.checked_sub(1 + usize::from(is_attribute))?].text;
        (lexemes[opener].gap.is_empty() && name.ends_with(char::is_alphanumeric)).then_some(name)
    };
    let owners = openers(lexemes).into_iter().map(|opener| opener.and_then(owner).unwrap_or_default());
    lexemes.iter().map(Lexeme::key).zip(owners).collect()
}

/// Whether each pair of brackets that `side` is taken to share with `base` is a pair there too.
pub fn keeps_brackets(base: &[Lexeme<'_>], side: &[Lexeme<'_>], positions: &[Option<usize>]) -> bool {
    let side_openers = openers(side);
    openers(base).into_iter().zip(positions).all(|(opener, closer)| {
        let pair = opener.and_then(|opener| positions[opener]).zip(*closer);
        pair.is_none_or(|(opener, closer)| side_openers[closer] == Some(opener))
    })
}
