//! The addresses and the ids in a piece of HTML.

use html5gum::{Token, Tokenizer};

/// The value of each `src`, `href` and `poster`, and each address in a `srcset`.
pub fn addresses(html: &str) -> Vec<String> {
    let mut addresses = Vec::new();
    for (tag, name, value) in attributes(html) {
        // These are in documents as examples, and no forge renders them.
        if matches!(tag.as_str(), "script" | "link") {
            continue;
        }
        match name.as_str() {
            "src" | "href" | "poster" => addresses.push(value.trim().to_owned()),
            "srcset" if !value.contains("data:") => {
                let candidates = value.split(',');
                let urls = candidates.filter_map(|candidate| candidate.split_whitespace().next());
                addresses.extend(urls.map(str::to_owned));
            }
            _ => {}
        }
    }
    addresses
}

/// The value of each `id` and `name`.
pub fn ids(html: &str) -> impl Iterator<Item = String> {
    let is_id = |name: &str| matches!(name, "id" | "name");
    attributes(html).filter_map(move |(_, name, value)| is_id(&name).then_some(value))
}

/// The value of each `title`, as in Mintlify's `<Accordion title="Limits">`.
pub fn titles(html: &str) -> impl Iterator<Item = String> {
    attributes(html).filter_map(|(_, name, value)| (name == "title").then_some(value))
}

/// The text of each `<h1>` to `<h6>`.
pub fn headings(html: &str) -> Vec<String> {
    let is_heading = |name: &[u8]| matches!(name, [b'h', b'1'..=b'6']);
    let mut headings = Vec::new();
    let mut open = None;
    for token in Tokenizer::new(html).flatten() {
        match (token, &mut open) {
            (Token::StartTag(tag), _) if is_heading(&tag.name) => open = Some(String::new()),
            (Token::EndTag(tag), _) if is_heading(&tag.name) => headings.extend(open.take()),
            (Token::String(text), Some(heading)) => heading.push_str(&text_of(&text)),
            _ => {}
        }
    }
    headings
}

/// Each attribute's tag, name and value.
fn attributes(html: &str) -> impl Iterator<Item = (String, String, String)> {
    let tags = Tokenizer::new(html)
        .flatten()
        .filter_map(|token| match token {
            Token::StartTag(tag) => Some(tag),
            _ => None,
        });
    tags.flat_map(|tag| {
        let tag_name = text_of(&tag.name);
        let attributes = tag.attributes.into_iter();
        attributes.map(move |(name, value)| (tag_name.clone(), text_of(&name), text_of(&value)))
    })
}

fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
