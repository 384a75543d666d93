//! Makes the bitcode that `hipze-compile` embeds: the scalar part of the system's libclc, our own maths functions,
//! and the device library.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

fn main() {
    // The kernel cache tells compilers apart by their first page, which holds this note.
    println!("cargo::rustc-link-arg-bins=-Wl,--build-id=sha1");
    // The LLVM that an installed prefix brings. As an RPATH, this comes before the user's LD_LIBRARY_PATH.
    println!("cargo::rustc-link-arg-bins=-Wl,--disable-new-dtags,-rpath,$ORIGIN/llvm/lib");

    // This build of libclc names a target, but its maths uses nothing of it.
    let libclc = env::var("HIPZE_LIBCLC").unwrap_or_else(|_| "/usr/lib/clc/nvptx64--.bc".into());
    println!("cargo::rerun-if-env-changed=HIPZE_LIBCLC");
    make(
        "libclc",
        "llvm-extract",
        &["--rfunc=^_Z[0-9]+[a-z][a-z0-9_]*[fd]i?(P[fdi])?$", "--rglob=.*", "--recursive"],
        &libclc,
    );
    let flags = [
        "--target=nvptx64",
        "-O2",
        "-ffp-contract=off",
        "-fno-math-errno",
        "-ffreestanding",
        "-Wall",
        "-Werror",
        "-emit-llvm",
        "-c",
    ];
    for name in ["common", "ptx"] {
        make(name, "clang", &flags, &format!("src/back/maths/{name}.c"));
    }
    println!("cargo::rerun-if-changed=src/back/maths/overload.h");

    let flags = "-x hip --offload=spirv64 --cuda-device-only --no-gpu-bundle-output -nogpuinc -nogpulib -std=c++20 -O2 \
        -Xclang -disable-llvm-passes -ffp-contract=off -fno-strict-aliasing -Wall -Werror -fuse-cuid=none \
        -I../../include -emit-llvm -c";
    make("library", "clang", &flags.split(' ').collect::<Vec<_>>(), "device/library.hip");
    println!("cargo::rerun-if-changed=device");
    for header in ["device/ockl.h", "device/primitives.h", "device/textures.h", "texture_descriptor.h"] {
        println!("cargo::rerun-if-changed=../../include/hip/detail/{header}");
    }
}

fn make(name: &str, tool: &str, flags: &[&str], input: &str) {
    println!("cargo::rerun-if-changed={input}");
    let tool = PathBuf::from(env::var_os("LLVM_SYS_221_PREFIX").unwrap_or_default()).join("bin").join(tool);
    let output = Path::new(&env::var_os("OUT_DIR").expect("Cargo sets this")).join(name).with_extension("bc");
    let succeeded =
        Command::new(&tool).args(flags).args([input, "-o"]).arg(output).status().is_ok_and(|status| status.success());
    assert!(succeeded, "{} failed on {input}; `cargo xtask setup` installs what the build needs", tool.display());
}
