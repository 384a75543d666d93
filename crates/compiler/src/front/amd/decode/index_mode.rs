//! gfx9 indexes an array in registers through a mode, in which M0 is added to the numbers of operands. This gives the
//! moves in that mode the operations that later generations have instructions for:
//!
//! ```text
//! s_set_gpr_idx_on s2, gpr_idx(SRC0)          s_set_gpr_idx_on s2, gpr_idx(SRC0)
//! v_mov_b32 v0, v8                      =>    v_movrels_b32 v0, v8
//! s_set_gpr_idx_off                           s_set_gpr_idx_off
//! ```

use super::flow::Function;
use crate::front::amd::table::{CrossLane, Operation, Scalar};

impl Function {
    /// `movement` is the operation of `v_mov_b32`. Any other use of the mode is refused.
    pub(super) fn apply_index_mode(&mut self, movement: Option<Operation>) {
        const REFUSED: Operation = Operation::Refused("it is not supported while registers are indexed");
        let mut indexed = None;
        for instruction in self.instructions.values_mut() {
            let is_joined = self.block_starts.contains(&instruction.address);
            match (instruction.operation, indexed) {
                (_, Some(_)) if is_joined => instruction.operation = REFUSED,
                (Operation::Scalar(Scalar::IndexModeOn), _) if instruction.has_symbol("gpr_idx(SRC0)") => {
                    indexed = Some(Operation::CrossLane(CrossLane::ReadIndexed));
                }
                (Operation::Scalar(Scalar::IndexModeOn), _) if instruction.has_symbol("gpr_idx(DST)") => {
                    indexed = Some(Operation::CrossLane(CrossLane::WriteIndexed));
                }
                (Operation::Scalar(Scalar::IndexModeOn), _) => indexed = Some(REFUSED),
                (Operation::Scalar(Scalar::IndexModeOff), _) => indexed = None,
                (operation, Some(indexed)) if Some(operation) == movement => instruction.operation = indexed,
                (
                    Operation::Vector(_) | Operation::CrossLane(_) | Operation::Matrix(_) | Operation::Control(_),
                    Some(_),
                ) => {
                    instruction.operation = REFUSED;
                }
                _ => {}
            }
        }
    }
}
