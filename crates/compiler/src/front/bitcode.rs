//! Clang's bitcode. Clang runs programs named `llvm-link` and `llvm-spirv` on device code, and this is both.
//! hipRTC runs it too.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use hipze_code_object::{archive, convention::WARP_SIZE};

use super::{amdgcn, released};
use crate::{
    back,
    ir::Module,
    passes::{self, walk},
};

const LINKER: &str = "llvm-link";
pub const PROGRAM_NAMES: [&str; 2] = [LINKER, "llvm-spirv"];

/// hipRTC adds a variable of this name and a number for each name expression. It holds the address of what is named.
const NAME_MARKER: &str = "__hipze_name_";

/// Compiles a module to its sealed, device-independent form.
pub fn compile(module: Module) -> Result<Vec<u8>> {
    let unit = passes::reduce(module)?;
    let words = back::spirv::write(&unit.module, &unit.manifest)?;
    Ok(hipze_code_object::module::seal(&words, &unit.manifest))
}

/// Takes `[--list-names] INPUT... -o OUTPUT`. Clang's other options are for the Khronos translator.
pub fn main(program: &str, mut arguments: impl Iterator<Item = OsString>) -> Result<()> {
    let (mut inputs, mut output, mut lists_names) = (Vec::new(), None, false);
    while let Some(argument) = arguments.next() {
        match argument.as_encoded_bytes() {
            b"-o" => output = arguments.next().map(PathBuf::from),
            b"--list-names" => lists_names = true,
            [b'-', b'-', ..] => {}
            _ => inputs.push(PathBuf::from(argument)),
        }
    }
    let output = output.with_context(|| format!("usage: {program} INPUT... -o OUTPUT"))?;
    let mut link = Link::default();
    for input in inputs {
        link.add(&input).with_context(|| format!("error: {}", input.display()))?;
    }
    let Link { joined, names, has_amdgcn, has_spirv, .. } = link;
    joined.iter().filter(|_| has_amdgcn && has_spirv).for_each(released::adapt_calls);
    let result = match joined {
        // A link with -fgpu-rdc need not have any device code.
        _ if program == LINKER => joined.unwrap_or_else(|| Module::new("")).bitcode(),
        _ if lists_names => names.into_bytes(),
        Some(module) => compile(module)?,
        None => bail!("error: there is no input"),
    };
    std::fs::write(&output, result).with_context(|| format!("cannot write {}", output.display()))
}

#[derive(Default)]
struct Link {
    joined: Option<Module>,
    names: String,
    has_amdgcn: bool,
    /// Release 0.1 had clang make such bitcode, and a link makes it too.
    has_spirv: bool,
    warp_size: Option<u32>,
}

impl Link {
    fn add(&mut self, input: &Path) -> Result<()> {
        let file = std::fs::read(input)?;
        // Clang passes an empty file for each object that has no device code.
        for member in archive::members(&file).context("the archive is damaged")?.into_iter().filter(|it| !it.is_empty())
        {
            let mut module = Module::parse(member)?;
            match module.triple().as_str() {
                amdgcn::TRIPLE => (module, self.has_amdgcn) = (amdgcn::convert(module)?, true),
                "" | "spirv64" | "spirv64-unknown-unknown" => self.has_spirv = true,
                triple => bail!("its device code is for {triple}; rebuild it with hipze's hipcc"),
            }
            self.check_warp_size(&module)?;
            self.names += &take_names(&module);
            match &self.joined {
                Some(first) => first.link(module)?,
                None => self.joined = Some(module),
            }
        }
        Ok(())
    }

    /// Clang defines the `__cxa_` functions in each file, also in one without device code.
    fn check_warp_size(&mut self, module: &Module) -> Result<()> {
        let own = module.definitions().into_iter().filter(|function| !function.name().starts_with("__cxa_"));
        for size in own.map(|function| amdgcn::architecture(function).map_or(WARP_SIZE, |it| it.warp_size)) {
            let first = *self.warp_size.get_or_insert(size);
            ensure!(
                size == first,
                "its device code has warps of {size}, and an earlier file's of {first}; \
                 compile all with the same --offload-arch"
            );
        }
        Ok(())
    }
}

/// Removes hipRTC's markers, and gives the symbols that they name, one a line.
fn take_names(module: &Module) -> String {
    let markers = (0..).map_while(|index| module.global(&format!("{NAME_MARKER}{index}")));
    let name = |marker: crate::ir::Value| {
        let symbol = marker.initializer().map(walk::base);
        marker.erase();
        if let Some(variable) = symbol.filter(|symbol| symbol.is_global_variable()) {
            variable.set_externally_initialized();
        }
        format!("{}\n", symbol.map(|symbol| symbol.name()).unwrap_or_default())
    };
    markers.map(name).collect()
}
