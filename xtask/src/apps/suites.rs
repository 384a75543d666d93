//! AMD's own test suites, as Debian builds them. Each runs a sample of its small cases.

use anyhow::{Result, ensure};

use super::{
    Options, Row,
    gtest::{self, Case},
    root::Root,
    tally::{Outcome, Tally},
};

const FOLDER: &str = "/usr/libexec/rocm";
const WAVE64_ARCH: &str = "gfx90a";

pub fn rocsolver(root: &Root, options: &Options) -> Result<Row> {
    let is_small = |Case { name, parameter }: &Case| {
        let sizes = numbers(parameter);
        // The refactorisations read matrices that Debian leaves out.
        name.starts_with("checkin_lapack")
            && !name.contains("CSRRF")
            && !parameter.contains('-')
            && sizes.first() > Some(&1)
            && sizes.iter().all(|&size| size <= 300)
    };
    let suite = Suite { name: "rocSOLVER", package: "librocsolver0-tests", arguments: &[] };
    suite.run(root, options, "`checkin_lapack`, with sizes up to 300", is_small)
}

pub fn rocsparse(root: &Root, options: &Options) -> Result<Row> {
    let is_small = |Case { name, .. }: &Case| {
        let sizes: Vec<u64> = name.split('_').filter_map(|word| word.parse().ok()).collect();
        // The others read matrices that Debian leaves out.
        name.contains("_rand") && sizes.first() > Some(&0) && sizes.iter().all(|&size| size <= 2000)
    };
    let arguments = &["--gtest_filter=quick/*:pre_checkin/*"];
    let suite = Suite { name: "rocSPARSE", package: "librocsparse1-tests", arguments };
    suite.run(root, options, "`quick` and `pre_checkin`, with random matrices up to 2,000", is_small)
}

pub fn rocfft(root: &Root, options: &Options) -> Result<Row> {
    let is_small = |Case { name, .. }: &Case| {
        let after = |key: &str| {
            name.split_once(key).into_iter().flat_map(|(_, rest)| rest.split('_').map_while(|word| word.parse().ok()))
        };
        name.contains(".vs_fftw/")
            && !name.contains("multi_gpu")
            && !name.contains("brick")
            && after("_len_").chain(after("_batch_")).fold(1, u64::saturating_mul) <= 65536
    };
    let suite = Suite { name: "rocFFT", package: "librocfft0-tests", arguments: &["--R", "8", "--seed", "1"] };
    suite.run(root, options, "`vs_fftw`, with up to 65,536 points", is_small)
}

/// It takes minutes to list all its cases, so the sample is made of the records in its data file.
pub fn rocblas(root: &Root, options: &Options) -> Result<Row> {
    const HEADER_BYTES: usize = 8 + RECORD_BYTES + 8;
    const RECORD_BYTES: usize = 576;
    let suite = Suite { name: "rocBLAS", package: "librocblas4-tests", arguments: &["--data", "rocblas.data"] };
    root.install(&[suite.package])?;
    let data = std::fs::read(root.outside("/usr/share/librocblas4-tests/data/rocblas_gtest.data"))?;
    let (header, records) = data.split_at(HEADER_BYTES);
    ensure!(header.ends_with(b"ROCblas\0"), "rocBLAS's cases have another layout than those of 6.4");
    let is_small = |record: &&[u8]| {
        let text =
            |at: usize| String::from_utf8_lossy(record[at..].split(|&byte| byte == 0).next().unwrap_or_default());
        let numbers =
            |at: usize, count| record[at..].as_chunks().0[..count].iter().map(|&bytes| i64::from_le_bytes(bytes));
        let (function, category) = (text(0), text(128));
        let (strides, sizes, leading, batches) = (numbers(288, 6), numbers(344, 3), numbers(384, 4), numbers(432, 1));
        ["quick", "pre_checkin"].contains(&&*category)
            && !function.contains("bad_arg")
            && !function.contains("_ex3")
            && [(sizes, 1..=300), (batches, 1..=10), (leading, -2000..=2000), (strides, -5_000_000..=5_000_000)]
                .into_iter()
                .all(|(mut values, range)| values.all(|value| range.contains(&value)))
    };
    let sample = options.sample(records.chunks_exact(RECORD_BYTES).filter(is_small).collect());
    root.sh.write_file(root.work().join("rocblas.data"), [header, &sample.concat()].concat())?;
    suite.run(root, options, "`quick` and `pre_checkin`, with sizes from 1 to 300", |_| true)
}

/// rocPRIM and hipCUB have a program for each algorithm.
///
/// Some cases skip themselves unless warps have 64 lanes. So without `--arch`, a case that skips runs again as
/// [`WAVE64_ARCH`], and that outcome counts.
pub fn of_algorithms(root: &Root, options: &Options, name: &str) -> Result<Row> {
    let package = format!("lib{}-tests", name.to_lowercase());
    let (version, mut tally, mut wave64_passes) = (root.install(&[&package])?, Tally::default(), 0);
    let list = |program: &str| Ok(gtest::list(root, &[program])?.into_iter().map(|case| case.name).collect());
    for cases in options.sample(cases_of_programs(root, &package, list)?).chunk_by(|left, right| left.0 == right.0) {
        let run = |root: &Root, names| gtest::run(root, name, &[&cases[0].0], names, options.time_limit());
        let mut outcomes = run(root, cases.iter().map(|(_, name)| name.clone()).collect())?;
        if options.arch.is_none() {
            let skipped = outcomes.iter().filter(|&(_, &outcome)| outcome == Outcome::Skipped);
            let again = run(&root.with_arch(WAVE64_ARCH), skipped.map(|(name, _)| name.clone()).collect())?;
            wave64_passes += again.values().filter(|&&outcome| outcome == Outcome::Passed).count();
            outcomes.extend(again);
        }
        outcomes.into_values().for_each(|outcome| tally.add(outcome));
    }
    let command = format!("The programs of `{package}`, without the large cases");
    let mut row = row(format!("{name} {version}"), command, &tally);
    if wave64_passes > 0 {
        row.result += &format!(". {wave64_passes} of those that pass need 64 lanes, and ran as {WAVE64_ARCH}.");
    }
    Ok(row)
}

/// Its programs have a test framework of their own.
pub fn rocthrust(root: &Root, options: &Options) -> Result<Row> {
    const TIMEOUT_STATUS: i32 = 124;
    let (package, limit) = ("librocthrust-tests", options.timeout.to_string());
    let (version, mut tally) = (root.install(&[package])?, Tally::default());
    let list = |program: &str| {
        let listing = root.read("rocThrust", &mut root.on_hipze([program, "--list"]))?;
        Ok(listing.lines().map(String::from).collect())
    };
    for (program, name) in options.sample(cases_of_programs(root, package, list)?) {
        let mut command = root.on_hipze(["timeout", &limit, &program, "--sizes=medium", "--verbose", &name]);
        let (status, output, _) = root.run("rocThrust", &mut command)?;
        tally.add(match status.code() {
            Some(0) if output.contains("0 errors, and 1 passes") => Outcome::Passed,
            Some(0) => Outcome::Skipped,
            Some(1) => Outcome::Failed,
            Some(TIMEOUT_STATUS) => Outcome::TimedOut,
            _ => Outcome::Crashed,
        });
    }
    let command = format!("The programs of `{package}`, with `--sizes=medium` and without the large cases");
    Ok(row(format!("rocThrust {version}"), command, &tally))
}

/// Each case of a package's programs that is not named as a large one, after its program.
fn cases_of_programs(
    root: &Root,
    package: &str,
    list: impl Fn(&str) -> Result<Vec<String>>,
) -> Result<Vec<(String, String)>> {
    let (folder, mut cases) = (format!("{FOLDER}/{package}"), Vec::new());
    let is_small =
        |name: &String| !["large", "big", "huge", "over4g"].iter().any(|word| name.to_lowercase().contains(word));
    let files = root.sh.read_dir(root.outside(&folder))?;
    for file in files.iter().filter_map(|path| path.file_name()).filter(|&file| file != "run-tests") {
        let program = format!("{folder}/{}", file.display());
        cases.extend(list(&program)?.into_iter().filter(is_small).map(|name| (program.clone(), name)));
    }
    Ok(cases)
}

/// A library with one test program.
struct Suite {
    name: &'static str,
    package: &'static str,
    arguments: &'static [&'static str],
}

impl Suite {
    fn run(&self, root: &Root, options: &Options, choice: &str, is_small: impl Fn(&Case) -> bool) -> Result<Row> {
        let (version, file) = (root.install(&[self.package])?, format!("{}-test", self.name.to_lowercase()));
        let program = format!("{FOLDER}/{}/{file}", self.package);
        let (words, mut tally) = ([&[&*program], self.arguments].concat(), Tally::default());
        let names = gtest::list(root, &words)?.into_iter().filter(is_small).map(|case| case.name).collect();
        let outcomes = gtest::run(root, self.name, &words, options.sample(names), options.time_limit())?;
        outcomes.into_values().for_each(|outcome| tally.add(outcome));
        Ok(row(format!("{} {version}", self.name), format!("`{file}`: {choice}"), &tally))
    }
}

fn row(software: String, command: String, tally: &Tally) -> Row {
    Row { software, command, result: tally.to_string(), has_passed: tally.is_good() }
}

pub fn numbers(text: &str) -> Vec<u64> {
    text.split(|letter: char| !letter.is_ascii_digit()).filter_map(|word| word.parse().ok()).collect()
}
