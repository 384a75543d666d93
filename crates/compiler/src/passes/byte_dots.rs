//! Defines the [`ByteDot`]s that are called. No pass that inlines or changes signatures may follow.

use anyhow::Result;

use super::Unit;
use crate::byte_dot::ByteDot;

pub fn run(unit: &mut Unit) -> Result<()> {
    for function in unit.module.functions().into_iter().filter(|it| it.is_declaration() && it.is_used()) {
        ByteDot::named(&function.name()).inspect(|dot| dot.define(function));
    }
    Ok(())
}
