//! Reads SPIR-V that stands for a whole translation unit of clang's, with its names, imports and address spaces.

use anyhow::{Context, Result, bail};
use rspirv::{
    dr::{self, Instruction, Operand},
    spirv::{Decoration, LinkageType, Op, StorageClass, Word},
};

use super::{Body, Program, Scope, declarations::storage_class, operands::Operands};
use crate::{
    ir::{AttributeSite, Builder, KERNEL_CONVENTION, Linkage, Module, SpirSpace, Type, Value},
    passes::DATA_LAYOUT,
};

/// How the names of LLVM's intrinsics for AMD GPUs start. They stay as they are.
pub const AMD_INTRINSIC: &str = "spirv.llvm_amdgcn_";

pub fn read_source(source: &dr::Module) -> Result<Program> {
    let module = Module::new("source");
    module.set_target("spirv64-unknown-unknown", DATA_LAYOUT);
    let mut scope = Scope::new(source, &module)?;
    scope.is_source = true;
    scope.declare_pointers(source, address_space)?;
    for declaration in &source.types_global_values {
        match declaration.class.opcode {
            Op::Variable => scope.source_variable(declaration),
            Op::ConstantFunctionPointerINTEL => scope.function_pointer(source, declaration),
            Op::SpecConstantOp => scope.fold_operands(source, declaration).and_then(|()| scope.declare(declaration)),
            // Dynamic shared memory has the greatest length of 32 or 64 bits.
            Op::TypeArray if matches!(scope.value(declaration.id(1)?)?.as_i64(), Some(-1 | 0xffff_ffff)) => {
                scope.types.insert(declaration.result()?, scope.ty(declaration.id(0)?)?.array(0));
                Ok(())
            }
            _ => scope.declare(declaration),
        }
        .with_context(|| format!("SPIR-V Op{}", declaration.class.opname))?;
    }
    source.functions.iter().try_for_each(|function| scope.source_function(function).map(drop))?;
    let kernels = scope.read_bodies(source)?;
    for kernel in &kernels {
        // The translator makes an entry point call a function of the same name.
        if let Some(body) = module.function(&kernel.name).filter(|&body| body != kernel.function) {
            body.make_internal().set_name("");
        }
        kernel.function.set_convention(KERNEL_CONVENTION).set_name(&kernel.name);
    }
    Ok(Program { module, kernels })
}

fn address_space(class: StorageClass) -> Result<SpirSpace> {
    Ok(match class {
        // A kernel's structs are the only constant memory. We take them by value.
        StorageClass::Function | StorageClass::UniformConstant | StorageClass::CodeSectionINTEL => SpirSpace::PRIVATE,
        StorageClass::CrossWorkgroup => SpirSpace::GLOBAL,
        StorageClass::Workgroup => SpirSpace::SHARED,
        StorageClass::Generic => SpirSpace::GENERIC,
        _ => bail!("the storage class {class:?} is not supported"),
    })
}

impl Scope<'_> {
    fn linkage(&self, id: Word) -> Option<(&str, LinkageType)> {
        match self.decorations(Some(id), Decoration::LinkageAttributes).first()? {
            [Operand::LiteralString(name), Operand::LinkageType(kind)] => Some((name, *kind)),
            _ => None,
        }
    }

    fn source_variable(&mut self, instruction: &Instruction) -> Result<()> {
        let (id, class) = (instruction.result()?, storage_class(instruction)?);
        let (ty, linkage) = (self.pointee(id)?, self.linkage(id));
        let is_import = matches!(linkage, Some((_, LinkageType::Import)));
        let initializer = match class {
            StorageClass::Workgroup => ty.undef(),
            StorageClass::CrossWorkgroup if instruction.operands.len() > 1 => self.value(instruction.id(1)?)?,
            StorageClass::CrossWorkgroup => ty.zero(),
            _ => bail!("a variable of class {class:?} is not supported"),
        };
        // LLVM's own lists and the tables of classes are nothing that the host names.
        let is_named =
            |name: &&str| *name == "llvm.global_ctors" || !["llvm.", "_ZT"].iter().any(|start| name.starts_with(start));
        let name = linkage.map(|(name, _)| name).filter(is_named);
        let global = self.module.add_global(name.unwrap_or(&format!("v{id}")), ty, address_space(class)?);
        global.set_align(self.alignment(Some(id))?.unwrap_or(1).max(self.module.layout().align(ty)));
        if !is_import {
            global.set_initializer(initializer).set_read_only(self.is_decorated(Some(id), Decoration::Constant));
            match name {
                Some("llvm.global_ctors") => _ = global.set_linkage(Linkage::LLVMAppendingLinkage),
                Some(_) if class == StorageClass::CrossWorkgroup => global.set_externally_initialized(),
                _ => _ = global.make_internal(),
            }
        }
        self.values.insert(id, global);
        Ok(())
    }

    /// LLVM's writer leaves in a function the cast of a variable's address that a constant needs.
    fn fold_operands(&mut self, source: &dr::Module, constant: &Instruction) -> Result<()> {
        for id in constant.operands.iter().filter_map(Operand::id_ref_any) {
            if !self.values.contains_key(&id)
                && let Some(cast) = source.all_inst_iter().find(|instruction| instruction.result_id == Some(id))
            {
                let value = self.fold(cast)?;
                self.values.insert(id, value);
            }
        }
        Ok(())
    }

    fn function_pointer(&mut self, source: &dr::Module, instruction: &Instruction) -> Result<()> {
        let target = instruction.id(0)?;
        let function = source.functions.iter().find(|function| function.def_id() == Some(target));
        let function = self.source_function(function.context("it names no function")?)?;
        let pointer = Builder::nowhere().address_space_cast(function, self.result_type(instruction)?);
        self.values.insert(instruction.result()?, pointer);
        Ok(())
    }

    fn source_function(&mut self, source: &dr::Function) -> Result<Value> {
        let definition = source.def.as_ref().context("a function has no definition")?;
        let id = definition.result()?;
        if let Some(&known) = self.values.get(&id) {
            return Ok(known);
        } else if !source.blocks.is_empty() {
            return self.declare_function(source).and_then(|()| self.value(id));
        }
        let (name, _) = self.linkage(id).context("a function has neither a body nor a name")?;
        // LLVM's own writer spells an intrinsic with underscores, and Khronos' translator leaves its name alone.
        let name = match (name.strip_prefix("spirv."), name.strip_prefix("llvm.amdgcn.")) {
            (Some(intrinsic), _) if !name.starts_with(AMD_INTRINSIC) => {
                intrinsic.replace('_', ".").replace(".p2", ".p0")
            }
            (_, Some(intrinsic)) => format!("{AMD_INTRINSIC}{}", intrinsic.replace('.', "_")),
            _ => name.into(),
        };
        let function = self.module.add_function(&name, self.ty(definition.id(1)?)?);
        if function.intrinsic_name().is_none() {
            function.with_attributes(&["nounwind", "convergent"]);
        }
        self.values.insert(id, function);
        Ok(function)
    }
}

impl Body<'_, '_> {
    pub(super) fn call_through_pointer(&self, instruction: &Instruction) -> Result<Value> {
        let (builder, arguments) = (&self.builder, self.rest(instruction, 1)?);
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let callee = builder.address_space_cast(self.get(instruction, 0)?, Type::pointer(SpirSpace::PRIVATE));
        let call = builder.call_pointer(
            Type::function(self.scope.result_type(instruction)?, &types, false),
            callee,
            &arguments,
        );
        Ok(call.add_attribute(AttributeSite::Function, "convergent", 0))
    }
}
