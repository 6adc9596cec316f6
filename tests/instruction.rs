//! Fingerprints and `truth pin`.

use crate::support::Project;

/// As `printf 'a\n' | sha256sum` prints it.
const HASH: &str = "87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7";

#[test]
fn other_bytes_are_drift_and_a_resave_is_named() {
    let project = Project::with(&format!(
        "[instruction]\n\
         \"A.md\" = \"{HASH}\"\n\
         loose = {{ subject = \"A.md\", sha256 = \"{HASH}\", normalize = true }}\n"
    ));
    assert_eq!(project.check(&[]).results(), ["instruction/missing"; 2]);
    for (text, results, words) in [
        ("a\n", ["pass", "pass"], HASH),
        (
            "a\r\n",
            ["instruction/changed", "pass"],
            "only in its line endings",
        ),
        (
            "\u{feff}a\n",
            ["instruction/changed", "pass"],
            "only in its byte-order mark",
        ),
        ("a \n", ["instruction/changed"; 2], "truth pin A.md"),
    ] {
        project.write("A.md", text);
        assert_eq!(project.check(&[]).says(words).results(), results);
    }
}

#[test]
fn a_glob_catches_a_new_file_until_it_is_pinned() {
    let project = Project::with("[instruction]\n\"**/AGENTS.md\" = { ignore = \"vendor\" }\n");
    for file in [".gitignore", "build/AGENTS.md", "vendor/x/AGENTS.md"] {
        project.write(file, "build\n");
    }
    assert_eq!(
        project.check(&[]).says("build/AGENTS.md").results(),
        ["instruction/unpinned"]
    );
    project.truth(&["pin"]).exits(0);
    assert_eq!(
        project.check(&[]).exits(0).ids(),
        ["instruction.**/AGENTS.md", "instruction.build/AGENTS.md"]
    );
}

#[test]
fn pin_changes_no_other_byte_however_the_table_is_written() {
    let old = "0".repeat(64);
    let new = format!("\"sha256:{HASH}\"");
    for (before, after) in [
        (
            format!("\u{feff}[instruction]\r\n'A.md'  = '{old}' # {old}\r\n"),
            format!("\u{feff}[instruction]\r\n'A.md'  = '{HASH}' # {old}\r\n"),
        ),
        (
            "[instruction]\r\n'*.x' = {} # c\r\n\r\n[env]\r\n".into(),
            format!("[instruction]\r\n'*.x' = {{}} # c\r\n\"A.md\" = {new}\r\n\r\n[env]\r\n"),
        ),
        (
            "[instruction]\n'A.md' = {}".into(),
            format!("[instruction]\n'A.md' = {{ sha256 = {new} }}"),
        ),
        (
            "[instruction]\n'A.md' = ''".into(),
            format!("[instruction]\n'A.md' = {new}"),
        ),
        (
            "[instruction.'A.md']\nweight = 2\n".into(),
            format!("[instruction.'A.md']\nweight = 2\nsha256 = {new}\n"),
        ),
        (
            "instruction = { '*.x' = {} }\n".into(),
            format!("instruction = {{ \"A.md\" = {new}, '*.x' = {{}} }}\n"),
        ),
        (
            "instruction.'*.x' = {}\n".into(),
            format!("instruction.'*.x' = {{}}\ninstruction.\"A.md\" = {new}\n"),
        ),
        (
            "[instruction.'*.x']\nweight = 2\n".into(),
            format!("[instruction.'*.x']\nweight = 2\n\n[instruction]\n\"A.md\" = {new}\n"),
        ),
        (
            "name = 'x'".into(),
            format!("name = 'x'\n\n[instruction]\n\"A.md\" = {new}\n"),
        ),
    ] {
        let project = Project::with(&before);
        project.write("A.md", "a\n");
        project.truth(&["pin", "A.md"]).exits(0);
        assert_eq!(project.read("truth.toml"), after);
    }
}

#[test]
fn pin_adds_and_renews_several_files_at_once() {
    let old = "0".repeat(64);
    let new = format!("\"sha256:{HASH}\"");
    for (before, after) in [
        (
            format!("[instruction]\r\nb = ''\r\na = '{old}'\r\n"),
            format!("[instruction]\r\nb = {new}\r\na = '{HASH}'\r\nc = {new}\r\nd = {new}\r\n"),
        ),
        (
            format!("instruction = {{ a = {{}}, b = '{old}' }}"),
            format!(
                "instruction = {{ c = {new}, d = {new}, a = {{ sha256 = {new} }}, b = '{HASH}' }}"
            ),
        ),
        (
            "instruction.a = ''\ninstruction.b = ''\n".into(),
            ["a", "b", "c", "d"]
                .map(|file| format!("instruction.{file} = {new}\n"))
                .concat(),
        ),
    ] {
        let project = Project::with(&before);
        for file in ["a", "b", "c", "d"] {
            project.write(file, "a\n");
        }
        project.truth(&["pin", "a", "b", "c", "d"]).exits(0);
        assert_eq!(project.read("truth.toml"), after);
    }
}

#[test]
fn pin_writes_to_the_manifest_that_owns_the_file_and_all_or_nothing() {
    let project = Project::with("include = \"api/truth.toml\"\n");
    project.write("api/truth.toml", "");
    project.write("api/A.md", "a\n");
    project
        .truth(&["pin", "api/A.md", "none.md"])
        .exits(2)
        .says("none.md");
    assert_eq!(project.read("api/truth.toml"), "");
    project.truth(&["pin", "api/A.md"]).exits(0);
    assert_eq!(project.check(&[]).exits(0).ids(), ["api:instruction.A.md"]);
}
