//! Inside coding agents: their settings, the events that they send, and the real programs.

mod events;
mod model;
mod real;
mod settings;

use std::path::Path;

use crate::support::{BINARY, Project};

fn with_binary_on_path(project: &Project) -> Project {
    let usual = std::env::var_os("PATH").unwrap();
    let folders = [Path::new(BINARY).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&usual));
    project.with("PATH", std::env::join_paths(folders).unwrap())
}
