//! Makes the table at the end of docs/api.md from the export list, the built runtime and the headers' chapters.

use std::{collections::BTreeMap, fmt::Write, fs};

use anyhow::{Context, Result, ensure};

use crate::{api_tests, dist, libraries, project::Project};

const PAGE: &str = "docs/api.md";
const MARK: &str = "<!-- `cargo xtask api-table` writes what follows. -->\n";

pub fn write(project: &Project) -> Result<()> {
    dist::build(project)?;
    fs::write(project.root.join(PAGE), page(project)?)?;
    api_tests::check(project)
}

pub fn check(project: &Project) -> Result<()> {
    let is_current = fs::read_to_string(project.root.join(PAGE))? == page(project)?;
    ensure!(is_current, "{PAGE} is out of date; run `cargo xtask api-table`");
    api_tests::check(project)
}

fn page(project: &Project) -> Result<String> {
    let old = fs::read_to_string(project.root.join(PAGE))?;
    let (prose, _) = old.split_once(MARK).with_context(|| format!("{PAGE} has lost its mark"))?;
    let mut headers = Vec::new();
    for path in project.sh.read_dir(project.root.join("include/hip/detail/api"))? {
        let chapter = path.file_stem().unwrap_or_default().to_string_lossy().replace('_', " ");
        headers.extend((chapter != "overloads").then_some((chapter, fs::read_to_string(path)?)));
    }
    // For each chapter, the functions that are refused and those that work.
    let mut chapters = BTreeMap::<&str, [Vec<String>; 2]>::new();
    let implemented = libraries::implemented(project)?;
    for export in libraries::exports(project)?.iter().filter(|export| export.version.starts_with("hip_")) {
        if !export.name.starts_with("_Z") {
            let declares = |(_, text): &&(String, String)| text.contains(&format!(" {}(", export.name));
            let fallback = if export.name.starts_with("hiprtc") { "run-time compilation" } else { "without a header" };
            let chapter = headers.iter().find(declares).map_or(fallback, |(chapter, _)| chapter);
            let works = implemented.contains(&export.function);
            chapters.entry(chapter).or_default()[usize::from(works)].push(format!("`{}`", export.name));
        }
    }
    let [refused, working] = [0, 1].map(|kind| chapters.values().map(|lists| lists[kind].len()).sum::<usize>());
    let mut page = format!("{prose}{MARK}\n{working} functions are implemented, and {refused} are refused.\n\n");
    page += "| Chapter | Implemented | Refused |\n|---|---|---|\n";
    for (chapter, lists) in &mut chapters {
        lists.iter_mut().for_each(|list| list.sort());
        writeln!(page, "| {chapter} | {} | {} |", lists[1].join(" "), lists[0].join(" "))?;
    }
    Ok(page)
}
