//! Arrays. They are plain pitched device memory, since data-centre GPUs have no samplers to gain from another layout.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Allocation, Kind, Side, open_arrays};
use crate::abi::*;
use crate::device::limits::{MAX_LAYERED, MAX_PLANE, MAX_VOLUME, PITCH_ALIGNMENT};
use crate::device::{Resource, ResourceKey, Session, Stage};
use crate::error::{Error, Result, valid};
use crate::handle::{self, Table};

static ARRAYS: Table<Array> = Table::new(handle::Kind::Array);

static MIPMAPS: Table<Mipmaps> = Table::new(handle::Kind::Mipmaps);

pub struct Array {
    handle: usize,
    pub format: hipChannelFormatDesc,
    /// In elements, with 0 for each dimension that it lacks. The depth counts layers if it has those.
    pub extent: hipExtent,
    pub flags: ArrayFlags,
    pub pitch: usize,
    pub allocation: Arc<Allocation>,
    /// It belongs to a mipmapped array, and lasts as long as that.
    is_level: AtomicBool,
    key: ResourceKey,
}

pub struct Mipmaps {
    handle: usize,
    session: Arc<Session>,
    /// The handles of its arrays. There is at least one.
    pub levels: Vec<usize>,
    key: ResourceKey,
}

pub fn format(kind: u32, bits: i32, channels: u32) -> hipChannelFormatDesc {
    let [x, y, z, w] = [0, 1, 2, 3].map(|channel| if channel < channels { bits } else { 0 });
    hipChannelFormatDesc { x, y, z, w, f: kind }
}

pub fn channels(hipChannelFormatDesc { x, y, z, w, .. }: hipChannelFormatDesc) -> u32 {
    [x, y, z, w].into_iter().map(|bits| u32::from(bits != 0)).sum()
}

/// The bytes of an element, if the format is one that arrays can have.
pub fn element_bytes(format: hipChannelFormatDesc) -> Result<usize> {
    let hipChannelFormatDesc { x: bits, y, z, w, f } = format;
    let channels = [[0, 0, 0], [bits, 0, 0], [bits; 3]].iter().position(|rest| *rest == [y, z, w]);
    let is_known = match f {
        hipChannelFormatKindSigned | hipChannelFormatKindUnsigned => [8, 16, 32].contains(&bits),
        hipChannelFormatKindFloat => [16, 32].contains(&bits),
        _ => false,
    };
    channels.filter(|_| is_known).map(|channels| (bits as usize / 8) << channels).ok_or(Error::InvalidValue)
}

impl Resource for Array {
    fn key(&self) -> &ResourceKey {
        &self.key
    }

    fn release(&self) {
        ARRAYS.remove(self.handle);
        open_arrays::withdraw(self.handle);
    }
}

impl Resource for Mipmaps {
    fn key(&self) -> &ResourceKey {
        &self.key
    }

    fn release(&self) {
        MIPMAPS.remove(self.handle);
        open_arrays::withdraw(self.handle);
    }
}

impl Array {
    pub fn create(
        session: &Arc<Session>,
        format: hipChannelFormatDesc,
        extent: hipExtent,
        flags: ArrayFlags,
    ) -> Result<usize> {
        let hipExtent { width, height, depth } = extent;
        let is_layered = flags.contains(hipArrayLayered);
        valid(width != 0 && if is_layered { depth != 0 } else { depth == 0 || height != 0 })?;
        valid(
            !flags.contains(hipArrayCubemap)
                || (width == height && (depth == 6 || (is_layered && depth.is_multiple_of(6)))),
        )?;
        valid(!flags.contains(hipArrayTextureGather) || (height != 0 && depth == 0))?;
        let most: &[i32] = match depth {
            0 => &MAX_PLANE,
            _ if flags.intersects(hipArrayLayered | hipArrayCubemap) => &MAX_LAYERED,
            _ => &MAX_VOLUME,
        };
        valid([width, height, depth].iter().zip(most).all(|(&size, &most)| size <= most as usize))?;
        let pitch = (width * element_bytes(format)?).next_multiple_of(PITCH_ALIGNMENT);
        let size = pitch.saturating_mul(height.max(1)).saturating_mul(depth.max(1));
        let allocation = super::allocate(session, Kind::Array, size, 0)?;
        let (is_level, key) = Default::default();
        let (handle, array) = ARRAYS
            .insert_with(|handle| Arc::new(Self { handle, format, extent, flags, pitch, allocation, is_level, key }))?;
        session.resources.add(Stage::Object, array);
        Ok(handle)
    }

    pub fn get(handle: usize) -> Result<Arc<Self>> {
        ARRAYS.get(open_arrays::resolve(handle)).ok_or(Error::InvalidHandle)
    }

    /// On AMD a level is a view, which a program frees and may ask for again.
    pub fn free(handle: usize) -> Result {
        if Self::get(handle)?.is_level.load(Relaxed) { Ok(()) } else { Self::destroy(handle) }
    }

    fn destroy(handle: usize) -> Result {
        let handle = open_arrays::resolve(handle);
        Self::get(handle)?.allocation.wait_for_users()?;
        let array = ARRAYS.remove(handle).ok_or(Error::InvalidHandle)?;
        open_arrays::withdraw(handle);
        array.allocation.session.resources.remove(&*array);
        valid(array.allocation.remove())
    }

    pub fn element_bytes(&self) -> usize {
        element_bytes(self.format).expect("the format was checked when the array was made")
    }

    /// Bytes, rows and slices.
    pub fn bounds(&self) -> [usize; 3] {
        [self.extent.width * self.element_bytes(), self.extent.height.max(1), self.extent.depth.max(1)]
    }

    /// A region of the array, as one side of a copy. The first of `origin` and of `extent` are in bytes.
    pub fn side(&self, origin: [usize; 3], extent: [usize; 3]) -> Result<Side> {
        let bounds = self.bounds();
        valid((0..3).all(|axis| origin[axis].checked_add(extent[axis]).is_some_and(|end| end <= bounds[axis])))?;
        Side { address: self.allocation.address, pitch: self.pitch, slice_pitch: self.pitch * bounds[1] }.at(origin)
    }
}

impl Mipmaps {
    /// Creates `count` levels, or fewer if each side is down to one element before that.
    pub fn create(
        session: &Arc<Session>,
        format: hipChannelFormatDesc,
        extent: hipExtent,
        count: u32,
        flags: ArrayFlags,
    ) -> Result<usize> {
        let hipExtent { width, height, depth } = extent;
        let has_faces = flags.intersects(hipArrayLayered | hipArrayCubemap);
        let longest = width.max(height).max(if has_faces { 1 } else { depth }).max(1);
        let mut levels = Vec::new();
        for level in 0..count.clamp(1, longest.ilog2() + 1) {
            let shrunk = |size: usize| (size >> level).max(size.min(1));
            let extent = hipExtent {
                width: shrunk(width),
                height: shrunk(height),
                depth: if has_faces { depth } else { shrunk(depth) },
            };
            match Array::create(session, format, extent, flags) {
                Ok(array) => levels.push(array),
                Err(error) => return levels.into_iter().try_for_each(Array::destroy).and(Err(error)),
            }
        }
        levels.iter().try_for_each(|&level| Array::get(level).map(|array| array.is_level.store(true, Relaxed)))?;
        let key = ResourceKey::default();
        let (handle, mipmaps) =
            MIPMAPS.insert_with(|handle| Arc::new(Self { handle, session: session.clone(), levels, key }))?;
        session.resources.add(Stage::Object, mipmaps);
        Ok(handle)
    }

    pub fn get(handle: usize) -> Result<Arc<Self>> {
        MIPMAPS.get(open_arrays::resolve(handle)).ok_or(Error::InvalidValue)
    }

    pub fn destroy(handle: usize) -> Result {
        let handle = open_arrays::resolve(handle);
        valid(MIPMAPS.has_kind_of(handle))?;
        let mipmaps = MIPMAPS.remove(handle).ok_or(Error::ContextIsDestroyed)?;
        open_arrays::withdraw(handle);
        mipmaps.session.resources.remove(&*mipmaps);
        // A reset may have released the levels first.
        mipmaps.levels.iter().copied().filter(|&level| Array::get(level).is_ok()).try_for_each(Array::destroy)
    }
}
