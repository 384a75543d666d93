//! The work that the runtime and the bundled driver ask for on a cache miss.

use anyhow::Result;
use hipze_code_object::{amd::ELF_MAGIC, cpu_abi::Processor};
use hipze_compiler_client::compiler::Job;

use crate::{
    adapt,
    back::{cpu, ptx},
    front::{amd, portable, spirv},
    ir::Target,
    split, tile,
};

pub fn run(job: &Job, input: &[u8]) -> Result<Vec<u8>> {
    match job {
        Job::Lower { kernel, variant } if input.starts_with(ELF_MAGIC) => amd::translate(input, kernel, *variant),
        Job::Lower { kernel, variant } => split::kernel(input, kernel, *variant).map(bytes_of),
        Job::Adapt => adapt::kernel(spirv::parse(input)?).map(bytes_of),
        Job::UseXmx => adapt::use_xmx(spirv::parse(input)?).map(bytes_of),
        Job::MatrixCheck => tile::known_answer::kernel().map(bytes_of),
        Job::Cpu { kernel, sub_group_size, shape, checks, processor } => {
            let target = if *processor == Processor::here() { Target::Host } else { Target::X86(processor.level) };
            let lanes = cpu::Lanes {
                width: *sub_group_size,
                shape: *shape,
                register_bits: processor.register_bits(),
                has_mask_registers: processor.has_mask_registers(),
                has_half_arithmetic: processor.has_half_arithmetic(),
            };
            cpu::compile(input, kernel, lanes, target, *checks)
        }
        Job::Import => portable::import(input),
        Job::Ptx { sm, long_axis } => ptx::compile(input, *sm, *long_axis),
    }
}

fn bytes_of(words: Vec<u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}
