//! The builtins as NVPTX intrinsics.

use anyhow::Result;

use super::masks;
use crate::{
    builtin::Builtin,
    ir::{Builder, Module, Type, Value},
};

pub const WARP_SIZE: u32 = 32;

fn nvvm(builder: &Builder, name: &str, arguments: &[Value]) -> Value {
    builder.intrinsic(&format!("llvm.nvvm.{name}"), &[], arguments)
}

pub fn ballot(builder: &Builder, mask: Value, condition: Value) -> Value {
    nvvm(builder, "vote.ballot.sync", &[mask, condition])
}

/// Lowers all builtins that do not depend on the active lanes.
pub fn lower_indices(module: &Module) {
    for call in module.definitions().into_iter().flat_map(Value::instructions) {
        let Some(builtin) = Builtin::called_by(call) else { continue };
        let builder = Builder::before(call);
        let register = |name: &str| nvvm(&builder, &format!("read.ptx.sreg.{name}"), &[]);
        let component =
            |name| register(&format!("{name}.{}", ["x", "y", "z"][call.operand(0).as_u64().unwrap_or(0) as usize]));
        call.replace(match builtin {
            Builtin::LocalId => component("tid"),
            Builtin::GroupId => component("ctaid"),
            Builtin::GroupSize => component("ntid"),
            Builtin::GroupCount => component("nctaid"),
            Builtin::Lane => register("laneid"),
            Builtin::SubGroupSize => Value::i32(WARP_SIZE),
            Builtin::Clock => register("globaltimer"),
            // Warps may meet at different barriers, which PTX leaves undefined for the aligned form.
            Builtin::GroupBarrier => nvvm(&builder, "barrier.cta.sync.all", &[Value::i32(0)]),
            Builtin::Ballot | Builtin::Shuffle | Builtin::First | Builtin::SubGroupBarrier => continue,
        });
    }
}

/// The hardware saturates a `float` to 32 bits and makes NaN 0 by itself, but LLVM adds six instructions for that.
pub fn lower_conversions(module: &Module) {
    for (name, instruction) in [("llvm.fptosi.sat.i32.f32", "f2i.rz"), ("llvm.fptoui.sat.i32.f32", "f2ui.rz")] {
        for call in module.calls_of(name) {
            call.replace(nvvm(&Builder::before(call), instruction, &call.arguments()));
        }
    }
}

pub fn lower_sub_group_operations(module: &Module) -> Result<()> {
    for (call, mask) in masks::find(module)? {
        let builder = Builder::before(call);
        let shuffle =
            |lane| nvvm(&builder, "shfl.sync.idx.i32", &[mask, call.operand(0), lane, Value::i32(WARP_SIZE - 1)]);
        call.replace(match Builtin::called_by(call) {
            Some(Builtin::Ballot) => ballot(&builder, mask, call.operand(0)),
            Some(Builtin::Shuffle) => shuffle(call.operand(1)),
            // The mask may name lanes that have left the kernel.
            Some(Builtin::First) => {
                let active = ballot(&builder, mask, Value::bool(true));
                shuffle(builder.intrinsic("llvm.cttz", &[Type::i32()], &[active, Value::bool(true)]))
            }
            _ => nvvm(&builder, "bar.warp.sync", &[mask]),
        });
    }
    Ok(())
}
