//! The functions with which a script reports: `fail` and `undecided`.

use rhai::{Dynamic, Map, NativeCallContext};
use truth_model::code::{Code, Severity};
use truth_model::finding::Finding;
use truth_model::words;
use truth_syntax::paths;

use super::Registry;
use crate::session::{ScriptResult, Session, throw};

const PLACE_KEYS: [&str; 4] = ["file", "line", "severity", "help"];

pub fn register(registry: &mut Registry) {
    registry.add(
        "fail(message: String)",
        "Reports that the rule does not hold. The script goes on.",
        |call: NativeCallContext, message: &str| fail(call, message, Map::new()),
    );
    registry.add(
        "fail(message: String, place: Map)",
        "Reports that the rule does not hold, with any of `file`, `line`, `severity` and `help`.",
        fail,
    );
    registry.add(
        "undecided(reason: String)",
        "Reports that the rule cannot be decided. The script goes on.",
        undecided,
    );
}

fn fail(call: NativeCallContext, message: &str, place: Map) -> ScriptResult<()> {
    if let Some(key) = place.keys().find(|key| !PLACE_KEYS.contains(&key.as_str())) {
        let help = words::suggest(key, PLACE_KEYS);
        return Err(throw(format!("`fail` takes no `{key}`; {help}")));
    }
    let session = Session::of(&call)?;
    // `()` counts as not given, so that a script can pass on what `line_of` returns.
    let given = |key: &str| place.get(key).filter(|value| !value.is_unit());

    let help = given("help").map(Dynamic::to_string);
    let mut finding = Finding::new(Code::RuleFailed, message).help_if_any(help);
    if let Some(severity) = given("severity") {
        finding = finding.severity(read_severity(severity)?);
    }
    let line = given("line").map_or(Ok(1), read_line)?;
    if let Some(file) = given("file") {
        let path = session.world.resolve(&file.to_string()).map_err(throw)?;
        finding = finding.at_line(paths::relative(&path, &session.report_folder), line);
    }
    session.report(finding)
}

fn read_severity(value: &Dynamic) -> ScriptResult<Severity> {
    rhai::serde::from_dynamic(value)
        .map_err(|_| throw("`severity` must be \"critical\", \"warning\" or \"note\""))
}

fn read_line(value: &Dynamic) -> ScriptResult<usize> {
    match value.as_int().map(usize::try_from) {
        Ok(Ok(line)) if line > 0 => Ok(line),
        _ => Err(throw("`line` must be a number from 1")),
    }
}

fn undecided(call: NativeCallContext, reason: &str) -> ScriptResult<()> {
    Session::of(&call)?.report(Finding::new(Code::RuleUndecided, reason))
}
