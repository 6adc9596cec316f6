//! One tree for TOML, JSON and YAML, in which every value knows its place.

mod de;
mod error;
mod json;
mod node;
mod toml;
mod yaml;

pub use self::de::Mismatch;
pub use self::error::SyntaxError;
pub use self::json::{parse_json, parse_json_with_comments};
pub use self::node::{Hidden, Node, REPEAT_MARK, Repeated, Table, UnsetVariable, Value};
pub use self::toml::parse_toml;
pub use self::yaml::{Tags, parse_yaml_with_tags};

/// How deep lists and tables may nest.
pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    Json,
    Toml,
    Yaml,
}

impl Syntax {
    /// The syntax that a file's name shows.
    pub fn of_file(name: &str) -> Option<Self> {
        match crate::paths::extension(name)? {
            "json" => Some(Self::Json),
            "toml" => Some(Self::Toml),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }

    /// Parses a text whose first byte has the address `base`, and reports only the first error.
    pub fn parse(self, text: &str, base: usize) -> Result<Node, SyntaxError> {
        match self {
            Self::Json => parse_json(text, base, Repeated::Replaces),
            Self::Toml => parse_toml(text, base).map_err(|mut errors| errors.swap_remove(0)),
            Self::Yaml => {
                let (root, _tags) = parse_yaml_with_tags(text, base, Repeated::Replaces)?;
                Ok(root)
            }
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Toml => "TOML",
            Self::Yaml => "YAML",
        }
    }
}
