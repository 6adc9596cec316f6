//! The docs' examples run, and their generated pages are current.

use truth_engine::code::{Code, Effect};

use crate::support::{Project, REPOSITORY};

pub fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{REPOSITORY}/{name}")).unwrap()
}

/// The fenced blocks of a page whose opening line starts so.
pub fn blocks(text: &str, opening: &str) -> Vec<String> {
    let fenced = text.split("```").skip(1).step_by(2);
    fenced
        .filter(|block| block.starts_with(opening))
        .map(|block| block.split_once('\n').unwrap().1.to_owned())
        .collect()
}

/// Compares a generated file with what it should be; `make docs` writes it instead.
pub fn assert_current(name: &str, expected: &str) {
    if std::env::var_os("WRITE_DOCS").is_some() {
        std::fs::write(format!("{REPOSITORY}/{name}"), expected).unwrap();
    }
    assert_eq!(page(name), expected, "{name} is out of date: run `make docs`");
}

#[test]
fn every_manifest_in_the_docs_loads() {
    let pages = std::fs::read_dir(format!("{REPOSITORY}/docs"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let pages = pages.filter(|name| name.ends_with(".md") && name != "rules.md").map(|name| format!("docs/{name}"));
    let manifests: Vec<_> =
        pages.chain(["README.md".to_owned()]).flat_map(|name| blocks(&page(&name), "toml")).collect();
    assert!(manifests.len() >= 5);
    for manifest in manifests {
        let project = Project::with(&manifest);
        project.copy("examples/ghost-route");
        project.copy("examples/stack");
        for (file, text) in [
            ("truth.toml", &*manifest),
            (".env.example", "A=1"),
            ("AGENTS.md", "`a/b.c`"),
            ("services/api/truth.toml", ""),
        ] {
            project.write(file, text);
        }
        assert_eq!(
            project.check(&["--skip", "*"]).json()["problems"][0]["message"],
            "nothing was checked: every claim is skipped",
            "{manifest}"
        );
    }
}

#[test]
fn the_list_of_codes_is_current() {
    let row = |code: &Code| {
        let effect = match code.effect() {
            Effect::Drift(severity) => severity.name(),
            Effect::Undecided => "unknown",
            Effect::Error => "error",
            Effect::Remark => "note",
        };
        format!("| `{}` | {effect} | {} |\n", code.name(), code.meaning())
    };
    let head = "# Codes\n\nMade by `make docs` from `engine/src/code.rs`. `critical` and `warning` fail a claim, and its `severity` replaces them.\n\n| Code | Effect | Meaning |\n| --- | --- | --- |\n";
    assert_current("docs/codes.md", &(head.to_owned() + &*Code::ALL.iter().map(row).collect::<String>()));
}
