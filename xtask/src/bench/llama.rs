//! Debian's llama.cpp for AMD GPUs on the CPU device: its first run, and its speed beside its own back end for the CPU.

use std::{path::Path, time::Instant};

use anyhow::{Context, Result, ensure};

use super::{
    Bench,
    table::{Figure, Table, Unit},
};
use crate::apps::root::Root;

/// It has about 35 tokens.
const PROMPT: &str = "A compiler reads a program as text, checks it against the rules of its language, and then writes \
    instructions that a processor can run. The first step of that long work is called";
const CACHE: &str = "llama-cache";

pub fn run(bench: &mut Bench, root: &Root, model: &Path) -> Result<()> {
    root.install(&["llama.cpp-tools", "libggml0-backend-hip"])?;
    root.sh.copy_file(std::path::absolute(model)?, root.work().join("model.gguf"))?;
    root.read("llama", &mut root.on_hipze(["llama-quantize", "model.gguf", "Q8_0.gguf", "Q8_0"]))?;
    let mut first = Table::new("llama.cpp's first run", "Empty cache", "Warm");
    let mut speed = Table::new("llama.cpp", "Its AMD kernels on hipze", "Its CPU back end");
    for _ in 0..bench.rounds {
        root.sh.remove_path(root.work().join(CACHE))?;
        let [cold, warm, peer] = [complete(root, "ROCm0")?, complete(root, "ROCm0")?, complete(root, "none")?];
        first.add(&cold[..1], &warm)?;
        speed.add(&warm[1..], &peer)?;
    }
    bench.publish(&first);
    bench.publish(&speed);
    Ok(())
}

/// The time of the whole run, and of one token in each of its phases.
fn complete(root: &Root, device: &str) -> Result<[Figure; 3]> {
    let (cache, threads) = (format!("HIPZE_CACHE_DIR={CACHE}"), std::thread::available_parallelism()?.to_string());
    let mut command = root.on_hipze(["env", &cache, "llama-completion", "-dev", device, "-t", &threads, "-p", PROMPT]);
    command.args("-m Q8_0.gguf -no-cnv --temp 0 -n 64 -c 512 --ignore-eos".split(' '));
    let start = Instant::now();
    let (status, _, messages) = root.run("llama", &mut command)?;
    let whole = Figure::new("35 tokens in, 64 out", start.elapsed().as_secs_f64(), Unit::Seconds);
    ensure!(status.success(), "llama-completion failed on {device}");
    let token = |name, phase: &str| -> Result<Figure> {
        let line = messages.lines().rfind(|line| line.contains(phase)).and_then(|line| line.rsplit_once('('));
        let time = line.and_then(|(_, rates)| rates.split_whitespace().next()).context("it printed no times")?;
        Ok(Figure::new(name, time.parse::<f64>()? / 1e3, Unit::Seconds))
    };
    Ok([whole, token("A token of the prompt", "prompt eval time")?, token("A generated token", "  eval time")?])
}
