//! Standard input and output for the server. rmcp drops a line that is not JSON without a reply, and
//! the client would wait for ever, so such a line is answered here.

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{
    self, AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, ReadHalf, WriteHalf,
};
use tokio::task::JoinHandle;

use crate::terminal;

const BUFFER_SIZE: usize = 64 << 10;
const PARSE_ERROR: i32 = -32700;

/// The server's end, and the task that ends when its last reply has been printed.
pub fn open() -> (DuplexStream, JoinHandle<io::Result<()>>) {
    let (for_server, own) = io::duplex(BUFFER_SIZE);
    let (replies, requests) = io::split(own);
    tokio::spawn(pass_requests(requests));
    (for_server, tokio::spawn(print_replies(replies)))
}

async fn pass_requests(mut server: WriteHalf<DuplexStream>) -> io::Result<()> {
    let mut lines = BufReader::new(io::stdin()).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        // PowerShell starts a pipe with a byte order mark.
        let line = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&line)
            .trim_ascii();
        match serde_json::from_slice::<Value>(line) {
            _ if line.is_empty() => {}
            Ok(_) => server.write_all(&[line, b"\n"].concat()).await?,
            Err(error) => print_line(&parse_error(line, &error).to_string())?,
        }
    }
    server.shutdown().await
}

async fn print_replies(server: ReadHalf<DuplexStream>) -> io::Result<()> {
    let mut lines = BufReader::new(server).lines();
    while let Some(line) = lines.next_line().await? {
        print_line(&line)?;
    }
    Ok(())
}

fn print_line(line: &str) -> io::Result<()> {
    terminal::print(&format!("{line}\n")).map_err(io::Error::other)
}

/// The id can still be read if the fault is inside a string, such as half of a surrogate pair.
fn parse_error(line: &[u8], error: &serde_json::Error) -> Value {
    #[derive(Deserialize)]
    struct Request {
        id: Value,
    }
    let id = serde_json::from_slice(line).map_or(Value::Null, |request: Request| request.id);
    let message = format!("the request is not JSON: {error}");
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": PARSE_ERROR, "message": message } })
}
