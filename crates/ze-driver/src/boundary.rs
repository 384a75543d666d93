//! Turns C arguments into Rust ones, so that the functions of [`crate::api`] are safe code.

use std::ffi::{CStr, c_char, c_void};
use std::ops::{Deref, DerefMut};

use level_zero_sys::*;

use crate::error::{Error, Result, ensure};
use crate::handle::{Object, Ref};
use crate::op::Callback;
use crate::strict::rule;

/// Each function of the API picks its conversions by the types of its parameters.
pub trait FromC<C>: Sized {
    /// # Safety
    /// `value` is what the specification asks of that parameter, and stays valid while the result lives.
    unsafe fn from_c(value: C) -> Result<Self>;
}

/// Implements [`FromC`] with an expression that relies on its contract.
macro_rules! conversions {
    ($(impl[$($generics:tt)*] $from:ty => $to:ty: |$value:ident| $body:expr;)*) => {$(
        impl<$($generics)*> FromC<$from> for $to {
            #[inline]
            #[allow(unused_unsafe)]
            unsafe fn from_c($value: $from) -> Result<Self> {
                // SAFETY: a pointer that is not null is valid for its type, by the trait's contract.
                unsafe { $body }
            }
        }
    )*};
}

conversions! {
    impl[] u32 => u32: |value| Ok(value);
    impl[] u64 => u64: |value| Ok(value);
    impl[] usize => usize: |value| Ok(value);
    impl[] ze_init_flags_t => ze_init_flags_t: |value| Ok(value);
    impl[] ze_ipc_memory_flags_t => ze_ipc_memory_flags_t: |value| Ok(value);
    impl[] ze_cache_config_flags_t => ze_cache_config_flags_t: |value| Ok(value);
    impl[] ze_kernel_indirect_access_flags_t => ze_kernel_indirect_access_flags_t: |value| Ok(value);
    impl[] ze_group_count_t => ze_group_count_t: |value| Ok(value);
    impl[] ze_group_size_t => ze_group_size_t: |value| Ok(value);
    impl[] ze_ipc_mem_handle_t => [u8; 64]: |value| Ok(value.data.map(|byte| byte as u8));
    impl[] ze_ipc_event_pool_handle_t => [u8; 64]: |value| Ok(value.data.map(|byte| byte as u8));
    impl[] ze_host_function_callback_t => Callback: |value| value.ok_or_else(null_pointer);

    // An address that the driver does not follow during the call.
    impl[T] *const T => usize: |value| Ok(value as usize);
    impl[T] *mut T => usize: |value| Ok(value as usize);

    impl[T] *const T => &T: |value| value.as_ref().ok_or_else(null_pointer);
    impl[T] *mut T => &mut T: |value| value.as_mut().ok_or_else(null_pointer);
    impl[T] *mut T => Option<&mut T>: |value| Ok(value.as_mut());
    impl[] *const c_char => &CStr: |value| if value.is_null() { Err(null_pointer()) } else { Ok(CStr::from_ptr(value)) };
    impl[T] *mut T => Array<T>: |value| Ok(Array(value));
    impl[] *const c_void => Array<u8>: |value| Ok(Array(value.cast_mut().cast()));
    impl[] *const c_void => Chain: |value| Ok(Chain(value.cast_mut().cast()));
    impl[T: Default] *const T => Chained<T>: |value| Chained::new(value.cast_mut());
    impl[T: Default] *mut T => Chained<T>: |value| Chained::new(value);

    impl[T: Object] *mut T::Raw => Ref<T>: |value| Ref::new(value);
    impl[T: Object] *mut T::Raw => Option<Ref<T>>: |value| (!value.is_null()).then(|| Ref::new(value)).transpose();
}

fn null_pointer() -> Error {
    Error::new(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "a pointer is null")
}

/// The caller's array. Each method takes the length that the caller gave with it.
pub struct Array<T>(*mut T);

impl<T> Array<T> {
    /// # Safety
    /// `start` is null or an array of the caller's, as for [`FromC`].
    pub unsafe fn new(start: *const T) -> Self {
        Self(start.cast_mut())
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    #[inline]
    pub fn read(&self, length: usize) -> Result<&[T]> {
        if length == 0 {
            return Ok(&[]);
        }
        ensure(!self.is_null(), ZE_RESULT_ERROR_INVALID_NULL_POINTER, "an array is null")?;
        // SAFETY: the caller gave an array of this length.
        Ok(unsafe { std::slice::from_raw_parts(self.0, length) })
    }

    /// The protocol of all enumerating calls: a count of 0 or a null array asks for the number of items.
    pub fn enumerate<I>(&self, count: &mut u32, items: &[I], mut store: impl FnMut(&mut T, &I)) {
        if *count == 0 || self.is_null() {
            *count = items.len() as u32;
            return;
        }
        *count = (*count).min(items.len() as u32);
        for (index, item) in items[..*count as usize].iter().enumerate() {
            // SAFETY: the caller gave room for `count` items.
            store(unsafe { &mut *self.0.add(index) }, item);
        }
    }

    /// The same protocol for bytes.
    pub fn give_bytes(&self, size: &mut usize, bytes: &[u8]) {
        if *size == 0 || self.is_null() {
            *size = bytes.len();
            return;
        }
        *size = (*size).min(bytes.len());
        // SAFETY: the caller gave room for `size` bytes.
        unsafe { self.0.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), *size) };
    }
}

impl<R> Array<*mut R> {
    #[inline]
    pub fn objects<T: Object<Raw = R>>(&self, count: u32) -> Result<Handles<T>> {
        let handles = self.read(count as usize)?;
        // SAFETY: these are the caller's handles.
        handles.iter().try_for_each(|&handle| unsafe { Ref::<T>::new(handle) }.map(drop))?;
        Ok(Handles(handles))
    }
}

/// The caller's array of handles, which have been checked.
pub struct Handles<T: Object>(*const [*mut T::Raw]);

impl<T: Object> Handles<T> {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Ref<T>> {
        // SAFETY: the array and its handles are valid for the call.
        unsafe { (*self.0).iter().map(|&handle| Ref::unchecked(handle)) }
    }
}

impl<T: Object> Default for Handles<T> {
    fn default() -> Self {
        Self(&[])
    }
}

/// A `pNext` chain.
pub struct Chain(*mut ze_base_properties_t);

impl Chain {
    /// `T` must begin with `stype` and `pNext`.
    pub fn find<T: Default>(&self) -> Option<Chained<T>> {
        let mut link = self.0;
        // SAFETY: each link of the caller's chain is null or a structure with this header.
        while let Some(header) = unsafe { link.as_ref() } {
            if header.stype == stype_of::<T>() {
                return Some(Chained(link.cast()));
            }
            link = header.pNext.cast();
        }
        None
    }
}

fn stype_of<T: Default>() -> ze_structure_type_t {
    // SAFETY: only structures that begin with their `stype` are chained.
    unsafe { std::mem::transmute_copy(&T::default()) }
}

/// The caller's structure that begins with `stype` and `pNext`. Descriptors are only read.
pub struct Chained<T>(*mut T);

impl<T: Default> Chained<T> {
    unsafe fn new(structure: *mut T) -> Result<Self> {
        if structure.is_null() {
            return Err(null_pointer());
        }
        let this = Self(structure);
        let is_right = || match this.header().stype {
            ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 => stype_of::<T>() == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
            stype => stype == stype_of::<T>(),
        };
        rule(is_right, ZE_RESULT_ERROR_INVALID_ARGUMENT, "a structure has the wrong stype")?;
        Ok(this)
    }

    fn header(&self) -> ze_base_properties_t {
        // SAFETY: the structure is valid, and begins with this header.
        unsafe { *self.0.cast() }
    }

    pub fn find<U: Default>(&self) -> Option<Chained<U>> {
        Chain(self.header().pNext.cast()).find()
    }

    /// Sets all fields but `stype` and `pNext`.
    pub fn fill(&mut self, value: T) {
        let header = self.header();
        // SAFETY: the caller gave this structure to be filled.
        unsafe {
            self.0.write(value);
            self.0.cast::<ze_base_properties_t>().write(header);
        }
    }
}

impl<T> Deref for Chained<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the pointer is not null, and valid for the call.
        unsafe { &*self.0 }
    }
}

impl<T> DerefMut for Chained<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as above; only structures of properties are written.
        unsafe { &mut *self.0 }
    }
}

/// A fixed-size name field.
pub fn c_name<const N: usize>(text: &[u8]) -> [c_char; N] {
    std::array::from_fn(|index| text.get(index).filter(|_| index + 1 < N).map_or(0, |&byte| byte as c_char))
}
