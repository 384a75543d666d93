//! A launch's arguments, as the program passes them.

use hipze_code_object::manifest;

use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub enum Arguments<'a> {
    /// The program's array with the address of each argument. It may be null if there are none.
    Pointers(*const *const u8),
    /// The arguments at their offsets.
    Packed(&'a [u8]),
    /// The same in the program's buffer, which may be null if there are none. AMD's runtime ignores the size that comes
    /// with it, and programs give one that leaves out the last arguments.
    Buffer(*const u8),
}

impl Arguments<'_> {
    #[inline]
    pub fn get(&self, index: usize, argument: manifest::Argument) -> Option<&[u8]> {
        match *self {
            Self::Packed(bytes) => bytes.get(argument.offset as usize..)?.get(..argument.size as usize),
            // SAFETY: as on AMD, the program lets us read each of the kernel's parameters at its offset.
            Self::Buffer(start) => (!start.is_null()).then(|| unsafe {
                std::slice::from_raw_parts(start.add(argument.offset as usize), argument.size as usize)
            }),
            // SAFETY: the program passes one pointer for each of the kernel's parameters, to a value of its size.
            Self::Pointers(pointers) => unsafe {
                let pointer = if pointers.is_null() { std::ptr::null() } else { *pointers.add(index) };
                (!pointer.is_null()).then(|| std::slice::from_raw_parts(pointer, argument.size as usize))
            },
        }
    }

    /// Writes the source's arguments to their offsets in `block`, and returns whether that changed it.
    #[inline]
    pub fn write(&self, layout: &manifest::Kernel, block: &mut [u8]) -> Result<bool> {
        let mut is_changed = false;
        for (index, &argument) in layout.arguments.iter().enumerate() {
            let value = self.get(index, argument).ok_or(Error::InvalidValue)?;
            is_changed |= update(&mut block[argument.offset as usize..][..value.len()], value);
        }
        Ok(is_changed)
    }
}

/// Copies `value` over `slot`, and returns whether they differed. The usual sizes need no call.
#[inline(always)]
pub(super) fn update(slot: &mut [u8], value: &[u8]) -> bool {
    #[inline(always)]
    fn sized<const N: usize>(slot: &mut [u8], value: &[u8]) -> Option<bool> {
        let (slot, value): (&mut [u8; N], [u8; N]) = (slot.try_into().ok()?, value.try_into().ok()?);
        Some(std::mem::replace(slot, value) != value)
    }
    sized::<8>(slot, value).or_else(|| sized::<4>(slot, value)).unwrap_or_else(|| {
        let is_changed = slot != value;
        slot.copy_from_slice(value);
        is_changed
    })
}
