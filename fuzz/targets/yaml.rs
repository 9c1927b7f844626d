//! Our bounded reading of YAML, and the error that points into the file.
#![no_main]

use pdd_hook::project::yaml;
use pdd_hook::text;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = text::decode(bytes);
    if let Err(invalid) = yaml::parse(&text) {
        assert!(invalid.to_error(".pddrc", &text).to_string().contains(".pddrc"));
    }
});
