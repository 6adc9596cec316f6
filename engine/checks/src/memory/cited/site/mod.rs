//! The documentation site that a page is in, and the files that its links may lead to.

mod address;
mod generators;

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;
use truth_observe::workspace::Tree;
use truth_observe::{ObserveError, Observed, Pending};
use truth_syntax::markdown::{explicit_ids, front_matter};
use truth_syntax::paths;

pub use self::address::route;
use self::address::{is_language, is_page, without_extension};
pub use self::generators::site_of;
use super::tail::join;
use crate::claim::Context;

/// The keys with which a page chooses its own address.
const ADDRESS_KEYS: &[&str] = &[
    "slug",
    "id",
    "url",
    "path",
    "permalink",
    "aliases",
    "redirect_from",
];
/// The pages that Sphinx and mdBook add.
const BUILT_IN_PAGES: [&str; 5] = ["genindex", "modindex", "py-modindex", "search", "print"];
/// A part of the name of each such plugin.
#[rustfmt::skip]
const GENERATING_PLUGINS: &[&str] = &[
    "gen-files", "autoapi", "autonav", "autosummary", "apidoc", "typedoc", "openapi", "monorepo",
    "multirepo", "hooks:", "preprocessor", "mounts",
];

pub struct Site {
    /// From the root, as the other folders are.
    pages: String,
    served: Vec<String>,
    /// The text of its settings, and of its host's redirects.
    settings: String,
    pub is_unknown: bool,
}

impl Site {
    pub fn unknown(pages: &str) -> Self {
        Self {
            pages: pages.to_owned(),
            served: Vec::new(),
            settings: String::new(),
            is_unknown: true,
        }
    }

    /// The paths that a link in this page may stand for, before any extension is added.
    pub fn targets(&self, page: &str, link: &str) -> Vec<String> {
        let mut targets = IndexSet::new();
        let from_top = link
            .strip_prefix("@site")
            .or(link.strip_prefix('@'))
            .unwrap_or(link);
        if from_top.starts_with('/') {
            // A site may be served under a path, which its settings then name.
            let mut rest = from_top.trim_start_matches('/');
            loop {
                targets.extend(self.roots(page).filter_map(|root| join(root, rest)));
                match rest.split_once('/') {
                    Some((first, below))
                        if self.settings.contains(&format!("/{first}")) || is_language(first) =>
                    {
                        rest = below
                    }
                    _ => break,
                }
            }
        } else {
            targets.extend(join(paths::parent(page), link));
            // Most generators serve `a/b.md` as the folder `a/b/`.
            if !paths::is_markdown(link) {
                targets.extend(join(without_extension(page), link));
            }
            // Docusaurus also tries a path from the top of its docs.
            if !link.starts_with('.') {
                let roots = self.served.iter().filter(|root| is_inside(page, root));
                targets.extend(roots.filter_map(|root| join(root, link)));
            }
        }
        // A translation falls back to the original.
        let originals: Vec<String> = targets
            .iter()
            .filter_map(|target| self.untranslated(target))
            .collect();
        targets.into_iter().chain(originals).collect()
    }

    fn roots<'s>(&'s self, page: &'s str) -> impl Iterator<Item = &'s str> {
        let languages =
            paths::folders_above(page).filter(|folder| is_language(paths::file_name(folder)));
        let served = self.served.iter().map(String::as_str);
        std::iter::once(self.pages.as_str())
            .chain(served)
            .chain(languages)
    }

    fn untranslated(&self, target: &str) -> Option<String> {
        let below = target.strip_prefix(&self.pages)?.trim_start_matches('/');
        let (language, rest) = below.split_once('/')?;
        (is_language(language) && self.settings.contains("i18n"))
            .then(|| paths::inside(&self.pages, rest))
    }

    /// The page that is served for one of the targets.
    pub fn page_at<'t>(
        &self,
        targets: &[String],
        tree: &'t Tree,
        context: &Context,
    ) -> Option<&'t String> {
        let pages = tree.under(&self.pages);
        let by_route = context.cached(self.pages.clone(), || {
            let routes = pages.iter().enumerate().filter(|(_, file)| is_page(file));
            let routes = routes.map(|(position, file)| (route(file), position));
            Arc::new(routes.collect::<HashMap<_, _>>())
        });
        let position = targets
            .iter()
            .find_map(|target| by_route.get(&route(target)))?;
        Some(&pages[*position])
    }

    /// Whether a page's address may start otherwise than its path.
    pub fn has_rewrites(&self) -> bool {
        self.is_unknown
            || self.settings.contains("rewrites")
            || self.settings.contains("permalinks")
    }

    /// Whether a plugin may add pages that are in no file.
    pub fn may_generate_pages(&self) -> bool {
        self.is_unknown
            || GENERATING_PLUGINS
                .iter()
                .any(|plugin| self.settings.contains(plugin))
    }

    /// Whether the settings, or one of the pages, may give the site this address.
    pub fn may_serve(&self, link: &str, context: &Context) -> Result<Observed<bool>, Pending> {
        let address = route(link.trim_start_matches(['.', '/']));
        let name = paths::file_name(&address);
        let lower_case = self.settings.to_lowercase();
        let is_redirected = ["redirect", "rewrite", " 301"]
            .iter()
            .any(|word| lower_case.contains(word))
            && lower_case.contains(&address);
        if is_redirected || BUILT_IN_PAGES.contains(&name) {
            return Ok(Observed::Seen(true));
        }
        Ok(self
            .chosen_names(context)?
            .map(|names| names.contains(name)))
    }

    /// The last names of the addresses that pages choose, and the labels of Sphinx.
    fn chosen_names(&self, context: &Context) -> Result<Observed<Arc<IndexSet<String>>>, Pending> {
        context.cached(self.pages.clone(), || {
            let files = context.files.tree.get(&())?.under(&self.pages).iter();
            let pages: Vec<String> = files
                .filter(|file| paths::is_markdown(file) || file.ends_with(".rst"))
                .cloned()
                .collect();
            let names_in = |text| {
                let places = front_matter::values(text, ADDRESS_KEYS).into_iter();
                let addresses = places.map(move |place| &text[place]);
                let rst_labels = text
                    .lines()
                    .filter_map(|line| line.strip_prefix(".. _")?.strip_suffix(':'));
                let myst_labels =
                    explicit_ids(text).filter(move |id| text.contains(&format!("({id})=")));
                addresses
                    .chain(rst_labels)
                    .chain(myst_labels)
                    .map(|name| route(paths::file_name(name)))
            };
            Ok(match texts_of(&pages, context)? {
                Ok(texts) => Observed::Seen(Arc::new(
                    texts
                        .into_iter()
                        .flat_map(|text: &str| names_in(text))
                        .collect(),
                )),
                Err(error) => Observed::Unseen(error),
            })
        })
    }
}

fn texts_of<'a>(
    files: &[String],
    context: &Context<'a>,
) -> Result<Result<Vec<&'a str>, ObserveError>, Pending> {
    let project = context.project;
    let texts = context
        .files
        .texts
        .get_all(files.iter().map(|file| project.root.join(file)))?;
    let text_of = |(file, text): (&String, &'a Observed<Option<String>>)| match text {
        Observed::Seen(text) => Ok(text.as_deref().unwrap_or_default()),
        Observed::Unseen(error) => Err(error.reading(project.name_from_root(file))),
    };
    Ok(files.iter().zip(texts).map(text_of).collect())
}

fn is_inside(path: &str, folder: &str) -> bool {
    paths::folders_above(path).any(|above| above == folder)
}
