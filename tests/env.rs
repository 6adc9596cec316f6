//! Environment variables.

use crate::need;
use crate::support::{Project, unique};

#[test]
fn each_key_fails_with_its_own_code() {
    let mut project = Project::with(concat!(
        "[env]\nBLANK = {}\nOPTIONAL = { required = false }\nDEBUG = { forbidden = true }\nKEY = {}\n",
        "NOTE = { required = false }\n\
         BOTH = { required = false, format = \"url\" }\n\
         MODE = { one_of = [\"todo\", 2] }\n",
    ));
    for (name, value) in [
        ("BLANK", " "),
        ("DEBUG", ""),
        ("KEY", "changeme"),
        ("NOTE", "xxx"),
        ("BOTH", "xxx"),
        ("MODE", "todo"),
    ] {
        project.set(name, value);
    }
    let run = project.check(&[]);
    assert_eq!(
        run.results(),
        [
            "env/missing",
            "pass",
            "env/forbidden",
            "env/placeholder",
            "env/placeholder",
            "env/placeholder env/invalid",
            "pass"
        ]
    );
    assert_eq!(run.statuses()[4..6], ["pass", "fail"]);
}

#[test]
fn formats_take_good_values_and_refuse_bad_ones() {
    for (format, good, bad) in [
        ("url", "amqp://mq/", "mq:5672"),
        ("int", "-7", "7.0"),
        ("port", "1", "0"),
        ("bool", "Off", "2"),
        ("email", "a@b.io", "a@b"),
        (
            "uuid",
            "3F2B8C1E-9D4A-4B7E-8A61-5C0D2E7F9B13",
            "3F2B8C1E9D4A",
        ),
        ("json", "[1]", "[1"),
        ("path", "truth.toml", "none"),
    ] {
        let mut project =
            Project::with(&format!("[env]\nGOOD = \"{format}\"\nBAD = \"{format}\"\n"));
        assert_eq!(
            project
                .set("GOOD", good)
                .set("BAD", bad)
                .check(&[])
                .results(),
            ["pass", "env/invalid"],
            "{format}"
        );
    }
}

#[test]
fn a_file_that_is_not_there_proves_nothing_by_itself() {
    let project = Project::with(
        "[env]\nA = { forbidden = true, from = \".evn\" }\nHOME = { from = [\".env.local\", \"shell\"] }\n",
    );
    assert_eq!(project.check(&[]).results(), ["env/error", "pass"]);
}

#[test]
fn no_value_is_shown_whatever_goes_wrong() {
    let project = Project::with(
        "[defaults.env]\n\
         from = \".env\"\n\
         [env]\n\
         A = \"port\"\n\
         B = { forbidden = true }\n\
         C = { same_as = \"other.env\" }\n",
    );
    project.write(".env", "A=hunter1\nB=hunter2 # hunter3\nC=hunter4\n");
    project.write("other.env", "C=hunter5\n");
    assert_eq!(
        project.check(&[]).results(),
        ["env/invalid", "env/forbidden", "env/mismatch"]
    );
    assert!(!project.every_output().contains("hunter"));
    project.write(".env", "A=hunter1\nB=\"hunter2\n");
    project
        .check(&[])
        .says("opens here and never closes")
        .says(".env");
    assert!(!project.every_output().contains("hunter"));
}

#[test]
fn a_running_process_keeps_the_value_it_started_with() {
    need!("python3");
    let mut project = Project::new();
    let name = unique("api");
    let running = project.set("KEY", "old").python(&name, "");
    project.manifest(&format!(
        "[process.api]\nsubject = \"{name}\"\n[env]\nKEY = {{ from = \"process:api\", same_as = \".env\" }}\n"
    ));
    for (value, result) in [("old", "pass"), ("new", "env/mismatch")] {
        project.write(".env", format!("KEY={value}"));
        assert_eq!(project.check(&[]).results()[1], result);
    }
    drop(running);
    assert_eq!(project.check(&[]).results()[1], "env/error");
}

#[test]
fn env_files_fill_in_the_shell_for_every_caller() {
    let project = Project::with(
        "env_files = [\".env.local\", \".env\"]\n\
         [env]\n\
         STAGE = { equals = \"${env:WANTED}\" }\n",
    );
    project.check(&[]).exits(2).says("WANTED");
    project.write(".env", "STAGE=dev\nWANTED=dev\n");
    assert_eq!(project.check(&[]).results(), ["pass"]);
    let report = truth::Check::new(&project.root).run();
    assert_eq!(report.summary.pass, 1);

    project.write(".env.local", "WANTED=live\n");
    assert_eq!(project.check(&[]).results(), ["env/invalid"]);
    project.write("given.env", "STAGE=live\n");
    project.check(&["--env-file", "given.env"]).exits(0);
}

#[test]
fn a_value_that_loaders_read_differently_is_undecided_only_where_it_matters() {
    let project = Project::with(
        "[defaults.env]\n\
         from = \".env\"\n\
         [env]\n\
         CUT = { equals = \"abc\" }\n\
         SET = {}\n\
         WRONG = { equals = \"x\" }\n\
         LOCKED = { equals = \"x\" }\n",
    );
    project.write(
        ".env",
        "CUT=abc#def\nSET=abc#def\nWRONG=abc#def\nLOCKED=\"encrypted:BDqD\"\n",
    );
    assert_eq!(
        project
            .check(&[])
            .says("read it differently")
            .says("encrypted")
            .results(),
        ["env/undecided", "pass", "env/invalid", "env/undecided"]
    );
}
