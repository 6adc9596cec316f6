//! Globs on paths, in which `*` stays inside one folder.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
pub use globset::GlobMatcher;

use crate::paths::resolve;

const SPECIAL_CHARACTERS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct GlobError(globset::ErrorKind);

pub fn is_glob(text: &str) -> bool {
    text.contains(SPECIAL_CHARACTERS)
}

/// A text that is in every path which the glob matches. To look for it is much cheaper than to
/// compile the glob.
pub fn longest_literal(pattern: &str) -> &str {
    let plain_start = pattern.split(['[', '{', '\\']).next().unwrap_or_default();
    let literals = plain_start.split(['*', '?', '/']);
    literals
        .max_by_key(|literal| literal.len())
        .unwrap_or_default()
}

pub fn compile(pattern: &str) -> Result<GlobMatcher, GlobError> {
    let glob = GlobBuilder::new(pattern)
        .literal_separator(true)
        .empty_alternates(true)
        .build()
        .map_err(|error| GlobError(error.kind().clone()))?;
    Ok(glob.compile_matcher())
}

/// A glob tied to a folder, split so that only the part of the tree that can match is walked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileGlob {
    /// The folder in which the pattern starts, or the whole path if there is no pattern.
    pub base: PathBuf,
    pub pattern: String,
    /// The text taken as a plain path. A file named `app/[id]/page.tsx` wins over the glob.
    pub literal: PathBuf,
}

impl FileGlob {
    pub fn new(folder: &Path, written: &str) -> Result<Self, GlobError> {
        let pattern_start = match written.find(SPECIAL_CHARACTERS) {
            Some(special) => written[..special].rfind('/').map_or(0, |slash| slash + 1),
            None => written.len(),
        };
        let (base, pattern) = written.split_at(pattern_start);
        let pattern = pattern.trim_end_matches('/');
        if !pattern.is_empty() {
            compile(pattern)?;
        }
        Ok(Self {
            base: resolve(folder, base),
            pattern: pattern.to_owned(),
            literal: resolve(folder, written),
        })
    }

    /// Returns the glob for everything in the folder that this one names.
    pub fn all_inside(&self) -> Self {
        Self {
            base: self.literal.clone(),
            pattern: "**".to_owned(),
            literal: self.literal.join("**"),
        }
    }
}

/// Globs that select files. A glob that matches a folder selects everything in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PathFilter(Vec<FileGlob>);

impl FromIterator<FileGlob> for PathFilter {
    fn from_iter<I: IntoIterator<Item = FileGlob>>(globs: I) -> Self {
        Self(globs.into_iter().collect())
    }
}

impl PathFilter {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the folders outside of which nothing is selected.
    pub fn bases(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|glob| glob.base.as_path())
    }

    /// Returns a function that says whether an absolute path is selected.
    pub fn compile(&self) -> impl Fn(&Path) -> bool + Sync + use<'_> {
        let globs: Vec<_> = self.0.iter().map(CompiledGlob::new).collect();
        move |path| globs.iter().any(|glob| glob.selects(path))
    }
}

struct CompiledGlob<'a> {
    glob: &'a FileGlob,
    matcher: Option<GlobMatcher>,
}

impl<'a> CompiledGlob<'a> {
    fn new(glob: &'a FileGlob) -> Self {
        let matcher = compile(&glob.pattern).ok();
        Self { glob, matcher }
    }

    fn selects(&self, path: &Path) -> bool {
        if path.starts_with(&self.glob.literal) {
            return true;
        }
        let Some(matcher) = &self.matcher else {
            return false;
        };
        let Ok(below_base) = path.strip_prefix(&self.glob.base) else {
            return false;
        };
        below_base
            .ancestors()
            .any(|ancestor| !ancestor.as_os_str().is_empty() && matcher.is_match(ancestor))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_selects_matching_files_and_all_in_matching_folders() {
        for (written, path, expected) in [
            ("src/*.rs", "src/a.rs", true),
            ("src/*.rs", "src/deep/a.rs", false),
            ("vendor", "vendor/x/a.rs", true),
            ("**/gen", "a/gen/b.rs", true),
            ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
        ] {
            let root = Path::new("/project");
            let filter = PathFilter::from_iter([FileGlob::new(root, written).unwrap()]);
            assert_eq!(filter.compile()(&root.join(path)), expected, "{written}");
        }
    }

    #[test]
    fn the_longest_literal_is_in_what_matches() {
        for (pattern, path, literal) in [
            ("**/build/*.o", "build/a.o", "build"),
            ("*.py[cod]", "a.pyc", ".py"),
            ("{source,b}/c", "b/c", ""),
        ] {
            assert!(compile(pattern).unwrap().is_match(path));
            assert_eq!(longest_literal(pattern), literal);
        }
    }

    #[test]
    fn an_invalid_glob_says_what_is_wrong() {
        let error = FileGlob::new(Path::new("/"), "a/[b").unwrap_err();
        assert!(error.to_string().starts_with("unclosed character class"));
    }
}
