//! The tags of a prompt that name other files, as pdd expands them for the model.

use serde::{Deserialize, Serialize};

use super::selection::{Mode, Selection};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tags {
    pub includes: Vec<Include>,
    /// From `<pdd-dependency>`.
    pub dependencies: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Include {
    pub target: String,
    pub line: u32,
    pub need: Need,
    /// `None` if the model gets the whole file.
    pub selection: Option<Selection>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Need {
    Required,
    Optional,
    /// It reads like prose about include tags.
    Doubtful,
}

const LONGEST_PATH: usize = 1024;
const LONGEST_CODE_MARK: usize = 16;
/// Words that, on a tag's line, suggest that the text is about tags.
const ABOUT_TAGS: &[&str] = &["tag", "tags", "directive", "directives", "syntax", "e.g", "such", "like", "form", "xml"];

pub fn scan(text: &str) -> Tags {
    let mut tags = Tags::default();
    if !["<include", "```<", "<pdd-dependency>"]
        .iter()
        .any(|start| memchr::memmem::find(text.as_bytes(), start.as_bytes()).is_some())
    {
        return tags;
    }
    let text = blank_literals(text);
    let (mut line, mut counted) = (1, 0);
    let mut in_header = true;
    for (start, _) in text.match_indices('<') {
        let skipped = &text[std::mem::replace(&mut counted, start)..start];
        line += memchr::memchr_iter(b'\n', skipped.as_bytes()).count() as u32;
        in_header &= tags.dependencies.is_empty() || !skipped.contains("\n%");
        let Some(tag) = Tag::at(&text[start..]) else { continue };
        let targets: Vec<&str> = match tag.name {
            "include" => vec![attribute(tag.attributes, "path").filter(|path| !path.is_empty()).unwrap_or(tag.body)],
            "include-many" => tag.body.split([',', '\n']).collect(),
            _ => {
                tags.dependencies.extend(in_header.then(|| tag.body.trim().to_owned()));
                continue;
            }
        };
        let optional = attribute(tag.attributes, "optional")
            .is_some_and(|value| !["0", "false", "no", "off"].contains(&&*value.to_lowercase()));
        let selection = selection(tag.attributes);
        let prose = prose_around(&text, start, start + tag.length);
        // A target with a variable in it is filled in only when pdd runs.
        for target in targets
            .iter()
            .map(|target| target.trim())
            .filter(|target| !target.is_empty() && !target.contains(['{', '$', '\n']))
        {
            let need = match () {
                () if optional => Need::Optional,
                () if is_mention(target, &prose) => Need::Doubtful,
                () => Need::Required,
            };
            if target.len() <= LONGEST_PATH {
                tags.includes.push(Include {
                    target: target.replace('\\', "/"),
                    line,
                    need,
                    selection: selection.clone(),
                });
            }
        }
    }
    tags
}

struct Tag<'a> {
    name: &'static str,
    attributes: &'a str,
    body: &'a str,
    length: usize,
}

impl<'a> Tag<'a> {
    /// Reads no further than the next `<`, which keeps a scan linear.
    fn at(text: &'a str) -> Option<Self> {
        let name =
            ["include-many", "include", "pdd-dependency"].into_iter().find(|name| text[1..].starts_with(name))?;
        let rest = &text[1 + name.len()..];
        let (inside, after) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
        let (attributes, body) = inside
            .split_once('>')
            .filter(|(attributes, _)| attributes.chars().next().is_none_or(char::is_whitespace))?;
        if let Some(attributes) = attributes.strip_suffix('/') {
            return Some(Self { name, attributes, body: "", length: name.len() + attributes.len() + 3 });
        }
        let after = after.strip_prefix("</")?.strip_prefix(name)?.strip_prefix('>')?;
        Some(Self { name, attributes, body, length: text.len() - after.len() })
    }
}

fn selection(attributes: &str) -> Option<Selection> {
    // A query is answered by a model, which reads all of the file.
    if attribute(attributes, "query").is_some() {
        return Some(Selection { selectors: Vec::new(), mode: Mode::Full });
    }
    let listed = |name: &str| attribute(attributes, name).into_iter().flat_map(|list| list.split(','));
    let mut selectors: Vec<String> = listed("select").map(|selector| selector.trim().to_owned()).collect();
    selectors.extend(listed("lines").map(|range| format!("lines:{range}")));
    let mode = match attribute(attributes, "mode") {
        Some("interface") => Mode::Interface,
        Some("compressed") => Mode::Compressed,
        _ => Mode::Full,
    };
    (!selectors.is_empty() || mode != Mode::Full).then_some(Selection { selectors, mode })
}

/// An attribute's value; empty for a bare one such as `optional`.
fn attribute<'a>(mut attributes: &'a str, wanted: &str) -> Option<&'a str> {
    loop {
        attributes = attributes.trim_start();
        let (name, rest) =
            attributes.split_at(attributes.find(|c: char| c == '=' || c.is_whitespace()).unwrap_or(attributes.len()));
        let (value, rest) = match rest.trim_start().strip_prefix('=').map(str::trim_start) {
            Some(quoted) if quoted.starts_with(['"', '\'']) => quoted[1..].split_once(&quoted[..1])?,
            Some(bare) => bare.split_once(char::is_whitespace).unwrap_or((bare, "")),
            None if name.is_empty() => return None,
            None => ("", rest),
        };
        if name == wanted {
            return Some(value);
        }
        attributes = rest;
    }
}

/// The words near a tag on its line, leaving out other tags.
fn prose_around(text: &str, start: usize, end: usize) -> String {
    const REACH: usize = 200;
    let before = text[text.floor_char_boundary(start.saturating_sub(REACH))..start].rsplit(['\n', '>']).next();
    let after = text[end..text.floor_char_boundary(end + REACH)].split(['\n', '<']).next();
    format!("{} {}", before.unwrap_or(""), after.unwrap_or("")).to_lowercase()
}

fn is_mention(target: &str, prose: &str) -> bool {
    let stem = crate::path::stem(target).to_lowercase();
    let is_placeholder = target.contains("path/to") || target.contains("...") || target.contains(['*', '[', '"']);
    let is_vague = crate::path::extension(target).is_empty()
        || target.contains(' ')
        || ["file", "filename", "path", "foo", "x"].contains(&&*stem);
    let mut words = prose.split(|c: char| !c.is_alphanumeric() && c != '.').map(|word| word.trim_matches('.'));
    is_placeholder || prose.contains(char::is_alphabetic) && (is_vague || words.any(|word| ABOUT_TAGS.contains(&word)))
}

/// Drops what pdd does not expand (code fences, inline code, `<pdd>` comments) and keeps the line breaks.
/// The triple-backtick form of an include becomes a tag.
fn blank_literals(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut fence: Option<&str> = None;
    for line in text.lines() {
        let trimmed = line.trim();
        let mark = ['`', '~']
            .map(|mark| &trimmed[..trimmed.len() - trimmed.trim_start_matches(mark).len()])
            .into_iter()
            .find(|mark| mark.len() >= 3);
        match (fence, mark) {
            (Some(open), Some(mark)) if mark == trimmed && mark.starts_with(open) => fence = None,
            (Some(_), _) => {}
            (None, Some(mark)) if !trimmed[mark.len()..].contains('`') => fence = Some(mark),
            (None, _) => push_without_inline_code(&mut kept, line),
        }
        kept.push('\n');
    }
    let mut uncommented = String::with_capacity(kept.len());
    let mut rest = kept.as_str();
    while let Some((before, (comment, after))) =
        rest.split_once("<pdd>").and_then(|(before, open)| Some((before, open.split_once("</pdd>")?)))
    {
        uncommented.push_str(before);
        uncommented.extend(comment.matches('\n'));
        rest = after;
    }
    uncommented + rest
}

fn push_without_inline_code(kept: &mut String, mut line: &str) {
    let mut unclosed = [false; LONGEST_CODE_MARK];
    while let Some(start) = line.find('`') {
        let after = line[start..].trim_start_matches('`');
        let mark = &line[start..line.len() - after.len()];
        kept.push_str(&line[..start]);
        line = after;
        let Some(unclosed) = unclosed.get_mut(mark.len()).filter(|unclosed| !**unclosed) else { continue };
        let Some((code, after)) = after.split_once(mark) else {
            *unclosed = true;
            continue;
        };
        match code.strip_prefix('<').and_then(|code| code.strip_suffix('>')) {
            Some(target) if mark.len() == 3 && !target.contains(['<', '>']) => {
                kept.extend(["<include>", target, "</include>"])
            }
            _ => kept.push(' '),
        }
        line = after;
    }
    kept.push_str(line);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<(String, u32, Need)> {
        scan(text).includes.into_iter().map(|include| (include.target, include.line, include.need)).collect()
    }

    #[test]
    fn every_tag_form_is_read() {
        let text = "<include>a.md</include>\r\n<include path=\"b.md\"/> <include path='c.md'></include>\n```<d.md>```\n\
                    <include select=\"def:f\">\n  e.py\n</include>\n<include-many>f.md, g.md\nh.md</include-many>\n\
                    <include optional>i.md</include>";
        let targets: Vec<_> =
            found(text).into_iter().map(|(target, line, need)| format!("{target}:{line}:{need:?}")).collect();
        assert_eq!(
            targets.join(" "),
            "a.md:1:Required b.md:2:Required c.md:2:Required d.md:3:Required e.py:4:Required f.md:7:Required \
             g.md:7:Required h.md:7:Required i.md:9:Optional"
        );
    }

    #[test]
    fn literals_and_prose_require_nothing() {
        assert_eq!(
            found(
                "```xml\n<include>a.md</include>\n```\n`<include>b.md</include>` <pdd>\n<include>c.md</include></pdd>"
            ),
            []
        );
        assert_eq!(found("An <include> tag ends with </include>.")[0].2, Need::Doubtful);
        assert_eq!(found("Expand tags such as <include>docs/a.md</include>.")[0].2, Need::Doubtful);
        assert_eq!(found("Follow <include>docs/a.md</include> closely.")[0].2, Need::Required);
    }
}
