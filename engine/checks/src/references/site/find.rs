//! Which site a document is a page of.

use std::sync::{Arc, OnceLock};

use truth_syntax::paths;

use super::Site;
use super::generators::{GENERATORS, Generator, UNKNOWN};
use crate::references::look::Look;
use crate::references::view::View;

/// In these folders, pages are made by a framework such as Astro or Next.js.
const PAGE_FOLDERS: [&str; 3] = ["content", "pages", "_docs"];
/// The files in which hosts and frameworks look for redirects.
#[rustfmt::skip]
const REDIRECT_FILES: [&str; 13] = [
    "_redirects", "vercel.json", "netlify.toml", "redirects.json", "next.config.js", "next.config.mjs",
    "next.config.ts", "astro.config.mjs", "astro.config.ts", "firebase.json", ".gitbook.yaml",
    "staticwebapp.config.json", ".htaccess",
];

/// Whether a file may say how links are followed.
pub fn is_setting(file: &str) -> bool {
    let settings = GENERATORS.iter().flat_map(|generator| generator.settings);
    settings
        .chain(&REDIRECT_FILES)
        .any(|name| paths::has_tail(file, name))
}

pub fn site_of(today: &View) -> Look<Option<Arc<Site>>> {
    let document = today.document;
    let is_mdx = document.ends_with(".mdx");
    today
        .context
        .cached((paths::parent(document).to_owned(), is_mdx), || {
            for folder in today.bases() {
                for generator in GENERATORS {
                    if let Some(site) = site_in(folder, generator, today)?
                        && paths::is_within(document, &site.pages)
                    {
                        return Ok(Some(Arc::new(site)));
                    }
                }
            }
            let Some(pages) = pages_of_unknown_site(today, is_mdx) else {
                return Ok(None);
            };
            let files = today
                .bases()
                .flat_map(|folder| REDIRECT_FILES.map(|name| paths::inside(folder, name)));
            let settings = joined(files.filter(|file| today.has(file)), today)?;
            Ok(Some(Arc::new(Site {
                generator: &UNKNOWN,
                pages: pages.to_owned(),
                served: Vec::new(),
                redirected: OnceLock::new(),
                settings,
            })))
        })
}

fn pages_of_unknown_site<'v>(today: &View<'v>, is_mdx: bool) -> Option<&'v str> {
    let is_page_folder = |folder: &&str| PAGE_FOLDERS.contains(&paths::file_name(folder));
    // A forge would show a `README.md`, so an `index.md` is there for a site.
    let has_index = |folder: &&str| !folder.is_empty() && today.has(&format!("{folder}/index.md"));
    let pages = today.bases().find(is_page_folder);
    pages
        .or(today.bases().filter(has_index).last())
        .or(is_mdx.then(|| paths::parent(today.document)))
}

fn site_in(folder: &str, generator: &'static Generator, today: &View) -> Look<Option<Site>> {
    let in_folder = |name: &&str| paths::inside(folder, name);
    let Some(file) = generator
        .settings
        .iter()
        .map(in_folder)
        .find(|file| today.has(file))
    else {
        return Ok(None);
    };
    let hosts = generator
        .served
        .iter()
        .map(in_folder)
        .chain([folder.to_owned(), String::new()]);
    let redirects = hosts.flat_map(|host| REDIRECT_FILES.map(|name| paths::inside(&host, name)));
    let files = std::iter::once(file).chain(redirects.filter(|file| today.has(file)));
    let settings = joined(files, today)?;
    let words = generator.distinctive_words;
    if !words.is_empty() && !words.iter().any(|word| settings.contains(word)) {
        return Ok(None);
    }
    let (key, usual_folder) = generator.pages;
    // Settings that are a program may name the folder in a file that they import.
    let is_in_src =
        key == "srcDir" && !today.has(&in_folder(&"index.md")) && today.has(&in_folder(&"src"));
    let usual_folder = if is_in_src { "src" } else { usual_folder };
    let pages = paths::join(folder, setting(&settings, key).unwrap_or(usual_folder));
    Ok(pages.map(|pages| Site {
        generator,
        served: (generator.served.iter())
            .flat_map(|name| [paths::inside(&pages, name), in_folder(name)])
            .collect(),
        pages,
        redirected: OnceLock::new(),
        settings,
    }))
}

fn joined(files: impl IntoIterator<Item = String>, today: &View) -> Look<String> {
    Ok(today
        .texts(files)?
        .into_iter()
        .flat_map(|(_, text)| [text, "\n"])
        .collect())
}

/// The value in a line such as `key: value` or `key = "value"`. Some settings are programs, and
/// MkDocs' have tags that only Python can read.
pub fn setting<'t>(settings: &'t str, key: &str) -> Option<&'t str> {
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
