//! The program's objects, which graphs keep alive.
//!
//! Programs written on AMD release more references than they hold, and use objects that are gone. Neither does
//! anything there, or here.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use crate::abi::hipHostFn_t;
use crate::error::{Result, valid};
use crate::handle::{Kind, Table};
use crate::sync::Mutex;

static OBJECTS: Table<Weak<UserObject>> = Table::new(Kind::UserObject);
static SKIPS_DESTRUCTORS: AtomicBool = AtomicBool::new(false);

pub struct UserObject {
    handle: usize,
    destructor: hipHostFn_t,
    data: usize,
    /// The program's references, which keep the object alive while there are any. Graphs and launches have their own.
    held: Mutex<Option<(u64, Arc<Self>)>>,
}

pub(super) fn skip_destructors() {
    SKIPS_DESTRUCTORS.store(true, Ordering::Release);
}

impl UserObject {
    pub fn create(destructor: hipHostFn_t, data: usize, references: u32) -> Result<usize> {
        let make = |handle| {
            let object = Arc::new(Self { handle, destructor, data, held: Mutex::leaf(None) });
            object.retain(references);
            Arc::new(Arc::downgrade(&object))
        };
        OBJECTS.insert_with(make).map(|(handle, _)| handle)
    }

    /// `None` for an object that is gone.
    pub fn get(handle: usize) -> Result<Option<Arc<Self>>> {
        valid(OBJECTS.has_kind_of(handle)).map(|()| OBJECTS.get(handle)?.upgrade())
    }

    pub fn retain(self: &Arc<Self>, count: u32) {
        self.held.lock().get_or_insert_with(|| (0, self.clone())).0 += u64::from(count);
    }

    /// If the program holds fewer than `count` references, this releases none, or with `saturates` all of them.
    pub fn release(&self, count: u32, saturates: bool) {
        let mut held = self.held.lock();
        if let Some((references, _)) = &mut *held
            && (saturates || *references >= count.into())
        {
            *references = references.saturating_sub(count.into());
        }
        held.take_if(|(references, _)| *references == 0);
    }
}

impl Drop for UserObject {
    fn drop(&mut self) {
        OBJECTS.remove(self.handle);
        if !SKIPS_DESTRUCTORS.load(Ordering::Acquire) {
            crate::sync::assert_unlocked();
            // SAFETY: the program gave us the function to call once with this data.
            unsafe { (self.destructor)(self.data) }
        }
    }
}
