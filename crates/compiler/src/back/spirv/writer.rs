//! What functions share: capabilities, types, constants and module-scope variables.

use std::collections::HashMap;

use anyhow::Result;
use hipze_code_object::convention::{EXTRA_STACK_SPEC_ID, PARTIAL_WARP_SPEC_ID, ROWS_SPEC_ID, Rows};
use rspirv::{
    binary::Assemble,
    dr::{Builder, Instruction, Operand},
    spirv::{AddressingModel, BuiltIn, Capability, Decoration, MemoryModel, Op, StorageClass, Word},
};

use super::ids;
use crate::{
    ir::{Layout, SpirSpace, Type, TypeKind, Value},
    passes::variables::Image,
};

pub fn storage_class(address_space: SpirSpace) -> StorageClass {
    match address_space {
        SpirSpace::PRIVATE => StorageClass::Function,
        SpirSpace::GLOBAL => StorageClass::CrossWorkgroup,
        SpirSpace::CONSTANT => StorageClass::UniformConstant,
        SpirSpace::SHARED => StorageClass::Workgroup,
        _ => StorageClass::Generic,
    }
}

/// What a pointer points to.
#[derive(Clone, Copy, PartialEq)]
pub enum Pointee {
    One(Type),
    /// A whole variable: an array of this element type.
    Array(Type),
    /// The argument block: a struct that holds an array of `i64`.
    Block,
}

pub struct Writer {
    pub spirv: Builder,
    pub layout: Layout,
    pub opencl: Word,
    capabilities: Vec<Capability>,
    extensions: Vec<&'static str>,
    /// Types and constants, by their words without the result.
    declared: HashMap<Vec<Word>, Word>,
    types: HashMap<Type, Word>,
    functions: HashMap<Value, Word>,
    variables: HashMap<Value, (Word, Pointee)>,
    built_ins: HashMap<BuiltIn, Word>,
    files: HashMap<String, Word>,
    /// By `SpecId`.
    specialisations: HashMap<u32, Word>,
}

impl Writer {
    pub fn new(layout: Layout) -> Self {
        let mut spirv = Builder::new();
        spirv.set_version(1, 4);
        spirv.memory_model(AddressingModel::Physical64, MemoryModel::OpenCL);
        Self {
            opencl: spirv.ext_inst_import("OpenCL.std"),
            spirv,
            layout,
            // Linkage lets a module have no entry point.
            capabilities: vec![Capability::Addresses, Capability::Kernel, Capability::Linkage],
            extensions: Vec::new(),
            declared: HashMap::new(),
            types: HashMap::new(),
            functions: HashMap::new(),
            variables: HashMap::new(),
            built_ins: HashMap::new(),
            files: HashMap::new(),
            specialisations: HashMap::new(),
        }
    }

    pub fn finish(mut self) -> Vec<Word> {
        self.capabilities.iter().for_each(|&capability| self.spirv.capability(capability));
        self.extensions.iter().for_each(|&extension| self.spirv.extension(extension));
        self.spirv.module().assemble()
    }

    pub fn need(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    pub fn need_extension(&mut self, extension: &'static str, capability: Capability) {
        if !self.extensions.contains(&extension) {
            self.extensions.push(extension);
        }
        self.need(capability);
    }

    fn add_global(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.spirv.id();
        self.spirv.module_mut().types_global_values.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    /// Declares a type or a constant, unless it has been.
    pub fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = Instruction::new(op, ty, None, operands.clone()).assemble();
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = self.add_global(op, ty, operands);
        self.declared.insert(key, id);
        id
    }

    /// The type of a value. A pointer points to bytes.
    pub fn ty(&mut self, ty: Type) -> Word {
        if let Some(&id) = self.types.get(&ty) {
            return id;
        }
        let bits = Operand::LiteralBit32(ty.bits());
        match (ty.is_float(), ty.is_int(), ty.bits()) {
            (true, _, 16) => self.need(Capability::Float16),
            (true, _, 64) => self.need(Capability::Float64),
            (_, true, 8) => self.need(Capability::Int8),
            (_, true, 16) => self.need(Capability::Int16),
            (_, true, 64) => self.need(Capability::Int64),
            _ if ty.lanes() > 4 => self.need(Capability::Vector16),
            _ => {}
        }
        let id = match ty.kind() {
            TypeKind::LLVMVoidTypeKind => self.declare(Op::TypeVoid, None, Vec::new()),
            TypeKind::LLVMIntegerTypeKind if ty.bits() == 1 => self.declare(Op::TypeBool, None, Vec::new()),
            TypeKind::LLVMIntegerTypeKind => self.declare(Op::TypeInt, None, vec![bits, Operand::LiteralBit32(0)]),
            TypeKind::LLVMPointerTypeKind => self.pointer_type(ty.spir_space(), Type::i8()),
            TypeKind::LLVMVectorTypeKind => {
                let element = Operand::IdRef(self.ty(ty.element()));
                self.declare(Op::TypeVector, None, vec![element, Operand::LiteralBit32(ty.lanes())])
            }
            TypeKind::LLVMArrayTypeKind => {
                let operands = ids([self.ty(ty.element()), self.number(Type::i64(), ty.member_count())]);
                self.declare(Op::TypeArray, None, operands)
            }
            TypeKind::LLVMStructTypeKind => {
                let members = ty.members().into_iter().map(|member| Operand::IdRef(self.ty(member))).collect();
                self.declare(Op::TypeStruct, None, members)
            }
            _ => self.declare(Op::TypeFloat, None, vec![bits]),
        };
        self.types.insert(ty, id);
        id
    }

    pub fn pointer_type(&mut self, address_space: SpirSpace, pointee: Type) -> Word {
        if address_space == SpirSpace::GENERIC {
            self.need(Capability::GenericPointer);
        }
        self.pointer_in(storage_class(address_space), pointee)
    }

    fn pointer_in(&mut self, class: StorageClass, pointee: Type) -> Word {
        let operands = vec![Operand::StorageClass(class), Operand::IdRef(self.ty(pointee))];
        self.declare(Op::TypePointer, None, operands)
    }

    /// A scalar constant with these bits.
    pub fn number(&mut self, ty: Type, bits: u64) -> Word {
        let id = Some(self.ty(ty));
        match ty.bits() {
            1 => self.declare(if bits & 1 == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, id, Vec::new()),
            64 => self.declare(Op::Constant, id, vec![Operand::LiteralBit64(bits)]),
            width => self.declare(Op::Constant, id, vec![Operand::LiteralBit32((bits & ((1 << width) - 1)) as u32)]),
        }
    }

    pub fn word(&mut self, value: u32) -> Word {
        self.number(Type::i32(), value.into())
    }

    pub fn zero(&mut self, ty: Type) -> Word {
        if ty.is_int() || ty.is_float() {
            return self.number(ty, 0);
        }
        let ty = self.ty(ty);
        self.declare(Op::ConstantNull, Some(ty), Vec::new())
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration, operands: impl IntoIterator<Item = Operand>) {
        self.spirv.decorate(id, decoration, operands);
    }

    /// The string that names a source file.
    pub fn file(&mut self, name: String) -> Word {
        // A string that began like a piece of the manifest would be taken for one.
        let text = |name: &String| if name.starts_with("hipze:") { format!("./{name}") } else { name.clone() };
        *self.files.entry(name).or_insert_with_key(|name| self.spirv.string(text(name)))
    }

    pub fn function_id(&mut self, function: Value) -> Word {
        *self.functions.entry(function).or_insert_with(|| self.spirv.id())
    }

    /// The one type of number that a type consists of, with no padding.
    pub fn sole_element(&self, ty: Type) -> Option<Type> {
        if ty.is_array() || ty.is_vector() {
            return self.sole_element(ty.element());
        }
        if ty.is_struct() {
            let mut elements = ty.members().into_iter().map(|member| self.sole_element(member));
            let first = elements.next()??;
            return elements.all(|other| other == Some(first)).then_some(first);
        }
        let is_number = matches!(ty.bits(), 8 | 16 | 32 | 64) && ty.kind() != TypeKind::LLVMBFloatTypeKind;
        if ty.is_pointer() { Some(Type::i64()) } else { is_number.then_some(ty) }
    }

    /// The flat array that stands for a variable of this many bytes.
    pub fn storage(&self, ty: Type, bytes: u64) -> Type {
        let element = self.sole_element(ty).unwrap_or_else(|| Type::int(8 << bytes.trailing_zeros().min(2)));
        // A variable must not make a module need a capability that its instructions do not.
        let has_capability = element != Type::f64() || self.capabilities.contains(&Capability::Float64);
        let element = if has_capability { element } else { Type::i64() };
        element.array((bytes / self.layout.size(element)).max(1))
    }

    /// A shared variable or a constant.
    pub fn variable(&mut self, variable: Value) -> Result<(Word, Pointee)> {
        if let Some(&known) = self.variables.get(&variable) {
            return Ok(known);
        }
        let (ty, address_space) = (variable.value_type(), variable.ty().spir_space());
        let array = self.storage(ty, self.layout.size(ty));
        let mut operands = vec![Operand::StorageClass(storage_class(address_space))];
        if let Some(contents) = variable.initializer().filter(|_| address_space == SpirSpace::CONSTANT) {
            let size = self.layout.size(array.element()) as usize;
            let mut bytes = Image::of(contents, self.layout)?.bytes;
            bytes.resize(bytes.len().max(size), 0);
            let bits = |chunk: &[u8]| chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let elements =
                bytes.chunks(size).map(|chunk| Operand::IdRef(self.number(array.element(), bits(chunk)))).collect();
            let array = self.ty(array);
            operands.push(Operand::IdRef(self.declare(Op::ConstantComposite, Some(array), elements)));
        }
        let pointer = self.pointer_type(address_space, array);
        let id = self.add_global(Op::Variable, Some(pointer), operands);
        let align = variable.align().max(self.layout.align(ty)).max(self.layout.align(array));
        self.decorate(id, Decoration::Alignment, [Operand::LiteralBit32(align)]);
        if address_space == SpirSpace::CONSTANT {
            self.decorate(id, Decoration::Constant, []);
        }
        // Intel's compiler tells variables apart by name.
        self.spirv.name(id, format!("variable.{id}"));
        self.variables.insert(variable, (id, Pointee::Array(array.element())));
        Ok((id, Pointee::Array(array.element())))
    }

    /// A built-in variable that holds three `i64`.
    pub fn built_in(&mut self, which: BuiltIn) -> Word {
        if let Some(&id) = self.built_ins.get(&which) {
            return id;
        }
        let pointer = self.pointer_in(StorageClass::Input, Type::i64().vector(3));
        let id = self.add_global(Op::Variable, Some(pointer), vec![Operand::StorageClass(StorageClass::Input)]);
        self.decorate(id, Decoration::BuiltIn, [Operand::BuiltIn(which)]);
        self.decorate(id, Decoration::Constant, []);
        let name = format!("__spirv_BuiltIn{which:?}");
        let linkage = Operand::LinkageType(rspirv::spirv::LinkageType::Import);
        self.decorate(id, Decoration::LinkageAttributes, [Operand::LiteralString(name.clone()), linkage]);
        self.spirv.name(id, name);
        self.built_ins.insert(which, id);
        id
    }

    pub fn rows(&mut self) -> Word {
        self.specialisation(ROWS_SPEC_ID, Rows::Any.constant())
    }

    pub fn has_partial_warp(&mut self) -> Word {
        self.specialisation(PARTIAL_WARP_SPEC_ID, 1)
    }

    pub fn extra_stack_words(&mut self) -> Word {
        self.specialisation(EXTRA_STACK_SPEC_ID, 0)
    }

    /// The type of a variable that holds a stack of these bytes, and of the extra words.
    pub fn stack_pointer_type(&mut self, bytes: u64) -> Word {
        let (word, terms) = (self.ty(Type::i32()), ids([self.word((bytes / 4) as u32), self.extra_stack_words()]));
        let sum = [vec![Operand::LiteralSpecConstantOpInteger(Op::IAdd)], terms].concat();
        let length = self.declare(Op::SpecConstantOp, Some(word), sum);
        let array = self.declare(Op::TypeArray, None, ids([word, length]));
        self.declare(Op::TypePointer, None, vec![Operand::StorageClass(StorageClass::Function), Operand::IdRef(array)])
    }

    fn specialisation(&mut self, spec_id: u32, default: u32) -> Word {
        if let Some(&id) = self.specialisations.get(&spec_id) {
            return id;
        }
        let ty = self.ty(Type::i32());
        let id = self.add_global(Op::SpecConstant, Some(ty), vec![Operand::LiteralBit32(default)]);
        self.decorate(id, Decoration::SpecId, [Operand::LiteralBit32(spec_id)]);
        *self.specialisations.entry(spec_id).or_insert(id)
    }
}
