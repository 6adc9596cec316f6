//! A connection with one deadline for the whole exchange, however slowly the other side sends.

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct TimeLimits {
    pub deadline: Instant,
    /// How long one read waits. A read that times out before the deadline may be tried again.
    pub per_read: Duration,
}

impl TimeLimits {
    pub fn total(timeout: Duration) -> Self {
        Self {
            deadline: Instant::now() + timeout,
            per_read: timeout,
        }
    }

    pub fn remaining(&self) -> io::Result<Duration> {
        match self.deadline.saturating_duration_since(Instant::now()) {
            Duration::ZERO => Err(ErrorKind::TimedOut.into()),
            remaining => Ok(remaining),
        }
    }
}

pub struct TimedSocket<S> {
    pub socket: S,
    pub set_read_timeout: fn(&S, Option<Duration>) -> io::Result<()>,
    pub limits: TimeLimits,
}

impl<S: Read> Read for TimedSocket<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let timeout = self.limits.remaining()?.min(self.limits.per_read);
        // macOS refuses this once the other side has closed, and then a read does not wait.
        let _ = (self.set_read_timeout)(&self.socket, Some(timeout));
        self.socket.read(buffer)
    }
}

/// Requests are smaller than a socket's buffer, so a write never waits.
impl<S: Write> Write for TimedSocket<S> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.socket.write(buffer)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.socket.flush()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::net::UnixStream;

    use super::*;

    #[test]
    fn a_reply_that_trickles_ends_at_the_deadline() {
        let (socket, mut other) = UnixStream::pair().unwrap();
        std::thread::spawn(move || {
            while other.write_all(b".").is_ok() {
                std::thread::sleep(Duration::from_millis(5));
            }
        });
        let mut timed = TimedSocket {
            socket,
            set_read_timeout: UnixStream::set_read_timeout,
            limits: TimeLimits::total(Duration::from_millis(100)),
        };
        let error = timed.read_to_end(&mut Vec::new()).unwrap_err();
        assert!(matches!(
            error.kind(),
            ErrorKind::TimedOut | ErrorKind::WouldBlock
        ));
    }
}
