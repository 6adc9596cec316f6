//! The docs' examples run, and their generated pages are current.

use truth_model::code::{Code, Effect};

use crate::support::{Project, REPOSITORY};

pub fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{REPOSITORY}/{name}")).unwrap()
}

/// The fenced code blocks of a page whose info string starts with `opening`.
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
    assert_eq!(
        page(name),
        expected,
        "{name} is out of date: run `make docs`"
    );
}

#[test]
fn every_manifest_in_the_docs_and_every_starter_loads() {
    let pages = std::fs::read_dir(format!("{REPOSITORY}/docs"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let pages = pages
        .filter(|name| name.ends_with(".md") && name != "rules.md")
        .map(|name| format!("docs/{name}"));
    let manifests: Vec<_> = pages
        .chain(["README.md".to_owned()])
        .flat_map(|name| blocks(&page(&name), "toml"))
        .collect();
    assert!(manifests.len() >= 5);
    let starters = std::fs::read_dir(format!("{REPOSITORY}/manifests"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let starters = starters
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "toml")
        })
        .map(|path| std::fs::read_to_string(path).unwrap());
    for manifest in manifests.into_iter().chain(starters) {
        let project = Project::with(&manifest);
        project.copy("examples/ghost-route");
        project.copy("examples/stack");
        for (file, text) in [
            ("truth.toml", &*manifest),
            (".env.example", "A=1"),
            ("AGENTS.md", "`a/b.c`"),
            ("README.md", ""),
            ("routes.txt", "GET /books"),
            ("goss.yaml", "user: {a: {exists: true}}"),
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
        format!(
            "| `{}` | {effect} | {} | {} |\n",
            code.name(),
            code.meaning(),
            code.remedy()
        )
    };
    let head = "# Codes\n\n\
        Made by `make docs` from `engine/model/src/code.rs`. `critical` and `warning` fail a claim, and its \
        `severity` replaces them.\n\n\
        | Code | Effect | Meaning | What to do |\n\
        | --- | --- | --- | --- |\n";
    assert_current(
        "docs/codes.md",
        &(head.to_owned() + &*Code::ALL.iter().map(row).collect::<String>()),
    );
}

#[test]
fn the_reference_for_rules_is_current() {
    let here = std::path::Path::new(REPOSITORY);
    let row = |rule: &truth_rules::bundled::Bundled| {
        let about = truth_rules::reference::About::of(rule.script, here, here).unwrap();
        let parameters: Vec<_> = about
            .parameters
            .iter()
            .map(|parameter| format!("`{parameter}`"))
            .collect();
        format!(
            "| `{}` | {} | {} |\n",
            rule.name,
            about.description,
            parameters.join("<br>")
        )
    };
    let functions = truth_rules::reference::function_table();
    let rules = truth_rules::bundled::ALL
        .iter()
        .map(row)
        .collect::<String>();
    let head = "# Functions and bundled rules\n\n\
        Made by `make docs` from `rules/`. rhai's own functions work too; `?` is any type.";
    let text = format!(
        "{head}\n\n{functions}\n## Bundled rules\n\n| `use` | Claims | `with` |\n| --- | --- | --- |\n{rules}"
    );
    assert_current("docs/rule-functions.md", &text);
    assert_current(
        "rules/truth.d.rhai",
        &Project::new().truth(&["rule", "definitions"]).stdout,
    );
}

#[test]
fn the_page_on_changes_shows_real_output() {
    crate::need!("git");
    let project = Project::new();
    project.write("AGENTS.md", "`src/cart.ts`\n`src/old.ts`\n");
    project.write("src/cart.ts", "cart");
    project.write("src/old.ts", "old");
    project.commit();
    project.git(&["branch", "-M", "main"]);
    project.git(&["rm", "-q", "src/old.ts"]);
    project.commit();
    project.git(&["mv", "src/cart.ts", "src/basket.ts"]);
    project.write("AGENTS.md", "`src/cart.ts`\nSee `src/old.ts`\n");
    let shown = blocks(&page("docs/changes.md"), "text");
    assert!(
        shown[0].contains(
            project
                .truth(&["check", "--since", "main", "-q"])
                .timeless()
        )
    );
    let commit = regex::Regex::new("in [0-9a-f]{7}").unwrap();
    assert!(shown[1].ends_with(&*commit.replace(&project.truth(&["fix"]).stdout, "in 2855d0b")));
    project.write("truth.accepted.toml", &shown[2]);
    project.check(&[]).exits(0).says("accepted");
}

#[test]
fn the_page_on_goss_shows_real_output() {
    let project = Project::new();
    let resources = "file:\n  app.conf:\n    exists: true\n    mode: \"0600\"\ncommand:\n  nginx -t:\n    exit-status: 0\n";
    project.write("goss.yaml", resources);
    project.run("sh", &["-c", "touch app.conf && chmod 644 app.conf"]);
    let run = project.truth(&["check", "--import", "goss.yaml"]);
    assert_eq!(
        blocks(&page("docs/goss.md"), "text")[0].trim_end(),
        run.timeless()
    );
}

#[test]
fn the_readme_shows_a_real_diagnostic() {
    crate::need!("git");
    let project = Project::new();
    let readme = page("README.md");
    project.write("AGENTS.md", "Totals are in `src/cart.ts`.\n");
    project.write("src/cart.ts", "cart");
    project.commit();
    project.change("mkdir src/cart && mv src/cart.ts src/cart");
    let commit = regex::Regex::new("in [0-9a-f]{7}").unwrap();
    assert!(
        blocks(&readme, "text")[0]
            .contains(&*commit.replace(project.truth(&["check"]).timeless(), "in 2855d0b"))
    );
}
