//! Claims about environment variables. A value stays a `Secret`, so no message can hold one.

mod format;
mod judge;
mod keys;
mod origin;
mod placeholder;
mod requirements;
#[cfg(test)]
mod tests;

use truth_model::code::Code;

pub(crate) use self::origin::{Defined, Origin, defined_in};
use crate::claim::{Kind, UnseenCodes};

const UNSEEN: UnseenCodes = UnseenCodes {
    undecided: Code::EnvUndecided,
    error: Code::EnvError,
};

pub fn kind() -> Kind {
    Kind {
        asks_with_secrets: true,
        ..Kind::new("env", &keys::ABOUT, keys::read)
    }
}
