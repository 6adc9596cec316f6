//! Paths as manifests and reports write them: relative, with `/` on every platform.

use std::path::{Component, Path, PathBuf};

use crate::text::is_among;

#[rustfmt::skip]
const FILE_EXTENSIONS: &[&str] = &[
    "astro", "bash", "bat", "c", "cc", "cfg", "cjs", "clj", "cmake", "conf", "cpp", "cs", "csproj",
    "css", "csv", "dart", "env", "erl", "ex", "exs", "go", "gradle", "graphql", "h", "hcl", "hpp",
    "hs", "html", "ini", "ipynb", "java", "jinja", "js", "json", "jsonc", "jsonl", "jsx", "kt",
    "kts", "less", "lock", "log", "lua", "md", "mdc", "mdx", "mjs", "mk", "mod", "mts", "nix",
    "pdf", "php", "pl", "png", "prisma", "properties", "proto", "ps1", "py", "pyi", "rb", "rhai",
    "rs", "rst", "scala", "scss", "sh", "sol", "sql", "svelte", "svg", "swift", "tf", "toml",
    "tpl", "ts", "tsx", "txt", "vue", "xml", "yaml", "yml", "zig", "zsh",
    // Pictures and films.
    "avif", "gif", "ico", "jpeg", "jpg", "mov", "mp4", "webm", "webp",
];
#[rustfmt::skip]
const FILES_WITHOUT_EXTENSION: &[&str] = &[
    "Makefile", "Dockerfile", "justfile", "Justfile", "Gemfile", "Rakefile", "Procfile",
    "Jenkinsfile",
];

pub(crate) const EXAMPLE_MARKS: &[&str] = &["example", "sample", "template", "dist"];

/// Resolves `.` and `..` without asking the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => {
                normal.pop();
            }
            Component::ParentDir if normal.has_root() => {}
            other => normal.push(other),
        }
    }
    normal
}

/// Returns where a path leads that is written in a file of `folder`. `~/` is the home folder.
pub fn resolve(folder: &Path, written: &str) -> PathBuf {
    if let Some(below_home) = written.strip_prefix("~/")
        && let Some(home) = std::env::home_dir()
    {
        return normalize(&home.join(below_home));
    }
    normalize(&folder.join(written))
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// Returns `path` as seen from `folder`. Both must be absolute. The result stays absolute if they
/// share only the root of the file system.
pub fn relative(path: &Path, folder: &Path) -> String {
    let pairs = path.components().zip(folder.components());
    let shared = pairs.take_while(|(left, right)| left == right).count();
    let levels_up = folder.components().count() - shared;
    if shared <= 1 && levels_up > 0 {
        return with_slashes(path);
    }
    let way_up = std::iter::repeat_n(Component::ParentDir, levels_up);
    let way_down = path.components().skip(shared);
    let way: PathBuf = way_up.chain(way_down).collect();
    if way.as_os_str().is_empty() {
        ".".to_owned()
    } else {
        with_slashes(&way)
    }
}

/// The folder and the name. These are short, so a plain loop finds the slash sooner than `rsplit_once`.
fn split(path: &str) -> (&str, &str) {
    let path = path.trim_end_matches('/');
    let slash = path.bytes().rposition(|byte| byte == b'/');
    slash.map_or(("", path), |slash| (&path[..slash], &path[slash + 1..]))
}

pub fn file_name(path: &str) -> &str {
    split(path).1
}

/// Returns the folder of a relative path, which is empty at the top.
pub fn parent(path: &str) -> &str {
    split(path).0
}

/// A dotfile such as `.env` has no extension.
pub fn extension(path: &str) -> Option<&str> {
    let (stem, extension) = file_name(path).rsplit_once('.')?;
    (!stem.is_empty()).then_some(extension)
}

/// Whether the path has a well-known extension, or a well-known name such as `Makefile`.
pub fn has_file_extension(path: &str) -> bool {
    let path = if is_to_be_copied(path) {
        without_extension(path)
    } else {
        path
    };
    extension(path).is_some_and(|extension| is_among(extension, FILE_EXTENSIONS))
        || FILES_WITHOUT_EXTENSION.contains(&file_name(path))
}

/// Whether its last suffix marks it as a file to copy, as in `config.yaml.example`.
pub fn is_to_be_copied(path: &str) -> bool {
    extension(path).is_some_and(|suffix| EXAMPLE_MARKS.contains(&suffix))
}

pub fn is_readme(path: &str) -> bool {
    file_name(path).to_lowercase().starts_with("readme")
}

pub fn is_markdown(path: &str) -> bool {
    let is = |extension: &str| {
        let mut known = ["md", "mdc", "mdx", "markdown"].into_iter();
        known.any(|known| known.eq_ignore_ascii_case(extension))
    };
    extension(path).is_some_and(is)
}

pub fn without_extension(path: &str) -> &str {
    extension(path).map_or(path, |extension| {
        &path[..path.trim_end_matches('/').len() - extension.len() - 1]
    })
}

/// Whether a relative path is this file or folder, or is inside it. The empty folder is the root.
pub fn is_within(path: &str, folder: &str) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether the path ends in these whole names.
pub fn has_tail(path: &str, tail: &str) -> bool {
    let head = path.strip_suffix(tail);
    head.is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

/// Where a path leads from a folder, both relative to the root. `None` if it leaves the root.
pub fn join(folder: &str, path: &str) -> Option<String> {
    let mut names: Vec<&str> = Vec::new();
    for name in folder.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// Sorted files, with each of their folders once, before its first file.
pub fn with_folders<'p>(files: impl Iterator<Item = &'p String>) -> impl Iterator<Item = &'p str> {
    let mut last = "";
    files.flat_map(move |file| {
        let previous = std::mem::replace(&mut last, file);
        let slashes = file.match_indices('/').map(|(slash, _)| slash);
        let new = slashes.filter(move |slash| !previous.starts_with(&file[..=*slash]));
        new.map(|slash| &file[..slash]).chain([file.as_str()])
    })
}

/// The folders that a relative path is in, from its own up to the empty one.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| {
        (!folder.is_empty()).then(|| parent(folder))
    })
}

/// Joins two relative paths, of which the first may be empty.
pub fn inside(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        [folder, name].join("/")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved_but_never_above_the_root() {
        for (path, expected) in [("a/./b/../c", "a/c"), ("../a", "../a"), ("/../a", "/a")] {
            assert_eq!(with_slashes(&normalize(Path::new(path))), expected);
        }
    }

    #[test]
    fn a_path_is_relative_unless_it_shares_only_the_root() {
        for (path, expected) in [
            ("/srv/app/a.rs", "a.rs"),
            ("/srv/app", "."),
            ("/srv/other", "../other"),
            ("/etc/hosts", "/etc/hosts"),
        ] {
            assert_eq!(relative(Path::new(path), Path::new("/srv/app")), expected);
        }
    }

    #[test]
    fn a_path_splits_into_parent_name_and_extension() {
        for (path, expected) in [
            ("a/b/c.tar.gz", ("a/b", "c.tar.gz", Some("gz"))),
            ("a/b/", ("a", "b", None)),
            (".env", ("", ".env", None)),
        ] {
            assert_eq!((parent(path), file_name(path), extension(path)), expected);
        }
    }
}
