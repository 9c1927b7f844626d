//! Git hooks and coding agents: putting our calls in place beside what is there, and taking them out again.

mod agent_events;
mod agent_settings;
mod agents;
mod hooks;
mod lfs;
mod managers;
mod manual_run;
pub mod merge_driver;
mod script;

pub use agent_events::Event;
pub use agent_settings::{AgentSettings, Wiring};
pub use agents::{Agent, Moment};
pub use hooks::{Found, HOOKS, Hooks, Warning, hide_working_files};
pub use manual_run::ManualRun;
