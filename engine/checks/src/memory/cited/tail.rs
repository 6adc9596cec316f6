//! Paths from the root, and finding one by how it ends.

use std::path::Path;

use truth_observe::workspace::Tree;
use truth_syntax::paths;

/// An import may leave these out.
#[rustfmt::skip]
const MODULE_EXTENSIONS: [&str; 14] =
    ["ts", "tsx", "js", "jsx", "py", "rs", "go", "rb", "php", "java", "kt", "lua", "vue", "md"];

/// The path from the root, unless it leaves the root.
pub fn join(base: &str, path: &str) -> Option<String> {
    let joined = Path::new(base).join(path.trim_start_matches('/'));
    let joined = paths::with_slashes(&paths::normalize(&joined));
    (!joined.starts_with("..")).then_some(joined)
}

/// Whether the path ends in these whole names.
pub fn has_tail(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail)
        .is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

/// The files and folders whose path ends so.
pub fn with_tail<'t>(tail: &str, tree: &'t Tree) -> Vec<&'t String> {
    let mut spellings = vec![tail.to_owned()];
    if tail.contains('/') && !paths::has_file_extension(tail) {
        spellings.extend(MODULE_EXTENSIONS.map(|extension| format!("{tail}.{extension}")));
    }
    let mut found = Vec::new();
    for spelling in &spellings {
        let namesakes = tree.named(paths::file_name(spelling));
        found.extend(namesakes.iter().filter(|path| has_tail(path, spelling)));
    }
    found
}
