//! The one switch that shows the IR between passes: `HIPZE_DUMP=DIR`.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::{Context, Result};

use crate::ir::Module;

/// Marks the end of a pass. With the switch on, writes the IR to a numbered file and checks it.
pub fn after(pass: &str, module: &Module) -> Result<()> {
    static STEP: AtomicUsize = AtomicUsize::new(0);
    let Some(folder) = std::env::var_os("HIPZE_DUMP").map(PathBuf::from) else { return Ok(()) };
    let file = folder.join(format!("{}-{:02}-{pass}.ll", std::process::id(), STEP.fetch_add(1, Ordering::Relaxed)));
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::fs::write(&file, module.to_string()))
        .with_context(|| format!("HIPZE_DUMP: cannot write {}", file.display()))?;
    module.verify().with_context(|| format!("after {pass}"))
}
