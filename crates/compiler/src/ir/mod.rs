//! Handles to LLVM IR that are `Copy` and untyped, as passes over arbitrary instructions want them.
//!
//! Each thread has one LLVM context, which is never freed. A handle is valid until what it names is erased or its
//! module is dropped. That is not checked, and neither is a handle's kind: a mistake crashes this process, which
//! holds nothing of the user's.

/// Calls LLVM's C API. An argument that is a handle, a `bool` or an integer is converted to what the call takes.
macro_rules! llvm {
    ($($path:ident)::+ ($($argument:expr),* $(,)?)) => {
        // SAFETY: handles are live and of the right kind, by the contract of `ir`; buffers outlive the call.
        unsafe { $($path)::+($($crate::ir::Raw::raw($argument)),*) }
    };
}

mod address_space;
mod block;
mod builder;
mod cfg;
mod constant;
mod disassembler;
mod global;
mod instruction;
mod lines;
mod linking;
mod machine;
mod module;
mod types;
mod value;

use std::ffi::{CStr, CString, c_char};

pub use address_space::{AddressSpace, DeviceSpace, SpirSpace};
pub use block::Block;
pub use builder::Builder;
pub use cfg::{Cfg, Loop};
pub use disassembler::Disassembler;
pub use global::AttributeSite;
pub use lines::Line;
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as AtomicOp, LLVMIntPredicate as IntPredicate,
    LLVMLinkage as Linkage, LLVMOpcode as Opcode, LLVMRealPredicate as RealPredicate, LLVMTypeKind as TypeKind,
    LLVMValueKind as ValueKind,
};
use llvm_sys::{core::*, prelude::*};
pub use machine::{Machine, Output, Target, set_options};
pub use module::{Layout, Module};
pub use types::Type;
pub use value::Value;

/// LLVM's calling conventions for SPIR.
pub const FUNCTION_CONVENTION: u32 = 75;
pub const KERNEL_CONVENTION: u32 = 76;

/// Converts an argument for [`llvm!`].
pub trait Raw<T> {
    fn raw(self) -> T;
}

impl<T> Raw<T> for T {
    fn raw(self) -> T {
        self
    }
}

impl Raw<LLVMBool> for bool {
    fn raw(self) -> LLVMBool {
        self.into()
    }
}

impl Raw<u32> for usize {
    fn raw(self) -> u32 {
        self.try_into().expect("a count fits 32 bits")
    }
}

impl<T> Raw<*mut T> for &mut T {
    fn raw(self) -> *mut T {
        self
    }
}

impl Raw<*const c_char> for &CString {
    fn raw(self) -> *const c_char {
        self.as_ptr()
    }
}

impl Raw<*const c_char> for &CStr {
    fn raw(self) -> *const c_char {
        self.as_ptr()
    }
}

/// For calls that take the length as well.
impl Raw<*const c_char> for &[u8] {
    fn raw(self) -> *const c_char {
        self.as_ptr().cast()
    }
}

/// Declares a handle type. LLVM takes arrays of handles as mutable pointers but only reads them.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($raw:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub(super) $raw);

        impl $name {
            pub(super) fn new(raw: $raw) -> Option<Self> {
                (!raw.is_null()).then_some(Self(raw))
            }
        }

        impl $crate::ir::Raw<$raw> for $name {
            fn raw(self) -> $raw {
                self.0
            }
        }

        impl $crate::ir::Raw<*mut $raw> for &[$name] {
            fn raw(self) -> *mut $raw {
                self.as_ptr().cast_mut().cast()
            }
        }
    };
}
use handle;

fn context() -> LLVMContextRef {
    thread_local!(static CONTEXT: LLVMContextRef = llvm!(LLVMContextCreate()));
    CONTEXT.with(|context| *context)
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "?")).expect("no NUL is left")
}

/// Copies bytes that LLVM owns.
fn bytes(read: impl FnOnce(&mut usize) -> *const c_char) -> Vec<u8> {
    let mut length = 0;
    let start = read(&mut length);
    if start.is_null() {
        return Vec::new();
    }
    // SAFETY: LLVM gave this pointer and length together.
    unsafe { std::slice::from_raw_parts(start.cast(), length) }.to_vec()
}

fn text(read: impl FnOnce(&mut usize) -> *const c_char) -> String {
    String::from_utf8_lossy(&bytes(read)).into_owned()
}

/// As [`text`], for the calls that give a length of 32 bits.
fn short_text(read: impl FnOnce(&mut u32) -> *const c_char) -> String {
    text(|length| {
        let mut short = 0;
        let start = read(&mut short);
        *length = short as usize;
        start
    })
}

/// Copies a string that LLVM allocated for us, and frees it.
fn message(raw: *mut c_char) -> String {
    if raw.is_null() {
        return String::new();
    }
    // SAFETY: LLVM's messages end in a NUL.
    let text = unsafe { CStr::from_ptr(raw) }.to_string_lossy().into_owned();
    llvm!(LLVMDisposeMessage(raw));
    text
}

/// Collects one of LLVM's linked lists, so that the caller may change the list while it walks the copy.
fn chain<T: Copy>(first: Option<T>, next: impl Fn(T) -> Option<T>) -> Vec<T> {
    std::iter::successors(first, |item| next(*item)).collect()
}
