//! Task runners: the commands that name a make target, a just recipe or a package script, and the
//! files that define them.

mod invocation;
mod justfile;
mod makefile;
mod package;

pub use self::invocation::{Invocation, Tool, parse_line};
pub use self::justfile::Justfile;
pub use self::makefile::Makefile;
pub use self::package::Package;
