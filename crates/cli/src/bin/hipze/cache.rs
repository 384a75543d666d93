//! `hipze cache`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use hipze_compiler_client::cache::{self, Cache};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Show where the cache is, and how full (the default)
    Show,
    /// Remove the entries least recently used down to this size, now and whenever the cache outgrows it
    Limit {
        /// Bytes, or a number with K, M, G or T
        #[arg(value_parser = parse_size)]
        size: u64,
    },
    /// Remove all entries
    Clear,
}

pub fn run(action: Action) -> Result<ExitCode> {
    let folder = Cache::user().folder().context("no folder can hold the cache; set HIPZE_CACHE_DIR")?;
    let changed = match action {
        Action::Show => Ok(()),
        Action::Limit { size } => cache::size::set_limit(folder, size),
        Action::Clear => cache::size::shrink(folder, 0),
    };
    changed.with_context(|| format!("cannot change {}", folder.display()))?;
    let entries = cache::size::entries(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    println!("Folder   {}", folder.display());
    println!("Entries  {}", entries.len());
    println!("Size     {}", format_size(entries.iter().map(|entry| entry.bytes).sum()));
    println!("Limit    {}", format_size(cache::size::limit(folder)));
    Ok(ExitCode::SUCCESS)
}

const UNITS: [&str; 5] = ["", "K", "M", "G", "T"];

fn parse_size(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = UNITS.iter().position(|known| *known == unit.trim_end_matches("IB").trim_end_matches('B'));
    let bytes = number.trim().parse::<f64>().ok().zip(power).map(|(number, power)| number * 1024f64.powi(power as i32));
    let bytes = bytes.filter(|bytes| (0.0..u64::MAX as f64).contains(bytes));
    bytes.map(|bytes| bytes as u64).ok_or("expected a size such as 500M or 2G")
}

pub fn format_size(bytes: u64) -> String {
    match (bytes.max(1).ilog(1024) as usize).min(UNITS.len() - 1) {
        0 => format!("{bytes} B"),
        power => format!("{:.1} {}iB", bytes as f64 / 1024f64.powi(power as i32), UNITS[power]),
    }
}

#[test]
fn sizes_are_read_and_written() {
    assert_eq!(["0", "12", "1.5k", "500 MiB", "2GB"].map(parse_size), [0, 12, 1536, 500 << 20, 2 << 30].map(Ok));
    assert!(["", "M", "-1", "1X", "1e3", "99999999T"].iter().all(|text| parse_size(text).is_err()));
    assert_eq!([0, 1023, 1536, 3 << 30].map(format_size), ["0 B", "1023 B", "1.5 KiB", "3.0 GiB"]);
}
