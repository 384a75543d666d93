//! Has the driver check each access to memory before it is made.
//!
//! [`mark`] puts a call before each access of the kernel's own code, while their lines are known. The call asks for
//! the work-item, so its function is inlined, and [`classify`] then sees which variable each access is meant for.

use std::{collections::HashMap, mem::offset_of};

use hipze_code_object::cpu_abi::{AccessKind, Launch, Region};

use super::work_item::{GROUP, LAUNCH, STATE, invariant};
use crate::{
    ir::{Builder, DeviceSpace, Line, Module, Opcode, Type, Value},
    passes::walk,
    primitive::Primitive,
};

/// Takes the address, the bytes, the work-item, and an index into the [`Marks`].
const MARK: &str = "cpu.access";
/// Takes what [`hipze_code_object::cpu_abi::Check`] does. It is only declared until [`define`], so that it is not widened.
const CHECK: &str = "cpu.check";

pub struct Marks(Vec<(AccessKind, Option<Line>)>);

pub fn mark(module: &Module) -> Marks {
    let mut marks = Vec::new();
    for instruction in module.definitions().into_iter().flat_map(Value::instructions) {
        for (deed, address, bytes) in accesses(module, instruction) {
            let builder = Builder::before(instruction);
            let coordinate =
                |axis| builder.shl(Primitive::LocalId.call(&builder, &[Value::i32(axis)]), Value::i32(10 * axis));
            let item = builder.or(builder.or(coordinate(0), coordinate(1)), coordinate(2));
            let address = builder.address_space_cast(address, Type::pointer(DeviceSpace::GENERIC));
            let bytes = builder.resize(bytes, Type::i64(), false);
            builder.call_named(MARK, Type::void(), &[address, bytes, item, Value::i64(marks.len() as u64)]);
            marks.push((deed, instruction.kept_line()));
        }
    }
    Marks(marks)
}

fn accesses(module: &Module, instruction: Value) -> Vec<(AccessKind, Value, Value)> {
    let operand = |index| instruction.operand(index);
    let (deed, address, value) = match instruction.opcode() {
        Some(Opcode::LLVMLoad) => (AccessKind::Read, operand(0), instruction),
        Some(Opcode::LLVMStore) => (AccessKind::Write, operand(1), operand(0)),
        Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg) => (AccessKind::Atomic, operand(0), operand(1)),
        _ if walk::intrinsic(instruction).as_deref() == Some("llvm.memcpy") => {
            return vec![(AccessKind::Read, operand(1), operand(2)), (AccessKind::Write, operand(0), operand(2))];
        }
        _ => return Vec::new(),
    };
    vec![(
        if instruction.is_atomic() { AccessKind::Atomic } else { deed },
        address,
        Value::i64(module.layout().store_size(value.ty())),
    )]
}

/// Turns each mark into a check against its variable or against the allocations, unless it is plainly within bounds.
pub fn classify(module: &Module, root: Value, marks: &Marks, kernel: &str) {
    let (layout, mut texts) = (module.layout(), HashMap::new());
    let mut text = |text: &str| {
        *texts.entry(text.to_owned()).or_insert_with(|| {
            let bytes: Vec<_> = text.bytes().chain([0]).map(|byte| Type::i8().const_int(byte.into())).collect();
            constant(module, Type::i8().array(bytes.len() as u64).const_composite(&bytes))
        })
    };
    for call in module.calls_of(MARK) {
        let [pointer, bytes, item, index] = call.arguments()[..] else { unreachable!("a mark has four arguments") };
        let object = walk::object(pointer);
        let (region, extent) = match object {
            Some(slot) if slot.is(Opcode::LLVMAlloca) => (Region::Private, layout.size(slot.allocated_type())),
            Some(variable) if variable.is_global_variable() => {
                let is_shared = variable.ty().device_space() == DeviceSpace::SHARED;
                (if is_shared { Region::Shared } else { Region::Constant }, layout.size(variable.value_type()))
            }
            Some(state) if state == root.parameter(STATE) => (Region::DynamicShared, 0),
            _ => (Region::Unknown, 0),
        };
        let end = fixed_offset(module, pointer).zip(bytes.as_u64()).and_then(|(start, bytes)| start.checked_add(bytes));
        if end.is_none_or(|end| end > extent) {
            let builder = Builder::before(call);
            let number = |pointer| {
                builder
                    .ptr_to_int(builder.address_space_cast(pointer, Type::pointer(DeviceSpace::GENERIC)), Type::i64())
            };
            let variable = object.filter(|_| !matches!(region, Region::Unknown | Region::DynamicShared));
            let place =
                variable.map_or_else(|| number(pointer), |variable| builder.sub(number(pointer), number(variable)));
            let (deed, line) = &marks.0[index.as_u64().expect("the index is constant") as usize];
            let line = line.as_ref().map_or_else(String::new, |(file, line)| format!("{file}:{line}"));
            let fields =
                [text(kernel), text(&line), Value::i64(extent), Value::i32(*deed as u32), Value::i32(region as u32)];
            let site = constant(module, Type::structure(&fields.map(Value::ty), false).const_composite(&fields));
            let [launch, group, state] = [LAUNCH, GROUP, STATE].map(|index| root.parameter(index));
            let check = builder.call_named(CHECK, Type::void(), &[launch, group, state, site, item, place, bytes]);
            check.callee().with_attributes(&["nounwind"]);
        }
        call.erase();
    }
}

/// How far a pointer lies past its base, if that is a constant and not negative.
fn fixed_offset(module: &Module, mut pointer: Value) -> Option<u64> {
    let mut offset = 0i64;
    while pointer != walk::base(pointer) {
        if walk::operation(pointer) == Some(Opcode::LLVMGetElementPtr) {
            let (constant, terms) = module.layout().gep_terms(pointer);
            offset = offset.checked_add(constant).filter(|_| terms.is_empty())?;
        }
        pointer = pointer.operand(0);
    }
    offset.try_into().ok().filter(|_| walk::object(pointer) == Some(pointer))
}

fn constant(module: &Module, contents: Value) -> Value {
    module
        .add_global("site", contents.ty(), DeviceSpace::GENERIC)
        .make_internal()
        .set_initializer(contents)
        .set_read_only(true)
}

/// Gives the check its body, which traps if the driver refuses the access. So a debugger stops there too.
pub fn define(module: &Module) {
    let Some(function) = module.function(CHECK) else { return };
    let [entry, allowed, refused] = ["", "allowed", "refused"].map(|name| function.append_block(name));
    function.make_internal().with_attributes(&["noinline"]);
    let builder = Builder::at_end(entry);
    let check =
        invariant(&builder, Type::pointer(DeviceSpace::GENERIC), function.parameter(0), offset_of!(Launch, check));
    let signature = Type::function(Type::i8(), &function.value_type().parameters(), false);
    builder.branch_if(
        builder.is_zero(builder.call_pointer(signature, check, &function.parameters())),
        refused,
        allowed,
    );
    Builder::at_end(allowed).ret(None);
    builder.move_to_end(refused);
    builder.intrinsic("llvm.trap", &[], &[]);
    builder.unreachable();
}
