//! No secret gets out, and no file is lost.

use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::need;
use crate::support::{Project, TRUTH, is_root, unique};

#[test]
fn a_quoted_line_holds_no_secret_whatever_its_name() {
    #[rustfmt::skip]
    let rows = [
        ("compose.yaml", "services:\n  db:\n    environment:\n      ANY: @ZZ1\n", "--import"),
        ("compose.yaml", "services: { db: { image: a, environment: [A=ZZ1], ports: ['1:2'] } }", "--import"),
        ("a.json", "{\"openapi\": \"3.0.0\", \"x\": \"ZZ1\" \"paths\": {}}", "--import"),
        ("A.md", "Run `DB=ZZ1 ./scripts/gone.sh` and read [it](docs/gone.md).\n", "--import"),
        (".env", "A=ZZ1\nB=ZZ2 ZZ3\nZZ4+ZZ5==\n", "-m"),
        (".env", "A=\"ZZ1\"\nname=\"a\" ZZ2\n", "-m"),
        (".env", "A=\"ZZ1\"\nenv=\"ZZ2\"\n", "-m"),
        ("truth.toml", "[vars]\na = 'ZZ1'\n[env]\nNONE = {} # was ZZ2\n", "-m"),
        ("truth.toml", "[env]\nHOME = { equals = 'ZZ1' }\nPATH = { one_of = [\n  'ZZ2',\n] }\n", "-m"),
        ("truth.toml", "[env]\nHOME = 'ZZ1'\n[dependency]\ndb = 'host=db password=ZZ2'\n", "-m"),
        ("truth.toml", "[rule]\na = 'env(\"HOME\") == \"ZZ1\"'\n", "-m"),
        ("truth.toml", "[rule]\na = { check = 'env(\"HOME\") == \"ZZ1\"' }\n", "-m"),
    ];
    for (file, text, flag) in rows {
        let project = Project::new();
        project.write(file, text);
        for format in ["human", "json", "junit", "markdown", "sarif", "github"] {
            let run = project.truth(&["check", "-v", "--format", format, flag, file]);
            assert!(
                run.code != 0 && !run.output.contains("ZZ"),
                "{}",
                run.output
            );
        }
    }
}

#[test]
fn a_rule_that_repeats_a_command_line_shows_no_secret() {
    need!("python3");
    let name = unique("api");
    let project = Project::with(&format!(
        "[rule]\na.check = 'for p in processes() {{ if p.command.contains(\"{name}\") {{ fail(p.command) }} }}'"
    ));
    let _running = project.spawn(
        "python3",
        &[
            "-c",
            "import time; time.sleep(600)",
            &name,
            "--token",
            "ZZ1",
        ],
    );
    assert!(!project.check(&[]).says("--token ***").output.contains("ZZ"));
}

#[test]
fn output_replaces_nothing_that_was_read() {
    let project = Project::with(
        "include = ['more.toml']\nenv_files = ['.env']\n\
         [import]\n'AGENTS.md' = {}\n\
         [memory]\nload = { kind = 'symbol' }\n\
         [rule]\nall.check = 'for file in glob(\"*.json\") { read_text(file); } true'\n",
    );
    let inputs = [
        ("more.toml", "# more"),
        (".env", "A=1"),
        ("AGENTS.md", "`src/a.js`"),
        ("src/a.js", "function load() {}"),
    ];
    for (name, text) in inputs {
        project.write(name, text);
    }
    project.run("ln", &["-s", "AGENTS.md", "link"]).exits(0);
    for name in [
        "truth.toml",
        "more.toml",
        ".env",
        "link",
        "./src/../src/a.js",
    ] {
        let before = project.read(name);
        for command in ["check", "snapshot"] {
            project
                .truth(&[command, "-o", name])
                .exits(2)
                .says("is an input");
        }
        assert_eq!(project.read(name), before);
    }
    for _ in 0..2 {
        project.check(&["-o", "report.json"]).exits(0);
    }
    project.truth(&["snapshot", "-o", "baseline.json"]).exits(0);
    project.check(&["-o", "baseline.json"]).exits(2);
    project.truth(&["snapshot", "-o", "baseline.json"]).exits(0);
}

#[test]
fn output_to_a_descriptor_joins_what_is_there() {
    let project = Project::with("[env]\nHOME = {}\n");
    for (output, number, redirect) in [
        ("/dev/stdout", 1, ">"),
        ("/dev/stderr", 2, ">"),
        ("/dev/fd/3", 3, ">>"),
    ] {
        project.write("log", "");
        let check = format!("\"$0\" check -q --format json -o {output}");
        let script = format!(
            "{{ echo first >&{number}; {check}; echo last >&{number}; }} {number}{redirect} log"
        );
        project.run("sh", &["-c", &script, TRUTH]).exits(0);
        let log = project.read("log");
        assert!(
            log.starts_with("first\n{") && log.ends_with("}\nlast\n"),
            "{log}"
        );
    }
}

#[test]
fn a_rewritten_file_keeps_its_owner_and_mode() {
    let project = Project::with("");
    project.write("AGENTS.md", "Be brief.\n");
    let manifest = project.root.join("truth.toml");
    std::fs::set_permissions(&manifest, PermissionsExt::from_mode(0o640)).unwrap();
    if is_root() {
        std::os::unix::fs::chown(&manifest, Some(65534), Some(65534)).unwrap();
    }
    let facts = || {
        manifest
            .metadata()
            .map(|file| (file.uid(), file.gid(), file.mode()))
            .unwrap()
    };
    let before = facts();
    project.truth(&["pin", "AGENTS.md"]).exits(0);
    assert!(project.read("truth.toml").contains("sha256:") && facts() == before);
}

#[test]
fn a_secret_in_a_cited_command_a_path_or_a_compared_file_is_not_shown() {
    #[rustfmt::skip]
    let rows = [
        ("import.'A.md' = {}", "A.md", "```sh\nmake API_TOKEN=hunter2 gone\n```", 1),
        ("memory.'${env:SECRET}' = 'path'", "hunter2", "", 0),
        ("memory.'${env:SECRET}' = { kind = 'path', exists = false }", "hunter2", "", 1),
        ("memory.'${env:SECRET}' = 'path'", "HUNTER2", "", 1),
        ("file.a.not_contains = 'password=hunter2'", "a", "password=hunter2", 1),
        ("file.'a.json'.values.'$.a'.same_as = 'a.json#b'", "a.json", r#"{"a": "x", "b": "hunter2"}"#, 1),
        ("import.'compose.yaml' = {}", "compose.yaml", "services: { a: { extends: '${SECRET}' } }", 2),
    ];
    for (manifest, file, content, code) in rows {
        let mut project = Project::with(manifest);
        project.set("SECRET", "hunter2").write(file, content);
        project.write("Makefile", "all:\n");
        project.check(&[]).exits(code);
        let output = project.every_output().to_lowercase();
        assert!(!output.contains("hunter2"), "{manifest}\n{output}");
    }
}
