//! The site generators, and the rules by which each serves pages.

use truth_syntax::markdown::SlugStyle;

/// In this table, folders are relative to the one that has the generator's settings.
pub struct Generator {
    /// Its settings, of which a site has one.
    pub settings: &'static [&'static str],
    /// The settings have one of these words, if their name alone says too little.
    pub distinctive_words: &'static [&'static str],
    /// The key that names the folder of the pages, and that folder without the key.
    pub pages: (&'static str, &'static str),
    /// Further folders in which an address that starts with `/` may be.
    pub served: &'static [&'static str],
    /// The addresses under which it adds pages that list others.
    pub listings: &'static [&'static str],
    /// A page of one of these names is served as its folder.
    pub index_names: &'static [&'static str],
    /// What the name of a file or a folder becomes in an address.
    pub name_in_address: fn(&str) -> String,
    /// `a/b.md` is served as `a/b/`, so its relative addresses start one folder deeper.
    pub serves_folders: bool,
    pub file_links: FileLinks,
    /// The keys with which a page chooses its own address.
    pub address_keys: &'static [&'static str],
    pub slugs: SlugStyle,
}

/// What becomes of a link that names a file, such as `setup.md`.
#[derive(Clone, Copy, PartialEq)]
pub enum FileLinks {
    /// It leads to the file, if that is among the pages.
    WithinPages,
    /// It leads to the file, wherever that is.
    Anywhere,
    /// `.md` is replaced by `.html`, and only the pages in `SUMMARY.md` are built.
    RenamedToHtml,
    /// It is left as it is, unless a theme follows it.
    LeftToTheme,
    /// The generator is not known, so only history can show that an address is dead.
    Unknown,
}

pub const UNKNOWN: Generator = Generator {
    settings: &[],
    distinctive_words: &[],
    pages: ("", ""),
    served: &[],
    listings: &[],
    index_names: &["index", "_index", "README", "page"],
    name_in_address: str::to_owned,
    serves_folders: false,
    file_links: FileLinks::Unknown,
    address_keys: &["slug", "permalink"],
    slugs: SlugStyle::Unknown,
};

#[rustfmt::skip]
pub const GENERATORS: &[Generator] = &[
    // MkDocs
    Generator {
        settings: &["mkdocs.yml", "mkdocs.yaml"],
        pages: ("docs_dir", "docs"),
        index_names: &["index", "README"],
        serves_folders: true,
        file_links: FileLinks::WithinPages,
        address_keys: &[],
        slugs: SlugStyle::PythonMarkdown,
        ..UNKNOWN
    },
    // Zensical, which starts every relative link at the page's file
    Generator {
        settings: &["zensical.toml"],
        pages: ("docs_dir", "docs"),
        file_links: FileLinks::Anywhere,
        slugs: SlugStyle::PythonMarkdown,
        ..UNKNOWN
    },
    // Sphinx, with MyST
    Generator {
        settings: &["conf.py"],
        distinctive_words: &["extensions", "sphinx"],
        index_names: &["index"],
        file_links: FileLinks::Anywhere,
        address_keys: &[],
        slugs: SlugStyle::GitHub,
        ..UNKNOWN
    },
    // VitePress
    Generator {
        settings: &[
            ".vitepress/config.ts", ".vitepress/config.mts", ".vitepress/config.js",
            ".vitepress/config.mjs", ".vitepress/config/index.ts",
        ],
        pages: ("srcDir", ""),
        served: &["public"],
        index_names: &["index"],
        file_links: FileLinks::Anywhere,
        address_keys: &[],
        slugs: SlugStyle::VitePress,
        ..UNKNOWN
    },
    // Docusaurus
    Generator {
        settings: &["docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs"],
        served: &["docs", "src/pages", "static"],
        listings: &["blog", "docs/category", "docs/tags"],
        index_names: &["index", "README", "readme"],
        name_in_address: without_number,
        file_links: FileLinks::Anywhere,
        address_keys: &["slug", "id"],
        slugs: SlugStyle::GitHub,
        ..UNKNOWN
    },
    // mdBook
    Generator {
        settings: &["book.toml"],
        pages: ("src", "src"),
        index_names: &["index", "README", "readme"],
        file_links: FileLinks::RenamedToHtml,
        address_keys: &[],
        slugs: SlugStyle::GitHub,
        ..UNKNOWN
    },
    // Zola
    Generator {
        settings: &["zola.toml", "config.toml"],
        distinctive_words: &["base_url"],
        pages: ("", "content"),
        served: &["static"],
        index_names: &["index", "_index"],
        name_in_address: |name| name.to_lowercase().replace([' ', '_', '.'], "-"),
        serves_folders: true,
        file_links: FileLinks::LeftToTheme,
        address_keys: &["slug", "path"],
        ..UNKNOWN
    },
    // Hugo
    Generator {
        settings: &[
            "hugo.toml", "hugo.yaml", "hugo.json", "config.toml", "config.yaml",
            "config/_default/hugo.toml", "config/_default/hugo.yaml", "config/_default/config.toml",
            "config/_default/config.yaml",
        ],
        distinctive_words: &["baseURL", "baseurl", "title"],
        pages: ("", "content"),
        served: &["static", "assets"],
        index_names: &["index", "_index"],
        name_in_address: |name| name.to_lowercase().replace(' ', "-"),
        serves_folders: true,
        file_links: FileLinks::LeftToTheme,
        address_keys: &["slug", "url"],
        slugs: SlugStyle::GitHub,
        ..UNKNOWN
    },
    // Mintlify, Jekyll, docsify, Quarto and VuePress
    Generator {
        settings: &[
            "docs.json", "mint.json", "_sidebar.md", "_quarto.yml", "_config.yml",
            ".vuepress/config.js", ".vuepress/config.ts",
        ],
        served: &["public", ".vuepress/public"],
        ..UNKNOWN
    },
];

/// `02-setup` is served as `setup`, and `1.2-notes` as it is.
pub fn without_number(name: &str) -> String {
    let after_number = name.trim_start_matches(|char: char| char.is_ascii_digit());
    let rest = after_number
        .strip_prefix(['-', '_', '.'])
        .filter(|_| after_number != name);
    let rest = rest.filter(|rest| !rest.starts_with(|char: char| char.is_ascii_digit()));
    rest.unwrap_or(name).to_owned()
}
