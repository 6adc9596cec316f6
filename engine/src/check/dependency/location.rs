//! Reading a connection URL the way drivers do. No error repeats it, as it holds a password.

use percent_encoding::percent_decode_str;
use serde::de::{Deserialize, Deserializer, Error};

use crate::manifest::Shape;
use crate::observe::handshake::{Address, Protocol};

/// Each scheme with its protocol, its default port and whether it means TLS.
#[rustfmt::skip]
const SCHEMES: &[(&str, Protocol, u16, bool)] = &[
    ("postgres", Protocol::Postgres, 5432, false), ("postgresql", Protocol::Postgres, 5432, false), ("postgis", Protocol::Postgres, 5432, false),
    ("pgsql", Protocol::Postgres, 5432, false), ("mysql", Protocol::Mysql, 3306, false), ("mysql2", Protocol::Mysql, 3306, false),
    ("mariadb", Protocol::Mysql, 3306, false), ("redis", Protocol::Redis, 6379, false), ("rediss", Protocol::Redis, 6379, true),
    ("valkey", Protocol::Redis, 6379, false), ("valkeys", Protocol::Redis, 6379, true), ("http", Protocol::Http, 80, false),
    ("https", Protocol::Http, 443, true), ("tcp", Protocol::Raw, 0, false), ("unix", Protocol::Raw, 0, false),
    ("amqp", Protocol::Raw, 5672, false), ("amqps", Protocol::Raw, 5671, false), ("mongodb", Protocol::Raw, 27017, false),
    ("nats", Protocol::Raw, 4222, false), ("memcached", Protocol::Raw, 11211, false), ("smtp", Protocol::Raw, 25, false),
    ("sqlserver", Protocol::Raw, 1433, false), ("mssql", Protocol::Raw, 1433, false),
];

pub struct ServiceUrl {
    pub protocol: Protocol,
    pub tls: bool,
    /// Never empty. One that answers is enough, as for a driver.
    pub addresses: Vec<Address>,
    pub http: Option<url::Url>,
}

impl<'de> Deserialize<'de> for ServiceUrl {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let schemes = "use postgres://, mysql://, redis://, http(s)://, tcp://HOST:PORT or unix:///PATH";
        parse(String::deserialize(deserializer)?.trim())
            .ok_or_else(|| D::Error::custom(format!("the URL of a service\n{schemes}")))
    }
}

fn parse(text: &str) -> Option<ServiceUrl> {
    let (whole_scheme, rest) = text.trim_start_matches("jdbc:").trim_start_matches("r2dbc:").split_once("://")?;
    let whole_scheme = whole_scheme.to_lowercase();
    let (scheme, driver) = whole_scheme.split_once('+').unwrap_or((&whole_scheme, ""));
    let &(_, protocol, default_port, tls) =
        SCHEMES.iter().find(|(name, ..)| *name == scheme).filter(|_| driver != "srv")?;
    let http = (protocol == Protocol::Http).then(|| url::Url::parse(text).ok().ok_or(())).transpose().ok()?;
    // A password may hold `/`, `?` or `#` unescaped, so the host is what follows the last `@` that is in no option.
    let before_options = rest
        .match_indices('?')
        .map(|(at, _)| at)
        .find(|at| rest[*at..].split('@').next().is_some_and(|it| it.contains('=')));
    let host_start = rest[..before_options.unwrap_or(rest.len())].rfind('@').map_or(0, |at| at + 1);
    let rest = http.as_ref().map_or(&rest[host_start..], |url| &url[url::Position::BeforeHost..]);
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    let option = |names: &[&str]| {
        url::form_urlencoded::parse(query.as_bytes())
            .find(|(key, _)| names.contains(&&*key.to_lowercase()))
            .map(|(_, value)| value.into_owned())
    };
    let mode = option(&["sslmode", "ssl-mode", "ssl_mode", "ssl", "tls"]).unwrap_or_default().to_lowercase();
    let tls = tls || ["require", "verify", "true"].iter().any(|wanted| mode.starts_with(wanted));
    let hosts = match option(&["host", "socket", "unix_socket"]).filter(|_| http.is_none()) {
        _ if scheme == "unix" || ["unix", "socket"].contains(&driver) => {
            return (!place.is_empty()).then(|| ServiceUrl {
                protocol,
                tls: false,
                addresses: vec![Address::Unix(place.into())],
                http: None,
            });
        }
        Some(host) => host,
        None => percent_decode_str(place.split(['/', ';']).next()?).decode_utf8_lossy().into_owned(),
    };
    let written_port = place.split('/').next()?.strip_prefix(':').map(str::to_owned);
    let default_port = option(&["port"])
        .filter(|_| http.is_none())
        .or(written_port)
        .map_or(Some(default_port), |port| port.parse().ok())?;
    let address = |host: &str| {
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
    };
    Some(ServiceUrl { protocol, tls, addresses: hosts.split(',').map(address).collect::<Option<_>>()?, http })
}

impl Shape for ServiceUrl {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_are_read_as_drivers_read_them() {
        let tcp = |host: &str, port| vec![Address::Tcp(host.to_owned(), port)];
        for (url, protocol, tls, addresses) in [
            ("postgresql+asyncpg://u:p@ss/w#rd@db/shop", Protocol::Postgres, false, tcp("db", 5432)),
            ("jdbc:postgresql://db:6432/shop?sslmode=verify-full&user=a@b", Protocol::Postgres, true, tcp("db", 6432)),
            (
                "postgres:///shop?host=/run/pg",
                Protocol::Postgres,
                false,
                vec![Address::Unix("/run/pg/.s.PGSQL.5432".into())],
            ),
            ("postgres://a,b:1/x", Protocol::Postgres, false, [tcp("a", 5432), tcp("b", 1)].concat()),
            ("mysql+pymysql://u@[::1]/shop", Protocol::Mysql, false, tcp("::1", 3306)),
            ("rediss://:p@cache:6380/0", Protocol::Redis, true, tcp("cache", 6380)),
            ("https://shop.test/@me?host=x", Protocol::Http, true, tcp("shop.test", 443)),
            ("unix:///run/a.sock", Protocol::Raw, false, vec![Address::Unix("/run/a.sock".into())]),
        ] {
            let parsed = parse(url).unwrap();
            assert!((parsed.protocol, parsed.tls, parsed.addresses) == (protocol, tls, addresses), "{url}");
        }
        for url in ["db:5432", "tcp://db", "sqlite:///a.db", "redis://h:port", "mongodb+srv://x"] {
            assert!(parse(url).is_none(), "{url}");
        }
    }
}
