//! Reads a shell line far enough to see which programs it would run. The hook, crontabs and
//! documents all need that.

mod arguments;
pub mod names;
mod options;
mod parse;
mod wrapper;

pub use self::arguments::{Argument, Arguments, Valued, arguments};
pub use self::options::{after_options, has_short_option, operands};
pub use self::parse::{Command, Delimiter, Nesting, here_documents, in_document, parse};
pub use self::wrapper::{Runs, Unwrapped, unwrap};

pub const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "ash", "fish"];
