//! Which references a change may have made stale. Under `--since`, the others are skipped.
//!
//! Every test here errs on the side of "touched".

use std::collections::{BTreeSet, HashMap, HashSet};

use truth_code::exports::exports;
use truth_model::source_map::{Quote, SourceFile, SourceMap};
use truth_observe::history::Cited;
use truth_observe::search::{ChangedCode, Term};
use truth_observe::threads::OnceMap;
use truth_observe::workspace::Change;
use truth_syntax::markdown::{
    Interface, Mention, Mentioned, Part, PathForm, Wording, front_matter, keeps_anchors, mentions,
};
use truth_syntax::origin::Origin;
use truth_syntax::source_code::symbol::split_owner;
use truth_syntax::source_code::{flag, subcommand};
use truth_syntax::{agents, floors, paths};

use super::citation::as_cited;
use super::site;

/// In lower case.
type Words = BTreeSet<String>;

#[derive(Debug, Default)]
pub struct Touched {
    /// Each file that differs. A document that was only edited has its old text.
    files: HashMap<String, Option<String>>,
    /// The names in the paths that came, went or changed their mode.
    moved_names: Words,
    /// The names of all the files that differ.
    edited_names: Words,
    /// The words that changed code had before.
    code_words: Words,
    /// The words of the lines that it no longer has.
    lost_words: Words,
    /// Each changed file of code, with the words that it had.
    code: Vec<(ChangedCode, Words)>,
    /// The names and the old words of the pages to which a link may no longer lead.
    page_names: Words,
    page_words: Words,
    has_removals: bool,
    /// A file of code came or went, or a package file differs.
    has_new_modules: bool,
    /// By whether tests count.
    has_lost_export: OnceMap<bool, bool>,
    /// What says how paths resolve has changed, such as a site's settings.
    has_new_rules: bool,
}

impl Touched {
    pub fn by(changes: &[Change]) -> Self {
        let mut touched = Self::default();
        for Change {
            path,
            old_text,
            new_text,
            is_edit,
        } in changes
        {
            let old_document = old_text
                .clone()
                .filter(|_| *is_edit && agents::is_document(path));
            let keeps_links = old_document
                .as_ref()
                .zip(new_text.as_ref())
                .is_some_and(|(old, new)| keeps_links(path, old, new));
            touched.files.insert(path.clone(), old_document);
            touched.edited_names.extend(words(paths::file_name(path)));
            if !is_edit {
                touched.moved_names.extend(words(path));
                touched.has_removals |= old_text.is_some();
            }
            let old_words = distinct_words(old_text.as_deref().unwrap_or_default());
            if !agents::is_document(path) && !path.ends_with(".rst") {
                touched.code_words.extend(old_words.iter().cloned());
                if let Some(old) = old_text.clone() {
                    let new = new_text.clone().unwrap_or_default();
                    let kept: HashSet<&str> = new.lines().collect();
                    touched.lost_words.extend(
                        old.lines()
                            .filter(|line| !kept.contains(line))
                            .flat_map(words),
                    );
                    touched
                        .code
                        .push((ChangedCode::new(path.clone(), old, new), old_words));
                }
            } else if !keeps_links {
                touched.page_names.extend(words(paths::file_name(path)));
                touched.page_words.extend(old_words);
            }
            touched.has_new_modules |=
                truth_code::is_read(path) && (new_text.is_none() || path.ends_with(".json"));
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

    /// `Owner.name` also needs its owner.
    fn has_lost_symbol(&self, symbol: &str) -> bool {
        let (owner, name) =
            split_owner(symbol).map_or((None, symbol), |(owner, name)| (Some(owner), name));
        let term = Term::Symbol {
            name: name.to_owned(),
            owner: owner.map(str::to_owned),
            defined: false,
        };
        self.has_lost(term, |words| has_all(words, name))
            || owner.is_some_and(|owner| {
                self.has_lost(Term::use_of(owner), |words| has_all(words, owner))
            })
    }

    /// `had_it` says from a file's old words whether it is worth a search.
    fn has_lost(&self, term: Term, had_it: impl Fn(&Words) -> bool) -> bool {
        had_it(&self.code_words)
            && self
                .code
                .iter()
                .any(|(file, words)| had_it(words) && file.has_lost(&term))
    }

    fn has_lost_export(&self, with_tests: bool) -> bool {
        let has_lost = |ChangedCode { path, old, new, .. }: &ChangedCode| {
            truth_code::is_read(path)
                && (with_tests || Origin::of(path) != Origin::Test)
                && !exports(path, new).keeps(&exports(path, old))
        };
        self.has_lost_export.get(with_tests, || {
            self.code.iter().any(|(file, _)| has_lost(file))
        })
    }

    fn has(&self, what: &Mentioned) -> bool {
        match what {
            // Sphinx also finds such an anchor in the other pages.
            Mentioned::Path { path, part, .. } if path.is_empty() => {
                self.has_new_rules
                    || matches!(part.as_deref(), Some(Part::Anchor(anchor)) if has_all(&self.page_words, anchor))
            }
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
                let is_in_text = part
                    .as_deref()
                    .is_some_and(|part| !is_link || !matches!(part, Part::Anchor(_)));
                self.has_new_rules
                    || (self.has_removals
                        && (path.contains('*') || matches!(form, PathForm::Drawn(_))))
                    || (is_address && path.starts_with('/') && !self.page_words.is_empty())
                    || has_all(&self.moved_names, name)
                    || (is_in_text && has_all(&self.edited_names, name))
                    || (is_address && has_all(&self.page_names, name))
                    || (is_link && has_all(&self.page_words, name))
                    || (is_address
                        && ["index", "_index", "readme"]
                            .iter()
                            .any(|name| self.page_names.contains(*name)))
            }
            Mentioned::Request { .. } => self.has_code(),
            Mentioned::Tied(_) => true,
            Mentioned::Version { .. } => {
                self.has_file(|file| floors::MANIFESTS.contains(&paths::file_name(file)))
            }
            Mentioned::Interface {
                part: Interface::Import { module, .. },
                ..
            } => {
                self.has_new_rules
                    || self.has_new_modules
                    || self.has_lost_export(module.contains("test"))
            }
            Mentioned::Interface {
                part: part @ (Interface::Subcommand { name, .. } | Interface::Listed { name, .. }),
                ..
            } => {
                let spellings = subcommand::spellings(name);
                let is_in =
                    |words: &Words| spellings.iter().any(|spelling| has_all(words, spelling));
                // A function such as `deploy_command` may make it.
                let start = format!("{}_", name.replace('-', "_"));
                let has_start = |words: &Words| {
                    words
                        .range(start.clone()..)
                        .next()
                        .is_some_and(|word| word.starts_with(&start))
                };
                is_in(&self.moved_names)
                    || is_in(&self.lost_words)
                    || self.code_words.contains("addcommand")
                    || match part {
                        Interface::Listed { .. } => is_in(&self.code_words),
                        _ => self.has_lost(Term::Subcommand(name.clone()), |words| {
                            is_in(words) || has_start(words)
                        }),
                    }
            }
            Mentioned::Glob { .. } | Mentioned::Configured { .. } => {
                self.has_removals || self.has_new_rules
            }
            Mentioned::Symbol(name)
            | Mentioned::Interface {
                part: Interface::Key(name),
                ..
            } => {
                self.has_lost_symbol(name)
                    || ["env_prefix", "basesettings"]
                        .iter()
                        .any(|word| self.code_words.contains(*word))
                        && !name.contains(char::is_lowercase)
            }
            Mentioned::Flag { name, .. } => {
                let spellings = flag::spellings(name);
                self.has_lost(Term::Flag(name.clone()), |words| {
                    spellings
                        .iter()
                        .any(|(spelling, _)| has_all(words, spelling))
                })
            }
            Mentioned::Command(invocation) => {
                self.files
                    .keys()
                    .any(|file| invocation.tool.may_have_tasks(file))
                    || self.edited_names.contains("workspace")
                    || invocation
                        .names
                        .iter()
                        .any(|name| has_all(&self.lost_words, name))
            }
        }
    }
}

/// Whether each link that led to an edited page still does. mdBook's summary says which pages are built.
fn keeps_links(path: &str, old: &str, new: &str) -> bool {
    paths::file_name(path) != "SUMMARY.md"
        && old[front_matter::body(old)] == new[front_matter::body(new)]
        && keeps_anchors(old, new)
}

/// What is mentioned, in which line, and with which words around it.
type Place = (String, u64, Wording, [bool; 3]);

fn place_of(mention: &Mention, source: &SourceFile) -> Place {
    let Cited { text, line_key, .. } = as_cited(mention, source);
    (
        format!("{text} {:?}", mention.what),
        line_key,
        mention.wording,
        [
            mention.is_dated,
            mention.is_for_developers,
            mention.is_in_new_project,
        ],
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

fn has_all(known: &Words, text: &str) -> bool {
    words(text).all(|word| known.contains(&word))
}

fn distinct_words(text: &str) -> Words {
    let pieces = HashSet::<&str>::from_iter(text.split_whitespace());
    pieces.into_iter().flat_map(words).collect()
}

/// The runs of letters, digits and `_`, in lower case.
fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|char: char| !char.is_alphanumeric() && char != '_');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}
