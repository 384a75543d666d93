//! Finds the texture object of each fetch: the address from which its descriptor was loaded.

use std::collections::HashMap;

use anyhow::Result;

use super::Translation;
use crate::{
    ir::{Builder, Opcode, Type, Value},
    primitive::Primitive,
};

pub fn find_objects(&mut Translation { module, .. }: &mut Translation) -> Result<()> {
    for call in Primitive::SourceAddress.calls(module) {
        let mut sources = Sources { pointer: call.ty(), found: HashMap::new(), has_load: false };
        let address = sources.of(call.operand(0));
        call.replace(if sources.has_load {
            address
        } else {
            Builder::before(call).int_to_ptr(call.operand(1), call.ty())
        });
    }
    Ok(())
}

/// Gives each word the address that it was loaded from, or null on the paths where it was not.
struct Sources {
    pointer: Type,
    found: HashMap<Value, Value>,
    has_load: bool,
}

impl Sources {
    fn of(&mut self, word: Value) -> Value {
        if let Some(&address) = self.found.get(&word) {
            return address;
        }
        let address = match word.opcode() {
            Some(Opcode::LLVMLoad) if word.operand(0).ty() == self.pointer => {
                self.has_load = true;
                word.operand(0)
            }
            Some(Opcode::LLVMExtractElement) if word.operand(1).is_zero() => self.of(word.operand(0)),
            Some(Opcode::LLVMSelect) if word.operand(0).ty() == Type::bool() => {
                let [chosen, other] = [1, 2].map(|index| self.of(word.operand(index)));
                Builder::before(word).select(word.operand(0), chosen, other)
            }
            Some(Opcode::LLVMPHI) => {
                let phi = Builder::before(word).phi(self.pointer, &[]);
                self.found.insert(word, phi);
                word.incoming().into_iter().for_each(|(value, block)| phi.add_incoming(self.of(value), block));
                phi
            }
            // A descriptor that may differ between lanes is read from one, and used by those that have the same.
            Some(Opcode::LLVMCall) if Primitive::Shuffle.is(word) => self.of(word.operand(0)),
            _ => self.pointer.zero(),
        };
        *self.found.entry(word).or_insert(address)
    }
}
