//! The anchors that a Markdown page has.

use std::collections::HashMap;

use indexmap::IndexSet;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::admonitions::Unindented;
use super::html;
use super::walk::EXTENSIONS;
use crate::text::contains_any;

/// Every page on a forge has these.
const BUILT_IN: [&str; 2] = ["top", "readme"];
/// A site generator puts other text, with headings of its own, in the place of these.
#[rustfmt::skip]
const INCLUDES: &[&str] = &[
    "--8<--", "{include}", "{eval-rst}", "{auto", "{%", "{!", "@include", "{{#", "{{<", "{{%",
    "\n::: ", "\nimport ", "<script setup", "[[autodoc]]",
];

#[derive(Debug, Default)]
pub struct Anchors {
    /// As a forge makes them, in lower case.
    slugs: IndexSet<String>,
    /// What a site generator makes of `{#id}` and `(id)=`, or of a heading without them.
    site_ids: Vec<String>,
    repeats: HashMap<String, usize>,
    /// On a site, the page has more than this file shows.
    pub has_includes: bool,
}

impl Anchors {
    pub fn of(document: &str) -> Self {
        let text = &Unindented::of(document).text;
        let mut anchors = Self {
            has_includes: contains_any(text, INCLUDES) || text.starts_with("::: "),
            site_ids: explicit_ids(text).map(str::to_owned).collect(),
            ..Self::default()
        };
        let mut heading: Option<String> = None;
        let mut image_depth = 0;
        for (event, range) in Parser::new_ext(text, EXTENSIONS).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
                Event::End(TagEnd::Heading(_)) => {
                    anchors.add_heading(&heading.take().unwrap_or_default());
                }
                Event::Start(Tag::Image { .. }) => image_depth += 1,
                Event::End(TagEnd::Image) => image_depth -= 1,
                Event::Text(words) | Event::Code(words) if image_depth == 0 => {
                    heading
                        .iter_mut()
                        .for_each(|heading| heading.push_str(&words));
                }
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                    anchors.add_html(&text[range])
                }
                _ => {}
            }
        }
        anchors
    }

    fn add_heading(&mut self, heading: &str) {
        let slug = forge_slug(heading);
        let count = self.repeats.entry(slug.clone()).or_default();
        let suffix = match *count {
            0 => String::new(),
            number => format!("-{number}"),
        };
        *count += 1;
        self.slugs.insert(format!("{slug}{suffix}"));
        let without_attributes = heading.rsplit_once('{').map(|(words, _)| words.to_owned());
        self.site_ids.extend(without_attributes);
    }

    fn add_html(&mut self, html: &str) {
        self.slugs
            .extend(html::ids(html).map(|id| id.to_lowercase()));
        for heading in html::headings(html) {
            self.add_heading(heading.trim());
        }
    }

    pub fn has_on_forge(&self, anchor: &str) -> bool {
        let lower_case = anchor.to_lowercase();
        let slug = lower_case.trim_start_matches("user-content-");
        BUILT_IN.contains(&slug)
            || self.slugs.contains(&slug.replace(EMOJI_MARKS, ""))
            || self.site_ids.iter().any(|id| id == anchor)
    }

    /// Each generator treats punctuation in its own way, and most can be set to another. So only
    /// letters and digits are compared.
    pub fn has_on_site(&self, anchor: &str) -> bool {
        let wanted = letters_of(anchor);
        let mut ids = self.slugs.iter().chain(&self.site_ids);
        self.has_on_forge(anchor) || ids.any(|id| letters_of(id) == wanted)
    }

    pub fn slugs(&self) -> impl Iterator<Item = &str> {
        self.slugs.iter().map(String::as_str)
    }
}

/// The variation selector and the keycap. Whether they are kept differs from forge to forge.
const EMOJI_MARKS: [char; 2] = ['\u{fe0f}', '\u{20e3}'];

fn forge_slug(heading: &str) -> String {
    let is_kept = |&char: &char| {
        let is_part_of_letter = is_combining_mark(char) && !EMOJI_MARKS.contains(&char);
        char.is_alphanumeric() || is_part_of_letter || matches!(char, '-' | '_' | ' ')
    };
    let kept: String = heading.to_lowercase().chars().filter(is_kept).collect();
    kept.replace(' ', "-")
}

/// Most generators spell `é` as `e`, so accents are split off and dropped.
fn letters_of(text: &str) -> String {
    let lower_case = text.to_lowercase();
    lower_case
        .nfkd()
        .filter(|char| char.is_alphanumeric())
        .collect()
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
            assert_eq!(Anchors::of(page).has_on_forge(anchor), expected, "{page} {anchor}");
        }
    }

    #[test]
    fn a_site_may_treat_punctuation_otherwise() {
        let anchors = Anchors::of("(setup)=\n## 1. Q & A\n## Keys { .wide }");
        for (anchor, expected) in [
            ("_1-q-a", true),
            ("setup", true),
            ("keys", true),
            ("q", false),
        ] {
            assert_eq!(anchors.has_on_site(anchor), expected, "{anchor}");
        }
    }
}
