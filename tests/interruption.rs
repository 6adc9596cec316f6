//! Ctrl-C and `kill -9` in the middle of a command. strace sends the signal at an exact system call.
#![cfg(target_os = "linux")]

use std::os::unix::process::ExitStatusExt;

use crate::need;
use crate::support::{Project, TRUTH, eventually, succeeds, unique};

/// The steps of a write: the bytes, the flush to disk, and the move into place.
const STEPS: [&str; 3] = ["write", "fsync", "/^rename"];

/// Interrupts the command at each step of its write, and gives what the file then holds.
fn interrupted(project: &Project, arguments: &[&str], file: &str) -> Vec<Option<String>> {
    let path = project.root.join(file);
    let before = std::fs::read(&path).ok();
    let interrupt = |(step, signal): (&str, i32)| {
        match &before {
            Some(bytes) => std::fs::write(&path, bytes).unwrap(),
            None => drop(std::fs::remove_file(&path)),
        }
        let injection = format!("inject={step}:signal={signal}:when=1");
        // Tests that a shell started in the background inherit an ignored SIGINT.
        let strace = ["--default-signal=INT", "strace", "-e", &injection, TRUTH];
        let traced = project
            .command("env", &[&strace, arguments].concat())
            .output()
            .unwrap();
        assert_eq!(
            traced.status.signal(),
            Some(signal),
            "{step}: {}",
            String::from_utf8_lossy(&traced.stderr)
        );
        std::fs::read_to_string(&path).ok()
    };
    STEPS
        .into_iter()
        .flat_map(|step| [(step, 2), (step, 9)])
        .map(interrupt)
        .collect()
}

#[test]
fn pin_leaves_the_old_manifest_or_the_new_one() {
    need!("strace");
    let before = "# kept\n[instruction]\n'A.md' = ''\n[memory]\nloadAll = 'symbol'\n";
    let project = Project::with(before);
    project.write("A.md", "");
    project.write("a.js", "");
    let left = interrupted(&project, &["pin"], "truth.toml");
    project.manifest(before).truth(&["pin"]).exits(0);
    let after = project.read("truth.toml");
    assert!(
        left.iter()
            .all(|text| [Some(before), Some(&after)].contains(&text.as_deref())),
        "{left:?}"
    );
    // The temporary files that the interrupted runs left behind also contain the symbol.
    assert_eq!(project.check(&[]).results(), ["pass", "memory/stale"]);
}

#[test]
fn init_leaves_a_whole_manifest_or_none() {
    need!("strace");
    let project = Project::new();
    project.write("AGENTS.md", "Be brief.");
    let left = interrupted(&project, &["init"], "truth.toml");
    drop(std::fs::remove_file(project.root.join("truth.toml")));
    project.truth(&["init"]).exits(0);
    assert!(
        left.iter()
            .flatten()
            .all(|text| *text == project.read("truth.toml")),
        "{left:?}"
    );
}

#[test]
fn snapshot_leaves_the_old_baseline_or_a_new_one() {
    need!("strace");
    let project = Project::with("[env]\nHOME = {}\n");
    project.write("b.json", "old");
    for text in interrupted(&project, &["snapshot", "-o", "b.json"], "b.json") {
        assert!(
            text.as_ref()
                .is_some_and(|text| text == "old" || truth::Snapshot::parse(text).is_ok()),
            "{text:?}"
        );
    }
}

#[test]
fn what_a_runtime_started_ends_with_truth() {
    let mut project = Project::new();
    let orphan = unique("orphan");
    project.run("cp", &["/bin/sleep", &orphan]).exits(0);
    project.program(
        "codex",
        &format!("read request; ./{orphan} 600 >/dev/null & wait"),
    );
    project.manifest(&format!("[process]\n{orphan} = {{}}"));
    for signal in ["-INT", "-KILL"] {
        let mut running = project.spawn(TRUTH, &["snapshot", "--codex", "."]);
        eventually("the runtime's child", || {
            project.check(&[]).statuses() == ["pass"]
        });
        assert!(succeeds(
            "sh",
            &["-c", &format!("kill {signal} {}", running.0.id())]
        ));
        running.0.wait().unwrap();
        eventually("its end", || project.check(&[]).statuses() == ["fail"]);
    }
}
