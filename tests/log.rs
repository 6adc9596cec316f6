//! `TRUTH_LOG`. The tests that look for secrets in `every_output` read the log too.

use crate::support::server::Server;
use crate::support::{Project, Run, TRUTH};

fn log_of(project: &Project, level: &str) -> String {
    let run = Run::of(
        project
            .command(TRUTH, &["check", "--format", "json"])
            .env("TRUTH_LOG", level),
    );
    // The log must leave standard output alone.
    run.json();
    run.output[run.stdout.len()..].to_owned()
}

#[track_caller]
fn assert_has_line(log: &str, parts: &[&str]) {
    let has_all_parts = |line: &str| parts.iter().all(|part| line.contains(part));
    assert!(
        log.lines().any(has_all_parts),
        "no line with {parts:?} in:\n{log}"
    );
}

#[test]
fn the_log_has_each_question_with_its_time_and_why_a_reference_was_left_out() {
    crate::need!("git");
    let server = Server::with(&[("GET /health", 200)]);
    let project = Project::with(&format!(
        "server.api = '{}'\nroute.'GET /health' = {{}}\nimport.'AGENTS.md' = {{}}",
        server.url
    ));
    project.write(
        "AGENTS.md",
        "See `src/a.ts`.\n\nCreate `src/new.ts` for it.\n",
    );
    project.write("src/a.ts", "");
    project.commit();

    let log = log_of(&project, "debug");
    assert_has_line(&log, &["GET", "/health", "for route.GET /health", "took"]);
    assert_has_line(&log, &["stat:", "src/new.ts for memory.src/new.ts", "took"]);
    assert_has_line(
        &log,
        &["left out `src/new.ts` at AGENTS.md:3:", "an example"],
    );

    let summary = log_of(&project, "info");
    assert_has_line(&summary, &["stat:", "question"]);
    assert!(!summary.contains("src/"), "{summary}");
    assert_eq!(log_of(&project, ""), "");
    assert_has_line(&log_of(&project, "loud"), &["TRUTH_LOG must be"]);
}

#[test]
fn a_question_that_holds_a_value_from_the_environment_is_known_only_by_its_claim() {
    let server = Server::with(&[]);
    let mut project = Project::with(
        r#"
        server.api = { url = "${env:URL}", headers.authorization = "${env:TOKEN}" }
        route."GET /users/{id}".params.id = "${env:TOKEN}"
        route."GET /plain" = {}
        memory.file = { kind = "path", subject = "${env:TOKEN}/a.txt" }
        memory.name = { kind = "symbol", subject = "${env:TOKEN}" }
        process.worker.subject = "${env:TOKEN}"
        dependency.cache = "redis://:${env:TOKEN}@127.0.0.1:1/0"
        instruction.notes.subject = "${env:TOKEN}/*.md"
        env.TOKEN = {}
        "#,
    );
    project.set("TOKEN", "hunter2secret");
    project.set("URL", &format!("{}/hunter2secret", server.url));
    let log = log_of(&project, "debug");
    assert_has_line(&log, &["(hidden) for memory.file"]);
    assert!(!log.contains("hunter2"), "{log}");
}

#[test]
fn text_from_a_project_cannot_steer_the_terminal_through_the_log() {
    let project = Project::with(r#"memory."a\u001b[2J\n::error::b" = "path""#);
    let log = log_of(&project, "debug");
    assert_has_line(&log, &["stat:", "::error::b"]);
    assert!(
        !log.contains('\u{1b}') && !log.contains("\n::error"),
        "{log}"
    );
}
