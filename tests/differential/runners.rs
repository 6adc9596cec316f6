//! Commands, against poe, Task, mise, cargo, Composer and Deno.

use std::os::unix::fs::PermissionsExt;

use super::tasks::{assert_agrees, owned};
use crate::need;
use crate::support::Project;

/// The runners are told to stay off the network.
const SETTINGS: [(&str, &str); 6] = [
    ("MISE_OFFLINE", "1"),
    ("MISE_YES", "1"),
    ("MISE_TRUSTED_CONFIG_PATHS", "/"),
    ("COMPOSER_DISABLE_NETWORK", "1"),
    ("COMPOSER_ALLOW_SUPERUSER", "1"),
    ("DENO_NO_UPDATE_CHECK", "1"),
];

/// Returns the commands that were left undecided.
fn undecided(files: &[(&str, &str)], commands: &[&str]) -> Vec<String> {
    let mut project = Project::new();
    for (name, value) in SETTINGS {
        project.set(name, value);
    }
    let toolchain = std::path::Path::new(env!("CARGO")).parent().unwrap();
    let search_path = crate::support::search_path();
    project.set("PATH", &format!("{}:{search_path}", toolchain.display()));
    for (name, text) in files {
        let path = project.write(name, text.replace("RUN", "echo it-ran"));
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    assert_agrees(&project, &owned(commands), "")
}

#[test]
fn tasks_are_those_that_poe_runs() {
    need!("poe");
    let settings = "[tool.poe]\ninclude = ['more.toml']\nexecutor = {type = 'simple'}\n\
        [tool.poe.tasks]\nlint = 'RUN'\n[tool.poe.tasks.'docs:build']\ncmd = 'RUN'\n";
    let files = [
        ("pyproject.toml", settings),
        ("more.toml", "[tool.poe.tasks]\nextra = 'RUN'\n"),
        ("web/poe_tasks.yaml", "tasks:\n  serve: RUN\n"),
        ("src/a.py", ""),
    ];
    let commands = [
        "poe lint",
        "poe docs:build",
        "poe extra",
        "poe gone",
        "poe -q lint gone",
        "poe serve",
        "poe -C web serve",
        "poe -C web lint",
        "cd src && poe lint",
    ];
    assert_eq!(undecided(&files, &commands), [""; 0]);
}

#[test]
fn tasks_are_those_that_task_runs() {
    need!("task");
    let top = "version: '3'\n\
        includes:\n  docs: {taskfile: ./docs, aliases: [d]}\n  flat: {taskfile: flat.yml, flatten: true}\n\
        tasks:\n  build: {cmds: [RUN], aliases: [b]}\n  'start:*': RUN\n";
    let files = [
        ("Taskfile.yml", top),
        (
            "docs/Taskfile.yaml",
            "version: '3'\ntasks:\n  default: RUN\n  serve: RUN\n",
        ),
        ("flat.yml", "version: '3'\ntasks:\n  lint: RUN\n"),
    ];
    let commands = [
        "task build",
        "task b",
        "task gone",
        "task docs",
        "task docs:serve",
        "task d:serve",
        "task docs:gone",
        "task serve",
        "task -d docs serve",
        "task lint",
        "task flat:lint",
        "task build V=1 lint",
        "task build gone",
        "task build -- gone",
        "task start:web",
    ];
    assert_eq!(undecided(&files, &commands), ["task start:web"]);
}

#[test]
fn tasks_are_those_that_mise_runs() {
    need!("mise");
    let files = [
        (
            "mise.toml",
            "[tasks]\nlint = 'RUN'\n[tasks.build]\nrun = 'RUN'\nalias = 'b'\n",
        ),
        ("web/.mise.toml", "[tasks]\nserve = 'RUN'\n"),
        (
            "mise-tasks/db/reset.sh",
            "#!/bin/sh\n#MISE alias=\"wipe\"\nRUN\n",
        ),
    ];
    let commands = [
        "mise run lint",
        "mise r b",
        "mise run gone",
        "mise run db:reset",
        "mise run wipe",
        "mise run db:gone",
        "mise run serve",
        "mise run -C web serve",
        "cd web && mise run lint",
        "mise lint",
    ];
    assert_eq!(undecided(&files, &commands), [""; 0]);
}

#[test]
fn aliases_are_those_that_cargo_runs() {
    let files = [
        (
            ".cargo/config.toml",
            "[alias]\nci = 'locate-project --manifest-path it-ran/Cargo.toml'\n",
        ),
        ("it-ran/Cargo.toml", "[workspace]\n"),
    ];
    // Any other word may be a program that is installed somewhere else.
    assert_eq!(
        undecided(&files, &["cargo ci", "cargo -q ci", "cargo gone"]),
        ["cargo gone"]
    );
}

#[test]
fn scripts_are_those_that_composer_runs() {
    need!("composer");
    let settings = r#"{"scripts": {"lint": "RUN", "test:unit": ["RUN"]}}"#;
    let commands = [
        "composer lint",
        "composer run lint",
        "composer run-script test:unit",
        "composer run gone",
        "composer -d web run serve",
        "composer run serve",
    ];
    let files = [
        ("composer.json", settings),
        ("web/composer.json", r#"{"scripts": {"serve": "RUN"}}"#),
    ];
    assert_eq!(undecided(&files, &commands), [""; 0]);
}

#[test]
fn tasks_are_those_that_deno_runs() {
    need!("deno");
    let files = [
        (
            "deno.jsonc",
            "// Tasks.\n{\"tasks\": {\"dev\": \"RUN\", \"build\": {\"command\": \"RUN\"},}}",
        ),
        ("package.json", r#"{"scripts": {"lint": "RUN"}}"#),
        ("src/a.ts", ""),
    ];
    let commands = [
        "deno task dev",
        "deno task -q build",
        "deno task lint",
        "deno task gone",
        "cd src && deno task dev",
    ];
    assert_eq!(undecided(&files, &commands), [""; 0]);
}
