//! The handles that C code holds. They are looked up, never dereferenced, so a stale one gives an error.
//!
//! A handle packs its table's kind, a slot's index and that slot's generation. The first event is
//! 0x0200_0000_0000_0000. Once it is destroyed, the next event takes its slot as 0x0200_0000_1000_0000, so the old
//! handle finds nothing.

use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::sync::Mutex;

/// Which table a handle belongs to. No kind is 0, so no handle equals an address.
#[derive(Clone, Copy)]
pub enum Kind {
    Stream = 1,
    Event,
    Module,
    Function,
    Context,
    Pool,
    Array,
    Mipmaps,
    Physical,
    Graph,
    Node,
    Executable,
    UserObject,
    Link,
    Communicator,
}

// From the lowest bit: 4 zeros (programs take handles for aligned pointers), the index, the generation, the kind.
const INDEX_SHIFT: u32 = 4;
const GENERATION_SHIFT: u32 = 28;
const KIND_SHIFT: u32 = 56;
const MAX_SLOTS: usize = 1 << (GENERATION_SHIFT - INDEX_SHIFT);
const GENERATION_MASK: usize = (1 << KIND_SHIFT) - (1 << GENERATION_SHIFT);

/// Chunk `n` has this many slots times `2^n`. Chunks never move, so a look-up locks only its own slot.
const FIRST_CHUNK: usize = 64;
const CHUNKS: usize = (MAX_SLOTS / FIRST_CHUNK).ilog2() as usize + 1;

/// Aligned so that threads on different streams share no cache line.
#[repr(align(64))]
struct Slot<T>(Mutex<Option<(usize, Arc<T>)>>);

pub struct Table<T> {
    kind: Kind,
    chunks: [OnceLock<Box<[Slot<T>]>>; CHUNKS],
    free_slots: Mutex<FreeSlots>,
}

struct FreeSlots {
    /// For each freed slot, the handle that its next object will get.
    recycled: Vec<usize>,
    slots_used: usize,
}

impl<T> Table<T> {
    pub const fn new(kind: Kind) -> Self {
        let free_slots = Mutex::leaf(FreeSlots { recycled: Vec::new(), slots_used: 0 });
        Self { kind, chunks: [const { OnceLock::new() }; CHUNKS], free_slots }
    }

    pub fn insert(&self, value: Arc<T>) -> Result<usize> {
        self.insert_with(|_| value).map(|(handle, _)| handle)
    }

    /// Adds an object that needs to know its handle.
    #[inline(always)]
    pub fn insert_with(&self, make: impl FnOnce(usize) -> Arc<T>) -> Result<(usize, Arc<T>)> {
        let handle = self.take_free_slot()?;
        let value = make(handle);
        let (chunk, offset) = position(handle);
        let new_chunk = || (0..FIRST_CHUNK << chunk).map(|_| Slot(Mutex::leaf(None))).collect();
        *self.chunks[chunk].get_or_init(new_chunk)[offset].0.lock() = Some((handle, value.clone()));
        Ok((handle, value))
    }

    #[inline]
    pub fn get(&self, handle: usize) -> Option<Arc<T>> {
        match &*self.slot(handle)?.0.lock() {
            Some((current, value)) if *current == handle => Some(value.clone()),
            _ => None,
        }
    }

    /// Whether the handle is of this table's kind, even if it is stale.
    pub fn has_kind_of(&self, handle: usize) -> bool {
        handle >> KIND_SHIFT == self.kind as usize
    }

    #[inline(always)]
    pub fn remove(&self, handle: usize) -> Option<Arc<T>> {
        let (_, value) = self.slot(handle)?.0.lock().take_if(|(current, _)| *current == handle)?;
        let generation = (handle + (1 << GENERATION_SHIFT)) & GENERATION_MASK;
        self.free_slots.lock().recycled.push(handle & !GENERATION_MASK | generation);
        Some(value)
    }

    /// Every object with its handle.
    pub fn entries(&self) -> Vec<(usize, Arc<T>)> {
        let slots = self.chunks.iter().filter_map(OnceLock::get).flatten();
        slots.filter_map(|slot| slot.0.lock().clone()).collect()
    }

    pub fn clear(&self) {
        for (handle, _) in self.entries() {
            self.remove(handle);
        }
    }

    #[inline]
    fn slot(&self, handle: usize) -> Option<&Slot<T>> {
        let (chunk, offset) = position(handle);
        self.chunks[chunk].get()?.get(offset)
    }

    fn take_free_slot(&self) -> Result<usize> {
        let mut free_slots = self.free_slots.lock();
        if let Some(handle) = free_slots.recycled.pop() {
            return Ok(handle);
        }
        if free_slots.slots_used == MAX_SLOTS {
            return Err(Error::OutOfMemory);
        }
        free_slots.slots_used += 1;
        Ok((self.kind as usize) << KIND_SHIFT | (free_slots.slots_used - 1) << INDEX_SHIFT)
    }
}

#[inline]
fn position(handle: usize) -> (usize, usize) {
    let index = (handle >> INDEX_SHIFT) % MAX_SLOTS;
    let chunk = (index / FIRST_CHUNK + 1).ilog2() as usize;
    (chunk, index + FIRST_CHUNK - (FIRST_CHUNK << chunk))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stale_handle_does_not_find_the_slots_next_object() {
        let table = Table::new(Kind::Event);
        let first = table.insert(Arc::new(1)).unwrap();
        table.remove(first).unwrap();
        let second = table.insert(Arc::new(2)).unwrap();
        assert_eq!(position(first), position(second));
        assert_eq!((table.get(first), table.remove(first), table.get(second)), (None, None, Some(Arc::new(2))));
    }

    #[test]
    fn handles_survive_growth_and_junk_finds_nothing() {
        let table = Table::new(Kind::Stream);
        let handles: Vec<_> = (0..5000).map(|value| table.insert(Arc::new(value)).unwrap()).collect();
        assert!(handles.iter().enumerate().all(|(value, &handle)| *table.get(handle).unwrap() == value));
        let of_another_kind = Table::new(Kind::Event).insert(Arc::new(0)).unwrap();
        assert!([0, 1, 16, usize::MAX, of_another_kind].iter().all(|&junk| table.get(junk).is_none()));
    }
}
