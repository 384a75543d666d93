//! The rows that need an NVIDIA GPU. `cargo xtask gpu-bundle` packs this program, and its `run.sh` starts it there.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use xshell::{Shell, cmd};

use super::{
    kernels::is_launch,
    table::{Figure, Table, Unit, figures},
};

/// Calls vary far more from one process to the next than kernels do, and take less time.
const CALL_ROUNDS: u16 = 3;

/// One for each layout of matrices in registers.
pub const MATRIX_TARGETS: [&str; 3] = ["gfx1100", "gfx1201", "gfx90a"];

#[derive(Args)]
pub struct Options {
    #[arg(long)]
    rounds: u16,
    /// The `libamdhip64` for the program that AMD's compiler built
    #[arg(long)]
    preload: PathBuf,
    parts: Vec<Part>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Kernels,
    Patterns,
    Calls,
    Matrices,
    /// The CPU device of the GPU's host, on more and more threads
    Threads,
}

/// Runs in the unpacked `benches` folder, and prints the tables.
pub fn run(Options { rounds, preload, parts }: &Options) -> Result<()> {
    let sh = Shell::new()?;
    let build_peer =
        |name: &str| cmd!(sh, "nvcc -O3 -arch=native -std=c++17 -x cu -I cuda {name}.hip -o {name}.cuda").run();
    let kernels = |program| anyhow::Ok(figures(program)?.into_iter().filter(|row| !is_launch(row)).collect::<Vec<_>>());
    let compare = |program: &str, title, rounds| {
        build_peer(program)?;
        let mut table = Table::new(title, "hipze", "CUDA");
        for _ in 0..rounds {
            table.add(&figures(cmd!(sh, "{program}.hipze"))?, &figures(cmd!(sh, "{program}.cuda"))?)?;
        }
        println!("{table}");
        anyhow::Ok(())
    };
    for part in if parts.is_empty() { Part::value_variants() } else { parts } {
        match part {
            Part::Kernels => {
                build_peer("kernels/hip")?;
                let mut source = Table::new("Kernels on NVIDIA", "hipze", "`nvcc -O3`").with_mean();
                let mut translated = Table::new("AMD binaries on NVIDIA", "Translated", "Our `hipcc`").with_mean();
                let mut wide = ["Source with warps of 64 on NVIDIA", "AMD binaries with warps of 64 on NVIDIA"]
                    .map(|title| Table::new(title, "gfx90a", "gfx1030").with_mean());
                let run_amd = |name| kernels(cmd!(sh, "kernels/hip.{name} 4").env("LD_PRELOAD", preload));
                for _ in 0..*rounds {
                    let peer = kernels(cmd!(sh, "kernels/hip.cuda 4"))?;
                    let ours = kernels(cmd!(sh, "kernels/hip.hipze 4"))?;
                    source.add(&ours, &peer)?;
                    let amd = run_amd("amd")?;
                    translated.add(&amd, &ours)?;
                    wide[0].add(&kernels(cmd!(sh, "kernels/hip.hipze64 4"))?, &ours)?;
                    wide[1].add(&run_amd("amd64")?, &amd)?;
                }
                println!("{source}\n{translated}\n{}\n{}", wide[0], wide[1]);
            }
            Part::Patterns => compare("patterns/patterns", "Patterns on NVIDIA", *rounds)?,
            Part::Calls => compare("calls/overhead", "Calls on NVIDIA", rounds * CALL_ROUNDS)?,
            Part::Matrices => {
                build_peer("matrices/product")?;
                let mut table = Table::new("A product of halves on NVIDIA", "hipze", "CUDA's WMMA");
                for _ in 0..*rounds {
                    let peer = figures(cmd!(sh, "matrices/product.cuda"))?;
                    for target in MATRIX_TARGETS {
                        let rename = |it: &Figure| Figure::new(&format!("{target}, {}", it.name), it.value, it.unit);
                        let ours = figures(cmd!(sh, "matrices/product.{target}"))?;
                        let [ours, peer] = [&ours, &peer].map(|all| all.iter().map(rename).collect::<Vec<_>>());
                        table.add(&ours, &peer)?;
                    }
                }
                println!("{table}");
            }
            Part::Threads => {
                let mean = |threads: usize| {
                    let program = cmd!(sh, "kernels/hip.hipze 1").env("HIPZE_DEVICE", "cpu");
                    let times = kernels(program.env("HIPZE_CPU_THREADS", threads.to_string()))?;
                    anyhow::Ok((times.iter().map(|time| time.value.ln()).sum::<f64>() / times.len() as f64).exp())
                };
                let mut table = Table::new("The kernels' geometric mean", "On these threads", "On one");
                let (one, cores) = (mean(1)?, std::thread::available_parallelism()?.get());
                for threads in (1..=cores.ilog2()).map(|power| 1 << power) {
                    let row = |value| [Figure::new(&format!("{threads} threads"), value, Unit::Seconds)];
                    table.add(&row(mean(threads)?), &row(one))?;
                }
                println!("{table}");
            }
        }
    }
    Ok(())
}
