//! A very small shop, with no dependencies so that `rustc` alone builds it.

use std::io::{BufRead, BufReader, Result, Write};
use std::net::{TcpListener, TcpStream};

fn list_products() -> &'static str {
    r#"["tea", "coffee"]"#
}

fn answer(mut stream: &TcpStream) -> Result<()> {
    let head: Vec<String> = BufReader::new(stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|it| !it.is_empty())
        .collect();
    let (status, body) = match head
        .first()
        .and_then(|line| line.rsplit_once(' '))
        .map(|(request, _)| request)
    {
        Some("GET /health") => ("200 OK", "ok"),
        Some("GET /products") => ("200 OK", list_products()),
        _ => ("404 Not Found", "not found"),
    };
    write!(
        stream,
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn main() -> Result<()> {
    let port = std::env::var("PORT").unwrap_or_else(|_| "8731".to_owned());
    for stream in TcpListener::bind(format!("127.0.0.1:{port}"))?.incoming() {
        if let Err(error) = answer(&stream?) {
            eprintln!("{error}");
        }
    }
    Ok(())
}
