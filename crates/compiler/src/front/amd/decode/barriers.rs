//! Most of gfx12's barriers have their wait soon after their signal, with no branch in between. Such a signal means
//! nothing here. `passes::split_barriers` checks the others.

use super::flow::Function;
use crate::front::amd::table::Operation;

impl Function {
    pub(super) fn drop_needless_signals(&mut self) {
        let mut wait_follows = false;
        for instruction in self.instructions.values_mut().rev() {
            match instruction.operation {
                Operation::Barrier => wait_follows = true,
                Operation::Control(_) => wait_follows = false,
                Operation::BarrierSignal if wait_follows => instruction.operation = Operation::Hint,
                _ => {}
            }
        }
    }
}
