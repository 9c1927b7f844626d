//! A prompt as headings, list items and paragraphs, each under the one that holds it.

use std::ops::Range;

use super::diff::hash;
use super::sentence::{self, Sentence};

/// Tags whose content asks nothing of the code. Includes are context, and the interface is read as a contract.
const SILENT_TAGS: [(&str, &str); 9] = [
    ("<!--", "-->"),
    ("<pdd>", "</pdd>"),
    ("<pdd-reason>", "</pdd-reason>"),
    ("<pdd-dependency>", "</pdd-dependency>"),
    ("<pdd-interface>", "</pdd-interface>"),
    ("<include-many", "</include-many>"),
    ("<include>", "</include>"),
    ("<include ", "</include>"),
    ("```<", ">```"),
];

pub struct Document {
    /// The prompt with its silent tags blanked.
    content: String,
    pub blocks: Vec<Block>,
    /// Where the include tags were.
    includes: Vec<usize>,
}

pub struct Block {
    /// Without its list marker.
    bytes: Range<usize>,
    pub line: u32,
    pub style: Style,
    pub parent: Option<usize>,
    /// A block holds those after it that have a greater rank.
    rank: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Heading,
    /// An XML tag on a line of its own.
    Tag,
    Bullet,
    Numbered,
    Paragraph,
    CodeLine,
}

/// Ranks below this are those of headings and tags; above it, indentation counts.
const BODY: usize = 16;
const BOLD_TITLE: usize = 7;

/// Also gives the places in the result where include tags were.
fn without_silent_tags(prompt: &str) -> (String, Vec<usize>) {
    let mut includes = Vec::new();
    let mut kept = String::with_capacity(prompt.len());
    let mut unclosed = [false; SILENT_TAGS.len()];
    let mut done = 0;
    for bracket in memchr::memchr_iter(b'<', prompt.as_bytes()) {
        let start = if prompt[..bracket].ends_with("```") { bracket - 3 } else { bracket };
        let is_mentioned = prompt[..start].ends_with('`');
        let tag = SILENT_TAGS.iter().position(|(open, _)| prompt[start..].starts_with(open));
        let Some(tag) = tag.filter(|tag| start >= done && !is_mentioned && !unclosed[*tag]) else { continue };
        let (open, close) = SILENT_TAGS[tag];
        let inside = &prompt[bracket + 1..];
        let length = if open.starts_with("<include") || start < bracket {
            // A path holds no bracket, so a tag that is only mentioned swallows nothing.
            let (path, after) = inside.split_at(inside.find('<').unwrap_or(inside.len()));
            let closes_itself = path.find('>').filter(|end| path[..*end].ends_with('/')).map(|end| end + 1);
            let closed_inside = path.find(close).map(|end| end + close.len());
            closes_itself.or(closed_inside).or(after.starts_with(close).then_some(path.len() + close.len()))
        } else {
            let end = inside.find(close);
            unclosed[tag] = end.is_none();
            end.map(|end| end + close.len())
        };
        if let Some(length) = length {
            kept.push_str(&prompt[done..start]);
            includes.extend(open.starts_with("<include").then_some(kept.len()));
            done = bracket + 1 + length;
            kept.extend(prompt[start..done].matches('\n'));
        }
    }
    (kept + &prompt[done..], includes)
}

/// The length of the XML tags that a line starts with.
fn leading_tags(line: &str) -> usize {
    let mut rest = line;
    while let Some((name, after)) = rest.strip_prefix('<').and_then(|inside| inside.split_once('>')) {
        let has_attributes = name.contains("=\"") && !name.contains('<');
        let name = name.trim_start_matches('/');
        let name = if has_attributes { name.split(' ').next().unwrap_or(name) } else { name };
        let is_command = matches!(name, "shell" | "web");
        if is_command
            || name.is_empty()
            || !name.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter))
        {
            break;
        }
        rest = after.trim_start();
    }
    line.len() - rest.len()
}

/// How a line starts a block: its style, the length of its marker, and its rank.
fn opening(line: &str, indent: usize) -> Option<(Style, usize, usize)> {
    let (marker, _) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    let is_number = |label: &str| {
        label.len() == 1 && label.starts_with(|letter: char| letter.is_ascii_lowercase())
            || label.starts_with(|digit: char| digit.is_ascii_digit())
                && label.len() <= 8
                && label.chars().all(|digit| digit.is_ascii_alphanumeric() || digit == '.')
    };
    let is_one_name = |title: &str| !title.contains([' ', '*']) && !title.ends_with(['.', ':']);
    if marker.len() <= 6 && marker.chars().all(|mark| mark == '#') {
        Some((Style::Heading, marker.len(), marker.len()))
    } else if line.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")).is_some_and(is_one_name) {
        Some((Style::Heading, 0, BOLD_TITLE))
    } else if line.starts_with('%') {
        Some((Style::Heading, 1, 1))
    } else if matches!(marker, "-" | "*" | "+" | "•") {
        Some((Style::Bullet, marker.len(), BODY + 2 * indent + 1))
    } else if marker.strip_suffix(['.', ')']).is_some_and(is_number) {
        Some((Style::Numbered, marker.len(), BODY + 2 * indent + 1))
    } else {
        None
    }
}

impl Document {
    pub fn new(prompt: &str) -> Self {
        let (content, includes) = without_silent_tags(prompt);
        let mut blocks: Vec<Block> = Vec::new();
        let (mut holders, mut is_open, mut is_fenced, mut end) = (Vec::<usize>::new(), false, false, 0);
        for (number, whole) in (1..).zip(content.split_inclusive('\n')) {
            let indent = whole.len() - whole.trim_start().len();
            let start = end + indent;
            end += whole.len();
            let line = whole.trim();
            let is_fence = line.starts_with("```") && !line[3..].contains("```") || line.starts_with("~~~");
            is_fenced ^= is_fence || is_fenced && line.ends_with("```");
            if is_fence || line.chars().all(|mark| "-=*_|: ".contains(mark)) {
                is_open = false;
                continue;
            }
            let (style, marker, rank) = match opening(line, indent) {
                _ if is_fenced => (Style::CodeLine, 0, usize::MAX),
                // Some prompts start every line of a wrapped sentence with `%`.
                Some(_)
                    if is_open
                        && line
                            .strip_prefix('%')
                            .is_some_and(|rest| rest.trim_start().starts_with(char::is_lowercase)) =>
                {
                    blocks.last_mut().into_iter().for_each(|block| block.bytes.end = end);
                    continue;
                }
                Some(opening) => opening,
                None if leading_tags(line) == line.len() => (Style::Tag, 0, BODY - 1),
                None if is_open && !line.starts_with('|') => {
                    blocks.last_mut().into_iter().for_each(|block| block.bytes.end = end);
                    continue;
                }
                None => (Style::Paragraph, 0, BODY + 2 * indent),
            };
            while holders.pop_if(|holder| blocks[*holder].rank >= rank).is_some() {}
            is_open = !matches!(style, Style::Tag | Style::CodeLine) && !line.starts_with('#') && rank != BOLD_TITLE;
            if !(style == Style::Tag && line.contains("</")) {
                blocks.push(Block {
                    bytes: start + marker..end,
                    line: number,
                    style,
                    parent: holders.last().copied(),
                    rank,
                });
                holders.push(blocks.len() - 1);
            }
        }
        Self { content, blocks, includes }
    }

    pub fn text(&self, block: usize) -> &str {
        self.content[self.blocks[block].bytes.clone()].trim()
    }

    /// A hash of a block's text, however it is wrapped.
    pub fn key(&self, block: usize) -> u64 {
        self.text(block).split_ascii_whitespace().fold(0, |key, word| hash((key, word)))
    }

    /// Whether it is one line such as "Here is the style guide:", with an include tag next.
    pub fn only_leads_to_an_include(&self, at: usize) -> bool {
        let next_block = self.blocks[at + 1..].iter().find(|next| next.style != Style::Tag);
        let next_text = next_block.map_or(usize::MAX, |next| next.bytes.start);
        let next_include =
            self.includes.get(self.includes.partition_point(|place| *place < self.blocks[at].bytes.start));
        self.text(at).ends_with(':')
            && next_include.is_some_and(|place| *place < next_text)
            && matches!(&self.sentences(at)[..], [only] if !only.orders_code())
    }

    pub fn sentences(&self, block: usize) -> Vec<Sentence> {
        let text = self.text(block);
        let text = if self.blocks[block].style == Style::Tag { text.trim_matches(['<', '>']) } else { text };
        sentence::split(text, self.blocks[block].line)
    }

    /// The blocks that hold this one, nearest first.
    pub fn holders(&self, block: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.blocks[block].parent, |holder| self.blocks[*holder].parent)
    }
}

/// A hash for each sentence of a prompt, with the sentence's words.
pub fn sentences_of(prompt: &str) -> Vec<(u64, String)> {
    let document = Document::new(prompt);
    let mut found = Vec::new();
    for block in 0..document.blocks.len() {
        for sentence in document.sentences(block) {
            found.push((sentence.key, sentence.words.iter().flat_map(|word| [&word.text, " "]).collect()));
        }
    }
    found
}
