//! The passes that settle what could not be known instruction by instruction: which masks and results are needed, and
//! which memory an address means. They leave none of the translator's own primitives.

mod active;
mod addresses;
mod alignment;
mod block_releases;
mod branches;
mod hostcall;
mod hostcall_buffer;
mod order;
mod phases;
mod ranges;
mod releases;
mod textures;
mod votes;
mod waiting;

use anyhow::{Result, bail};

pub use self::{
    addresses::{Aperture, Memories},
    order::Accesses,
    releases::IF_WRITTEN,
};
use super::library;
use crate::{
    dump,
    ir::{Module, Value},
    passes::primitives,
    primitive::Primitive,
};

/// A kernel on its way through the passes.
pub struct Translation<'a> {
    pub module: &'a Module,
    pub kernel: Value,
    pub memories: Memories,
    /// A block's waves share one compute unit and its cache.
    pub is_cu_mode: bool,
    pub wave_size: u32,
    pub max_block_threads: u32,
    /// The kernel may call AMD's `malloc`.
    pub may_allocate: bool,
    /// The message for each call of [`Primitive::Unknown`].
    pub refusals: Vec<String>,
    /// The buffer of calls to the host, once a pass has found that there are any.
    pub hostcall: Option<Value>,
    /// The offset of the hidden argument that points to it, in the copy of the arguments.
    pub hostcall_offset: Option<u32>,
}

impl Translation<'_> {
    /// That offset, if the kernel may call its host. Each call ends in a sleep.
    fn hostcall_argument(&self) -> Option<u64> {
        self.hostcall_offset.filter(|_| !Primitive::Sleep.calls(self.module).is_empty()).map(u64::from)
    }
}

/// When a pass runs.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Always,
    Exact,
    /// It simplifies what it can prove.
    Optimised,
}

type Pass = fn(&mut Translation) -> Result<()>;

const PASSES: &[(&str, Mode, Pass)] = &[
    ("pin-memories", Mode::Always, addresses::pin_memories),
    ("library", Mode::Always, inline_library),
    ("releases", Mode::Always, releases::drop_needless),
    ("block-releases", Mode::Always, block_releases::add),
    ("order-all", Mode::Exact, order::keep_all),
    ("constant-votes", Mode::Optimised, votes::fold_constants),
    ("branches", Mode::Optimised, take_branches_per_lane),
    ("merges", Mode::Optimised, active::remove_merges),
    ("reads", Mode::Always, active::replace_reads),
    ("hostcall-buffer", Mode::Optimised, hostcall_buffer::simplify),
    ("ranges", Mode::Optimised, ranges::drop_needless_tests),
    ("simplify-reads", Mode::Always, simplify),
    ("spilled-lanes", Mode::Always, active::forward_spilled_lanes),
    ("overwritten", Mode::Optimised, active::drop_overwritten),
    ("simplify-lanes", Mode::Always, simplify),
    ("textures", Mode::Always, textures::find_objects),
    ("arguments", Mode::Always, addresses::resolve_arguments),
    // These two come before any pass that merges loads across a loop's header.
    ("waits", Mode::Always, waiting::mark),
    ("possible-waits", Mode::Always, waiting::add_periodic_fences),
    ("merge-loads", Mode::Optimised, |it| it.module.run_passes("function(early-cse<memssa>)", None)),
    ("hostcall", Mode::Always, hostcall::serve),
    ("addresses", Mode::Always, addresses::resolve_all),
    ("simplify-addresses", Mode::Always, simplify),
    // Resolved addresses and spilled values may show more waits.
    ("late-waits", Mode::Always, waiting::mark),
    ("buffered-printf", Mode::Always, hostcall::refuse_buffered_printf),
    ("unknown", Mode::Always, refuse_unknown),
    ("votes", Mode::Always, votes::lower),
    // Behind a branch on its own bit, a lane knows that bit.
    ("known-bits", Mode::Optimised, |it| it.module.run_passes("function(correlated-propagation,gvn)", None)),
    ("simplify-bits", Mode::Optimised, simplify),
    ("alignment", Mode::Always, alignment::infer),
    ("sweep", Mode::Always, |it| it.module.run_passes("globaldce", None)),
];

pub fn run(mut translation: Translation, is_exact: bool) -> Result<()> {
    let own_mode = if is_exact { Mode::Exact } else { Mode::Optimised };
    for (name, _, pass) in PASSES.iter().filter(|(_, mode, _)| [Mode::Always, own_mode].contains(mode)) {
        pass(&mut translation)?;
        dump::after(&format!("amd-{name}"), translation.module)?;
    }
    Ok(())
}

/// Also turns the registers into values.
fn inline_library(&mut Translation { module, kernel, wave_size, .. }: &mut Translation) -> Result<()> {
    module.verify()?;
    library::link(module, wave_size)?;
    primitives::describe_all(module);
    for function in module.definitions().into_iter().filter(|&function| function != kernel) {
        function.with_attributes(&["alwaysinline"]);
    }
    // The first `sroa` is for the library's functions, of which there may soon be thousands of copies.
    module.run_passes("function(mem2reg,sroa,adce),always-inline,function(sroa,early-cse,adce)", None)
}

/// Which accesses need a barrier depends on the branches that lanes take by themselves.
fn take_branches_per_lane(&mut Translation { kernel, .. }: &mut Translation) -> Result<()> {
    order::keep_needed(kernel, &branches::take_per_lane(kernel));
    Ok(())
}

fn simplify(translation: &mut Translation) -> Result<()> {
    let pipeline = "function(sroa,early-cse,adce,instcombine<no-verify-fixpoint>,simplifycfg,adce)";
    translation.module.run_passes(pipeline, None)
}

fn refuse_unknown(translation: &mut Translation) -> Result<()> {
    match Primitive::Unknown.calls(translation.module).first() {
        Some(unknown) => bail!("{}", translation.refusals[unknown.operand(0).as_u64().unwrap_or(0) as usize]),
        None => Ok(()),
    }
}
