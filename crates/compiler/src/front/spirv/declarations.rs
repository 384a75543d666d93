//! Types, constants, module-scope variables and function signatures.

use anyhow::{Context, Result, bail, ensure};
use rspirv::{
    dr::{self, Instruction, Operand},
    spirv::{Decoration, FunctionParameterAttribute, Op, StorageClass},
};

use super::{Body, Scope, operands::Operands, typing};
use crate::ir::{AddressSpace, AttributeSite, Builder, DeviceSpace, Type, Value};

impl Scope<'_> {
    pub(super) fn declare_all(&mut self, source: &dr::Module) -> Result<()> {
        self.declare_pointers(source, address_space)?;
        for declaration in &source.types_global_values {
            self.declare(declaration).with_context(|| format!("SPIR-V Op{}", declaration.class.opname))?;
        }
        source.functions.iter().try_for_each(|function| self.declare_function(function))
    }

    /// These come first, since a struct may hold one that is declared after it.
    pub(super) fn declare_pointers<S: AddressSpace>(
        &mut self,
        source: &dr::Module,
        space: fn(StorageClass) -> Result<S>,
    ) -> Result<()> {
        for pointer in source.types_global_values.iter().filter(|ty| ty.class.opcode == Op::TypePointer) {
            self.types.insert(pointer.result()?, Type::pointer(space(storage_class(pointer)?)?));
            self.pointees.insert(pointer.result()?, pointer.id(1)?);
        }
        Ok(())
    }

    pub(super) fn declare(&mut self, instruction: &Instruction) -> Result<()> {
        match instruction.class.opcode {
            Op::TypePointer | Op::TypeForwardPointer | Op::Line | Op::NoLine | Op::ExtInst => {}
            Op::Variable => self.variable(instruction)?,
            _ if instruction.result_type.is_some() => {
                let constant = self.constant(instruction)?;
                self.values.insert(instruction.result()?, constant);
            }
            _ => {
                let ty = self.new_type(instruction)?;
                self.extents.admit(ty, self.module.layout())?;
                self.types.insert(instruction.result()?, ty);
            }
        }
        Ok(())
    }

    fn new_type(&self, instruction: &Instruction) -> Result<Type> {
        let data = |index| typing::data(self.ty(instruction.id(index)?)?);
        let data_from = |first| (first..instruction.operands.len()).map(data).collect::<Result<Vec<_>>>();
        Ok(match instruction.class.opcode {
            Op::TypeVoid => Type::void(),
            Op::TypeBool => Type::bool(),
            Op::TypeInt => match instruction.literal(0)? {
                bits @ (8 | 16 | 32 | 64) => Type::int(bits),
                bits => bail!("integers of {bits} bits are not supported"),
            },
            Op::TypeFloat => match (instruction.literal(0)?, instruction.operands.len()) {
                (16, 1) => Type::f16(),
                (32, 1) => Type::f32(),
                (64, 1) => Type::f64(),
                _ => bail!("only half, float and double are supported"),
            },
            Op::TypeVector => {
                let (element, lanes) = (data(0)?, instruction.literal(1)?);
                ensure!(
                    (element.is_int() || element.is_float()) && (2..=16).contains(&lanes),
                    "no vector has {lanes} of {element}"
                );
                element.vector(lanes)
            }
            Op::TypeArray => {
                data(0)?.array(self.value(instruction.id(1)?)?.as_u64().context("its length is not a number")?)
            }
            Op::TypeStruct => {
                Type::structure(&data_from(0)?, self.is_decorated(instruction.result_id, Decoration::CPacked))
            }
            Op::TypeFunction => {
                let result = self.ty(instruction.id(0)?)?;
                Type::function(if result.is_void() { result } else { data(0)? }, &data_from(1)?, false)
            }
            _ => bail!("this device does not support it"),
        })
    }

    /// A specialisation constant has its default value: the driver sets them in the module's words.
    fn constant(&mut self, instruction: &Instruction) -> Result<Value> {
        let ty = typing::data(self.result_type(instruction)?)?;
        Ok(match instruction.class.opcode {
            Op::ConstantTrue | Op::SpecConstantTrue => Value::bool(true),
            Op::ConstantFalse | Op::SpecConstantFalse => Value::bool(false),
            Op::Constant | Op::SpecConstant if ty.is_int() || ty.is_float() => ty.const_bits(instruction.bits(0)?),
            Op::ConstantNull => ty.zero(),
            Op::Undef => ty.undef(),
            Op::ConstantComposite | Op::SpecConstantComposite => {
                let members = (0..instruction.operands.len()).map(|index| self.value(instruction.id(index)?));
                let members = members.collect::<Result<Vec<_>>>()?;
                ensure!(typing::make(&members, ty), "its members do not make a {ty}");
                ty.const_composite(&members)
            }
            Op::SpecConstantOp => self.constant_expression(instruction)?,
            _ => bail!("this device does not support it"),
        })
    }

    /// Reads the operation as an instruction, which the builder folds.
    fn constant_expression(&mut self, instruction: &Instruction) -> Result<Value> {
        let Some((Operand::LiteralSpecConstantOpInteger(opcode), operands)) = instruction.operands.split_first() else {
            bail!("it names no operation")
        };
        self.fold(&Instruction::new(*opcode, instruction.result_type, instruction.result_id, operands.to_vec()))
    }

    pub(super) fn fold(&mut self, operation: &Instruction) -> Result<Value> {
        let opcode = operation.class.opcode;
        let scratch = self.module.add_function("", Type::function(Type::void(), &[], false));
        let builder = Builder::at_end(scratch.append_block(""));
        let value = Body { scope: self, builder, blocks: Default::default() }.instruction(operation)?;
        let constant =
            value.filter(|value| value.is_constant()).with_context(|| format!("Op{opcode:?} gives no constant"));
        scratch.erase();
        constant
    }

    fn variable(&mut self, instruction: &Instruction) -> Result<()> {
        let (id, class) = (instruction.result()?, storage_class(instruction)?);
        if let Some(Operand::BuiltIn(builtin)) = self.decoration(Some(id), Decoration::BuiltIn) {
            self.builtin_variables.insert(id, *builtin);
            return Ok(());
        }
        let (ty, name) = (self.pointee(id)?, self.names.get(&id).copied().unwrap_or_default());
        let is_import = self
            .decorations(Some(id), Decoration::LinkageAttributes)
            .iter()
            .any(|linkage| linkage.last() == Some(&Operand::LinkageType(rspirv::spirv::LinkageType::Import)));
        ensure!(!is_import, "the variable {name} is not defined");
        let initializer = match class {
            StorageClass::Workgroup => ty.undef(),
            StorageClass::CrossWorkgroup | StorageClass::UniformConstant if instruction.operands.len() == 1 => {
                ty.zero()
            }
            StorageClass::CrossWorkgroup | StorageClass::UniformConstant => self.value(instruction.id(1)?)?,
            _ => bail!("a variable of class {class:?} cannot stand outside a function"),
        };
        ensure!(initializer.ty() == ty, "its initial value is no {ty}");
        let is_constant = class == StorageClass::UniformConstant || self.is_decorated(Some(id), Decoration::Constant);
        let global = self.module.add_global(&format!("v{id}"), ty, address_space(class)?).make_internal();
        global.set_initializer(initializer).set_read_only(is_constant);
        global.set_align(self.alignment(Some(id))?.unwrap_or(1).max(self.module.layout().align(ty)));
        self.values.insert(id, global);
        Ok(())
    }

    pub(super) fn declare_function(&mut self, source: &dr::Function) -> Result<()> {
        let definition = source.def.as_ref().context("a function has no definition")?;
        let id = definition.result()?;
        let linked = self.decoration(Some(id), Decoration::LinkageAttributes).map(|name| name.to_string());
        ensure!(
            !source.blocks.is_empty(),
            "the function {} is not defined",
            linked.unwrap_or_else(|| format!("%{id}"))
        );
        let signature = self.ty(definition.id(1)?)?;
        let types =
            source.parameters.iter().map(|parameter| self.result_type(parameter)).collect::<Result<Vec<_>>>()?;
        ensure!(
            signature == Type::function(self.result_type(definition)?, &types, false),
            "function %{id} does not match its type"
        );
        // The prefix keeps these apart from the maths library's names, the primitives and the entry points.
        let name = format!("f{id}_{}", self.names.get(&id).copied().unwrap_or_default());
        let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let function =
            self.module.add_function(&name, signature).make_internal().with_attributes(&["nounwind", "convergent"]);
        self.values.insert(id, function);
        for (index, parameter) in source.parameters.iter().enumerate() {
            let (id, site) = (parameter.result()?, AttributeSite::Parameter(index));
            self.values.insert(id, function.parameter(index));
            let has = |attribute| {
                let wanted = [Operand::FunctionParameterAttribute(attribute)];
                self.decorations(Some(id), Decoration::FuncParamAttr).iter().any(|operands| *operands == wanted)
            };
            if has(FunctionParameterAttribute::ByVal) {
                let ty = self.pointee(id)?;
                let align = self.alignment(Some(id))?.unwrap_or(1).max(self.module.layout().align(ty));
                function.add_type_attribute(site, "byval", ty).add_attribute(site, "align", align.into());
            } else if has(FunctionParameterAttribute::NoAlias) {
                function.add_attribute(site, "noalias", 0);
            }
        }
        Ok(())
    }
}

pub(super) fn storage_class(instruction: &Instruction) -> Result<StorageClass> {
    match instruction.operands.first() {
        Some(Operand::StorageClass(class)) => Ok(*class),
        _ => bail!("it has no storage class"),
    }
}

fn address_space(class: StorageClass) -> Result<DeviceSpace> {
    Ok(match class {
        StorageClass::Function | StorageClass::Generic | StorageClass::Input => DeviceSpace::GENERIC,
        StorageClass::CrossWorkgroup | StorageClass::UniformConstant => DeviceSpace::GLOBAL,
        StorageClass::Workgroup => DeviceSpace::SHARED,
        _ => bail!("the storage class {class:?} is not supported"),
    })
}
