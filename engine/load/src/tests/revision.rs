//! A whole run gives the same report on a git revision as it gave on the disk at that time.
#![allow(
    clippy::disallowed_methods,
    reason = "the test makes a real repository"
)]

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use truth_model::hash;
use truth_observe::workspace::Workspace;

use crate::{Manifest, Options, Run, Selection};

const NOTES: &str =
    "Start in `src/main.rs` at `parse_args()`. Run `make test`. See `src/old.rs`.\n";

fn git(folder: &Path, arguments: &[&str]) {
    let output = Command::new("git")
        .args(["-c", "user.name=test", "-c", "user.email=test@example.test"])
        .args(arguments)
        .current_dir(folder)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .output()
        .expect("this test needs git");
    assert!(output.status.success(), "{output:?}");
}

fn commit(folder: &Path) {
    git(folder, &["add", "--all"]);
    git(folder, &["commit", "--message", "Change the files"]);
}

fn static_report(workspace: Workspace, folder: &Path) -> Value {
    let options = Options {
        workspace,
        directory: folder.to_owned(),
        ..Options::default()
    };
    let manifest = Manifest::load(&options, &truth_checks::kinds()).unwrap();
    let run = Run {
        selection: Selection {
            static_only: true,
            ..Selection::default()
        },
        ..Run::default()
    };
    serde_json::to_value(run.check(&manifest, &|_| {})).unwrap()
}

fn statuses(report: &Value) -> Vec<String> {
    let describe = |claim: &Value| {
        format!(
            "{} {}",
            claim["status"].as_str().unwrap(),
            claim["id"].as_str().unwrap()
        )
    };
    report["claims"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

#[test]
fn a_revision_is_judged_as_the_disk_was_when_it_was_committed() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let write = |name: &str, text: &str| fs::write(folder.join(name), text).unwrap();
    git(folder, &["init"]);
    fs::create_dir(folder.join("src")).unwrap();
    let pin = hash::sha256(NOTES.as_bytes());
    write(
        "truth.toml",
        &format!(
            "process.api = {{}}\ninstruction.'AGENTS.md' = '{pin}'\nimport.'AGENTS.md' = {{}}\n"
        ),
    );
    write("AGENTS.md", NOTES);
    write("Makefile", "test:\n\ttrue\n");
    write("src/main.rs", "fn parse_args() {}\n");
    write("src/old.rs", "// Old.\n");
    commit(folder);
    fs::remove_file(folder.join("src/old.rs")).unwrap();
    commit(folder);
    let at_that_time = static_report(Workspace::disk(), folder);

    write("truth.toml", "broken");
    write("AGENTS.md", "Nothing.\n");
    write("src/old.rs", "// Back again.\n");
    fs::remove_file(folder.join("src/main.rs")).unwrap();
    fs::remove_file(folder.join("Makefile")).unwrap();
    commit(folder);
    let at_revision = static_report(Workspace::at_revision(folder, "HEAD~1").unwrap(), folder);

    assert_eq!(
        statuses(&at_revision),
        [
            "skip process.api",
            "pass instruction.AGENTS.md",
            "pass memory.src/main.rs",
            "pass memory.parse_args()",
            "pass memory.make test",
            "fail memory.src/old.rs",
        ]
    );
    assert_eq!(at_revision, at_that_time);
}
