//! How much time and memory a script may take.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

use rhai::{Dynamic, Engine};
use truth_observe::host::resident_bytes;
use truth_observe::limits::MIB;
use truth_observe::{Cancellation, thread_time};

pub const MAX_OPERATIONS: u64 = 200_000_000;
pub const MAX_CALL_DEPTH: usize = 64;
pub const MAX_STRING_LENGTH: usize = 32 << 20;
const MAX_EXPRESSION_DEPTH: usize = 128;
const MAX_ITEMS: usize = 1 << 20;
const MAX_MODULES: usize = 64;
const MAX_TIME: Duration = Duration::from_secs(5);
const MAX_MEMORY_GROWTH: u64 = 512 * MIB;

const OPERATIONS_BETWEEN_CHECKS: u64 = 16;
/// Filling memory takes time, so it is enough to measure it now and then.
const FIRST_MEASUREMENT_MS: u64 = 5;
const MS_BETWEEN_MEASUREMENTS: u64 = 20;

pub fn limit_sizes(engine: &mut Engine) {
    engine
        .set_max_operations(MAX_OPERATIONS)
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH)
        .set_max_string_size(MAX_STRING_LENGTH)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        .set_max_modules(MAX_MODULES);
}

/// Only the whole process's memory can be measured. So a script that seems to take too much is run
/// once more while no other runs, and that run counts.
pub fn with_own_limits<T>(cancellation: &Cancellation, run: impl Fn(&Arc<Watch>) -> T) -> T {
    static RUNNING: RwLock<()> = RwLock::new(());
    {
        let _beside_others = RUNNING.read().unwrap_or_else(PoisonError::into_inner);
        let watch = Watch::new(cancellation.clone());
        let result = run(&watch);
        if !watch.has_passed_memory_limit.load(Relaxed) {
            return result;
        }
    }
    let _alone = RUNNING.write().unwrap_or_else(PoisonError::into_inner);
    run(&Watch::new(cancellation.clone()))
}

/// Ends a script once it has taken too long, or has made the process grow too much.
pub struct Watch {
    started: Instant,
    cancellation: Cancellation,
    has_passed_memory_limit: AtomicBool,
    next_measurement_ms: AtomicU64,
    /// The size of the process when it was first measured, in bytes.
    first_memory: OnceLock<u64>,
}

impl Watch {
    pub fn new(cancellation: Cancellation) -> Arc<Self> {
        Arc::new(Self {
            started: Instant::now(),
            cancellation,
            has_passed_memory_limit: AtomicBool::new(false),
            next_measurement_ms: AtomicU64::new(FIRST_MEASUREMENT_MS),
            first_memory: OnceLock::new(),
        })
    }

    pub fn attach_to(self: &Arc<Self>, engine: &mut Engine) {
        let watch = self.clone();
        engine.on_progress(move |operations| {
            if operations % OPERATIONS_BETWEEN_CHECKS != 0 || !watch.is_measurement_due() {
                return None;
            }
            watch.reason_to_stop().map(Dynamic::from)
        });
    }

    fn is_measurement_due(&self) -> bool {
        let elapsed_ms = self.started.elapsed().as_millis() as u64;
        let is_due = elapsed_ms >= self.next_measurement_ms.load(Relaxed);
        if is_due {
            self.next_measurement_ms
                .store(elapsed_ms + MS_BETWEEN_MEASUREMENTS, Relaxed);
        }
        is_due
    }

    fn reason_to_stop(&self) -> Option<String> {
        if self.cancellation.is_cancelled() {
            return Some(Cancellation::CAUSE.to_owned());
        }
        // A script has a thread of its own. The time that it waits for a core is not its doing.
        let elapsed = self.started.elapsed();
        if thread_time().unwrap_or(elapsed).min(elapsed) > MAX_TIME {
            return Some(format!("it ran past the limit of {} s", MAX_TIME.as_secs()));
        }
        let memory = resident_bytes()?;
        let growth = memory.saturating_sub(*self.first_memory.get_or_init(|| memory));
        if growth <= MAX_MEMORY_GROWTH {
            return None;
        }
        self.has_passed_memory_limit.store(true, Relaxed);
        Some(format!(
            "it took more than the limit of {} MiB",
            MAX_MEMORY_GROWTH / MIB
        ))
    }
}
