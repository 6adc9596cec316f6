//! Sharing work and state between threads.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::thread::ScopedJoinHandle;
use std::time::Duration;

/// Locks even after another thread's panic. That panic ends the run, and a second would hide it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Computes the value for each key once, however many threads ask for it at the same time.
#[derive(Debug)]
pub struct OnceMap<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for OnceMap<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> OnceMap<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell = lock(&self.0).entry(key).or_default().clone();
        cell.get_or_init(compute).clone()
    }
}

/// A `OnceMap` for each type of key and value.
#[derive(Default)]
pub struct OnceMaps(OnceMap<TypeId, Arc<dyn Any + Send + Sync>>);

impl OnceMaps {
    pub fn get<K, V>(&self, key: K, compute: impl FnOnce() -> V) -> V
    where
        K: Eq + Hash + Send + 'static,
        V: Clone + Send + Sync + 'static,
    {
        let table = self.0.get(TypeId::of::<(K, V)>(), || {
            Arc::new(OnceMap::<K, V>::default())
        });
        let table: &OnceMap<K, V> = table
            .downcast_ref()
            .expect("the table is filed under its types");
        table.get(key, compute)
    }
}

/// For a call that has no timeout of its own. If it takes too long, it is left to itself.
pub fn within<T: Send + 'static>(
    timeout: Duration,
    call: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(call()));
    receiver.recv_timeout(timeout).ok()
}

/// Waits for a thread, and passes its panic on.
pub(crate) fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Maps the items on up to `max_threads` threads, starting them in order. This is for work that
/// mostly waits, for which rayon's one thread for each core is too few.
pub fn map_on_threads<T: Sync, R: Send>(
    items: &[T],
    max_threads: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next_index = AtomicUsize::new(0);
    let work_until_done = || {
        let mut results = Vec::new();
        loop {
            let index = next_index.fetch_add(1, Relaxed);
            match items.get(index) {
                Some(item) => results.push((index, work(item))),
                None => return results,
            }
        }
    };
    let mut results = std::thread::scope(|scope| {
        let thread_count = max_threads.min(items.len());
        let others: Vec<_> = (1..thread_count)
            .map(|_| scope.spawn(work_until_done))
            .collect();
        let mut results = work_until_done();
        results.extend(others.into_iter().flat_map(join));
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
