//! `truth mcp`: an MCP server on stdio. Each call looks anew, and no argument can make it send a write.

mod tools;

use std::path::PathBuf;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;
use serde_json::{Value, json};
use truth::{Check, MemoryKind, Report, Verdict};
use truth_engine::settings;

use super::Ending;

pub fn run() -> Ending {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| error.to_string())?;
    // It ends when its input does, even if no client ever spoke.
    runtime.block_on(async {
        Server
            .serve(rmcp::transport::stdio())
            .await
            .ok()?
            .waiting()
            .await
            .ok()
    });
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
            folder(given).and_then(|it| {
                if it.is_dir() {
                    Ok(it)
                } else {
                    Err(format!("`{}` is not a folder", it.display()))
                }
            })
        };
        let reported = |report: Report| (truth::brief(&report), json!(report));
        Ok(match self {
            Self::VerifyMemoryReference {
                kind,
                value,
                repo_root,
            } => {
                let found = truth::verify_reference(folder(repo_root)?, kind, &value);
                let help = found
                    .help
                    .as_ref()
                    .map(|help| format!("; {help}"))
                    .unwrap_or_default();
                (
                    truth::plain(&format!("{}{help}", found.summary)),
                    json!(found),
                )
            }
            Self::CheckMarkdown { text, repo_root } => reported(
                Check::new(existing(repo_root)?)
                    .without_manifest()
                    .markdown(text)
                    .run(),
            ),
            Self::Check {
                repo_root,
                manifest,
                profile,
                only,
                skip,
            } => {
                let profile = profile
                    .or_else(|| settings::text(settings::PROFILE))
                    .filter(|profile| !profile.is_empty());
                let mut check = Check::new(existing(repo_root)?);
                check = manifest.into_iter().fold(check, Check::manifest);
                check = profile.into_iter().fold(check, Check::profile);
                check = only.into_iter().flatten().fold(check, Check::only);
                check = skip.into_iter().flatten().fold(check, Check::skip);
                reported(check.run())
            }
        })
    }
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
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !tools::all().iter().any(|tool| tool.name == request.name) {
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{}`", request.name),
                None,
            ));
        }
        let call =
            json!({ "name": request.name, "arguments": request.arguments.unwrap_or_default() });
        let answer = tokio::task::spawn_blocking(|| {
            serde_json::from_value::<Call>(call)
                .map_err(|error| error.to_string())?
                .answer()
        });
        let result = match answer
            .await
            .unwrap_or_else(|_| Err("the check crashed".to_owned()))
        {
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
