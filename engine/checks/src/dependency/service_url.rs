//! Reads a connection URL the way drivers do. No error repeats it, because it holds a password.

use percent_encoding::percent_decode_str;
use truth_observe::network::handshake::{Address, Protocol};
use truth_syntax::document::{Mismatch, Node};
use url::Url;

use crate::claim::KeyValue;

/// The port of a scheme that has no default one.
const NO_PORT: u16 = 0;
/// Schemes with their protocol and their default port.
#[rustfmt::skip]
const SCHEMES: &[(&[&str], Protocol, u16)] = &[
    (&["postgres", "postgresql", "postgis", "pgsql"], Protocol::Postgres, 5432),
    (&["mysql", "mysql2", "mariadb"], Protocol::Mysql, 3306),
    (&["redis", "rediss", "valkey", "valkeys"], Protocol::Redis, 6379),
    (&["http"], Protocol::Http, 80),
    (&["https"], Protocol::Http, 443),
    (&["tcp", "unix"], Protocol::Raw, NO_PORT),
    (&["amqp"], Protocol::Raw, 5672),
    (&["amqps"], Protocol::Raw, 5671),
    (&["mongodb"], Protocol::Raw, 27017),
    (&["nats"], Protocol::Raw, 4222),
    (&["memcached"], Protocol::Raw, 11211),
    (&["smtp"], Protocol::Raw, 25),
    (&["sqlserver", "mssql"], Protocol::Raw, 1433),
];
const TLS_SCHEMES: &[&str] = &["https", "rediss", "valkeys"];
/// The options that can ask for TLS, and how a value that does so starts.
const TLS_OPTIONS: &[&str] = &["sslmode", "ssl-mode", "ssl_mode", "ssl", "tls"];
const TLS_MODES: &[&str] = &["require", "verify", "true"];
const HOST_OPTIONS: &[&str] = &["host", "socket", "unix_socket"];

pub struct ServiceUrl {
    pub protocol: Protocol,
    pub tls: bool,
    /// There is at least one. As for a driver, it is enough that one answers.
    pub addresses: Vec<Address>,
    pub http: Option<Url>,
}

impl KeyValue for ServiceUrl {
    fn read(node: &Node) -> Result<Self, Mismatch> {
        let text: String = node.read()?;
        let help =
            "use postgres://, mysql://, redis://, http(s)://, tcp://HOST:PORT or unix:///PATH";
        parse(text.trim()).ok_or_else(|| node.mismatch("the URL of a service").with_help(help))
    }
}

fn parse(text: &str) -> Option<ServiceUrl> {
    let unwrapped = text
        .trim_start_matches("jdbc:")
        .trim_start_matches("r2dbc:");
    let (whole_scheme, rest) = unwrapped.split_once("://")?;
    let whole_scheme = whole_scheme.to_lowercase();
    let (scheme, driver) = whole_scheme.split_once('+').unwrap_or((&whole_scheme, ""));
    // The hosts of a `+srv` URL are in DNS.
    if driver == "srv" {
        return None;
    }
    let &(_, protocol, default_port) =
        SCHEMES.iter().find(|(names, ..)| names.contains(&scheme))?;
    let is_tls_scheme = TLS_SCHEMES.contains(&scheme);

    if protocol == Protocol::Http {
        let url = Url::parse(text).ok()?;
        let port = url.port().unwrap_or(default_port);
        let addresses = vec![address(url.host_str()?, port, protocol)?];
        return Some(ServiceUrl {
            protocol,
            tls: is_tls_scheme,
            addresses,
            http: Some(url),
        });
    }

    let rest = without_login(rest);
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    if scheme == "unix" || ["unix", "socket"].contains(&driver) {
        let socket = ServiceUrl {
            protocol,
            tls: false,
            addresses: vec![Address::Unix(place.into())],
            http: None,
        };
        return (!place.is_empty()).then_some(socket);
    }

    let authority = place.split(['/', ';']).next()?;
    Some(ServiceUrl {
        protocol,
        tls: is_tls_scheme || asks_for_tls(query),
        addresses: addresses(authority, query, default_port, protocol)?,
        http: None,
    })
}

/// A password may hold `/`, `?` or `#` unescaped. So the host is what follows the last `@` that is
/// not in an option.
fn without_login(rest: &str) -> &str {
    let starts_options = |offset: &usize| {
        let up_to_at_sign = rest[*offset..].split('@').next().unwrap_or_default();
        up_to_at_sign.contains('=')
    };
    let mut question_marks = rest.match_indices('?').map(|(offset, _)| offset);
    let options_start = question_marks.find(starts_options).unwrap_or(rest.len());
    match rest[..options_start].rfind('@') {
        Some(at_sign) => &rest[at_sign + 1..],
        None => rest,
    }
}

/// The value of the first option that has one of these names.
fn option(query: &str, names: &[&str]) -> Option<String> {
    let mut options = url::form_urlencoded::parse(query.as_bytes());
    let (_, value) = options.find(|(name, _)| names.contains(&name.to_lowercase().as_str()))?;
    Some(value.into_owned())
}

fn asks_for_tls(query: &str) -> bool {
    let mode = option(query, TLS_OPTIONS)
        .unwrap_or_default()
        .to_lowercase();
    TLS_MODES.iter().any(|start| mode.starts_with(start))
}

/// The hosts and the port in the options win over those in the authority.
fn addresses(
    authority: &str,
    query: &str,
    default_port: u16,
    protocol: Protocol,
) -> Option<Vec<Address>> {
    let decoded_authority = percent_decode_str(authority).decode_utf8_lossy();
    let hosts = option(query, HOST_OPTIONS).unwrap_or_else(|| decoded_authority.into_owned());
    let port_option = option(query, &["port"]);
    let port = match port_option.as_deref().or(authority.strip_prefix(':')) {
        Some(written) => written.parse().ok()?,
        None => default_port,
    };
    hosts
        .split(',')
        .map(|host| address(host, port, protocol))
        .collect()
}

/// Reads `host`, `host:port`, `[::1]:port` or the path of a socket.
fn address(written: &str, default_port: u16, protocol: Protocol) -> Option<Address> {
    let (host, port) = match written.rsplit_once(':') {
        Some((host, port)) if !written.ends_with(']') => (host, port.parse().ok()?),
        _ => (written, default_port),
    };
    let host = host.trim_matches(['[', ']']);
    if host.starts_with('/') {
        // PostgreSQL's drivers take the folder of the socket.
        let socket = match protocol {
            Protocol::Postgres => format!("{host}/.s.PGSQL.{port}"),
            _ => host.to_owned(),
        };
        return Some(Address::Unix(socket.into()));
    }
    if port == NO_PORT || host.contains(char::is_whitespace) {
        return None;
    }
    let host = if host.is_empty() { "localhost" } else { host };
    Some(Address::Tcp(host.to_owned(), port))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_are_read_as_drivers_read_them() {
        let tcp = |host: &str, port| vec![Address::Tcp(host.to_owned(), port)];
        for (url, protocol, tls, addresses) in [
            (
                "postgresql+asyncpg://u:p@ss/w#rd@db/shop",
                Protocol::Postgres,
                false,
                tcp("db", 5432),
            ),
            (
                "jdbc:postgresql://db:6432/shop?sslmode=verify-full&user=a@b",
                Protocol::Postgres,
                true,
                tcp("db", 6432),
            ),
            (
                "postgres:///shop?host=/run/pg",
                Protocol::Postgres,
                false,
                vec![Address::Unix("/run/pg/.s.PGSQL.5432".into())],
            ),
            (
                "postgres://a,b:1/x",
                Protocol::Postgres,
                false,
                [tcp("a", 5432), tcp("b", 1)].concat(),
            ),
            (
                "mysql+pymysql://u@[::1]/shop",
                Protocol::Mysql,
                false,
                tcp("::1", 3306),
            ),
            (
                "rediss://:p@cache:6380/0",
                Protocol::Redis,
                true,
                tcp("cache", 6380),
            ),
            (
                "https://shop.test/@me?host=x",
                Protocol::Http,
                true,
                tcp("shop.test", 443),
            ),
            (
                "unix:///run/a.sock",
                Protocol::Raw,
                false,
                vec![Address::Unix("/run/a.sock".into())],
            ),
        ] {
            let parsed = parse(url).unwrap();
            assert_eq!(parsed.protocol, protocol, "{url}");
            assert_eq!(parsed.tls, tls, "{url}");
            assert!(parsed.addresses == addresses, "{url}");
        }
        for url in [
            "db:5432",
            "tcp://db",
            "sqlite:///a.db",
            "redis://h:port",
            "mongodb+srv://x",
        ] {
            assert!(parse(url).is_none(), "{url}");
        }
    }
}
