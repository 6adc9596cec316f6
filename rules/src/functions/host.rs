//! The functions that give a variable, or a list that was observed before the script started.

use rhai::{Dynamic, NativeCallContext};

use super::Registry;
use crate::session::{ScriptResult, Session};
use crate::world::lists::HostList;

/// The functions whose result depends on more than the project's files.
pub fn live_functions() -> impl Iterator<Item = &'static str> {
    let live_lists = HostList::ALL.into_iter().filter(|list| !list.is_static());
    live_lists.map(HostList::function).chain(["env"])
}

pub fn register(registry: &mut Registry) {
    let give = |list| move |call: NativeCallContext| Session::of(&call)?.list(list);
    registry.add(
        "env(name: String) -> ?",
        "The variable's value, or `()`. The value is masked in messages.",
        env,
    );
    registry.add(
        "processes() -> Array",
        "Every process: `name`, `pid`, `command`, `user`, `startup`, `ports`.",
        give(HostList::Processes),
    );
    registry.add(
        "listeners() -> Array",
        "Every listening socket: `address`, `port`, `protocol`, `public` (not on loopback), and \
         `process` and `pid` where they can be seen.",
        give(HostList::Listeners),
    );
    registry.add(
        "claims() -> Array",
        "The result of every claim that is not a rule: `id`, `kind`, `subject`, `status`, `tags`, \
         `codes` and `evidence`. The evidence is a map, such as a route's `status`, `headers`, \
         `latency_ms` and `body`. The body is `()` if it was not read whole.",
        give(HostList::Claims),
    );
    registry.add(
        "tracked_files() -> Array",
        "The paths that git tracks under the manifest's folder.",
        give(HostList::TrackedFiles),
    );
    registry.add(
        "source_files() -> Array",
        "The files that a symbol search reads: code that git does not ignore. Prose is left out.",
        give(HostList::SourceFiles),
    );
}

fn env(call: NativeCallContext, name: &str) -> ScriptResult<Dynamic> {
    let session = Session::of(&call)?;
    let value = session.world.variable(name);
    session.hide(value.clone());
    Ok(value.map_or(Dynamic::UNIT, |value| value.expose().into()))
}
