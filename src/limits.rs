//! Bounds on input. `docs/limits.md` states each of them.

pub const FILE_BYTES: u64 = 16 << 20;
pub const YAML_BYTES: usize = 1 << 20;
pub const YAML_NESTING: usize = 64;
pub const INCLUDE_DEPTH: usize = 64;
pub const SYMLINK_HOPS: usize = 40;
pub const FOLDER_DEPTH: usize = 256;

/// Runs one level of a recursion whose depth the input decides, such as a walk through history.
pub fn recurse<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 4 << 20, level)
}
