//! Coverage-guided fuzzing of the parsers that this project wrote: `make fuzz`. An input's first byte picks the
//! parser. No claim that could send anything is judged.
#![no_main]
#![allow(clippy::unwrap_used)]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::json;
use truth::{Check, MemoryKind, hook, verify_reference};
use truth_model::secret;
use truth_syntax::dotenv::Dotenv;
use truth_syntax::edit::{ManifestEditor, quoted_verbatim};
use truth_syntax::encoding;

const PARSERS: [fn(&str); 9] = [
    manifest, values, edit, dotenv, document, markdown, makefile, source, command,
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let [first, rest @ ..] = input {
        PARSERS[usize::from(*first) % PARSERS.len()](&encoding::decode(rest.to_vec()));
    }
});

/// A project with one file of this name, which now holds the text.
fn project(name: &str, text: &str) -> PathBuf {
    static SCRATCH: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    let folder = SCRATCH.path().join(name.replace('/', "-"));
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
    folder
}

fn load(folder: &Path) -> Check {
    Check::new(folder).base_url("http://127.0.0.1:9").skip("*")
}

fn manifest(text: &str) {
    load(&project("empty", "")).manifest_text(text).run();
}

fn values(text: &str) {
    let (route, url) = (
        quoted_verbatim(&format!("GET /{text}")),
        quoted_verbatim(text),
    );
    manifest(&format!("route.{route} = {{}}\ndependency.a = {url}"));
    assert_eq!(secret::mask_credentials(text).len(), text.len());
}

fn edit(text: &str) {
    if let Ok(mut editor) = ManifestEditor::parse(text)
        && editor.set(&["instruction", "A.md"], "new").is_ok()
    {
        let edited = ManifestEditor::parse(&editor.text()).unwrap();
        let table = edited.root().get("instruction").unwrap();
        assert_eq!(table.get("A.md").unwrap().as_str(), Some("new"));
    }
}

fn dotenv(text: &str) {
    load(&project(".env.example", text))
        .import(".env.example")
        .run();
    Dotenv::parse(text).variables(|_| None);
}

/// JSON or YAML, as OpenAPI, Compose or one of the lists.
fn document(text: &str) {
    load(&project("document", text)).import("document").run();
}

fn markdown(text: &str) {
    Check::new(project("src/cart/a.ts", "class Cart { addItem() {} }"))
        .markdown(text)
        .run();
}

fn makefile(text: &str) {
    verify_reference(project("Makefile", text), MemoryKind::Command, "make test");
    verify_reference(project("justfile", text), MemoryKind::Command, "just test");
}

fn source(text: &str) {
    let ending = ["rs", "ts", "py", "go", "sh", "rb", "lua", "html"][text.len() % 8];
    let claims =
        "[memory]\nname = { kind = 'symbol', defined = true }\n'--no-name' = 'flag'\n'-n' = 'flag'";
    Check::new(project(&format!("a.{ending}"), text))
        .manifest_text(claims)
        .run();
}

fn command(text: &str) {
    let payload = json!({ "tool_name": "Bash", "tool_input": { "command": text } }).to_string();
    hook::decide(&payload, &hook::Settings::default(), |_| {
        hook::Probed::Failed(String::new())
    });
}
