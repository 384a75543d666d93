//! Generates a module's machine code. The functions of a large one are shared among the cores.

use std::{cmp::Reverse, collections::HashSet, thread};

use anyhow::Result;

use crate::ir::{Linkage, Machine, Module, Output, Target, Value, set_options};

/// A thread's share of instructions must pay for its copy of the module.
const LEAST_SHARE: usize = 6000;
/// LLVM recurses along chains of instructions.
const STACK_BYTES: usize = 64 << 20;

/// Object files that together define all of the module.
pub fn objects(module: &Module, machine: &Machine, target: Target) -> Result<Vec<Vec<u8>>> {
    let sizes: Vec<_> = module.definitions().into_iter().map(|it| (it.instructions().len(), it)).collect();
    let shares = sizes.iter().map(|(size, _)| size).sum::<usize>() / LEAST_SHARE;
    // In unrolled code the scheduler takes a fifth of the time, and gains nothing.
    set_options(&["-post-RA-scheduler=false", if shares > 1 { "-enable-misched=false" } else { "-enable-misched" }]);
    let threads = shares.min(sizes.len()).min(thread::available_parallelism().map_or(1, usize::from));
    if threads < 2 {
        return Ok(vec![machine.emit(module, Output::Object)?]);
    }
    in_parallel(module, sizes, threads, target)
}

fn in_parallel(
    module: &Module,
    mut sizes: Vec<(usize, Value)>,
    threads: usize,
    target: Target,
) -> Result<Vec<Vec<u8>>> {
    share_symbols(module);
    sizes.sort_by_key(|&(size, _)| Reverse(size));
    let mut shares = vec![(0, HashSet::new()); threads];
    for (size, function) in sizes {
        let smallest = shares.iter_mut().min_by_key(|share| share.0).expect("there are threads");
        smallest.0 += size;
        smallest.1.insert(function.name());
    }
    // Each thread has a context of its own, and so needs its own copy.
    let bitcode = &module.bitcode();
    thread::scope(|scope| {
        let start = |(_, names)| {
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || object(bitcode, &names, target))
        };
        let threads = shares.into_iter().map(start).collect::<Result<Vec<_>, _>>()?;
        threads.into_iter().map(|thread| thread.join().expect("a thread of the code generator failed")).collect()
    })
}

/// Lets each object use what another defines. Each keeps the variables, of which the linker takes one copy.
fn share_symbols(module: &Module) {
    let variables =
        module.globals().into_iter().filter(|it| !it.is_declaration()).map(|it| (it, Linkage::LLVMWeakODRLinkage));
    let functions = module.definitions().into_iter().map(|it| (it, Linkage::LLVMExternalLinkage));
    for (symbol, linkage) in variables.chain(functions) {
        let is_exported = symbol.linkage() == Linkage::LLVMExternalLinkage;
        if symbol.name().is_empty() {
            symbol.set_name("unnamed");
        }
        symbol.set_linkage(linkage).set_hidden(!is_exported);
    }
}

fn object(bitcode: &[u8], functions: &HashSet<String>, target: Target) -> Result<Vec<u8>> {
    let module = Module::parse(bitcode)?;
    for other in module.definitions().into_iter().filter(|function| !functions.contains(&function.name())) {
        other.set_linkage(Linkage::LLVMAvailableExternallyLinkage);
    }
    module.run_passes("elim-avail-extern", None)?;
    Machine::new(target)?.emit(&module, Output::Object)
}

#[test]
fn objects_share_a_variable_and_call_each_other() -> Result<()> {
    let text = "@0 = internal global i32 5
        define internal void @double() { %old = load i32, ptr @0 %new = add i32 %old, %old store i32 %new, ptr @0 ret void }
        define i32 @run() { call void @double() %result = load i32, ptr @0 ret i32 %result }";
    let (module, file) = (Module::parse(text.as_bytes())?, tempfile::NamedTempFile::new()?);
    Machine::new(Target::Host)?.adopt(&module);
    let objects = in_parallel(&module, module.definitions().into_iter().map(|it| (1, it)).collect(), 2, Target::Host)?;
    std::fs::write(&file, super::link::shared_object(&objects)?)?;
    // SAFETY: the library holds only the code above.
    unsafe {
        let library = libloading::Library::new(file.path())?;
        assert_eq!((objects.len(), library.get::<extern "C" fn() -> i32>(b"run")?()), (2, 10));
        assert!(library.get::<extern "C" fn()>(b"double").is_err());
    }
    Ok(())
}
