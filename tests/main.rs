//! The `truth` binary, driven as a user drives it, against real processes, servers and containers.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod support;

mod accept;
mod adoption;
mod authoring;
mod baseline;
mod cache;
mod clients;
mod cluster;
mod compatibility;
mod compose;
mod dependency;
mod differential;
mod docs;
mod documents;
mod env;
mod examples;
mod expectations;
mod findings;
mod fix;
mod frameworks;
mod fuzz;
mod goss;
mod hook;
mod host;
mod imports;
mod instruction;
mod interruption;
mod layers;
mod limits;
mod log;
mod login;
mod manifest;
mod markdown;
mod mcp;
mod memory;
mod pm2;
mod podman;
mod process;
mod replies;
mod report;
mod route;
mod route_list;
mod rule;
mod safety;
mod schema;
mod signature;
mod since;
mod snapshot;
mod system;
mod tls;
mod turn;
mod tutorial;
mod unseen;
