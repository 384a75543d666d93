//! `hipconfig`: tells build systems where HIP is. Answers end without a newline, as AMD's do.

use std::process::ExitCode;

use clap::Parser;
use hipze_system::{hip_version, install};

/// Shows how HIP is installed
#[derive(Parser)]
#[command(name = "hipconfig")]
struct Questions {
    /// The prefix
    #[arg(short, long)]
    path: bool,
    /// The prefix, which stands in for ROCm's
    #[arg(short = 'R', long)]
    rocmpath: bool,
    /// Flags for a host compiler that includes HIP's headers
    #[arg(short = 'C', long = "cpp_config", alias = "cxx_config")]
    cpp_config: bool,
    /// The kind of compiler: clang
    #[arg(short, long)]
    compiler: bool,
    /// The platform: amd
    #[arg(short = 'P', long)]
    platform: bool,
    /// The runtime that programs should expect: rocclr
    #[arg(short, long)]
    runtime: bool,
    /// The folder of the compiler for CMake's HIP language
    #[arg(short = 'l', long)]
    hipclangpath: bool,
    /// The version of HIP
    #[arg(short, long)]
    version: bool,
    /// All of the above, with labels (the default)
    #[arg(short, long, alias = "info")]
    full: bool,
    /// Check that the prefix is complete
    #[arg(long)]
    check: bool,
    /// End the answer with a newline
    #[arg(short, long)]
    newline: bool,
}

fn main() -> ExitCode {
    let asked = Questions::parse();
    let prefix = match install::prefix() {
        Ok(prefix) => prefix,
        Err(error) => {
            eprintln!("hipconfig: {error}");
            return ExitCode::FAILURE;
        }
    };
    if asked.check {
        let parts = ["bin/hipcc", "include/hip/hip_runtime.h", "lib/libamdhip64.so", "lib/hipze/llvm-spirv"];
        let present = parts.map(|part| prefix.join(part).exists());
        for (part, present) in parts.iter().zip(present) {
            println!("{:8}{}", if present { "good" } else { "missing" }, prefix.join(part).display());
        }
        return if present.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS };
    }
    let prefix = prefix.display();
    let answers = [
        (asked.version, "HIP version", hip_version::full()),
        (asked.path, "HIP_PATH", prefix.to_string()),
        (asked.rocmpath, "ROCM_PATH", prefix.to_string()),
        (asked.compiler, "HIP_COMPILER", "clang".into()),
        (asked.platform, "HIP_PLATFORM", "amd".into()),
        (asked.runtime, "HIP_RUNTIME", "rocclr".into()),
        (asked.cpp_config, "CPP_CONFIG", format!(" -D__HIP_PLATFORM_AMD__= -I{prefix}/include")),
        (asked.hipclangpath, "HIP_CLANG_PATH", format!("{prefix}/llvm/bin")),
    ];
    let wanted: Vec<_> = answers.iter().filter(|answer| answer.0).map(|answer| answer.2.as_str()).collect();
    if asked.full || wanted.is_empty() {
        answers.iter().for_each(|(_, label, answer)| println!("{label:15}: {}", answer.trim()));
    } else {
        print!("{}{}", wanted.join("\n"), if asked.newline { "\n" } else { "" });
    }
    ExitCode::SUCCESS
}
