//! The typed checkers: one folder for each kind of claim.

pub mod agent;
pub mod baseline;
mod connection;
pub mod dependency;
pub mod env;
pub mod instruction;
pub mod memory;
pub mod process;
pub mod route;

use crate::claim::Kind;
use crate::code::Code;
use crate::finding::Finding;
use crate::observe::globs::Matches;
use crate::observe::{Blind, Observations, Pending};
use crate::paths::FileGlob;
use crate::report::Outcome;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("process", &process::ABOUT, process::read),
        Kind::new("route", &route::ABOUT, route::read),
        Kind::new("env", &env::ABOUT, env::read),
        Kind::new("dependency", &dependency::ABOUT, dependency::read),
        Kind::new("instruction", &instruction::ABOUT, instruction::read),
        Kind::new("memory", &memory::ABOUT, memory::read),
        Kind::new("agent", &agent::ABOUT, agent::read),
        Kind {
            last: true,
            ..Kind::new("baseline", &baseline::ABOUT, baseline::read)
        },
    ]
}

/// Adds what shows only when the outcomes are seen together.
pub(crate) fn review(outcomes: &mut [Outcome]) {
    route::review(outcomes);
}

/// What a glob matches, or what is in the folder that it names.
fn matches_or_inside<'a>(glob: &FileGlob, seen: &'a Observations) -> Result<&'a Matches, Pending> {
    let matches = seen.globs.get(glob)?;
    let names_folder = glob.pattern.is_empty() && !matches.folders.is_empty();
    if names_folder {
        seen.globs.get(&glob.all_inside())
    } else {
        Ok(matches)
    }
}

/// The finding for a look that showed nothing: undecided if it is hidden, an error if it failed.
fn blind(blind: &Blind, undecided: Code, error: Code, question: &str) -> Finding {
    match blind {
        Blind::Hidden(why) => Finding::new(undecided, format!("cannot tell {question}: {why}"))
            .help("run truth as the user who owns it, or as root"),
        Blind::Failed(why) => {
            Finding::new(error, format!("cannot tell {question}: {why}")).usual_help()
        }
    }
}
