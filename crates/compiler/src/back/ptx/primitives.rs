//! The primitives as NVPTX intrinsics.

use anyhow::Result;

use super::masks;
use crate::{
    ir::{Builder, Module, Type, Value},
    primitive::Primitive,
};

pub const WARP_SIZE: u32 = 32;

pub fn nvvm(builder: &Builder, name: &str, arguments: &[Value]) -> Value {
    builder.intrinsic(&format!("llvm.nvvm.{name}"), &[], arguments)
}

pub fn ballot(builder: &Builder, mask: Value, condition: Value) -> Value {
    nvvm(builder, "vote.ballot.sync", &[mask, condition])
}

/// Lowers all primitives that do not depend on the active lanes.
pub fn lower_indices(module: &Module) {
    for call in module.definitions().into_iter().flat_map(Value::instructions) {
        let Some(primitive) = Primitive::of(call) else { continue };
        let builder = Builder::before(call);
        let register = |name: &str| nvvm(&builder, &format!("read.ptx.sreg.{name}"), &[]);
        let component =
            |name| register(&format!("{name}.{}", ["x", "y", "z"][call.operand(0).as_u64().unwrap_or(0) as usize]));
        call.replace(match primitive {
            Primitive::LocalId => component("tid"),
            Primitive::BlockIdx => component("ctaid"),
            Primitive::LocalSize => component("ntid"),
            Primitive::GridDim => component("nctaid"),
            Primitive::Lane => register("laneid"),
            Primitive::SubGroupSize => Value::i32(WARP_SIZE),
            Primitive::Clock => register("globaltimer"),
            // Warps may meet at different barriers, which PTX leaves undefined for the aligned form.
            Primitive::Barrier => nvvm(&builder, "barrier.cta.sync.all", &[Value::i32(0)]),
            _ => continue,
        });
    }
}

pub fn lower_sub_group_operations(module: &Module) -> Result<()> {
    for (call, mask) in masks::find(module)? {
        let builder = Builder::before(call);
        let shuffle =
            |lane| nvvm(&builder, "shfl.sync.idx.i32", &[mask, call.operand(0), lane, Value::i32(WARP_SIZE - 1)]);
        call.replace(match Primitive::of(call) {
            Some(Primitive::Ballot) => ballot(&builder, mask, call.operand(0)),
            Some(Primitive::Shuffle) => shuffle(call.operand(1)),
            // The mask may name lanes that have left the kernel.
            Some(Primitive::FirstLane) => {
                let active = ballot(&builder, mask, Value::bool(true));
                shuffle(builder.intrinsic("llvm.cttz", &[Type::i32()], &[active, Value::bool(true)]))
            }
            _ => nvvm(&builder, "bar.warp.sync", &[mask]),
        });
    }
    Ok(())
}
