//! Reduces atomics to those that SPIR-V has: on integers of 32 and 64 bits, and add, min and max on `float` and `double`.

use anyhow::Result;

use super::{Unit, primitives::call_library, walk};
use crate::{
    ir::{AtomicOp::*, Builder, FUNCTION_CONVENTION, Module, Opcode, Ordering, SpirSpace, Type, Value},
    pair_atomic::PairAtomic,
};

/// The names of LLVM's synchronisation scopes, narrowest first.
pub const SCOPES: [&str; 5] = ["singlethread", "subgroup", "workgroup", "device", ""];

pub fn run(unit: &mut Unit) -> Result<()> {
    for instruction in unit.instructions() {
        if instruction.is(Opcode::LLVMFence) && instruction.has_scope("singlethread") {
            instruction.erase();
        } else if let Some(pair) = pair_addition(instruction) {
            call_pair_function(&unit.module, instruction, pair);
        } else if walk::address(instruction).is_some() && instruction.is_atomic() {
            lower(instruction);
        }
    }
    Ok(())
}

/// Takes and gives the pair as a word. The first value is the atomic itself.
pub fn add_pair(builder: &Builder, pair: PairAtomic, cell: Value, word: Value) -> (Value, Value) {
    let relaxed = Ordering::LLVMAtomicOrderingMonotonic;
    let atomic = builder.atomic(LLVMAtomicRMWBinOpFAdd, cell, builder.bitcast(word, pair.ty()), relaxed);
    (atomic.set_scope("device").set_align(4), builder.bitcast(atomic, Type::i32()))
}

fn pair_addition(atomic: Value) -> Option<PairAtomic> {
    let fits = atomic.is(Opcode::LLVMAtomicRMW)
        && atomic.atomic_op() == LLVMAtomicRMWBinOpFAdd
        && atomic.ordering() == Ordering::LLVMAtomicOrderingMonotonic
        && atomic.has_scope("device")
        && atomic.operand(0).ty().spir_space() == SpirSpace::GLOBAL;
    PairAtomic::ALL.into_iter().find(|pair| fits && pair.ty() == atomic.ty())
}

fn call_pair_function(module: &Module, atomic: Value, pair: PairAtomic) {
    let (name, cell) = (format!("ze_{}", pair.name()), atomic.operand(0));
    if module.function(&name).is_none() {
        let function = module.add_function(&name, Type::function(Type::i32(), &[cell.ty(), Type::i32()], false));
        let builder = Builder::at_end(function.make_internal().set_convention(FUNCTION_CONVENTION).append_block(""));
        let (inner, old) = add_pair(&builder, pair, function.parameter(0), function.parameter(1));
        builder.ret(Some(old));
        lower(inner);
    }
    let builder = Builder::before(atomic);
    let old = call_library(&builder, &name, Type::i32(), &[cell, to_bits(&builder, atomic.operand(1))]);
    atomic.replace(from_bits(&builder, old, pair.ty()));
}

fn lower(atomic: Value) {
    let address = walk::address(atomic).expect("it accesses memory");
    let value = match atomic.opcode() {
        Some(Opcode::LLVMLoad) => atomic,
        Some(Opcode::LLVMStore) => atomic.operand(0),
        _ => atomic.operand(1),
    };
    let ty = value.ty();
    let bits = Type::int(if ty.is_pointer() { 64 } else { ty.bits() });
    let is_whole = matches!(bits.bits(), 32 | 64);
    let builder = Builder::before(atomic);
    let like = |new: Value| new.set_scope(scope_of(atomic)).set_align(bits.bits() / 8);
    let result = match atomic.opcode() {
        // The verifier refuses these.
        _ if bits.bits() > 64 => return,
        _ if address.ty().spir_space() == SpirSpace::PRIVATE => {
            let old = builder.load(ty, address).set_align(atomic.align());
            builder.store(updated(&builder, atomic, old), address).set_align(atomic.align());
            outcome(&builder, atomic, old)
        }
        Some(Opcode::LLVMLoad) if is_whole => {
            from_bits(&builder, like(builder.load(bits, address).set_ordering(atomic.ordering())), ty)
        }
        Some(Opcode::LLVMLoad) => {
            let cell = Cell::new(&builder, address, bits);
            let word =
                builder.load(Type::i32(), cell.address).set_ordering(atomic.ordering()).set_scope(scope_of(atomic));
            from_bits(&builder, cell.extract(&builder, word), ty)
        }
        Some(Opcode::LLVMStore) if is_whole => {
            like(builder.store(to_bits(&builder, value), address).set_ordering(atomic.ordering()))
        }
        Some(Opcode::LLVMAtomicCmpXchg) if is_whole => {
            let [expected, new] = [1, 2].map(|index| to_bits(&builder, atomic.operand(index)));
            let pair = like(builder.compare_exchange(address, expected, new, atomic.ordering()));
            outcome(&builder, atomic, from_bits(&builder, builder.extract(pair, 0), ty))
        }
        Some(Opcode::LLVMAtomicRMW) if is_whole && !ty.is_vector() => match atomic.atomic_op() {
            LLVMAtomicRMWBinOpXchg => {
                let swap = builder.atomic(LLVMAtomicRMWBinOpXchg, address, to_bits(&builder, value), atomic.ordering());
                from_bits(&builder, like(swap), ty)
            }
            LLVMAtomicRMWBinOpFSub => {
                like(builder.atomic(LLVMAtomicRMWBinOpFAdd, address, builder.fneg(value), atomic.ordering()))
            }
            LLVMAtomicRMWBinOpNand
            | LLVMAtomicRMWBinOpUIncWrap
            | LLVMAtomicRMWBinOpUDecWrap
            | LLVMAtomicRMWBinOpUSubCond
            | LLVMAtomicRMWBinOpUSubSat
            | LLVMAtomicRMWBinOpFMaximum
            | LLVMAtomicRMWBinOpFMinimum => retry_until_swapped(atomic, address, ty, bits),
            _ => return,
        },
        _ => retry_until_swapped(atomic, address, ty, bits),
    };
    if !atomic.ty().is_void() {
        atomic.replace_uses(result);
    }
    atomic.erase();
}

fn scope_of(atomic: Value) -> &'static str {
    SCOPES.into_iter().find(|scope| atomic.has_scope(scope)).unwrap_or("")
}

fn to_bits(builder: &Builder, value: Value) -> Value {
    let ty = value.ty();
    if ty.is_pointer() { builder.ptr_to_int(value, Type::i64()) } else { builder.bitcast(value, Type::int(ty.bits())) }
}

fn from_bits(builder: &Builder, bits: Value, ty: Type) -> Value {
    if ty.is_pointer() { builder.int_to_ptr(bits, ty) } else { builder.bitcast(bits, ty) }
}

/// The aligned word that holds a value.
struct Cell {
    address: Value,
    bits: Type,
    word: Type,
    shift: Value,
}

impl Cell {
    fn new(builder: &Builder, address: Value, bits: Type) -> Self {
        if bits.bits() >= 32 {
            return Self { address, bits, word: bits, shift: bits.zero() };
        }
        let within = builder.and(builder.ptr_to_int(address, Type::i32()), Value::i32(3));
        let address = builder.offset(address, builder.sub(Value::i32(0), within));
        Self { address, bits, word: Type::i32(), shift: builder.shl(within, Value::i32(3)) }
    }

    fn extract(&self, builder: &Builder, word: Value) -> Value {
        builder.trunc(builder.lshr(word, self.shift), self.bits)
    }

    fn insert(&self, builder: &Builder, word: Value, value: Value) -> Value {
        let place = |value| builder.shl(builder.zext(value, self.word), self.shift);
        builder.or(builder.and(word, builder.not(place(self.bits.all_ones()))), place(value))
    }
}

fn retry_until_swapped(atomic: Value, address: Value, ty: Type, bits: Type) -> Value {
    let (head, scope) = (atomic.block(), scope_of(atomic));
    let (tail, body) = (head.split_before(atomic), head.append_after(""));
    let builder = Builder::at_end(head);
    let cell = Cell::new(&builder, address, bits);
    let first = builder.load(cell.word, cell.address).set_ordering(Ordering::LLVMAtomicOrderingMonotonic);
    builder.branch(body);

    builder.move_to_end(body);
    let word = builder.phi(cell.word, &[(first.set_scope(scope), head)]);
    let old = from_bits(&builder, cell.extract(&builder, word), ty);
    let new = cell.insert(&builder, word, to_bits(&builder, updated(&builder, atomic, old)));
    let ordering = match atomic.ordering() {
        Ordering::LLVMAtomicOrderingUnordered => Ordering::LLVMAtomicOrderingMonotonic,
        other => other,
    };
    let seen = builder.extract(builder.compare_exchange(cell.address, word, new, ordering).set_scope(scope), 0);
    word.add_incoming(seen, body);
    builder.branch_if(builder.eq(seen, word), tail, body);
    outcome(&Builder::before(atomic), atomic, old)
}

/// The atomic's result, given the value that was in memory.
fn outcome(builder: &Builder, atomic: Value, old: Value) -> Value {
    if !atomic.is(Opcode::LLVMAtomicCmpXchg) {
        return old;
    }
    builder.compose(atomic.ty(), &[old, builder.eq(old, atomic.operand(1))])
}

/// What the atomic leaves in memory.
fn updated(builder: &Builder, atomic: Value, old: Value) -> Value {
    let value = match atomic.opcode() {
        Some(Opcode::LLVMLoad) => return old,
        Some(Opcode::LLVMStore) => return atomic.operand(0),
        Some(Opcode::LLVMAtomicCmpXchg) => {
            return builder.select(builder.eq(old, atomic.operand(1)), atomic.operand(2), old);
        }
        _ => atomic.operand(1),
    };
    let one = || old.ty().const_int(1);
    let apply = |name| builder.apply(name, &[old, value]);
    match atomic.atomic_op() {
        LLVMAtomicRMWBinOpXchg => value,
        LLVMAtomicRMWBinOpAdd => builder.add(old, value),
        LLVMAtomicRMWBinOpSub => builder.sub(old, value),
        LLVMAtomicRMWBinOpAnd => builder.and(old, value),
        LLVMAtomicRMWBinOpNand => builder.not(builder.and(old, value)),
        LLVMAtomicRMWBinOpOr => builder.or(old, value),
        LLVMAtomicRMWBinOpXor => builder.xor(old, value),
        LLVMAtomicRMWBinOpMax => apply("llvm.smax"),
        LLVMAtomicRMWBinOpMin => apply("llvm.smin"),
        LLVMAtomicRMWBinOpUMax => apply("llvm.umax"),
        LLVMAtomicRMWBinOpUMin => apply("llvm.umin"),
        LLVMAtomicRMWBinOpFAdd => builder.fadd(old, value),
        LLVMAtomicRMWBinOpFSub => builder.fsub(old, value),
        LLVMAtomicRMWBinOpFMax => apply("llvm.maxnum"),
        LLVMAtomicRMWBinOpFMin => apply("llvm.minnum"),
        LLVMAtomicRMWBinOpFMaximum => apply("llvm.maximum"),
        LLVMAtomicRMWBinOpFMinimum => apply("llvm.minimum"),
        LLVMAtomicRMWBinOpUIncWrap => builder.select(builder.uge(old, value), old.ty().zero(), builder.add(old, one())),
        LLVMAtomicRMWBinOpUDecWrap => {
            let lower = builder.sub(old, one());
            builder.select(builder.uge(lower, value), value, lower)
        }
        LLVMAtomicRMWBinOpUSubCond => builder.select(builder.uge(old, value), builder.sub(old, value), old),
        LLVMAtomicRMWBinOpUSubSat => apply("llvm.usub.sat"),
    }
}
