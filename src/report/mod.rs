//! The formats of a report. They read the finished report and its source map, and nothing else.

mod diagnostic;
mod human;

pub use self::human::Human;

/// A character that a terminal would act on, or that would reorder the text around it.
fn is_active(char: char) -> bool {
    char.is_control() || matches!(char, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text from a manifest, a document or a server, as one line that neither a terminal nor a CI runner obeys.
pub fn plain(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for char in text.chars() {
        if is_active(char) { line.extend(char.escape_default()) } else { line.push(char) }
    }
    if line.trim_start().starts_with("::") {
        line.insert(0, '\\');
    }
    if line.contains("##") { line.replace("##[", "#_[").replace("##vso[", "#_vso[") } else { line }
}

pub fn json(value: &impl serde::Serialize) -> String {
    let text = serde_json::to_string_pretty(value).expect("reports have only string keys");
    // JSON must escape only the first 32 characters; these others can only stand inside a string.
    let escape = |char: char| format!("\\u{:04x}", u32::from(char));
    let needs_escape = |char: char| char >= '\x7f' && is_active(char);
    let text = match text.contains(needs_escape) {
        true => text.chars().map(|char| if needs_escape(char) { escape(char) } else { char.to_string() }).collect(),
        false => text,
    };
    text.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[") + "\n"
}
