//! The addresses and labels of a site's pages.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use truth_observe::ask_all;
use truth_syntax::markdown::{explicit_ids, front_matter};
use truth_syntax::paths;

use super::generators::without_number;
use super::{Site, is_language, without_extension};
use crate::references::look::Look;
use crate::references::view::View;

/// The keys with which a page gets further addresses.
const ALIAS_KEYS: &[&str] = &["aliases", "redirect_from"];

#[derive(Default)]
struct Index {
    /// By address.
    pages: HashMap<String, String>,
    labels: HashSet<String>,
}

impl Site {
    /// The address of a page, as a path from the root.
    fn address_of(&self, page: &str) -> String {
        let stem = without_extension(page);
        let stem = stem
            .rsplit_once('.')
            .filter(|(_, last)| is_language(last))
            .map_or(stem, |(stem, _)| stem);
        let is_index = self.generator.index_names.contains(&paths::file_name(stem));
        self.in_address(if is_index { paths::parent(stem) } else { stem })
    }

    fn in_address(&self, path: &str) -> String {
        let Some(below) = path.strip_prefix(&paths::inside(&self.pages, "")) else {
            return path.to_owned();
        };
        let names: Vec<String> = below
            .split('/')
            .map(self.generator.name_in_address)
            .collect();
        paths::inside(&self.pages, &names.join("/"))
    }

    /// The page that is served for one of the targets.
    pub(super) fn page_at(
        &self,
        link: &str,
        targets: &[String],
        view: &View,
    ) -> Look<Option<String>> {
        let address = |target: &String| {
            let stem = target.trim_end_matches(".html");
            let stem = if paths::file_name(stem) == "index" {
                paths::parent(stem)
            } else {
                stem
            };
            // A relative link starts at its page's address, which is not spelt as the page's folder is.
            let shared =
                paths::folders_above(view.document).find(|folder| paths::is_within(stem, folder));
            let shared = shared
                .filter(|_| !link.starts_with('/'))
                .unwrap_or_default();
            format!("{}{}", self.in_address(shared), &stem[shared.len()..])
        };
        let addresses: Vec<String> = targets.iter().map(address).collect();
        if view.past.is_none() {
            let index = self.index(view)?;
            return Ok(addresses
                .iter()
                .find_map(|address| index.pages.get(address))
                .cloned());
        }
        // To list all pages at each commit would be slow, and most are named as their address is.
        let page_for = |address: &String| {
            let indexes = self
                .generator
                .index_names
                .iter()
                .map(|name| paths::inside(address, name));
            let stems: Vec<String> = std::iter::once(address.clone()).chain(indexes).collect();
            let mut pages = stems.iter().flat_map(|stem| {
                ["md", "mdx", "rst"].map(|extension| format!("{stem}.{extension}"))
            });
            pages.find(|page| view.has(page))
        };
        Ok(addresses.iter().find_map(page_for))
    }

    fn index(&self, today: &View) -> Look<Arc<Index>> {
        today
            .context
            .cached((self.pages.clone(), self.generator.settings), || {
                let pages: Vec<&str> = today
                    .files_under(&self.pages)
                    .filter(|file| without_extension(file) != *file)
                    .collect();
                let has_keys = !self.generator.address_keys.is_empty()
                    || self.generator.settings == ["conf.py"];
                let text_of = |page: &&str| match has_keys
                    && (paths::is_markdown(page) || page.ends_with(".rst"))
                {
                    true => today.text(page),
                    false => Ok(None),
                };
                let mut index = Index::default();
                for (page, text) in pages.iter().zip(ask_all(pages.iter().map(text_of))?) {
                    self.add_page(page, text.unwrap_or_default(), &mut index);
                }
                Ok(Arc::new(index))
            })
    }

    fn add_page(&self, page: &str, text: &str, index: &mut Index) {
        let usual = self.address_of(page);
        let values = |keys| {
            front_matter::values(text, keys)
                .into_iter()
                .map(|place| text[place].trim_end_matches(".html"))
        };
        let chosen = |value: &str| -> Vec<String> {
            let roots = std::iter::once(&self.pages).chain(
                self.served
                    .iter()
                    .filter(|root| paths::is_within(page, root)),
            );
            let beside = [
                paths::parent(&usual).to_owned(),
                self.in_address(paths::parent(page)),
            ];
            let starts = roots
                .filter(|_| value.contains('/'))
                .chain(beside.iter().filter(|_| !value.starts_with('/')));
            starts
                .filter_map(|start| paths::join(start, value))
                .collect()
        };
        let own: Vec<String> = values(self.generator.address_keys)
            .flat_map(chosen)
            .collect();
        let mut addresses = if own.is_empty() || self.is_unknown() {
            vec![usual.clone()]
        } else {
            Vec::new()
        };
        // Nuxt Content and others drop the numbers that put pages in order.
        let unnumbered = || Vec::from_iter(usual.split('/').map(without_number)).join("/");
        addresses.extend(self.is_unknown().then(unnumbered));
        // Docusaurus serves `guide/guide.md` as its folder.
        let repeats_folder = paths::file_name(&usual) == paths::file_name(paths::parent(&usual));
        addresses.extend(repeats_folder.then(|| paths::parent(&usual).to_owned()));
        for address in addresses
            .into_iter()
            .chain(own)
            .chain(values(ALIAS_KEYS).flat_map(chosen))
        {
            index
                .pages
                .entry(address)
                .or_insert_with(|| page.to_owned());
        }
        let rst_labels = text
            .lines()
            .filter_map(|line| line.strip_prefix(".. _")?.strip_suffix(':'));
        let myst_labels = explicit_ids(text).filter(|id| text.contains(&format!("({id})=")));
        index
            .labels
            .extend(rst_labels.chain(myst_labels).map(str::to_lowercase));
    }

    /// Whether a page has this label, by which Sphinx finds it from anywhere.
    pub fn has_label(&self, name: &str, today: &View) -> Look<bool> {
        Ok(self.index(today)?.labels.contains(&name.to_lowercase()))
    }
}
