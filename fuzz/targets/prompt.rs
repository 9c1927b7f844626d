//! Two versions of a prompt, with the byte 1 between them.
#![no_main]

use pdd_hook::source::{Code, interface, prompt_edits, sentences_of};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (old, new) = input.split_once('\u{1}').unwrap_or(("", input));
    let lines = old.split('\n').count().max(new.split('\n').count());
    for edit in prompt_edits(old, new) {
        assert!(edit.line as usize <= lines);
    }
    sentences_of(new);
    interface::gaps(&interface::declared(new), &Code::of("def add(a, b):\n    pass\n", "py"));
});
