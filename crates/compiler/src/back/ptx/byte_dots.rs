//! Gives each [`ByteDot`] the hardware's instruction.

use super::primitives::nvvm;
use crate::{
    byte_dot::ByteDot,
    ir::{Builder, Module, Value},
};

pub fn use_instruction(module: &Module) {
    for call in module.definitions().into_iter().flat_map(Value::instructions).collect::<Vec<_>>() {
        if let Some(ByteDot(are_signed)) = ByteDot::of(call) {
            let [a, b] = are_signed.map(|is_signed| if is_signed { 's' } else { 'u' });
            call.replace(nvvm(&Builder::before(call), &format!("idp4a.{a}.{b}"), &call.arguments()));
        }
    }
}
