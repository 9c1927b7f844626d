//! The tags of a prompt.
#![no_main]

use pdd_hook::project::tags;
use pdd_hook::text;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let prompt = text::decode(bytes);
    let lines = prompt.split('\n').count();
    for include in tags::scan(&prompt).includes {
        assert!((1..=lines).contains(&(include.line as usize)));
    }
});
