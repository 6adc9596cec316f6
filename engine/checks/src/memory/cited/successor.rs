//! The edit for a cited path that git shows to have moved.

use truth_syntax::markdown::{Mentioned, PathForm};
use truth_syntax::paths;

use super::Citation;
use super::path::CitedPath;
use super::tail::join;
use crate::memory::Presence;

impl CitedPath<'_> {
    /// The new place, written from the same folder and in the same style as the old one. `None`
    /// where that is not certain.
    pub fn successor(&self, old_place: &str, new_place: &str) -> Option<String> {
        let starts_elsewhere = self.path.starts_with(['/', '@'])
            || !self.folder.as_os_str().is_empty()
            || matches!(self.form, PathForm::Behind(_));
        let needs_quoting = !new_place
            .chars()
            .all(|char| char.is_alphanumeric() || "/._-".contains(char));
        if matches!(self.form, PathForm::Drawn(_)) || starts_elsewhere || needs_quoting {
            return None;
        }
        if matches!(self.form, PathForm::Url(_)) {
            return Some(new_place.to_owned());
        }
        let project = self.context.project;
        let bases = self.claim.bases(project);
        let base = bases
            .iter()
            .find(|base| join(base, self.path).as_deref() == Some(old_place))?;
        let relative = paths::relative(&project.root.join(new_place), &project.root.join(base));

        let keeps_dot = self.path.starts_with("./") && !relative.starts_with("../");
        let dot = if keeps_dot { "./" } else { "" };
        let slash = if self.path.ends_with('/') { "/" } else { "" };
        Some(format!("{dot}{relative}{slash}"))
    }
}

/// The citation's text with the successor in place of the path.
pub fn rewritten(citation: &Citation, presence: &Presence) -> Option<String> {
    let (Mentioned::Path { path, .. }, Presence::Gone(gone)) = (&citation.what, presence) else {
        return None;
    };
    let successor = gone.successor.as_ref()?;
    let has_path_once = citation.written.matches(path.as_str()).count() == 1;
    has_path_once.then(|| citation.written.replace(path.as_str(), successor))
}
