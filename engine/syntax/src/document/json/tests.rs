use serde_json::json;

use super::*;

/// Pieces of JSON, and of what only looks like it.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "{", "}", "[", "]", ",", ":", " ", "\n", "\t", "\r", "\"", "\"a\"", "\"b\":", "'a'", "\\",
    "\\n", "\\'", "\\x41", "\\u00e9", "\\ud83e", "\\udd80", "0", "1", "-", "+", ".", ".5", "e",
    "e999", "0x1", "9223372036854775808", "true", "null", "NaN", "Infinity", "x", "é", "//", "/**/",
    "#", "\u{b}", "\u{c}", "\u{a0}", "\u{feff}", "\u{1}", "\u{7f}",
];
const VALID: &str = r#"{"a": [1, -0, 2.5e1, {"b": null}, []], "c\t": "d\"é", "a": true}"#;

fn parse(text: &str) -> Result<Node, SyntaxError> {
    parse_json(text, 0, Repeated::Replaces)
}

/// Floats are rounded, because serde_json may be wrong in the last digit.
fn comparable(node: &Node) -> serde_json::Value {
    match &node.value {
        Value::Null | Value::Hidden(_) => json!(null),
        Value::Bool(flag) => json!(flag),
        Value::Int(number) => json!(number),
        Value::Float(number) => json!(format!("{number:.9e}")),
        Value::Text(text) => json!(text),
        Value::List(items) => items.iter().map(comparable).collect(),
        Value::Table(table) => table
            .iter()
            .map(|(key, node)| (key.clone(), comparable(node)))
            .collect(),
    }
}

fn with_rounded_floats(value: serde_json::Value) -> serde_json::Value {
    match value {
        serde_json::Value::Number(number) if !number.is_i64() => {
            json!(format!("{:.9e}", number.as_f64().unwrap()))
        }
        serde_json::Value::Array(items) => items.into_iter().map(with_rounded_floats).collect(),
        serde_json::Value::Object(entries) => entries
            .into_iter()
            .map(|(key, value)| (key, with_rounded_floats(value)))
            .collect(),
        other => other,
    }
}

fn assert_agrees_with_serde_json(text: &str) {
    let ours = parse(text).ok().as_ref().map(comparable);
    let theirs = serde_json::from_str(text).ok().map(with_rounded_floats);
    assert_eq!(ours, theirs, "{text:?}");
    let lenient = parse_json_with_comments(text, 0);
    assert!(ours.is_none() || lenient.is_ok(), "{text:?}");
}

#[test]
fn random_texts_are_read_or_refused_as_by_serde_json() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..30_000 {
        let noise: String = (0..random.usize(..4))
            .map(|_| PIECES[random.usize(..PIECES.len())])
            .collect();
        let start = VALID.floor_char_boundary(random.usize(..=VALID.len()));
        let end = VALID.floor_char_boundary(start + random.usize(..3));
        assert_agrees_with_serde_json(&[&VALID[..start], &noise, &VALID[end..]].concat());
        assert_agrees_with_serde_json(&noise);
    }
}

#[test]
fn nesting_stops_at_the_limit() {
    for depth in [MAX_DEPTH - 1, MAX_DEPTH] {
        assert_agrees_with_serde_json(&("[".repeat(depth) + &"]".repeat(depth)));
    }
    let error = parse(&"[{\"a\":".repeat(100_000)).unwrap_err();
    assert_eq!(
        error.message,
        "it nests deeper than the limit of 128 levels"
    );
}

#[test]
fn errors_read_as_serde_jsons_and_quote_nothing() {
    for text in [
        "",
        "[1",
        "{\"a\": 1\n",
        "{\"a\": \"secret",
        "{\"a\": \"secret\n}",
        "{\"a\": secret}",
        "{\"a\": \"\\secret\"}",
        "{\"a\" 1}",
        "{a: 1}",
        "[1,\n]",
        "[1\n2]",
        "[-]",
        "[1e999]",
        "// why\n{}",
        "{}\n{}",
    ] {
        let expected = serde_json::from_str::<serde_json::Value>(text).unwrap_err();
        let expected = expected.to_string();
        let (message, _place) = expected.split_once(" at line ").unwrap();
        assert_eq!(parse(text).unwrap_err().message, message, "{text:?}");
    }
}

#[test]
fn an_entry_is_at_its_key_and_a_table_in_a_list_at_its_first_entry() {
    let text = r#"{"é": "x", "list": [ { "port": 80 }, 7 ]}"#;
    let root = parse_json(text, 100, Repeated::Replaces).unwrap();
    let written = |node: &Node| &text[node.span.start - 100..node.span.end - 100];
    let entries: Vec<_> = root.children().map(written).collect();
    let items: Vec<_> = root.items_of("list").map(written).collect();
    assert_eq!(entries, [r#""é": "x""#, r#""list""#]);
    assert_eq!(items, [r#""port": 80"#, "7"]);
}

#[test]
fn a_repeated_table_can_be_merged() {
    let text = r#"{"a": {"b": 1}, "a": {"c": 2}}"#;
    let root = parse_json(text, 0, Repeated::Merges).unwrap();
    assert_eq!(comparable(&root), json!({"a": {"b": 1, "c": 2}}));
}

#[test]
fn comments_and_trailing_commas_are_allowed_on_request() {
    let text = "// one\n{ # two \"\n\"a\": [1, /* three */ ], \"b\": \"#//\", } # four";
    let root = parse_json_with_comments(text, 0).unwrap();
    assert_eq!(comparable(&root), json!({"a": [1], "b": "#//"}));
    assert_eq!(Some(root.get("b").unwrap().span.start), text.find("\"b\""));
}
