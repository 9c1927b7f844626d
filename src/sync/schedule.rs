//! Syncs units in dependency order, independent ones side by side.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::cache::lock;

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Running,
    Done,
    Failed,
}

/// Calls `work` once for each unit, with a dependency that failed if there is one. `work` tells whether it succeeded.
/// Units come in dependency order, so a dependency on a later one closes a cycle and is not waited for.
/// Units that write the same one of `files` never run at once.
pub fn run_all(
    dependencies: &[Vec<usize>],
    files: &[&str],
    jobs: usize,
    work: impl Fn(usize, Option<usize>) -> bool + Sync,
) {
    let (progress, changed) = (Mutex::new(vec![Progress::Waiting; dependencies.len()]), Condvar::new());
    let earlier = |at: usize| dependencies[at].iter().copied().filter(move |dependency| *dependency < at);
    let worker = || {
        let mut states = lock(&progress);
        while states.contains(&Progress::Waiting) {
            let is_ready = |at: &usize| {
                states[*at] == Progress::Waiting
                    && (0..*at).all(|other| {
                        files[other] != files[*at] || matches!(states[other], Progress::Done | Progress::Failed)
                    })
                    && earlier(*at).all(|other| matches!(states[other], Progress::Done | Progress::Failed))
            };
            let Some(at) = (0..states.len()).find(is_ready) else {
                states = changed.wait(states).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            let failed = earlier(at).find(|other| states[*other] == Progress::Failed);
            states[at] = Progress::Running;
            drop(states);
            let succeeded = work(at, failed);
            states = lock(&progress);
            states[at] = if succeeded { Progress::Done } else { Progress::Failed };
            changed.notify_all();
        }
    };
    std::thread::scope(|scope| (0..jobs.min(dependencies.len())).for_each(|_| _ = scope.spawn(worker)));
}
