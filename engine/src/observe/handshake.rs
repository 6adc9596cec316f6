//! Whether a service answers, known by the first bytes of its protocol. No login is tried.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::tls;
use crate::platform::{self, Stream};
use crate::{file, words};

/// How long a service may stay silent before it is asked in other protocols what it is.
const PATIENCE: Duration = Duration::from_millis(500);
const POSTGRES_TLS_REQUEST: [u8; 8] = [0, 0, 0, 8, 4, 210, 22, 47];
const REDIS_REPLIES: &[&str] = &[
    "+PONG",
    "-NOAUTH",
    "-ERR",
    "-LOADING",
    "-DENIED",
    "-BUSY",
    "-MASTERDOWN",
    "-NOPERM",
    "-MISCONF",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Protocol {
    /// Any: a connection is enough.
    Raw,
    Postgres,
    Mysql,
    Redis,
    Http,
    Ssh,
    Tls,
}

impl Protocol {
    pub fn name(self) -> &'static str {
        match self {
            Self::Raw => "an unknown service",
            Self::Postgres => "PostgreSQL",
            Self::Mysql => "MySQL",
            Self::Redis => "Redis",
            Self::Http => "an HTTP server",
            Self::Ssh => "SSH",
            Self::Tls => "a TLS server",
        }
    }

    fn opening(self) -> Vec<u8> {
        match self {
            Self::Postgres => {
                // As `pg_isready` does: only a startup message shows that the server is still starting.
                let body = b"\0\x03\0\0user\0truth_probe\0database\0postgres\0\0";
                [&(body.len() as u32 + 4).to_be_bytes()[..], body].concat()
            }
            Self::Redis => b"*1\r\n$4\r\nPING\r\n".to_vec(),
            _ => Vec::new(),
        }
    }

    fn of_reply(reply: &[u8]) -> Self {
        match reply {
            [b'R' | b'E' | b'v', 0, 0, ..]
            | [b'E', b'F', b'A', b'T', b'A', b'L', ..]
            | [b'S' | b'N'] => Self::Postgres,
            [_, _, 0, 0, 10 | 0xff, ..] => Self::Mysql,
            [0x15 | 0x16, 3, ..] => Self::Tls,
            _ if REDIS_REPLIES
                .iter()
                .any(|start| reply.starts_with(start.as_bytes())) =>
            {
                Self::Redis
            }
            _ if reply.starts_with(b"HTTP/") || reply.starts_with(b"<!DOCTYPE") => Self::Http,
            _ if reply.starts_with(b"SSH-") => Self::Ssh,
            _ => Self::Raw,
        }
    }

    /// Why a server that gave this reply takes no work.
    fn refusal(self, reply: &[u8]) -> Option<&'static str> {
        let has = |text: &str| memchr::memmem::find(reply, text.as_bytes()).is_some();
        match (self, reply) {
            (Self::Postgres, _) if has("C57P03\0") => {
                Some("it is starting up, recovering or shutting down")
            }
            (Self::Postgres, _) if has("C53300\0") => Some("it has too many connections"),
            (Self::Mysql, [_, _, _, _, 0xff, 0x10, 0x04, ..]) => {
                Some("it has too many connections")
            }
            (Self::Mysql, [_, _, _, _, 0xff, 0x1d, 0x04, ..]) => Some("it is shutting down"),
            (Self::Mysql, [_, _, _, _, 0xff, ..]) => Some("it refuses this host"),
            (Self::Redis, _) if has("-LOADING") => Some("it is still loading its data"),
            (Self::Redis, _) if has("-DENIED") => {
                Some("it is in protected mode, and refuses this host")
            }
            (Self::Redis, _)
                if has("-BUSY") || has("-MASTERDOWN") || has("max number of clients") =>
            {
                Some("it refuses commands for now")
            }
            _ => None,
        }
    }

    /// Whether a server that gave this reply would take TLS.
    fn offers_tls(self, reply: &[u8]) -> bool {
        const CLIENT_SSL: u8 = 0x08;
        // After the version come the connection id, the first part of the nonce and a filler.
        let capabilities = reply
            .iter()
            .skip(5)
            .position(|byte| *byte == 0)
            .and_then(|end| reply.get(5 + end + 15));
        if self == Self::Mysql {
            capabilities.is_some_and(|high| high & CLIENT_SSL != 0)
        } else {
            reply == b"S"
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Address {
    Tcp(String, u16),
    Unix(PathBuf),
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Tcp(host, port) => write!(f, "{host}:{port}"),
            Self::Unix(path) => path.display().fmt(f),
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handshake {
    pub address: Address,
    pub protocol: Protocol,
    pub tls: bool,
    /// In DER.
    pub extra_roots: Vec<Vec<u8>>,
    pub timeout: Duration,
}

#[derive(Clone, Debug)]
pub enum Greeting {
    Ready,
    /// It is the right service, and takes no work.
    NotReady(&'static str),
    Other(Protocol),
    NoTls,
    Unreachable(String),
}

impl Handshake {
    pub fn perform(&self) -> Greeting {
        self.greet().unwrap_or_else(|error| {
            match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(rustls::Error::InvalidMessage(_)) => Greeting::NoTls,
                Some(error) => Greeting::Unreachable(tls::describe(error).to_owned()),
                None if is_silence(&error) => Greeting::Unreachable(format!(
                    "no reply came within {}",
                    words::duration(self.timeout)
                )),
                None => Greeting::Unreachable(file::cause(&error)),
            }
        })
    }

    fn greet(&self) -> io::Result<Greeting> {
        let deadline = Instant::now() + self.timeout;
        let mut stream = self.connect(self.timeout)?;
        if self.protocol == Protocol::Raw {
            return Ok(Greeting::Ready);
        }
        if let (true, Protocol::Redis, Address::Tcp(host, _)) =
            (self.tls, self.protocol, &self.address)
        {
            stream = self.encrypt(stream, host)?;
        }
        let opening = self.protocol.opening();
        let reply = match exchange(&mut stream, &opening, Instant::now()) {
            Err(error) if error.kind() != ErrorKind::InvalidData => {
                match self
                    .identify()
                    .filter(|other| *other != self.protocol || self.tls)
                {
                    Some(other) if other == self.protocol && other == Protocol::Redis => {
                        return Ok(Greeting::NoTls);
                    }
                    Some(other) if other != self.protocol => return Ok(Greeting::Other(other)),
                    _ if is_silence(&error) => {
                        exchange(&mut stream, if self.tls { &opening } else { &[] }, deadline)?
                    }
                    _ => {
                        return Err(io::Error::other(
                            "it closes the connection without a reply, as a proxy does with nothing behind it",
                        ));
                    }
                }
            }
            reply => reply?,
        };
        let answered = Protocol::of_reply(&reply);
        if answered != self.protocol {
            return Ok(Greeting::Other(answered));
        }
        if let Some(why) = self.protocol.refusal(&reply) {
            return Ok(Greeting::NotReady(why));
        }
        let has_tls = match self.protocol {
            Protocol::Postgres if self.tls => answered.offers_tls(&exchange(
                &mut self.connect(self.timeout)?,
                &POSTGRES_TLS_REQUEST,
                deadline,
            )?),
            Protocol::Mysql if self.tls => answered.offers_tls(&reply),
            _ => true,
        };
        Ok(if has_tls {
            Greeting::Ready
        } else {
            Greeting::NoTls
        })
    }

    /// What a service that would not answer speaks instead.
    pub fn identify(&self) -> Option<Protocol> {
        [&b"PING\r\n\r\n"[..], &POSTGRES_TLS_REQUEST]
            .into_iter()
            .find_map(|opening| {
                let reply =
                    exchange(&mut self.connect(PATIENCE).ok()?, opening, Instant::now()).ok()?;
                Some(Protocol::of_reply(&reply))
            })
    }

    /// A connection whose reads give up after `PATIENCE`.
    fn connect(&self, timeout: Duration) -> io::Result<Box<dyn Stream>> {
        let (host, port) = match &self.address {
            Address::Unix(path) => return platform::connect_local(path, PATIENCE),
            Address::Tcp(host, port) => (host.clone(), *port),
        };
        let addresses = resolve(host, port, timeout)
            .ok_or_else(|| io::Error::other("its name does not resolve"))?;
        let mut failure = io::Error::other("its name has no address");
        for address in &addresses {
            match TcpStream::connect_timeout(
                address,
                (timeout / addresses.len() as u32).max(Duration::from_millis(1)),
            ) {
                Ok(stream) => {
                    return stream
                        .set_read_timeout(Some(PATIENCE))
                        .map(|()| Box::new(stream) as _);
                }
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn encrypt(&self, stream: Box<dyn Stream>, host: &str) -> io::Result<Box<dyn Stream>> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(tls::roots(
            &self
                .extra_roots
                .iter()
                .map(|der| der.clone().into())
                .collect(),
        ));
        let config = rustls::ClientConfig::builder_with_provider(tls::provider())
            .with_safe_default_protocol_versions();
        let config = config
            .map_err(io::Error::other)?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let name = host
            .to_owned()
            .try_into()
            .map_err(|_| io::Error::other("its name cannot be on a certificate"))?;
        let connection =
            rustls::ClientConnection::new(Arc::new(config), name).map_err(io::Error::other)?;
        Ok(Box::new(rustls::StreamOwned::new(connection, stream)))
    }
}

/// On a thread of its own, as the system's resolver has no timeout.
fn resolve(host: String, port: u16, timeout: Duration) -> Option<Vec<SocketAddr>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send((host, port).to_socket_addrs()));
    Some(receiver.recv_timeout(timeout).ok()?.ok()?.collect())
}

fn is_silence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

/// Sends the opening and reads the start of the reply. It tries once, and then until the deadline.
fn exchange(
    stream: &mut Box<dyn Stream>,
    opening: &[u8],
    deadline: Instant,
) -> io::Result<Vec<u8>> {
    let (mut reply, mut sent) = (vec![0; 1024], false);
    loop {
        let written = if sent {
            Ok(())
        } else {
            stream.write_all(opening)
        };
        sent = written.is_ok();
        match written.and_then(|()| stream.read(&mut reply)) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(length) => return Ok(reply[..length].to_vec()),
            Err(error) if is_silence(&error) && Instant::now() < deadline => {}
            Err(error) => return Err(error),
        }
    }
}
