//! Writing, testing and sharing rules.

use crate::docs::{blocks, page};
use crate::support::{Project, REPOSITORY};

#[test]
fn a_new_rule_holds_and_has_tests_that_can_fail() {
    let project = Project::with("# mine\r\n");
    project.truth(&["rule", "test"]).exits(2).says("no tests");
    project.truth(&["rule", "new", "no-debug"]).exits(0);
    assert_eq!(
        project.read("truth.toml"),
        "# mine\r\n\r\n[rule.no-debug]\r\nscript = \"rules/no-debug.rhai\"\r\n"
    );
    project.check(&[]).exits(0);
    project
        .truth(&["rule", "test"])
        .exits(0)
        .says("2 tests passed");
    project
        .truth(&["rule", "list"])
        .says("rules/no-debug.rhai  No settings file")
        .says("files = \"config/*.toml\"");
    project.write(
        "rules/no-debug.rhai",
        "print(1); fail(\"other\", #{ file: \"a\", line: 4 })",
    );
    insta::assert_snapshot!(
        project
            .truth(&["rule", "test", "no-debug", "-v"])
            .exits(1)
            .timeless()
    );
    project
        .truth(&["rule", "new", "no-debug"])
        .exits(2)
        .says("exists");
    project.truth(&["rule", "new", "../up"]).exits(2);
}

#[test]
fn a_test_sees_its_own_world_and_nothing_of_the_host() {
    let project = Project::new();
    project.write(
        "rules/w.rhai",
        concat!(
            "!exists(\"rules\") && !exists(\"truth.toml\") && env(\"PATH\") == () && env(\"A\") == \"1\" \
             && glob(\"**\") == [\"a/b\"] && exists(\"a\")\n",
            "&& processes().map(|it| it.ports) == [[80]] && claims()[0].kind == \"route\" \
             && claims()[0].evidence.status == 500 && listeners() == []",
        ),
    );
    project.write(
        "rules/w.test.toml",
        concat!(
            "[[test]]\nenv = { A = 1 }\nfiles = { 'a/b' = '' }\nprocesses = [{ name = 'web', ports = [80] }]\n",
            "claims = [{ id = 'route.GET /', status = 'fail', evidence = { status = 500 } }]\nexpect = []\n",
        ),
    );
    project.truth(&["rule", "test"]).exits(0);
}

#[test]
fn a_test_that_could_not_fail_is_refused_and_a_crash_is_no_expected_finding() {
    let project = Project::new();
    project.write("rules/r.rhai", "throw 1");
    for (tests, code, words) in [
        ("", 2, "no [[test]]"),
        ("[[test]]\nexpcet = []", 2, "did you mean `expect`"),
        ("[[test]]\nexpect = [{}]", 1, "actual: rule/error"),
    ] {
        project.write("rules/r.test.toml", tests);
        project.truth(&["rule", "test"]).exits(code).says(words);
    }
}

#[test]
fn every_bundled_rule_is_embedded_and_passes_its_tests() {
    let files = std::fs::read_dir(format!("{REPOSITORY}/rules/bundled"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = files
        .filter_map(|name| Some(name.strip_suffix(".rhai")?.to_owned()))
        .collect();
    assert!(names.len() >= 8);
    for name in &names {
        Project::new().truth(&["rule", "test", name]).exits(0);
    }
}

#[test]
fn a_bundled_rule_runs_on_a_real_checkout() {
    crate::need!("git");
    let project = Project::with("[rule]\nr = { use = 'secrets-untracked' }");
    project.commit();
    project.write(".env", "A=hunter2");
    project.check(&[]).exits(0);
    project.commit();
    assert_eq!(project.check(&[]).places(), [".env:1:1"]);
    assert!(!project.every_output().contains("hunter2"));
    project
        .manifest("[rule]\nr = { use = 'secret-untracked' }")
        .check(&[])
        .exits(2)
        .says("did you mean `secrets-untracked`?");
}

#[test]
fn the_guides_example_runs() {
    let project = Project::new();
    let guide = page("docs/rules.md");
    for opening in [
        "toml truth.toml",
        "rhai rules/small.rhai",
        "toml rules/small.test.toml",
    ] {
        project.write(
            opening.split_once(' ').unwrap().1,
            &blocks(&guide, opening)[0],
        );
    }
    project
        .truth(&["rule", "test"])
        .exits(0)
        .says("2 tests passed");
    project.write("AGENTS.md", "\n".repeat(250));
    assert_eq!(
        project.check(&[]).results(),
        ["rule/failed", "pass", "rule/failed"]
    );
}
