//! A login to PostgreSQL, with SCRAM, MD5 or a plain password.

use std::io::{self, Read, Write};

use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, ScramSha256};
use postgres_protocol::message::backend::{ErrorResponseBody, Message};
use postgres_protocol::message::frontend;

use super::{Credentials, Login, LoginResult, Refusal, garbled};
use crate::network::handshake::Greeting;
use crate::network::protocol::{POSTGRES_TLS_ACCEPTED, POSTGRES_TLS_REQUEST};
use crate::os::Stream;

/// No message of a login is nearly as long.
const LONGEST_MESSAGE: usize = 64 << 10;

pub fn log_in(login: &Login, mut stream: Box<dyn Stream>) -> io::Result<LoginResult> {
    if login.may_use_tls() {
        stream.write_all(&POSTGRES_TLS_REQUEST)?;
        let mut answer = [0];
        stream.read_exact(&mut answer)?;
        if answer == POSTGRES_TLS_ACCEPTED {
            stream = login.encrypt(stream)?;
        } else if login.service.tls {
            return Ok(LoginResult::Failed(Greeting::NoTls));
        }
    }
    let Credentials {
        user,
        password,
        database,
    } = &login.credentials;
    let mut out = BytesMut::new();
    frontend::startup_message(
        [
            ("user", user.as_str()),
            ("database", database),
            ("application_name", "truth"),
        ],
        &mut out,
    )?;
    let mut received = BytesMut::new();
    let mut scram = ScramSha256::new(password.as_bytes(), ChannelBinding::unsupported());
    loop {
        stream.write_all(&out.split())?;
        match next_message(&mut stream, &mut received)? {
            Message::AuthenticationCleartextPassword
            | Message::AuthenticationMd5Password(_)
            | Message::AuthenticationSasl(_)
                if password.is_empty() =>
            {
                return Ok(LoginResult::Refused(Refusal::NoPassword));
            }
            Message::AuthenticationCleartextPassword => {
                frontend::password_message(password.as_bytes(), &mut out)?
            }
            Message::AuthenticationMd5Password(challenge) => {
                let hash = md5_hash(user.as_bytes(), password.as_bytes(), challenge.salt());
                frontend::password_message(hash.as_bytes(), &mut out)?;
            }
            Message::AuthenticationSasl(offer)
                if offer.mechanisms().any(|name| Ok(name == SCRAM_SHA_256))? =>
            {
                frontend::sasl_initial_response(SCRAM_SHA_256, scram.message(), &mut out)?;
            }
            Message::AuthenticationSaslContinue(challenge) => {
                scram.update(challenge.data())?;
                frontend::sasl_response(scram.message(), &mut out)?;
            }
            Message::AuthenticationSaslFinal(proof) => scram.finish(proof.data())?,
            Message::ErrorResponse(error) => return refusal(&error),
            // The database is looked for only after the password was accepted.
            Message::ReadyForQuery(_) => {
                frontend::terminate(&mut out);
                let _ = stream.write_all(&out);
                return Ok(LoginResult::Accepted);
            }
            Message::AuthenticationOk
            | Message::ParameterStatus(_)
            | Message::BackendKeyData(_)
            | Message::NoticeResponse(_) => {}
            _ => return Ok(LoginResult::Unsupported),
        }
    }
}

fn next_message(stream: &mut impl Read, received: &mut BytesMut) -> io::Result<Message> {
    let mut chunk = [0; 1024];
    loop {
        if let Some(message) = Message::parse(received)? {
            return Ok(message);
        }
        match stream.read(&mut chunk)? {
            length @ 1.. if received.len() < LONGEST_MESSAGE => {
                received.extend_from_slice(&chunk[..length])
            }
            _ => return Err(garbled()),
        }
    }
}

fn refusal(error: &ErrorResponseBody) -> io::Result<LoginResult> {
    let field = |tag: u8| -> io::Result<String> {
        let found = error.fields().find(|field| Ok(field.type_() == tag))?;
        Ok(found
            .map(|field| String::from_utf8_lossy(field.value_bytes()).into_owned())
            .unwrap_or_default())
    };
    let (code, message) = (field(b'C')?, field(b'M')?);
    Ok(LoginResult::Refused(match code.as_str() {
        "28P01" => Refusal::WrongUserOrPassword,
        "28000" if message.contains("does not exist") => Refusal::UnknownUser,
        "28000" => Refusal::NotAllowed,
        "3D000" => Refusal::UnknownDatabase,
        "42501" | "55000" => Refusal::NoAccessToDatabase,
        "53300" | "57P03" => {
            return Ok(LoginResult::Failed(Greeting::NotReady(
                "it takes no more connections for now",
            )));
        }
        // PgBouncer has one code for all errors.
        _ if message.contains("authentication failed") => Refusal::WrongUserOrPassword,
        _ if message.contains("no such database") => Refusal::UnknownDatabase,
        _ => Refusal::Other(
            code.chars()
                .filter(char::is_ascii_alphanumeric)
                .take(5)
                .collect(),
        ),
    }))
}
