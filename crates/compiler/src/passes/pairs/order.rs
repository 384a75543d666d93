//! Keeps the two halves of a warp in step at plain accesses to memory.
//!
//! One half runs a whole region before the other starts it. On AMD's hardware all 64 lanes finish one access before any
//! starts the next. So a warp barrier, which ends a region, goes between two accesses unless both are reads or they are
//! known to be in different objects:
//!
//! ```text
//! base = *count;                          base = *count; barrier;
//! if (lane == 0) *count = base + n;  =>   if (lane == 0) *count = base + n;
//! ```

use super::joint;
use crate::{
    ir::{AttributeSite::Parameter, Builder, Opcode, SpirSpace, Value},
    passes::{lock_step, waiting::is_private, walk},
    primitive::Primitive,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    /// An instruction that ends a region anyway.
    Joint,
    Access(Access),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Access {
    /// What it points into, if that is plain to see.
    object: Option<Value>,
    space: SpirSpace,
    store: Option<Value>,
}

pub fn separate_accesses(kernel: Value) {
    let parameters = kernel.parameters().into_iter().enumerate();
    let restricted: Vec<_> =
        parameters.filter(|&(index, _)| kernel.has_attribute(Parameter(index), "noalias")).map(|(_, it)| it).collect();
    let conflict = |this, earlier| match (this, earlier) {
        (Step::Access(this), Step::Access(earlier)) => this.conflicts_with(earlier, &restricted),
        (this, _) => this == Step::Joint,
    };
    for access in lock_step::conflicts(kernel, step_of, conflict).into_iter().filter(|&it| !joint::is_joint(it)) {
        Primitive::WarpBarrier.call(&Builder::before(access), &[]);
    }
}

fn step_of(instruction: Value) -> Option<Step> {
    if joint::is_joint(instruction) {
        return Some(Step::Joint);
    }
    let address = walk::address(instruction)?;
    let store = instruction.is(Opcode::LLVMStore).then_some(instruction);
    let access = Access { object: walk::object(address), space: walk::base(address).ty().spir_space(), store };
    (!is_private(address) && !instruction.has_metadata("invariant.load")).then_some(Step::Access(access))
}

/// Whether two stores go to the members of one structure. AMD's compiler may swap or join those.
fn are_neighbours(this: Value, that: Value) -> bool {
    let [here, there] = [this, that].map(|store| store.operand(1));
    this.block() == that.block() && here != there && without_constant_offsets(here) == without_constant_offsets(there)
}

fn without_constant_offsets(mut address: Value) -> Value {
    while address.is(Opcode::LLVMGetElementPtr) && address.operands()[1..].iter().all(|index| index.is_constant()) {
        address = address.operand(0);
    }
    address
}

impl Access {
    fn conflicts_with(self, earlier: Self, restricted: &[Value]) -> bool {
        // All declarations of dynamic shared memory name the same bytes.
        let is_variable = |object: Value| object.is_global_variable() && !object.is_declaration();
        let are_apart = |(this, that): (Value, Value)| {
            let is_named = |object: Value| object.is_parameter() || object.is_global_variable();
            let has_restricted = restricted.contains(&this) || restricted.contains(&that);
            this != that
                && (has_restricted && is_named(this) && is_named(that) || is_variable(this) && is_variable(that))
        };
        let may_share_memory = self.space == earlier.space || [self.space, earlier.space].contains(&SpirSpace::GENERIC);
        let has_order = match (self.store, earlier.store) {
            (Some(this), Some(that)) => !are_neighbours(this, that),
            (this, that) => this.or(that).is_some(),
        };
        has_order && may_share_memory && !self.object.zip(earlier.object).is_some_and(are_apart)
    }
}
