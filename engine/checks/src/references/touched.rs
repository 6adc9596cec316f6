//! Which references a change may have made stale. Under `--since`, the others are skipped.
//!
//! Every test here errs on the side of "touched".

use std::collections::{HashMap, HashSet};

use truth_model::source_map::{Quote, SourceFile, SourceMap};
use truth_observe::history::Cited;
use truth_observe::workspace::Change;
use truth_syntax::markdown::{Interface, Mention, Mentioned, PathForm, Wording, mentions};
use truth_syntax::source_code::{flag, subcommand};
use truth_syntax::{agents, floors, paths};

use super::citation::as_cited;
use super::site;

#[derive(Debug, Default)]
pub struct Touched {
    /// Each file that differs. A document that was only edited has its old text.
    files: HashMap<String, Option<String>>,
    /// These are simplified. First, the names in the paths that came, went or changed their mode.
    moved_names: HashSet<String>,
    /// The names of all the files that differ.
    edited_names: HashSet<String>,
    /// The words that changed code had before, and those that changed documents had.
    code_words: HashSet<String>,
    document_words: HashSet<String>,
    has_removals: bool,
    /// What says how paths resolve has changed, such as a site's settings.
    has_new_rules: bool,
}

impl Touched {
    pub fn by(changes: &[Change]) -> Self {
        let mut touched = Self::default();
        for Change {
            path,
            old_text,
            is_edit,
        } in changes
        {
            let old_document = old_text
                .clone()
                .filter(|_| *is_edit && agents::is_document(path));
            touched.files.insert(path.clone(), old_document);
            touched.edited_names.extend(words(paths::file_name(path)));
            if !is_edit {
                touched.moved_names.extend(words(path));
                touched.has_removals |= old_text.is_some();
            }
            let is_document = agents::is_document(path) || path.ends_with(".rst");
            let old_words = match is_document {
                true => &mut touched.document_words,
                false => &mut touched.code_words,
            };
            old_words.extend(words(old_text.as_deref().unwrap_or_default()));
            touched.has_new_rules |= path.ends_with(".gitignore") || site::is_setting(path);
        }
        touched
    }

    /// Whether any file differs that routes, calls or variables are read from.
    pub fn has_code(&self) -> bool {
        self.has_file(truth_code::is_read)
    }

    pub fn has_file(&self, fits: impl Fn(&str) -> bool) -> bool {
        self.has_new_rules || self.files.keys().any(|file| fits(file))
    }

    /// Returns a function that says whether a mention in this document may have been touched. The
    /// path is from the root.
    pub(super) fn in_document<'a>(
        &'a self,
        path: &str,
        source: &'a SourceFile,
    ) -> impl Fn(&Mention) -> bool + use<'a> {
        let in_changed_submodule =
            paths::folders_above(path).any(|folder| self.files.contains_key(folder));
        let edit = self.files.get(path);
        let old_places = edit
            .and_then(Option::as_deref)
            .map(places_in)
            .unwrap_or_default();
        let is_edited = edit.is_some();
        move |mention| {
            // These depend on more of their document than their own line.
            let is_wider = match &mention.what {
                Mentioned::Path { path, form, .. } => {
                    path.is_empty() || matches!(form, PathForm::Drawn(_))
                }
                _ => false,
            };
            let is_new = || is_wider || !old_places.contains(&place_of(mention, source));
            in_changed_submodule || (is_edited && is_new()) || self.has(&mention.what)
        }
    }

    fn has(&self, what: &Mentioned) -> bool {
        match what {
            Mentioned::Path {
                path, form, part, ..
            } => {
                let name = paths::without_extension(paths::file_name(path));
                let is_link = matches!(form, PathForm::Link | PathForm::Url(_));
                // On a site, a link need not name its page's file, and a page may include others.
                let is_address = is_link
                    && (part.is_some()
                        || !paths::has_file_extension(path)
                        || path.ends_with(".html"));
                self.has_new_rules
                    || (self.has_removals
                        && (path.contains('*') || matches!(form, PathForm::Drawn(_))))
                    || (is_address && path.starts_with('/') && !self.document_words.is_empty())
                    || has_all(&self.moved_names, name)
                    || ((part.is_some() || is_address) && has_all(&self.edited_names, name))
                    || (is_link && has_all(&self.document_words, name))
                    || (is_address && self.edited_names.contains("index"))
            }
            Mentioned::Request { .. } => self.has_code(),
            Mentioned::Tied(_) => true,
            Mentioned::Version { .. } => {
                self.has_file(|file| floors::MANIFESTS.contains(&paths::file_name(file)))
            }
            Mentioned::Interface {
                part: Interface::Import { .. },
                ..
            } => self.has_code(),
            Mentioned::Interface {
                part: Interface::Subcommand { name, .. } | Interface::Listed { name, .. },
                ..
            } => {
                let spellings = subcommand::spellings(name);
                spellings.iter().any(|spelling| {
                    has_all(&self.code_words, spelling) || has_all(&self.moved_names, spelling)
                }) || self.code_words.contains("addcommand")
                    || self
                        .code_words
                        .iter()
                        .any(|word| word.starts_with(&format!("{}_", name.replace('-', "_"))))
            }
            Mentioned::Glob { .. } | Mentioned::Configured { .. } => {
                self.has_removals || self.has_new_rules
            }
            // A symbol is shown by a file that has its own name, whatever else it needs.
            Mentioned::Symbol(name)
            | Mentioned::Interface {
                part: Interface::Key(name),
                ..
            } => {
                words(name)
                    .last()
                    .is_none_or(|word| self.code_words.contains(&word))
                    || ["env_prefix", "basesettings"]
                        .iter()
                        .any(|word| self.code_words.contains(*word))
                        && !name.contains(char::is_lowercase)
            }
            Mentioned::Flag { name, .. } => {
                let mut spellings = flag::spellings(name).into_iter();
                spellings.any(|(spelling, _)| has_all(&self.code_words, &spelling))
            }
            Mentioned::Command(invocation) => {
                self.files
                    .keys()
                    .any(|file| invocation.tool.may_have_tasks(file))
                    || self.edited_names.contains("workspace")
                    || invocation
                        .names
                        .iter()
                        .any(|name| has_all(&self.code_words, name))
            }
        }
    }
}

/// What is mentioned, in which line, and with which words around it.
type Place = (String, u64, Wording, [bool; 2]);

fn place_of(mention: &Mention, source: &SourceFile) -> Place {
    let Cited { text, line_key, .. } = as_cited(mention, source);
    (
        format!("{text} {:?}", mention.what),
        line_key,
        mention.wording,
        [mention.is_dated, mention.is_for_developers],
    )
}

fn places_in(text: &str) -> HashSet<Place> {
    let mut sources = SourceMap::default();
    let source = sources.add(String::new(), text.replace("\r\n", "\n"), Quote::Prose);
    let judged = mentions(source)
        .into_iter()
        .filter(|mention| !mention.is_silenced);
    let is_drawn = |mention: &Mention| {
        matches!(
            mention.what,
            Mentioned::Path {
                form: PathForm::Drawn(_),
                ..
            }
        )
    };
    judged
        .filter(|mention| !is_drawn(mention))
        .map(|mention| place_of(&mention, source))
        .collect()
}

fn has_all(known: &HashSet<String>, text: &str) -> bool {
    words(text).all(|word| known.contains(&word))
}

/// The runs of letters, digits and `_`, in lower case.
fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|char: char| !char.is_alphanumeric() && char != '_');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}
