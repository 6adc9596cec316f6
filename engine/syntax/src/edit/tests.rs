use super::*;

/// Sets each path, whose steps are separated by `/`, to "new".
fn edited(text: &str, paths: &[&str]) -> Result<String, EditError> {
    let mut editor = ManifestEditor::parse(text)?;
    for path in paths {
        editor.set(&path.split('/').collect::<Vec<_>>(), "new")?;
    }
    Ok(editor.text())
}

#[test]
fn a_replaced_string_keeps_its_quotes_spacing_and_comment() {
    for (before, after) in [
        ("t.k  = 'old' # old", "t.k  = 'new' # old"),
        ("t = {k=\"old\"}\r\n", "t = {k=\"new\"}\r\n"),
        ("[t]\r\nk = '''\nold'''\n", "[t]\r\nk = '''\nnew'''\n"),
        ("t.k = ''", "t.k = \"new\""),
    ] {
        assert_eq!(edited(before, &["t/k"]).unwrap(), after);
    }
}

#[test]
fn quotes_that_cannot_hold_the_value_are_replaced() {
    let mut editor = ManifestEditor::parse("k = 'old'").unwrap();
    editor.set(&["k"], "it's\n").unwrap();
    assert_eq!(editor.text(), "k = \"it's\\n\"");
}

#[test]
fn a_key_is_added_however_its_table_is_written() {
    for (before, after) in [
        ("", "[t]\nk = \"new\"\n"),
        ("a = 1", "a = 1\n\n[t]\nk = \"new\"\n"),
        ("[t] # why", "[t] # why\nk = \"new\""),
        (
            "[t]\r\na.b = [\n1] # why\r\n\n[u]\n",
            "[t]\r\na.b = [\n1] # why\r\nk = \"new\"\r\n\n[u]\n",
        ),
        ("[t.a]\n[t]\n[u]\n", "[t.a]\n[t]\nk = \"new\"\n[u]\n"),
        ("[t.a]\n", "[t.a]\n\n[t]\nk = \"new\"\n"),
        ("t = {}", "t = { k = \"new\" }"),
        ("t = { a = 1 }", "t = { k = \"new\", a = 1 }"),
        (
            "t.a = 1\nu = 2\nt.b = 3\nv = 4\n",
            "t.a = 1\nu = 2\nt.b = 3\nt.k = \"new\"\nv = 4\n",
        ),
    ] {
        assert_eq!(edited(before, &["t/k"]).unwrap(), after);
    }
}

#[test]
fn a_nested_key_is_written_relative_to_its_header_or_braces() {
    for (before, after) in [
        ("[t]\nu.a = 1\n", "[t]\nu.a = 1\nu.\"k.md\" = \"new\"\n"),
        ("t = { u.a = 1 }", "t = { u.\"k.md\" = \"new\", u.a = 1 }"),
        ("t = {}", "t = { u.\"k.md\" = \"new\" }"),
        ("t.a = 1\n", "t.a = 1\n\n[t.u]\n\"k.md\" = \"new\"\n"),
    ] {
        assert_eq!(edited(before, &["t/u/k.md"]).unwrap(), after);
    }
}

#[test]
fn setting_the_same_value_changes_nothing() {
    let mut editor = ManifestEditor::parse("k = '\u{e9}'").unwrap();
    editor.set(&["k"], "\u{e9}").unwrap();
    assert!(!editor.is_changed());
}

#[test]
fn what_cannot_be_edited_is_refused() {
    for (text, paths, expected) in [
        ("a = 1\na = 2", &[][..], "line 2: duplicate key"),
        ("t = 1", &["t/k"], "cannot add `k` to [t]; add it by hand"),
        ("[[t]]", &["t/k"], "cannot add `k` to [t]; add it by hand"),
        ("", &["t", "t/k"], "cannot add `k` to [t]; add it by hand"),
        ("t = 1", &["t"], "`t` is not a string; change it by hand"),
        ("", &["t/k", "t"], "`t` is not a string; change it by hand"),
    ] {
        assert_eq!(edited(text, paths).unwrap_err().to_string(), expected);
    }
}

#[rustfmt::skip]
const LINES: &[&str] = &[
    "[a]", "[a.b]", "[a.b.c]", "[b] # why", "[[c]]", "a = {}", "b = { a.b = 'x', c = {} }",
    "a.b = 'x'", "b.c = 'x' # why", "b.a.c = 1", "c = 'x'", "c = [\n1,\n]", "", "# why",
];

#[test]
fn random_edits_give_valid_toml_and_only_add_bytes() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..20_000 {
        let mut text = String::new();
        for _ in 0..random.usize(..5) {
            text.push_str(LINES[random.usize(..LINES.len())]);
            text.push_str(["\n", "\r\n", ""][random.usize(..3)]);
        }
        let Ok(mut editor) = ManifestEditor::parse(&text) else {
            continue;
        };
        let mut paths = Vec::new();
        for _ in 0..4 {
            let steps = (0..random.usize(1..4)).map(|_| ["a", "b", "c"][random.usize(..3)]);
            let path: Vec<&str> = steps.collect();
            if editor.set(&path, "xx").is_ok() {
                paths.push(path);
            }
        }
        let after = editor.text();
        let context = format!("{text:?} with {paths:?} gave {after:?}");
        let root = Syntax::Toml.parse(&after, 0).expect(&context);
        for path in paths {
            let node = path.iter().try_fold(&root, |node, step| node.get(step));
            assert_eq!(node.and_then(Node::as_str), Some("xx"), "{context}");
        }
        let mut remaining = after.bytes();
        let is_kept = |byte| remaining.any(|later| later == byte);
        assert!(text.bytes().all(is_kept), "{context}");
    }
}
