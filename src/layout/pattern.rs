//! The patterns of the layout table.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `a/b` | a path that ends with these components |
//! | `/a/b` | exactly this path |
//! | `a/b/` | anything below such a folder |
//!
//! `*` stands for any run of characters within one component.

pub(super) fn matches_any(patterns: &[&str], path: &[&str]) -> bool {
    patterns.iter().any(|pattern| matches(pattern, path))
}

fn matches(pattern: &str, path: &[&str]) -> bool {
    if let Some(folder) = pattern.strip_suffix('/') {
        (1..path.len()).any(|depth| ends_with(folder, &path[..depth]))
    } else if let Some(whole) = pattern.strip_prefix('/') {
        ends_with(whole, path) && whole.split('/').count() == path.len()
    } else {
        ends_with(pattern, path)
    }
}

fn ends_with(pattern: &str, path: &[&str]) -> bool {
    let mut parts = path.iter().rev();
    let mut wanted = pattern.as_bytes().rsplit(|&byte| byte == b'/');
    wanted.all(|want| parts.next().is_some_and(|part| wildcard(want, part.as_bytes())))
}

/// Whether `name`, one component of a path, fits `pattern`.
pub(crate) fn wildcard(pattern: &[u8], name: &[u8]) -> bool {
    let mut pieces = pattern.split(|&byte| byte == b'*');
    let Some(rest) = name.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    let after = |rest: &'_ [u8], piece: &[u8]| memchr::memmem::find(rest, piece).map(|at| at + piece.len());
    rest.strip_suffix(last)
        .and_then(|middle| pieces.try_fold(middle, |rest, piece| rest.get(after(rest, piece)?..)))
        .is_some()
}
