//! Where a cited path is now, and how to write that in the citation's own form.

use truth_observe::Pending;
use truth_syntax::markdown::PathForm;
use truth_syntax::paths;

use super::history::{PathHistory, Removal};
use super::path::CitedPath;
use super::tail::{has_tail, join, with_tail};
use crate::memory::edit::Edit;
use crate::memory::presence::Gone;
use crate::memory::successor::{converted_to, in_style_of, moved_to, only_namesake};

/// What a page's file adds to its address, the longest first.
pub const PAGE_ENDINGS: [&str; 6] = [
    "/_index.md",
    "/index.mdx",
    "/index.md",
    ".mdx",
    ".rst",
    ".md",
];

impl CitedPath<'_> {
    /// For a path that history once had.
    pub fn removed(&self, removal: Removal, history: &PathHistory) -> Result<Gone, Pending> {
        let when = removal.life.removed_in.when();
        let name_of = |place: &str| self.context.project.name_from_root(place);
        if let Some(new_place) = moved_to(removal.path, history.removals, self.context)?.for_hint()
        {
            let help = format!("moved to `{}` {when}", name_of(new_place));
            return Ok(self.now_at(removal.path, new_place, help));
        }
        if let Some(new_place) = converted_to(removal.path, removal.life, self.context)? {
            let help = format!("replaced by `{}` {when}", name_of(&new_place));
            return Ok(self.now_at(removal.path, &new_place, help));
        }
        if let Some(namesake) = only_namesake(removal.path, Some(removal.life), self.context)? {
            let help = format!(
                "removed {when}; the one file of that name is `{}`",
                name_of(&namesake)
            );
            return Ok(self.now_at(removal.path, &namesake, help));
        }
        Ok(Gone::path(Some(match self.suggestion(removal.path) {
            Some(suggestion) => format!("removed {when}; {suggestion}"),
            None => format!("removed {when}"),
        })))
    }

    /// For a place that never had the file.
    pub fn never_there(&self, place: &str, history: &PathHistory) -> Result<Gone, Pending> {
        let from_elsewhere = match self.form {
            PathForm::Link | PathForm::Import => self.meant_from_elsewhere(history)?,
            _ => None,
        };
        let meant = match from_elsewhere {
            Some(meant) => Some(meant),
            None => only_namesake(place, None, self.context)?,
        };
        Ok(match meant {
            Some(meant) => self.now_at(place, &meant, self.did_you_mean(&meant)),
            None => Gone::path(self.suggestion(place)),
        })
    }

    /// A link may be from before its document moved, or be written from another folder.
    fn meant_from_elsewhere(&self, history: &PathHistory) -> Result<Option<String>, Pending> {
        if let Some(place) = self
            .former_document()?
            .and_then(|former| join(paths::parent(&former), self.path))
        {
            if self.tree.has(&place) {
                return Ok(Some(place));
            }
            if let Some(new_place) = moved_to(&place, history.removals, self.context)?.for_hint() {
                return Ok(Some(new_place.clone()));
            }
        }
        Ok(match with_tail(self.tail(), self.tree)[..] {
            [only] if self.tail().contains('/') => Some(only.clone()),
            _ => None,
        })
    }

    /// Where the document was before it was moved, if it was.
    fn former_document(&self) -> Result<Option<String>, Pending> {
        let Some(document) = self.claim.document(self.context.project) else {
            return Ok(None);
        };
        let history = self.context.history;
        let moves = history
            .moves
            .get(history.births.get(&document)?.for_hint())?
            .for_hint();
        Ok(moves
            .iter()
            .find(|moved| moved.to == document)
            .map(|moved| moved.from.clone()))
    }

    fn now_at(&self, old_place: &str, new_place: &str, help: String) -> Gone {
        Gone {
            edits: Vec::from_iter(self.edit(old_place, new_place)),
            moved: Some(Box::new((old_place.to_owned(), new_place.to_owned()))),
            ..Gone::path(Some(help))
        }
    }

    /// `None` where it is not certain how the new place is to be written.
    fn edit(&self, old_place: &str, new_place: &str) -> Option<Edit> {
        if let PathForm::Drawn(_) = self.form {
            // An entry that goes to another folder needs the tree to be drawn anew.
            return (paths::parent(old_place) == paths::parent(new_place)).then(|| Edit::Path {
                old: paths::file_name(old_place).to_owned(),
                new: paths::file_name(new_place).to_owned(),
            });
        }
        let old = self.path.to_owned();
        if self.is_link() {
            let new = self
                .written_anew(self.path, old_place, new_place)
                .or_else(|| self.address_anew(old_place, new_place))?;
            return Some(Edit::Target { old, new });
        }
        let new = self.written_anew(self.path, old_place, new_place)?;
        let needs_no_quotes =
            |char: char| char.is_alphanumeric() || "/._-@+".contains(char) || old.contains(char);
        new.chars()
            .all(needs_no_quotes)
            .then_some(Edit::Path { old, new })
    }

    /// For a site's address, which leaves out the ending of its page's file.
    fn address_anew(&self, old_place: &str, new_place: &str) -> Option<String> {
        let stem = |page| {
            PAGE_ENDINGS
                .iter()
                .find_map(|ending| str::strip_suffix(page, ending))
        };
        let address = self.path.trim_end_matches(".html");
        let new = self.written_anew(address, stem(old_place)?, stem(new_place)?)?;
        let ending = &self.path[address.len()..];
        let is_folder_page = new_place.contains("index.md");
        (ending.is_empty() || !is_folder_page).then(|| new + ending)
    }

    /// The new place, from the same folder and in the same style as `written` gives the old one.
    fn written_anew(&self, written: &str, old_place: &str, new_place: &str) -> Option<String> {
        let root = &self.context.project.root;
        let from = |folder: &str| {
            in_style_of(
                written,
                &paths::relative(&root.join(new_place), &root.join(folder)),
            )
        };
        let tail = written.trim_start_matches(['@', '/']);
        let mark = &written[..written.len() - tail.len()];
        let bases = self.claim.bases(self.context.project);
        let own_base = bases
            .iter()
            .find(|base| join(base, written).as_deref() == Some(old_place));
        let is_from_document =
            matches!(self.form, PathForm::Link | PathForm::Import) || written.starts_with("../");
        if is_from_document && mark.is_empty() {
            return own_base.map(|base| from(base));
        }

        // The folder that it starts from may be a variable's, a `cd`'s, a site's, or left unsaid.
        let tail = tail.trim_start_matches("./").trim_end_matches('/');
        let start = old_place
            .strip_suffix(tail)
            .filter(|_| has_tail(old_place, tail))?;
        let is_bare_name = !written.contains('/')
            && own_base.is_none()
            && matches!(
                self.form,
                PathForm::CodeSpan | PathForm::Pointer | PathForm::Word
            );
        if is_bare_name && paths::file_name(new_place) != tail {
            return Some(paths::file_name(new_place).to_owned());
        }
        if new_place.starts_with(start) {
            return Some(format!("{mark}{}", from(start)));
        }
        let is_start_fixed =
            !mark.is_empty() || self.form.is_followed() || !self.folder.as_os_str().is_empty();
        (!is_start_fixed).then(|| from(""))
    }
}
