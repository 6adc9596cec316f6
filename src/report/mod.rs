//! The formats of a report. They read the finished report and its source map, and nothing else.

mod diagnostic;
mod human;

pub use self::human::Human;
use truth::is_active;
pub use truth::plain;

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
