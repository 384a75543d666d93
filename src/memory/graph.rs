//! The memory of a graph's allocation nodes.
//!
//! It is allocated when the node is created, and stays while a graph has the node or the program has not freed it. A
//! launch only changes whether it counts as allocated. A reset of its device frees it, as it does all memory.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Arc, Weak};

use super::{Allocation, Kind};
use crate::abi::{hipMemAccessDesc, hipMemAllocNodeParams};
use crate::device::{Resource, ResourceKey, Session, Stage};
use crate::error::{Error, Result};
use crate::sync::{Mutex, Rank};

static BY_ADDRESS: Mutex<BTreeMap<usize, Weak<GraphMemory>>> = Mutex::leaf(BTreeMap::new());

pub struct GraphMemory {
    /// The table of allocations owns it.
    allocation: Weak<Allocation>,
    pub parameters: hipMemAllocNodeParams,
    /// What `parameters` points to.
    _access: Vec<hipMemAccessDesc>,
    /// The claim of the executable that has the node, while that lives.
    user: Mutex<Weak<()>>,
    /// While this is set, the session keeps the memory alive.
    is_allocated: Mutex<bool>,
    key: ResourceKey,
}

impl GraphMemory {
    pub fn new(
        session: &Arc<Session>,
        parameters: hipMemAllocNodeParams,
        access: Vec<hipMemAccessDesc>,
    ) -> Result<Arc<Self>> {
        let allocation =
            super::allocate(session, Kind::Graph, parameters.bytesize, 0).map_err(|error| match error {
                Error::OutOfMemory => {
                    error.because("an allocation node does not fit: each holds its memory while a graph has it")
                }
                _ => error,
            })?;
        session.graph_memory.reserved.add(allocation.size);
        let dptr = allocation.address;
        let accessDescs = if access.is_empty() { 0 } else { access.as_ptr() as usize };
        let parameters = hipMemAllocNodeParams { dptr, accessDescs, ..parameters };
        let memory = Arc::new(Self {
            allocation: Arc::downgrade(&allocation),
            parameters,
            _access: access,
            user: Mutex::leaf(Weak::new()),
            is_allocated: Mutex::new(Rank::GraphMemory, false),
            key: ResourceKey::default(),
        });
        BY_ADDRESS.lock().insert(dptr, Arc::downgrade(&memory));
        Ok(memory)
    }

    pub fn at(address: usize) -> Result<Arc<Self>> {
        let memory = BY_ADDRESS.lock().get(&address).and_then(Weak::upgrade);
        memory.filter(|memory| memory.allocation().is_some()).ok_or(Error::InvalidValue)
    }

    pub fn address(&self) -> usize {
        self.parameters.dptr
    }

    /// `None` after a reset of its device.
    pub fn allocation(&self) -> Option<Arc<Allocation>> {
        self.allocation.upgrade()
    }

    /// Two executables would write over each other, so only one at a time may have the node.
    pub fn claim(&self, executable: &Arc<()>) -> Result {
        let mut user = self.user.lock();
        if user.strong_count() != 0 {
            return Err(Error::NotSupported.because("a graph that allocates can have only one executable at a time"));
        }
        *user = Arc::downgrade(executable);
        Ok(())
    }

    pub fn is_allocated(&self) -> bool {
        *self.is_allocated.lock()
    }

    pub fn mark_allocated(self: &Arc<Self>) {
        let Some(allocation) = self.allocation() else { return };
        let (session, mut is_allocated) = (&allocation.session, self.is_allocated.lock());
        if !std::mem::replace(&mut *is_allocated, true) {
            session.resources.add(Stage::Object, self.clone());
            session.graph_memory.used.add(allocation.size);
        }
    }

    /// Returns `false` if it did not count as allocated.
    pub fn mark_freed(&self) -> bool {
        let Some(allocation) = self.allocation() else { return false };
        let (session, mut is_allocated) = (&allocation.session, self.is_allocated.lock());
        let was_allocated = std::mem::take(&mut *is_allocated);
        if was_allocated {
            session.resources.remove(self);
            session.graph_memory.used.subtract(allocation.size);
        }
        was_allocated
    }
}

impl Resource for GraphMemory {
    fn key(&self) -> &ResourceKey {
        &self.key
    }

    fn release(&self) {
        self.mark_freed();
    }
}

impl Drop for GraphMemory {
    fn drop(&mut self) {
        // After a reset, the address may be another node's.
        if let Entry::Occupied(entry) = BY_ADDRESS.lock().entry(self.address())
            && std::ptr::eq(entry.get().as_ptr(), self)
        {
            entry.remove();
        }
        if let Some(allocation) = self.allocation() {
            allocation.session.graph_memory.reserved.subtract(allocation.size);
            allocation.remove();
        }
    }
}
