//! Makes each fault store its code for the host and return from the kernel.

use std::mem::offset_of;

use anyhow::Result;
use hipze_code_object::convention::{RecordStatus, Table};

use super::Unit;
use crate::{
    ir::{Builder, SpirSpace, Type, Value},
    primitive::Primitive,
};

pub fn run(unit: &mut Unit) -> Result<()> {
    for (kernel, _) in unit.kernels() {
        for call in Primitive::Fault.calls_in(kernel) {
            let block = call.block();
            block.split_before(call);
            let builder = Builder::at_end(block);
            let field = |base, offset: usize| builder.offset(base, Value::i64(offset as u64));
            let table = Primitive::Segment.call(&builder, &[]);
            let status = builder.load(Type::pointer(SpirSpace::GLOBAL), field(table, offset_of!(Table, record_status)));
            let code = builder.zext(call.operand(0), Type::i64());
            builder.store(code, field(status, offset_of!(RecordStatus, fault))).set_volatile(true);
            builder.ret(None);
        }
    }
    unit.run_llvm("function(unreachableblockelim)")
}
