//! Making instructions. Operations on constants fold, so a result need not be an instruction.

use llvm_sys::{LLVMInlineAsmDialect, core::*, prelude::*};

use super::{AtomicOp, Block, IntPredicate, Opcode, Ordering, RealPredicate, Type, Value, c_string, context};

/// A place in a function at which instructions are inserted.
pub struct Builder(LLVMBuilderRef);

macro_rules! binary {
    ($($name:ident: $opcode:ident),* $(,)?) => {$(
        pub fn $name(&self, left: Value, right: Value) -> Value {
            self.binary(Opcode::$opcode, left, right)
        }
    )*};
}

macro_rules! casts {
    ($($name:ident: $opcode:ident),* $(,)?) => {$(
        pub fn $name(&self, value: Value, to: Type) -> Value {
            self.cast(Opcode::$opcode, value, to)
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident: $predicate:ident),* $(,)?) => {$(
        pub fn $name(&self, left: Value, right: Value) -> Value {
            self.icmp(IntPredicate::$predicate, left, right)
        }
    )*};
}

impl Builder {
    binary! {
        add: LLVMAdd, sub: LLVMSub, mul: LLVMMul, udiv: LLVMUDiv, sdiv: LLVMSDiv, urem: LLVMURem, srem: LLVMSRem,
        and: LLVMAnd, or: LLVMOr, xor: LLVMXor, shl: LLVMShl, lshr: LLVMLShr, ashr: LLVMAShr,
        fadd: LLVMFAdd, fsub: LLVMFSub, fmul: LLVMFMul, fdiv: LLVMFDiv,
    }

    casts! {
        trunc: LLVMTrunc, zext: LLVMZExt, sext: LLVMSExt, bitcast: LLVMBitCast,
        ptr_to_int: LLVMPtrToInt, int_to_ptr: LLVMIntToPtr, address_space_cast: LLVMAddrSpaceCast,
    }

    comparisons! {
        eq: LLVMIntEQ, ne: LLVMIntNE, ult: LLVMIntULT, ule: LLVMIntULE, ugt: LLVMIntUGT, uge: LLVMIntUGE,
        slt: LLVMIntSLT, sle: LLVMIntSLE, sgt: LLVMIntSGT, sge: LLVMIntSGE,
    }

    /// For operations on constants, which need no place.
    pub fn nowhere() -> Self {
        Self(llvm!(LLVMCreateBuilderInContext(context())))
    }

    pub fn at_end(block: Block) -> Self {
        let builder = Self::nowhere();
        builder.move_to_end(block);
        builder
    }

    pub fn before(instruction: Value) -> Self {
        let builder = Self::at_end(instruction.block());
        builder.move_before(instruction);
        builder
    }

    /// At the start of a block, after its phis.
    pub fn at_start(block: Block) -> Self {
        let first = block.phis().last().map_or(block.first(), |phi| phi.next());
        first.map_or_else(|| Self::at_end(block), Self::before)
    }

    /// After an instruction, or after the last phi if it is one.
    pub fn after(instruction: Value) -> Self {
        match instruction.next() {
            Some(next) if next.is(Opcode::LLVMPHI) => Self::at_start(instruction.block()),
            Some(next) => Self::before(next),
            None => Self::at_end(instruction.block()),
        }
    }

    pub fn move_to_end(&self, block: Block) {
        llvm!(LLVMPositionBuilderAtEnd(self.0, block));
    }

    pub fn move_before(&self, instruction: Value) {
        llvm!(LLVMPositionBuilderBefore(self.0, instruction));
    }

    pub fn block(&self) -> Block {
        Block(llvm!(LLVMGetInsertBlock(self.0)))
    }

    /// Inserts an instruction that is in no block.
    pub fn insert(&self, instruction: Value) -> Value {
        llvm!(LLVMInsertIntoBuilderWithName(self.0, instruction, &c_string(&instruction.name())));
        instruction
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildBinOp(self.0, opcode, left, right, c"")))
    }

    pub fn not(&self, value: Value) -> Value {
        self.xor(value, value.ty().all_ones())
    }

    pub fn fneg(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFNeg(self.0, value, c"")))
    }

    /// Gives the value itself if it has the type already.
    pub fn cast(&self, opcode: Opcode, value: Value, to: Type) -> Value {
        Value(llvm!(LLVMBuildCast(self.0, opcode, value, to, c"")))
    }

    /// Truncates or extends an integer.
    pub fn resize(&self, value: Value, to: Type, signed: bool) -> Value {
        Value(llvm!(LLVMBuildIntCast2(self.0, value, to, signed, c"")))
    }

    /// Truncates or extends a floating-point number.
    pub fn float_cast(&self, value: Value, to: Type) -> Value {
        Value(llvm!(LLVMBuildFPCast(self.0, value, to, c"")))
    }

    pub fn icmp(&self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildICmp(self.0, predicate, left, right, c"")))
    }

    pub fn fcmp(&self, predicate: RealPredicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildFCmp(self.0, predicate, left, right, c"")))
    }

    pub fn is_zero(&self, value: Value) -> Value {
        self.eq(value, value.ty().zero())
    }

    pub fn is_not_zero(&self, value: Value) -> Value {
        self.ne(value, value.ty().zero())
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        Value(llvm!(LLVMBuildSelect(self.0, condition, then, otherwise, c"")))
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFreeze(self.0, value, c"")))
    }

    pub fn phi(&self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let phi = Value(llvm!(LLVMBuildPhi(self.0, ty, c"")));
        incoming.iter().for_each(|&(value, block)| phi.add_incoming(value, block));
        phi
    }

    /// A stack slot, placed in the function's entry block.
    pub fn alloca(&self, ty: Type) -> Value {
        let entry = Self::at_start(self.block().function().entry());
        Value(llvm!(LLVMBuildAlloca(entry.0, ty, c"")))
    }

    pub fn load(&self, ty: Type, pointer: Value) -> Value {
        Value(llvm!(LLVMBuildLoad2(self.0, ty, pointer, c"")))
    }

    pub fn store(&self, value: Value, pointer: Value) -> Value {
        Value(llvm!(LLVMBuildStore(self.0, value, pointer)))
    }

    pub fn gep(&self, source: Type, pointer: Value, indices: &[Value]) -> Value {
        Value(llvm!(LLVMBuildGEP2(self.0, source, pointer, indices, indices.len(), c"")))
    }

    /// The pointer, so many bytes on.
    pub fn offset(&self, pointer: Value, bytes: Value) -> Value {
        self.gep(Type::i8(), pointer, &[bytes])
    }

    /// Has system scope until [`Value::set_scope`] says otherwise, as the other atomics do.
    pub fn atomic(&self, op: AtomicOp, pointer: Value, value: Value, ordering: Ordering) -> Value {
        Value(llvm!(LLVMBuildAtomicRMW(self.0, op, pointer, value, ordering, false)))
    }

    /// Gives the pair of the old value and whether it was replaced.
    pub fn compare_exchange(&self, pointer: Value, expected: Value, new: Value, ordering: Ordering) -> Value {
        let failure = match ordering {
            Ordering::LLVMAtomicOrderingRelease => Ordering::LLVMAtomicOrderingMonotonic,
            Ordering::LLVMAtomicOrderingAcquireRelease => Ordering::LLVMAtomicOrderingAcquire,
            other => other,
        };
        Value(llvm!(LLVMBuildAtomicCmpXchg(self.0, pointer, expected, new, ordering, failure, false)))
    }

    pub fn fence(&self, ordering: Ordering) -> Value {
        Value(llvm!(LLVMBuildFence(self.0, ordering, false, c"")))
    }

    /// Keeps the optimiser from moving accesses to memory past this place. Devices do nothing for it.
    pub fn compiler_fence(&self) -> Value {
        self.fence(Ordering::LLVMAtomicOrderingAcquireRelease).set_scope("singlethread")
    }

    /// Emits something behind a branch. Its result is zero where the condition is false.
    pub fn only_if<E>(&self, condition: Value, emit: impl FnOnce() -> Result<Value, E>) -> Result<Value, E> {
        let before = self.block();
        let [after, inside] = [(); 2].map(|()| before.append_after(""));
        self.branch_if(condition, inside, after);
        self.move_to_end(inside);
        let value = emit()?;
        self.branch(after);
        self.move_to_end(after);
        let ty = value.ty();
        Ok(if ty.is_void() { value } else { self.phi(ty, &[(value, inside), (ty.zero(), before)]) })
    }

    /// One member of a struct, an array or a vector.
    pub fn extract(&self, composite: Value, index: u32) -> Value {
        if composite.ty().is_vector() {
            return self.extract_element(composite, Value::i32(index));
        }
        Value(llvm!(LLVMBuildExtractValue(self.0, composite, index, c"")))
    }

    /// The struct, array or vector with one member replaced.
    pub fn with_member(&self, composite: Value, index: u32, member: Value) -> Value {
        if composite.ty().is_vector() {
            return self.insert_element(composite, member, Value::i32(index));
        }
        Value(llvm!(LLVMBuildInsertValue(self.0, composite, member, index, c"")))
    }

    /// A struct, an array or a vector of these members.
    pub fn compose(&self, ty: Type, members: &[Value]) -> Value {
        (0..).zip(members).fold(ty.poison(), |composite, (index, &member)| self.with_member(composite, index, member))
    }

    pub fn extract_element(&self, vector: Value, index: Value) -> Value {
        Value(llvm!(LLVMBuildExtractElement(self.0, vector, index, c"")))
    }

    pub fn insert_element(&self, vector: Value, element: Value, index: Value) -> Value {
        Value(llvm!(LLVMBuildInsertElement(self.0, vector, element, index, c"")))
    }

    /// Picks lanes from two vectors laid end to end; `None` leaves a lane poison.
    pub fn shuffle(&self, first: Value, second: Value, lanes: &[Option<u32>]) -> Value {
        let lanes: Vec<_> = lanes.iter().map(|lane| lane.map_or(Type::i32().poison(), Value::i32)).collect();
        let mask = Type::i32().vector(lanes.len() as u32).const_composite(&lanes);
        Value(llvm!(LLVMBuildShuffleVector(self.0, first, second, mask, c"")))
    }

    pub fn splat(&self, scalar: Value, lanes: u32) -> Value {
        let empty = scalar.ty().vector(lanes).poison();
        self.shuffle(self.with_member(empty, 0, scalar), empty, &vec![Some(0); lanes as usize])
    }

    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        self.call_pointer(function.value_type(), function, arguments).set_convention(function.convention())
    }

    pub fn call_pointer(&self, signature: Type, callee: Value, arguments: &[Value]) -> Value {
        Value(llvm!(LLVMBuildCall2(self.0, signature, callee, arguments, arguments.len(), c"")))
    }

    /// Calls a function by name, which is declared if the module lacks it.
    pub fn call_named(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let name = c_string(name);
        let function = Value::new(llvm!(LLVMGetNamedFunction(self.module(), &name)))
            .unwrap_or_else(|| Value(llvm!(LLVMAddFunction(self.module(), &name, signature(result, arguments)))));
        self.call(function, arguments)
    }

    /// Calls an intrinsic, named without suffixes, with the types that it is overloaded on.
    pub fn intrinsic(&self, name: &str, overloads: &[Type], arguments: &[Value]) -> Value {
        let id = llvm!(LLVMLookupIntrinsicID(name.as_bytes(), name.len()));
        assert_ne!(id, 0, "LLVM has no intrinsic {name}");
        self.call(Value(llvm!(LLVMGetIntrinsicDeclaration(self.module(), id, overloads, overloads.len()))), arguments)
    }

    /// Calls an intrinsic that is overloaded on its first argument's type alone, such as `llvm.fma`.
    pub fn apply(&self, name: &str, arguments: &[Value]) -> Value {
        self.intrinsic(name, &[arguments[0].ty()], arguments)
    }

    /// Calls inline assembly that has side effects.
    pub fn assembly(&self, code: &str, constraints: &str, result: Type, arguments: &[Value]) -> Value {
        let (signature, dialect) = (signature(result, arguments), LLVMInlineAsmDialect::LLVMInlineAsmDialectATT);
        let (code, constraints) = (code.as_bytes(), constraints.as_bytes());
        let callee = llvm!(LLVMGetInlineAsm(
            signature,
            code,
            code.len(),
            constraints,
            constraints.len(),
            true,
            false,
            dialect,
            false
        ));
        self.call_pointer(signature, Value(callee), arguments)
    }

    pub fn memcpy(&self, to: Value, from: Value, bytes: Value, align: u32) -> Value {
        Value(llvm!(LLVMBuildMemCpy(self.0, to, align, from, align, bytes)))
    }

    pub fn branch(&self, target: Block) -> Value {
        Value(llvm!(LLVMBuildBr(self.0, target)))
    }

    pub fn branch_if(&self, condition: Value, then: Block, otherwise: Block) -> Value {
        Value(llvm!(LLVMBuildCondBr(self.0, condition, then, otherwise)))
    }

    pub fn switch(&self, value: Value, default: Block, cases: &[(Value, Block)]) -> Value {
        let switch = Value(llvm!(LLVMBuildSwitch(self.0, value, default, cases.len())));
        cases.iter().for_each(|&(case, block)| llvm!(LLVMAddCase(switch, case, block)));
        switch
    }

    pub fn ret(&self, value: Option<Value>) -> Value {
        Value(match value {
            Some(value) => llvm!(LLVMBuildRet(self.0, value)),
            None => llvm!(LLVMBuildRetVoid(self.0)),
        })
    }

    pub fn unreachable(&self) -> Value {
        Value(llvm!(LLVMBuildUnreachable(self.0)))
    }

    fn module(&self) -> LLVMModuleRef {
        llvm!(LLVMGetGlobalParent(self.block().function()))
    }
}

fn signature(result: Type, arguments: &[Value]) -> Type {
    Type::function(result, &arguments.iter().map(|argument| argument.ty()).collect::<Vec<_>>(), false)
}

impl Drop for Builder {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.0));
    }
}
