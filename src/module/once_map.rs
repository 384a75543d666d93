//! A map of values that are slow to make.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::sync::{Mutex, Rank};

type Cell<V> = Arc<OnceLock<Result<V>>>;

/// Each value is made once, under no lock: only the threads that want the same one wait for it.
pub struct OnceMap<K, V>(Mutex<FxHashMap<K, Cell<V>>>);

impl<K, V> Default for OnceMap<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Rank::Variables, FxHashMap::default()))
    }
}

impl<K: Copy + Eq + Hash, V: Clone> OnceMap<K, V> {
    /// A fault of the code is remembered, so that it is told once. After any other the next call tries again.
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

    pub fn remove(&self, key: K) {
        let cell = self.0.lock().remove(&key);
        drop(cell);
    }

    pub fn clear(&self) {
        let cells = std::mem::take(&mut *self.0.lock());
        drop(cells);
    }
}
