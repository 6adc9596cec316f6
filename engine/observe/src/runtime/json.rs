//! Reading other programs' JSON, in which any field may be missing, and reducing it to what is
//! stored.

use serde_json::Value;
use truth_model::hash;
use truth_syntax::{paths, shell};
use url::Url;

/// The fields of an object. Any other value has none.
pub fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// The items of a list. Any other value has none.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// An object with all the fields but these.
pub fn without(object: &Value, keys: &[&str]) -> Value {
    let others = entries(object).filter(|(key, _)| !keys.contains(&key.as_str()));
    others.map(|(key, field)| (key, field.clone())).collect()
}

/// A hash as a snapshot stores it.
pub fn stored_hash(sha256: &str) -> String {
    format!("sha256:{sha256}")
}

/// The hash of a value as JSON with sorted keys and no white space.
pub fn digest(value: &Value) -> Value {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    stored_hash(&hash::sha256(sorted.to_string().as_bytes())).into()
}

/// The program that an MCP server or a hook runs, or the host that it calls. Arguments, variables,
/// headers and paths are left out, because they may hold secrets.
pub fn program_or_host(definition: &Value) -> Value {
    program(definition).or_else(|| host(definition)).into()
}

fn program(definition: &Value) -> Option<String> {
    let command = definition["command"].as_str()?;
    let first_word = command.split_whitespace().next()?;
    if !first_word.contains('=') {
        return Some(paths::file_name(first_word).to_owned());
    }
    // An assigned value may be quoted and have spaces, so the shell's rules must find its end.
    let commands = shell::parse(command).into_iter();
    let mut words = commands
        .filter(|command| command.nesting.depth == 0)
        .flat_map(|command| command.words);
    let path = words.find(|word| !word.contains('='))?;
    Some(paths::file_name(&path).to_owned())
}

fn host(definition: &Value) -> Option<String> {
    let url = Url::parse(definition["url"].as_str()?).ok()?;
    url.host_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_program_or_the_host_of_a_server_is_kept() {
        let local = json!({ "command": "TOKEN=abc /opt/bin/server --key abc" });
        assert_eq!(program_or_host(&local), "server");
        for value in ["'Bearer abc'", "\"a abc\"", "$(echo abc)"] {
            let hook = json!({ "command": format!("AUTH={value} ./notify.sh") });
            assert_eq!(program_or_host(&hook), "notify.sh", "{value}");
        }
        let remote = json!({ "url": "https://me:abc@mcp.example.com/abc" });
        assert_eq!(program_or_host(&remote), "mcp.example.com");
    }
}
