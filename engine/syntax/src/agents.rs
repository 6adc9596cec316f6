//! The files that coding agents load. To add a tool, add its rows to `FILES`.

use self::Loaded::{Instructions, Rule, Settings, Skill};
use crate::{paths, wildcard};

/// What a file is to the agent that loads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loaded {
    /// It is always read, and is about the project.
    Instructions,
    /// Instructions whose front matter may say which files they apply to.
    Rule(Globs),
    /// A skill, command or subagent. Many are written to work in any project.
    Skill,
    /// JSON or TOML that names the scripts of hooks and MCP servers.
    Settings,
}

/// How an agent reads the globs that say when a rule applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Globs {
    /// Their key in the front matter.
    pub key: &'static str,
    /// They are read as lines of a `.gitignore`, in which `./src` matches nothing.
    pub are_ignore_patterns: bool,
}

const fn rule(key: &'static str) -> Loaded {
    Rule(Globs {
        key,
        are_ignore_patterns: false,
    })
}

/// A row matches at any depth. One that ends in `/` stands for the Markdown files in that folder,
/// and a `*` for any part of one name.
#[rustfmt::skip]
pub const FILES: &[(&str, Loaded)] = &[
    // Claude Code
    ("CLAUDE.md", Instructions),
    ("CLAUDE.local.md", Instructions),
    (".claude/agent-memory/", Instructions),
    (".claude/rules/", Rule(Globs { key: "paths", are_ignore_patterns: true })),
    (".claude/skills/", Skill),
    (".claude/commands/", Skill),
    (".claude/agents/", Skill),
    (".claude/settings.json", Settings),
    (".claude/settings.local.json", Settings),
    (".claude-plugin/plugin.json", Settings),
    (".mcp.json", Settings),
    // Codex
    ("AGENTS.md", Instructions),
    ("AGENTS.override.md", Instructions),
    (".codex/rules/", Instructions),
    (".agents/skills/", Skill),
    (".codex/skills/", Skill),
    (".codex/agents/", Skill),
    (".codex/agents/*.toml", Settings),
    (".codex/config.toml", Settings),
    (".codex/hooks.json", Settings),
    // Copilot
    (".github/copilot-instructions.md", Instructions),
    (".github/instructions/", rule("applyTo")),
    (".github/skills/", Skill),
    (".github/prompts/", Skill),
    (".github/agents/", Skill),
    (".github/hooks/*.json", Settings),
    (".vscode/mcp.json", Settings),
    // Cursor
    (".cursorrules", Instructions),
    (".cursor/BUGBOT.md", Instructions),
    (".cursor/rules/", rule("globs")),
    (".cursor/skills/", Skill),
    (".cursor/commands/", Skill),
    (".cursor/agents/", Skill),
    (".cursor/mcp.json", Settings),
    (".cursor/hooks.json", Settings),
    // Gemini CLI and Qwen Code
    ("GEMINI.md", Instructions),
    ("QWEN.md", Instructions),
    (".gemini/skills/", Skill),
    (".gemini/agents/", Skill),
    (".gemini/commands/*.toml", Settings),
    (".gemini/settings.json", Settings),
    // Windsurf and Devin
    (".windsurfrules", Instructions),
    (".windsurf/rules/", rule("globs")),
    (".devin/rules/", rule("globs")),
    // Cline
    (".clinerules", Instructions),
    (".clinerules/", rule("paths")),
    // Kiro
    (".kiro/steering/", rule("fileMatchPattern")),
    (".kiro/skills/", Skill),
    (".kiro/settings/mcp.json", Settings),
    // Roo
    (".roo/rules*/", Instructions),
    (".roo/mcp.json", Settings),
    // Junie, Zed, Goose and Augment
    (".junie/guidelines.md", Instructions),
    (".rules", Instructions),
    (".goosehints", Instructions),
    (".augment-guidelines", Instructions),
];

/// The folder that has this in it is a plugin.
pub const PLUGIN_MARK: &str = ".claude-plugin";
/// As `FILES`, but only directly in a plugin.
const PLUGIN_FILES: &[(&str, Loaded)] = &[
    ("skills/", Skill),
    ("commands/", Skill),
    ("agents/", Skill),
    ("hooks/hooks.json", Settings),
];

/// The names of the instruction files that hold Markdown and have no extension.
pub fn is_markdown_without_extension(name: &str) -> bool {
    name.starts_with('.')
        && paths::extension(name).is_none()
        && FILES.contains(&(name, Instructions))
}

/// Whether an `@` import in this file starts at the file's folder, as Claude Code and Gemini have it.
/// Other agents take it as a path in the project.
pub fn imports_from_own_folder(path: &str) -> bool {
    matches!(
        paths::file_name(path),
        "CLAUDE.md" | "CLAUDE.local.md" | "GEMINI.md"
    ) || path.contains(".claude/rules/")
}

/// The order in which files are read: those that the table names at the top come first.
pub fn rank(path: &str) -> usize {
    let position = FILES.iter().position(|(row, _)| *row == path);
    position.unwrap_or(FILES.len())
}

/// Whether it is Markdown, with any of its endings or with none.
pub fn is_document(path: &str) -> bool {
    paths::is_markdown(path) || is_markdown_without_extension(paths::file_name(path))
}

/// What a file of the project is to an agent, and the folder that the agent works in to load it.
pub fn loaded_as(path: &str) -> Option<(Loaded, &str)> {
    let may_match = paths::is_markdown(path) || path.starts_with('.') || path.contains("/.");
    if !may_match {
        return None;
    }
    // The outermost match counts: an `AGENTS.md` inside a skill is a part of that skill.
    let slashes = path.match_indices('/').map(|(slash, _)| slash + 1);
    std::iter::once(0).chain(slashes).find_map(|start| {
        let loaded = first_match(FILES, &path[start..])?;
        Some((loaded, path[..start].trim_end_matches('/')))
    })
}

/// Whether a folder may hold files that are loaded. The path starts where the agent works.
pub fn may_load_from(folder: &str) -> bool {
    let leads_to = |(row, _): &(&str, Loaded)| {
        let Some((row_folder, _)) = row.rsplit_once('/') else {
            return false;
        };
        let mut pairs = row_folder.split('/').zip(folder.split('/'));
        let is_too_deep = folder.matches('/').count() > row_folder.matches('/').count();
        pairs.all(|(wanted, name)| wildcard::matches(wanted, name))
            && (row.ends_with('/') || !is_too_deep)
    };
    folder.starts_with('.') && FILES.iter().any(leads_to)
}

/// As `loaded_as`, for a path from the top of a plugin.
pub fn loaded_from_plugin(path: &str) -> Option<Loaded> {
    first_match(PLUGIN_FILES, path)
}

fn first_match(rows: &[(&str, Loaded)], path: &str) -> Option<Loaded> {
    let (_, loaded) = rows.iter().find(|(row, _)| matches(row, path))?;
    Some(*loaded)
}

fn matches(row: &str, path: &str) -> bool {
    if row.bytes().next() != path.bytes().next() {
        return false;
    }
    let mut names = path.split('/');
    let is_next = |wanted: &str| {
        names
            .next()
            .is_some_and(|name| wildcard::matches(wanted, name))
    };
    if !row.split_terminator('/').all(is_next) {
        return false;
    }
    match names.next() {
        Some(_) => row.ends_with('/') && paths::is_markdown(path),
        None => !row.ends_with('/'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_known_by_its_name_and_folder() {
        for (path, expected) in [
            ("AGENTS.md", Some((Instructions, ""))),
            ("web/app/CLAUDE.md", Some((Instructions, "web/app"))),
            ("web/.cursor/rules/a/b.mdc", Some((rule("globs"), "web"))),
            (".roo/rules-code/a.md", Some((Instructions, ""))),
            (".clinerules", Some((Instructions, ""))),
            (".clinerules/a.md", Some((rule("paths"), ""))),
            (".claude/skills/a/AGENTS.md", Some((Skill, ""))),
            (".github/hooks/guard.json", Some((Settings, ""))),
            (".claude/skills/a/run.sh", None),
            (".github/hooks/a/b.json", None),
            ("MY_AGENTS.md", None),
            ("udev/99-usb.rules", None),
        ] {
            assert_eq!(loaded_as(path), expected, "{path}");
        }
    }
}
