//! Paths as manifests and reports write them: relative, with `/` on every platform.

use std::path::{Component, Path, PathBuf};

use globset::GlobBuilder;
pub use globset::GlobMatcher;

/// Resolves `.` and `..` without asking the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            Component::ParentDir if normal.has_root() => {}
            other => normal.push(other),
        }
    }
    normal
}

/// The absolute path with every link resolved. On Windows it has no `\\?\`, which git and people do not read.
pub fn follow_links(path: &Path) -> std::io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// As `follow_links`; a path that leads nowhere stays as it is.
pub fn real(path: &Path) -> PathBuf {
    follow_links(path).unwrap_or_else(|_| path.to_owned())
}

/// Where a path written in a file of `folder` leads. `~/` is the home folder.
pub fn resolve(folder: &Path, written: &str) -> PathBuf {
    match (written.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => normalize(&home.join(rest)),
        _ => normalize(&folder.join(written)),
    }
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// `path` as seen from `folder`; both are absolute. It stays absolute where they share only the top.
pub fn relative(path: &Path, folder: &Path) -> String {
    let shared = path
        .components()
        .zip(folder.components())
        .take_while(|(a, b)| a == b)
        .count();
    let ups = folder.components().count() - shared;
    if shared <= 1 && ups > 0 {
        return with_slashes(path);
    }
    let way: PathBuf = std::iter::repeat_n(Component::ParentDir, ups)
        .chain(path.components().skip(shared))
        .collect();
    if way.as_os_str().is_empty() {
        ".".to_owned()
    } else {
        with_slashes(&way)
    }
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or(path)
}

/// The folder of a relative path; empty at the top.
pub fn parent(path: &str) -> &str {
    path.trim_end_matches('/')
        .rsplit_once('/')
        .map_or("", |(parent, _)| parent)
}

pub fn extension(path: &str) -> Option<&str> {
    file_name(path)
        .rsplit_once('.')
        .filter(|(stem, _)| !stem.is_empty())
        .map(|(_, extension)| extension)
}

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// A glob on paths, in which `*` stays inside one folder.
pub fn glob(pattern: &str) -> Result<GlobMatcher, String> {
    let built = GlobBuilder::new(pattern)
        .literal_separator(true)
        .empty_alternates(true)
        .build();
    built
        .map(|glob| glob.compile_matcher())
        .map_err(|error| error.kind().to_string())
}

/// A glob tied to a folder, split so that only the part of the tree that can match is walked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileGlob {
    /// The folder in which the pattern starts, or the whole path where there is no pattern.
    pub base: PathBuf,
    pub pattern: String,
    /// The text taken as a plain path: `app/[id]/page.tsx` is a file before it is a glob.
    pub literal: PathBuf,
}

impl FileGlob {
    pub fn new(folder: &Path, written: &str) -> Result<Self, String> {
        let cut = match written.find(['*', '?', '[', '{']) {
            Some(first) => written[..first].rfind('/').map_or(0, |slash| slash + 1),
            None => written.len(),
        };
        let (base, pattern) = written.split_at(cut);
        let pattern = pattern.trim_end_matches('/');
        if !pattern.is_empty() {
            glob(pattern)?;
        }
        Ok(Self {
            base: resolve(folder, base),
            pattern: pattern.to_owned(),
            literal: resolve(folder, written),
        })
    }

    /// For one that names a folder: everything in it.
    pub fn all_inside(&self) -> Self {
        Self {
            base: self.literal.clone(),
            pattern: "**".to_owned(),
            literal: self.literal.join("**"),
        }
    }
}

/// Globs that pick files by their path from a folder. One that names a folder picks all in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Picks(pub Vec<FileGlob>);

impl Picks {
    /// A test on absolute paths.
    pub fn compile(&self) -> impl Fn(&Path) -> bool + Sync + use<'_> {
        let matchers: Vec<_> = self
            .0
            .iter()
            .map(|pick| (pick, glob(&pick.pattern).ok()))
            .collect();
        move |path| {
            matchers.iter().any(|(pick, matcher)| {
                path.starts_with(&pick.literal)
                    || matcher
                        .as_ref()
                        .zip(path.strip_prefix(&pick.base).ok())
                        .is_some_and(|(matcher, rest)| {
                            rest.ancestors()
                                .any(|part| !part.as_os_str().is_empty() && matcher.is_match(part))
                        })
            })
        }
    }
}

/// The top of the git checkout that holds this folder.
pub fn git_root(folder: &Path) -> Option<&Path> {
    folder
        .ancestors()
        .find(|folder| folder.join(".git").exists())
}
