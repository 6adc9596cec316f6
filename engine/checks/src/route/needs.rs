//! What claims need of bodies. It is pooled, so that one request serves them all.

use std::collections::HashMap;

use truth_observe::network::http::{BodyNeed, READ_LIMIT};

use super::keys::RouteClaim;
use super::probe_path::ProbePath;
use super::server::Server;

#[derive(Default)]
pub struct BodyNeeds {
    /// By the server's id and the target.
    by_request: HashMap<(usize, String), BodyNeed>,
    /// A rule may read any claim's body.
    pub is_for_rules: bool,
}

impl BodyNeeds {
    pub(super) fn add_claim(&mut self, claim: &RouteClaim) {
        if !claim.expected.reads_body() {
            return;
        }
        let paths = || claim.paths.iter().chain(&claim.paths_without_query);
        let twins: Vec<ProbePath> = paths().filter_map(ProbePath::slash_twin).collect();
        for path in paths().chain(&twins) {
            let needles = claim
                .expected
                .text
                .contains
                .iter()
                .map(|text| text.get().clone());
            self.add(&claim.server, path.target(), READ_LIMIT)
                .needles
                .extend(needles);
        }
    }

    pub(super) fn add(&mut self, server: &Server, target: String, length: usize) -> &mut BodyNeed {
        let need = self.by_request.entry((server.id(), target)).or_default();
        need.length = need.length.max(length);
        need
    }

    pub(super) fn of(&self, server: &Server, target: &str) -> BodyNeed {
        let mut need = self
            .by_request
            .get(&(server.id(), target.to_owned()))
            .cloned()
            .unwrap_or_default();
        if self.is_for_rules && !target.contains(&server.made_up_word) {
            need.length = need.length.max(READ_LIMIT);
        }
        need
    }
}
