//! Dotenv files, against `node --env-file`, python-dotenv and Compose.

use serde_json::Value;
use truth_syntax::dotenv::{Dotenv, Loader};

use super::{pick, random};
use crate::need;
use crate::support::Project;

const HEADS: &[&str] = &["NAME=", "NAME=", "NAME = ", "export NAME=", "  NAME="];
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "two words", "#", " # note", "=", "é", "$", "$BASE", "$2b", "$$", ":", "/", "{", "\\n",
    "\\t", "\\d", "\\\\x",
];

/// The loaders that know a syntax are compared on it.
fn own_pieces(loader: Loader) -> &'static [&'static str] {
    match loader {
        Loader::Node => &[],
        Loader::Python => &["${BASE}", "${NONE}", "${NONE:-d}", "\\\"", "\\'"],
        Loader::Compose => &[
            "${BASE}",
            "${NONE}",
            "${NONE-d}",
            "${BASE:+x}",
            "${NONE:-${BASE}}",
            "\\\"",
            "\\$BASE",
        ],
    }
}

fn generate(loader: Loader) -> String {
    let mut random = random();
    let pieces = [PIECES, own_pieces(loader)].concat();
    let mut text = "BASE=base\n\n# a comment\nMULTI=\"one\ntwo=2\"\nEMPTY=\n".to_owned();
    for number in 0..400 {
        let value: String = (0..random.usize(1..4))
            .map(|_| pick(&mut random, &pieces))
            .collect();
        // `${` starts a variable, and these would be broken ones.
        if value.contains("${") && !value.contains('}') || value.contains("$${") {
            continue;
        }
        let head = pick(&mut random, HEADS).replace("NAME", &format!("V{number}"));
        let quote = pick(&mut random, &["", "", "\"", "'", "`"]);
        let end = pick(&mut random, &["", "", " ", " # note", "\r"]);
        text.push_str(&format!("{head}{quote}{value}{quote}{end}\n"));
    }
    // Last, because Node 20 takes a line without `=` for the start of the next name.
    text + "COLON: x\n"
}

/// `real` has all that the real loader set, and may have more.
fn assert_agrees(loader: Loader, text: &str, real: &Value) {
    let dotenv = Dotenv::parse(text);
    let ours = loader.load(&dotenv, |_| None);
    assert!(dotenv.assignments.len() > 300);
    for assignment in &dotenv.assignments {
        let name = &assignment.name;
        let line = text.lines().nth(assignment.line - 1).unwrap();
        assert_eq!(
            ours.get(name).map(|value| value.expose()),
            real[name].as_str(),
            "{line}"
        );
    }
}

#[test]
fn values_are_those_that_node_loads() {
    need!("node");
    let project = Project::new();
    let text = generate(Loader::Node);
    project.write(".env", &text);
    let real = project.run(
        "node",
        &["--env-file=.env", "-p", "JSON.stringify(process.env)"],
    );
    assert_agrees(Loader::Node, &text, &real.json());
}

#[test]
fn values_are_those_that_python_dotenv_loads() {
    need!("dotenv");
    let project = Project::new();
    let text = generate(Loader::Python);
    project.write(".env", &text);
    let real = project.run("dotenv", &["list", "--format=json"]);
    assert_agrees(Loader::Python, &text, &real.json());
}

#[test]
fn values_are_those_that_compose_loads() {
    need!("docker-compose");
    let project = Project::new();
    let text = generate(Loader::Compose);
    project.write(".env", &text);
    project.write(
        "compose.yaml",
        "services: { app: { image: app, env_file: .env } }",
    );
    let config = project.run("docker-compose", &["config", "--format=json"]);
    // It prints each `$` doubled, so that its output can be read again.
    let real: Value = serde_json::from_str(&config.exits(0).stdout.replace("$$", "$")).unwrap();
    assert_agrees(
        Loader::Compose,
        &text,
        &real["services"]["app"]["environment"],
    );
}
