//! Claims that a Kubernetes workload is rolled out, with its images and its replicas.

mod judge;
mod keys;
mod pods;
mod rollout;

pub use self::keys::{DeclaredWorkload, WorkloadFacts, WorkloadName};
use crate::claim::Kind;

pub fn kind() -> Kind {
    Kind::new("workload", &keys::ABOUT, keys::read)
}
