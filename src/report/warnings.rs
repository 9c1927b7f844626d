//! The words for what could not be checked.

use super::faults;
use crate::engine::{Shortfall, Warning};
use crate::error::Error;
use crate::path;
use crate::text::count;

pub fn warning(warning: &Warning) -> String {
    match warning {
        Warning::UnusableBaseSettings(cause) => format!("the base's settings are not used: {cause}"),
        Warning::UnusableConfiguration { path, message } => format!("{path}: {message}"),
        Warning::NoContexts { project } => {
            format!("{} has no `contexts` map, so pdd's defaults apply", path::join(project, ".pddrc"))
        }
        Warning::StrictMode => {
            "this project uses pdd's strict mode, whose signed records are not read; history decides".to_owned()
        }
        Warning::UnreadableInterface { prompt, line } => {
            format!("{prompt}:{line}: <pdd-interface> is not valid JSON, so the code is not checked against it")
        }
        Warning::UnreadableHistory { prompt, cause } => {
            format!("{prompt}: judged against the base alone, as part of its history cannot be read: {cause}")
        }
        Warning::Shallow { units } => format!(
            "this clone is shallow and ends inside the history of {}, so older drift and hand edits are not seen; run `git fetch --unshallow`",
            count(*units, "unit")
        ),
        Warning::WithoutGit { reason, by_fingerprint, by_time } => {
            format!(
                "{reason}; judged {} by fingerprint and {by_time} by modification time",
                count(*by_fingerprint, "unit")
            )
        }
        Warning::UnknownTrailer { name, nearest } => {
            let hint = nearest.as_ref().map_or_else(String::new, |unit| format!("; did you mean {unit}?"));
            format!("a PDD-Sync trailer names {name}, which is no unit, so it accepts nothing{hint}")
        }
        Warning::OldFaults(found) => {
            format!("pdd goes on without includes that have been missing for a while: {}", faults::some_faults(found))
        }
        Warning::ModelNotAsked(cause) => format!("the model was not asked: {cause}"),
        Warning::ModelFailed { units, first_cause } => {
            format!(
                "the model gave no usable answer for {}, so the offline verdict stands: {first_cause}",
                count(*units, "unit")
            )
        }
    }
}

/// Why a gate that found nothing cannot pass.
pub fn shortfall(shortfall: &Shortfall) -> Error {
    match shortfall {
        Shortfall::Shallow => {
            Error::new("this clone lacks the history that the gate needs").help("get it with: git fetch --unshallow")
        }
        Shortfall::Unreadable(cause) => Error::new(format!("the gate needs history that cannot be read: {cause}")),
    }
}
