//! Intel's matrix hardware, which a device may use once it has passed a known-answer kernel.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hipze_code_object::convention::WARP_SIZE;
use hipze_code_object::module::{MATRIX_CHECK_KERNEL, has_tiles};
use hipze_compiler_client::compiler;

use crate::device::Session;
use crate::error::{Error, Result, warn_user};
use crate::ze;

/// The kernel may share an engine with one that waits for the very launch that is being built. So the wait must end.
const PATIENCE: Duration = Duration::from_secs(3);

/// Builds a kernel, with its matrix products on the hardware for them where that works. If they are, it also gives the
/// changed SPIR-V.
pub(super) fn build(session: &Session, spirv: &[u8], name: &str) -> Result<(Arc<ze::Program>, Option<Vec<u8>>)> {
    let build = |spirv: &[u8]| ze::Program::build(&session.context, session.device.hardware, spirv, name);
    if session.device.hardware.has_xmx && has_tiles(spirv) && *session.xmx_is_right.get_or_init(|| check(session)) {
        match compiler::use_xmx(spirv).map_err(Error::from).and_then(|spirv| Ok((build(&spirv)?, Some(spirv)))) {
            Ok(built) => return Ok(built),
            Err(_) => warn_user(format_args!("kernel {name} is built again without matrix hardware")),
        }
    }
    Ok((build(spirv)?, None))
}

fn check(session: &Session) -> bool {
    let (name, outcome) = (&session.device.hardware.name, run_known_answers(session));
    let refuse = |why: &str| warn_user(format_args!("the matrix hardware of {name} is not used: its check {why}"));
    match outcome {
        Ok(true) => log::info!("the matrix hardware of {name} has passed its check"),
        Ok(false) => refuse("gave other sums"),
        Err(Error::NotReady) => refuse("did not end in time"),
        Err(error) => refuse(&format!("failed with {error:?}")),
    }
    outcome == Ok(true)
}

fn run_known_answers(session: &Session) -> Result<bool> {
    type Verdicts = [u32; WARP_SIZE as usize];
    let (context, hardware) = (&session.context, session.device.hardware);
    let spirv = compiler::use_xmx(&compiler::matrix_check()?)?;
    let mut kernel = ze::Kernel::new(&ze::Program::build(context, hardware, &spirv, MATRIX_CHECK_KERNEL)?)?;
    let memory = Arc::new(ze::Memory::host(context, hardware, size_of::<Verdicts>(), false)?);
    let verdicts = memory.address as *mut Verdicts;
    // SAFETY: the allocation is the host's, has this size, and no kernel has it yet.
    unsafe { verdicts.write(Verdicts::default()) };
    kernel.set_group([WARP_SIZE, 1, 1])?;
    kernel.set_block(&memory.address.to_le_bytes())?;
    let point = session.utility()?.submit(|queue| {
        queue.list().launch(&mut kernel, [1; 3], false)?;
        queue.defer_to_point(Arc::new((kernel, memory.clone())))
    })?;
    let start = Instant::now();
    while !point.has_passed() {
        if start.elapsed() > PATIENCE {
            return Err(Error::NotReady);
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    // SAFETY: the kernel has ended, and `memory` is still here.
    Ok(unsafe { verdicts.read_volatile() } == [1; WARP_SIZE as usize])
}
