//! `truth mcp`: an MCP server on stdio. Each call looks anew, and no argument can make it send a write.

use std::path::PathBuf;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;
use serde_json::{Value, json};
use truth::{Check, MemoryKind, Report, Verdict};
use truth_engine::settings;

use super::Ending;

pub fn run() -> Ending {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| error.to_string())?;
    // It ends when its input does, even if no client ever spoke.
    runtime.block_on(async { Server.serve(rmcp::transport::stdio()).await.ok()?.waiting().await.ok() });
    runtime.shutdown_background();
    Ok(Verdict::Pass)
}

struct Server;

#[derive(Deserialize)]
#[serde(
    tag = "name",
    content = "arguments",
    rename_all = "snake_case",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
enum Call {
    VerifyMemoryReference {
        kind: MemoryKind,
        value: String,
        repo_root: Option<PathBuf>,
    },
    CheckMarkdown {
        text: String,
        repo_root: Option<PathBuf>,
    },
    Check {
        repo_root: Option<PathBuf>,
        manifest: Option<PathBuf>,
        profile: Option<String>,
        only: Option<Vec<String>>,
        skip: Option<Vec<String>>,
    },
}

impl Call {
    /// The short text for the model, and the whole answer.
    fn answer(self) -> Result<(String, Value), String> {
        let folder = |given: Option<PathBuf>| given.map_or_else(super::project_folder, Ok);
        let existing = |given| {
            folder(given)
                .and_then(|it| if it.is_dir() { Ok(it) } else { Err(format!("`{}` is not a folder", it.display())) })
        };
        let reported = |report: Report| (truth::brief(&report), json!(report));
        Ok(match self {
            Self::VerifyMemoryReference { kind, value, repo_root } => {
                let found = truth::verify_reference(folder(repo_root)?, kind, &value);
                (
                    truth::plain(
                        &[Some(&*found.summary), found.help.as_deref()]
                            .into_iter()
                            .flatten()
                            .collect::<Vec<_>>()
                            .join("; "),
                    ),
                    json!(found),
                )
            }
            Self::CheckMarkdown { text, repo_root } => {
                reported(Check::new(existing(repo_root)?).without_manifest().markdown(text).run())
            }
            Self::Check { repo_root, manifest, profile, only, skip } => {
                let profile =
                    profile.or_else(|| settings::text(settings::PROFILE)).filter(|profile| !profile.is_empty());
                let check = manifest.into_iter().fold(Check::new(existing(repo_root)?), Check::manifest);
                let check =
                    only.into_iter().flatten().fold(profile.into_iter().fold(check, Check::profile), Check::only);
                reported(skip.into_iter().flatten().fold(check, Check::skip).run())
            }
        })
    }
}

fn tools() -> Vec<Tool> {
    let text = |about: &str| json!({ "type": "string", "description": about });
    let texts = |about: &str| json!({ "type": "array", "items": { "type": "string" }, "description": about });
    let root = text("The project's folder; by default the one that the server was started in");
    let object = |properties: Value, required: &[&str]| {
        let schema = [("type", json!("object")), ("properties", properties), ("required", json!(required))];
        Arc::new(schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect::<serde_json::Map<_, _>>())
    };
    let verification = json!({
        "exists": { "type": "boolean" }, "status": { "enum": ["pass", "fail", "unknown", "error"] }, "foundIn": texts("Where it is"),
        "matchCount": { "type": "integer" }, "lastModified": { "type": ["string", "null"] }, "summary": { "type": "string" },
    });
    let verification = object(verification, &["exists", "status", "foundIn", "matchCount", "summary"]);
    let objects = json!({ "type": "array", "items": { "type": "object" } });
    let report = json!({
        "verdict": { "enum": ["pass", "drift", "error"] }, "score": { "type": "integer" }, "ready_for_diagnosis": { "type": "boolean" },
        "summary": { "type": "object" }, "problems": objects, "claims": objects,
    });
    let report = object(report, &["verdict", "score", "ready_for_diagnosis", "summary", "problems", "claims"]);
    let reference = json!({
        "kind": { "type": "string", "enum": ["path", "symbol", "flag", "command"] },
        "value": text("Such as src/a.ts, loadAll, --dry-run or `make test`"), "repoRoot": root,
    });
    let selection = json!({
        "repoRoot": root, "manifest": text("Another manifest than truth.toml"), "profile": text("A profile of the manifest"),
        "only": texts("Claim ids to judge, such as process.*"), "skip": texts("Claim ids to leave out"),
    });
    let markdown = json!({ "text": text("The Markdown"), "repoRoot": root });
    [
        ("verify_memory_reference", "Check that a remembered path, symbol, flag or command still exists, before relying on it.", object(reference, &["kind", "value"]), &verification),
        ("check_markdown", "Check all that a piece of Markdown, such as a memory, cites in this project.", object(markdown, &["text"]), &report),
        ("check", "Check that the project's processes, routes, variables and instructions are as it says. Do this before diagnosing.", object(selection, &[]), &report),
    ]
    .into_iter()
    .map(|(name, about, input, output)| {
        let hints = ToolAnnotations::new().read_only(true).idempotent(true).open_world(name == "check");
        Tool::new(name, about, input).with_raw_output_schema(output.clone()).with_annotations(hints)
    })
    .collect()
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("truth", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !tools().iter().any(|tool| tool.name == request.name) {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None));
        }
        let call = json!({ "name": request.name, "arguments": request.arguments.unwrap_or_default() });
        let answer = tokio::task::spawn_blocking(|| {
            serde_json::from_value::<Call>(call).map_err(|error| error.to_string())?.answer()
        });
        let result = match answer.await.unwrap_or_else(|_| Err("the check crashed".to_owned())) {
            Ok((text, whole)) => {
                let mut result = CallToolResult::structured(whole);
                result.content = vec![ContentBlock::text(text)];
                result
            }
            Err(why) => CallToolResult::error(vec![ContentBlock::text(why)]),
        };
        Ok(result.into())
    }
}
