//! The paths, symbols, flags and commands that a Markdown document mentions. Whether a mention is
//! a claim is decided later, because that takes the project's files and history.

mod code_block;
mod commands;
mod drawing;
mod imports;
mod mention;
mod shape;
mod silence;
mod stance;
mod walk;

use truth_model::source_map::SourceFile;
use truth_model::span::Span;

pub use self::imports::at_imports;
pub use self::mention::{Mention, Mentioned, PathForm, Stance};
use self::silence::Silence;
use self::walk::Walk;

/// Returns everything that the document mentions, in the order of the text.
pub fn mentions(source: &SourceFile) -> Vec<Mention> {
    let walk = Walk::over(&source.text);
    let silence = Silence::new(&walk.directives, source);
    let mut mentions = Vec::with_capacity(walk.mentions.len());
    for found in walk.mentions {
        let span = Span::new(found.range.start, found.range.end).shifted(source.base);
        let line = source.locate(span).line;
        mentions.push(Mention {
            is_silenced: silence.covers(&found.text, line),
            text: found.text,
            what: found.what,
            stance: found.stance,
            span,
            line,
        });
    }
    mentions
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
            ("[`a.md`](docs/a.md#top) <https://x.dev/b>", &["docs/a.md"]),
            ("Call `addItem()` on `cart`.", &["addItem()"]),
            ("```sh\n$ make test\nwrote out/a.txt\n```", &["make test"]),
            ("```sh\ncat <<E\nsrc/a.rs\nE\n./run\n```", &["./run"]),
            ("```rust\ninclude!(\"src/a.rs\");\n```", &[]),
        ] {
            let found = mentions_in(text);
            let texts: Vec<_> = found.iter().map(|mention| &mention.text).collect();
            assert_eq!(texts, expected, "{text}");
        }
    }

    #[test]
    fn a_stance_is_inherited_from_what_encloses_a_mention() {
        for (text, expected) in [
            ("## Examples\n### One\n`a.md`", Stance::Example),
            ("## Examples\n## Files\n`a.md`", Stance::Plain),
            ("Removed files:\n\n- `a.md`", Stance::Denied),
            ("~~`a.md`~~", Stance::Denied),
        ] {
            assert_eq!(mentions_in(text)[0].stance, expected, "{text}");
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
