//! Dependencies, against real database servers on loopback.

use crate::need;
use crate::support::server::Server;
use crate::support::{Project, Running, await_port, eventually, free_port, is_root};

fn results(project: &Project, urls: &[String]) -> Vec<String> {
    let claims = urls
        .iter()
        .enumerate()
        .map(|(n, url)| format!("d{n} = '{url}'\n"));
    project.manifest(&format!("[dependency]\n{}", claims.collect::<String>()));
    assert!(!project.every_output().contains("hunter2"));
    project.check(&[]).results()
}

/// Postgres refuses to run as root.
pub fn postgres(project: &Project, script: &str) -> Running {
    let words = [
        "setpriv",
        "--reuid=65534",
        "--regid=65534",
        "--clear-groups",
        "sh",
        "-ec",
        script,
    ];
    let words = if is_root() { &words[..] } else { &words[4..] };
    project.spawn(words[0], &words[1..])
}

#[test]
fn postgres_is_up_only_when_it_takes_connections() {
    need!("initdb", "postgres");
    let project = Project::new();
    let port = free_port();
    project.run("chmod", &["777", ".", ".."]).exits(0);
    assert!(
        postgres(&project, "initdb -N -A trust data")
            .0
            .wait()
            .unwrap()
            .success()
    );
    let start = format!(
        "exec postgres -D data -p {port} -k {} -h 127.0.0.1",
        project.root.display()
    );
    let at = |scheme: &str, options: &str| {
        format!("{scheme}://app:hunter2@127.0.0.1:{port}/shop{options}")
    };
    let server = postgres(&project, &start);
    eventually("postgres", || {
        results(&project, &[at("postgresql+asyncpg", "")]) == ["pass"]
    });
    let local = format!(
        "jdbc:postgresql:///shop?host={}&port={port}",
        project.root.display()
    );
    let found = results(
        &project,
        &[
            local,
            at("postgres", "?sslmode=require"),
            at("redis", ""),
            at("mysql", ""),
            at("http", ""),
        ],
    );
    assert_eq!(
        found,
        [
            "pass",
            "dependency/wrong-service",
            "dependency/wrong-service",
            "dependency/wrong-service",
            "dependency/wrong-service"
        ]
    );
    project
        .run("kill", &["-INT", &server.0.id().to_string()])
        .exits(0);
    eventually("its end", || {
        !project.root.join("data/postmaster.pid").exists()
    });

    // A standby without `hot_standby` listens, and stays in recovery.
    let standby = postgres(
        &project,
        &format!("touch data/standby.signal; {start} -c hot_standby=off"),
    );
    await_port(port);
    assert_eq!(
        results(&project, &[at("postgres", ""), at("tcp", "")]),
        ["dependency/unreachable", "pass"]
    );
    project.check(&[]).says("starting up");
    project
        .run("kill", &["-QUIT", &standby.0.id().to_string()])
        .exits(0);
    eventually("its end", || {
        !project.root.join("data/postmaster.pid").exists()
    });
}

#[test]
fn redis_is_known_behind_a_password_over_tls_and_on_a_socket() {
    need!("redis-server");
    let mut project = Project::new();
    let port = free_port();
    let tls_port = free_port();
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let roots = project.write("cert.pem", made.cert.pem());
    project.write("key.pem", made.signing_key.serialize_pem());
    let settings = format!(
        "port {port}\n\
         bind 127.0.0.1\n\
         requirepass hunter2\n\
         unixsocket r.sock\n\
         tls-port {tls_port}\n\
         tls-cert-file cert.pem\n\
         tls-key-file key.pem\n\
         tls-auth-clients no\n"
    );
    project.write("redis.conf", settings);
    let _running = project.spawn("redis-server", &["redis.conf"]);
    await_port(tls_port);
    let secure = [format!("rediss://:hunter2@localhost:{tls_port}/0")];
    assert_eq!(results(&project, &secure), ["dependency/unreachable"]);
    assert_eq!(
        results(
            project.set("SSL_CERT_FILE", roots.to_str().unwrap()),
            &secure
        ),
        ["pass"]
    );
    let urls = [
        "redis://:hunter2@127.0.0.1:PORT",
        "redis+unix://r.sock",
        "unix://r.sock",
        "unix://none.sock",
        "postgres://127.0.0.1:PORT",
        "rediss://localhost:PORT",
    ];
    let found = results(
        &project,
        &urls.map(|url| url.replace("PORT", &port.to_string())),
    );
    assert_eq!(
        found,
        [
            "pass",
            "pass",
            "pass",
            "dependency/unreachable",
            "dependency/wrong-service",
            "dependency/wrong-service"
        ]
    );
}

#[test]
fn mariadb_is_known_by_its_greeting() {
    need!("mariadbd");
    let project = Project::new();
    let port = free_port();
    project.write("data/.keep", "");
    let folder = project.root.display();
    let start = format!(
        "exec mariadbd --no-defaults --user=$(id -un) --datadir={folder}/data --socket={folder}/s \
         --skip-grant-tables --skip-innodb --default-storage-engine=Aria --bind-address=127.0.0.1 --port={port}"
    );
    let _running = project.spawn("sh", &["-c", &start]);
    let at = |scheme: &str, options: &str| {
        format!("{scheme}://app:hunter2@127.0.0.1:{port}/shop{options}")
    };
    eventually("mariadb", || {
        results(&project, &[at("jdbc:mysql", "")]) == ["pass"]
    });
    assert_eq!(
        results(
            &project,
            &[at("postgres", ""), at("mysql", "?ssl-mode=REQUIRED")]
        ),
        ["dependency/wrong-service"; 2]
    );
}

#[test]
fn http_answers_unless_it_says_that_it_is_unavailable() {
    let server = Server::with(&[("GET /starting", 503)]);
    let urls = [
        server.url.clone(),
        format!("{}/starting", server.url),
        format!("http://127.0.0.1:{}", free_port()),
    ];
    assert_eq!(
        results(&Project::new(), &urls),
        ["pass", "dependency/unreachable", "dependency/unreachable"]
    );
}

#[test]
fn a_redis_that_cannot_save_is_not_up() {
    need!("redis-server", "redis-cli");
    let project = Project::new();
    let port = free_port().to_string();
    // A folder in the place of its file makes each save fail.
    let _running = project.spawn(
        "redis-server",
        &["--port", &port, "--bind", "127.0.0.1", "--save", "900 1"],
    );
    let url = [format!("redis://127.0.0.1:{port}")];
    eventually("redis", || results(&project, &url) == ["pass"]);
    project.write("dump.rdb/in-the-way", "");
    project.run("redis-cli", &["-p", &port, "bgsave"]).exits(0);
    eventually("the failure", || {
        results(&project, &url) == ["dependency/unreachable"]
    });
    project.check(&[]).says("cannot save its data");
}

#[test]
fn a_pooler_that_is_full_is_not_up() {
    need!("pgbouncer");
    let project = Project::new();
    let port = free_port();
    project.run("chmod", &["755", ".", ".."]).exits(0);
    project.write(
        "pool.ini",
        format!(
            "[databases]\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = trust\nmax_client_conn = 2\ntcp_defer_accept = 0\n"
        ),
    );
    let _running = postgres(&project, "exec pgbouncer pool.ini");
    let url = [format!("postgres://app:hunter2@127.0.0.1:{port}/shop")];
    eventually("pgbouncer", || results(&project, &url) == ["pass"]);
    let _clients = [0, 1].map(|_| std::net::TcpStream::connect(("127.0.0.1", port)).unwrap());
    assert_eq!(results(&project, &url), ["dependency/unreachable"]);
    project.check(&[]).says("too many connections");
}

#[test]
fn a_url_that_does_not_name_its_host_is_undecided() {
    let urls = [
        "mongodb+srv://app:hunter2@cluster.invalid/shop",
        "postgresql:///shop?service=live",
    ];
    assert_eq!(
        results(&Project::new(), &urls.map(String::from)),
        ["dependency/undecided"; 2]
    );
}
