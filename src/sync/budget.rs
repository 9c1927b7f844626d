//! What a sync has spent, across all of its jobs.

use std::sync::Mutex;

use crate::cache::lock;
use crate::error::{Error, Result};

pub struct Budget {
    limit: Option<f64>,
    /// With the estimates of the operations that are running.
    spent: Mutex<f64>,
}

impl Budget {
    pub fn new(limit: Option<f64>) -> Self {
        Self { limit, spent: Mutex::new(0.0) }
    }

    pub fn reserve(&self, estimate: f64) -> Result<()> {
        let mut spent = lock(&self.spent);
        if let Some(limit) = self.limit.filter(|limit| *spent + estimate > limit + 1e-9) {
            let message = format!(
                "its estimate of ${estimate:.2} would pass the budget of ${limit:.2}, of which ${spent:.2} is used"
            );
            return Err(Error::new(message).help("run sync again to go on from here"));
        }
        *spent += estimate;
        Ok(())
    }

    pub fn settle(&self, estimate: f64, cost: f64) {
        *lock(&self.spent) += cost - estimate;
    }

    pub fn spent(&self) -> f64 {
        lock(&self.spent).max(0.0)
    }
}
