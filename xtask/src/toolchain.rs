//! Places the compiler drivers, the headers and the CMake files in the prefix.

use anyhow::Result;

use crate::{dist, project::Project};

pub fn install(project: &Project) -> Result<()> {
    dist::mirror(&project.root.join("include"), &project.dist.join("include"))
}
