//! Reading objects through `git cat-file --batch`.
//!
//! For each id on its input it prints `<id> <type> <size>`, the content and a newline. For an
//! object that the clone lacks it prints `<id> missing`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};

use super::SILENCE_LIMIT;
use crate::limits::OUTPUT_LIMIT;
use crate::observed::ObserveError;

/// When many objects are read, they are handed over in groups of about so many bytes.
const GROUP_BYTES: usize = 1 << 20;

/// The size in a header line, or `None` if the object is missing.
fn size_in(header: &[u8]) -> Option<usize> {
    let last_word = str::from_utf8(header)
        .ok()?
        .split_whitespace()
        .next_back()?;
    last_word.parse().ok()
}

/// One `git cat-file` that stays up, because starting git for each file would be slow.
#[derive(Debug)]
pub struct BlobReader {
    git: Child,
    /// `None` after a timeout, since a late reply would be taken for the next one.
    requests: Option<ChildStdin>,
    replies: Receiver<io::Result<Vec<u8>>>,
}

impl BlobReader {
    pub fn start(root: &Path) -> io::Result<Self> {
        let mut git = spawn(root, &["cat-file", "--batch"])?;
        let mut output = BufReader::with_capacity(1 << 16, git.stdout.take().ok_or_else(stopped)?);
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            while let Some(reply) = read_reply(&mut output) {
                if sender.send(reply).is_err() {
                    break;
                }
            }
        });
        Ok(Self {
            requests: git.stdin.take(),
            git,
            replies,
        })
    }

    pub fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        let mut requests = self.requests.take().ok_or_else(stopped)?;
        requests
            .write_all(format!("{id}\n").as_bytes())
            .map_err(|_| stopped())?;
        let reply = self
            .replies
            .recv_timeout(SILENCE_LIMIT)
            .map_err(|_| stopped())?;
        self.requests = Some(requests);
        reply
    }

    /// As `read_blobs`, for as many requests as fit in a pipe.
    pub fn read_few(
        &mut self,
        names: Vec<String>,
        visit: &mut impl FnMut(usize, Vec<u8>),
    ) -> io::Result<()> {
        let mut requests = self.requests.take().ok_or_else(stopped)?;
        requests
            .write_all(as_lines(&names).as_bytes())
            .map_err(|_| stopped())?;
        for position in 0..names.len() {
            let reply = self.replies.recv_timeout(SILENCE_LIMIT);
            if let Ok(content) = reply.map_err(|_| stopped())? {
                visit(position, content);
            }
        }
        self.requests = Some(requests);
        Ok(())
    }
}

/// Gives `visit` the position and the content of each object, but for those that the clone lacks or
/// that are too large. Only a few are in memory at a time.
pub fn read_blobs(
    root: &Path,
    names: Vec<String>,
    visit: &mut impl FnMut(usize, Vec<u8>),
) -> io::Result<()> {
    let mut git = spawn(root, &["cat-file", "--batch", "--buffer"])?;
    let (mut requests, output) = git
        .stdin
        .take()
        .zip(git.stdout.take())
        .ok_or_else(stopped)?;
    let lines = as_lines(&names);
    std::thread::spawn(move || requests.write_all(lines.as_bytes()));
    let (sender, groups) = mpsc::sync_channel(2);
    std::thread::spawn(move || {
        let mut output = BufReader::with_capacity(1 << 16, output);
        let (mut group, mut size) = (Vec::new(), 0);
        while let Some(reply) = read_reply(&mut output) {
            size += reply.as_ref().map_or(0, Vec::len);
            group.push(reply.ok());
            if size > GROUP_BYTES {
                size = 0;
                sender.send(std::mem::take(&mut group))?;
            }
        }
        sender.send(group)
    });
    let mut count = 0;
    for content in std::iter::from_fn(|| groups.recv_timeout(SILENCE_LIMIT).ok()).flatten() {
        content
            .into_iter()
            .for_each(|content| visit(count, content));
        count += 1;
    }
    // Both fail only if git has exited already.
    let _ = git.kill();
    let _ = git.wait();
    if count < names.len() {
        Err(stopped())
    } else {
        Ok(())
    }
}

fn as_lines(names: &[String]) -> String {
    names
        .iter()
        .map(|name| name.replace('\n', "") + "\n")
        .collect()
}

fn spawn(root: &Path, arguments: &[&str]) -> io::Result<Child> {
    let mut command = super::command(root);
    // Each object is read once, so git's usual 96 MB would only cost time.
    command
        .args(["-c", "core.deltaBaseCacheLimit=16m"])
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    command.spawn()
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        // Both fail only if git has exited already.
        let _ = self.git.kill();
        let _ = self.git.wait();
    }
}

fn stopped() -> io::Error {
    io::Error::other("`git cat-file` stopped answering")
}

/// The next object, or `None` when git's output ends.
fn read_reply(output: &mut impl BufRead) -> Option<io::Result<Vec<u8>>> {
    let mut header = Vec::new();
    if output.read_until(b'\n', &mut header).ok()? == 0 {
        return None;
    }
    let Some(size) = size_in(&header) else {
        let missing = ObserveError::not_fetched("this clone lacks its content")
            .with_remedy("check it out, or clone without `--filter`");
        return Some(Err(missing.into_io()));
    };
    let size_with_newline = size as u64 + 1;
    if size_with_newline > OUTPUT_LIMIT {
        io::copy(&mut output.take(size_with_newline), &mut io::sink()).ok()?;
        return Some(Err(io::ErrorKind::FileTooLarge.into()));
    }
    let mut content = vec![0; size + 1];
    output.read_exact(&mut content).ok()?;
    content.pop();
    Some(Ok(content))
}
