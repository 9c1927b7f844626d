//! A byte that picks the language, then two versions of a file with the byte 1 between them.
#![no_main]

use pdd_hook::source::Code;

const EXTENSIONS: [&str; 8] = ["py", "ts", "tsx", "js", "go", "rs", "java", "sh"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((language, versions)) = input.split_first() else { return };
    let extension = EXTENSIONS[usize::from(*language) % EXTENSIONS.len()];
    let mut versions = versions.splitn(2, |byte| *byte == 1);
    let [old, new] = [(); 2].map(|()| Code::of(versions.next().unwrap_or_default(), extension));
    // These come first, as they take their short cuts only while the file is unparsed.
    new.with_excerpt(|statement| statement.contains('a'), |_| ());
    new.since(&old);
    for part in &new.outline().parts {
        new.form_of(&part.symbol);
    }
});
