//! A first look: compiles a few samples with `hipcc` and runs them.

use anyhow::Result;
use xshell::cmd;

use crate::{dist, project::Project};

pub fn run(project: &Project) -> Result<()> {
    dist::build(project)?;
    let (sh, hipcc, hipze) = (&project.sh, project.hipcc(), project.dist.join("bin/hipze"));
    let folder = sh.create_dir(project.target.join("demo"))?;
    cmd!(sh, "{hipze} info").run()?;
    let picture = folder.join("mandelbrot.png");
    for (sample, argument) in [("saxpy", None), ("matmul", None), ("mandelbrot", Some(&picture))] {
        let program = folder.join(sample);
        cmd!(sh, "{hipcc} -O2 samples/{sample}.hip -o {program}").run()?;
        cmd!(sh, "{program} {argument...}").run()?;
    }
    eprintln!("\nThe picture is {}.\nBuild your own program with {}.", picture.display(), hipcc.display());
    Ok(())
}
