//! Claims about what an agent's runtime resolves to.

use std::collections::BTreeSet;
use std::collections::btree_set::Difference;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::claim::{About, Check};
use crate::code::Code;
use crate::finding::{Finding, Judgement, Plane};
use crate::manifest::{Entry, Keys, List, Setting};
use crate::observe::runtime::{Capture, portable};
use crate::observe::{Observations, Pending};
use crate::source::Span;
use crate::{paths, words};

pub const ABOUT: About = About {
    table: "What an agent's runtime resolves to, as `[agent.codex]`",
    keys: &[
        ("model", "The model of a new thread"),
        ("provider", "Its model provider"),
        ("reasoning_effort", "Its reasoning effort"),
        ("approval_policy", "When it asks before it acts"),
        ("sandbox", "Its sandbox, such as \"workspace-write\""),
        (
            "instructions",
            "The paths of all the instruction files that it loads",
        ),
        ("mcp_servers", "The names of all its enabled MCP servers"),
    ],
};

/// Each key with the name of the setting in Codex's own files.
const SETTINGS: [(&str, &str); 5] = [
    ("model", "model"),
    ("provider", "model_provider"),
    ("reasoning_effort", "model_reasoning_effort"),
    ("approval_policy", "approval_policy"),
    ("sandbox", "sandbox_mode"),
];

pub struct AgentClaim {
    folder: PathBuf,
    settings: Vec<(&'static str, Setting<String>)>,
    instructions: Option<List<String>>,
    mcp_servers: Option<List<String>>,
}

pub fn read(keys: &mut Keys, entry: &mut Entry) -> Option<AgentClaim> {
    let settings = SETTINGS
        .into_iter()
        .filter_map(|(key, _)| Some((key, keys.take(key)?)))
        .collect();
    let (instructions, mcp_servers) = (keys.list("instructions"), keys.list("mcp_servers"));
    if entry.subject.get() != "codex" {
        let help = "only Codex has a resolver to ask; for Claude Code, use a [baseline] taken with `truth snapshot --claude`";
        keys.invalid(
            entry.span,
            format!("there is no agent `{}`", entry.subject),
            help,
        );
    }
    Some(AgentClaim {
        folder: entry.scope.folder.clone(),
        settings,
        instructions,
        mcp_servers,
    })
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
            Err(why) => {
                return Ok(
                    Finding::new(Code::AgentError, format!("cannot ask Codex: {why}"))
                        .usual_help()
                        .into(),
                );
            }
        };
        let data = |kind: &str| {
            records
                .iter()
                .find(|record| record.kind == kind)
                .map_or(&Value::Null, |record| &record.data)
        };
        let (thread, config) = (data("codex.thread"), data("codex.config"));
        let (instructions, servers) = (
            enabled(data("codex.instructions")),
            enabled(&config["mcp_servers"]),
        );
        let mut findings: Vec<_> = self
            .settings
            .iter()
            .filter_map(|(key, claimed)| judge_setting(key, claimed, thread, config))
            .collect();
        if let Some(claimed) = &self.instructions {
            let paths = claimed.values().map(|path| self.as_stored(path)).collect();
            findings.extend(compare("instructions", claimed.span, paths, &instructions));
        }
        if let Some(claimed) = &self.mcp_servers {
            findings.extend(compare(
                "mcp_servers",
                claimed.span,
                claimed.values().cloned().collect(),
                &servers,
            ));
        }
        let evidence =
            json!({ "thread": thread, "instructions": instructions, "mcp_servers": servers });
        Ok(Judgement::of(findings).seen(Plane::Resolved, "codex", evidence))
    }
}

impl AgentClaim {
    /// A claimed path as a snapshot would store it. One such as `$CODEX_HOME/AGENTS.md` is so already.
    fn as_stored(&self, path: &str) -> String {
        if path.starts_with('$') {
            path.to_owned()
        } else {
            portable(&paths::resolve(&self.folder, path), &self.folder)
        }
    }
}

/// The names in an object, but for those that are switched off.
fn enabled(object: &Value) -> BTreeSet<String> {
    let entries = object.as_object().into_iter().flatten();
    entries
        .filter(|(_, entry)| entry["enabled"] != false)
        .map(|(name, _)| name.clone())
        .collect()
}

fn judge_setting(
    key: &str,
    claimed: &Setting<String>,
    thread: &Value,
    config: &Value,
) -> Option<Finding> {
    let found = if key == "sandbox" {
        &thread[key]["type"]
    } else {
        &thread[key]
    };
    let found = found
        .as_str()
        .map_or_else(|| found.to_string(), str::to_owned);
    // The settings file says `workspace-write` where the runtime says `workspaceWrite`.
    let spelt = |text: &str| match key {
        "sandbox" | "approval_policy" => text.replace(['-', '_'], "").to_lowercase(),
        _ => text.to_owned(),
    };
    let setting = SETTINGS
        .into_iter()
        .find(|(own, _)| *own == key)
        .map_or(key, |(_, theirs)| theirs);
    let help = match config[setting]["layer"].as_str() {
        Some("default") | None => format!(
            "set `{setting}` in Codex's config.toml (a project's own counts once it is trusted), or correct the claim"
        ),
        Some(layer) => format!(
            "Codex's {layer} settings give `{setting}`: change it there, or correct the claim"
        ),
    };
    (spelt(&found) != spelt(claimed.get())).then(|| {
        let message = format!("Codex resolves {key} to `{found}`, not `{claimed}`");
        Finding::new(Code::AgentMismatch, message)
            .at(claimed.span)
            .label(format!("it is `{found}`"))
            .help(help)
    })
}

fn compare(
    key: &str,
    span: Span,
    claimed: BTreeSet<String>,
    found: &BTreeSet<String>,
) -> Option<Finding> {
    let describe = |(verb, names): (&str, Difference<String>)| {
        let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
        (!names.is_empty()).then(|| format!("{verb} {}", words::all_of(names)))
    };
    let sides = [
        ("also has", found.difference(&claimed)),
        ("lacks", claimed.difference(found)),
    ];
    let differences = sides
        .into_iter()
        .filter_map(describe)
        .reduce(|more, fewer| format!("{more}, and {fewer}"))?;
    let message = format!("Codex resolves other {key} than the claimed ones: it {differences}");
    let finding = Finding::new(Code::AgentMismatch, message)
        .at(span)
        .label(format!("it {differences}"));
    Some(finding.help("remove what should not be there, or correct the claim"))
}
