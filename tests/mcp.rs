//! The MCP server, through the official Python client, which also checks each answer against its schema.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::need;
use crate::support::server::{Server, reply};
use crate::support::{Project, Running, TRUTH, eventually};

const CLIENT: &str = r#"
import asyncio, json, sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

async def main():
    server = StdioServerParameters(command=sys.argv[1], args=["mcp"])
    async with stdio_client(server) as pipes, ClientSession(*pipes) as session:
        await session.initialize()
        dump = lambda model: model.model_dump(by_alias=True, mode="json")
        answers = [dump(await session.list_tools())]
        for name, arguments in json.loads(sys.argv[2]):
            answers.append(dump(await session.call_tool(name, arguments)))
            open("src/a.js", "w").close()
        print(json.dumps(answers))

asyncio.run(main())
"#;

#[test]
fn every_tool_is_listed_and_sees_the_present_and_no_write_is_sent() {
    need!("mcp-python");
    let server = Server::with(&[("POST /a", 201)]);
    let project = Project::with(&format!(
        "[server]\na = '{}'\n[route]\n'POST /a' = {{ send = true }}",
        server.url
    ));
    project.write("src/a.js", "function loadAll() {}");
    let reference =
        serde_json::json!(["verify_memory_reference", { "kind": "symbol", "value": "loadAll" }]);
    let calls = serde_json::json!([
        reference, reference, ["check", {}], ["check", { "allowWrites": true }],
        ["check_markdown", { "text": "`src/a.js` and\n`src/cart.js`" }], ["drift", {}]
    ]);
    let answers = project
        .run("mcp-python", &["-c", CLIENT, TRUTH, &calls.to_string()])
        .exits(0)
        .json();
    let tools = answers[0]["tools"].as_array().unwrap();
    assert!(
        tools.len() == 4
            && tools[0]["name"] == "drift"
            && tools
                .iter()
                .all(|tool| tool["annotations"]["readOnlyHint"] == true
                    && tool["outputSchema"].is_object())
    );
    assert_eq!(
        [1, 2].map(|at| answers[at]["structuredContent"]["exists"].clone()),
        [true, false]
    );
    assert!(
        answers[3]["structuredContent"]["verdict"] == "pass"
            && answers[4]["isError"] == true
            && server.writes().is_empty()
    );
    assert!(
        answers[5]["content"][0]["text"]
            .as_str()
            .unwrap()
            .starts_with("DRIFT: 1 hold, 1 do not")
    );
}

const HELLO: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
const CHECK: &str = r#"{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"check"}}"#;

#[test]
fn a_line_that_is_not_json_gets_an_error_and_the_session_goes_on() {
    let project = Project::with("[env]\nHOME = {}");
    let half_a_pair = r#"{"jsonrpc":"2.0","id":2,"method":"ping","params":{"text":"\ud83d"}}"#;
    project.write(
        "input",
        format!("{HELLO}\n{{broken\n{half_a_pair}\n{CHECK}\n"),
    );
    let output = project
        .run("sh", &["-c", "\"$0\" mcp < input", TRUTH])
        .stdout;
    let replies: Vec<Value> = output
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let reply_to = |id: Value| replies.iter().find(|reply| reply["id"] == id).unwrap();
    assert_eq!(reply_to(Value::Null)["error"]["code"], -32700);
    assert_eq!(reply_to(2.into())["error"]["code"], -32700);
    assert_eq!(
        reply_to(3.into())["result"]["structuredContent"]["verdict"],
        "pass"
    );
}

#[test]
fn a_cancelled_call_sends_no_more_requests() {
    let server = Server::new(|_| {
        std::thread::sleep(Duration::from_millis(20));
        reply(200, "ok")
    });
    let routes: String = (0..2000)
        .map(|number| format!("'GET /r{number}' = 200\n"))
        .collect();
    let project = Project::with(&format!(
        "[server.a]\nurl = '{}'\nconcurrency = 1\n[route]\n{routes}",
        server.url
    ));
    let mut command = project.command(TRUTH, &["mcp"]);
    let mut running = Running(
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let input = running.0.stdin.as_mut().unwrap();
    writeln!(input, "{HELLO}\n{CHECK}").unwrap();
    eventually("a request", || !server.requests().is_empty());
    writeln!(
        input,
        r#"{{"jsonrpc":"2.0","method":"notifications/cancelled","params":{{"requestId":3}}}}"#
    )
    .unwrap();
    eventually("silence", || {
        let before = server.requests().len();
        std::thread::sleep(Duration::from_millis(300));
        server.requests().len() == before
    });
    assert!(server.requests().len() < 500);
}

#[test]
fn drift_lists_only_what_is_new_and_stays_small() {
    need!("mcp-python", "git");
    let project = Project::with_old_drift();
    let links: String = (0..500)
        .map(|number| format!("[a]({}{number}.md)\n", "ж".repeat(60)))
        .collect();
    project.write("src/CLAUDE.md", links);
    project.write("AGENTS.md", "Taxes live in `app/taxes.py`.\n");
    let calls = serde_json::json!([["drift", { "since": "HEAD" }]]);
    let run = project.run("mcp-python", &["-c", CLIENT, TRUTH, &calls.to_string()]);
    let answer = &run.exits(0).json()[1];
    let content = &answer["structuredContent"];
    let shown = content["findings"].as_array().unwrap().len() as u64;
    assert!(
        shown > 0 && content["omitted"] == 500 - shown && content["known"] == 1,
        "{content}"
    );
    assert!(answer.to_string().len() < 20_000);
}
