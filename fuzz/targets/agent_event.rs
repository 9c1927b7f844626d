//! What a coding agent sends to a hook.
#![no_main]

use pdd_hook::install::{Agent, Event, Moment};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for agent in Agent::ALL {
        for moment in Moment::ALL {
            let Ok(event) = Event::parse(agent, moment, input) else { return };
            event.folder();
            event.tool_input();
            event.may_refuse_stop();
            assert!(event.reply("our message").to_string().contains("our message"));
        }
    }
});
