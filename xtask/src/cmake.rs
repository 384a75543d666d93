//! Builds the CMake projects with our `hipcc`, as a user would.

use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

use crate::{
    packages,
    project::{Project, jobs},
};

/// Whether to add what takes too long for every run, such as all samples and cases as AMD's compiler builds them.
pub fn is_thorough() -> bool {
    std::env::var_os("HIPZE_TEST_ALL").is_some()
}

/// Builds the project in the folder `name`, and returns the build folder.
pub fn build(project: &Project, name: &str) -> Result<PathBuf> {
    let (sh, hipcc, jobs) = (&project.sh, project.hipcc(), jobs());
    let folder = project.target.join("cmake").join(name);
    // CMake does not see a change behind the compiler driver.
    let stamp = folder.join("compiler-stamp");
    let parts = [hipcc.clone(), project.dist.join("lib/hipze/hipze-compile")];
    let times = format!("{:?}", parts.map(|part| part.metadata().and_then(|metadata| metadata.modified()).ok()));
    if sh.read_file(&stamp).ok().as_ref() != Some(&times) {
        sh.remove_path(&folder)?;
        sh.write_file(&stamp, &times)?;
    }
    let libraries = packages::conda(project, "rocm-device-libs=6")?.map(|prefix| prefix.join("lib/amdgcn/bitcode"));
    let (libraries, all) = (libraries.unwrap_or_default(), if is_thorough() { "ON" } else { "OFF" });
    cmd!(sh, "cmake -S {name} -B {folder} -G Ninja -DCMAKE_CXX_COMPILER={hipcc} --no-warn-unused-cli")
        .args([format!("-DAMD_DEVICE_LIBRARIES={}", libraries.display()), format!("-DHIPZE_TEST_ALL={all}")])
        .ignore_stdout()
        .run()?;
    cmd!(sh, "cmake --build {folder} --parallel {jobs}").run()?;
    Ok(folder)
}
