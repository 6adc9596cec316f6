//! Reading a connection URL the way drivers do. No error repeats it, as it holds a password.

use percent_encoding::percent_decode_str;
use serde::de::{Deserialize, Deserializer, Error};

use crate::manifest::Shape;
use crate::observe::handshake::{Address, Protocol};

/// Schemes with their protocol and their default port.
const SCHEMES: &[(&[&str], Protocol, u16)] = &[
    (
        &["postgres", "postgresql", "postgis", "pgsql"],
        Protocol::Postgres,
        5432,
    ),
    (&["mysql", "mysql2", "mariadb"], Protocol::Mysql, 3306),
    (
        &["redis", "rediss", "valkey", "valkeys"],
        Protocol::Redis,
        6379,
    ),
    (&["http"], Protocol::Http, 80),
    (&["https"], Protocol::Http, 443),
    (&["tcp", "unix"], Protocol::Raw, 0),
    (&["amqp"], Protocol::Raw, 5672),
    (&["amqps"], Protocol::Raw, 5671),
    (&["mongodb"], Protocol::Raw, 27017),
    (&["nats"], Protocol::Raw, 4222),
    (&["memcached"], Protocol::Raw, 11211),
    (&["smtp"], Protocol::Raw, 25),
    (&["sqlserver", "mssql"], Protocol::Raw, 1433),
];
const TLS_SCHEMES: &[&str] = &["https", "rediss", "valkeys"];

pub struct ServiceUrl {
    pub protocol: Protocol,
    pub tls: bool,
    /// Never empty. One that answers is enough, as for a driver.
    pub addresses: Vec<Address>,
    pub http: Option<url::Url>,
}

impl<'de> Deserialize<'de> for ServiceUrl {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let schemes =
            "use postgres://, mysql://, redis://, http(s)://, tcp://HOST:PORT or unix:///PATH";
        parse(String::deserialize(deserializer)?.trim())
            .ok_or_else(|| D::Error::custom(format!("the URL of a service\n{schemes}")))
    }
}

fn parse(text: &str) -> Option<ServiceUrl> {
    let (whole_scheme, rest) = text
        .trim_start_matches("jdbc:")
        .trim_start_matches("r2dbc:")
        .split_once("://")?;
    let whole_scheme = whole_scheme.to_lowercase();
    let (scheme, driver) = whole_scheme.split_once('+').unwrap_or((&whole_scheme, ""));
    // The hosts of a `+srv` URL are in DNS.
    let &(_, protocol, default_port) = SCHEMES
        .iter()
        .find(|(names, ..)| names.contains(&scheme))
        .filter(|_| driver != "srv")?;
    let tls = TLS_SCHEMES.contains(&scheme);
    if protocol == Protocol::Http {
        let url = url::Url::parse(text).ok()?;
        let address = address(
            url.host_str()?,
            url.port().unwrap_or(default_port),
            protocol,
        )?;
        return Some(ServiceUrl {
            protocol,
            tls,
            addresses: vec![address],
            http: Some(url),
        });
    }
    let rest = without_login(rest);
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    if scheme == "unix" || ["unix", "socket"].contains(&driver) {
        let addresses = vec![Address::Unix(place.into())];
        return (!place.is_empty()).then_some(ServiceUrl {
            protocol,
            tls: false,
            addresses,
            http: None,
        });
    }
    let option = |names: &[&str]| {
        let mut options = url::form_urlencoded::parse(query.as_bytes());
        options
            .find(|(key, _)| names.contains(&&*key.to_lowercase()))
            .map(|(_, value)| value.into_owned())
    };
    let mode = option(&["sslmode", "ssl-mode", "ssl_mode", "ssl", "tls"])
        .unwrap_or_default()
        .to_lowercase();
    let tls = tls
        || ["require", "verify", "true"]
            .iter()
            .any(|wanted| mode.starts_with(wanted));
    let authority = place.split(['/', ';']).next()?;
    let hosts = option(&["host", "socket", "unix_socket"]).unwrap_or_else(|| {
        percent_decode_str(authority)
            .decode_utf8_lossy()
            .into_owned()
    });
    let port = option(&["port"]).or(authority.strip_prefix(':').map(str::to_owned));
    let port = port.map_or(Some(default_port), |port| port.parse().ok())?;
    let addresses = hosts
        .split(',')
        .map(|host| address(host, port, protocol))
        .collect::<Option<_>>()?;
    Some(ServiceUrl {
        protocol,
        tls,
        addresses,
        http: None,
    })
}

/// A password may hold `/`, `?` or `#` unescaped, so the host is what follows the last `@` that is in no option.
fn without_login(rest: &str) -> &str {
    let starts_options = |at: &usize| {
        rest[*at..]
            .split('@')
            .next()
            .is_some_and(|it| it.contains('='))
    };
    let options = rest
        .match_indices('?')
        .map(|(at, _)| at)
        .find(starts_options)
        .unwrap_or(rest.len());
    &rest[rest[..options].rfind('@').map_or(0, |at| at + 1)..]
}

fn address(host: &str, default_port: u16, protocol: Protocol) -> Option<Address> {
    let (host, port) = match host.rsplit_once(':').filter(|_| !host.ends_with(']')) {
        Some((host, port)) => (host, port.parse().ok()?),
        None => (host, default_port),
    };
    Some(match host.trim_matches(['[', ']']) {
        folder if folder.starts_with('/') && protocol == Protocol::Postgres => {
            Address::Unix(format!("{folder}/.s.PGSQL.{port}").into())
        }
        path if path.starts_with('/') => Address::Unix(path.into()),
        _ if port == 0 || host.contains(char::is_whitespace) => return None,
        "" => Address::Tcp("localhost".to_owned(), port),
        host => Address::Tcp(host.to_owned(), port),
    })
}

impl Shape for ServiceUrl {}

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
            assert!(
                (parsed.protocol, parsed.tls, parsed.addresses) == (protocol, tls, addresses),
                "{url}"
            );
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
