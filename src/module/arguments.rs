//! A launch's arguments, as the program passes them.

use hipze_code_object::manifest;

use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub enum Arguments<'a> {
    /// The program's array with the address of each argument. It may be null if there are none.
    Pointers(*const *const u8),
    /// The arguments at their offsets.
    Packed(&'a [u8]),
}

impl Arguments<'_> {
    #[inline]
    pub fn get(&self, index: usize, place: manifest::Argument) -> Option<&[u8]> {
        match *self {
            Self::Packed(bytes) => bytes.get(place.offset as usize..)?.get(..place.size as usize),
            // SAFETY: the program passes one pointer for each of the kernel's parameters, to a value of its size.
            Self::Pointers(pointers) => unsafe {
                let pointer = if pointers.is_null() { std::ptr::null() } else { *pointers.add(index) };
                (!pointer.is_null()).then(|| std::slice::from_raw_parts(pointer, place.size as usize))
            },
        }
    }

    /// Writes the source's arguments to their places in `block`, and tells whether that changed it.
    #[inline]
    pub fn write(&self, layout: &manifest::Kernel, block: &mut [u8]) -> Result<bool> {
        let mut is_changed = false;
        for (index, &place) in layout.arguments.iter().enumerate() {
            let value = self.get(index, place).ok_or(Error::InvalidValue)?;
            is_changed |= update(&mut block[place.offset as usize..][..value.len()], value);
        }
        Ok(is_changed)
    }
}

/// Copies `value` over `place`, and tells whether they differed. The usual sizes need no call.
#[inline(always)]
pub(super) fn update(place: &mut [u8], value: &[u8]) -> bool {
    #[inline(always)]
    fn sized<const N: usize>(place: &mut [u8], value: &[u8]) -> Option<bool> {
        let (place, value): (&mut [u8; N], [u8; N]) = (place.try_into().ok()?, value.try_into().ok()?);
        Some(std::mem::replace(place, value) != value)
    }
    sized::<8>(place, value).or_else(|| sized::<4>(place, value)).unwrap_or_else(|| {
        let is_changed = place != value;
        place.copy_from_slice(value);
        is_changed
    })
}
