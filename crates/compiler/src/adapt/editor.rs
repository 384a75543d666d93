//! Adds declarations and instructions to a module of one kernel.

use anyhow::{Context, Result};
use rspirv::{
    binary::Assemble,
    dr::{Block, Instruction, Module, Operand},
    spirv::{BuiltIn, Capability, Decoration, LinkageType, MemoryAccess, Op, StorageClass, Word},
};

pub struct Editor {
    pub module: Module,
    /// The kernel's place among the functions.
    pub kernel: usize,
    bound: Word,
}

pub fn ids<const N: usize>(ids: [Word; N]) -> Vec<Operand> {
    ids.map(Operand::IdRef).to_vec()
}

/// An instruction without a result.
pub fn effect(op: Op, operands: Vec<Operand>) -> Instruction {
    Instruction::new(op, None, None, operands)
}

/// The last operands of a load or a store.
pub fn access_operands(flags: MemoryAccess, align: u32) -> [Operand; 2] {
    [Operand::MemoryAccess(flags | MemoryAccess::ALIGNED), Operand::LiteralBit32(align)]
}

/// The flags and the alignment of a load or a store that has them.
pub fn memory_access(instruction: &Instruction) -> Option<(MemoryAccess, u32)> {
    match (instruction.class.opcode, &instruction.operands[..]) {
        (Op::Load | Op::Store, &[.., Operand::MemoryAccess(flags), Operand::LiteralBit32(align)]) => {
            Some((flags, align))
        }
        _ => None,
    }
}

pub fn block(label: Word, instructions: Vec<Instruction>) -> Block {
    Block { label: Some(Instruction::new(Op::Label, None, Some(label), Vec::new())), instructions }
}

impl Editor {
    pub fn new(module: Module) -> Result<Self> {
        let id = module.entry_points.first().and_then(|entry| entry.operands.get(1)?.id_ref_any());
        let kernel =
            module.functions.iter().position(|function| function.def_id() == id && !function.blocks.is_empty());
        let bound = module.header.as_ref().context("the module has no header")?.bound;
        Ok(Self { kernel: kernel.context("the module has no kernel")?, module, bound })
    }

    pub fn finish(mut self) -> Vec<Word> {
        self.module.header.iter_mut().for_each(|header| header.bound = self.bound);
        self.module.assemble()
    }

    pub fn id(&mut self) -> Word {
        self.bound += 1;
        self.bound - 1
    }

    /// Appends an instruction to `code`, and gives its result.
    pub fn emit(&mut self, code: &mut Vec<Instruction>, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.id();
        code.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    /// Declares a type or a constant, unless the module has it.
    pub fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let is_it =
            |known: &&Instruction| (known.class.opcode, known.result_type, &known.operands) == (op, ty, &operands);
        self.module.types_global_values.iter().find(is_it).and_then(|known| known.result_id).unwrap_or_else(|| {
            let id = self.id();
            self.module.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
            id
        })
    }

    pub fn need(&mut self, capability: Capability) {
        let declaration = effect(Op::Capability, vec![Operand::Capability(capability)]);
        if !self.module.capabilities.contains(&declaration) {
            self.module.capabilities.push(declaration);
        }
    }

    pub fn bool(&mut self) -> Word {
        self.declare(Op::TypeBool, None, Vec::new())
    }

    /// The integer type of 16, 32 or 64 bits.
    pub fn int(&mut self, bits: u32) -> Word {
        match bits {
            16 => self.need(Capability::Int16),
            64 => self.need(Capability::Int64),
            _ => {}
        }
        self.declare(Op::TypeInt, None, vec![Operand::LiteralBit32(bits), Operand::LiteralBit32(0)])
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.declare(Op::TypePointer, None, vec![Operand::StorageClass(class), Operand::IdRef(pointee)])
    }

    /// A constant of 32 bits.
    pub fn word(&mut self, value: u32) -> Word {
        let ty = self.int(32);
        self.declare(Op::Constant, Some(ty), vec![Operand::LiteralBit32(value)])
    }

    /// A new variable of the module, which the kernel uses.
    pub fn variable(&mut self, class: StorageClass, pointee: Word) -> Word {
        let (ty, id) = (self.pointer(class, pointee), self.id());
        let variable = Instruction::new(Op::Variable, Some(ty), Some(id), vec![Operand::StorageClass(class)]);
        self.module.types_global_values.push(variable);
        self.module.entry_points[0].operands.push(Operand::IdRef(id));
        id
    }

    /// Appends the reading of a built-in vector to `code`, and gives its three members of 64 bits.
    pub fn built_in(&mut self, code: &mut Vec<Instruction>, which: BuiltIn) -> [Word; 3] {
        let long = self.int(64);
        let vector = self.declare(Op::TypeVector, None, vec![Operand::IdRef(long), Operand::LiteralBit32(3)]);
        let decoration = [Operand::Decoration(Decoration::BuiltIn), Operand::BuiltIn(which)];
        let known = self.module.annotations.iter().find(|annotation| annotation.operands.ends_with(&decoration));
        let variable = known.and_then(|annotation| annotation.operands[0].id_ref_any()).unwrap_or_else(|| {
            let (id, name) = (self.variable(StorageClass::Input, vector), format!("__spirv_BuiltIn{which:?}"));
            let linkage = [
                Operand::Decoration(Decoration::LinkageAttributes),
                Operand::LiteralString(name),
                Operand::LinkageType(LinkageType::Import),
            ];
            for operands in [&decoration[..], &[Operand::Decoration(Decoration::Constant)], &linkage] {
                self.module.annotations.push(effect(Op::Decorate, [&ids([id]), operands].concat()));
            }
            id
        });
        let all = self.emit(code, Op::Load, vector, ids([variable]));
        [0, 1, 2].map(|axis| {
            self.emit(code, Op::CompositeExtract, long, vec![Operand::IdRef(all), Operand::LiteralBit32(axis)])
        })
    }

    /// The label at which the kernel starts.
    pub fn first_label(&self) -> Word {
        self.module.functions[self.kernel].blocks[0].label_id().expect("each block has a label")
    }

    /// Makes the kernel start with these blocks, which lead to [`Self::first_label`].
    pub fn prepend(&mut self, mut blocks: Vec<Block>) {
        let old = &mut self.module.functions[self.kernel].blocks;
        // Variables must stand at the start of the first block.
        let variables = old[0].instructions.extract_if(.., |instruction| instruction.class.opcode == Op::Variable);
        blocks[0].instructions.splice(0..0, variables);
        old.splice(0..0, blocks);
    }
}
