//! Links, against the sites that MkDocs, Zensical, Sphinx, mdBook and Hugo build.

use std::path::Path;

use regex::Regex;

use crate::need;
use crate::support::Project;

const SETUP: &str = "# Setup\n\n## The database (v2)\n\n## Café & more\n\n## 安装\n";

struct Site<'a> {
    files: &'a [(&'a str, &'a str)],
    build: &'a str,
    /// The page that holds the links, and what is built from it.
    page: (&'a str, &'a str),
    /// One that starts with `href=` is written in HTML.
    links: &'a [&'a str],
}

/// Asserts that a link is called stale exactly if it is dead in the site, which is built in `out`.
fn assert_agrees(site: &Site) {
    let project = Project::new();
    for (name, text) in site.files {
        project.write(name, text);
    }
    let (source, built) = site.page;
    let links = site.links.iter().enumerate();
    let paragraphs = links.map(|(number, link)| match link.strip_prefix("href=") {
        Some(address) => format!("<a href=\"{address}\">link{number}</a>\n\n"),
        None => format!("[link{number}]({link})\n\n"),
    });
    project.write(
        source,
        format!("# Links\n\n{}", paragraphs.collect::<String>()),
    );
    project.commit();
    let stale_places = project.check(&["--docs"]).places();
    project.run("sh", &["-c", site.build]).exits(0);

    let html = project.read(&format!("out/{built}"));
    for (number, link) in site.links.iter().enumerate() {
        let element = format!(r#"href="([^"]*)"[^>]*>(<span[^>]*>)*link{number}<"#);
        let found = Regex::new(&element).unwrap().captures(&html);
        let is_alive =
            found.is_some_and(|found| leads_somewhere(&project.root.join("out"), built, &found[1]));
        let line = format!("{source}:{}:", 3 + 2 * number);
        let is_stale = stale_places.iter().any(|place| place.starts_with(&line));
        assert_eq!(is_stale, !is_alive, "{link}");
    }
}

fn leads_somewhere(site: &Path, page: &str, href: &str) -> bool {
    let (path, anchor) = href.split_once('#').unwrap_or((href, ""));
    let mut file = match path.strip_prefix('/') {
        Some(from_top) => site.join(from_top),
        None if path.is_empty() => site.join(page),
        None => site.join(page).with_file_name(path),
    };
    if file.is_dir() {
        file.push("index.html");
    }
    let id = format!(
        "id=\"{}\"",
        anchor.replace("%C3%A9", "é").replace("%c3%a9", "é")
    );
    std::fs::read_to_string(file).is_ok_and(|html| anchor.is_empty() || html.contains(&id))
}

#[test]
fn links_lead_where_mkdocs_sends_them() {
    need!("git", "mkdocs");
    assert_agrees(&Site {
        files: &[
            ("mkdocs.yml", "site_name: Shop\ndocs_dir: manual\n"),
            ("README.md", "# Shop\n"),
            ("manual/index.md", "# Shop\n"),
            ("manual/guide/setup.md", SETUP),
            ("manual/img/a.svg", "<svg/>"),
        ],
        build: "mkdocs build -q -d out",
        page: ("manual/guide/links.md", "guide/links/index.html"),
        links: &[
            "setup.md",
            "gone.md",
            "../index.md",
            "../setup/",
            "../gone/",
            "/guide/setup/",
            "/guide/gone/",
            "../img/a.svg",
            "../img/b.svg",
            "href=../img/a.svg",
            "href=../../img/a.svg",
            "href=../setup/",
            "setup.md#the-database-v2",
            "setup.md#cafe-more",
            "setup.md#storage",
            "setup.md#_1",
            "setup.md#安装",
            "../../README.md",
            "../Setup/",
            "#links",
            "#gone",
        ],
    });
}

#[test]
fn links_lead_where_zensical_sends_them() {
    need!("git", "zensical");
    assert_agrees(&Site {
        files: &[
            (
                "zensical.toml",
                "[project]\nsite_name = 'Shop'\nsite_dir = 'out'\n",
            ),
            ("docs/index.md", "# Shop\n"),
            ("docs/guide/setup.md", SETUP),
        ],
        build: "zensical build",
        page: ("docs/guide/links.md", "guide/links/index.html"),
        links: &[
            "setup.md",
            "gone.md",
            "setup/",
            "../setup/",
            "../guide/setup/",
            "/guide/setup/",
            "setup.md#cafe-more",
            "setup.md#storage",
        ],
    });
}

#[test]
fn links_lead_where_sphinx_sends_them() {
    need!("git", "sphinx-build");
    assert_agrees(&Site {
        files: &[
            (
                "docs/conf.py",
                "extensions = ['myst_parser']\nmyst_heading_anchors = 3\n",
            ),
            ("docs/guide/setup.md", SETUP),
            ("docs/guide/api.rst", "API\n===\n"),
            ("docs/guide/more.md", "(tuning)=\n# More\n"),
        ],
        build: "sphinx-build -Q docs out",
        page: ("docs/index.md", "index.html"),
        links: &[
            "guide/setup.md",
            "guide/setup",
            "guide/api",
            "guide/gone",
            "guide/gone.md",
            "/guide/setup.md",
            "guide/setup.md#the-database-v2",
            "guide/setup.md#storage",
            "#tuning",
            "tuning",
            "genindex",
        ],
    });
}

#[test]
fn links_lead_where_mdbook_sends_them() {
    need!("git", "mdbook");
    assert_agrees(&Site {
        files: &[
            ("book.toml", "[book]\ntitle = 'Shop'\n"),
            (
                "src/SUMMARY.md",
                "- [Guide](guide/README.md)\n- [Setup](guide/setup.md)\n- [Links](links.md)\n",
            ),
            ("src/guide/README.md", "# Guide\n"),
            ("src/guide/unlisted.md", "# Not in the summary\n"),
            ("src/guide/setup.md", SETUP),
        ],
        build: "mdbook build -d out",
        page: ("src/links.md", "links.html"),
        links: &[
            "guide/setup.md",
            "guide/setup.html",
            "guide/index.html",
            "guide/",
            "guide/gone.md",
            "guide/gone.html",
            "guide/README.md",
            "guide/unlisted.md",
            "guide/Setup.html",
            "print.html",
            "guide/setup.md#the-database-v2",
            "guide/setup.html#café--more",
            "guide/setup.html#storage",
        ],
    });
}

#[test]
fn links_lead_where_hugo_sends_them() {
    need!("git", "hugo");
    assert_agrees(&Site {
        files: &[
            ("hugo.toml", "baseURL = '/'\n"),
            ("layouts/_default/single.html", "{{ .Content }}"),
            ("layouts/_default/list.html", "{{ .Content }}"),
            ("content/guide/_index.md", "# Guide\n"),
            ("content/guide/Setup.md", SETUP),
            (
                "content/guide/more.md",
                "---\nslug: tuning\naliases: [/guide/faster/]\n---\n# More\n",
            ),
            ("static/img/a.svg", "<svg/>"),
        ],
        build: "hugo --quiet -d out",
        page: ("content/guide/links.md", "guide/links/index.html"),
        links: &[
            "/guide/",
            "/guide/setup/",
            "../setup/",
            "/guide/gone/",
            "/guide/tuning/",
            "/guide/faster/",
            "/guide/more/",
            "/guide/Setup/",
            "setup.md",
            "/img/a.svg",
            "/img/b.svg",
            "/guide/setup/#the-database-v2",
            "/guide/setup/#storage",
        ],
    });
}
