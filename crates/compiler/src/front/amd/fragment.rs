//! Translates inline assembly, or one of AMD's intrinsics, through machine code.
//!
//! LLVM compiles a function that makes only that call, and so deals with the constraints, the operands and the syntax.
//! The function takes and gives words, in v0, v1 and so on:
//!
//! ```text
//! asm("V_ALIGNBIT_B32 %0, %1, %1, %2" : "=v"(r) : "v"(x), "I"(8))       v_alignbit_b32 v0, v0, v0, 8
//!                                                                       s_setpc_b64 s[30:31]
//! ```
//!
//! Those instructions become a function of the caller's module, by the same table and code as a kernel's.

use anyhow::{Context, Result, bail, ensure};
use hipze_code_object::{Architecture, amd::text_section};

use super::{decode, emit, target::Target};
use crate::{
    front::amdgcn,
    ir::{self, AttributeSite, Builder, FUNCTION_CONVENTION, Machine, Module, Output, SpirSpace, Type, Value},
    passes::subnormals,
};

/// The vector registers that a function need not save.
const MAX_WORDS: usize = 40;
const TRANSPOSED_LOAD: &str = "amdgcn.global.load.tr.";

/// All that decides the translation of a call.
#[derive(PartialEq, Eq, Hash)]
pub struct Fragment {
    callee: Value,
    signature: Type,
    /// For each argument, its value if the code is made for that.
    constants: Vec<Option<Value>>,
    architecture: Architecture,
    flushes: bool,
}

impl Fragment {
    pub fn of(call: Value) -> Result<Self> {
        let (callee, constraints) = (call.callee(), call.callee().assembly_constraints().unwrap_or_default());
        let architecture = amdgcn::architecture(call).context("its source must be compiled again")?;
        ensure!(!constraints.contains('*'), "an operand in memory is not supported");
        let is_instruction = callee.assembly_text().is_some() || callee.name().starts_with(TRANSPOSED_LOAD);
        ensure!(is_instruction || depends_on_operands(callee), "it concerns AMD's hardware");
        let constant = |(argument, constraint): (Value, String)| {
            argument.as_bits().filter(|_| !constraint.ends_with('v')).map(|_| argument)
        };
        let constants = call.arguments().into_iter().zip(input_constraints(callee)).map(constant).collect();
        let flushes = call.has_string_attribute(subnormals::FLUSHES);
        Ok(Self { callee, signature: call.called_type(), constants, architecture, flushes })
    }

    /// Adds a function with the signature of the call.
    pub fn translate(&self, module: &Module) -> Result<Value> {
        let processor = self.architecture.processor();
        let target = Target::of(&processor, self.architecture.warp_size)?;
        // LLVM leaves a value that may differ between lanes in a vector register, whatever its constraint. Assembly
        // that cannot take it there compiles for AMD only if it is the same in all lanes.
        let object = self.compile(&target, false).or_else(|_| self.compile(&target, true))?;
        let instructions = decode::straight_line(&target, text_section(&object)?)?;
        let function = module.add_function("", self.signature).make_internal().set_convention(FUNCTION_CONVENTION);
        let builder = Builder::at_end(function.with_attributes(&["alwaysinline", "convergent"]).append_block(""));
        let variables = function.parameters().into_iter().zip(&self.constants).filter(|pair| pair.1.is_none());
        let inputs: Vec<_> = variables.flat_map(|(parameter, _)| to_words(&builder, parameter)).collect();
        let (result, flushes) = (self.signature.result(), self.flushes);
        let outputs = emit::fragment(&builder, &target, flushes, &instructions, &inputs, word_count(result)?)?;
        builder.ret((!result.is_void()).then(|| from_words(&builder, result, &mut outputs.into_iter())));
        emit::finish_fragment(function).map(|()| function)
    }

    /// An ELF object with the one function.
    fn compile(&self, &Target { processor, wave_size, .. }: &Target, has_uniform_scalars: bool) -> Result<Vec<u8>> {
        let (machine, module) = (Machine::new(ir::Target::Amd { processor, wave_size })?, Module::new(""));
        machine.adopt(&module);
        let parameters = self.signature.parameters().into_iter().zip(&self.constants);
        let variables = parameters.clone().filter(|pair| pair.1.is_none());
        let inputs = variables.map(|(ty, _)| word_count(ty)).sum::<Result<usize>>()?;
        let outputs = word_count(self.signature.result())?;
        ensure!(inputs.max(outputs) <= MAX_WORDS, "its operands take more than {MAX_WORDS} registers");
        let result = Type::structure(&vec![Type::i32(); outputs], false);
        let function = module.add_function("fragment", Type::function(result, &[], false));
        let builder = Builder::at_end(function.with_attributes(&["convergent", "nounwind"]).append_block(""));
        let mut words = first_registers(&builder, inputs).into_iter();
        let argument = |((ty, constant), constraint): ((Type, &Option<_>), String)| {
            // LLVM cannot put these in a vector register at all.
            let is_fixed = ["=s", "=r", "{s", "={s", "{vcc", "{m0"].iter().any(|start| constraint.starts_with(start));
            let is_uniform = is_fixed || has_uniform_scalars && constraint == "s";
            let read = |word| if is_uniform { builder.apply("llvm.amdgcn.readfirstlane", &[word]) } else { word };
            constant.unwrap_or_else(|| from_words(&builder, ty, &mut words.by_ref().map(read)))
        };
        let arguments: Vec<_> = parameters.zip(input_constraints(self.callee)).map(argument).collect();
        let callee = match self.callee.assembly_text() {
            Some(_) => self.callee,
            None => module.add_function(&format!("llvm.{}", self.callee.name()), self.signature),
        };
        let call = builder.call_pointer(self.signature, callee, &arguments).with_attributes(&["convergent"]);
        builder.ret(Some(builder.compose(result, &to_words(&builder, call))));
        module.verify()?;
        machine.emit(&module, Output::Object)
    }
}

/// What v0, v1 and so on hold. As parameters, those from v31 on would be on the stack.
fn first_registers(builder: &Builder, count: usize) -> Vec<Value> {
    let constraints: Vec<_> = (0..count).map(|number| format!("={{v{number}}}")).collect();
    let read = |ty| builder.assembly("", &constraints.join(","), ty, &[]);
    match count {
        0 => Vec::new(),
        1 => vec![read(Type::i32())],
        _ => to_words(builder, read(Type::structure(&vec![Type::i32(); count], false))),
    }
}

/// The constraint of each argument, such as `v`. A tied one has its output's, such as `=v`, and an intrinsic's have none.
fn input_constraints(callee: Value) -> impl Iterator<Item = String> {
    let text = callee.assembly_constraints().unwrap_or_default();
    let all: Vec<_> = text.split(',').collect();
    let untie = |input: &&str| input.parse().map_or(*input, |at: usize| all[at]).replace('&', "");
    let inputs: Vec<_> = all.iter().filter(|constraint| !constraint.starts_with(['=', '~'])).map(untie).collect();
    inputs.into_iter().chain(std::iter::repeat(String::new()))
}

/// Whether an intrinsic is a hint or a function of its operands. The others read memory or the registers of a launch.
fn depends_on_operands(intrinsic: Value) -> bool {
    let signature = intrinsic.value_type();
    let is_pure = intrinsic.attribute_number(AttributeSite::Function, "memory") == Some(0);
    let has_pointer = signature.parameters().into_iter().chain([signature.result()]).any(Type::is_pointer);
    !has_pointer && (signature.result().is_void() || is_pure && !signature.parameters().is_empty())
}

/// 0 for a type that registers do not hold as one number.
fn bits_on_amd(ty: Type) -> u32 {
    match ty.is_pointer().then(|| ty.spir_space()) {
        Some(SpirSpace::GENERIC | SpirSpace::GLOBAL) => 64,
        Some(SpirSpace::SHARED) => 32,
        _ => ty.bits(),
    }
}

fn word_count(ty: Type) -> Result<usize> {
    match ty {
        _ if ty.is_void() => Ok(0),
        _ if ty.is_aggregate() => ty.members().into_iter().map(word_count).sum(),
        _ if bits_on_amd(ty) != 0 => Ok(bits_on_amd(ty).div_ceil(32) as usize),
        _ => bail!("an operand of the type {ty} is not supported"),
    }
}

fn to_words(builder: &Builder, value: Value) -> Vec<Value> {
    let ty = value.ty();
    let bits = match ty {
        _ if ty.is_void() => return Vec::new(),
        _ if ty.is_aggregate() => {
            return (0..ty.member_count())
                .flat_map(|at| to_words(builder, builder.extract(value, at as u32)))
                .collect();
        }
        _ if ty == Type::pointer(SpirSpace::SHARED) => return vec![builder.ptr_to_int(value, Type::i32())],
        _ if ty.is_pointer() => builder.ptr_to_int(value, Type::int(bits_on_amd(ty))),
        _ => builder.bitcast(value, Type::int(ty.bits())),
    };
    let count = bits.ty().bits().div_ceil(32);
    let words = builder.bitcast(builder.resize(bits, Type::int(32 * count), false), Type::i32().vector(count));
    (0..count).map(|index| builder.extract(words, index)).collect()
}

fn from_words(builder: &Builder, ty: Type, words: &mut impl Iterator<Item = Value>) -> Value {
    if ty.is_aggregate() {
        let members: Vec<_> = ty.members().into_iter().map(|member| from_words(builder, member, words)).collect();
        return builder.compose(ty, &members);
    }
    let bits = bits_on_amd(ty);
    let count = bits.div_ceil(32);
    let vector = builder.compose(Type::i32().vector(count), &words.take(count as usize).collect::<Vec<_>>());
    let value = builder.resize(builder.bitcast(vector, Type::int(32 * count)), Type::int(bits), false);
    if ty.is_pointer() { builder.int_to_ptr(value, ty) } else { builder.bitcast(value, ty) }
}
