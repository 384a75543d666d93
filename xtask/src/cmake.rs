//! Builds the CMake projects with our `hipcc`, as a user would.

use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

use crate::project::{Project, jobs};

/// Builds the project in the folder `name`, and gives the build folder.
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
    cmd!(sh, "cmake -S {name} -B {folder} -G Ninja -DCMAKE_CXX_COMPILER={hipcc}").ignore_stdout().run()?;
    cmd!(sh, "cmake --build {folder} --parallel {jobs}").run()?;
    Ok(folder)
}
