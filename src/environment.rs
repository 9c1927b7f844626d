//! Environment variables. An empty one counts as unset, which is how a workflow leaves an input out.

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn is_on(value: &str) -> bool {
    !["false", "0", "no", "off"].contains(&value.to_lowercase().as_str())
}

pub fn flag(name: &str) -> bool {
    variable(name).is_some_and(|value| is_on(&value))
}

/// Whether this runs on a CI service, where locks and modification times mean nothing.
pub fn is_ci() -> bool {
    flag("CI")
}
