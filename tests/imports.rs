//! OpenAPI and the list formats.

use crate::support::Project;
use crate::support::server::{Server, reply};

#[test]
fn each_operation_has_its_own_line_and_its_documents_values() {
    let server = Server::with(&[
        ("GET /v1/pets/rex", 200),
        ("DELETE /v1/pets/rex", 204),
        ("GET /up/2020-01-01/cat", 200),
        ("QUERY /v1/find", 200),
    ]);
    let project = Project::with(&format!(
        "[server]\napi = '{}'\n[import]\n'api/spec.yaml' = {{ except = 'route.* /internal*' }}\n",
        server.url
    ));
    project.write(
        "api/spec.yaml",
        concat!(
            "openapi: 3.2.0\n\
             servers: [{ url: 'https://{host}/{v}', variables: { host: { default: api.invalid }, v: { default: v1 } \
             } }]\n\
             paths:\n",
            "  /pets/{name}: { $ref: 'parts/pet.json#/a~1b' }\n  /internal: { get: {} }\n  /find: { query: {} }\n",
            "  /{day}/{kind}:\n\
             \x20   servers: [{ url: /up }]\n\
             \x20   get:\n\
             \x20     parameters:\n\
             \x20       - { name: day, in: path, schema: { type: string, format: date } }\n",
            "        - { name: kind, in: path, schema: { enum: [cat] } }\n\
             x-name: { name: name, in: path, examples: { one: { value: rex } } }\n",
        ),
    );
    project.write(
        "api/parts/pet.json",
        "{\"a/b\": {\n\
         \"parameters\": [{\"$ref\": \"../spec.yaml#/x-name\"}],\n\
         \"get\": {}, \"delete\": {},\n\
         \x20 \"put\": {}}}",
    );
    let run = project.check(&[]);
    assert_eq!(
        run.results(),
        ["pass", "pass", "route/ghost", "pass", "pass"]
    );
    assert_eq!(run.places(), ["api/parts/pet.json:4:3"]); // `put`
    project
        .truth(&["check"])
        .says("imported at truth.toml:4")
        .says("1 ghost route");
    assert!(server.writes().is_empty());
}

#[test]
fn a_path_given_twice_loses_no_operation() {
    let server = Server::with(&[("GET /a", 200)]);
    let project = Project::new();
    for (file, text) in [
        (
            "api.yaml",
            "openapi: 3.0.0\npaths:\n  /a: { put: {} }\n  /a: { get: {} }\n",
        ),
        (
            "api.json",
            "{\"openapi\": \"3.0.0\",\n\"paths\": {\n\"/a\": {\"put\": {}}},\n\"paths\": {\"/a\": {\"get\": {}}}}",
        ),
    ] {
        project.write(file, text);
        let run = project.check(&["--import", file, "--base-url", &server.url]);
        assert_eq!(run.results(), ["route/ghost", "pass"]);
        assert!(run.places()[0].starts_with(&format!("{file}:3:")));
    }
}

#[test]
fn the_base_path_is_applied_once() {
    let server = Server::with(&[("GET /api/v1/a", 200)]);
    let project = Project::new();
    project.write(
        "swagger.json",
        r#"{"swagger": "2.0", "host": "api.invalid", "basePath": "/api/v1/", "paths": {"/a": {"get": {}}}}"#,
    );
    for path in ["", "/api", "/api/v1/"] {
        project
            .check(&["--base-url", &format!("{}{path}", server.url)])
            .exits(0);
    }
}

#[test]
fn a_fallback_page_is_a_ghost_where_json_is_promised() {
    let server = Server::new(|_| {
        (
            200,
            "Content-Type: text/html\r\n".into(),
            "<div id=app>".into(),
        )
    });
    let project = Project::new();
    project.write(
        "openapi.yaml",
        "openapi: 3.0.0\n\
         paths:\n\
         \x20 /a: { get: { responses: { 200: { content: { application/json: {} } } } } }\n\
         \x20 /b: { get: {} }\n",
    );
    assert_eq!(
        project.check(&["--base-url", &server.url]).results(),
        ["route/ghost", "route/undecided"]
    );
}

#[test]
fn a_bad_document_is_an_error_at_its_place() {
    let server = Server::new(|_| reply(200, ""));
    let project = Project::with(&format!(
        "[server]\napi = '{}'\n[import]\n'a.yaml' = {{}}\n",
        server.url
    ));
    assert_eq!(project.check(&[]).exits(2).places(), ["truth.toml:4:1"]);
    let paths = |text: &str| format!("openapi: 3.0.0\npaths:\n  /a: {text}\n");
    for (text, place, words) in [
        (
            "<html>Sign in</html>".to_owned(),
            "truth.toml:4:",
            "no format",
        ),
        (
            "openapi: 3.0.0".to_owned(),
            "truth.toml:4:",
            "no table of `paths`",
        ),
        (paths("{ get: ]"), "a.yaml:3:", "not valid YAML"),
        (paths("{ $ref: '#/paths/~1a' }"), "a.yaml:3:", "cycle"),
        (paths("{ $ref: '#/none' }"), "a.yaml:3:", "leads nowhere"),
        (paths("{ $ref: none.yaml }"), "a.yaml:3:", "does not exist"),
        (
            paths("{ $ref: /etc/passwd }"),
            "a.yaml:3:",
            "outside the project",
        ),
        (
            paths(&format!("{{ $ref: '{}/a.yaml' }}", server.url)),
            "a.yaml:3:",
            "not fetched",
        ),
        (
            "{\"routes\": [\n{\"method\": \"GET\"}]}".to_owned(),
            "a.yaml:2:",
            "no `path`",
        ),
    ] {
        project.write("a.yaml", text);
        assert!(
            project.check(&[]).exits(2).says(words).places()[0].starts_with(place),
            "{words}"
        );
    }
    assert!(server.requests().is_empty());
}

#[test]
fn with_no_manifest_the_projects_lists_are_found() {
    let server = Server::with(&[("GET /a/1", 200)]);
    let project = Project::new();
    project.write(
        ".shipgate/truthpack/routes.json",
        r#"[{"path": "/a/:id", "method": "get"}, {"path": "/b"}]"#,
    );
    project.write(
        ".shipgate/truthpack/env.json",
        r#"{"envVars": [{"name": "A"}, {"name": "B", "required": true, "hasDefault": true}]}"#,
    );
    project.write(
        ".env.example",
        "# hunter1\nexport C=hunter2\n# C=other\nD=\n  # E=1\n",
    );
    assert_eq!(project.check(&[]).ids(), ["env.A", "env.B"]);
    project.write(".env", "");
    let run = project.check(&["--base-url", &server.url]);
    assert_eq!(
        run.results(),
        [
            "pass",
            "route/ghost",
            "env/missing",
            "pass",
            "env/missing",
            "pass",
            "pass"
        ]
    );
    assert_eq!(run.places()[2], ".env.example:2:8");
    assert!(!project.every_output().contains("hunter"));
    project
        .truth(&["check", "--base-url", &server.url])
        .says("1 ghost route · 2 ghost variables");
}

#[test]
fn the_manifest_adjusts_and_replaces_imported_claims() {
    let project = Project::with(
        "[import]\n'.env.example' = { severity = 'note' }\n'p.json' = 'expectations'\n[env]\nB = { skip = true }\n",
    );
    project.write(".env.example", "A=1\nB=1\n");
    project.write(
        "p.json",
        r#"{"processes": [{"name": "no-such-process", "expected_startup": "manual", "expected_port": null}]}"#,
    );
    let run = project.check(&[]);
    assert_eq!(
        (run.ids(), run.statuses()),
        (
            ["env.A", "process.no-such-process", "env.B"]
                .map(String::from)
                .into(),
            ["pass", "fail", "skip"].map(String::from).into()
        )
    );
    project.manifest("[import]\n'.env.example' = { form = '.env' }\n");
    assert_eq!(
        project.check(&[]).says("is not a key").places(),
        ["truth.toml:2:20"] // `form`
    );
}
