//! Handles. One is the address of an `Arc`'s contents; strict mode also looks it up, to refuse stale ones.

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use level_zero_sys::*;

use crate::config::config;
use crate::counters::Kind;
use crate::error::{Result, ensure, lock};
use crate::strict::rule;

pub trait Object: Send + Sync + 'static {
    /// What the C handle points to.
    type Raw;
    const KIND: Kind;
}

macro_rules! object {
    ($type:ty, $raw:ty, $kind:ident) => {
        impl crate::handle::Object for $type {
            type Raw = $raw;
            const KIND: crate::counters::Kind = crate::counters::Kind::$kind;
        }
    };
}
pub(crate) use object;

static LIVE_HANDLES: Mutex<BTreeMap<usize, Kind>> = Mutex::new(BTreeMap::new());

#[cold]
fn is_live(handle: usize, kind: Kind) -> bool {
    lock(&LIVE_HANDLES).get(&handle) == Some(&kind)
}

/// Gives the caller a handle that owns a count of `object`, until [`Ref::destroy`].
pub fn publish<T: Object>(object: impl Into<Arc<T>>) -> *mut T::Raw {
    let address = Arc::into_raw(object.into());
    T::KIND.created();
    if config().strict {
        lock(&LIVE_HANDLES).insert(address as usize, T::KIND);
    }
    address.cast_mut().cast()
}

/// The handle of an object that has been published.
pub fn handle_of<T: Object>(object: &T) -> *mut T::Raw {
    std::ptr::from_ref(object).cast_mut().cast()
}

/// An object that the caller named, for the length of a call.
pub struct Ref<T>(ManuallyDrop<Arc<T>>);

impl<T: Object> Ref<T> {
    /// # Safety
    /// `handle` is null, or came from [`publish`] and is not destroyed.
    #[inline]
    pub unsafe fn new(handle: *mut T::Raw) -> Result<Self> {
        ensure(!handle.is_null(), ZE_RESULT_ERROR_INVALID_NULL_HANDLE, "a handle is null")?;
        let message = "a handle has been destroyed, or is of another type";
        rule(|| is_live(handle as usize, T::KIND), ZE_RESULT_ERROR_INVALID_ARGUMENT, message)?;
        // SAFETY: the caller's contract.
        Ok(unsafe { Self::unchecked(handle) })
    }

    /// # Safety
    /// `handle` came from [`publish`] and is not destroyed.
    #[inline]
    pub unsafe fn unchecked(handle: *mut T::Raw) -> Self {
        // SAFETY: the caller's contract. The handle's own count is not given up.
        Self(ManuallyDrop::new(unsafe { Arc::from_raw(handle.cast::<T>()) }))
    }

    pub fn destroy(self) {
        if config().strict {
            lock(&LIVE_HANDLES).remove(&(Arc::as_ptr(&self.0) as usize));
        }
        T::KIND.destroyed();
        drop(ManuallyDrop::into_inner(self.0));
    }
}

impl<T> Deref for Ref<T> {
    type Target = Arc<T>;

    fn deref(&self) -> &Arc<T> {
        &self.0
    }
}

/// Counts what still needs an object, so that strict mode can refuse to destroy it.
#[derive(Default)]
pub struct Uses(Arc<()>);

/// One use, counted in [`Uses`]. Outside strict mode it is empty.
#[derive(Clone, Default)]
pub struct Hold {
    _count: Option<Arc<()>>,
}

impl Uses {
    #[inline]
    pub fn hold(&self) -> Hold {
        Hold { _count: config().strict.then(|| self.0.clone()) }
    }

    pub fn ensure_none(&self, message: &'static str) -> Result {
        rule(|| Arc::strong_count(&self.0) == 1, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, message)
    }
}
