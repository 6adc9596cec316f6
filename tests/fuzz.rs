//! Feeds seeded random text to this project's own parsers. `Run` fails a test on any panic.

use serde_json::{Value, json};

use crate::support::Project;

fn nonsense(
    seed: u64,
    pieces: &'static [&'static str],
    length: usize,
) -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(move || {
        (0..random.usize(1..length))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect()
    })
}

#[test]
fn random_source_files_in_every_language_cause_no_panic() {
    let pieces = &[
        "name",
        "dry_run",
        "--dry-run",
        "\"",
        "'",
        "`",
        "\\",
        "/*",
        "*/",
        "/",
        "#",
        "r#",
        "\"\"\"",
        "\n",
        "(",
        ")",
        "é",
        " ",
        "#[arg(",
        ")]",
        ":",
        "short",
        "def ",
    ];
    let project =
        Project::with("[memory]\nname = { kind = 'symbol', defined = true, max_files = 9999 }\n");
    for (n, text) in nonsense(1, pieces, 30).take(3000).enumerate() {
        project.write(
            &format!("f{n}.{}", ["rs", "ts", "py", "go", "sh", "rb"][n % 6]),
            text,
        );
    }
    project.check(&[]).exits(0);
    for (kind, value) in [
        ("symbol", "name"),
        ("flag", "--dry-run"),
        ("flag", "-n"),
        ("flag", "--no-name"),
    ] {
        assert!(project.truth(&["ref", kind, value]).code < 2);
    }
}

#[test]
fn random_makefiles_and_justfiles_cause_no_panic() {
    let pieces = &[
        "a", " ", ":", "=", "$(", ")", "${", "}", "\\", "\n", "\t", "%", "include ", "define ",
        "é", "+", "#", "import ", "alias ",
    ];
    let project = Project::new();
    let claims = nonsense(2, pieces, 20)
        .take(500)
        .enumerate()
        .map(|(n, text)| {
            project.write(&n.to_string(), text);
            format!("'make -f {n} a' = 'command'\n'just -f {n} a' = 'command'\n")
        });
    let manifest = format!("[memory]\n{}", claims.collect::<String>());
    let run = project.manifest(&manifest).check(&[]);
    assert_eq!(run.ids().len(), 1000);
}

#[test]
fn random_routes_urls_and_variables_cause_no_panic() {
    let pieces = &[
        "/", "a", "{", "}", ":", "[", "]", "*", "?", "#", ".", "é", "%", "@", "=", ",", "${", "$",
        "env:", ":-", " ", "1",
    ];
    let claim = |(n, text): (usize, String)| {
        let route = json!(format!("GET /{text}"));
        let url = json!(format!("{}://{text}", ["postgres", "http", "unix"][n % 3]));
        format!("route.r{n} = {{ subject = {route} }}\ndependency.d{n} = {url}\n")
    };
    let manifest: String = nonsense(3, pieces, 9)
        .take(4000)
        .enumerate()
        .map(claim)
        .collect();
    // Nothing is selected, so no request goes to any of these URLs.
    Project::with(&manifest)
        .check(&["--base-url", "http://127.0.0.1:9", "--skip", "*"])
        .exits(2)
        .says("manifest/invalid");
}

#[test]
fn random_compose_ports_and_openapi_references_cause_no_panic() {
    let pieces = &[
        "1", "-", ":", "/", "$", "${", "}", "A", ":-", "?", "é", "#", "~1", "%", "paths", "{", ".",
    ];
    let project = Project::with("[server]\na = 'http://127.0.0.1:9'\n[import]\n'*.json' = {}");
    for (n, text) in nonsense(4, pieces, 8).take(1000).enumerate() {
        let document: Value = match n % 3 {
            0 => json!({ "name": text, "services": { "a": { "ports": [text] } } }),
            1 => json!({ "openapi": "3.0.0", "paths": { "/a": { "$ref": text } } }),
            _ => {
                json!({ "openapi": "3.0.0", "servers": [{ "url": text }], "paths": { "/a": { "get": {} } } })
            }
        };
        project.write(&format!("{n}.json"), document.to_string());
    }
    project
        .truth(&["check", "--skip", "*"])
        .exits(2)
        .says("import/invalid");
}
