//! CuPy's wheel for ROCm 5, against NumPy and SciPy.

use anyhow::{Context, Result};
use xshell::cmd;

use super::{Row, root::Root};
use crate::{packages, project::Project};

/// The wheel needs the sonames of ROCm 5, whose packages conflict with those of 6.
pub const SUITE: &str = "trixie";
const VERSION: &str = "12.3.0";
/// The wheel has no build for the suite's own Python.
const PYTHON: &str = "3.11";
const PACKAGES: &[&str] =
    &["libhipblas0", "libhipfft-dev", "libhiprand1", "libhipsparse0", "librocsolver0", "librocthrust-dev"];

pub fn compare(project: &Project, root: &Root) -> Result<Row> {
    root.install(PACKAGES)?;
    let python = packages::conda(project, &format!("python={PYTHON}"))?;
    let (python, copy) =
        (python.context("CuPy's Python comes from conda-forge, and needs micromamba")?, root.work().join("python"));
    cmd!(root.sh, "cp --archive --update --no-target-directory {python} {copy}").run()?;
    root.install_wheels("cupy", PYTHON, &[&format!("cupy-rocm-5-0=={VERSION}"), "numpy<2", "scipy<1.14"])?;
    root.sh.write_file(root.work().join("compare_cupy.py"), include_str!("compare_cupy.py"))?;

    let mut command = root.on_hipze("env ROCM_HOME=/usr PYTHONPATH=cupy python/bin/python compare_cupy.py".split(' '));
    let (status, output, _) = root.run("cupy", &mut command)?;
    let count = |start| output.lines().filter(|line| line.starts_with(start)).count();
    let (agreed, total) = (count("agrees: "), count("agrees: ") + count("differs: "));
    let crash = if status.success() { "" } else { "; **then it crashed**" };
    Ok(Row {
        software: format!("CuPy {VERSION}, from the wheel `cupy-rocm-5-0`"),
        command: "`compare_cupy.py`, on Debian 13's libraries".into(),
        result: format!("{agreed} of {total} cases agree with NumPy and SciPy{crash}"),
        has_passed: status.success() && agreed == total,
    })
}
