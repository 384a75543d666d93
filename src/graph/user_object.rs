//! The program's objects, which graphs keep alive.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use crate::abi::hipHostFn_t;
use crate::error::{Error, Result};
use crate::handle::{Kind, Table};

/// Those to which the program still has references. Graphs and launches hold the objects themselves.
static OBJECTS: Table<UserObject> = Table::new(Kind::UserObject);
static IS_DISARMED: AtomicBool = AtomicBool::new(false);

pub struct UserObject {
    destructor: hipHostFn_t,
    data: usize,
    references: AtomicU32,
}

pub(super) fn disarm_all() {
    IS_DISARMED.store(true, Ordering::Release);
}

impl UserObject {
    pub fn create(destructor: hipHostFn_t, data: usize, references: u32) -> Result<usize> {
        OBJECTS.insert(Arc::new(Self { destructor, data, references: AtomicU32::new(references) }))
    }

    pub fn get(handle: usize) -> Result<Arc<Self>> {
        OBJECTS.get(handle).ok_or(Error::InvalidValue)
    }

    /// Changes the number of the program's references.
    pub fn count(handle: usize, change: i32) -> Result {
        let changed = |count: u32| count.checked_add_signed(change).filter(|_| count != 0);
        let before = Self::get(handle)?.references.try_update(Ordering::AcqRel, Ordering::Acquire, changed);
        if changed(before.map_err(|_| Error::InvalidValue)?) == Some(0) {
            OBJECTS.remove(handle);
        }
        Ok(())
    }
}

impl Drop for UserObject {
    fn drop(&mut self) {
        if !IS_DISARMED.load(Ordering::Acquire) {
            crate::sync::assert_unlocked();
            // SAFETY: the program gave us the function to call once with this data.
            unsafe { (self.destructor)(self.data) }
        }
    }
}
