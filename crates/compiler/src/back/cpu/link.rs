//! Links a kernel's object files into a shared object.

use std::{io::ErrorKind, path::Path, process::Command};

use anyhow::{Result, bail, ensure};
use hipze_system::install;

/// Code generation may call into these, for `fma` on an old processor or to convert a `half`.
const LIBRARIES: [&str; 3] = ["libm.so.6", "libgcc_s.so.1", "libc.so.6"];

/// Linkers want files. If the disk is full, or `TMPDIR` is gone, those in memory do.
pub fn shared_object(objects: &[Vec<u8>]) -> Result<Vec<u8>> {
    link_in(&std::env::temp_dir(), objects).or_else(|error| link_in(Path::new("/dev/shm"), objects).or(Err(error)))
}

fn link_in(parent: &Path, objects: &[Vec<u8>]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir_in(parent)?;
    let inputs: Vec<_> = (0..objects.len()).map(|index| folder.path().join(format!("{index}.o"))).collect();
    inputs.iter().zip(objects).try_for_each(|(input, object)| std::fs::write(input, object))?;
    let output = folder.path().join("kernel.so");
    // This process has them loaded, which tells where they are without any development files.
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let loaded =
        |name| maps.lines().filter_map(|line| line.split_whitespace().last()).find(|path| path.ends_with(name));
    let libraries: Vec<_> = LIBRARIES.into_iter().filter_map(loaded).collect();
    // Of the system's, GNU's is done before LLVM's has started.
    let on_path = ["ld.bfd", "ld.lld-22", "ld.lld", "ld"].map(Into::into);
    for linker in install::llvm_program("ld.lld").into_iter().chain(on_path) {
        let mut command = Command::new(linker);
        command.args(["-shared", "--eh-frame-hdr", "-z", "defs", "-z", "noexecstack", "--as-needed", "-o"]);
        match command.arg(&output).args(&inputs).args(&libraries).output() {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            result => {
                let result = result?;
                ensure!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
                return Ok(std::fs::read(output)?);
            }
        }
    }
    bail!("the CPU device needs a linker on PATH; install binutils")
}
