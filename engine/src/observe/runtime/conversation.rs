//! A child program that answers one JSON object a line. It and all that it started end with the conversation.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{file, platform, words};

const LINE_LIMIT: u64 = 64 << 20;

pub struct Conversation {
    name: &'static str,
    child: Child,
    guard: Option<Child>,
    messages: Receiver<Option<Value>>,
    asked: u64,
}

impl Conversation {
    pub fn start(name: &'static str, command: &mut Command) -> Result<Self, String> {
        platform::own_group(command);
        let started = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut child = started.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => format!("`{name}` is not installed, or not on PATH"),
            _ => format!("cannot start `{name}`: {}", file::cause(&error)),
        })?;
        let guard = platform::guard_group(&child);
        let (sender, messages) = mpsc::sync_channel(64);
        let mut output = child.stdout.take().map(BufReader::new);
        std::thread::spawn(move || -> Option<()> {
            loop {
                let mut line = Vec::new();
                output
                    .as_mut()?
                    .take(LINE_LIMIT)
                    .read_until(b'\n', &mut line)
                    .ok()
                    .filter(|length| *length > 0)?;
                if !line.trim_ascii().is_empty() {
                    sender.send(serde_json::from_slice(&line).ok()).ok()?;
                }
            }
        });
        Ok(Self {
            name,
            child,
            guard,
            messages,
            asked: 0,
        })
    }

    pub fn tell(&mut self, message: &Value) {
        // A program that has gone is noticed when its answer does not come.
        let _ = self
            .child
            .stdin
            .as_mut()
            .map(|input| input.write_all(format!("{message}\n").as_bytes()));
    }

    /// The result, or the program's own error.
    pub fn ask(
        &mut self,
        method: &str,
        params: Value,
        timeout: Duration,
    ) -> Result<Result<Value, String>, String> {
        self.asked += 1;
        self.tell(&json!({ "id": self.asked, "method": method, "params": params }));
        let (name, deadline) = (self.name, Instant::now() + timeout);
        loop {
            let left = deadline
                .checked_duration_since(Instant::now())
                .ok_or(RecvTimeoutError::Timeout);
            match left.and_then(|left| self.messages.recv_timeout(left)) {
                Ok(Some(mut reply))
                    if reply["id"] == self.asked && reply.get("method").is_none() =>
                {
                    let complaint = reply["error"]["message"]
                        .as_str()
                        .unwrap_or("it gave no result")
                        .to_owned();
                    return Ok(Some(reply["result"].take())
                        .filter(Value::is_object)
                        .ok_or(complaint));
                }
                Ok(Some(_notification)) => {}
                Ok(None) => {
                    return Err(format!(
                        "`{name}` answered `{method}` with something that is not JSON"
                    ));
                }
                Err(RecvTimeoutError::Timeout) => {
                    return Err(format!(
                        "`{name}` did not answer `{method}` in {}",
                        words::duration(timeout)
                    ));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(format!("`{name}` ended before it answered `{method}`"));
                }
            }
        }
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        // Its MCP servers have groups of their own.
        let family = platform::processes()
            .map(|table| table.families([self.child.id()]))
            .unwrap_or_default();
        platform::end_group(&mut self.child);
        family.into_iter().skip(1).for_each(platform::end_process);
        for ended in [&mut self.child].into_iter().chain(&mut self.guard) {
            let _ = ended.wait();
        }
    }
}
