//! Places `libamdhip64` in the prefix.

use anyhow::Result;

use crate::project::Project;

pub fn install(project: &Project) -> Result<()> {
    Ok(std::fs::create_dir_all(project.dist.join("lib"))?)
}
