//! The documentation site that a page is in, and the files that its links lead to.

mod find;
mod generators;
mod pages;
mod redirects;

use std::sync::OnceLock;

use truth_syntax::markdown::SlugStyle;
use truth_syntax::paths;
use truth_syntax::text::contains_any;

pub use self::find::{is_setting, site_of};
use self::generators::{FileLinks, Generator};
use super::look::Look;
use super::view::View;

const PAGE_EXTENSIONS: [&str; 9] = [
    "md", "mdx", "rst", "ipynb", "html", "vue", "tsx", "jsx", "js",
];
/// The pages that Sphinx and mdBook add.
const BUILT_IN_PAGES: [&str; 5] = ["genindex", "modindex", "py-modindex", "search", "print"];
/// With one of these in its settings, a site has pages or addresses that its files do not show.
#[rustfmt::skip]
const OPEN_ENDED: &[&str] = &[
    "gen-files", "autoapi", "autonav", "autosummary", "apidoc", "typedoc", "openapi", "monorepo",
    "multirepo", "hooks:", "preprocessor", "mounts", "rewrites", "permalinks",
];

pub struct Site {
    generator: &'static Generator,
    /// From the root, as the other folders are.
    pages: String,
    served: Vec<String>,
    /// The text of its settings, and of its host's redirects.
    settings: String,
    /// The addresses, and patterns of them, that lead on to others. Only a link that leads to no page needs them.
    redirected: OnceLock<Vec<String>>,
}

/// Whether a link is written as the address of a page, and not as the name of a file.
pub fn is_address(link: &str) -> bool {
    !paths::has_file_extension(link) || link.ends_with(".html")
}

/// Whether a page anywhere in the project has a path that ends as this address does.
pub fn has_page_like(address: &str, view: &View) -> bool {
    let stem = address.trim_end_matches(".html");
    [".md", ".mdx", "/index.md", "/README.md"]
        .iter()
        .any(|ending| !view.with_tail(&format!("{stem}{ending}")).is_empty())
}

impl Site {
    pub fn is_unknown(&self) -> bool {
        self.generator.file_links == FileLinks::Unknown
    }

    fn is_open_ended(&self) -> bool {
        self.is_unknown() || self.has_plugins()
    }

    fn has_plugins(&self) -> bool {
        OPEN_ENDED.iter().any(|word| self.settings.contains(word))
    }

    /// How the page that this link leads to makes its anchors.
    pub fn slug_style(&self, link: &str) -> SlugStyle {
        let has_own_slugs = ["slugify", "slug_func", "autoHeadingIDType"]
            .iter()
            .any(|word| self.settings.contains(word));
        // Sphinx gives sections other ids than the slugs by which MyST finds them in a file.
        let is_sphinx_id = self.generator.settings == ["conf.py"] && !paths::is_markdown(link);
        if has_own_slugs || is_sphinx_id {
            SlugStyle::Unknown
        } else {
            self.generator.slugs
        }
    }

    /// The file that a link in the view's document leads to.
    pub fn follow(&self, link: &str, view: &View) -> Look<Option<String>> {
        let is_rooted = link.starts_with(['/', '@']);
        let mut files = self.targets(link, view);
        let has_theme = self.settings.contains("theme")
            || self.settings.contains("module")
            || !view.named("render-link.html").is_empty();
        let is_page_file = paths::is_markdown(link);
        match self.generator.file_links {
            FileLinks::WithinPages
                if is_page_file && is_rooted && !self.settings.contains("relative_to_docs") =>
            {
                files.clear()
            }
            FileLinks::LeftToTheme if is_page_file && !link.starts_with('@') && !has_theme => {
                files.clear()
            }
            FileLinks::RenamedToHtml
                if paths::file_name(link).eq_ignore_ascii_case("README.md")
                    && view.document != paths::inside(&self.pages, "SUMMARY.md") =>
            {
                files.clear()
            }
            FileLinks::WithinPages | FileLinks::RenamedToHtml if !self.is_open_ended() => {
                files.retain(|file| paths::is_within(file, &self.pages));
            }
            // Many sites have a plugin that turns a link to a source file into one to the forge.
            _ => files.extend(paths::join("", link).filter(|_| is_rooted)),
        }
        let page = match is_address(link) {
            true => self.page_at(link, &files, view)?,
            false => None,
        };
        let found = match page {
            None => {
                // A folder without a page of its own is served only where the rules are not known.
                let is_served = |file: &String| {
                    self.is_open_ended()
                        || !paths::is_within(file, &self.pages)
                        || view.files_under(file).next().is_none()
                };
                files.retain(is_served);
                view.first_of(&files)?.cloned()
            }
            page => page,
        };
        Ok(match found {
            Some(file) if self.is_open_ended() || self.is_in_summary(&file, view)? => Some(file),
            _ => None,
        })
    }

    /// mdBook builds only the pages that its summary names.
    fn is_in_summary(&self, file: &str, view: &View) -> Look<bool> {
        if self.generator.file_links != FileLinks::RenamedToHtml || !paths::is_markdown(file) {
            return Ok(true);
        }
        let name = file[self.pages.len().min(file.len())..].trim_start_matches('/');
        let names_it = |summary: &str| {
            ["(", "(./", "(<"].iter().any(|start| {
                summary
                    .replace("%20", " ")
                    .contains(&format!("{start}{name}"))
            })
        };
        Ok(view
            .text(&paths::inside(&self.pages, "SUMMARY.md"))?
            .is_none_or(names_it))
    }

    /// The paths that a link may stand for, without the ending that a page's file adds.
    pub fn targets(&self, link: &str, view: &View) -> Vec<String> {
        match link.starts_with(['/', '@']) {
            true => self.below_top(link, view),
            false => self.beside(link, view),
        }
    }

    /// The paths that an address from the top of the site may stand for.
    fn below_top(&self, link: &str, view: &View) -> Vec<String> {
        let languages = view
            .bases()
            .filter(|folder| is_language(paths::file_name(folder)));
        let roots: Vec<&str> = std::iter::once(self.pages.as_str())
            .chain(self.served.iter().map(String::as_str))
            .chain(languages)
            .collect();
        let mut rest = link
            .trim_start_matches("@site")
            .trim_start_matches(['@', '/']);
        let mut targets = Vec::new();
        loop {
            targets.extend(roots.iter().filter_map(|root| paths::join(root, rest)));
            let (first, below) = rest.split_once('/').unwrap_or((rest, ""));
            if rest.is_empty() || !(is_language(first) || self.is_served_under(first)) {
                return targets;
            }
            rest = below;
        }
    }

    /// Whether this name is in the path that all of the site's addresses start with.
    fn is_served_under(&self, name: &str) -> bool {
        let names_it = |line: &str| {
            let (key, value) = line.split_once([':', '=']).unwrap_or_default();
            let key = key.to_lowercase();
            (key.contains("base") || key.contains("site_url") || key.contains("site-url"))
                && value
                    .split(['/', '"', '\'', '`', ' '])
                    .any(|word| word == name)
        };
        self.settings.lines().any(names_it) || (self.is_unknown() && self.pages.contains(name))
    }

    /// `a/b`, if `a/b.md` is served as that folder. A browser then starts its relative addresses there.
    pub fn own_folder_of<'p>(&self, page: &'p str) -> Option<&'p str> {
        let serves_folders = self.generator.serves_folders
            && !matches!(
                find::setting(&self.settings, "use_directory_urls"),
                Some("false" | "False")
            )
            || find::setting(&self.settings, "trailingSlash") == Some("true");
        let stem = without_extension(page);
        (serves_folders && !self.generator.index_names.contains(&paths::file_name(stem)))
            .then_some(stem)
    }

    /// Whether an address in an HTML tag reaches the browser as it is written. A bundler would follow it.
    pub fn keeps_html(&self) -> bool {
        self.generator.serves_folders && !self.has_plugins()
    }

    /// Whether the site is built from this file, or serves it.
    pub fn has_place_for(&self, file: &str) -> bool {
        std::iter::once(&self.pages)
            .chain(&self.served)
            .any(|folder| paths::is_within(file, folder))
    }

    /// The paths that a relative link may stand for.
    fn beside(&self, link: &str, view: &View) -> Vec<String> {
        let page = view.document;
        let folder = paths::parent(page);
        let mut starts = match (is_address(link), self.own_folder_of(page).is_some()) {
            _ if self.is_unknown() => vec![folder, without_extension(page)],
            (true, true) => vec![without_extension(page)],
            // A file in HTML is left as it is, and one in Markdown is followed.
            (false, true) if !paths::is_markdown(link) => vec![folder, without_extension(page)],
            _ => vec![folder],
        };
        // Docusaurus also tries a path from the top of its docs.
        let tops = self
            .served
            .iter()
            .filter(|root| !link.starts_with('.') && paths::is_within(page, root));
        starts.extend(tops.map(String::as_str));
        let mut targets: Vec<String> = starts
            .iter()
            .filter_map(|start| paths::join(start, link))
            .collect();
        // A translation falls back to the original.
        let originals: Vec<String> = targets
            .iter()
            .filter_map(|target| self.untranslated(target))
            .collect();
        targets.extend(originals);
        targets
    }

    fn untranslated(&self, target: &str) -> Option<String> {
        let (language, rest) = target
            .strip_prefix(&self.pages)?
            .trim_start_matches('/')
            .split_once('/')?;
        (is_language(language) && self.settings.contains("i18n"))
            .then(|| paths::inside(&self.pages, rest))
    }

    /// Whether the site serves an address that no page has.
    pub fn serves_otherwise(&self, link: &str, today: &View) -> Look<bool> {
        let targets = self.targets(link, today);
        let below_top = targets
            .iter()
            .filter_map(|target| target.strip_prefix(&self.pages));
        let mut addresses = below_top.chain(link.starts_with('/').then_some(link));
        let is_redirected = |address| {
            self.redirected
                .get_or_init(|| redirects::sources(&self.settings))
                .iter()
                .any(|source| redirects::covers(source, address))
        };
        let name = name_of(link);
        Ok(is_address(link)
            && (addresses.any(is_redirected)
                || BUILT_IN_PAGES.contains(&paths::file_name(name))
                || self.has_label(name, today)?))
    }

    /// Whether there are signs that the site serves such an address, in a way that is not understood.
    pub fn may_serve(&self, link: &str, today: &View) -> bool {
        let name = name_of(link);
        if !is_address(link) {
            // A translation may fall back to the original's pages.
            let is_translation = today
                .bases()
                .any(|folder| is_language(paths::file_name(folder)));
            return self.is_unknown() && is_translation && has_page_like(name, today);
        }
        let has_redirects = contains_any(&self.settings, &["redirect", "Redirect"]);
        self.generator
            .listings
            .iter()
            .any(|folder| paths::is_within(name, folder))
            || ((has_redirects || self.has_plugins()) && self.settings.contains(name))
            || (self.is_open_ended() && has_page_like(name, today))
    }

    /// Whether the files show all that is served where this link leads.
    pub fn knows_all_at(&self, link: &str, today: &View) -> Look<bool> {
        // A link in a part that pages include starts at those pages.
        let is_summary = paths::file_name(today.document) == "SUMMARY.md";
        if !is_summary && !self.is_in_summary(today.document, today)? {
            return Ok(false);
        }
        let is_rooted = link.starts_with(['/', '@']);
        let targets = self.targets(link, today);
        // A whole folder that the repository lacks is generated, or is another site's.
        let is_beside_pages = targets
            .iter()
            .any(|target| today.has(paths::parent(target)));
        if !is_address(link) && !is_rooted {
            let folder = paths::file_name(paths::parent(link));
            return Ok(is_beside_pages
                || !self.is_open_ended()
                || !(self.is_unknown() || self.settings.contains(folder)));
        }
        // Sphinx and MkDocs also link to the names of classes and functions.
        let is_name = !link.contains('/') && !link.ends_with(".html");
        Ok(
            (is_beside_pages || (paths::is_markdown(link) && !self.is_open_ended()))
                && !is_name
                && !self.is_unknown(),
        )
    }
}

/// The link without what says where it starts, and without its ending.
fn name_of(link: &str) -> &str {
    without_extension(link.trim_start_matches(['.', '/']).trim_end_matches('/'))
}

fn without_extension(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((stem, extension)) if PAGE_EXTENSIONS.contains(&extension) => stem,
        _ => path,
    }
}

/// As in `en`, `zh-CN` and `pt_br`.
fn is_language(name: &str) -> bool {
    let (language, region) = name.split_once(['-', '_']).unwrap_or((name, ""));
    language.len() == 2
        && language.bytes().all(|byte| byte.is_ascii_lowercase())
        && region.len() <= 4
}
