//! What clang's constructors register: the host addresses that stand for kernels and variables.
//!
//! Registration reads nothing and starts no driver, except for `__managed__` variables, which the host may touch at
//! any time. The addresses given here stay valid until their module is unregistered.

use std::cell::UnsafeCell;
use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;

use hipze_code_object::{Architecture, CodeObject};
use hipze_compiler_client::image;
use hipze_system::libraries;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Function, MODULES, Module, open_code};
use crate::abi::textureReference;
use crate::device::Session;
use crate::error::{Error, Result, ensure};
use crate::sync::RwLock;

/// Each library that instantiates a template registers the same address, and may be closed before the others.
static SYMBOLS: RwLock<FxHashMap<usize, SmallVec<[Symbol; 1]>>> = RwLock::leaf(FxHashMap::with_hasher(FxBuildHasher));

struct Symbol {
    module: Arc<Module>,
    /// The address of its terminated name.
    name: usize,
    is_kernel: bool,
}

/// What clang passes to `__hipRegisterFatBinary`.
#[repr(C)]
struct Wrapper {
    magic: u32,
    version: u32,
    image: *const c_void,
}

const WRAPPER_MAGIC: u32 = u32::from_be_bytes(*b"HIPF");

pub fn add_fat_binary(wrapper: usize) -> Result<usize> {
    MODULES.insert(Module::new(Some(wrapper), Default::default()))
}

fn image_of(wrapper: usize) -> Option<*const c_void> {
    // SAFETY: a wrapper that is not null is in the program's data, and its module is still registered.
    let wrapper = unsafe { (wrapper as *const Wrapper).as_ref() }?;
    (wrapper.magic == WRAPPER_MAGIC && wrapper.version == 1).then_some(wrapper.image)
}

pub(super) fn read_fat_binary(wrapper: usize) -> Result<CodeObject> {
    let damaged = || Error::InvalidImage.because("the program's fat binary is damaged: its wrapper is not HIP's");
    let image = image_of(wrapper).ok_or_else(damaged)?;
    // SAFETY: the image is constant data of the same library.
    open_code(true, |preferred| unsafe { image::open_at(image, preferred) })
}

/// The architecture of each fat binary: the program's own first, and then from the last registered to the first. Each is
/// read when the iterator gets to it.
pub(super) fn architectures() -> impl Iterator<Item = Option<Architecture>> {
    let mut modules: Vec<_> = MODULES.entries().into_iter().map(|(_, module)| module).collect();
    modules.sort_by_key(|module| (module.wrapper.is_some_and(libraries::is_in_program), module.id));
    let images = modules.into_iter().rev().filter_map(|module| image_of(module.wrapper?));
    // SAFETY: each image is constant data of a library that is still registered.
    images.map(|image| unsafe { image::architecture_at(image) })
}

pub fn add_symbol(module: usize, address: usize, name: usize, is_kernel: bool) -> Result {
    let module = MODULES.get(module).filter(|_| name != 0).ok_or(Error::InvalidHandle)?;
    module.state.lock().symbols.push(address);
    SYMBOLS.write().entry(address).or_default().push(Symbol { module, name, is_kernel });
    Ok(())
}

/// Returns the variable's address, which is also its symbol: the host's code reaches it through a pointer.
pub fn add_managed(module: usize, name: usize, initial: &[u8]) -> Result<usize> {
    let owner = MODULES.get(module).filter(|_| name != 0).ok_or(Error::InvalidHandle)?;
    let address = owner.add_managed(&text(name), initial)?;
    add_symbol(module, address, name, false).map(|()| address)
}

/// The address of a loaded module's texture reference, which is also its symbol.
pub fn texture_reference(module: &Arc<Module>, name: &CStr) -> Result<usize> {
    let variable = module.code()?.variable(&name.to_string_lossy());
    ensure(variable.is_some_and(|variable| variable.size as usize == size_of::<textureReference>()), Error::NotFound)?;
    let mut state = module.state.lock();
    if let Some((_, known)) = state.textures.iter().find(|(known, _)| **known == *name) {
        return Ok(known.get() as usize);
    }
    let reference = Box::new(UnsafeCell::new(textureReference::default()));
    let (address, name) = (reference.get() as usize, name.to_owned());
    let symbol = Symbol { module: module.clone(), name: name.as_ptr() as usize, is_kernel: false };
    state.textures.push((name, reference));
    state.symbols.push(address);
    SYMBOLS.write().entry(address).or_default().push(symbol);
    Ok(address)
}

pub(super) fn forget(module: &Module, addresses: &[usize]) {
    let mut symbols = SYMBOLS.write();
    for address in addresses {
        if let Some(owners) = symbols.get_mut(address) {
            owners.retain(|symbol| symbol.module.id != module.id);
            if owners.is_empty() {
                symbols.remove(address);
            }
        }
    }
}

fn text(name: usize) -> String {
    // SAFETY: the name is a terminated string in a library that is still registered.
    unsafe { CStr::from_ptr(name as *const c_char) }.to_string_lossy().into_owned()
}

fn find(address: usize, is_kernel: bool) -> Option<(Arc<Module>, String)> {
    let symbols = SYMBOLS.read();
    let symbol = symbols.get(&address)?.iter().find(|symbol| symbol.is_kernel == is_kernel)?;
    Some((symbol.module.clone(), text(symbol.name)))
}

pub(super) fn function(address: usize) -> Result<Function> {
    let (module, name) = find(address, true).ok_or(Error::InvalidDeviceFunction)?;
    let missing =
        || Error::InvalidDeviceFunction.because(format_args!("the program's device code lacks kernel {name}"));
    module.function(&name)?.ok_or_else(missing)
}

/// The address and size, on the session's device, of the variable that a host symbol stands for.
pub fn variable(session: &Arc<Session>, address: usize) -> Result<(usize, usize)> {
    let (module, name) = find(address, false).ok_or(Error::InvalidSymbol)?;
    let missing = || Error::InvalidSymbol.because(format_args!("the program's device code lacks variable {name}"));
    module.variable(session, &name)?.ok_or_else(missing)
}
