//! ggml's back end for AMD GPUs, and llama.cpp on it, against their own back end for the CPU.

use anyhow::{Context, Result};

use super::{Options, Row, root::Root, suites::numbers};

const BACK_END: &str = "libggml0-backend-hip";
const DEVICE: &str = "ROCm0";
const TEST: &str = "/usr/libexec/x86_64-linux-gnu/llama.cpp-tests/test-backend-ops";

pub fn operations(root: &Root, options: &Options) -> Result<Row> {
    let version = root.install(&[BACK_END, "llama.cpp-tests"])?;
    let table = root.read("ggml", &mut root.on_hipze([TEST, "support", "-b", DEVICE, "--output", "csv"]))?;
    let small_case = |line: &str| match line.split("\",\"").collect::<Vec<_>>()[..] {
        [_, operation, parameters, _, "1", ..] if numbers(parameters).iter().all(|&size| size <= 1100) => {
            Some(format!("{operation}({parameters})"))
        }
        _ => None,
    };
    let cases = options.sample(table.lines().filter_map(small_case).collect());
    let (_, output, _) = root.run("ggml", &mut root.on_hipze([TEST, "-b", DEVICE, "-o", &cases.join(",")]))?;
    let agrees = |case: &&String| {
        let mut results = output.lines().filter_map(|line| line.split_once(&format!(" {case}: "))).peekable();
        results.peek().is_some() && results.all(|(_, result)| result.contains("OK"))
    };
    let count = cases.iter().filter(agrees).count();
    Ok(Row {
        software: format!("ggml {version}"),
        command: format!("`test-backend-ops -b {DEVICE}`, with numbers up to 1,100"),
        result: format!("{count} of {} agree with its CPU back end", cases.len()),
        has_passed: count > 0 && count == cases.len(),
    })
}

pub fn perplexities(root: &Root, options: &Options) -> Result<Vec<Row>> {
    let Some(model) = &options.setup.model else {
        eprintln!("Skipped: llama.cpp, since no --model is given.");
        return Ok(Vec::new());
    };
    let version = root.install(&["llama.cpp-tools", "llama.cpp-tools-extra", BACK_END])?;
    root.sh.copy_file(std::path::absolute(model)?, root.work().join("model.gguf"))?;
    let row = |format: &str| {
        let file = format!("{format}.gguf");
        root.read("llama", &mut root.on_hipze(["llama-quantize", "model.gguf", &file, format]))?;
        let perplexity = |device| -> Result<f64> {
            let mut command = root
                .on_hipze("llama-perplexity -f /usr/share/common-licenses/GPL-3 -c 128 -b 128 --chunks 8".split(' '));
            let (_, output, messages) =
                root.run("llama", command.args(["--no-warmup", "-m", &file, "-dev", device]))?;
            let text = output + &messages;
            let number = text.split_once("Final estimate: PPL = ").and_then(|(_, rest)| rest.split(' ').next());
            Ok(number.with_context(|| format!("llama-perplexity gave no result on {device}"))?.parse()?)
        };
        let (ours, theirs) = (perplexity(DEVICE)?, perplexity("none")?);
        Ok(Row {
            software: format!("llama.cpp {version}, {format}"),
            command: "`llama-perplexity -c 128 --chunks 8` on the text of the GPL".into(),
            result: format!("{ours:.2}, against {theirs:.2} from its CPU back end"),
            has_passed: (ours / theirs - 1.0).abs() <= 0.01,
        })
    };
    ["F16", "Q8_0", "Q4_K_M"].into_iter().map(row).collect()
}
