//! The kinds of reference. Each is a `Target`: it resolves itself, today or at an earlier commit.

mod anchor;
mod configured;
mod drawing;
mod handler;
mod import;
mod lines;
mod link;
mod listed;
mod path;
mod path_clues;
mod places;
mod prefixed;
mod request;
mod rewrite;
mod rule_glob;
mod subcommand;
mod symbol;
mod task;
mod tied;
mod version;

pub use self::anchor::Anchor;
pub use self::configured::Configured;
pub use self::import::Import;
pub use self::lines::Lines;
pub use self::listed::Listed;
pub use self::path::CitedPath;
pub use self::request::Request;
pub use self::rule_glob::RuleGlob;
pub use self::subcommand::Subcommand;
pub use self::symbol::{NameInFile, Symbol};
pub use self::task::Task;
pub use self::tied::tied_value;
pub use self::version::StatedVersion;
