//! Texture and surface objects. Each is the address of a descriptor in device memory, by which device code samples.

use std::collections::BTreeMap;
use std::sync::{Arc, Once};

use crate::abi::*;
use crate::device::{self, ResourceKey, Session, Stage};
use crate::error::{Error, Result, valid, warn_user};
use crate::memory::array::{self, Array, Mipmaps};
use crate::memory::{self, Allocation};
use crate::operation::Copy;
use crate::sync::Mutex;

static TEXTURES: Mutex<BTreeMap<usize, Arc<Texture>>> = Mutex::leaf(BTreeMap::new());

/// `hipResourceDesc`, with its union as its widest member.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Resource {
    pub resource_type: u32,
    /// An array's or a mipmapped array's handle, or an address.
    pub memory: usize,
    pub format: hipChannelFormatDesc,
    /// In bytes for linear memory, and otherwise in elements.
    pub width: usize,
    pub height: usize,
    pub pitch: usize,
}

pub struct Texture {
    pub resource: Resource,
    pub sampling: hipTextureDesc,
    pub view: hipResourceViewDesc,
    /// The address of the texture reference that it was made for, or 0.
    reference: usize,
    descriptor: Arc<Allocation>,
    key: ResourceKey,
}

/// As in `hip/detail/texture_descriptor.h`.
#[repr(C)]
struct Image {
    kind: u32,
    bits: u32,
    channels: u32,
    flags: u32,
    address_mode: [u32; 3],
    filter_mode: u32,
    mipmap_filter_mode: u32,
    levels: u32,
    level_bias_and_range: [f32; 3],
    border: [f32; 4],
    reserved: [u32; 3],
}

#[repr(C)]
struct Level {
    data: usize,
    pitch: usize,
    slice_pitch: usize,
    extent: [u32; 3],
    reserved: u32,
}

impl Level {
    fn new(data: usize, pitch: usize, extent: [usize; 3]) -> Result<Self> {
        valid(extent.iter().all(|&size| (1..=i32::MAX as usize).contains(&size)))?;
        let slice_pitch = pitch.checked_mul(extent[1]).ok_or(Error::InvalidValue)?;
        Ok(Self { data, pitch, slice_pitch, extent: extent.map(|size| size as u32), reserved: 0 })
    }
}

impl Resource {
    /// The format, the flags of the array if it is one, and the levels.
    fn levels(&self) -> Result<(hipChannelFormatDesc, ArrayFlags, Vec<Level>)> {
        let arrays = match self.resource_type {
            hipResourceTypeArray => vec![self.memory],
            hipResourceTypeMipmappedArray => Mipmaps::get(self.memory)?.levels.clone(),
            _ => return Ok((self.format, ArrayFlags::empty(), vec![self.plain_level()?])),
        };
        let arrays = arrays.into_iter().map(Array::get).collect::<Result<Vec<_>>>().map_err(|_| Error::InvalidValue)?;
        let level = |array: &Arc<Array>| {
            let [_, height, depth] = array.bounds();
            Level::new(array.allocation.address, array.pitch, [array.extent.width, height, depth])
        };
        Ok((arrays[0].format, arrays[0].flags, arrays.iter().map(level).collect::<Result<_>>()?))
    }

    fn plain_level(&self) -> Result<Level> {
        let element = array::element_bytes(self.format).map_err(|_| Error::InvalidChannelDescriptor)?;
        let (width, height, pitch) = match self.resource_type {
            hipResourceTypeLinear => (self.width / element, 1, self.width),
            hipResourceTypePitch2D if self.pitch.is_multiple_of(element) => (self.width, self.height, self.pitch),
            _ => return Err(Error::InvalidValue),
        };
        let level = Level::new(self.memory, pitch, [width, height, 1])?;
        valid(self.memory.is_multiple_of(element) && width * element <= pitch)?;
        memory::find_range(self.memory, level.slice_pitch - pitch + width * element).map(|_| level)
    }
}

/// Narrows the levels to a view's, and returns the format that it reads them in.
fn apply_view(
    view: &hipResourceViewDesc,
    format: hipChannelFormatDesc,
    flags: ArrayFlags,
    levels: &mut Vec<Level>,
) -> Result<hipChannelFormatDesc> {
    valid(view.firstMipmapLevel <= view.lastMipmapLevel && (view.lastMipmapLevel as usize) < levels.len())?;
    levels.truncate(view.lastMipmapLevel as usize + 1);
    levels.drain(..view.firstMipmapLevel as usize);
    for level in levels.iter_mut().filter(|_| flags.contains(hipArrayLayered)) {
        valid(view.firstLayer <= view.lastLayer && view.lastLayer < level.extent[2])?;
        level.data += view.firstLayer as usize * level.slice_pitch;
        level.extent[2] = view.lastLayer - view.firstLayer + 1;
    }
    let (unsigned, signed, float) =
        (hipChannelFormatKindUnsigned, hipChannelFormatKindSigned, hipChannelFormatKindFloat);
    // `hipResourceViewFormat` lists each of these with one, two and four channels, and then the compressed formats.
    let kinds = [
        (unsigned, 8),
        (signed, 8),
        (unsigned, 16),
        (signed, 16),
        (unsigned, 32),
        (signed, 32),
        (float, 16),
        (float, 32),
    ];
    let Some(index) = view.format.checked_sub(1) else { return Ok(format) };
    let compressed = || Error::NotSupported.because("block-compressed textures are not supported");
    let &(kind, bits) = kinds.get(index as usize / 3).ok_or_else(compressed)?;
    let viewed = array::format(kind, bits, 1 << (index % 3));
    valid(array::element_bytes(viewed) == array::element_bytes(format)).map(|()| viewed)
}

fn describe(resource: &Resource, sampling: &hipTextureDesc, view: Option<&hipResourceViewDesc>) -> Result<Vec<u8>> {
    let (mut format, array_flags, mut levels) = resource.levels()?;
    if let Some(view) = view {
        valid(resource.resource_type <= hipResourceTypeMipmappedArray)?;
        format = apply_view(view, format, array_flags, &mut levels)?;
    }
    let (is_normalized, reads_float) =
        (sampling.normalizedCoords != 0, sampling.readMode == hipReadModeNormalizedFloat);
    valid(sampling.filterMode.max(sampling.mipmapFilterMode) <= hipFilterModeLinear)?;
    valid(
        sampling.readMode <= hipReadModeNormalizedFloat
            && sampling.addressMode.iter().all(|&mode| mode <= hipAddressModeBorder),
    )?;
    // It could only matter where gradients choose among levels.
    if sampling.maxAnisotropy > 1 && levels.len() > 1 {
        static WARNED: Once = Once::new();
        WARNED.call_once(|| warn_user("maxAnisotropy is ignored; AMD's runtime refuses any value but 0"));
    }
    let flags = [
        is_normalized,
        reads_float,
        sampling.sRGB != 0,
        array_flags.contains(hipArrayLayered),
        array_flags.contains(hipArrayCubemap),
    ];
    let image = Image {
        kind: format.f,
        bits: format.x as u32,
        channels: array::channels(format),
        flags: (0..).zip(flags).map(|(bit, is_set)| u32::from(is_set) << bit).sum(),
        address_mode: sampling
            .addressMode
            .map(|mode| if is_normalized || mode == hipAddressModeBorder { mode } else { hipAddressModeClamp }),
        filter_mode: sampling.filterMode,
        mipmap_filter_mode: sampling.mipmapFilterMode,
        levels: levels.len() as u32,
        level_bias_and_range: [sampling.mipmapLevelBias, sampling.minMipmapLevelClamp, sampling.maxMipmapLevelClamp],
        border: sampling.borderColor,
        reserved: [0; 3],
    };
    // SAFETY: both structures consist of numbers, without padding.
    let parts: [&[u8]; 2] = unsafe {
        [
            std::slice::from_raw_parts((&raw const image).cast(), size_of::<Image>()),
            std::slice::from_raw_parts(levels.as_ptr().cast(), size_of_val(&levels[..])),
        ]
    };
    Ok(parts.concat())
}

impl device::Resource for Texture {
    fn key(&self) -> &ResourceKey {
        &self.key
    }

    fn release(&self) {
        TEXTURES.lock().remove(&self.descriptor.address);
    }
}

impl Texture {
    pub fn create(
        session: &Arc<Session>,
        resource: Resource,
        sampling: hipTextureDesc,
        view: Option<hipResourceViewDesc>,
        reference: usize,
    ) -> Result<usize> {
        let bytes = describe(&resource, &sampling, view.as_ref())?;
        let descriptor = memory::allocate(session, memory::Kind::Array, bytes.len(), 0)?;
        let address = descriptor.address;
        Copy::linear(address, bytes.as_ptr() as usize, bytes.len())
            .run_on_host(session)
            .inspect_err(|_| _ = descriptor.remove())?;
        let (view, key) = (view.unwrap_or_default(), ResourceKey::default());
        let texture = Arc::new(Self { resource, sampling, view, reference, descriptor, key });
        TEXTURES.lock().insert(address, texture.clone());
        session.resources.add(Stage::Object, texture);
        Ok(address)
    }

    pub fn get(object: usize) -> Result<Arc<Self>> {
        TEXTURES.lock().get(&object).cloned().ok_or(Error::InvalidValue)
    }

    /// What a reference is bound to on a device, and its object.
    pub fn of_reference(session: &Arc<Session>, reference: usize) -> Option<(usize, Arc<Self>)> {
        let is_it =
            |texture: &&Arc<Self>| texture.reference == reference && Arc::ptr_eq(&texture.descriptor.session, session);
        TEXTURES.lock().values().find(is_it).map(|texture| (texture.descriptor.address, texture.clone()))
    }

    /// Waits for the kernels that may be using it.
    pub fn destroy(object: usize) -> Result {
        let texture = Self::get(object)?;
        texture.descriptor.wait_for_users()?;
        TEXTURES.lock().remove(&object);
        texture.descriptor.session.resources.remove(&*texture);
        valid(texture.descriptor.remove())
    }
}
