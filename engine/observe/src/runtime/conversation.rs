//! A child program that reads and writes one JSON object on each line.
//!
//! The program and all that it has started end with the conversation.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::CaptureError;
use crate::{host, io_error, os};

const LINE_LIMIT: u64 = 64 << 20;
const MAX_QUEUED_MESSAGES: usize = 64;

type Message = serde_json::Result<Value>;

pub enum Response {
    Result(Value),
    /// The program's own error message. It may quote secrets.
    Refusal(String),
}

pub struct Conversation {
    program: &'static str,
    child: Child,
    guard: Option<Child>,
    messages: Receiver<Message>,
    last_id: u64,
}

impl Conversation {
    pub fn start(program: &'static str, command: &mut Command) -> Result<Self, CaptureError> {
        os::own_group(command);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => CaptureError::NotInstalled(program),
            _ => CaptureError::CannotStart {
                program,
                cause: io_error::cause(&error),
            },
        })?;
        let guard = os::guard_group(&child);
        let (sender, messages) = mpsc::sync_channel(MAX_QUEUED_MESSAGES);
        if let Some(output) = child.stdout.take() {
            std::thread::spawn(move || forward_messages(output, &sender));
        }
        Ok(Self {
            program,
            child,
            guard,
            messages,
            last_id: 0,
        })
    }

    pub fn tell(&mut self, message: &Value) {
        if let Some(input) = &mut self.child.stdin {
            // If the program has ended, that shows when its answer does not come.
            let _ = input.write_all(format!("{message}\n").as_bytes());
        }
    }

    pub fn ask(
        &mut self,
        method: &'static str,
        params: Value,
        timeout: Duration,
    ) -> Result<Response, CaptureError> {
        self.last_id += 1;
        self.tell(&json!({ "id": self.last_id, "method": method, "params": params }));
        let program = self.program;
        let deadline = Instant::now() + timeout;
        loop {
            match self.next_message(deadline) {
                Ok(Ok(message)) if self.is_awaited(&message) => return Ok(response_in(message)),
                Ok(Ok(_notification)) => {}
                Ok(Err(_)) => return Err(CaptureError::AnswerIsNotJson { program, method }),
                Err(RecvTimeoutError::Timeout) => {
                    return Err(CaptureError::NoAnswer {
                        program,
                        method,
                        timeout,
                    });
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(CaptureError::EndedEarly { program, method });
                }
            }
        }
    }

    /// Fails after the deadline even if messages keep coming.
    fn next_message(&self, deadline: Instant) -> Result<Message, RecvTimeoutError> {
        match deadline.checked_duration_since(Instant::now()) {
            Some(time_left) => self.messages.recv_timeout(time_left),
            None => Err(RecvTimeoutError::Timeout),
        }
    }

    /// A message with a method is the program's own request, whatever its id.
    fn is_awaited(&self, message: &Value) -> bool {
        message["id"] == self.last_id && message.get("method").is_none()
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        // Its MCP servers have process groups of their own, so they are ended one by one.
        let family = match host::processes() {
            Ok(table) => table.families([self.child.id()]),
            Err(_) => Vec::new(),
        };
        os::end_group(&mut self.child);
        for descendant in family.into_iter().skip(1) {
            os::end_process(descendant);
        }
        let _ = self.child.wait();
        if let Some(guard) = &mut self.guard {
            let _ = guard.wait();
        }
    }
}

/// Runs until the output ends or nobody listens.
fn forward_messages(output: ChildStdout, sender: &SyncSender<Message>) {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let Ok(1..) = output
            .by_ref()
            .take(LINE_LIMIT)
            .read_until(b'\n', &mut line)
        else {
            return;
        };
        let is_blank = line.trim_ascii().is_empty();
        if !is_blank && sender.send(serde_json::from_slice(&line)).is_err() {
            return;
        }
    }
}

fn response_in(mut message: Value) -> Response {
    if message["result"].is_object() {
        return Response::Result(message["result"].take());
    }
    let complaint = message["error"]["message"].as_str();
    Response::Refusal(complaint.unwrap_or("it gave no result").to_owned())
}
