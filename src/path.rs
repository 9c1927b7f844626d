//! Paths inside a repository: relative to its root, separated by `/`.

pub fn join(folder: &str, rest: &str) -> String {
    match (folder.trim_end_matches('/'), rest) {
        ("", _) => rest.to_owned(),
        (folder, "") => folder.to_owned(),
        (folder, _) => format!("{folder}/{rest}"),
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn stem(path: &str) -> &str {
    name(without_extension(path))
}

pub fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or("", |(_, extension)| extension)
}

pub fn without_extension(path: &str) -> &str {
    match extension(path).len() {
        0 => path,
        length => &path[..path.len() - length - 1],
    }
}

/// The part of `path` below `folder`, if it lies there.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// `folder` and each folder above it, ending with the root.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

pub fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|segment| !matches!(*segment, "" | "."))
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.get(1..3).is_some_and(|drive| matches!(drive, ":/" | ":\\"))
}

/// Resolves `.` and `..` by name alone. `None` if the path leaves the root.
pub fn normalize(path: &str) -> Option<String> {
    let mut kept = Vec::new();
    for segment in segments(path) {
        if segment == ".." {
            kept.pop()?;
        } else {
            kept.push(segment);
        }
    }
    (!is_absolute(path)).then(|| kept.join("/"))
}
