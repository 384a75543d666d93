//! Lists and runs the cases of GoogleTest programs, and goes on after one that crashes or takes too long.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Write},
    process::Command,
    sync::mpsc::{self, RecvTimeoutError},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use super::{root::Root, tally::Outcome};

pub struct Case {
    pub name: String,
    /// What the listing shows of its parameter.
    pub parameter: String,
}

pub fn list(root: &Root, program: &[&str]) -> Result<Vec<Case>> {
    let output = root.on_hipze(program.iter().copied()).arg("--gtest_list_tests").output()?;
    ensure!(output.status.success(), "{} lists no cases: {}", program[0], String::from_utf8_lossy(&output.stderr));
    Ok(parse_listing(&String::from_utf8_lossy(&output.stdout)))
}

fn parse_listing(text: &str) -> Vec<Case> {
    let (mut suite, mut cases) = ("", Vec::new());
    for line in text.lines() {
        let (word, comment) = line.split_once('#').map_or((line.trim(), ""), |(word, comment)| (word.trim(), comment));
        if !line.starts_with("  ") {
            suite = word;
        } else if suite.ends_with('.') && !suite.contains("DISABLED_") && !word.starts_with("DISABLED_") {
            cases.push(Case { name: format!("{suite}{word}"), parameter: comment.into() });
        }
    }
    cases
}

pub fn run(
    root: &Root,
    log: &str,
    program: &[&str],
    mut names: Vec<String>,
    limit: Duration,
) -> Result<BTreeMap<String, Outcome>> {
    let (mut log, mut outcomes) = (root.log(log)?, BTreeMap::new());
    while !names.is_empty() {
        root.sh.write_file(root.work().join("cases"), format!("--gtest_filter={}\n", names.join(":")))?;
        // Without the variable, some of AMD's suites print only failures.
        let mut command = root.on_hipze(["env", "GTEST_LISTENER=PASS_LINE_IN_LOG"]);
        command.args(program).args(["--gtest_color=no", "--gtest_flagfile=cases"]);
        outcomes.extend(follow(command, limit, &mut log)?);
        let count = names.len();
        names.retain(|name| !outcomes.contains_key(name));
        ensure!(names.len() < count, "{} does not start its case {}", program[0], names[0]);
    }
    Ok(outcomes)
}

/// The cases that one process started.
fn follow(mut command: Command, limit: Duration, log: &mut impl Write) -> Result<BTreeMap<String, Outcome>> {
    let (reader, writer) = std::io::pipe()?;
    let mut child = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
    drop(command);
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(reader).split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let (mut outcomes, mut running, mut start) = (BTreeMap::new(), None, Instant::now());
    let end = loop {
        let line = match lines.recv_timeout(limit.saturating_sub(start.elapsed())) {
            Ok(line) => String::from_utf8_lossy(&line).into_owned(),
            Err(RecvTimeoutError::Timeout) => break Outcome::TimedOut,
            Err(RecvTimeoutError::Disconnected) => break Outcome::Crashed,
        };
        writeln!(log, "{line}")?;
        if let Some((_, name)) = line.split_once("[ RUN      ] ") {
            (running, start) = (Some(name.to_owned()), Instant::now());
        }
        // Some cases say that they skip, and then pass.
        if line.contains(", skipping ") {
            outcomes.extend(running.take().map(|name| (name, Outcome::Skipped)));
        }
        let ends =
            [("[       OK ]", Outcome::Passed), ("[  FAILED  ]", Outcome::Failed), ("[  SKIPPED ]", Outcome::Skipped)];
        if let Some((_, outcome)) = ends.into_iter().find(|(mark, _)| line.contains(mark)) {
            outcomes.extend(running.take().map(|name| (name, outcome)));
            start = Instant::now();
        }
    };
    child.kill()?;
    child.wait()?;
    outcomes.extend(running.map(|name| (name, end)));
    Ok(outcomes)
}

#[test]
fn a_listing_gives_the_enabled_cases() {
    let cases = parse_listing(
        "Found 1 device\n  fast\nSums/0.  # TypeParam = int\n  small/1  # GetParam() = 7\n  DISABLED_large\n",
    );
    assert_eq!(
        cases.iter().map(|case| (&*case.name, &*case.parameter)).collect::<Vec<_>>(),
        [("Sums/0.small/1", " GetParam() = 7")]
    );
}

#[test]
fn a_case_without_an_end_has_not_passed() {
    let outcomes = |last: &str| {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("echo '[ RUN      ] a\n[  FAILED  ] a\n[ RUN      ] b'; {last}")]);
        follow(command, Duration::from_secs(2), &mut Vec::new()).unwrap().into_values().collect::<Vec<_>>()
    };
    assert!(outcomes("echo 'No BLAS, skipping it\n[       OK ] b'") == [Outcome::Failed, Outcome::Skipped]);
    assert!(outcomes("exit 0") == [Outcome::Failed, Outcome::Crashed]);
    assert!(outcomes("exec sleep 100") == [Outcome::Failed, Outcome::TimedOut]);
}
