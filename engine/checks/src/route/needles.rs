//! The texts that claims look for in bodies. They are pooled, so that one request serves them all.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::keys::RouteClaim;
use super::probe_path::ProbePath;
use super::server::Server;

/// By the server's id, the method and the target.
#[derive(Default)]
pub struct Needles(HashMap<(usize, &'static str, String), IndexSet<String>>);

impl Needles {
    pub fn add(&mut self, claim: &RouteClaim) {
        let Some(needle) = claim.expected.needle() else {
            return;
        };
        let twins: Vec<ProbePath> = claim
            .paths
            .iter()
            .filter_map(ProbePath::slash_twin)
            .collect();
        for path in claim.paths.iter().chain(&twins) {
            let request = (claim.server.id(), claim.method, path.target());
            self.0.entry(request).or_default().insert(needle.to_owned());
        }
    }

    pub fn of(&self, server: &Server, method: &'static str, target: &str) -> Vec<String> {
        let needles = self.0.get(&(server.id(), method, target.to_owned()));
        needles.into_iter().flatten().cloned().collect()
    }
}
