//! The rhai engine that scripts run in, and its limits.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use rhai::packages::{Package, StandardPackage};
use rhai::{Dynamic, Engine, EvalAltResult, ImmutableString, Module, OptimizationLevel};

pub const TIME_LIMIT: Duration = Duration::from_secs(5);
pub const OPERATION_LIMIT: u64 = 200_000_000;
pub const CALL_DEPTH_LIMIT: usize = 64;
const STRING_LIMIT: usize = 32 << 20;
const MEMORY_LIMIT: u64 = 512 << 20;
/// Enough for the deepest calls and for data nested as deep as there is time to nest it.
const STACK: usize = 64 << 20;

static STANDARD: LazyLock<Arc<Module>> =
    LazyLock::new(|| StandardPackage::new().as_shared_module());

/// Starts to build rhai's standard functions, which takes as long as a small project's whole look.
pub fn warm_up() {
    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| drop(std::thread::Builder::new().spawn(|| LazyLock::force(&STANDARD))));
}

/// An engine with the language and its limits, and no functions: enough to compile.
pub fn parser() -> Engine {
    let mut engine = Engine::new_raw();
    engine
        .set_optimization_level(OptimizationLevel::None)
        .set_strict_variables(true)
        .disable_symbol("eval");
    engine
        .set_max_operations(OPERATION_LIMIT)
        .set_max_call_levels(CALL_DEPTH_LIMIT)
        .set_max_expr_depths(128, 128);
    engine
        .set_max_string_size(STRING_LIMIT)
        .set_max_array_size(1 << 20)
        .set_max_map_size(1 << 20)
        .set_max_modules(64);
    engine
}

/// An engine that can run a script, with no way to reach a file, a program or the network.
pub fn engine() -> Engine {
    let mut engine = parser();
    engine
        .register_global_module(STANDARD.clone())
        .register_global_module(crate::functions::module());
    // rhai's own give `()`, so that `a.trim() == b.trim()` would hold of any two texts.
    engine.register_fn("trim", |text: &mut ImmutableString| {
        *text = text.trim().into();
        text.clone()
    });
    engine.register_fn(
        "replace",
        |text: &mut ImmutableString,
         old: &str,
         new: &str|
         -> Result<ImmutableString, Box<EvalAltResult>> {
            if text.matches(old).count().saturating_mul(new.len()) > STRING_LIMIT {
                return Err("the length of string is over the limit".into());
            }
            *text = str::replace(text, old, new).into();
            Ok(text.clone())
        },
    );
    // The standard `sleep` counts no operations, so no limit would stop it.
    let refuse = || -> Result<(), Box<EvalAltResult>> {
        Err("a rule cannot sleep; `truth check --wait` waits".into())
    };
    engine
        .register_fn("sleep", move |_: rhai::INT| refuse())
        .register_fn("sleep", move |_: rhai::FLOAT| refuse());
    engine
}

/// Ends the script once it has taken too long, or has made the process grow too much.
pub fn start_clock(engine: &mut Engine) {
    let started = Instant::now();
    let (next_weighing_ms, weight_before) = (AtomicU64::new(5), AtomicU64::new(0));
    engine.on_progress(move |operations| {
        if operations % 16 != 0 {
            return None;
        }
        let elapsed = started.elapsed();
        if elapsed > TIME_LIMIT {
            return Some(Dynamic::from(format!(
                "it ran past the limit of {} s",
                TIME_LIMIT.as_secs()
            )));
        }
        // Filling memory takes time, so weighing now and then is enough.
        if next_weighing_ms.load(Relaxed) > elapsed.as_millis() as u64 {
            return None;
        }
        next_weighing_ms.store(elapsed.as_millis() as u64 + 20, Relaxed);
        let weight = truth_engine::resident_bytes()?;
        let before = weight_before
            .compare_exchange(0, weight, Relaxed, Relaxed)
            .err()?;
        (weight > before + MEMORY_LIMIT).then(|| {
            Dynamic::from(format!(
                "it took more than the limit of {} MiB",
                MEMORY_LIMIT >> 20
            ))
        })
    });
}

/// Runs rhai on a stack that its limits cannot overflow.
pub fn on_own_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, work);
        thread
            .map_err(|error| format!("cannot start a thread: {error}"))?
            .join()
            .map_err(|_| "the interpreter crashed".to_owned())
    })
}
