//! HTTP over a Unix socket, for ureq.

use std::io::{ErrorKind, Read, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use ureq::Error;
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout, Transport,
};

use crate::network::handshake::Address;
use crate::os::Stream;
use crate::threads::lock;

#[derive(Debug)]
pub struct SocketConnector {
    pub path: PathBuf,
    pub timeout: Duration,
}

impl Connector for SocketConnector {
    type Out = SocketTransport;

    fn connect(
        &self,
        details: &ConnectionDetails,
        _: Option<()>,
    ) -> Result<Option<SocketTransport>, Error> {
        let stream = Address::Unix(self.path.clone())
            .connect(self.timeout)
            .map_err(Error::Io)?;
        let sizes = details.config;
        Ok(Some(SocketTransport {
            stream: Mutex::new(stream),
            buffers: LazyBuffers::new(sizes.input_buffer_size(), sizes.output_buffer_size()),
        }))
    }
}

pub struct SocketTransport {
    /// ureq wants a transport that threads can share.
    stream: Mutex<Box<dyn Stream>>,
    buffers: LazyBuffers,
}

impl std::fmt::Debug for SocketTransport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("SocketTransport")
    }
}

impl Transport for SocketTransport {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, length: usize, _: NextTimeout) -> Result<(), Error> {
        Ok(lock(&self.stream).write_all(&self.buffers.output()[..length])?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        let length = match lock(&self.stream).read(self.buffers.input_append_buf()) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                return Err(Error::Timeout(timeout.reason));
            }
            other => other?,
        };
        self.buffers.input_appended(length);
        Ok(length > 0)
    }

    /// The connection has one deadline, so it serves one request.
    fn is_open(&mut self) -> bool {
        false
    }
}
