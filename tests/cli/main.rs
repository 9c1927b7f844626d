//! Tests through the real binary and real git. Those marked `ignore` need tools that `.ci/run` installs.

mod accept;
mod action;
mod action_output;
mod action_runner;
mod bad_input;
mod differential;
mod faults;
mod history;
mod hooks;
mod install;
mod mapping;
mod merge_bases;
mod model;
mod network;
mod output;
mod properties;
mod repository_forms;
mod scenarios;
mod stored_formats;
mod support;
mod sync;
mod sync_crashes;
mod sync_sequels;
mod sync_with_pdd;
