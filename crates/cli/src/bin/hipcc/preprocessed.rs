//! Compiles HIP that has been preprocessed, by `-E` or on the way under `-save-temps`.
//!
//! Each front end needs flags that only `-Wp` can give to it alone, and clang drops `-Wp` for such input. So
//! this adds them to clang's jobs, and runs those.

use std::{
    ffi::OsString,
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result};

use crate::{
    arguments::Request,
    command::{HOST_FRONT_END, device_front_end},
    jobs::{self, value_of},
};

pub fn is_involved(request: &Request) -> bool {
    let saves_temps = request.compiles_hip() && request.has("-save-temps* --save-temps*");
    (saves_temps || request.languages().any(|language| language == "hip-cpp-output")) && !request.has("-###")
}

/// Returns whether all jobs succeeded. `None` if the command line has a fault, which clang should report.
pub fn compile(request: &Request, clang: &Path, line: &[OsString]) -> Result<Option<bool>> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let Some(mut listing) = jobs::list(clang, line, folder.path()) else { return Ok(None) };
    io::stderr().write_all(&listing.warnings)?;
    for job in &mut listing.jobs {
        for (option, flags) in [("-triple", &*device_front_end(request)), ("-aux-triple", HOST_FRONT_END)] {
            if value_of(job, option).is_some_and(|triple| triple == "spirv64") {
                job.extend(flags.split(',').skip(1).map(OsString::from));
            }
        }
    }
    jobs::survive_interrupt();
    let succeeded = jobs::run_in_order(&listing.jobs)?;
    if !succeeded {
        jobs::remove_output(&mut listing.jobs);
    }
    Ok(Some(succeeded))
}
