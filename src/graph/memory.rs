//! The memory of allocation nodes. It has its address, and its pages, from the node's making until no graph has the
//! node and the allocation is freed. Launches only change whether it counts as allocated.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use crate::abi::{hipMemAccessDesc, hipMemAllocNodeParams};
use crate::device::Session;
use crate::error::{Error, Result};
use crate::memory::pool::Gauge;
use crate::memory::{self, Allocation};
use crate::sync::Mutex;

/// By address. One that counts as allocated is kept alive from here.
static BLOCKS: Mutex<BTreeMap<usize, Block>> = Mutex::leaf(BTreeMap::new());

struct Block {
    memory: Weak<GraphMemory>,
    allocated: Option<Arc<GraphMemory>>,
}

pub struct GraphMemory {
    pub allocation: Arc<Allocation>,
    pub parameters: hipMemAllocNodeParams,
    /// What `parameters` points to.
    _access: Vec<hipMemAccessDesc>,
    /// Alive while an executable allocates it.
    user: Mutex<Weak<()>>,
}

/// A device's graph memory, in bytes.
#[derive(Default)]
pub struct Usage {
    pub used: Gauge,
    pub reserved: Gauge,
}

impl GraphMemory {
    pub fn new(
        session: &Arc<Session>,
        parameters: hipMemAllocNodeParams,
        access: Vec<hipMemAccessDesc>,
    ) -> Result<Arc<Self>> {
        let allocation =
            memory::allocate(session, memory::Kind::Graph, parameters.bytesize, 0).map_err(|error| match error {
                Error::OutOfMemory => {
                    error.because("an allocation node does not fit: each holds its memory while a graph has it")
                }
                _ => error,
            })?;
        session.graph_usage.reserved.add(allocation.size);
        let dptr = allocation.address;
        let accessDescs = if access.is_empty() { 0 } else { access.as_ptr() as usize };
        let parameters = hipMemAllocNodeParams { dptr, accessDescs, ..parameters };
        let memory = Arc::new(Self { allocation, parameters, _access: access, user: Mutex::leaf(Weak::new()) });
        BLOCKS.lock().insert(dptr, Block { memory: Arc::downgrade(&memory), allocated: None });
        Ok(memory)
    }

    pub fn at(address: usize) -> Result<Arc<Self>> {
        BLOCKS.lock().get(&address).and_then(|block| block.memory.upgrade()).ok_or(Error::InvalidValue)
    }

    /// Two executables would write over each other, so only one at a time may have the node.
    pub(super) fn claim(&self, executable: &Arc<()>) -> Result {
        let mut user = self.user.lock();
        if user.strong_count() != 0 {
            return Err(Error::NotSupported.because("a graph that allocates can have only one executable at a time"));
        }
        *user = Arc::downgrade(executable);
        Ok(())
    }

    pub fn is_allocated(&self) -> bool {
        BLOCKS.lock().get(&self.allocation.address).is_some_and(|block| block.allocated.is_some())
    }

    /// Tells whether that changed anything.
    pub fn set_allocated(self: &Arc<Self>, is_allocated: bool) -> bool {
        let mut blocks = BLOCKS.lock();
        let block = blocks.get_mut(&self.allocation.address).filter(|block| block.allocated.is_some() != is_allocated);
        let Some(block) = block else { return false };
        block.allocated = is_allocated.then(|| self.clone());
        let used = &self.allocation.session.graph_usage.used;
        if is_allocated {
            used.add(self.allocation.size)
        } else {
            used.subtract(self.allocation.size)
        }
        true
    }
}

impl Drop for GraphMemory {
    fn drop(&mut self) {
        BLOCKS.lock().remove(&self.allocation.address);
        self.allocation.session.graph_usage.reserved.subtract(self.allocation.size);
        self.allocation.withdraw();
    }
}

pub fn free_all(session: &Arc<Session>) {
    let allocated: Vec<_> = BLOCKS.lock().values().filter_map(|block| block.allocated.clone()).collect();
    for memory in allocated.iter().filter(|memory| Arc::ptr_eq(&memory.allocation.session, session)) {
        memory.set_allocated(false);
    }
}
