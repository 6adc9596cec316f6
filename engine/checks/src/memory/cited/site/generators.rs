//! The site generators, and which of them renders a document.

use std::sync::Arc;

use truth_observe::workspace::Tree;
use truth_observe::{Observed, Pending};
use truth_syntax::paths;

use super::{Site, is_inside, texts_of};
use crate::claim::Context;
use crate::memory::cited::tail::join;

/// In this table, folders are relative to the one that has the generator's mark.
struct Generator {
    /// Its settings, of which a site has one.
    marks: &'static [&'static str],
    /// The settings have one of these words, if the mark's name alone says too little.
    telling_words: &'static [&'static str],
    /// The key that names the folder of the pages, and that folder without the key.
    pages: (&'static str, &'static str),
    /// Further folders in which an address that starts with `/` may be.
    served: &'static [&'static str],
    /// Its rules are not known, so only history can show that a link is dead.
    is_unknown: bool,
}

const PLAIN: Generator = Generator {
    marks: &[],
    telling_words: &[],
    pages: ("", ""),
    served: &[],
    is_unknown: false,
};

#[rustfmt::skip]
const GENERATORS: &[Generator] = &[
    // MkDocs
    Generator { marks: &["mkdocs.yml", "mkdocs.yaml", "zensical.toml"], pages: ("docs_dir", "docs"), ..PLAIN },
    // Sphinx
    Generator { marks: &["conf.py"], telling_words: &["extensions", "sphinx"], ..PLAIN },
    // VitePress
    Generator {
        marks: &[
            ".vitepress/config.ts", ".vitepress/config.mts", ".vitepress/config.js",
            ".vitepress/config.mjs", ".vitepress/config/index.ts",
        ],
        pages: ("srcDir", ""),
        served: &["public"],
        ..PLAIN
    },
    // Docusaurus
    Generator {
        marks: &["docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs"],
        served: &["docs", "src/pages", "static"],
        ..PLAIN
    },
    // mdBook
    Generator { marks: &["book.toml"], pages: ("src", "src"), ..PLAIN },
    // Hugo and Zola
    Generator {
        marks: &[
            "hugo.toml", "hugo.yaml", "hugo.json", "zola.toml", "config.toml", "config.yaml",
            "config/_default/hugo.toml", "config/_default/hugo.yaml", "config/_default/config.toml",
            "config/_default/config.yaml",
        ],
        telling_words: &["baseURL", "baseurl", "base_url", "title"],
        pages: ("", "content"),
        served: &["static", "assets"],
        ..PLAIN
    },
    // Mintlify, Jekyll, docsify, Quarto and VuePress
    Generator {
        marks: &["docs.json", "mint.json", "_sidebar.md", "_quarto.yml", "_config.yml", ".vuepress/config.js", ".vuepress/config.ts"],
        served: &["public", ".vuepress/public"],
        is_unknown: true,
        ..PLAIN
    },
];

const SITE_FOLDERS: [&str; 3] = ["website", "site", "www"];
/// In these folders, pages are made by a framework such as Astro or Next.js.
const PAGE_FOLDERS: [&str; 3] = ["content", "pages", "_docs"];
/// The files in which hosts look for redirects.
const REDIRECT_FILES: [&str; 4] = [
    "_redirects",
    "vercel.json",
    "netlify.toml",
    "redirects.json",
];

/// The site that the documents of a folder are pages of.
pub fn site_of(document: &str, context: &Context) -> Result<Observed<Option<Arc<Site>>>, Pending> {
    let is_mdx = document.ends_with(".mdx");
    context.cached((paths::parent(document).to_owned(), is_mdx), || {
        let tree = context.files.tree.get(&())?;
        for folder in paths::folders_above(document) {
            for generator in GENERATORS {
                match generator.site_in(folder, tree, context)? {
                    Observed::Seen(Some(site)) if is_inside(document, &site.pages) => {
                        return Ok(Observed::Seen(Some(Arc::new(site))));
                    }
                    Observed::Seen(_) => {}
                    Observed::Unseen(error) => return Ok(Observed::Unseen(error)),
                }
            }
        }
        // Docusaurus is often in a folder of its own, beside the pages.
        let is_site_folder = |name: &&str| {
            let mut marks = GENERATORS.iter().flat_map(|generator| generator.marks);
            marks.any(|mark| tree.has(&format!("{name}/{mark}")))
        };
        if document.starts_with("docs/") && SITE_FOLDERS.iter().any(is_site_folder) {
            return Ok(Observed::Seen(Some(Arc::new(Site::unknown("docs")))));
        }
        let is_page_folder = |folder: &&str| PAGE_FOLDERS.contains(&paths::file_name(folder));
        // A forge would show a `README.md`, so an `index.md` is there for a site.
        let has_index =
            |folder: &&str| !folder.is_empty() && tree.has(&format!("{folder}/index.md"));
        let pages = paths::folders_above(document).find(is_page_folder);
        let pages = pages.or(paths::folders_above(document).filter(has_index).last());
        let pages = pages.or(is_mdx.then(|| paths::parent(document)));
        Ok(Observed::Seen(
            pages.map(|pages| Arc::new(Site::unknown(pages))),
        ))
    })
}

impl Generator {
    fn site_in(
        &self,
        folder: &str,
        tree: &Tree,
        context: &Context,
    ) -> Result<Observed<Option<Site>>, Pending> {
        let mut marks = self.marks.iter().map(|mark| paths::inside(folder, mark));
        let Some(mark) = marks.find(|mark| tree.has(mark)) else {
            return Ok(Observed::Seen(None));
        };
        let in_folder = |name: &&str| paths::inside(folder, name);
        let hosts = self
            .served
            .iter()
            .map(in_folder)
            .chain([folder.to_owned(), String::new()]);
        let redirects =
            hosts.flat_map(|host| REDIRECT_FILES.map(|name| paths::inside(&host, name)));
        let files: Vec<String> = std::iter::once(mark)
            .chain(redirects.filter(|file| tree.has(file)))
            .collect();
        let settings = match texts_of(&files, context)? {
            Ok(texts) => texts.join("\n"),
            Err(error) => return Ok(Observed::Unseen(error)),
        };
        if !self.telling_words.is_empty()
            && !self
                .telling_words
                .iter()
                .any(|word| settings.contains(word))
        {
            return Ok(Observed::Seen(None));
        }
        let (key, usual_folder) = self.pages;
        let named = setting(&settings, key);
        // Settings that are a program may name the folder in a file that they import.
        let is_in_src = key == "srcDir"
            && !tree.has(&paths::inside(folder, "index.md"))
            && tree.has(&paths::inside(folder, "src"));
        let pages = join(
            folder,
            named.unwrap_or(if is_in_src { "src" } else { usual_folder }),
        );
        Ok(Observed::Seen(pages.map(|pages| {
            Site {
                served: (self.served.iter())
                    .flat_map(|name| [paths::inside(&pages, name), paths::inside(folder, name)])
                    .collect(),
                pages,
                settings,
                is_unknown: self.is_unknown,
            }
        })))
    }
}

/// The value in a line such as `key: value` or `key = "value"`. Some settings are programs, and
/// MkDocs' have tags that only Python can read.
fn setting<'t>(settings: &'t str, key: &str) -> Option<&'t str> {
    let value_in = |line: &'t str| {
        let value = line
            .trim_start()
            .strip_prefix(key)?
            .trim_start()
            .strip_prefix([':', '='])?;
        Some(
            value
                .split_whitespace()
                .next()?
                .trim_matches(['"', '\'', ',']),
        )
    };
    settings
        .lines()
        .find_map(value_in)
        .filter(|_| !key.is_empty())
}
