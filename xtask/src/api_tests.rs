//! Checks that each function that works has a test of its effect, and one of bad arguments if it takes any.

use std::{collections::BTreeSet, fs, path::Path};

use anyhow::{Result, ensure};

use crate::{libraries, project::Project};

/// Every call in this file counts as a test of bad arguments. Elsewhere, only those in `FAILS` do.
const REFUSALS: &str = "refusals.cpp";
/// This file is built so that its calls go to the `_spt` forms.
const PER_THREAD: &str = "per_thread.hip";

#[derive(Default)]
struct Named {
    for_effect: BTreeSet<String>,
    for_refusal: BTreeSet<String>,
}

pub fn check(project: &Project) -> Result<()> {
    let (mut named, mut headers) = (Named::default(), String::new());
    for folder in ["hip_tests", "samples"] {
        visit(&project.root.join(folder), &mut |name, text| named.add(name, text))?;
    }
    visit(&project.root.join("include"), &mut |_, text| headers += text)?;
    let (implemented, mut gaps) = (libraries::implemented(project)?, Vec::new());
    for export in libraries::exports(project)?.iter().filter(|export| implemented.contains(&export.function)) {
        let name = &export.name;
        // Every test calls what the compiler generates. The forwarded hipRTC has the tests of that library.
        if !name.starts_with("hip") || name.starts_with("hiprtc") {
            continue;
        }
        if !named.for_effect.contains(name) {
            gaps.push(format!("{name} (its effect)"));
        }
        if !named.for_refusal.contains(name) && !headers.contains(&format!(" {name}(void)")) {
            gaps.push(format!("{name} (bad arguments)"));
        }
    }
    ensure!(gaps.is_empty(), "no test calls {}", gaps.join(", "));
    Ok(())
}

fn visit(path: &Path, read: &mut dyn FnMut(&str, &str)) -> Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| visit(&entry?.path(), read));
    }
    if ["c", "cpp", "h", "hip"].iter().any(|&known| path.extension().is_some_and(|it| it == known)) {
        read(&path.file_name().unwrap_or_default().to_string_lossy(), &fs::read_to_string(path)?);
    }
    Ok(())
}

impl Named {
    fn add(&mut self, file: &str, text: &str) {
        let code: String = text.lines().flat_map(|line| [line.split("//").next().unwrap_or(line), "\n"]).collect();
        for statement in code.split(';') {
            let (before, refused) = statement.split_once("FAILS(").unwrap_or((statement, ""));
            let (before, refused) = if file == REFUSALS { ("", statement) } else { (before, refused) };
            for (part, names) in [(before, &mut self.for_effect), (refused, &mut self.for_refusal)] {
                let words = part.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                for word in words.filter(|word| word.starts_with("hip")) {
                    names.insert(if file == PER_THREAD { format!("{word}_spt") } else { word.into() });
                    names.extend(word.ends_with("_spt").then(|| word.into()));
                }
            }
        }
    }
}

#[test]
fn only_calls_count_and_each_for_one_purpose() {
    let mut named = Named::default();
    named.add("a.hip", "// hipA\nOK(hipB());\nFAILS(hipC(0),\n 1);");
    named.add(PER_THREAD, "OK(hipD());");
    named.add(REFUSALS, "hipE");
    assert_eq!(Vec::from_iter(named.for_effect), ["hipB", "hipD_spt"]);
    assert_eq!(Vec::from_iter(named.for_refusal), ["hipC", "hipE"]);
}
