//! Each condition, on supplied values.

use serde_json::json;
use truth_model::code::Code;
use truth_model::secret::Secret;

use super::{JsonExpectations, Subject};
use crate::claim::Keys;
use crate::testing;

/// The messages of the manifest's problems, or else of the findings.
fn judge(expectation: &str) -> String {
    let body = json!({
        "status": "ok", "load": 1.0, "count": "3", "version": "v2.4", "none": null,
        "queues": [{ "up": true }, { "up": false }, { "up": false }],
        "token": "abc", "echo": "for hunter2 at postgres://u:pw@db", "id": "0123456789abcdef0123456789",
    });
    let scope =
        testing::scope_with_files(&[("package.json", r#"{"version": "v2.4", "name": "shop"}"#)]);
    let table = testing::table(&format!("json = {{ {expectation} }}"));
    let mut keys = Keys::new("a claim", [&table]);
    let expectations = JsonExpectations::read(&mut keys, "json", &scope);
    let mut findings = Vec::new();
    keys.finish_strictly(&mut findings);
    if findings.is_empty() {
        let subject = Subject {
            is_private: false,
            code: Code::RouteJson,
            name: "",
            place: "here",
            secrets: &[Secret::new("hunter2")],
        };
        findings = expectations.judge(&body, &subject);
    }
    findings
        .into_iter()
        .map(|finding| finding.message)
        .collect()
}

#[test]
#[rustfmt::skip]
fn conditions_that_hold() {
    for expectation in [
        "'$.status' = 'ok'", "'$.load' = 1", "'$.none' = {}", "'$.debug' = { exists = false }",
        "'$.status' = { one_of = ['ok', 1], matches = '^o', min_length = 2, max_length = 2 }",
        "'$.load' = { min = 1, max = 1.5 }", "'$.queues[0]' = { equals = { up = true } }",
        "'$.version' = { version = '>=2.4, <3', same_as = 'package.json#version' }",
        "'$.queues[?@.up == true].up' = true",
    ] {
        assert_eq!(judge(expectation), "", "{expectation}");
    }
}

#[test]
#[rustfmt::skip]
fn a_miss_names_its_place_and_shows_the_value_masked() {
    for (expectation, expected) in [
        ("'$.status' = 'up'", r#"`$.status` here is "ok", and should be "up""#),
        ("'$.queues[*].up' = true", "`$.queues[1].up` here is false, and should be true (and 1 more)"),
        ("'$.count' = 3", r#"is "3", and should be 3"#),
        ("'$.count' = { min = 1 }", "should be a number of at least 1"),
        ("'$.queues' = { max_length = 2 }", "is a list of 3 items"),
        ("'$.load' = { min_length = 0 }", "should have a length"),
        ("'$.status' = { version = '*' }", "should be a version"),
        ("'$.status' = { same_as = 'package.json#name' }", r#"should be "shop", as `package.json#name` is"#),
        ("'$.gone' = { max = 1 }", "there is no `$.gone` here"),
        ("'$.none' = { exists = false }", "is null, and should not be there"),
        ("'$.token' = { min_length = 9 }", "is a value that is not shown"),
        ("'$.echo' = ''", "for *** at postgres://u:***@db"),
        ("'$.id' = ''", r#"is "0123456…""#),
    ] {
        let messages = judge(expectation);
        assert!(messages.contains(expected), "{expectation}: {messages}");
    }
}

#[test]
#[rustfmt::skip]
fn a_bad_expectation_is_a_problem_of_the_manifest() {
    for (expectation, expected) in [
        ("status = 1", "is not a JSON path"),
        ("'$.a' = { matches = '(' }", "a regular expression"),
        ("'$.a' = { version = 'new' }", "is not a version range"),
        ("'$.a' = { minimum = 1 }", "is not a key of an expectation"),
        ("'$.a' = { one_of = [] }", "must be a list"),
        ("'$.a' = { exists = false, min = 1 }", "meets no other condition"),
        ("'$.a' = { same_as = 'package.json#gone' }", "has no such key"),
    ] {
        let messages = judge(expectation);
        assert!(messages.contains(expected), "{expectation}: {messages}");
    }
}
