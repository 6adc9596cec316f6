//! What a route claim sends, and what it expects of the reply.

use crate::need;
use crate::support::server::{Server, json, reply};
use crate::support::{Project, eventually};

const HEALTH: &str = r#"{"status": "degraded", "db": {"status": "ok"}, "version": "2.4.1",
    "queues": [{"depth": 3}, {"depth": 900}], "api_token": "hunter2"}"#;

fn server() -> Server {
    Server::new(|request| match request.path.as_str() {
        "/health" => {
            let (status, headers, body) = json(200, HEALTH);
            (
                status,
                headers + "Cache-Control: no-store\r\nX-Left: 40\r\n",
                body,
            )
        }
        "/page" => reply(200, "<html>welcome</html>"),
        "/huge" => json(200, &format!("[{}1]", "1,".repeat(600_000))),
        _ => reply(404, "no"),
    })
}

fn project(server: &Server, routes: &str) -> Project {
    Project::with(&format!("server.api = '{}'\n[route]\n{routes}", server.url))
}

#[test]
fn each_expectation_can_hold_and_fail_and_all_share_one_request() {
    let rows = [
        ("json = { '$.db.status' = 'ok' }", "pass"),
        ("json = { '$.status' = 'ok' }", "route/json"),
        ("json = { '$.queues[*].depth' = { max = 900 } }", "pass"),
        (
            "json = { '$.queues[*].depth' = { max = 10 } }",
            "route/json",
        ),
        ("json = { '$.version' = { version = '>=2.4, <3' } }", "pass"),
        (
            "json = { '$.version' = { version = '>=2.10' } }",
            "route/json",
        ),
        (
            "json = { '$.version' = { same_as = 'app.toml#project.version' } }",
            "pass",
        ),
        (
            "json = { '$.status' = { same_as = 'app.toml#project.version' } }",
            "route/json",
        ),
        ("json = { '$.debug' = { exists = false } }", "pass"),
        ("json = { '$.debug' = { max = 1 } }", "route/json"),
        (
            "response_headers = { CACHE-control = 'no-store', x-left = { min = 10 } }",
            "pass",
        ),
        (
            "response_headers = { x-left = { exists = false } }",
            "route/header",
        ),
        (
            "contains = ['degraded', 'queues'], not_contains = 'Traceback'",
            "pass",
        ),
        ("not_contains = ['Traceback', 'degraded']", "route/body"),
        ("matches = 'depth\": \\d{3}'", "pass"),
        ("matches = 'depth\": \\d{4}'", "route/body"),
    ];
    let claims = rows.iter().enumerate().map(|(n, (keys, _))| {
        format!("r{n:02} = {{ subject = 'GET /health', status = 200, {keys} }}\n")
    });
    let server = server();
    let project = project(&server, &claims.collect::<String>());
    project.write("app.toml", "[project]\nversion = '2.4.1'\n");
    assert_eq!(project.check(&[]).results(), rows.map(|(_, result)| result));
    let asked = server.requests();
    assert_eq!(
        asked.iter().filter(|line| *line == "GET /health").count(),
        1
    );
}

#[test]
fn a_failure_points_at_its_own_key_and_shows_no_secret() {
    let project = project(
        &server(),
        "[route.'GET /health'.json]\n'$.db.status' = 'ok'\n'$.status' = 'ok'\n'$.api_token' = { min_length = 20 }\n",
    );
    let run = project.check(&[]);
    assert_eq!(run.places(), ["truth.toml:5:1", "truth.toml:6:19"]);
    run.says("degraded");
    assert!(!project.every_output().contains("hunter2"));
}

#[test]
fn a_body_that_is_not_json_or_is_cut_says_so() {
    let project = project(
        &server(),
        "'GET /page' = { json = { '$.a' = { exists = false } } }\n\
         'GET /huge' = { json = { '$[0]' = 1 } }\n\
         cut = { subject = 'GET /huge', not_contains = '2' }\n",
    );
    let run = project.check(&[]);
    assert_eq!(
        run.results(),
        ["route/json", "route/undecided", "route/undecided"]
    );
    run.says("is not JSON").says("1 MiB");
}

#[test]
fn a_bad_path_regex_or_range_is_an_error_at_its_line() {
    let server = server();
    let project = project(
        &server,
        "'GET /a' = { json = { '$.[' = 1 } }\n\
         'GET /b' = { matches = '(' }\n\
         'GET /c' = { json = { '$.v' = { version = 'new' } } }\n\
         'GET /d' = { json = { '$.v' = { same_as = 'none.toml#a' } } }\n",
    );
    let lines = project.check(&[]).exits(2).new_lines();
    assert_eq!(lines, [3, 4, 5, 6].map(|line| format!("truth.toml:{line}")));
    assert!(server.requests().is_empty());
}

#[test]
fn a_rule_gets_the_body_and_no_report_does() {
    let project = project(
        &server(),
        "health = { subject = 'GET /health' }\n[rule]\n\
         deep = { check = 'parse_json(claims()[0].evidence.body).queues[1].depth == 900' }\n",
    );
    assert_eq!(project.check(&[]).results(), ["pass", "pass"]);
    assert!(!project.every_output().contains("degraded"));
    project.truth(&["snapshot", "-o", "b.json"]).exits(0);
    assert!(!project.read("b.json").contains("degraded"));
}

#[test]
fn headers_queries_and_bodies_are_sent() {
    let server = Server::new(|request| {
        let is_right = match request.method.as_str() {
            "POST" => {
                request.body == r#"{"item":"tea","count":2}"#
                    && request.headers.contains("content-type: application/json")
            }
            _ => {
                request.path == "/find?q=a%20%26%20b" && request.headers.contains("x-key: hunter2")
            }
        };
        reply(if is_right { 200 } else { 400 }, "")
    });
    let mut project = project(
        &server,
        "'GET /find' = { status = 200, query = { q = 'a & b' }, headers = { X-Key = '${env:KEY}' } }\n\
         other = { subject = 'GET /find', status = 200, query = { q = 'a & b' } }\n\
         'POST /orders' = { status = 200, send = true, body = { item = 'tea', count = 2 } }\n",
    );
    project.set("KEY", "hunter2");
    assert!(!project.every_output().contains("hunter2"));
    assert!(server.writes().is_empty());
    let run = project.check(&["--allow-writes"]);
    assert_eq!(run.results(), ["pass", "route/status", "pass"]);
    assert_eq!(server.writes(), ["POST /orders"]);
}

#[test]
fn auth_holds_only_if_a_request_without_credentials_is_refused() {
    let server = Server::new(|request| {
        let has_token = request.headers.contains("bearer hunter2");
        match (request.path.as_str(), has_token) {
            ("/open", _) | ("/closed" | "/login-page" | "/hidden", true) => reply(200, "data"),
            ("/closed", false) => reply(401, ""),
            ("/login-page", false) => (302, "Location: /login\r\n".into(), String::new()),
            _ => reply(404, "no"),
        }
    });
    let routes = ["open", "closed", "login-page", "hidden"]
        .map(|path| format!("'GET /{path}' = {{ auth = true }}\n"));
    let project = Project::with(&format!(
        "server.api = {{ url = '{}', headers = {{ Authorization = 'Bearer hunter2' }} }}\n[route]\n{}",
        server.url,
        routes.concat()
    ));
    assert_eq!(
        project.check(&[]).results(),
        ["route/unprotected", "pass", "pass", "route/undecided"]
    );
}

#[test]
fn a_server_on_a_unix_socket_is_asked_there() {
    need!("uvicorn");
    let project = Project::with(
        "server.api = { socket = 'api.sock' }\n[route]\n'GET /health' = 200\n'GET /gone' = {}\n",
    );
    assert_eq!(project.check(&[]).results(), ["route/unreachable"; 2]);
    project.write(
        "app.py",
        "import fastapi\napp = fastapi.FastAPI()\napp.get('/health')(lambda: 1)\n",
    );
    let _running = project.spawn("uvicorn", &["--uds", "api.sock", "app:app"]);
    eventually("uvicorn", || {
        project.check(&[]).results() == ["pass", "route/ghost"]
    });
    project.check(&[]).says("--unix-socket");
}
