//! Writes clang's command line.

use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use crate::{
    arguments::{Item, Personality, Request},
    sonames,
};

/// Clang's driver plans for `spirv64`, where our compiler stands in for the tools. Its front ends are then told that the
/// device is an AMD GPU, so that source means what it does to AMD's compiler. `-Wp` is the one way to give such flags to
/// one side alone.
pub const HOST_FRONT_END: &str = "-Wp,-aux-triple,amdgcn-amd-amdhsa";

/// Clang hands over unoptimised code, since our compiler runs its own passes, with the lines for its errors. `printf`
/// stays one call.
const DEVICE_FRONT_END: &str =
    "-Wp,-triple,amdgcn-amd-amdhsa,-disable-llvm-passes,-debug-info-kind=line-tables-only,-fno-builtin-printf";

/// Instrumentation that exists only for the host, and the flag that turns it off for the device.
const HOST_ONLY: [(&str, &str); 6] = [
    ("-fcf-protection*", "-fcf-protection=none"),
    ("-fsanitize=*", "-fno-sanitize=all"),
    ("-fprofile-generate*", "-fno-profile-generate"),
    ("-fprofile-instr-generate*", "-fno-profile-instr-generate"),
    ("-fcoverage-mapping", "-fno-coverage-mapping"),
    ("-fstack-protector*", "-fno-stack-protector"),
];

#[derive(Default)]
struct Line(Vec<OsString>);

impl Line {
    fn add<const N: usize>(&mut self, words: [&dyn AsRef<OsStr>; N]) {
        self.0.extend(words.map(|word| word.as_ref().to_owned()));
    }

    /// Adds options of ours, so that clang does not warn if this run has no use for them.
    fn quietly(&mut self, add: impl FnOnce(&mut Self)) {
        self.add([&"--start-no-unused-arguments"]);
        add(self);
        self.add([&"--end-no-unused-arguments"]);
    }
}

pub fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    [option.as_ref(), value.as_ref()].into_iter().collect()
}

/// The `-Wp` option with all flags for the device's front end.
pub fn device_front_end(request: &Request) -> String {
    // Clang passes this mode on only for the targets that it knows to have one.
    let mode = if request.flushes_denormals { ",-fdenormal-fp-math-f32=preserve-sign" } else { "" };
    let bound = request.max_threads.as_ref().map(|threads| format!(",--gpu-max-threads-per-block={threads}"));
    let (architecture, bound) = (request.architecture(), bound.unwrap_or_default());
    let (processor, lanes) = (architecture.processor(), architecture.warp_size);
    format!("{DEVICE_FRONT_END},-target-cpu,{processor},-target-feature,+wavefrontsize{lanes}{mode}{bound}")
}

pub fn build(request: &Request, prefix: &Path, resource_dir: &Path) -> Vec<OsString> {
    let library_dir = prefix.join("lib");
    let offloads = request.compiles_hip() || request.links_device_code();
    let mut line = Line::default();
    if request.personality != Personality::Clang {
        line.add([&"--driver-mode=g++"]);
    }
    // Our folders come first, so that they win over an AMD installation that the command line names.
    line.quietly(|line| {
        line.add([&joined("--rocm-path=", prefix), &"-I", &prefix.join("include"), &"--system-header-prefix=hip/"]);
        line.add([&"-L", &library_dir]);
        if request.personality == Personality::Hipcc {
            line.add([&"-D__HIP_PLATFORM_AMD__=1"]);
            if request.compiles_hip() {
                line.add([&"-O3"]);
            }
        }
        if offloads {
            line.add([&"--offload=spirv64", &"--no-offload-new-driver", &"-nogpuinc", &"-nogpulib", &"-no-hip-rt"]);
            line.add([&"-B", &library_dir.join("hipze"), &"-include", &"hip/detail/device/prelude.h"]);
            line.add([&"-Xarch_device", &joined("-isystem", resource_dir.join("include/cuda_wrappers"))]);
            line.add([&"-Xarch_device", &joined("-isystem", prefix.join("include/hip/detail/device/wrappers"))]);
            line.add([&"-Xarch_device", &device_front_end(request), &"-Xarch_host", &HOST_FRONT_END]);
            line.add([&format!("-D__HIPZE_WARP_SIZE__={}", request.architecture().warp_size)]);
            request.stdpar_flags.iter().for_each(|flag| line.add([&"-Xclang", flag]));
            // The prelude needs clang's own headers.
            if request.has("-nostdinc -nobuiltininc") {
                line.add([&"-idirafter", &resource_dir.join("include")]);
            }
            // rocPRIM 5 has code that only recent versions of clang refuse.
            line.add([&"-Wno-missing-template-arg-list-after-template-kw"]);
        }
    });
    add_users_items(&mut line, request);
    line.quietly(|line| {
        if request.compiles_hip() {
            for (_, off) in HOST_ONLY.iter().filter(|(patterns, _)| request.has(patterns)) {
                line.add([&"-Xarch_device", off]);
            }
            // Device code has no assembly form before our compiler has seen it.
            if request.has("-S") && request.has("--cuda-device-only --offload-device-only") {
                line.add([&"-emit-llvm"]);
            } else if request.has("-M -MM") || (request.has("-S") && !request.has("-emit-llvm")) {
                line.add([&"--cuda-host-only"]);
            }
        }
        if request.links_device_code() {
            line.add([&"--hip-link"]);
        }
        if request.links() {
            line.add([&"-Xlinker", &"-rpath", &"-Xlinker", &library_dir, &"-lamdhip64"]);
            for library in sonames::needed(request, &library_dir) {
                line.add([&"-Wl,--push-state,--no-as-needed", &"-Xlinker", &library, &"-Wl,--pop-state"]);
            }
            // Host code that converts `_Float16` or `__bf16` calls functions that not every libgcc has.
            let builtins = resource_dir.join("lib/linux/libclang_rt.builtins-x86_64.a");
            if builtins.exists() {
                line.add([&"-Xlinker", &builtins]);
            }
        }
    });
    line.0
}

fn add_users_items(line: &mut Line, request: &Request) {
    let (mut current, mut archives_only) = ("none", request.has("-static"));
    for item in &request.items {
        let archive = match item {
            Item::Pair("-l", name) if request.links_device_code() => find_archive(request, name, archives_only),
            _ => None,
        };
        let mut input = |path: &dyn AsRef<OsStr>, language| {
            if std::mem::replace(&mut current, language) != language {
                line.add([&"-x", &language]);
            }
            line.add([path]);
        };
        match (item, archive) {
            // Clang finds device code only in archives that are given by their path.
            (_, Some(archive)) => input(&archive, "none"),
            (Item::Input { path, language }, _) => input(path, language),
            (Item::Pair(option, value), _) => line.add([option, value]),
            // Clang would take `--offload` to be meant for OpenMP too.
            (Item::Flag(flag), _) if is_openmp(flag) && (request.compiles_hip() || request.links_device_code()) => {
                line.add([&"-Xarch_host", flag]);
                line.quietly(|line| line.add([&"-Xarch_device", &"-D_OPENMP=202011"]));
            }
            (Item::Flag(flag), _) => {
                archives_only = flag == "-Wl,-Bstatic" || (archives_only && flag != "-Wl,-Bdynamic");
                line.add([flag]);
            }
        }
    }
}

fn is_openmp(flag: &OsStr) -> bool {
    flag == "-fopenmp" || flag.as_bytes().starts_with(b"-fopenmp=")
}

/// The file that the linker would take for `-l name`, if that is an archive.
fn find_archive(request: &Request, name: &OsStr, archives_only: bool) -> Option<PathBuf> {
    find_library(request, name, archives_only, &[]).filter(|file| file.extension().is_some_and(|it| it == "a"))
}

/// The file for `-l name` in the folders that the user names, or else in these.
pub fn find_library(request: &Request, name: &OsStr, archives_only: bool, defaults: &[&str]) -> Option<PathBuf> {
    let names = match name.as_bytes().strip_prefix(b":") {
        Some(exact) => vec![OsStr::from_bytes(exact).to_owned()],
        None => {
            let extensions = [".so", ".a"].into_iter().skip(archives_only.into());
            extensions.map(|extension| joined("lib", [name, extension.as_ref()].join(OsStr::new("")))).collect()
        }
    };
    let given = request.items.iter().filter_map(|item| match item {
        Item::Pair("-L", folder) => Some(PathBuf::from(folder)),
        _ => None,
    });
    let inherited = std::env::var_os("LIBRARY_PATH").map(|list| std::env::split_paths(&list).collect::<Vec<_>>());
    let mut folders = given.chain(inherited.unwrap_or_default()).chain(defaults.iter().map(PathBuf::from));
    folders.find_map(|folder| names.iter().map(|name| folder.join(name)).find(|file| file.is_file()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The part of clang's command line that comes from the user's, and the whole of it.
    fn translate(personality: Personality, text: &str) -> (String, String) {
        let request = Request::parse(personality, crate::arguments::split(text.as_bytes()).unwrap()).unwrap();
        let mut own = Line::default();
        add_users_items(&mut own, &request);
        let whole = build(&request, Path::new("/p"), Path::new("/r"));
        let text = |words: Vec<OsString>| words.join(OsStr::new(" ")).into_string().unwrap();
        (text(own.0), text(whole))
    }

    #[test]
    fn languages_follow_the_names() {
        let own = |text| translate(Personality::Hipcc, text).0;
        assert_eq!(own("a.cpp b.cu c.c d.o -o e.cpp"), "-x hip a.cpp b.cu -x c c.c -x none d.o -o e.cpp");
        assert_eq!(own("-x c++ a.cpp libz.so.1 -xcu b.txt"), "-x c++ a.cpp -x none libz.so.1 -x hip b.txt");
        assert_eq!(translate(Personality::ClangCxx, "a.cpp b.hip").0, "a.cpp -x hip b.hip");
    }

    #[test]
    fn amd_options_are_dropped() {
        let text = "--offload-arch=gfx90a:xnack+ -mllvm -amdgpu-early-inline-all=true -Xarch_gfx908 -DX -mllvm -stats";
        assert_eq!(translate(Personality::Hipcc, text).0, "-mllvm -stats");
    }

    #[test]
    fn device_code_is_compiled_as_one_of_its_targets() {
        for (options, processor, lanes) in [
            ("", "gfx1030", 32),
            ("--offload-arch=gfx90a,gfx1151 --amdgpu-target gfx1101", "gfx1101", 32),
            ("--offload-arch=gfx1030 --offload-arch=gfx11-generic --no-offload-arch=gfx1030", "gfx1100", 32),
            ("--offload-arch=gfx942:xnack- -Xarch_device --offload-arch=gfx90a", "gfx90a", 64),
            ("--offload-arch=gfx950", "gfx942", 64),
            ("--offload-arch=gfx803", "gfx900", 64),
            ("--offload-arch=gfx1100 -mwavefrontsize64", "gfx1100", 64),
            ("-mwavefrontsize64 -Xarch_device -mno-wavefrontsize64", "gfx1030", 32),
        ] {
            let (own, line) = translate(Personality::Hipcc, &format!("a.hip {options}"));
            assert_eq!(own, "-x hip a.hip");
            assert!(
                line.contains(&format!("-target-cpu,{processor},-target-feature,+wavefrontsize{lanes}")),
                "{options}"
            );
            assert!(line.contains(&format!("WARP_SIZE__={lanes}")), "{options}");
        }
    }

    #[test]
    fn only_a_link_gets_the_library() {
        for (text, links) in
            [("a.o", true), ("-L. -lmain", true), ("-c a.hip", false), ("--genco a.hip", false), ("--version", false)]
        {
            assert_eq!(translate(Personality::Hipcc, text).1.contains("-lamdhip64"), links, "{text}");
        }
    }

    #[test]
    fn response_files_keep_spaces_and_refuse_cycles() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("flags");
        std::fs::write(&file, "\u{feff}-DA=\"x y\"\r\nmy\\ file.o\r\n").unwrap();
        let request = Request::parse(Personality::Hipcc, vec![joined("@", &file)]).unwrap();
        let input = Item::Input { path: "my file.o".into(), language: "none".into() };
        assert_eq!(request.items, [Item::Flag("-DA=x y".into()), input]);

        std::fs::write(&file, joined("@", &file).as_bytes()).unwrap();
        let error = Request::parse(Personality::Hipcc, vec![joined("@", &file)]).unwrap_err();
        assert!(error.to_string().contains("includes itself"));
    }
}
