//! Places the compiler drivers, `libhiprtc`, the headers and the CMake files in the prefix, where ROCm has them.

use anyhow::{Context, Result};
use xshell::cmd;

use crate::{dist, headers, project::Project};

/// The compiler takes any architecture's name. This one has warps of 32, as our devices do.
const AGENT_ENUMERATOR: &str =
    "#!/bin/sh\n# Build systems ask this for an architecture to compile for.\necho \"${HIPZE_ARCH:-gfx1030}\"\n";
const PREPROCESSOR: &str = "#!/bin/sh\nexec \"$(dirname \"$0\")/clang\" --driver-mode=cpp \"$@\"\n";

pub fn install(project: &Project) -> Result<()> {
    let at = |path: &str| project.dist.join(path);
    headers::install(project)?;
    dist::mirror(&project.root.join("cmake"), &at("lib/cmake"))?;
    for program in ["hipcc", "hipconfig"] {
        dist::copy(&project.built(program), &at("bin").join(program))?;
    }
    dist::copy(&project.built("libhipze_rtc.so"), &at("lib/libhiprtc.so.6"))?;
    for name in ["libhiprtc.so", "libhiprtc.so.5", "libhiprtc.so.7"] {
        dist::link("libhiprtc.so.6", &at("lib").join(name))?;
    }
    // Clang runs the programs of these names on device code.
    for name in ["llvm-link", "llvm-spirv"] {
        dist::link("hipze-compile", &at("lib/hipze").join(name))?;
    }
    // CMake refuses a HIP compiler that is called hipcc. In `bin`, `clang++` would hide the user's own.
    for name in ["clang", "clang++", "amdclang", "amdclang++"] {
        dist::link("../../bin/hipcc", &at("llvm/bin").join(name))?;
    }
    dist::link("hipcc", &at("bin/amdclang++"))?;
    dist::write(&at("llvm/bin/clang-cpp"), PREPROCESSOR.as_bytes(), 0o755)?;
    dist::write(&at("bin/rocm_agent_enumerator"), AGENT_ENUMERATOR.as_bytes(), 0o755)?;

    // Clang and build scripts know a ROCm prefix by these files.
    let hipconfig = at("bin/hipconfig");
    let version = cmd!(project.sh, "{hipconfig} --version").quiet().read()?;
    let numbers = version.split('-').next().context("hipconfig names a version")?;
    let lines = ["MAJOR", "MINOR", "PATCH"].iter().zip(numbers.split('.'));
    let fields: String = lines.map(|(name, number)| format!("HIP_VERSION_{name}={number}\n")).collect();
    dist::write(&at("share/hip/version"), fields.as_bytes(), 0o644)?;
    dist::write(&at(".info/version"), format!("{version}\n").as_bytes(), 0o644)
}
