//! Values that must not appear in any output.

mod credential;
mod masking;

use std::collections::HashMap;
use std::fmt;

pub use self::credential::{is_credential, without_credentials};
pub use self::masking::{
    in_command, mask, mask_command, mask_command_for_record, mask_credentials,
};

/// A variable's value. It has no `Display` and no `Serialize`, so it cannot get into a message by
/// accident.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    /// The value itself. Use it to test or to send the value, and never to show it.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(***)")
    }
}

pub type Environment = HashMap<String, Secret>;
