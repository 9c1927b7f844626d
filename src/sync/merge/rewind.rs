//! The code as it would be without some hand edits, which is what `pdd update` compares it with.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sheet::Sheet;
use super::statements::end_line;
use crate::source::Code;

fn texts_by_symbol(code: &Code) -> FxHashMap<&str, String> {
    let (sheet, mut texts) = (Sheet::new(code), FxHashMap::<&str, String>::default());
    for (at, part) in code.outline().parts.iter().enumerate() {
        texts.entry(&part.symbol).or_default().push_str(&sheet.text_of(at));
    }
    texts
}

/// `code` with each of these symbols as the version beside it has it.
pub fn rewind(code: &Code, earlier: &[(&str, &Code)]) -> String {
    let mut versions = FxHashMap::default();
    let mut old_texts: FxHashMap<&str, String> = FxHashMap::default();
    for (symbol, old) in earlier {
        let texts = versions.entry(std::ptr::from_ref(*old)).or_insert_with(|| texts_by_symbol(old));
        old_texts.entry(symbol).or_insert_with(|| texts.get(symbol).cloned().unwrap_or_default());
    }
    let sheet = Sheet::new(code);
    let (mut text, mut written) = (sheet.head.to_owned(), FxHashSet::default());
    for (at, part) in code.outline().parts.iter().enumerate() {
        let is_rewound_import =
            part.imports.iter().any(|import| old_texts.contains_key(&*format!("import {}", import.name)));
        match old_texts.get(&*part.symbol) {
            _ if is_rewound_import && part.imports.len() == 1 => {}
            Some(old) if written.insert(&*part.symbol) => text.push_str(old),
            Some(_) => {}
            None => text.push_str(&sheet.text_of(at)),
        }
        end_line(&mut text, sheet.line_ending);
    }
    for (symbol, _) in earlier.iter().filter(|(symbol, _)| written.insert(symbol)) {
        text.push_str(&old_texts[symbol]);
    }
    text + sheet.tail
}
