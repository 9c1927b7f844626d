//! Tests through the real binary and real git. Those marked `ignore` need tools that `.ci/run` installs.

mod accept;
mod bad_input;
mod differential;
mod faults;
mod history;
mod hooks;
mod install;
mod mapping;
mod output;
mod properties;
mod repository_forms;
mod scenarios;
mod support;
