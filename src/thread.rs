//! What the runtime keeps for each thread.
//!
//! Rust registers no destructor for any of it, so it stays usable inside the program's thread-local destructors.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::mem::{ManuallyDrop, take};
use std::sync::LazyLock;

use crate::abi::dim3;
use crate::type_map::TypeMap;

pub struct Thread {
    /// The result of the last call, which is what HIP 5 and 6 report.
    pub last_result: Cell<i32>,
    /// The last failure that was not read, which is what HIP 7 reports.
    pub last_failure: Cell<i32>,
    /// During an `_spt` call, the null stream is the thread's own.
    pub null_is_per_thread: Cell<bool>,
    pub capture_mode: Cell<u32>,
    /// The innermost `<<<>>>` whose launch is yet to come.
    pub configuration: Cell<Option<Configuration>>,
    owned: RefCell<ManuallyDrop<Owned>>,
    has_destructor: Cell<bool>,
}

#[derive(Clone, Copy, Default)]
pub struct Configuration {
    pub grid: dim3,
    pub block: dim3,
    pub shared_bytes: usize,
    pub stream: usize,
}

/// The parts that need cleaning up when the thread ends.
#[derive(Default)]
pub struct Owned {
    /// What higher layers keep for the thread, such as its own streams.
    pub attachments: TypeMap,
    /// Launches whose arguments make launches themselves.
    pub outer_configurations: Vec<Configuration>,
    /// What `hipSetupArgument` has gathered.
    pub arguments: Vec<u8>,
    pub contexts: Vec<usize>,
}

thread_local! {
    static THREAD: Thread = const {
        let attachments = TypeMap::new();
        let owned = Owned { attachments, outer_configurations: Vec::new(), arguments: Vec::new(), contexts: Vec::new() };
        Thread {
            last_result: Cell::new(0),
            last_failure: Cell::new(0),
            null_is_per_thread: Cell::new(false),
            capture_mode: Cell::new(0),
            configuration: Cell::new(None),
            owned: RefCell::new(ManuallyDrop::new(owned)),
            has_destructor: Cell::new(false),
        }
    };
}

#[inline]
pub fn with<T>(function: impl FnOnce(&Thread) -> T) -> T {
    THREAD.with(function)
}

/// `function` may not call back into this module.
pub fn with_owned<T>(function: impl FnOnce(&mut Owned) -> T) -> T {
    with(|thread| {
        if !thread.has_destructor.replace(true) {
            // Key destructors run after those of C++ thread-locals, and again if one of them sets the key anew.
            // SAFETY: the key is valid, and its value is never dereferenced.
            KEY.map(|key| unsafe { libc::pthread_setspecific(key, std::ptr::dangling()) });
        }
        function(&mut thread.owned.borrow_mut())
    })
}

impl Thread {
    #[inline]
    pub fn push_configuration(&self, configuration: Configuration) {
        if let Some(outer) = self.configuration.replace(Some(configuration)) {
            with_owned(|owned| owned.outer_configurations.push(outer));
        }
    }

    #[inline]
    pub fn pop_configuration(&self) -> Option<Configuration> {
        let configuration = self.configuration.take();
        if let Some(outer) = self.owned.borrow_mut().outer_configurations.pop() {
            self.configuration.set(Some(outer));
        }
        configuration
    }
}

static KEY: LazyLock<Option<libc::pthread_key_t>> = LazyLock::new(|| {
    let mut key = 0;
    // SAFETY: the library is never unmapped, so the destructor stays callable.
    (unsafe { libc::pthread_key_create(&mut key, Some(on_thread_exit)) } == 0).then_some(key)
});

extern "C" fn on_thread_exit(_: *mut c_void) {
    let owned = with(|thread| {
        thread.has_destructor.set(false);
        take(&mut **thread.owned.borrow_mut())
    });
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(owned)));
}
