//! Finds the texture object of each fetch: the address from which its descriptor was loaded.

use anyhow::Result;

use super::Translation;
use crate::{
    ir::{Builder, Opcode},
    primitive::Primitive,
};

pub fn find_objects(&mut Translation { module, .. }: &mut Translation) -> Result<()> {
    for call in Primitive::SourceAddress.calls(module) {
        let (word, builder) = (call.operand(0), Builder::before(call));
        let is_loaded = word.is(Opcode::LLVMLoad) && word.operand(0).ty() == call.ty();
        call.replace(if is_loaded { word.operand(0) } else { builder.int_to_ptr(call.operand(1), call.ty()) });
    }
    Ok(())
}
