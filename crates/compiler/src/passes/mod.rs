//! The passes that take a module of device code from clang's IR to the subset that `back::spirv` writes.

mod address_spaces;
mod address_tests;
mod assembly;
pub mod atomics;
pub mod barriers;
mod bfloat;
mod byte_dots;
mod contraction;
mod coordinates;
mod edges;
mod entry_points;
mod faults;
mod function_pointers;
mod inactive_lanes;
mod inline;
mod intrinsics;
mod lane_reads;
pub mod library;
mod lines;
pub mod lock_step;
mod memory_intrinsics;
pub mod mfma;
mod offsets;
mod optimise;
mod pairs;
mod prepare;
pub mod primitives;
mod printf;
pub mod recursion;
mod refuse;
mod remainders;
mod resources;
mod shifts;
mod split_barriers;
mod stack_slots;
pub mod subnormals;
pub mod tiles;
mod types;
pub mod uninitialised;
mod unrolling;
pub mod variables;
mod verify;
mod wait_fences;
pub mod waiting;
pub mod walk;

use anyhow::{Context, Result};
use hipze_code_object::{
    convention::WARP_SIZE,
    manifest::{Kernel, Manifest},
    symbol::demangle,
};

pub use self::prepare::DATA_LAYOUT;
use crate::{
    dump,
    ir::{KERNEL_CONVENTION, Machine, Module, Target, Value},
};

/// A module on its way through the passes, and what they have found out about it.
pub struct Unit {
    pub module: Module,
    pub manifest: Manifest,
    machine: Machine,
    /// The source was compiled with optimisation.
    optimise: bool,
    /// That of all kernels.
    warp_size: u32,
    /// The size of the stack for recursive calls, where the source sets it.
    stack_bytes: Option<u64>,
}

pub type Pass = fn(&mut Unit) -> Result<()>;

pub const PASSES: &[(&str, Pass)] = &[
    ("prepare", prepare::run),
    ("subnormals", subnormals::mark),
    ("shifts", shifts::run),
    ("printf", printf::run),
    ("library", library::run),
    ("uninitialised", uninitialised::run),
    ("primitives", primitives::run),
    ("simplify", optimise::simplify),
    ("assembly", assembly::run),
    ("refuse", refuse::run),
    ("function-pointers", function_pointers::run),
    ("recursion", recursion::run),
    // From here on, only kernels use variables and the primitives that concern the launch.
    ("inline", inline::run),
    ("costly-loops", unrolling::keep_costly_loops),
    ("shared-stores", lock_step::keep_shared_stores_in_order),
    ("optimise", optimise::optimise),
    ("address-spaces", address_spaces::run),
    ("address-tests", address_tests::run),
    ("variables", variables::run),
    ("large-loops", unrolling::keep_large_loops),
    ("tidy", optimise::tidy),
    ("flushes", subnormals::expand),
    ("remainders", remainders::run),
    ("lane-reads", lane_reads::run),
    ("wait-fences", wait_fences::run),
    ("waiting", waiting::run),
    ("split-barriers", split_barriers::run),
    ("lock-step", lock_step::run),
    ("resources", resources::run),
    ("faults", faults::run),
    ("coordinates", coordinates::run),
    ("inactive-lanes", inactive_lanes::run),
    ("pairs", pairs::run),
    ("tiles", tiles::run),
    ("mfma", mfma::run),
    ("entry-points", entry_points::run),
    // No pass after this one may combine instructions, which would bring back what these remove.
    ("offsets", offsets::run),
    ("memory-intrinsics", memory_intrinsics::run),
    ("atomics", atomics::run),
    ("scalarise", optimise::scalarise),
    ("bfloat-arithmetic", bfloat::run),
    ("intrinsics", intrinsics::run),
    ("composites", types::composites),
    ("integers", types::integers),
    ("contraction", contraction::run),
    ("sweep", optimise::sweep),
    ("byte-dots", byte_dots::run),
    ("barriers", barriers::run),
    ("stack-slots", stack_slots::run),
    ("edges", edges::run),
    ("lines", lines::run),
    ("verify", verify::run),
];

/// Runs all passes.
pub fn reduce(module: Module) -> Result<Unit> {
    run(module, None, PASSES)
}

/// Runs `prepare`, which finds the kernels, and then only these passes.
pub fn run_named(module: Module, names: &[String]) -> Result<Unit> {
    let find = |name| PASSES.iter().copied().find(|pass| pass.0 == name).with_context(|| format!("no pass {name}"));
    let names = ["prepare"].into_iter().chain(names.iter().map(String::as_str));
    let unit = run(module, None, &names.map(find).collect::<Result<Vec<_>>>()?)?;
    unit.module.verify().map(|()| unit)
}

/// Runs all passes on a kernel that was machine code, whose way of launch the runtime has settled already.
pub fn reduce_translated(module: Module, kernel: Kernel) -> Result<Unit> {
    run(module, Some(kernel), PASSES)
}

fn run(module: Module, mut settled: Option<Kernel>, passes: &[(&str, Pass)]) -> Result<Unit> {
    optimise::set_llvm_options();
    let machine = Machine::new(Target::Spirv)?;
    let (manifest, warp_size) = (Manifest::default(), settled.as_ref().map_or(WARP_SIZE, Kernel::warp_size));
    let mut unit = Unit { module, manifest, machine, optimise: true, warp_size, stack_bytes: None };
    dump::after("input", &unit.module)?;
    for (name, pass) in passes {
        pass(&mut unit)?;
        // The first pass has described the one parameter that holds all arguments.
        if let Some((kernel, described)) = settled.take().zip(unit.manifest.kernels.first_mut()) {
            *described = Kernel { arguments: std::mem::take(&mut described.arguments), ..kernel };
        }
        dump::after(name, &unit.module)?;
    }
    Ok(unit)
}

impl Unit {
    /// Each kernel's function, with its entry in the manifest.
    fn kernels(&mut self) -> Vec<(Value, &mut Kernel)> {
        let function = |kernel: &Kernel| self.module.function(&kernel.name).expect("kernels are never removed");
        self.manifest.kernels.iter_mut().map(|kernel| (function(kernel), kernel)).collect()
    }

    /// Whether the kernel was machine code.
    fn is_translated(&self) -> bool {
        self.manifest.kernels.iter().any(|kernel| kernel.translated)
    }

    fn instructions(&self) -> Vec<Value> {
        self.module.definitions().into_iter().flat_map(Value::instructions).collect()
    }

    fn run_llvm(&self, pipeline: &str) -> Result<()> {
        self.module.run_passes(pipeline, Some(&self.machine)).context("LLVM's passes failed")
    }
}

pub fn is_kernel(function: Value) -> bool {
    function.convention() == KERNEL_CONVENTION
}

/// A symbol's name as the source spells it.
pub fn source_name(symbol: Value) -> String {
    demangle(&symbol.name())
}
