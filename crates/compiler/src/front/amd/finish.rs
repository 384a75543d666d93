//! Settles what could not be known while instructions were translated one by one: which masks and results are
//! needed, and which memory an address means.

use anyhow::{Result, bail};

use super::{active, alignment, branches, hostcall, order, waiting, wave::Wave};
use crate::{
    dump,
    ir::{AttributeSite, Builder, Module, SpirSpace, Type, Value},
    passes,
    primitive::Primitive,
};

const SIMPLIFY: &str = "function(sroa,early-cse,adce,instcombine<no-verify-fixpoint>,simplifycfg,adce)";

/// The high half of the addresses of a memory that is not global. No allocation lies there.
#[derive(Clone, Copy)]
pub enum Aperture {
    Shared = 1 << 16,
    Scratch = 2 << 16,
    Arguments = 3 << 16,
    Hostcall = 4 << 16,
    /// It has no memory: an access ends the kernel.
    PrintfBuffer = 5 << 16,
}

pub struct Memories {
    pub shared: Value,
    pub scratch: Value,
    /// Each lane's copy of the dispatch packet and the arguments, which becomes plain values if it can.
    pub arguments: Value,
}

/// A function that stands in for something until the end. All but the last two vanish if nothing uses their result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placeholder {
    /// As the primitives, for calls that all lanes make.
    Ballot,
    Shuffle,
    /// Whether any lane has this bit of EXEC.
    Any,
    /// Takes EXEC's bit and a value, which only matters where that is set.
    WhereActive,
    /// Take the halves of an address, and an offset. A flat address may be in any memory.
    Global,
    Flat,
    /// The high halves of these apertures, which show by their uses whether such an address is still around.
    Arguments,
    Hostcall,
    /// Takes the index of its message.
    Unknown,
    Sleep,
    /// Stands in front of an access to memory, and takes its `Accesses`.
    Access,
}

impl Placeholder {
    fn name(self) -> String {
        format!("amd.{self:?}")
    }

    pub fn call(self, builder: &Builder, arguments: &[Value]) -> Value {
        let result = match self {
            Self::Global | Self::Flat => Type::pointer(SpirSpace::GENERIC),
            Self::Sleep | Self::Access => Type::void(),
            Self::Any => Type::bool(),
            _ => Type::i32(),
        };
        let call = builder.call_named(&self.name(), result, arguments);
        let has_effects = result.is_void();
        let is_collective = has_effects || matches!(self, Self::Ballot | Self::Shuffle | Self::Any);
        let function = call.callee().with_attributes(&[
            "nounwind",
            "willreturn",
            if is_collective { "convergent" } else { "speculatable" },
        ]);
        if !has_effects {
            function.add_attribute(AttributeSite::Function, "memory", 0);
        }
        call
    }

    pub fn calls(self, module: &Module) -> Vec<Value> {
        module.calls_of(&self.name())
    }

    pub fn is(self, value: Value) -> bool {
        value.called_function().is_some_and(|callee| callee.name() == self.name())
    }
}

impl Wave<'_> {
    pub fn finish(self) -> Result<()> {
        let (module, kernel, is_exact) = (self.module, self.builder.block().function(), self.is_exact);
        // Keeps these through the simplifications, which may replace or drop what seems unused.
        let anchor = |memory| {
            Builder::before(kernel.entry().terminator().expect("it is complete")).call_named(
                "amd.anchor",
                Type::void(),
                &[memory],
            )
        };
        let anchors = [self.memories.scratch, self.memories.arguments].map(anchor);
        module.verify()?;
        passes::library::link(module)?;
        passes::primitives::describe_all(module);
        for function in module.definitions().into_iter().filter(|&function| function != kernel) {
            function.with_attributes(&["alwaysinline"]);
        }
        module.run_passes("function(mem2reg,adce),always-inline,function(sroa,early-cse,adce)", None)?;
        if is_exact {
            order::keep_all(kernel);
        } else {
            fold_votes(module)?;
            dump::after("votes", module)?;
            order::keep_needed(kernel, &branches::take_per_lane(kernel));
            active::simplify(module, kernel);
        }
        Placeholder::WhereActive.calls(module).into_iter().for_each(|read| read.replace(read.operand(1)));
        module.run_passes(SIMPLIFY, None)?;
        active::forward_spilled_lanes(module);
        if !is_exact {
            active::drop_overwritten(kernel);
        }
        module.run_passes(SIMPLIFY, None)?;

        let [scratch, arguments] = anchors.map(|anchor| anchor.operand(0));
        // The stores of the arguments keep their memory for now.
        anchors[1].erase();
        let shared =
            module.global("lds").unwrap_or_else(|| module.add_global("lds", Type::i8().array(0), SpirSpace::SHARED));
        resolve_arguments(module, arguments);
        waiting::mark(kernel, self.has_one_unit);
        waiting::refresh(kernel);
        if !is_exact {
            module.run_passes("function(early-cse<memssa>)", None)?;
        }
        anchors[0].erase();
        let is_around = |placeholder: Placeholder| placeholder.calls(module).into_iter().any(Value::is_used);
        let mut private = Vec::new();
        if is_around(Placeholder::Arguments) {
            private.push((Aperture::Arguments, arguments));
        }
        let hostcall = hostcall::is_used(module).then(|| self.start_hostcall(kernel)).transpose()?;
        private.extend(hostcall.map(|memory| (Aperture::Hostcall, memory)));
        self.replace_sleeps(kernel, hostcall)?;
        for call in Placeholder::Global.calls(module) {
            resolve(call, &private);
        }
        for call in Placeholder::Flat.calls(module) {
            resolve(call, &[&private[..], &[(Aperture::Shared, shared), (Aperture::Scratch, scratch)]].concat());
        }
        for (placeholder, aperture) in
            [(Placeholder::Arguments, Aperture::Arguments), (Placeholder::Hostcall, Aperture::Hostcall)]
        {
            placeholder.calls(module).into_iter().for_each(|call| call.replace(Value::i32(aperture as u32)));
        }
        module.run_passes(SIMPLIFY, None)?;
        waiting::mark(kernel, self.has_one_unit);
        hostcall::refuse_buffered_printf(kernel);
        if let Some(unknown) = Placeholder::Unknown.calls(module).first() {
            bail!("{}", self.refusals[unknown.operand(0).as_u64().unwrap_or(0) as usize]);
        }
        for any in Placeholder::Any.calls(module) {
            let builder = Builder::before(any);
            any.replace(builder.is_not_zero(Placeholder::Ballot.call(&builder, &any.arguments())));
        }
        for (placeholder, primitive) in
            [(Placeholder::Ballot, Primitive::Ballot), (Placeholder::Shuffle, Primitive::Shuffle)]
        {
            placeholder
                .calls(module)
                .into_iter()
                .for_each(|call| call.replace(primitive.call(&Builder::before(call), &call.arguments())));
        }
        if !is_exact {
            // Behind a branch on its own bit, a lane knows that bit.
            module.run_passes(&format!("function(correlated-propagation,gvn),{SIMPLIFY}"), None)?;
        }
        alignment::infer(kernel, module.layout());
        module.run_passes("globaldce", None)
    }
}

/// While all lanes run together, a vote on a constant is one.
fn fold_votes(module: &Module) -> Result<()> {
    module.run_passes("function(sccp,instsimplify)", None)?;
    for vote in [Placeholder::Ballot, Placeholder::Any].iter().flat_map(|kind| kind.calls(module)) {
        if let Some(all) = vote.operand(0).as_i64() {
            vote.replace(vote.ty().const_int(all as u64));
        }
    }
    module.run_passes("function(early-cse,adce)", None)
}

pub fn generic(builder: &Builder, pointer: Value) -> Value {
    builder.address_space_cast(pointer, Type::pointer(SpirSpace::GENERIC))
}

/// The place that an address has in a memory of its own.
fn inside(builder: &Builder, memory: Value, address: Value) -> Value {
    let offset = builder.add(address.operand(0), builder.trunc(address.operand(2), Type::i32()));
    generic(builder, builder.offset(memory, builder.zext(offset, Type::i64())))
}

/// Points the accesses that are plainly to the arguments at their copy.
fn resolve_arguments(module: &Module, arguments: Value) {
    for call in [Placeholder::Global, Placeholder::Flat].iter().flat_map(|kind| kind.calls(module)) {
        if Placeholder::Arguments.is(call.operand(1)) {
            call.replace(inside(&Builder::before(call), arguments, call));
        }
    }
}

/// Makes an address a pointer into one of these memories, or else into global memory.
fn resolve(call: Value, memories: &[(Aperture, Value)]) {
    let (builder, high) = (Builder::before(call), call.operand(1));
    let wide = |half| builder.zext(half, Type::i64());
    let base = builder.or(builder.shl(wide(high), Value::i64(32)), wide(call.operand(0)));
    let global =
        generic(&builder, builder.offset(builder.int_to_ptr(base, Type::pointer(SpirSpace::GLOBAL)), call.operand(2)));
    let is_in = |aperture: Aperture| builder.eq(high, Value::i32(aperture as u32));
    let pointer = memories.iter().fold(global, |other, &(aperture, memory)| {
        builder.select(is_in(aperture), inside(&builder, memory, call), other)
    });
    if memories.iter().any(|(aperture, _)| matches!(aperture, Aperture::Hostcall)) {
        let is_private = is_in(Aperture::Hostcall);
        call.users().into_iter().for_each(|user| hostcall::unless_private(user, is_private));
    }
    call.replace(pointer);
}
