//! Docker and Podman, asked through the engine's API.

mod container;
mod engine;

use std::collections::HashSet;

use self::container::{ContainerDetails, ContainerSummary};
use self::engine::{Engine, EngineError};
use super::{
    Closeness, Container, Inspection, Lineage, Listing, Lookup, Owner, Query, Service, Startup,
    Supervisor, Traits,
};
use crate::environment::is_installed;
use crate::observed::ObserveError;
use crate::source::Pending;

const ID_LENGTH: usize = 64;

/// Each engine's program, and what it means if that is installed and no socket is there.
const STOPPED_ENGINES: [(&str, &str); 2] = [
    (
        "dockerd",
        "Docker is installed, but its daemon is not running",
    ),
    ("podman", "Podman has no socket (start podman.socket)"),
];

/// An owner's key is a container's id.
pub struct Docker;

impl Supervisor for Docker {
    fn traits(&self) -> Traits {
        Traits {
            noun: "container",
            runs_containers: true,
            ..Traits::PLAIN
        }
    }

    fn list(&self, queries: &[Query]) -> Vec<Listing> {
        queries.iter().map(|_| list_all_engines()).collect()
    }

    fn inspect(&self, container: &Container) -> Result<Inspection, ObserveError> {
        let engine = Engine {
            socket: container.socket.clone(),
        };
        match engine.get::<ContainerDetails>(&format!("/containers/{}/json", container.id)) {
            Ok(reply) => Ok(reply.body.into_inspection()),
            Err(error) => Err(ObserveError::failed(format!(
                "the engine does not describe it: {error}"
            ))),
        }
    }

    fn find(&self, name: &str, lookup: Lookup) -> Result<Listing, Pending> {
        Ok(lookup.listings.get(&Query::All)?.named(name))
    }

    fn owner_of(&self, lineage: &Lineage) -> Option<(Owner, Closeness)> {
        let id = container_id(lineage.cgroup)?;
        // The container that `truth` itself runs in is its host.
        if container_id(lineage.own_cgroup) == Some(id) {
            return None;
        }
        let owner = Owner {
            startup: Startup::Docker,
            key: id.to_owned(),
            main_pid: None,
        };
        Some((owner, Closeness::Contained))
    }

    fn is_owner(&self, service: &Service, owner: &Owner) -> bool {
        service
            .container
            .as_ref()
            .is_some_and(|container| container.id == owner.key)
    }

    fn service_of(&self, owner: &Owner, lookup: Lookup) -> Result<Listing, Pending> {
        Ok(lookup
            .listings
            .get(&Query::All)?
            .filtered(|service| self.is_owner(service, owner)))
    }
}

/// Podman's monitor `conmon` has the container's id in its cgroup, but runs outside it.
fn container_id(cgroup: &str) -> Option<&str> {
    let is_id =
        |word: &&str| word.len() == ID_LENGTH && word.chars().all(|char| char.is_ascii_hexdigit());
    cgroup
        .rsplit('/')
        .filter(|part| !part.contains("conmon"))
        .flat_map(|part| part.split(['-', '.']))
        .find(is_id)
}

fn list_all_engines() -> Listing {
    let engines = Engine::discover();
    let mut listing = Listing::default();
    if engines.is_empty() {
        let stopped = STOPPED_ENGINES
            .into_iter()
            .find(|(program, _)| is_installed(program));
        listing.usual_gap = stopped.map(|(_, why)| ObserveError::failed(why));
    }
    for (engine, name) in engines {
        match list_containers(&engine) {
            Ok(services) => listing.services.extend(services),
            Err(error) => {
                return Listing::unseen(ObserveError::failed(format!(
                    "{name} does not answer: {error}"
                )));
            }
        }
    }
    listing
}

fn list_containers(engine: &Engine) -> Result<Vec<Service>, EngineError> {
    let reply = engine.get::<Vec<ContainerSummary>>("/containers/json?all=1")?;
    let mut containers = reply.body;
    if reply.is_podman {
        add_podman_health(engine, &mut containers)?;
    }
    let client = if reply.is_podman { "podman" } else { "docker" };
    Ok(containers
        .into_iter()
        .map(|container| container.into_service(engine, client))
        .collect())
}

/// Docker's list has each container's health in its status. Podman's has to be asked by filter.
fn add_podman_health(
    engine: &Engine,
    containers: &mut [ContainerSummary],
) -> Result<(), EngineError> {
    for health in ["unhealthy", "starting"] {
        let filter = format!(r#"{{"health":["{health}"]}}"#);
        let filter: String = url::form_urlencoded::byte_serialize(filter.as_bytes()).collect();
        let reply =
            engine.get::<Vec<ContainerSummary>>(&format!("/containers/json?filters={filter}"))?;
        let ids: HashSet<String> = reply
            .body
            .into_iter()
            .map(|container| container.id)
            .collect();
        for container in containers
            .iter_mut()
            .filter(|container| ids.contains(&container.id))
        {
            container.status.push_str(&format!(" ({health})"));
        }
    }
    Ok(())
}
