//! Keeps the source line of each access to memory, for the checks of the CPU device.
//!
//! Passes move code between functions without mending its debug information, so that must go before the verifier runs.

use anyhow::Result;

use super::{Unit, walk};

pub fn run(unit: &mut Unit) -> Result<()> {
    for access in unit.instructions().into_iter().filter(|&instruction| walk::address(instruction).is_some()) {
        access.own_line().inspect(|line| access.keep_line(line));
    }
    unit.module.strip_debug_info();
    Ok(())
}
