//! The runs of LLVM's own passes.
//!
//! A device's compiler optimises again, for its hardware. This does what it could not: it uses the aliasing facts and
//! unrolling hints that SPIR-V loses, and unrolls so that private arrays become values. It leaves out LLVM's passes
//! that copy control flow, which would keep the lanes of a warp from meeting again.

use std::sync::Once;

use anyhow::Result;

use super::Unit;
use crate::ir;

const COMBINE: &str = "instcombine<no-verify-fixpoint>";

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
    let more = if unit.optimise { "gvn,tailcallelim," } else { "" };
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
    unit.run_llvm(&format!(
        "function({basic},correlated-propagation,aggressive-instcombine,simplifycfg,reassociate,\
         loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,\
         simple-loop-unswitch<no-nontrivial;trivial>),simplifycfg,{COMBINE},loop(indvars,loop-deletion,loop-unroll-full),\
         sroa,gvn,sccp,bdce,{COMBINE},correlated-propagation,adce,memcpyopt,dse,loop-mssa(licm),simplifycfg,{COMBINE}),\
         cgscc(function-attrs),globaldce"
    ))
}

/// Unrolls the larger loops that need it, and cleans up after the passes that change addresses.
pub fn tidy(unit: &mut Unit) -> Result<()> {
    let loops = "loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa,early-cse<memssa>,loop-mssa(licm),";
    unit.run_llvm(&format!("function({}{COMBINE},simplifycfg),globaldce", if unit.optimise { loops } else { "" }))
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
