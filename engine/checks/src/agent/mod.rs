//! Claims about what an agent's runtime resolves to.

mod codex;
mod judge;

use std::path::PathBuf;

use self::codex::{CodexSetting, SETTINGS};
use crate::claim::{About, Declaration, Keys, Kind, List, Setting};

const ABOUT: About = About {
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

pub fn kind() -> Kind {
    Kind::new("agent", &ABOUT, read)
}

struct AgentClaim {
    folder: PathBuf,
    /// Each setting that is claimed, with its claimed value.
    settings: Vec<(&'static CodexSetting, Setting<String>)>,
    instructions: Option<List<String>>,
    mcp_servers: Option<List<String>>,
}

fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<AgentClaim> {
    let settings = SETTINGS
        .iter()
        .filter_map(|setting| Some((setting, keys.take::<String>(setting.key)?)))
        .collect();
    let instructions = keys.list("instructions");
    let mcp_servers = keys.list("mcp_servers");
    let agent = &declaration.subject;
    if agent.get() != "codex" {
        let help = "only Codex has a resolver to ask; \
                    for Claude Code, use a [baseline] taken with `truth snapshot --claude`";
        keys.invalid(
            declaration.span,
            format!("there is no agent `{agent}`"),
            help,
        );
    }
    Some(AgentClaim {
        folder: declaration.scope.folder.clone(),
        settings,
        instructions,
        mcp_servers,
    })
}
