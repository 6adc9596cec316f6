//! An HTTP server on loopback that records what it is asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

pub struct Request {
    pub method: String,
    pub path: String,
    /// In lower case.
    pub headers: String,
    pub body: String,
}

/// Status, header lines, body.
pub type Reply = (u16, String, String);

pub fn reply(status: u16, body: &str) -> Reply {
    (status, String::new(), body.to_owned())
}

pub fn json(status: u16, body: &str) -> Reply {
    let header = "Content-Type: application/json\r\n";
    (status, header.to_owned(), body.to_owned())
}

/// Answers the way a well-behaved web framework with these routes would.
pub fn routed(routes: &[(&str, u16)], request: &Request) -> Reply {
    let on_path = routes.iter().filter_map(|(route, status)| {
        Some((route.strip_suffix(&format!(" {}", request.path))?, *status))
    });
    let allow = format!(
        "Allow: {}\r\n",
        on_path
            .clone()
            .map(|(method, _)| method)
            .collect::<Vec<_>>()
            .join(", ")
    );
    match on_path
        .clone()
        .find(|(method, _)| *method == request.method)
    {
        Some((_, status)) => reply(status, "ok"),
        None if on_path.count() == 0 => reply(404, "no such route"),
        None => (
            if request.method == "OPTIONS" {
                200
            } else {
                405
            },
            allow,
            String::new(),
        ),
    }
}

#[derive(Default)]
pub struct Log {
    requests: Mutex<Vec<String>>,
    pub connections: AtomicUsize,
}

pub struct Server {
    pub url: String,
    pub log: Arc<Log>,
}

/// A server's TLS settings, and the PEM that a client must trust.
pub fn certified() -> (Arc<rustls::ServerConfig>, String) {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into());
    (Arc::new(config.unwrap()), made.cert.pem())
}

impl Server {
    pub fn with(routes: &'static [(&'static str, u16)]) -> Self {
        Self::new(|request| routed(routes, request))
    }

    pub fn new(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::start(0, None, answer)
    }

    pub fn start(
        port: u16,
        tls: Option<Arc<rustls::ServerConfig>>,
        answer: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port)).unwrap();
        let origin = if tls.is_some() {
            "https://localhost"
        } else {
            "http://127.0.0.1"
        };
        let server = Self {
            url: format!("{origin}:{}", listener.local_addr().unwrap().port()),
            log: Arc::default(),
        };
        let log = server.log.clone();
        let answer = Arc::new(answer);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                log.connections.fetch_add(1, SeqCst);
                let log = log.clone();
                let answer = answer.clone();
                let tls = tls.clone();
                std::thread::spawn(move || match tls {
                    Some(tls) => {
                        let connection = rustls::ServerConnection::new(tls).unwrap();
                        serve(rustls::StreamOwned::new(connection, stream), &log, &*answer)
                    }
                    None => serve(stream, &log, &*answer),
                });
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<String> {
        self.log.requests.lock().unwrap().clone()
    }

    pub fn writes(&self) -> Vec<String> {
        self.requests()
            .into_iter()
            .filter(|request| {
                !["GET", "HEAD", "OPTIONS"]
                    .iter()
                    .any(|safe| request.starts_with(safe))
            })
            .collect()
    }
}

fn serve(stream: impl Read + Write, log: &Log, answer: &dyn Fn(&Request) -> Reply) -> Option<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let head: Vec<String> = stream
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let mut words = head.first()?.split(' ').map(str::to_owned);
        let headers = head[1..].join("\n").to_lowercase();
        let length = headers
            .lines()
            .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let body = std::io::read_to_string(stream.by_ref().take(length.unwrap_or(0))).ok()?;
        let request = Request {
            method: words.next()?,
            path: words.next()?,
            headers,
            body,
        };
        log.requests
            .lock()
            .unwrap()
            .push(format!("{} {}", request.method, request.path));
        let (status, headers, body) = answer(&request);
        let text = format!(
            "HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\n\r\n{}",
            body.len(),
            if request.method == "HEAD" { "" } else { &body }
        );
        stream.get_mut().write_all(text.as_bytes()).ok()?;
    }
}
