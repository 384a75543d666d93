//! The work that the runtime and the bundled driver ask for on a cache miss.

use anyhow::Result;
use hipze_code_object::{amd::ELF_MAGIC, compiler::Job};

use crate::{
    back::{cpu, ptx},
    front::{amd, spirv},
    split,
};

pub fn run(job: &Job, input: &[u8]) -> Result<Vec<u8>> {
    match job {
        Job::Lower { kernel, rows } if input.starts_with(ELF_MAGIC) => amd::translate(input, kernel, *rows),
        Job::Lower { kernel, rows } => {
            Ok(split::kernel(spirv::parse(input)?, kernel, *rows)?.iter().flat_map(|word| word.to_le_bytes()).collect())
        }
        Job::Cpu { kernel, sub_group_size, shape } => {
            cpu::compile(input, kernel, cpu::Lanes { width: *sub_group_size, shape: *shape })
        }
        Job::Ptx { sm } => ptx::compile(input, *sm),
    }
}
