//! Task runners: the commands that name a task, such as a make target or a package script, and the
//! files that define them.

mod invocation;
mod just_arguments;
mod justfile;
mod make_arguments;
mod makefile;
mod package;
mod package_arguments;
mod runners;

pub use self::invocation::{Invocation, Manager, Packages, Tool, parse_line};
pub use self::justfile::Justfile;
pub use self::makefile::{Include, Makefile};
pub use self::package::{Members, Package, program_stem};
pub use self::runners::{MISE_TASK_FOLDERS, Runner, TaskInclude, TaskList, mise_script_aliases};
