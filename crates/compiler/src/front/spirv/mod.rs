//! Reads OpenCL-flavour SPIR-V into LLVM IR for the bundled driver's devices.
//!
//! The result calls [`crate::primitive`]s, and maths functions by their OpenCL C names. Anything else is refused by name.

mod arithmetic;
mod atomics;
mod control;
mod convert;
mod declarations;
mod groups;
mod matrices;
mod memory;
mod opencl;
mod operands;
mod parser;
pub mod scope;
mod source;
mod typing;

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use rspirv::{
    dr::{self, Instruction, Operand},
    spirv::{AddressingModel, BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, Word},
};

use self::operands::Operands;
pub use self::{
    parser::parse,
    source::{AMD_INTRINSIC, read_source},
};
use crate::ir::{Block, Builder, Machine, Module, Opcode, Type, Value};

pub struct Program {
    pub module: Module,
    pub kernels: Vec<Kernel>,
}

/// An entry point. Its function is an ordinary internal one, which a device wraps.
pub struct Kernel {
    pub name: String,
    pub function: Value,
    pub sub_group_size: Option<u32>,
    pub max_work_items: Option<u32>,
}

pub fn read(source: &dr::Module, machine: &Machine) -> Result<Program> {
    let module = Module::new("kernels");
    machine.adopt(&module);
    let mut scope = Scope::new(source, &module)?;
    scope.declare_all(source)?;
    let kernels = scope.read_bodies(source)?;
    Ok(Program { module, kernels })
}

/// What each ID stands for.
struct Scope<'a> {
    module: &'a Module,
    /// The result goes through our passes as clang's IR does, not to a device.
    is_source: bool,
    decorations: HashMap<(Word, Decoration), Vec<&'a [Operand]>>,
    names: HashMap<Word, &'a str>,
    strings: HashMap<Word, &'a str>,
    instruction_sets: HashMap<Word, &'a str>,
    types: HashMap<Word, Type>,
    extents: typing::Extents,
    /// The type ID that each pointer type points to.
    pointees: HashMap<Word, Word>,
    values: HashMap<Word, Value>,
    /// The type ID of each value.
    value_types: HashMap<Word, Word>,
    builtin_variables: HashMap<Word, BuiltIn>,
}

impl<'a> Scope<'a> {
    fn new(source: &'a dr::Module, module: &'a Module) -> Result<Self> {
        let addressing = source.memory_model.as_ref().and_then(|model| model.operands.first());
        ensure!(
            addressing == Some(&Operand::AddressingModel(AddressingModel::Physical64)),
            "the SPIR-V is not for 64-bit OpenCL"
        );
        let mut ids = HashSet::new();
        let repeated = source.all_inst_iter().filter_map(|value| value.result_id).find(|&id| !ids.insert(id));
        ensure!(repeated.is_none(), "invalid SPIR-V: %{} is defined twice", repeated.unwrap_or_default());
        let mut decorations: HashMap<_, Vec<_>> = HashMap::new();
        for annotation in &source.annotations {
            match (annotation.class.opcode, &annotation.operands[..]) {
                (Op::Decorate, [Operand::IdRef(target), Operand::Decoration(kind), rest @ ..]) => {
                    decorations.entry((*target, *kind)).or_default().push(rest);
                }
                (Op::GroupDecorate, [Operand::IdRef(group), targets @ ..]) => {
                    let shared: Vec<_> = decorations.iter().filter(|((id, _), _)| id == group).collect();
                    let shared: Vec<_> = shared.into_iter().map(|((_, kind), rest)| (*kind, rest.clone())).collect();
                    for target in targets.iter().filter_map(Operand::id_ref_any) {
                        shared
                            .iter()
                            .for_each(|(kind, rest)| decorations.entry((target, *kind)).or_default().extend(rest));
                    }
                }
                _ => {}
            }
        }
        let names = source.debug_names.iter().filter(|name| name.class.opcode == Op::Name);
        let strings = source.debug_string_source.iter().filter(|string| string.class.opcode == Op::String);
        let text = |instruction: &'a Instruction| Ok((instruction.result()?, instruction.string(0)?));
        Ok(Self {
            module,
            is_source: false,
            decorations,
            names: names.map(|name| Ok((name.id(0)?, name.string(1)?))).collect::<Result<_>>()?,
            strings: strings.map(text).collect::<Result<_>>()?,
            instruction_sets: source.ext_inst_imports.iter().map(text).collect::<Result<_>>()?,
            types: HashMap::new(),
            extents: Default::default(),
            pointees: HashMap::new(),
            values: HashMap::new(),
            value_types: source.all_inst_iter().filter_map(|value| value.result_id.zip(value.result_type)).collect(),
            builtin_variables: HashMap::new(),
        })
    }

    fn read_bodies(&mut self, source: &dr::Module) -> Result<Vec<Kernel>> {
        for function in source.functions.iter().filter(|function| !function.blocks.is_empty()) {
            Body::read(self, function)?;
        }
        let kernels = source.entry_points.iter().map(|entry| self.kernel(source, entry)).collect::<Result<_>>()?;
        self.module.verify().context("invalid SPIR-V").map(|()| kernels)
    }

    /// The operands of each such decoration of an ID.
    fn decorations(&self, id: Option<Word>, kind: Decoration) -> &[&'a [Operand]] {
        id.and_then(|id| self.decorations.get(&(id, kind))).map_or(&[], Vec::as_slice)
    }

    fn is_decorated(&self, id: Option<Word>, kind: Decoration) -> bool {
        !self.decorations(id, kind).is_empty()
    }

    fn decoration(&self, id: Option<Word>, kind: Decoration) -> Option<&'a Operand> {
        self.decorations(id, kind).first()?.first()
    }

    fn alignment(&self, id: Option<Word>) -> Result<Option<u32>> {
        self.decoration(id, Decoration::Alignment).map(operands::alignment).transpose()
    }

    fn ty(&self, id: Word) -> Result<Type> {
        self.types.get(&id).copied().with_context(|| format!("%{id} is not a type"))
    }

    fn result_type(&self, instruction: &Instruction) -> Result<Type> {
        self.ty(instruction.result_type.context("it has no type")?)
    }

    fn value(&self, id: Word) -> Result<Value> {
        self.values.get(&id).copied().with_context(|| format!("%{id} is not a value here"))
    }

    /// The type that a pointer value points to.
    fn pointee(&self, id: Word) -> Result<Type> {
        let pointee = self.value_types.get(&id).and_then(|ty| self.pointees.get(ty));
        typing::data(self.ty(*pointee.with_context(|| format!("%{id} is not a pointer"))?)?)
    }

    fn kernel(&self, source: &dr::Module, entry: &Instruction) -> Result<Kernel> {
        let (id, name) = (entry.id(1)?, entry.string(2)?);
        ensure!(entry.operands[0] == Operand::ExecutionModel(ExecutionModel::Kernel), "{name} is not a kernel");
        let function = self.value(id).ok().filter(|function| function.is_function() && !function.is_declaration());
        let function = function.with_context(|| format!("kernel {name} has no body"))?;
        let mut kernel = Kernel { name: name.into(), function, sub_group_size: None, max_work_items: None };
        for mode in source.execution_modes.iter().filter(|mode| mode.id(0).ok() == Some(id)) {
            match mode.operands.get(1) {
                Some(Operand::ExecutionMode(ExecutionMode::SubgroupSize)) => {
                    kernel.sub_group_size = Some(mode.literal(2)?)
                }
                Some(Operand::ExecutionMode(ExecutionMode::LocalSize | ExecutionMode::MaxWorkgroupSizeINTEL)) => {
                    kernel.max_work_items =
                        Some(mode.literal(2)?.saturating_mul(mode.literal(3)?).saturating_mul(mode.literal(4)?));
                }
                _ => {}
            }
        }
        Ok(kernel)
    }
}

/// The function that is being read.
struct Body<'s, 'a> {
    scope: &'s mut Scope<'a>,
    builder: Builder,
    blocks: HashMap<Word, Block>,
}

impl<'s, 'a> Body<'s, 'a> {
    fn read(scope: &'s mut Scope<'a>, source: &dr::Function) -> Result<()> {
        let function = scope.value(source.def_id().context("a function has no ID")?)?;
        let entry = function.append_block("entry");
        let labels: Vec<_> = source
            .blocks
            .iter()
            .map(|block| block.label_id().context("a block has no label"))
            .collect::<Result<_>>()?;
        let blocks = labels.iter().map(|&label| (label, function.append_block(""))).collect();
        let mut body = Self { scope, builder: Builder::at_end(entry), blocks };
        body.fill_builtin_variables(source)?;
        body.builder.branch(body.block(labels[0])?);
        for (block, &label) in source.blocks.iter().zip(&labels) {
            body.builder.move_to_end(body.block(label)?);
            let mut line = None;
            for instruction in &block.instructions {
                if matches!(instruction.class.opcode, Op::Line | Op::NoLine) {
                    let file = instruction.id(0).ok().and_then(|file| body.scope.strings.get(&file));
                    line = file.map(|file| file.to_string()).zip(instruction.literal(1).ok());
                }
                let value =
                    body.instruction(instruction).with_context(|| format!("SPIR-V Op{}", instruction.class.opname))?;
                if let Some((line, value)) = line.as_ref().zip(value.filter(|value| value.is_instruction())) {
                    // What stands for an exchange is the old value out of its pair.
                    if value.is(Opcode::LLVMExtractValue) && value.operand(0).is(Opcode::LLVMAtomicCmpXchg) {
                        value.operand(0).keep_line(line);
                    }
                    value.keep_line(line);
                }
                if let Some((id, value)) = instruction.result_id.zip(value) {
                    let expected = body.scope.result_type(instruction)?;
                    ensure!(
                        value.ty() == expected,
                        "invalid SPIR-V: Op{} %{id} does not give a {expected}",
                        instruction.class.opname
                    );
                    body.scope.values.insert(id, value);
                }
            }
        }
        source.all_inst_iter().filter(|phi| phi.class.opcode == Op::Phi).try_for_each(|phi| body.complete_phi(phi))
    }

    /// Each family of instructions passes on those that it does not know.
    fn instruction(&mut self, instruction: &Instruction) -> Result<Option<Value>> {
        if matches!(
            instruction.class.opcode,
            Op::Nop | Op::Line | Op::NoLine | Op::LoopMerge | Op::SelectionMerge | Op::AssumeTrueKHR
        ) {
            return Ok(None);
        }
        if instruction.class.opcode == Op::ExtInst {
            return self.extended(instruction);
        } else if instruction.class.opcode == Op::FunctionPointerCallINTEL && self.scope.is_source {
            return self.call_through_pointer(instruction).map(Some);
        }
        self.check_types(instruction)?;
        for family in [
            Self::memory,
            Self::control,
            Self::arithmetic,
            Self::composite,
            Self::convert,
            Self::atomic,
            Self::group,
            Self::matrix,
        ] {
            if let Some(value) = family(self, instruction)? {
                return Ok(Some(value));
            }
        }
        bail!("this device does not support it")
    }

    fn block(&self, id: Word) -> Result<Block> {
        self.blocks.get(&id).copied().with_context(|| format!("%{id} is not a block"))
    }

    /// The value of one operand.
    fn get(&self, instruction: &Instruction, index: usize) -> Result<Value> {
        self.scope.value(instruction.id(index)?)
    }

    /// The values of the operands from `first` on.
    fn rest(&self, instruction: &Instruction, first: usize) -> Result<Vec<Value>> {
        (first..instruction.operands.len()).map(|index| self.get(instruction, index)).collect()
    }

    /// An operand that must be an integer constant, such as a scope.
    fn constant(&self, instruction: &Instruction, index: usize) -> Result<u32> {
        Ok(self.get(instruction, index)?.as_u64().with_context(|| format!("operand {index} is not a constant"))? as u32)
    }
}
