//! The anchors that a Markdown page has.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::html;
use super::indentation::Unindented;
use super::slug::SlugStyle;
use super::walk::EXTENSIONS;
use crate::text::{contains_any, starts_with_any};

/// Every page on a forge has these.
const BUILT_IN: [&str; 2] = ["top", "readme"];
/// A site generator puts other text, with headings of its own, in the place of these.
#[rustfmt::skip]
const INCLUDES: &[&str] = &[
    "--8<--", "{include}", "{eval-rst}", "{auto", "{%", "{!", "@include", "{{#", "{{<", "{{%",
    "\n::: ", "\nimport ", "<script setup", "[[autodoc]]",
];

#[derive(Debug)]
pub struct Heading {
    pub anchor: String,
    /// The first line is 0.
    pub(crate) line: usize,
}

#[derive(Debug)]
pub struct Anchors {
    style: SlugStyle,
    pub headings: Vec<Heading>,
    /// The anchors of the headings and all other ids, as the style compares them.
    ids: HashSet<String>,
    repeats: HashMap<String, usize>,
    /// On a site, the page has more than this file shows.
    pub has_includes: bool,
}

/// A piece of a page that may give anchors.
enum AnchorSource<'t> {
    Heading(String),
    Html(&'t str),
}

/// In the order of the page, each with its line.
fn sources(text: &str) -> Vec<(AnchorSource<'_>, usize)> {
    let mut sources = Vec::new();
    let mut heading: Option<String> = None;
    let mut image_depth = 0;
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    for (event, range) in Parser::new_ext(text, EXTENSIONS).into_offset_iter() {
        let line = || line_ends.partition_point(|end| *end < range.start);
        match event {
            Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
            Event::End(TagEnd::Heading(_)) => {
                sources.push((
                    AnchorSource::Heading(heading.take().unwrap_or_default()),
                    line(),
                ));
            }
            Event::Start(Tag::Image { .. }) => image_depth += 1,
            Event::End(TagEnd::Image) => image_depth -= 1,
            Event::Text(words) | Event::Code(words) if image_depth == 0 => {
                heading
                    .iter_mut()
                    .for_each(|heading| heading.push_str(&words));
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                sources.push((AnchorSource::Html(&text[range.clone()]), line()))
            }
            _ => {}
        }
    }
    sources
}

impl Anchors {
    pub fn of(document: &str, style: SlugStyle) -> Self {
        let [anchors] = Self::in_styles(document, [style]);
        anchors
    }

    fn in_styles<const N: usize>(document: &str, styles: [SlugStyle; N]) -> [Self; N] {
        let text = &Unindented::with_tags(document).text;
        let (sources, ids) = (sources(text), Vec::from_iter(explicit_ids(text)));
        let has_includes =
            contains_any(text, INCLUDES) || starts_with_any(text, &["::: ", "import "]);
        styles.map(|style| {
            let mut anchors = Self {
                style,
                headings: Vec::new(),
                ids: ids.iter().map(|id| style.comparable(id)).collect(),
                repeats: HashMap::new(),
                has_includes,
            };
            for (source, line) in &sources {
                match source {
                    AnchorSource::Heading(heading) => anchors.add_heading(heading, *line),
                    AnchorSource::Html(html) => anchors.add_html(html, *line),
                }
            }
            anchors
        })
    }

    fn add_heading(&mut self, heading: &str, line: usize) {
        let style = self.style;
        let (title, attributes) = match heading.rfind('{') {
            Some(brace) if heading.ends_with('}') => heading.split_at(brace),
            _ => (heading, ""),
        };
        // An id of its own replaces the slug, except on a forge, which shows the braces.
        if let Some(id) = explicit_ids(attributes).next()
            && !matches!(style, SlugStyle::Forge | SlugStyle::Unknown)
        {
            let anchor = id.to_owned();
            return self.headings.push(Heading { anchor, line });
        }
        if !attributes.is_empty() {
            self.ids.insert(style.comparable(&style.slug(title.trim())));
        }
        let slug = match style {
            SlugStyle::Forge => style.slug(heading),
            _ => style.slug(heading.trim()),
        };
        let count = self.repeats.entry(slug.clone()).or_default();
        let anchor = style.numbered(&slug, *count);
        *count += 1;
        self.ids.insert(style.comparable(&anchor));
        self.headings.push(Heading { anchor, line });
    }

    fn add_html(&mut self, html: &str, line: usize) {
        let style = self.style;
        self.ids
            .extend(html::ids(html).map(|id| style.comparable(&id)));
        if style == SlugStyle::Unknown {
            self.ids
                .extend(html::titles(html).map(|title| style.comparable(&style.slug(&title))));
        }
        for heading in html::headings(html) {
            self.add_heading(heading.trim(), line);
        }
    }

    pub fn has(&self, anchor: &str) -> bool {
        let anchor = self.style.comparable(anchor);
        BUILT_IN.contains(&anchor.as_str()) || self.ids.contains(&anchor)
    }

    pub(crate) fn headings_in(&self, lines: Range<usize>) -> &[Heading] {
        let position_of = |line| self.headings.partition_point(|heading| heading.line < line);
        &self.headings[position_of(lines.start)..position_of(lines.end)]
    }
}

/// Whether the new text of a page has all the anchors of the old one, whoever renders it.
pub fn keeps_anchors(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| Anchors::in_styles(text, SlugStyle::ALL));
    old.iter()
        .zip(&new)
        .all(|(old, new)| old.has_includes == new.has_includes && old.ids.is_subset(&new.ids))
}

/// The ids in `{#id}`, `{: #id }`, `[#id]` and MyST's `(id)=`.
pub fn explicit_ids(text: &str) -> impl Iterator<Item = &str> {
    let after_hash = text.match_indices('#').filter_map(|(hash, _)| {
        let before = text[..hash].trim_end_matches([' ', ':', '/', '*']);
        let id = text[hash + 1..].split([' ', '}', ']', '\n']).next()?;
        (before.ends_with(['{', '[']) && !id.is_empty()).then_some(id)
    });
    let labels = text.lines().map(str::trim);
    after_hash.chain(labels.filter_map(|line| line.strip_prefix('(')?.strip_suffix(")=")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[rustfmt::skip]
    fn a_forge_makes_an_anchor_of_each_heading_and_id() {
        for (page, anchor, expected) in [
            ("## The database (v2)", "the-database-v2", true),
            ("## The database (v2)", "the-database", false),
            ("## `a_b()` & *c*", "a_b--c", true),
            ("## `a_b()` & *c*", "a_b-c", false),
            ("## 🚀 Start", "-start", true),
            ("## ⚙️ Set up", "\u{fe0f}-set-up", true),
            ("## Größe", "Größe", true),
            ("# A\n# A\n# A", "a-2", true),
            ("# A\n# A", "a-2", false),
            ("Title\n=====", "title", true),
            ("## [Docs](a.md) ![badge](b.svg)", "docs-", true),
            ("<a name=\"Old\"></a>", "old", true),
            ("<h2 align=\"center\">Get <b>it</b></h2>", "get-it", true),
            ("## Limits {#caps}", "caps", true),
            ("```sh\n# Install\n```", "install", false),
        ] {
            assert_eq!(Anchors::of(page, SlugStyle::Forge).has(anchor), expected, "{page} {anchor}");
        }
    }

    #[test]
    fn an_unknown_site_may_treat_punctuation_otherwise() {
        let anchors = Anchors::of(
            "(setup)=\n## 1. Q & A\n## Keys { .wide }\n\n<Step title=\"Sign in\">",
            SlugStyle::Unknown,
        );
        for (anchor, expected) in [
            ("_1-q-a", true),
            ("setup", true),
            ("keys", true),
            ("sign-in", true),
            ("q", false),
        ] {
            assert_eq!(anchors.has(anchor), expected, "{anchor}");
        }
    }
}
