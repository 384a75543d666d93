//! `hipze inspect`.

use std::{borrow::Cow, collections::BTreeSet, path::Path, process::ExitCode};

use anyhow::Result;
use hipze_code_object::bundle;
use hipze_compiler_client::image;
use hipze_system::install;

use crate::binary::Binary;

const KERNELS_SHOWN: usize = 20;

pub fn run(path: &Path, shows_all: bool) -> Result<ExitCode> {
    let binary = Binary::open(path)?;
    let (mut targets, mut kernels, mut obstacles) = (BTreeSet::new(), Vec::new(), BTreeSet::new());
    for image in binary.images() {
        let plain = if image.starts_with(bundle::COMPRESSED_MAGIC) {
            bundle::decompress(image).map(Cow::from)
        } else {
            Ok(image.into())
        };
        let opened = plain.map_err(Into::into).and_then(|plain| {
            let entries = bundle::entries(&plain).unwrap_or_default();
            targets.extend(entries.iter().filter(|entry| !entry.is_host()).map(|entry| entry.target().to_owned()));
            image::open(&plain)
        });
        match opened {
            Ok(code) => {
                kernels.extend(code.manifest().kernels.iter().map(|kernel| (kernel.name.clone(), kernel.translated)))
            }
            Err(error) => _ = obstacles.insert(error.to_string()),
        }
    }
    if !targets.is_empty() {
        println!("Targets: {}", Vec::from_iter(targets).join(", "));
    }
    println!("Kernels: {}", kernels.len());
    let shown = if shows_all { kernels.len() } else { kernels.len().min(KERNELS_SHOWN) };
    kernels[..shown].iter().for_each(|(name, _)| println!("  {name}"));
    if shown < kernels.len() {
        println!("  and {} more, which --all shows", kernels.len() - shown);
    }
    if let Some(runtime) = binary.runtime() {
        let offered = Binary::open(&install::prefix()?.join("lib").join(&runtime)).map(|ours| ours.hip_symbols(true));
        // Libraries such as hipBLAS also start their names with "hip", but a lower-case letter follows.
        let mut needed = binary.hip_symbols(false);
        needed.retain(|name| name.trim_start_matches('_')[3..].starts_with(char::is_uppercase));
        println!("Imports from {runtime}: {}", needed.join(", "));
        match offered {
            Ok(offered) => obstacles
                .extend(needed.iter().filter(|name| !offered.contains(name)).map(|name| format!("hipze lacks {name}"))),
            Err(_) => _ = obstacles.insert(format!("hipze has no {runtime}")),
        }
    } else if kernels.is_empty() && obstacles.is_empty() {
        obstacles.insert("it has no kernels, and does not link to libamdhip64".into());
    }
    obstacles.iter().for_each(|obstacle| println!("It will not run: {obstacle}."));
    if !obstacles.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    match kernels.iter().any(|&(_, translated)| translated) {
        true => println!("It will run if its kernels translate, which `hipze compile` checks."),
        false => println!("It will run."),
    }
    Ok(ExitCode::SUCCESS)
}
