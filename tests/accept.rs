//! `truth accept`, and the file that it writes.

use crate::need;
use crate::support::Project;

const FILE: &str = "truth.accepted.toml";

#[test]
fn an_accepted_finding_keeps_its_status_and_fails_nothing_until_it_is_gone() {
    need!("git");
    let project = Project::with_old_drift();
    project
        .truth(&["accept", "--reason", "see \"${plan}\""])
        .exits(0)
        .says("added 1 finding");
    assert!(project.read(FILE).contains(r#"reason = "see \"${plan}\"""#));
    let run = project.check(&["--strict", "--min-score", "100"]);
    assert_eq!(run.exits(0).claims()[1]["findings"][0]["known"], "accepted");
    project.check(&["--no-accepted"]).exits(1);
    project.truth(&["accept"]).says("nothing new");

    project.write("app/taxes.py", "");
    assert_eq!(
        project
            .check(&[])
            .exits(0)
            .says("accepted/unused")
            .new_lines(),
        [format!("{FILE}:4")]
    );
    assert!(
        !project
            .truth(&["check", "--format", "junit"])
            .stdout
            .contains("<error")
    );
    project
        .truth(&["accept", "--prune"])
        .exits(0)
        .says("removed 1 finding");
    assert!(project.check(&[]).new_lines().is_empty());
}

#[test]
fn live_claims_rules_and_undecided_claims_can_be_accepted_also_for_the_hook() {
    let project = Project::with(
        "env.HOME = {}\nprocess.absent-on-this-host = {}\nrule.r.check = 'false'\nmemory.'make a' = 'command'",
    );
    project.write("Makefile", "%:\n\ttrue\n");
    let payload = r#"{"tool_name": "Bash", "tool_input": {"command": "./deploy.sh"}}"#;
    let hook = || {
        project.run(
            "sh",
            &[
                "-c",
                &format!("echo '{payload}' | truth hook").replace("truth", crate::support::TRUTH),
            ],
        )
    };
    hook().exits(2);
    project.truth(&["accept"]).exits(0).says("added 3 findings");
    assert_eq!(
        project.check(&["--strict"]).exits(0).statuses(),
        ["pass", "fail", "fail", "unknown"]
    );
    assert_eq!(hook().exits(0).output, "");
}

#[test]
fn an_entry_runs_out_and_a_failed_look_is_never_accepted() {
    let project = Project::with("env.HOME = {}\nenv.UNSET = {}");
    project.truth(&["accept", "--until", "2020-01-01"]).exits(0);
    project
        .truth(&["check"])
        .exits(1)
        .says("it was accepted until 2020-01-01");
    project.truth(&["accept", "--until", "2999-01-01"]).exits(0);
    project.check(&[]).exits(0);
    project.manifest("env.UNSET = {}\ndependency.db = '${env:UNSET}'");
    project
        .truth(&["accept"])
        .exits(2)
        .says("cannot accept a look that failed");
    project.check(&[]).exits(2);
}

#[test]
fn pruning_keeps_what_this_run_could_not_have_found() {
    need!("git");
    let project = Project::with_old_drift();
    project.write("README.md", "[a](gone.md)\n");
    project.manifest("import.agents = true\nenv.UNSET = {}\nprofile.prod.env.OTHER = {}");
    project.commit();
    project
        .truth(&["accept", "--docs"])
        .says("added 3 findings");
    project
        .truth(&["accept", "--profile", "prod"])
        .says("added 1 finding");
    for flags in [&[][..], &["--static"], &["--only", "env.*"]] {
        project
            .truth(&[&["accept", "--prune"], flags].concat())
            .says("removed 0 findings");
    }
}

#[test]
fn the_file_stays_sorted_keeps_comments_and_merges() {
    need!("git");
    let project = Project::with("env = { A = {}, M = {}, Z = {} }");
    project.truth(&["accept"]);
    let with_comment =
        project
            .read(FILE)
            .replacen("[accepted]\n\n", "[accepted]\n\n# Ask the team.\n", 1);
    project.write(FILE, with_comment.replace('\n', "\r\n"));
    project.manifest("env = { A = {}, B = {}, M = {}, N = {}, Z = {} }");
    project.commit();
    project.git(&["branch", "other"]);
    project.truth(&["accept", "--only", "env.B"]);
    project.commit();
    project.git(&["switch", "-q", "other"]);
    project.truth(&["accept", "--only", "env.N"]);
    project.commit();
    project.git(&["merge", "-q", "--no-edit", "-"]);

    let text = project.read(FILE);
    let names: String = text
        .split("\"env.")
        .skip(1)
        .map(|rest| &rest[..1])
        .collect();
    assert_eq!(names, "ABMNZ");
    assert!(text.contains("# Ask the team.\r\n") && !text.replace("\r\n", "").contains('\n'));
}

#[test]
fn a_mistake_in_the_file_is_an_error_at_its_line() {
    let project = Project::with("env.HOME = {}");
    for entry in [
        "a = { untill = 2030-01-01 }",
        "a = { until = 'soon' }",
        "<<<<<<< HEAD",
    ] {
        project.write(FILE, format!("[accepted]\n{entry}\n"));
        assert_eq!(
            project.check(&[]).exits(2).new_lines()[0],
            format!("{FILE}:2")
        );
        project.truth(&["accept"]).exits(2);
        assert!(project.read(FILE).contains(entry));
    }
}

#[test]
fn what_is_accepted_in_one_profile_still_fails_in_another() {
    let project = Project::with("env.UNSET = {}\n[profile.ci]\n[profile.prod]\n");
    project.truth(&["accept", "--profile", "ci"]).exits(0);
    project.check(&["--profile", "prod"]).exits(1);
    project.check(&[]).exits(1);
    project.truth(&["accept", "--profile", "prod"]).exits(0);
    for profile in ["ci", "prod"] {
        project.truth(&["accept", "--prune", "--profile", profile]);
        assert!(
            project
                .check(&["--profile", profile])
                .exits(0)
                .new_lines()
                .is_empty()
        );
    }
}
