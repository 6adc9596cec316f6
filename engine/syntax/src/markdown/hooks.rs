//! What an agent's settings mention: the scripts of hooks and MCP servers, and prompts in Markdown.

use std::path::PathBuf;

use truth_model::source_map::SourceFile;
use truth_model::span::Span;

use super::mention::{Mention, Mentioned, PathForm, Start};
use super::{front_matter, mentions_within, shape};
use crate::document::{Node, Syntax};
use crate::paths::has_file_extension;
use crate::shell::{self, Runs, names};
use crate::tasks::Invocation;

const COMMAND_KEYS: [&str; 2] = ["command", "bash"];
/// Claude Code runs these to get its credentials and headers.
const HELPER_KEYS: [&str; 6] = [
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "headersHelper",
    "otelHeadersHelper",
];
const PROMPT_KEYS: [&str; 2] = ["developer_instructions", "prompt"];
/// Hooks write this where their agent has no variable for the project.
const GIT_ROOT: &str = "$(git rev-parse --show-toplevel)";
/// A line with one of these looks whether its script is there before it runs it.
const TESTS: [&str; 3] = ["[", "[[", "test"];
/// How many shells inside one another are followed.
const MAX_SHELL_DEPTH: usize = 3;

pub fn mentions_in_settings(root: &Node, source: &SourceFile) -> Vec<Mention> {
    let mut mentions = Vec::new();
    add_scripts(root, source, &mut mentions);
    for prompt in PROMPT_KEYS.iter().filter_map(|key| root.get(key)) {
        let mut part = source.range(Span::new(prompt.value_start, prompt.span.end));
        let quoted = &source.text[part.clone()];
        part.start += quoted.len() - quoted.trim_start_matches(['"', '\'']).len();
        mentions.extend(mentions_within(source, part, Vec::new()));
    }
    mentions
}

/// The scripts that `hooks` in the front matter of a skill or a subagent run.
pub fn mentions_in_front_matter(source: &SourceFile) -> Vec<Mention> {
    let mut mentions = Vec::new();
    let place = front_matter::body(&source.text);
    let keys = &source.text[place.clone()];
    // Front matter that is not YAML has no hooks for its agent either.
    if keys.contains("hooks:")
        && let Ok(root) = Syntax::Yaml.parse(keys, source.base + place.start)
        && let Some(hooks) = root.get("hooks")
    {
        add_scripts(hooks, source, &mut mentions);
    }
    mentions
}

fn add_scripts(node: &Node, source: &SourceFile, mentions: &mut Vec<Mention>) {
    let switch = |key| node.get(key).and_then(Node::as_bool);
    if switch("disabled") == Some(true) || switch("enabled") == Some(false) {
        return;
    }
    let main = COMMAND_KEYS.iter().find_map(|key| node.get(key));
    for command in main
        .into_iter()
        .chain(HELPER_KEYS.iter().filter_map(|key| node.get(key)))
    {
        let mut folder = PathBuf::from(node.get("cwd").and_then(Node::as_str).unwrap_or_default());
        let line = command.as_str().unwrap_or_default();
        let arguments = node.items_of("args").filter_map(Node::as_str);
        let words: Vec<&str> = std::iter::once(line).chain(arguments).collect();
        let found = if words.len() > 1 {
            in_command(&words, &mut folder, 0)
        } else {
            in_line(line, &mut folder, 0)
        };
        let places: Vec<_> = std::iter::once(command)
            .chain(node.items_of("args"))
            .collect();
        mentions.extend(
            found
                .into_iter()
                .map(|(text, what)| locate(text, what, &places, source)),
        );
    }
    for child in node.children() {
        add_scripts(child, source, mentions);
    }
}

fn in_line(line: &str, folder: &mut PathBuf, depth: usize) -> Vec<(String, Mentioned)> {
    let commands = shell::in_document(&line.replace(GIT_ROOT, "$CLAUDE_PROJECT_DIR"));
    let is_test = |words: &Vec<String>| {
        words
            .iter()
            .take(2)
            .any(|word| TESTS.contains(&word.as_str()))
    };
    if depth > MAX_SHELL_DEPTH || commands.iter().any(is_test) {
        return Vec::new();
    }
    let in_one = |words: &Vec<String>| {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        in_command(&words, folder, depth)
    };
    commands.iter().flat_map(in_one).collect()
}

fn in_command(words: &[&str], folder: &mut PathBuf, depth: usize) -> Vec<(String, Mentioned)> {
    let script = match shell::unwrap(words).runs {
        Runs::Nothing | Runs::Input => None,
        Runs::Line(line) => return in_line(line, folder, depth + 1),
        Runs::Program("cd", [destination]) => {
            folder.push(destination);
            None
        }
        Runs::Script(script, _) => Some(script),
        Runs::Program(program, arguments) => script_of(program, arguments),
    };
    // These start from where the agent works, as a path without them does.
    let written = format!("{}/", folder.display());
    let folder = match Start::split(&written) {
        Some((Start::Project, below)) => PathBuf::from(below),
        _ => folder.clone(),
    };
    let is_elsewhere = folder.is_absolute()
        || folder.to_string_lossy().contains(['$', '~'])
        || words
            .iter()
            .any(|word| matches!(*word, "--directory" | "--cwd"));
    let is_known = |script: &&str| {
        Start::split(script).is_some() || !(is_elsewhere || script.starts_with('/'))
    };
    if let Some(script) = script.filter(is_known) {
        let form = PathForm::Hook {
            must_be_executable: words.first() == Some(&script),
        };
        // A hook's script keeps its form behind the project's variable, as it starts there anyway.
        let what = match Start::split(script) {
            Some((Start::Project, path)) => Some(Mentioned::path(path, form)),
            _ => shape::path_mention(script, form).map(|what| what.after_cd(folder.clone())),
        };
        if let Some(what) = what {
            return vec![(script.to_owned(), what)];
        }
    }
    let words: Vec<String> = words.iter().map(|word| (*word).to_owned()).collect();
    let task = Invocation::of(&words, &folder).filter(|_| !is_elsewhere);
    let named = |task: Invocation| (task.names.join(" "), Mentioned::Command(task));
    task.map(named).into_iter().collect()
}

/// The script that an interpreter is given, or else the program if it is written as a path.
fn script_of<'w>(program: &'w str, arguments: &[&'w str]) -> Option<&'w str> {
    let script_names = names::of_script(&[&[program], arguments].concat());
    let is_script = |word: &&str| {
        let path = word.trim_start_matches("./");
        has_file_extension(word) && script_names.iter().any(|name| name == path)
    };
    let is_path = program.starts_with(['.', '$']) || has_file_extension(program);
    let given = arguments.iter().copied().find(is_script);
    given.or(is_path.then_some(program))
}

/// Finds the mention in the first of the values that has it.
fn locate(text: String, what: Mentioned, values: &[&Node], source: &SourceFile) -> Mention {
    let needle = match &what {
        Mentioned::Path { path, .. } => path,
        _ => &text,
    };
    let inside = |value: &&Node| {
        let start = value.span.start + source.text[source.range(value.span)].find(needle)?;
        Some(Span::new(start, start + needle.len()))
    };
    let span = values.iter().find_map(inside).unwrap_or(values[0].span);
    Mention::plain(&needle.clone(), what, source.range(span)).in_source(source)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use truth_model::source_map::{Quote, SourceMap};

    use super::*;

    #[test]
    #[rustfmt::skip]
    fn only_the_script_that_is_run_is_mentioned() {
        for (entry, expected) in [
            (json!({ "command": "\"$CLAUDE_PROJECT_DIR\"/hooks/a.sh --log out/a.txt" }), &["hooks/a.sh"][..]),
            (json!({ "command": "python3 \"$(git rev-parse --show-toplevel)/a.py\"" }), &["a.py"]),
            (json!({ "command": "uv run hooks/a.py && npm run lint" }), &["hooks/a.py", "lint"]),
            (json!({ "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/a.js", "b.json"] }), &["a.js"]),
            (json!({ "command": "bash", "args": ["-c", "./a.sh"] }), &["./a.sh"]),
            (json!({ "bash": "./a.sh" }), &["./a.sh"]),
            (json!({ "command": "npx", "args": ["-y", "@acme/server", "./data"] }), &[]),
            (json!({ "command": "docker", "args": ["run", "acme/server", "node", "a.js"] }), &[]),
            (json!({ "command": "uv", "args": ["run", "--directory", "/srv", "a.py"] }), &[]),
            (json!({ "command": "/opt/a.sh" }), &[]),
            (json!({ "command": "[ -x ./a.sh ] && ./a.sh" }), &[]),
            (json!({ "command": "./a.sh", "disabled": true }), &[]),
        ] {
            let mut sources = SourceMap::default();
            let source = sources.add("a.json".to_owned(), json!({ "a": [entry] }).to_string(), Quote::Data);
            let root = Syntax::Json.parse(&source.text, source.base).unwrap();
            let found = mentions_in_settings(&root, source);
            let texts: Vec<_> = found.iter().map(|mention| &source.text[source.range(mention.span)]).collect();
            assert_eq!(texts, expected, "{entry}");
        }
    }
}
