//! The cases written for this project. `cases.txt` explains its own format.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Label {
    Agreeing,
    Unrelated,
    Contradictory,
}

pub struct Case {
    pub name: String,
    pub language: String,
    pub label: Label,
    /// Each before and after its edit.
    pub prompt: [String; 2],
    pub code: [String; 2],
}

/// A file before any change, and after the change with this letter.
fn versions(file: &str, change: char) -> [String; 2] {
    [' ', change].map(|change| {
        let is_kept = |line: &&str| match line.as_bytes() {
            [letter, b'+', ..] => char::from(*letter) == change,
            [letter, b'-', ..] => !char::from(*letter).eq_ignore_ascii_case(&change),
            _ => true,
        };
        file.lines().filter(is_kept).flat_map(|line| [line.get(2..).unwrap_or(""), "\n"]).collect()
    })
}

pub const GENERAL: &str = include_str!("cases.txt");

pub fn parse(text: &str) -> Vec<Case> {
    use Label::{Agreeing, Contradictory, Unrelated};
    let text = text.replace('\r', "");
    let units = text.split("\n=== ").skip(1).filter_map(|unit| {
        let (title, files) = unit.split_once('\n')?;
        Some((title.split_once(' ')?, files.split_once("\n---\n")?))
    });
    let pairings = [
        ('A', 'A', Agreeing),
        ('B', 'B', Agreeing),
        ('A', 'B', Unrelated),
        ('B', 'A', Unrelated),
        ('A', 'a', Contradictory),
        ('B', 'b', Contradictory),
    ];
    let cases = units.flat_map(|((name, language), (prompt, code))| {
        pairings.map(|(asked, done, label)| Case {
            name: format!("{name}-{asked}{done}"),
            language: language.to_owned(),
            label,
            prompt: versions(prompt, asked),
            code: versions(code, done),
        })
    });
    cases.collect()
}
