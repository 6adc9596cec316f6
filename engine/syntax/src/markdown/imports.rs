//! The `@path` imports of Claude Code's memory files.

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

use super::shape::TRAILING_PUNCTUATION;

/// Returns the path of each `@path` outside code.
pub fn at_imports(text: &str) -> Vec<String> {
    let mut imports = Vec::new();
    let mut is_in_code = false;
    for event in TextMergeStream::new(Parser::new(text)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(prose) if !is_in_code => {
                imports.extend(prose.split_whitespace().filter_map(imported_path));
            }
            _ => {}
        }
    }
    imports
}

fn imported_path(word: &str) -> Option<String> {
    let path = word.strip_prefix('@')?;
    Some(path.trim_end_matches(TRAILING_PUNCTUATION).to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn code_and_mail_addresses_are_not_imports() {
        let text = "See @docs/my_notes.md, `@a.md` or me@b.md.\n\n```\n@c.md\n```\n";
        assert_eq!(super::at_imports(text), ["docs/my_notes.md"]);
    }
}
