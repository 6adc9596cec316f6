//! Signed baselines. As git does, this leaves keys and signers to `ssh-keygen`, so that agents,
//! hardware keys, certificates and validity dates all work.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;

use truth_syntax::encoding;

use crate::io_error;
use crate::limits::{MANIFEST_LIMIT, TIMEOUT};
use crate::os::child::{self, Input, Patience};
use crate::source::Question;
use crate::workspace::Workspace;

pub const SUFFIX: &str = ".sig";
const NAMESPACE: &str = "truth-baseline";

#[derive(Clone, Debug, thiserror::Error)]
pub enum SignatureError {
    #[error("cannot read `{name}`: {cause}")]
    Unreadable { name: String, cause: String },
    #[error(
        "it is not signed: there is no `{0}`; review it, then sign it with `truth verify --update --sign KEY`"
    )]
    Missing(String),
    #[error("its signature is not by one of the allowed signers")]
    UnknownSigner,
    #[error(
        "it has changed since it was signed, or its signer is not allowed the namespace `{NAMESPACE}`"
    )]
    Mismatch,
    #[error("`ssh-keygen` could not sign with `{0}`")]
    NotSigned(String),
    #[error("`ssh-keygen` is not installed, or not on PATH")]
    NotInstalled,
    #[error("cannot run `ssh-keygen`: {0}")]
    CannotRun(String),
}

impl From<io::Error> for SignatureError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::NotInstalled,
            _ => Self::CannotRun(io_error::cause(&error)),
        }
    }
}

/// Where the signature of this file is.
pub fn path_of(file: &Path) -> PathBuf {
    let mut path = file.as_os_str().to_owned();
    path.push(SUFFIX);
    path.into()
}

/// Returns the signature. `ssh-keygen` has the terminal, to ask for a passphrase or a touch.
pub fn sign(text: &str, key: &Path) -> Result<Vec<u8>, SignatureError> {
    let scratch = tempfile::tempdir()?;
    let message = scratch.path().join("baseline");
    std::fs::write(&message, text)?;
    let mut command = ssh_keygen("sign", key);
    if !command
        .args(["-q", "-n", NAMESPACE])
        .arg(&message)
        .status()?
        .success()
    {
        return Err(SignatureError::NotSigned(key.display().to_string()));
    }
    Ok(std::fs::read(path_of(&message))?)
}

/// A file, and the allowed signers of whom one must have signed it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SignedFile {
    pub path: PathBuf,
    pub signers: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Signed {
    /// The very text that was verified. The file is not read again, as it may have changed since.
    pub text: String,
    pub signer: String,
}

impl Question for SignedFile {
    fn describe(&self) -> String {
        self.path.display().to_string()
    }
}

impl SignedFile {
    pub fn read(&self) -> Result<Signed, SignatureError> {
        let bytes = read_bytes(&self.path)?;
        let signature = path_of(&self.path);
        if !Workspace::disk().is_taken(&signature) {
            return Err(SignatureError::Missing(name_of(&signature)));
        }
        let signer = signer_of(&bytes, read_bytes(&signature)?, &self.signers)?;
        let text = with_plain_lines(bytes);
        Ok(Signed { text, signer })
    }
}

/// The one of the allowed signers who has signed this message.
pub fn signer_of(
    message: &[u8],
    signature: Vec<u8>,
    signers: &Path,
) -> Result<String, SignatureError> {
    let scratch = tempfile::tempdir()?;
    let [signers_copy, signature_copy] =
        ["signers", "signature"].map(|name| scratch.path().join(name));
    std::fs::write(&signers_copy, with_plain_lines(read_bytes(signers)?))?;
    std::fs::write(&signature_copy, with_plain_lines(signature))?;
    let ask = |operation, arguments: &[&str], input: Input| {
        let mut command = ssh_keygen(operation, &signers_copy);
        command.arg("-s").arg(&signature_copy).args(arguments);
        let captured = child::capture(&mut command, input, Patience::Total(TIMEOUT))?;
        io::Result::Ok(
            captured
                .failure
                .is_none()
                .then(|| encoding::decode(captured.output)),
        )
    };

    let principals =
        ask("find-principals", &[], Input::None)?.ok_or(SignatureError::UnknownSigner)?;
    // git may have changed the line endings in this checkout, which mean nothing in JSON.
    let as_committed = with_plain_lines(message.to_vec());
    for signer in principals.lines() {
        for message in [message, as_committed.as_bytes()] {
            if ask(
                "verify",
                &["-n", NAMESPACE, "-I", signer],
                Input::Closed(message.to_vec()),
            )?
            .is_some()
            {
                return Ok(signer.to_owned());
            }
        }
    }
    Err(SignatureError::Mismatch)
}

fn ssh_keygen(operation: &str, keys: &Path) -> Command {
    let mut command = Command::new("ssh-keygen");
    command.args(["-Y", operation, "-f"]).arg(keys);
    command
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, SignatureError> {
    let read = Workspace::disk().read_bytes(path, MANIFEST_LIMIT);
    read.map_err(|error| SignatureError::Unreadable {
        name: name_of(path),
        cause: io_error::cause(&error),
    })
}

fn with_plain_lines(bytes: Vec<u8>) -> String {
    encoding::decode(bytes).replace("\r\n", "\n")
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .display()
        .to_string()
}
