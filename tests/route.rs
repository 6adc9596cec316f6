//! Routes, against servers that record what they are sent.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier};

use crate::support::server::{Server, certified, reply, routed};
use crate::support::{Project, free_port};

fn project(server: &Server, settings: &str, routes: &str) -> Project {
    Project::with(&format!(
        "[server.api]\nurl = \"{}\"\n{settings}\n[route]\n{routes}",
        server.url
    ))
}

fn many(count: usize) -> String {
    (0..count)
        .map(|n| format!("'GET /r{n}' = {{}}\n"))
        .collect()
}

#[test]
fn each_key_fails_with_its_own_code() {
    let server = Server::with(&[
        ("GET /a", 200),
        ("GET /boom", 500),
        ("GET /f/a%20b%2F", 200),
        ("POST /w", 201),
    ]);
    let routes = concat!(
        "'GET /a' = { status = [200, 204], contains = 'ok' }\n\
         'GET /boom' = {}\n\
         'GET /w' = {}\n\
         'POST /w' = {}\n\
         'GET /f/:n' = { params = { n = 'a b/' } }\n",
        "s = { subject = 'GET /a', status = 201 }\nb = { subject = 'GET /a', contains = 'no', max_latency = '1ns' }\n",
        "u = { subject = 'GET /a', served = false }\n'GET /old' = { served = false }\n",
    );
    let results = project(&server, "", routes).check(&[]).results();
    assert_eq!(
        results,
        [
            "pass",
            "route/broken",
            "route/ghost",
            "pass",
            "pass",
            "route/status",
            "route/body route/slow",
            "route/unexpected",
            "pass"
        ]
    );
    assert!(server.writes().is_empty());
}

#[test]
fn writes_need_both_switches_and_are_sent_once_in_manifest_order() {
    let server = Server::with(&[("POST /z", 201), ("DELETE /a", 204), ("PUT /b", 200)]);
    let project = project(
        &server,
        "",
        "'POST /z' = { send = true, status = 201 }\n'DELETE /a' = { send = true }\n'PUT /b' = {}\n",
    );
    assert_eq!(
        project.check(&[]).results(),
        ["route/undecided", "pass", "pass"]
    );
    assert!(server.writes().is_empty());
    project
        .check(&["--allow-writes", "--wait", "5s", "--strict"])
        .exits(0);
    assert_eq!(server.writes(), ["POST /z", "DELETE /a"]);
}

#[test]
fn requests_overlap_up_to_the_limit_on_kept_connections() {
    // No route is answered until four wait at once.
    let together = Barrier::new(4);
    let server = Server::new(move |request| {
        let is_route = request.path.starts_with("/r");
        is_route.then(|| together.wait());
        reply(if is_route { 200 } else { 404 }, "")
    });
    project(&server, "concurrency = 4", &many(40))
        .set("RAYON_NUM_THREADS", "1")
        .check(&[])
        .exits(0);
    assert_eq!(
        (server.requests().len(), server.log.connections.load(SeqCst)),
        (41, 4)
    );
}

#[test]
fn https_trusts_only_what_it_is_told_to() {
    let (config, pem) = certified();
    let server = Server::start(0, Some(config), |request| {
        routed(&[("GET /a", 200)], request)
    });
    let mut untold = project(&server, "", "'GET /a' = 200");
    untold.check(&[]).exits(2).says("unknown issuer");
    let roots = untold.write("roots.pem", &pem);
    untold
        .set("SSL_CERT_FILE", roots.to_str().unwrap())
        .check(&[])
        .exits(0);
    let told = project(&server, "ca_file = 'ca.pem'", "'GET /a' = 200");
    told.write("ca.pem", pem);
    told.check(&[]).exits(0);
}

#[test]
fn values_from_the_environment_never_appear_in_the_output() {
    let server = Server::new(|request| {
        (
            500,
            format!("Server: {}\r\n", request.headers.replace('\n', " ")),
            request.path.clone(),
        )
    });
    let mut project = Project::with(concat!(
        "[server.a]\nurl = '${env:URL}'\nheaders = { Authorization = 'Bearer ${env:TOKEN}', X-Api-Key = 'hunter4' }\n",
        "[route]\n'GET /u/{id}' = { status = 200, params = { id = '${env:ID}' } }\n",
    ));
    project
        .set("URL", &format!("{}/hunter1", server.url))
        .set("TOKEN", "hunter2")
        .set("ID", "hunter3");
    project
        .truth(&["check"])
        .says(r#"curl -i -H "Authorization: Bearer ${TOKEN}" -H "X-Api-Key: ${X_API_KEY}" "${URL}/u/${ID}""#);
    assert!(
        server
            .requests()
            .contains(&"GET /hunter1/u/hunter3".to_owned())
    );
    let output = project.every_output();
    assert!(
        !output.contains("hunter") && !output.contains(&server.url[7..]),
        "{output}"
    );
}

#[test]
fn a_server_that_is_down_or_hangs_is_reported_as_one_error() {
    let down = Project::with(&format!(
        "[server]\na = 'http://127.0.0.1:{}'\n[route]\n{}",
        free_port(),
        many(20)
    ));
    assert_eq!(
        down.truth(&["check"])
            .exits(2)
            .says("connection refused")
            .stdout
            .matches("route/unreachable")
            .count(),
        1
    );
    let silent = Server::new(|_| {
        loop {
            std::thread::park();
        }
    });
    project(&silent, "timeout = '200ms'", &many(500))
        .check(&[])
        .exits(2)
        .says("no reply came within 200 ms");
    assert!(silent.requests().len() < 30);
}

#[test]
fn a_rate_limit_is_waited_out_and_a_gateway_is_no_ghost() {
    let refusals = Arc::new(AtomicUsize::new(0));
    let limited = Server::new(move |request| match refusals.fetch_add(1, SeqCst) {
        0 | 1 => (429, "Retry-After: 1\r\n".into(), String::new()),
        _ => routed(&[("GET /r0", 200)], request),
    });
    assert_eq!(
        project(&limited, "", &many(2)).check(&[]).results(),
        ["pass", "route/ghost"]
    );
    for status in [429, 502, 503, 504] {
        let server = Server::new(move |_| (status, "Retry-After: 3600\r\n".into(), String::new()));
        assert_eq!(
            project(&server, "", "'GET /a' = {}\n'POST /b' = { served = false }")
                .check(&[])
                .statuses(),
            ["error"; 2]
        );
    }
}

#[test]
fn replies_that_differ_only_by_echo_and_nonce_are_the_same() {
    let server = Server::new(|request| {
        let nonce: String = std::iter::repeat_with(fastrand::alphabetic)
            .take(12)
            .collect();
        reply(
            200,
            &format!(
                "<p nonce=\"{nonce}\">{}</p>",
                request.path.replace('/', "&#x2F;")
            ),
        )
    });
    let run = project(&server, "", "'GET /api/foo' = {}\n'GET /b' = 200\n").check(&[]);
    assert_eq!(
        (run.results(), run.statuses()),
        (
            vec!["route/undecided".into(), "route/catch-all".into()],
            vec!["unknown".into(), "pass".into()]
        )
    );
}

#[test]
fn a_guard_on_a_prefix_does_not_prove_a_route() {
    let server = Server::new(|request| {
        reply(
            if request.path.starts_with("/admin") {
                401
            } else {
                404
            },
            "",
        )
    });
    assert_eq!(
        project(&server, "", "'GET /admin' = {}\n'GET /admin/x' = {}")
            .check(&[])
            .says("Bearer")
            .statuses(),
        ["unknown"; 2]
    );
}

#[test]
fn a_near_path_and_a_wrong_base_are_named() {
    let server = Server::with(&[("GET /a/", 200), ("GET /api/b", 200)]);
    let run = project(&server, "", "'GET /a' = {}\n'GET /b' = {}").truth(&["check"]);
    assert_eq!(
        run.says("`/a/` is served")
            .says("`/api/b` is served")
            .stdout
            .matches("base URL is probably wrong")
            .count(),
        1
    );
}

#[test]
fn wait_ends_as_soon_as_all_holds() {
    let port = free_port();
    let project = Project::with(&format!(
        "[server]\na = 'http://127.0.0.1:{port}'\n[route]\n'GET /a' = 200"
    ));
    project
        .check(&["--wait", "300ms"])
        .exits(2)
        .says("waiting for route.GET /a");
    let looks = AtomicUsize::new(0);
    let server = Server::start(port, None, move |request| {
        reply(
            if request.path == "/a" && looks.fetch_add(1, SeqCst) == 2 {
                200
            } else {
                503
            },
            "",
        )
    });
    project.check(&["--wait", "1h"]).exits(0);
    assert_eq!(
        server
            .requests()
            .iter()
            .filter(|request| *request == "GET /a")
            .count(),
        3
    );
}
