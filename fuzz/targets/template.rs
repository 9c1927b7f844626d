//! An output template, then the byte 1, then a basename.
#![no_main]

use pdd_hook::project::template;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (pattern, basename) = input.split_once('\u{1}').unwrap_or((input, "a/b"));
    let expanded = template::expand(pattern, basename, "python", "py");
    assert!(expanded.is_ok() || pattern.contains('{'));
});
