//! A map of values that are slow to make.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::sync::{Mutex, Rank};

type Cell<V> = Arc<OnceLock<Result<V>>>;

/// Each value is made once, under no lock: only the threads that want the same one wait for it.
pub struct OnceMap<K, V>(Mutex<FxHashMap<K, Cell<V>>>);

impl<K: Copy + Eq + Hash, V: Clone> OnceMap<K, V> {
    pub fn new(rank: Rank) -> Self {
        Self(Mutex::new(rank, FxHashMap::default()))
    }

    /// An error in the code itself is remembered, so that it is reported once. After any other, the next call retries.
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let cell = self.0.lock().entry(key).or_default().clone();
        let result = cell.get_or_init(make).clone();
        if result.as_ref().is_err_and(|error| !matches!(error, Error::InvalidImage | Error::NoBinaryForGpu)) {
            let mut cells = self.0.lock();
            if cells.get(&key).is_some_and(|current| Arc::ptr_eq(current, &cell)) {
                cells.remove(&key);
            }
        }
        result
    }

    pub fn contains(&self, key: K) -> bool {
        self.0.lock().contains_key(&key)
    }

    /// Returns the value, if it has been made.
    pub fn remove(&self, key: K) -> Option<V> {
        let cell = self.0.lock().remove(&key)?;
        cell.get()?.clone().ok()
    }

    pub fn clear(&self) {
        let cells = std::mem::take(&mut *self.0.lock());
        drop(cells);
    }
}
