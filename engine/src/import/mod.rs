//! Documents that already hold claims. Each format is one file that turns a document into drafts.

use crate::document::Node;
use crate::finding::Finding;
use crate::manifest::{Options, Scope};
use crate::report::LeftOut;
use crate::source::SourceMap;

pub struct Importer<'a> {
    pub scope: &'a mut Scope,
    pub sources: &'a mut SourceMap,
    pub problems: &'a mut Vec<Finding>,
    pub left_out: &'a mut Vec<LeftOut>,
}

impl Importer<'_> {
    pub fn import_entry(&mut self, _key: &str, _entry: Node) {}
    pub fn import_named(&mut self, _options: &Options, _detect: bool) {}
}
