//! Whether a database takes a user, a password and a database name. Nothing is run in it.

mod mysql;
mod postgres;
mod redis;

use std::io;

use super::handshake::{Address, Greeting, Handshake, Protocol};
use super::tls::{self, Verify};
use crate::os::Stream;
use crate::source::Question;

/// An empty text is one that the URL does not give. It has no `Debug`, so no log can show it.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Credentials {
    pub user: String,
    pub password: String,
    pub database: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Login {
    pub service: Handshake,
    pub credentials: Credentials,
    /// `None` if the URL turns TLS off. Otherwise it is used where the server offers it.
    pub verify: Option<Verify>,
}

impl Question for Login {
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        self.service.protocol.name().to_owned()
    }
}

#[derive(Clone, Debug)]
pub enum LoginResult {
    Accepted,
    Refused(Refusal),
    /// The server asks for a way of logging in that is not supported.
    Unsupported,
    /// It did not come to an answer.
    Failed(Greeting),
}

/// The server's own words are not kept, because they quote the user and the database.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    UnknownUser,
    WrongPassword,
    /// The server does not say which, on purpose.
    WrongUserOrPassword,
    NoPassword,
    NeedlessPassword,
    UnknownDatabase,
    NoAccessToDatabase,
    /// The server's rules do not let this user in from here.
    NotAllowed,
    /// With the server's code for the error.
    Other(String),
}

impl Login {
    pub fn perform(&self) -> LoginResult {
        self.try_login()
            .unwrap_or_else(|error| LoginResult::Failed(self.service.explain(&error)))
    }

    fn try_login(&self) -> io::Result<LoginResult> {
        let stream = self.service.address.connect(self.service.timeout)?;
        match self.service.protocol {
            Protocol::Postgres => postgres::log_in(self, stream),
            Protocol::Mysql => mysql::log_in(self, stream),
            Protocol::Redis => redis::log_in(self, stream),
            _ => Ok(LoginResult::Unsupported),
        }
    }

    fn may_use_tls(&self) -> bool {
        self.verify.is_some() && matches!(self.service.address, Address::Tcp(..))
    }

    fn encrypt(&self, stream: Box<dyn Stream>) -> io::Result<Box<dyn Stream>> {
        match (&self.service.address, self.verify) {
            (Address::Tcp(host, _), Some(verify)) => {
                tls::encrypt(stream, host, &self.service.extra_roots, verify)
            }
            _ => Ok(stream),
        }
    }
}

fn garbled() -> io::Error {
    io::Error::other("its answer to the login is not in its protocol")
}
