//! The runs of LLVM's own passes.
//!
//! A device's compiler optimises again, for its hardware. This does what it could not: it uses the aliasing facts and
//! unrolling hints that SPIR-V loses, and unrolls so that private arrays become values. It leaves out LLVM's passes
//! that copy control flow, which would keep the lanes of a warp from meeting again.
//!
//! Machine code gets fewer passes, and no unrolling: AMD's compiler and the translator have done most of the work.

use std::sync::Once;

use anyhow::Result;

use super::Unit;
use crate::ir::{self, Cfg, Value};

const COMBINE: &str = "instcombine<no-verify-fixpoint>";
const HOIST: &str = "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,\
                     simple-loop-unswitch<no-nontrivial;trivial>)";

/// For each loop that they change, the passes that use scalar evolution walk over all that depends on its values. In
/// machine code that is most of the kernel. They run only up to this product of loops and instructions, which takes
/// them about half a second.
const LOOP_ANALYSIS_BUDGET: usize = 500_000;

pub fn set_llvm_options() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        ir::set_options(&[
            // Calls and private arrays cost a GPU far more than code size does.
            "-inline-threshold=2500",
            // The first is for `optimise`, and the second for `tidy`.
            "-unroll-threshold-default=300",
            "-unroll-threshold-aggressive=1000",
            "-unroll-allow-peeling=false",
            "-indvars-widen-indvars=false",
            "-expand-div-rem-bits=64",
            "-expand-fp-convert-bits=64",
        ]);
    });
}

/// Inlines, and simplifies enough to resolve calls and leave only the code that can run.
pub fn simplify(unit: &mut Unit) -> Result<()> {
    let more = if unit.optimise && !unit.is_translated() { "gvn,tailcallelim," } else { "" };
    unit.run_llvm(&format!(
        "globaldce,function(lower-expect,sroa,simplifycfg,early-cse),ipsccp,globalopt,always-inline,\
         cgscc(devirt<4>(inline,function-attrs,argpromotion,\
         function(sroa,early-cse<memssa>,simplifycfg,{COMBINE},{more}sroa,simplifycfg),function-attrs)),\
         function(lower-constant-intrinsics,simplifycfg),globalopt,globaldce"
    ))
}

/// The loop and memory optimisations. They leave signatures alone, since those have been checked.
pub fn optimise(unit: &mut Unit) -> Result<()> {
    let basic = format!("sroa,early-cse<memssa>,simplifycfg,{COMBINE}");
    if !unit.optimise {
        return unit.run_llvm(&format!("function({basic}),globaldce"));
    }
    if unit.is_translated() {
        return optimise_translated(unit);
    }
    unit.run_llvm(&format!(
        "function({basic},correlated-propagation,aggressive-instcombine,simplifycfg,reassociate,\
         {HOIST},simplifycfg,{COMBINE},loop(indvars,loop-deletion,loop-unroll-full),\
         sroa,gvn,sccp,bdce,{COMBINE},correlated-propagation,adce,memcpyopt,dse,loop-mssa(licm),simplifycfg,{COMBINE}),\
         cgscc(function-attrs),globaldce"
    ))
}

/// `indvars` proves that offsets do not wrap, so that their constants can join the addresses.
fn optimise_translated(unit: &mut Unit) -> Result<()> {
    let cost = |function: Value| Cfg::new(function).loops.len() * function.instructions().len();
    let loops = if unit.module.definitions().into_iter().map(cost).sum::<usize>() <= LOOP_ANALYSIS_BUDGET {
        &format!("{HOIST},simplifycfg,{COMBINE},loop(indvars,loop-deletion),")
    } else {
        ""
    };
    unit.run_llvm(&format!(
        "function(aggressive-instcombine,simplifycfg,reassociate,{loops}sroa,gvn,sccp,bdce,{COMBINE},adce,memcpyopt,dse,\
         loop-mssa(licm),simplifycfg,{COMBINE}),cgscc(function-attrs),globaldce"
    ))
}

/// Unrolls the larger loops that need it, and cleans up after the passes that change addresses.
pub fn tidy(unit: &mut Unit) -> Result<()> {
    let unroll = if unit.is_translated() { "" } else { "loop-unroll<O3;no-partial;no-runtime;no-peeling>," };
    let loops = if unit.optimise { &format!("{unroll}sroa,early-cse<memssa>,loop-mssa(licm),") } else { "" };
    unit.run_llvm(&format!("function({loops}{COMBINE},simplifycfg),globaldce"))
}

/// Leaves vectors only where they are loaded, stored, cast, built and taken apart; and no very wide division.
pub fn scalarise(unit: &mut Unit) -> Result<()> {
    unit.run_llvm(
        "require<libcall-lowering-info>,function(expand-reductions,scalarizer<variable-insert-extract>,dce,\
         expand-ir-insts<O1>,unreachableblockelim)",
    )
}

/// Removes what the lowering passes left behind, without making any new kind of instruction.
pub fn sweep(unit: &mut Unit) -> Result<()> {
    unit.run_llvm("function(instsimplify,early-cse,adce,unreachableblockelim),globaldce")
}
