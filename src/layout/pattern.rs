//! The patterns of the layout table.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `a/b` | a path that ends with these components |
//! | `/a/b` | exactly this path |
//! | `a/b/` | anything below such a folder |
//!
//! `*` stands for any run of characters within one component.

use crate::rules::schema::glob;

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
    wanted.all(|want| parts.next().is_some_and(|part| glob(want, part)))
}
