//! The work that the runtime and the bundled driver ask for on a cache miss.

use anyhow::Result;
use hipze_code_object::compiler::Job;

use crate::{
    back::{cpu, ptx},
    front::spirv,
    split,
};

pub fn run(job: &Job, input: &[u8]) -> Result<Vec<u8>> {
    match job {
        Job::Lower { kernel, rows } => split::kernel(spirv::parse(input)?, kernel, *rows),
        Job::Cpu { kernel, sub_group_size, shape } => {
            cpu::compile(input, kernel, cpu::Lanes { width: *sub_group_size, shape: *shape })
        }
        Job::Ptx { sm } => ptx::compile(input, *sm),
    }
}
