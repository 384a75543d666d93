//! Checks the repository's Python sources with ruff and mypy.

use anyhow::Result;
use xshell::cmd;

use crate::{packages, project::Project};

const TOOLS: [&str; 3] = ["ruff==0.17.8", "mypy==2.5.0", "numpy==2.2.6"];

pub fn check(project: &Project) -> Result<()> {
    packages::ensure(project, &[("python3-pip", "pip3")])?;
    let (sh, tools) = (&project.sh, project.target.join(format!("python/{}", TOOLS.join("-"))));
    if !tools.exists() {
        cmd!(sh, "pip3 install --quiet --root-user-action=ignore --target {tools} {TOOLS...}").run()?;
    }
    let (_inside, _path) = (sh.push_dir(project.root.join("xtask")), sh.push_env("PYTHONPATH", &tools));
    cmd!(sh, "{tools}/bin/ruff check --no-cache --line-length=120").run()?;
    cmd!(sh, "{tools}/bin/ruff format --check --no-cache --line-length=120").run()?;
    Ok(cmd!(sh, "python3 -m mypy --strict --ignore-missing-imports --cache-dir=/dev/null .").run()?)
}
