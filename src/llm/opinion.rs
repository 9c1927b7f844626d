//! What a model is asked, and what it may answer.

use serde_json::{Value, json};

use crate::cache::digest;
use crate::error::{Error, Result};
use crate::text::{printable, shorten};
use crate::verdict::Opinion;
use crate::verdict::plan::{MergeStrategy, Operation, Status};

/// Of both diffs together. With the template, that fits a context of 4,096 tokens.
const DIFF_BYTES: usize = 10_000;
const NEXT: [Operation; 4] = [Operation::Verify, Operation::Generate, Operation::Update, Operation::ManualMerge];
const FOLLOW_UPS: [Operation; 3] = [Operation::Example, Operation::Test, Operation::Update];

/// Only what every provider supports: all properties required, and no bounds.
pub(super) fn schema() -> Value {
    let properties = json!({
        "reason": {"type": "string"},
        "next_operation": {"type": "string", "enum": NEXT},
        "merge_strategy": {"type": "string", "enum": [MergeStrategy::PreserveManualFixes, "none"]},
        "preservation_notes": {"type": "array", "items": {"type": "string"}},
        "follow_up_operations": {"type": "array", "items": {"type": "string", "enum": FOLLOW_UPS}},
        "confidence": {"type": "number"},
    });
    let required: Vec<_> = properties.as_object().into_iter().flat_map(|properties| properties.keys()).collect();
    json!({"type": "object", "additionalProperties": false, "required": required, "properties": properties})
}

/// `patches` are those of the prompt and of the code.
pub fn question(basename: &str, language: &str, status: Status, patches: [&str; 2]) -> String {
    // A diff cannot hold a marker that depends on its own hash, so it cannot close its section.
    let marker = hex::encode(&digest(&patches)[..6]);
    let section = |title: &str, patch: &str, other: &str| {
        let kept = &patch[..patch.floor_char_boundary(DIFF_BYTES - other.len().min(DIFF_BYTES / 2))];
        let cut = if kept.len() < patch.len() {
            format!("\n[cut: {} more bytes are not shown]\n", patch.len() - kept.len())
        } else {
            String::new()
        };
        format!("\n----- {title} diff {marker} -----\n{kept}{cut}----- end {marker} -----\n")
    };
    let (prompt, code) = (section("prompt", patches[0], patches[1]), section("code", patches[1], patches[0]));
    format!(
        "Unit: {}\nLanguage: {language}\nStatus by comparing words, which may be wrong: {status}\n{prompt}{code}",
        printable(basename)
    )
}

/// The object that a model ends on. One that ignores the schema may reason first, and add a fence or a few words.
fn json_in(answer: &str) -> Option<Value> {
    if let Ok(whole) = serde_json::from_str(answer) {
        return Some(whole);
    }
    // Reasoning may hold drafts of the answer. Some servers drop its opening tag.
    let mut rest = match answer.split_once("</think>") {
        Some((_reasoning, rest)) => rest,
        None if answer.trim_start().starts_with("<think>") => return None,
        None => answer,
    };
    let mut last = None;
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let mut length = 1;
        if let Some(Ok(object)) = values.next() {
            length = values.byte_offset();
            last = Some(object).filter(|object| object.get("next_operation").is_some()).or(last);
        }
        rest = &rest[start + length..];
    }
    last
}

/// Servers ignore schemas at times, so every field is checked here. `clean` sees each piece of free text.
pub(super) fn parse(answer: &str, clean: impl Fn(&str) -> String) -> Result<Opinion> {
    let answer = json_in(answer).ok_or_else(|| Error::new("its answer is not JSON"))?;
    let invalid = |field: &str| Error::new(format!("its answer has no valid `{field}`"));
    let operation = |value: &Value| {
        Operation::ALL
            .iter()
            .copied()
            .find(|known| value.as_str().is_some_and(|name| name.eq_ignore_ascii_case(known.name())))
    };
    let text = |value: &Value| {
        value
            .as_str()
            .map(|text| printable(&shorten(&clean(text).split_whitespace().collect::<Vec<_>>().join(" "), 500)))
    };
    let list = |field: &str| answer[field].as_array().ok_or_else(|| invalid(field));
    let next = operation(&answer["next_operation"])
        .map(|next| if next == Operation::Nothing { Operation::Verify } else { next });
    let follow_ups: Option<Vec<_>> = list("follow_up_operations")?.iter().map(operation).collect();
    Ok(Opinion {
        next_operation: next.filter(|next| NEXT.contains(next)).ok_or_else(|| invalid("next_operation"))?,
        reason: text(&answer["reason"]).ok_or_else(|| invalid("reason"))?,
        confidence: answer["confidence"]
            .as_f64()
            .filter(|confidence| (0.0..=1.0).contains(confidence))
            .ok_or_else(|| invalid("confidence"))?,
        preservation_notes: list("preservation_notes")?
            .iter()
            .take(10)
            .map(text)
            .collect::<Option<_>>()
            .ok_or_else(|| invalid("preservation_notes"))?,
        follow_up_operations: follow_ups.ok_or_else(|| invalid("follow_up_operations"))?,
    })
}
