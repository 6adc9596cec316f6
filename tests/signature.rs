//! Signed baselines, against the real `ssh-keygen`.

use crate::need;
use crate::support::{Project, Run};

/// `ours` is an allowed signer, and `theirs` is not.
fn with_keys() -> Project {
    let project = Project::new();
    for name in ["../ours", "../theirs"] {
        project
            .run("ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", name])
            .exits(0);
    }
    allow(&project, "");
    project.write("CLAUDE.md", "Ask first.\n");
    project
}

fn allow(project: &Project, options: &str) {
    project.write(
        "signers",
        format!("dev@example.test {options} {}", project.read("../ours.pub")),
    );
}

fn snapshot(project: &Project, arguments: &[&str]) -> Run {
    project.truth(&[&["snapshot", "--claude", ".", "-o", "b.json"], arguments].concat())
}

fn verify(project: &Project) -> Run {
    project.truth(&["verify", "b.json", "--signers", "signers"])
}

#[test]
fn signatures_are_those_of_ssh_keygen_both_ways() {
    need!("ssh-keygen");
    let project = with_keys();
    snapshot(&project, &["--sign", "../ours"]).exits(0);
    let by_hand = "ssh-keygen -Y verify -f signers -I dev@example.test -n truth-baseline -s b.json.sig <b.json";
    project.run("sh", &["-c", by_hand]).exits(0);
    for (namespace, code) in [("truth-baseline", 0), ("git", 2)] {
        let sign = format!("ssh-keygen -Y sign -f ../ours -n {namespace} <b.json >b.json.sig");
        project.run("sh", &["-c", &sign]).exits(0);
        verify(&project).exits(code);
    }
}

#[test]
fn only_an_unchanged_baseline_by_an_allowed_signer_is_compared() {
    need!("ssh-keygen");
    let project = with_keys();
    snapshot(&project, &[]).exits(0);
    verify(&project).exits(2).says("is not signed");
    snapshot(&project, &["--sign", "../theirs"]).exits(0);
    verify(&project).exits(2).says("allowed signers");
    snapshot(&project, &["--sign", "../ours"]).exits(0);
    verify(&project)
        .exits(0)
        .says("since dev@example.test signed");
    project.truth(&["verify", "b.json"]).says("was not checked");
    project
        .truth(&[
            "verify",
            "b.json",
            "--update",
            "--sign",
            "../theirs",
            "--signers",
            "signers",
        ])
        .exits(2);
    verify(&project).exits(0);
    for options in ["namespaces=\"git\"", "valid-before=\"20200101\""] {
        allow(&project, options);
        verify(&project).exits(2);
    }
    allow(&project, "");

    project.write("CLAUDE.md", "Never ask.\n");
    verify(&project).exits(1);
    project
        .truth(&["verify", "b.json", "--update"])
        .exits(0)
        .says("old baseline's signature");
    verify(&project)
        .exits(2)
        .says("changed since it was signed");
    project.manifest("[baseline.'b.json']\nsigners = 'signers'");
    let check = project.check(&[]);
    assert_eq!(check.exits(2).results(), ["baseline/signature"]);
    assert_eq!(check.places(), ["truth.toml:2:1"]);
    project
        .truth(&["verify", "b.json", "--update", "--sign", "../ours"])
        .exits(0);
    project.check(&[]).exits(0).says("dev@example.test");
}

#[test]
fn a_key_that_does_not_work_leaves_the_files_and_line_endings_do_not_matter() {
    need!("ssh-keygen");
    let project = with_keys();
    snapshot(&project, &["--sign", "../ours"]).exits(0);
    project.write("CLAUDE.md", "Never ask.\n");
    snapshot(&project, &["--sign", "../missing"])
        .exits(2)
        .says("could not sign");
    project.write("CLAUDE.md", "Ask first.\n");
    for file in ["b.json", "b.json.sig", "signers"] {
        project.write(file, project.read(file).replace('\n', "\r\n"));
    }
    verify(&project).exits(0);
    project
        .truth(&["verify", "b.json", "--signers", "none"])
        .exits(2)
        .says("cannot read `none`");
}
