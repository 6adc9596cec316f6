//! Certificates, against OpenSSL's own server.

use crate::need;
use crate::support::server::Server;
use crate::support::{Project, Running, await_port, free_port};

/// Makes `NAME.pem` and `NAME.key`. `ca` signs itself, and every other one.
fn certify(project: &Project, name: &str, days: u32) {
    let signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:false \
                  -addext 'subjectAltName=DNS:localhost,DNS:*.shop.test'";
    let script = format!(
        "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN={name} \
         -days {days} -out {name}.pem -keyout {name}.key {}",
        if name == "ca" { "" } else { signed }
    );
    project.run("sh", &["-c", &script]).exits(0);
}

fn serve(project: &Project, options: &str) -> (Running, u16) {
    let port = free_port();
    let script = format!(
        "exec openssl s_server -www -accept 127.0.0.1:{port} -cert server.pem -key server.key {options}"
    );
    let running = project.spawn("sh", &["-c", &script]);
    await_port(port);
    (running, port)
}

#[test]
fn the_chain_the_names_and_the_days_left_are_each_checked() {
    need!("openssl");
    let project = Project::new();
    certify(&project, "ca", 20);
    certify(&project, "server", 40);
    let (_running, port) = serve(&project, "");
    let plain = Server::with(&[]);
    let own = format!("localhost:{port}");
    let plain = plain.url.replace("http://", "");
    let closed = format!("127.0.0.1:{}", free_port());
    let rows = [
        (&own, "valid_for = '14d', ca_file = 'ca.pem'", "pass"),
        (
            &own,
            "valid_for = '60d', ca_file = 'ca.pem'",
            "tls/expiring",
        ),
        (
            &own,
            "names = ['a.shop.test', '*.shop.test'], ca_file = 'ca.pem'",
            "pass",
        ),
        (
            &own,
            "names = ['localhost', 'shop.test'], ca_file = 'ca.pem'",
            "tls/invalid",
        ),
        (&own, "valid_for = '1d'", "tls/invalid"),
        (&plain, "timeout = '2s'", "tls/unreachable"),
        (&closed, "valid_for = '1d'", "tls/unreachable"),
        (
            &own,
            "valid_for = '30d', ca_file = 'ca.pem'",
            "tls/expiring",
        ),
    ];
    for (address, keys, expected) in rows {
        project.manifest(&format!("[tls]\n'{address}' = {{ {keys} }}\n"));
        assert_eq!(project.check(&[]).results(), [expected], "{address} {keys}");
    }
}

#[test]
fn a_client_certificate_opens_a_server_that_asks_for_one() {
    need!("openssl");
    let project = Project::new();
    for name in ["ca", "server", "client"] {
        certify(&project, name, 30);
    }
    let (_running, port) = serve(&project, "-Verify 1 -verify_return_error -CAfile ca.pem");
    let check = |keys: &str| {
        project.manifest(&format!(
            "[server.api]\nurl = 'https://localhost:{port}'\nca_file = 'ca.pem'\n{keys}\n\
             [route]\n'GET /' = 200\n"
        ));
        project.check(&[])
    };
    check("").exits(2).says("client_cert");
    check("client_cert = 'client.pem'\nclient_key = 'client.key'").exits(0);
    let mismatched = check("client_cert = 'client.pem'\nclient_key = 'server.key'");
    assert_eq!(mismatched.exits(2).new_lines(), ["truth.toml:5"]);
}
