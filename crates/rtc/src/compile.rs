//! Compiles a program, through the kernel cache.
//!
//! The key cannot cover the headers on disk, since only compiling shows which are read. So an entry lists what it
//! looked up, and if that has changed, the changes become part of a second key. Say `a.h` is edited after a first
//! compilation. The next finds the old entry, sees the new state of `a.h`, and compiles under the key with that state.
//! Later ones take the same two steps, and find the result.

use std::{
    ffi::{CStr, c_int},
    fmt::Write,
    fs, io,
    path::{Component, Path},
    process::Command,
    ptr::NonNull,
};

use hipze_compiler_client::{
    cache::{Cache, Key},
    compiler,
};
use hipze_system::install;
use serde::{Deserialize, Serialize};

use crate::{
    empty_arrays,
    lookups::{Log, Lookups},
    tools,
};

/// The variables that change what clang makes of its command line.
const VARIABLES: [&str; 5] =
    ["CPATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG", "SOURCE_DATE_EPOCH"];

#[derive(Default, Serialize)]
pub struct Source {
    pub name: String,
    pub text: Vec<u8>,
    pub headers: Vec<(String, Vec<u8>)>,
    pub expressions: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Compiled {
    /// A module, or bitcode if `relocatable`.
    #[serde(skip)]
    pub code: Vec<u8>,
    pub relocatable: bool,
    /// The symbol that each name expression stands for.
    pub names: Vec<String>,
    pub log: String,
    /// `None` if there is no way to check that the result is still valid.
    lookups: Option<Lookups>,
}

/// The error is the compiler's log.
pub fn compile(source: &Source, options: &[String]) -> io::Result<Compiled> {
    let options = &with_architecture(options);
    let request = serde_json::to_vec(&(
        source,
        options,
        install::prefix().map_err(io::Error::other)?.as_os_str(),
        VARIABLES.map(std::env::var_os),
        std::env::current_dir().ok().map(|folder| folder.display().to_string()),
    ))?;
    let (version, mut changes) = (compiler::version().map_err(io::Error::other)?, String::new());
    loop {
        let mut is_new = false;
        let entry = Cache::user().get_or_make(&Key::new(&[version, &request, changes.as_bytes()], "rtc"), || {
            is_new = true;
            let compiled = run_compilers(source, options)?;
            io::Result::Ok([serde_json::to_vec(&compiled)?, vec![0], compiled.code].concat())
        })?;
        let mut parts = entry.contents.splitn(2, |&byte| byte == 0);
        let mut compiled: Compiled = serde_json::from_slice(parts.next().unwrap_or_default())?;
        match compiled.lookups.as_ref().map(Lookups::change) {
            None if !is_new => return run_compilers(source, options),
            Some(Some(change)) if !is_new => changes.push_str(&change),
            _ => {
                compiled.code = parts.next().unwrap_or_default().to_vec();
                return Ok(compiled);
            }
        }
    }
}

/// Without a target, a program is compiled for the devices of this process, if it has loaded the runtime. So it is if its
/// targets have warps of 64 while those devices have warps of 32, since the runtime would refuse that code.
fn with_architecture(options: &[String]) -> Vec<String> {
    let targets: Vec<_> = for_hipcc(options).filter(|option| option.starts_with("--offload-arch")).collect();
    let has_narrow_warps = |target: &str| target.contains("gfx1") && !target.contains("wavefrontsize64+");
    let of_device = || {
        type Query = unsafe extern "C" fn(*mut u8, usize) -> c_int;
        let mut name = [0; 64];
        // The runtime may be in no global scope, as under Python, so it is found by its name.
        // SAFETY: this loads nothing, and the runtime is never unloaded. Its function has this signature, and a null
        // address is `None`.
        let query: Option<Query> = unsafe {
            let runtime =
                NonNull::new(libc::dlopen(c"libhipze_runtime.so".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD))?;
            std::mem::transmute(libc::dlsym(runtime.as_ptr(), c"hipze___hipzeGetTarget".as_ptr()))
        };
        // SAFETY: it writes at most so many bytes.
        (unsafe { query?(name.as_mut_ptr(), name.len()) } == 0).then_some(())?;
        let name = CStr::from_bytes_until_nul(&name).ok().filter(|name| !name.is_empty())?;
        Some(format!("--offload-arch={}", name.to_string_lossy()))
    };
    let Some(own) = of_device() else { return options.into() };
    // The name that devices report does not show `-mwavefrontsize64`.
    let is_own_name = |target: &String| own.strip_prefix(target.as_str()) == Some(":wavefrontsize64+");
    let added = match targets.iter().any(|target| has_narrow_warps(target)) {
        true => targets.iter().all(is_own_name).then(|| "-mwavefrontsize64".into()),
        false => (targets.is_empty() || has_narrow_warps(&own)).then_some(own),
    };
    added.into_iter().chain(options.iter().cloned()).collect()
}

/// Makes the bitcode of a source that has the device language without an `#include`.
fn front_end() -> io::Result<Command> {
    let mut clang = tools::hipcc()?;
    clang.args("--cuda-device-only --no-gpu-bundle-output -emit-llvm -c -D__HIPCC_RTC__".split(' '));
    clang.args(["-include", "hip/hip_runtime.h"]);
    Ok(clang)
}

/// All that precedes a program's source, as clang's `-include-pch` takes it.
pub fn precompile_header() -> io::Result<Vec<u8>> {
    let (work, mut clang) = (tempfile::tempdir()?, front_end()?);
    clang.args("-Xclang -emit-pch -x hip /dev/null".split(' '));
    tools::make(clang, &work.path().join("header"), &mut String::new())
}

fn run_compilers(source: &Source, options: &[String]) -> io::Result<Compiled> {
    let mut text = source.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&source.text).to_vec();
    loop {
        let result = compile_text(source, &text, options);
        match result.as_ref().err().and_then(|log| empty_arrays::nest(&text, &source.name, &log.to_string())) {
            Some(nested) => text = nested,
            None => return result,
        }
    }
}

/// `text` stands in for that of the source.
fn compile_text(source: &Source, text: &[u8], options: &[String]) -> io::Result<Compiled> {
    // With its real path, so that it is known by one name.
    let work = tempfile::tempdir_in(std::env::temp_dir().canonicalize()?)?;
    // Nest the folder so deeply that a header named `../../a.h` still lands inside `work`.
    let climbs = |name: &str| Path::new(name).components().filter(|part| *part == Component::ParentDir).count();
    let depth = source.headers.iter().map(|(name, _)| climbs(name)).max().unwrap_or(0);
    let folder = work.path().join(format!("{}source/", "up/".repeat(depth)));
    fs::create_dir_all(&folder)?;
    let mut remaps = Vec::new();
    for (index, (name, text)) in source.headers.iter().enumerate() {
        let is_absolute = name.starts_with('/');
        let file = if is_absolute { work.path().join(format!("header{index}")) } else { folder.join(name) };
        if is_absolute {
            remaps
                .extend(["-Xclang", "-remap-file", "-Xclang", &format!("{name};{}", file.display())].map(String::from));
        }
        fs::create_dir_all(file.parent().unwrap_or(&folder))?;
        fs::write(file, text)?;
    }
    let main = folder.join("hiprtc-main.hip");
    fs::write(&main, with_markers(source, text))?;

    let [bitcode_file, module_file, names_file] = ["bitcode", "module", "names"].map(|name| work.path().join(name));
    let relocatable = options.iter().any(|option| option == "-fgpu-rdc");
    let lookups = Log::new(work.path())?;
    let run_front_end = |mode: Option<&str>| {
        let (mut clang, mut log) = (front_end()?, String::new());
        clang.arg("-I").arg(&folder).args(mode).args(&remaps).args(for_hipcc(options)).args(["-x", "hip"]).arg(&main);
        lookups.attach(&mut clang);
        tools::make(clang, &bitcode_file, &mut log).map(|bitcode| (bitcode, log))
    };

    let tidy = |log: &str| log.replace(&*folder.to_string_lossy(), "");
    let failure = |error: io::Error| io::Error::other(tidy(&error.to_string()));
    // A source gets <stdint.h> and `__hip_bfloat16` from us, but some of `std`'s type traits from AMD, and may define what
    // it does not get. No one set of declarations suits both, so AMD's is tried second. The log is that of the better fit.
    let errors = |error: &io::Error| error.to_string().matches("error: ").count();
    let as_on_amd = |first: io::Error| {
        let better = |second| if errors(&second) < errors(&first) { second } else { first };
        run_front_end(Some("-DHIPZE_RTC_FREESTANDING")).map_err(better)
    };
    let (bitcode, mut log) = run_front_end(None).or_else(as_on_amd).map_err(failure)?;
    let mut lister = tools::device_compiler()?;
    lister.arg("--list-names").arg(&bitcode_file);
    let names = if source.expressions.is_empty() { Vec::new() } else { tools::make(lister, &names_file, &mut log)? };
    let mut finisher = tools::device_compiler()?;
    finisher.arg(&bitcode_file);
    let code = if relocatable { bitcode } else { tools::make(finisher, &module_file, &mut log).map_err(failure)? };

    let names = String::from_utf8_lossy(&names).lines().map(Into::into).collect();
    Ok(Compiled { code, relocatable, names, log: tidy(&log), lookups: lookups.read(&main) })
}

/// The source under its own name, followed by a variable for each name expression that holds its address.
fn with_markers(source: &Source, text: &[u8]) -> Vec<u8> {
    let start = format!("#line 1 \"{}\"\n", source.name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', " "));
    let mut end = String::from("\n\n#line 1 \"name expressions\"\n");
    for (index, expression) in source.expressions.iter().enumerate() {
        let entity = expression.trim().trim_start_matches('&');
        let _ =
            writeln!(end, "extern \"C\" __device__ const void* const __hipze_name_{index} = (const void*)&{entity};");
    }
    [start.as_bytes(), text, end.as_bytes()].concat()
}

/// Drops the options that only hipRTC has. They choose AMD's hardware, or keep AMD's temporary files.
fn for_hipcc(options: &[String]) -> impl Iterator<Item = String> {
    let kept = options.iter().filter(|option| !option.trim_start_matches('-').starts_with("save-temps"));
    kept.map(|option| option.replacen("--gpu-architecture", "--offload-arch", 1))
}
