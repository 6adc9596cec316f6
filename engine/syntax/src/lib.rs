//! Parsers: text in, values with spans out. Nothing here reads or writes anything.
#![deny(clippy::disallowed_methods)]

pub mod agents;
pub mod config;
pub mod crontab;
pub mod diff;
pub mod document;
pub mod dotenv;
pub mod edit;
pub mod encoding;
pub mod floors;
pub mod glob;
pub mod go_template;
pub mod line_map;
pub mod markdown;
pub mod mounts;
pub mod origin;
pub mod packages;
pub mod paths;
pub mod route_list;
pub mod shell;
pub mod source_code;
pub mod tasks;
pub mod text;
pub mod variables;
pub mod version;
pub mod wildcard;
