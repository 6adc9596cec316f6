//! The MCP server, through the official Python client, which also checks each answer against its schema.

use crate::need;
use crate::support::server::Server;
use crate::support::{Project, TRUTH};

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
        ["check_markdown", { "text": "`src/a.js` and\n`src/cart.js`" }]
    ]);
    let answers = project
        .run("mcp-python", &["-c", CLIENT, TRUTH, &calls.to_string()])
        .exits(0)
        .json();
    let tools = answers[0]["tools"].as_array().unwrap();
    assert!(
        tools.len() == 3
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
