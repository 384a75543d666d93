//! Arrays. They are plain pitched device memory, since data-centre GPUs have no samplers to gain from another layout.

use std::sync::Arc;

use super::{Allocation, Kind, Side};
use crate::abi::*;
use crate::device::Session;
use crate::device::properties::PITCH_ALIGNMENT;
use crate::error::{Error, Result, valid};
use crate::handle::{self, Table};

static ARRAYS: Table<Array> = Table::new(handle::Kind::Array);

pub struct Array {
    pub format: hipChannelFormatDesc,
    /// In elements, with 0 for each dimension that it lacks. The depth counts layers if it has those.
    pub extent: hipExtent,
    pub flags: u32,
    pub pitch: usize,
    pub allocation: Arc<Allocation>,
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

pub(super) fn forget_all(session: &Arc<Session>) {
    ARRAYS.remove_where(|array| Arc::ptr_eq(&array.allocation.session, session));
}

impl Array {
    pub fn create(
        session: &Arc<Session>,
        format: hipChannelFormatDesc,
        extent: hipExtent,
        flags: u32,
    ) -> Result<usize> {
        let hipExtent { width, height, depth } = extent;
        let is_layered = flags & hipArrayLayered != 0;
        valid(flags & !(hipArrayLayered | hipArraySurfaceLoadStore | hipArrayCubemap | hipArrayTextureGather) == 0)?;
        valid(width != 0 && if is_layered { depth != 0 } else { depth == 0 || height != 0 })?;
        valid(
            flags & hipArrayCubemap == 0
                || (width == height && (depth == 6 || (is_layered && depth.is_multiple_of(6)))),
        )?;
        valid(flags & hipArrayTextureGather == 0 || (height != 0 && depth == 0))?;
        valid([width, height, depth].iter().all(|&size| size <= i32::MAX as usize))?;
        let pitch = (width * element_bytes(format)?).next_multiple_of(PITCH_ALIGNMENT);
        let size = pitch.saturating_mul(height.max(1)).saturating_mul(depth.max(1));
        let allocation = super::allocate(session, Kind::Array, size, 0)?;
        ARRAYS.insert(Arc::new(Self { format, extent, flags, pitch, allocation }))
    }

    pub fn get(handle: usize) -> Result<Arc<Self>> {
        ARRAYS.get(handle).ok_or(Error::InvalidHandle)
    }

    pub fn destroy(handle: usize) -> Result {
        Self::get(handle)?.allocation.quiesce()?;
        valid(ARRAYS.remove(handle).ok_or(Error::InvalidHandle)?.allocation.withdraw())
    }

    pub fn element_bytes(&self) -> usize {
        element_bytes(self.format).expect("the format was checked when the array was made")
    }

    /// Bytes, rows and slices.
    pub fn bounds(&self) -> [usize; 3] {
        [self.extent.width * self.element_bytes(), self.extent.height.max(1), self.extent.depth.max(1)]
    }

    /// A region's place in a copy. The first of `origin` and of `extent` are in bytes.
    pub fn side(&self, origin: [usize; 3], extent: [usize; 3]) -> Result<Side> {
        let bounds = self.bounds();
        valid((0..3).all(|axis| origin[axis].checked_add(extent[axis]).is_some_and(|end| end <= bounds[axis])))?;
        Side { address: self.allocation.address, pitch: self.pitch, slice_pitch: self.pitch * bounds[1] }.at(origin)
    }
}
