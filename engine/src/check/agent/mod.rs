//! Claims about what an agent's runtime resolves to.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::claim::Check;
use crate::code::Code;
use crate::finding::{Finding, Judgement, Plane};
use crate::manifest::{Entry, Keys, List, Setting};
use crate::observe::runtime::{Capture, portable};
use crate::observe::{Observations, Pending};
use crate::source::Span;
use crate::{paths, words};

pub struct AgentClaim {
    folder: PathBuf,
    settings: Vec<(&'static str, Setting<String>)>,
    instructions: Option<List<String>>,
    mcp_servers: Option<List<String>>,
}

pub fn read(keys: &mut Keys, entry: &mut Entry) -> Option<AgentClaim> {
    let settings = ["model", "provider", "reasoning_effort", "approval_policy", "sandbox"];
    let settings = settings.into_iter().filter_map(|key| Some((key, keys.take(key)?))).collect();
    let (instructions, mcp_servers) = (keys.list("instructions"), keys.list("mcp_servers"));
    if entry.subject.get() != "codex" {
        let help =
            "only Codex has a resolver to ask; for Claude Code, use a [baseline] taken with `truth snapshot --claude`";
        keys.invalid(entry.span, format!("there is no agent `{}`", entry.subject), help);
    }
    Some(AgentClaim { folder: entry.scope.folder.clone(), settings, instructions, mcp_servers })
}

impl Check for AgentClaim {
    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        let capture = Capture {
            codex: Some(paths::relative(&self.folder, &seen.project.root)),
            resolve_thread: true,
            ..Capture::default()
        };
        let records = match seen.captures.get(&capture)? {
            Ok(records) => records,
            Err(why) => return Ok(Finding::new(Code::AgentError, format!("cannot ask Codex: {why}")).into()),
        };
        let data =
            |kind: &str| records.iter().find(|record| record.kind == kind).map_or(&Value::Null, |record| &record.data);
        let (thread, config) = (data("codex.thread"), data("codex.config"));
        let names = |object: &Value| -> BTreeSet<String> {
            object
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, it)| it["enabled"] != false)
                .map(|(name, _)| name.clone())
                .collect()
        };
        let (instructions, servers) = (names(data("codex.instructions")), names(&config["mcp_servers"]));
        let as_stored = |path: &String| {
            if path.starts_with('$') {
                path.clone()
            } else {
                portable(&paths::resolve(&self.folder, path), &self.folder)
            }
        };
        let lists = [
            self.instructions
                .as_ref()
                .and_then(|it| compare("instructions", it.span, it.values().map(as_stored).collect(), &instructions)),
            self.mcp_servers
                .as_ref()
                .and_then(|it| compare("mcp_servers", it.span, it.values().cloned().collect(), &servers)),
        ];
        let settings = self.settings.iter().filter_map(|(key, claimed)| judge_setting(key, claimed, thread, config));
        let evidence = json!({ "thread": thread, "instructions": instructions, "mcp_servers": servers });
        Ok(Judgement::of(settings).with(lists.into_iter().flatten()).seen(Plane::Resolved, "codex", evidence))
    }
}

fn judge_setting(key: &str, claimed: &Setting<String>, thread: &Value, config: &Value) -> Option<Finding> {
    let found = if key == "sandbox" { &thread[key]["type"] } else { &thread[key] };
    let found = found.as_str().map_or_else(|| found.to_string(), str::to_owned);
    // The settings file says `workspace-write` where the runtime says `workspaceWrite`.
    let spelt = |text: &str| match key {
        "sandbox" | "approval_policy" => text.replace(['-', '_'], "").to_lowercase(),
        _ => text.to_owned(),
    };
    let setting =
        [("provider", "model_provider"), ("reasoning_effort", "model_reasoning_effort"), ("sandbox", "sandbox_mode")];
    let setting = setting.into_iter().find(|(own, _)| *own == key).map_or(key, |(_, theirs)| theirs);
    let help = match config[setting]["layer"].as_str() {
        Some("default") | None => format!(
            "set `{setting}` in Codex's config.toml (a project's own counts once it is trusted), or correct the claim"
        ),
        Some(layer) => format!("Codex's {layer} settings give `{setting}`: change it there, or correct the claim"),
    };
    (spelt(&found) != spelt(claimed.get())).then(|| {
        let message = format!("Codex resolves {key} to `{found}`, not `{claimed}`");
        Finding::new(Code::AgentMismatch, message).at(claimed.span).label(format!("it is `{found}`")).help(help)
    })
}

fn compare(key: &str, span: Span, claimed: BTreeSet<String>, found: &BTreeSet<String>) -> Option<Finding> {
    let sides = [("also has", found.difference(&claimed)), ("lacks", claimed.difference(found))];
    let differences = sides.map(|(verb, names)| (verb, names.map(|name| format!("`{name}`")).collect::<Vec<_>>()));
    let differences: Vec<_> = differences
        .iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(verb, names)| format!("{verb} {}", words::all_of(names)))
        .collect();
    let label = format!("it {}", differences.join(", and "));
    let finding =
        Finding::new(Code::AgentMismatch, format!("Codex resolves other {key} than the claimed ones: {label}"));
    (!differences.is_empty())
        .then(|| finding.at(span).label(label).help("remove what should not be there, or correct the claim"))
}
