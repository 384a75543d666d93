//! The kernels of built programs, as the SPIR-V that the runtime would give a driver.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use hipze_code_object::CodeObject;
use hipze_code_object::manifest::{self, Uses};
use hipze_code_object::variant::Variant;
use hipze_compiler_client::cache;
use hipze_compiler_client::compiler::Job;
use hipze_compiler_client::image;
use object::{Object, ObjectSection};
use xshell::cmd;

use crate::{cmake, project::Project};

pub struct Kernel {
    pub name: String,
    pub program: PathBuf,
    /// The file of its SPIR-V, named after the contents.
    pub spirv: PathBuf,
    pub uses: Uses,
}

impl std::fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "kernel {} of {}", self.name, self.program.display())
    }
}

/// Each distinct kernel of the samples and the unit suite.
pub fn of_suite(project: &Project) -> Result<Vec<Kernel>> {
    let folders = &[cmake::build(project, "samples")?, cmake::build(project, "hip_tests")?];
    let found = cmd!(project.sh, "find {folders...} -name CMakeFiles -prune -o -type f -executable -print").read()?;
    let mut programs: Vec<PathBuf> = found.lines().map(PathBuf::from).collect();
    // These exist to be refused, or are left over from tests of build systems.
    let left_out =
        ["amd/amd.too_old", "amd/amd.untranslatable", "amd/amd.portable.invalid", "amd/amd.gfx1201.refused", "build"]
            .map(|name| folders[1].join(name));
    programs.retain(|program| !left_out.iter().any(|path| program.starts_with(path)));
    // A kernel that several programs share counts as the first one's.
    programs.sort_by_key(|program| (!program.starts_with(&folders[0]), program.clone()));
    of_programs(project, &programs, |_| Variant::GENERAL)
}

pub fn of_programs(
    project: &Project,
    programs: &[PathBuf],
    variant: fn(&manifest::Kernel) -> Variant,
) -> Result<Vec<Kernel>> {
    let (compiler, folder) = (compiler(project), project.target.join("kernels").join(stamp(project)?));
    if !folder.exists() {
        project.sh.remove_path(project.target.join("kernels"))?;
    }
    let folder = project.sh.create_dir(folder)?;
    // Opening `amdgcnspirv` runs the compiler, which is looked for in the folders above this program.
    let beside = project.target.join(hipze_system::install::COMPILER);
    cmd!(project.sh, "ln -sf {compiler} {beside}").quiet().run()?;
    let mut wanted = Vec::new();
    for program in programs {
        for code in code_objects(program)?.into_iter().map(Arc::new) {
            let module = folder.join(name_of(code.bytes())).with_extension("module");
            fs::write(&module, code.bytes())?;
            let kernels = code.manifest().kernels.iter();
            wanted.extend(kernels.map(|kernel| (program, code.clone(), module.clone(), kernel.clone())));
        }
    }
    let mut kernels = in_parallel(&wanted, |(program, code, module, kernel)| {
        // The link saves a second part of the suite from lowering the kernel again.
        let job = Job::Lower { kernel: kernel.name.clone(), variant: variant(kernel) };
        let link = folder.join(name_of(format!("{module:?} {job:?}").as_bytes()));
        if !link.exists() {
            let bytes = compile(&compiler, &job, module).with_context(|| format!("in {}", program.display()))?;
            let spirv = folder.join(name_of(&bytes)).with_extension("spv");
            fs::write(&spirv, bytes)?;
            // Another thread may have had the same job.
            let _ = std::os::unix::fs::symlink(spirv, &link);
        }
        let (name, program) = (kernel.name.clone(), program.to_path_buf());
        Ok(Kernel { name, program, uses: code.uses(kernel, &fs::read(&link)?)?, spirv: fs::read_link(link)? })
    })?;
    let mut seen = HashSet::new();
    kernels.retain(|kernel| seen.insert(kernel.spirv.clone()));
    ensure!(!kernels.is_empty(), "the programs have no kernels");
    Ok(kernels)
}

/// The same kernels, as the runtime would give them to Intel's driver.
pub fn adapt(project: &Project, kernels: Vec<Kernel>) -> Result<Vec<Kernel>> {
    let compiler = compiler(project);
    in_parallel(&kernels, |kernel| {
        let spirv = kernel.spirv.with_extension("adapted.spv");
        fs::write(&spirv, compile(&compiler, &Job::Adapt, &kernel.spirv).with_context(|| kernel.to_string())?)?;
        Ok(Kernel { spirv, name: kernel.name.clone(), program: kernel.program.clone(), uses: kernel.uses })
    })
}

pub fn compiler(project: &Project) -> PathBuf {
    project.dist.join("lib/hipze/hipze-compile")
}

fn stamp(project: &Project) -> Result<String> {
    Ok(name_of(format!("{:?}", compiler(project).metadata()?.modified()?).as_bytes()))
}

fn name_of(contents: &[u8]) -> String {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(contents))
}

/// A program's bundles each start on a page of one section. Tests of damaged bundles keep theirs elsewhere.
fn code_objects(program: &Path) -> Result<Vec<CodeObject>> {
    let bytes = fs::read(program)?;
    let section = object::File::parse(&*bytes).ok().and_then(|elf| elf.section_by_name(".hip_fatbin")?.data().ok());
    let section = section.unwrap_or_default();
    let starts = (0..section.len()).step_by(4096).map(|offset| &section[offset..]);
    let bundles = starts.filter(|rest| rest.starts_with(b"__CLANG_OFFLOAD_BUNDLE__") || rest.starts_with(b"CCOB"));
    bundles.map(|bundle| image::open(bundle).with_context(|| format!("in {}", program.display()))).collect()
}

pub fn compile(compiler: &Path, job: &Job, input: &Path) -> Result<Vec<u8>> {
    let output =
        Command::new(compiler).args(["job", &serde_json::to_string(job)?]).stdin(File::open(input)?).output()?;
    cache::unframe(output.stdout)
        .with_context(|| format!("{job:?} failed: {}", String::from_utf8_lossy(&output.stderr)))
}

/// Runs `job` on all processors, and gives the results in order, or all the errors.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, job(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..std::thread::available_parallelism().map_or(1, usize::from)).map(|_| scope.spawn(work)).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("a job panicked")).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    let errors: Vec<String> =
        results.iter().filter_map(|(_, result)| Some(format!("{:#}", result.as_ref().err()?))).collect();
    ensure!(errors.is_empty(), "{} of {} failed:\n{}", errors.len(), items.len(), errors.join("\n"));
    results.into_iter().map(|(_, result)| result).collect()
}
