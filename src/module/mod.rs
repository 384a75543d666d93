//! Device code: the fat binaries that programs register, and the modules that they load.

mod arguments;
mod function;
mod host_atomics;
mod identity;
mod instance;
mod kernel;
mod matrices;
mod occupancy;
mod once_map;
mod reach;
pub mod registry;

use std::cell::UnsafeCell;
use std::ffi::CString;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

pub use arguments::Arguments;
pub use function::Function;
use function::{FUNCTIONS, KernelState};
use hipze_code_object::{CodeObject, manifest};
pub use identity::{architecture, final_architecture, open_code, required_architecture};
use instance::Instance;
pub use instance::Program;
pub use kernel::{KernelCache, KernelObject};
pub use occupancy::Occupancy;
use once_map::OnceMap;
use rustc_hash::FxHashMap;

use crate::abi::textureReference;
use crate::device::{Device, Session, Stage, store};
use crate::error::{Error, Result, ensure};
use crate::handle::{Kind, Table};
use crate::memory::{self, Allocation};
use crate::sync::{Mutex, Rank};

pub static MODULES: Table<Module> = Table::new(Kind::Module);
static MADE: AtomicU64 = AtomicU64::new(0);

/// What clang appends to the name of a `__managed__` variable for its initial value.
const MANAGED_SUFFIX: &str = ".managed";

pub struct Module {
    id: u64,
    /// The address of a registered fat binary's wrapper, which is not read before the module's first use.
    wrapper: Option<usize>,
    code: OnceLock<Result<Code>>,
    is_unloaded: AtomicBool,
    state: Mutex<State>,
    /// By the ID of the session.
    instances: OnceMap<u64, Arc<Instance>>,
}

struct Code {
    object: CodeObject,
    /// Indices into the manifest's lists.
    kernels: FxHashMap<String, usize>,
    variables: FxHashMap<String, usize>,
}

#[derive(Default)]
struct State {
    /// The host addresses that were registered for it.
    symbols: Vec<usize>,
    managed: Vec<(String, Arc<Allocation>)>,
    kernels: FxHashMap<usize, KernelState>,
    /// The host's side of a loaded module's texture references, which the program writes.
    textures: Vec<(CString, Box<UnsafeCell<textureReference>>)>,
}

impl Code {
    fn new(object: CodeObject) -> Self {
        let manifest = object.manifest();
        let kernels = manifest.kernels.iter().map(|kernel| kernel.name.clone()).zip(0..).collect();
        let variables = manifest.segment.variables.iter().map(|variable| variable.name.clone()).zip(0..).collect();
        Self { object, kernels, variables }
    }

    fn variable(&self, name: &str) -> Option<&manifest::Variable> {
        self.variables.get(name).map(|&index| &self.object.manifest().segment.variables[index])
    }

    fn initial_value(&self, variable: &manifest::Variable) -> Vec<u8> {
        let (start, mut value) = (variable.offset as usize, vec![0; variable.size as usize]);
        for data in &self.object.manifest().segment.data {
            let offset = data.offset as usize;
            let (from, to) = (start.max(offset), (start + value.len()).min(offset + data.bytes.len()));
            if from < to {
                value[from - start..to - start].copy_from_slice(&data.bytes[from - offset..to - offset]);
            }
        }
        value
    }
}

impl Module {
    fn new(wrapper: Option<usize>, code: OnceLock<Result<Code>>) -> Arc<Self> {
        let (id, state) = (MADE.fetch_add(1, Ordering::Relaxed), Mutex::new(Rank::Module, State::default()));
        Arc::new(Self {
            id,
            wrapper,
            code,
            is_unloaded: AtomicBool::new(false),
            state,
            instances: OnceMap::new(Rank::Instances),
        })
    }

    /// Returns a `hipModule_t`.
    pub fn load(object: CodeObject) -> Result<usize> {
        let module = Self::new(None, OnceLock::from(Ok(Code::new(object))));
        let code = module.code()?;
        for variable in &code.object.manifest().segment.variables {
            if let Some(name) = variable.name.strip_suffix(MANAGED_SUFFIX)
                && let Err(error) = module.add_managed(name, &code.initial_value(variable))
            {
                return module.unload().and(Err(error));
            }
        }
        MODULES.insert(module)
    }

    pub fn is_registered(&self) -> bool {
        self.wrapper.is_some()
    }

    fn code(&self) -> Result<&Code> {
        ensure(!self.is_unloaded(), Error::InvalidDeviceFunction)?;
        let read = || registry::read_fat_binary(self.wrapper.ok_or(Error::InvalidImage)?).map(Code::new);
        self.code.get_or_init(read).as_ref().map_err(|&error| error)
    }

    pub fn is_unloaded(&self) -> bool {
        self.is_unloaded.load(Ordering::Acquire)
    }

    /// Allocates a `__managed__` variable. All devices share the one allocation.
    fn add_managed(&self, name: &str, initial: &[u8]) -> Result<usize> {
        let session = Device::current()?.session()?;
        let allocation = memory::allocate(&session, memory::Kind::ManagedVariable, initial.len().max(1), 0)?;
        let address = allocation.address;
        // SAFETY: the host can write managed memory, and this is as long as `initial`.
        unsafe { std::ptr::copy_nonoverlapping(initial.as_ptr(), address as *mut u8, initial.len()) };
        self.state.lock().managed.push((name.to_owned(), allocation));
        Ok(address)
    }

    pub fn function(self: &Arc<Self>, name: &str) -> Result<Option<Function>> {
        Ok(self.code()?.kernels.get(name).map(|&index| Function { module: self.clone(), index }))
    }

    pub fn functions(self: &Arc<Self>) -> Result<Vec<Function>> {
        Ok((0..self.code()?.kernels.len()).map(|index| Function { module: self.clone(), index }).collect())
    }

    /// The `hipModule_t` of one that the program has loaded.
    pub fn handle(&self) -> Option<usize> {
        let is_it = |(_, module): &(usize, Arc<Self>)| module.id == self.id && !self.is_registered();
        MODULES.entries().into_iter().find(is_it).map(|(handle, _)| handle)
    }

    /// Loads the module on the session's device, unless that is done.
    fn instance(self: &Arc<Self>, session: &Arc<Session>) -> Result<Arc<Instance>> {
        self.instances.get_or_make(session.id, || {
            let instance = Arc::new(Instance::new(session, self)?);
            session.resources.add(Stage::Object, instance.clone());
            if session.queues.is_closed() {
                // A reset may have released the session's objects already, and would not come back for this one.
                session.resources.remove(&*instance);
                return Err(Error::ContextIsDestroyed);
            }
            Ok(instance)
        })
    }

    /// A variable's address on the session's device, and its size.
    pub fn variable(self: &Arc<Self>, session: &Arc<Session>, name: &str) -> Result<Option<(usize, usize)>> {
        if let Some((_, managed)) = self.state.lock().managed.iter().find(|(known, _)| known == name) {
            return Ok(Some((managed.address, managed.size)));
        }
        let Some(variable) = self.code()?.variable(name) else { return Ok(None) };
        let segment = self.instance(session)?.filled_segment(session)?;
        Ok(Some((segment + variable.offset as usize, variable.size as usize)))
    }

    /// The sessions whose work may use the module.
    pub fn users(&self) -> Vec<Arc<Session>> {
        let has_managed = !self.state.lock().managed.is_empty();
        let mut users = store::sessions();
        users.retain(|session| has_managed || self.instances.contains(session.id));
        users
    }

    /// As [`Self::unload`], but only forgets the library's addresses now, and leaves the wait to the host pool.
    pub fn retire(self: Arc<Self>) -> Result {
        let symbols = std::mem::take(&mut self.state.lock().symbols);
        registry::forget(&self, &symbols);
        self.is_unloaded.store(true, Ordering::Release);
        crate::host_pool::spawn(move || _ = self.unload());
        Ok(())
    }

    /// Waits for the devices that have used the module, and releases all that it has on them.
    pub fn unload(&self) -> Result {
        let users = self.users();
        users.iter().try_for_each(|session| session.wait_ignoring_faults())?;
        self.is_unloaded.store(true, Ordering::Release);
        for session in users {
            for queue in session.queues.open_queues() {
                let kernels = queue.inspect(|_, attachments| attachments.get::<KernelCache>().take_for_module(self));
                drop(kernels);
            }
            if let Some(instance) = self.instances.remove(session.id) {
                session.resources.remove(&*instance);
            }
        }
        // Sessions that have ended may have left the error of a failed load.
        self.instances.clear();
        let state = std::mem::take(&mut *self.state.lock());
        registry::forget(self, &state.symbols);
        for handle in state.kernels.values().filter_map(|kernel| kernel.handle) {
            FUNCTIONS.remove(handle);
        }
        for (_, allocation) in &state.managed {
            allocation.remove();
        }
        Ok(())
    }
}
