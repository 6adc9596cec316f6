//! The paths, symbols, flags and commands that a Markdown document mentions. Whether a mention is
//! a claim is decided later, because that takes the project's files and history.

mod anchors;
mod code_block;
mod commands;
mod drawing;
pub mod front_matter;
mod generated;
mod hooks;
mod html;
mod imports;
mod includes;
mod indentation;
mod inline;
mod interface;
mod links;
mod mention;
mod shape;
mod silence;
mod slug;
mod versions;
mod walk;
mod wording;

use std::ops::Range;
use std::sync::Arc;

use truth_model::source_map::SourceFile;
use truth_model::span::Span;

pub use self::anchors::{Anchors, explicit_ids, keeps_anchors};
pub use self::generated::{generated_parts, starts_with_notice};
pub use self::hooks::{mentions_in_front_matter, mentions_in_settings};
pub use self::imports::{AtImport, at_imports, written_imports};
use self::indentation::Unindented;
pub use self::mention::{
    ForgeUrl, Interface, List, Mention, Mentioned, Part, PathForm, PatternRules, Start, Stated,
    Wording,
};
use self::silence::Silence;
pub use self::slug::SlugStyle;
use self::walk::Walk;
pub use self::wording::is_about_development;

/// Returns everything that the document mentions, in the order of the text.
pub fn mentions(source: &SourceFile) -> Vec<Mention> {
    let mut mentions = hooks::mentions_in_front_matter(source);
    mentions.extend(mentions_within(source, 0..source.text.len(), Vec::new()));
    mentions
}

/// As `mentions`, and first the globs under this key, which say when the rule applies.
pub fn mentions_in_rule(source: &SourceFile, glob_key: &str) -> Vec<Mention> {
    let text = &source.text;
    let mut places = front_matter::rule_globs(text, glob_key);
    places.retain(|place| !text[place.clone()].starts_with('!'));
    let all: Arc<[String]> = places
        .iter()
        .map(|place| text[place.clone()].to_owned())
        .collect();
    let globs = places.into_iter().zip(all.iter()).map(|(range, pattern)| {
        let what = Mentioned::Glob {
            pattern: pattern.clone(),
            all: all.clone(),
        };
        Mention::plain(pattern, what, range)
    });
    mentions_within(source, 0..text.len(), globs.collect())
}

/// Reads the Markdown in a part of the source, and adds what it mentions to those that are given.
fn mentions_within(source: &SourceFile, part: Range<usize>, given: Vec<Mention>) -> Vec<Mention> {
    let markdown = Unindented::without_tags(&source.text[part.clone()]);
    let in_source = |offset| part.start + markdown.original(offset);
    let mut walk = Walk::over(&markdown.text);
    for directive in &mut walk.directives {
        directive.offset = in_source(directive.offset);
    }
    let walked = walk.mentions.into_iter().map(|found| Mention {
        span: Span::new(in_source(found.span.start), in_source(found.span.end)),
        ..found
    });
    let silence = Silence::new(&walk.directives, source);
    let place = |found: Mention| {
        let found = found.in_source(source);
        Mention {
            is_silenced: silence.covers(&found.text, found.line),
            ..found
        }
    };
    given.into_iter().chain(walked).map(place).collect()
}

#[cfg(test)]
mod tests {
    use truth_model::source_map::{Quote, SourceMap};

    use super::*;

    fn mentions_in(text: &str) -> Vec<Mention> {
        let mut sources = SourceMap::default();
        mentions(sources.add("A.md".to_owned(), text.to_owned(), Quote::Prose))
    }

    #[test]
    fn mentions_are_found_in_prose_links_and_code() {
        for (text, expected) in [
            ("Read src/a.rs (or @b.md).", &["src/a.rs", "b.md"][..]),
            ("[`a.md`](docs/a.md) <https://x.dev/b>", &["docs/a.md"]),
            ("[`src/a.rs`](b.md#c)", &["b.md", "b.md#c", "src/a.rs"]),
            (
                "<p>\n<img\n src=\"a.png\" srcset=\"b.png 2x\"></p>",
                &["a.png", "b.png"],
            ),
            ("<!-- <img src=\"a.png\"> -->", &[]),
            ("!!! note\n\n    See [it](a.md).", &["a.md"]),
            ("### a/b.rs and SPEC.md, on Node.js", &["a/b.rs", "SPEC.md"]),
            (
                "Set `API_KEY=abc`.\n```env\nAPI_URL=x\n```",
                &["API_KEY", "API_URL"],
            ),
            ("Call `addItem()` on `cart`.", &["addItem()"]),
            ("```sh\n$ make test\nwrote out/a.txt\n```", &["make test"]),
            ("```sh\ncat <<E\nsrc/a.rs\nE\n./run\n```", &["./run"]),
            (
                "import A from './a.png?url'\nimport B from 'b'",
                &["./a.png"],
            ),
            (
                "```rust\ninclude!(\"src/a.rs\"); // src/b.rs\n```",
                &["src/a.rs"],
            ),
        ] {
            let found = mentions_in(text);
            let texts: Vec<_> = found
                .iter()
                .filter(|mention| !matches!(mention.what, Mentioned::Interface { .. }))
                .map(|mention| &mention.text)
                .collect();
            assert_eq!(texts, expected, "{text}");
        }
    }

    #[test]
    fn text_in_a_component_is_read_alike_however_it_is_indented() {
        let text =
            "See [a](/a) and `b.md`.\n\n- `make c`\n\n```sh\ncat d.md\n</Step>\n```\n\nRead e/f.rs";
        let describe = |text: &str| {
            Vec::from_iter(
                mentions_in(text)
                    .iter()
                    .map(|mention| format!("{:?}", mention.what)),
            )
        };
        for indent in ["", "  ", "    ", "\t", "            "] {
            for gap in ["\n", "\n\n"] {
                let inside = text.replace('\n', &format!("\n{indent}"));
                let page = format!(
                    "<Steps>\n{indent}<Step title=\"One\">{gap}{indent}{inside}{gap}{indent}</Step>\n</Steps>"
                );
                assert_eq!(describe(&page), describe(text), "{page}");
                assert!(
                    mentions_in(&page).iter().all(|mention| page
                        .lines()
                        .nth(mention.line - 1)
                        .unwrap()
                        .contains(&mention.text)),
                    "{page}"
                );
            }
        }
    }

    #[test]
    fn a_wording_is_inherited_from_what_encloses_a_mention() {
        for (text, expected) in [
            ("## Examples\n### One\n`a.md`", Wording::Tentative),
            ("## Examples\n## Files\n`a.md`", Wording::Plain),
            ("Removed files:\n\n- `a.md`", Wording::Old),
            ("## Removed files\n\n- `a.md`", Wording::Negated),
            ("|Old name|Name|\n|-|-|\n|`a.md`||", Wording::Old),
            ("|Old name|Name|\n|-|-|\n||`a.md`|", Wording::Plain),
            ("~~`a.md`~~", Wording::Gone),
        ] {
            assert_eq!(mentions_in(text)[0].wording, expected, "{text}");
        }
    }

    #[test]
    fn a_comment_silences_only_what_it_covers() {
        for text in [
            "`a.md` <!-- truth: ignore -->\n`b.md`",
            "<!-- truth: ignore -->\n\n```sh\n\ncat a.md\n```\n`b.md`",
            "<!-- truth: ignore a.* -->\n\n`a.md` `b.md`",
            "<!-- truth: off -->\n\n`a.md`\n\n<!-- truth: on -->\n\n`b.md`",
        ] {
            let found = mentions_in(text);
            let silenced: Vec<_> = found.iter().map(|mention| mention.is_silenced).collect();
            assert_eq!(silenced, [true, false], "{text}");
        }
    }
}
