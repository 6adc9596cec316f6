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

/// The size in a header line, or `None` if the object is missing.
fn size_in(header: &[u8]) -> Option<usize> {
    let last_word = str::from_utf8(header)
        .ok()?
        .split_whitespace()
        .next_back()?;
    last_word.parse().ok()
}

/// The content of each object in the output, in order, with `None` for a missing one. It ends
/// where the output breaks off.
pub fn objects(mut output: &[u8]) -> impl Iterator<Item = Option<&[u8]>> {
    std::iter::from_fn(move || {
        let header_length = memchr::memchr(b'\n', output)? + 1;
        let header = output.split_off(..header_length)?;
        let Some(size) = size_in(header) else {
            return Some(None);
        };
        let content = output.split_off(..size)?;
        output.split_off_first();
        Some(Some(content))
    })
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
        let mut git = super::command(root)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut output = BufReader::new(git.stdout.take().ok_or_else(stopped)?);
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
        let missing = ObserveError::unavailable("this clone lacks its content")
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_missing_object_keeps_its_place_and_a_broken_one_ends_the_list() {
        let output = b"a blob 3\nx\ny\nb missing\nc blob 0\n\nd blob 9\ncut";
        let objects: Vec<_> = super::objects(output).collect();
        assert_eq!(objects, [Some(&b"x\ny"[..]), None, Some(b"")]);
    }
}
