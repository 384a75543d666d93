//! Our figures over a peer's, from runs made in turn.

use std::fmt;

use anyhow::{Context, Result, ensure};
use xshell::Cmd;

/// The name of the row that sums up a table of kernels.
pub const MEAN: &str = "Geometric mean";

#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    Bytes,
    Count,
}

pub struct Figure {
    pub name: String,
    pub value: f64,
    pub unit: Unit,
}

impl Figure {
    pub fn new(name: &str, value: f64, unit: Unit) -> Self {
        Self { name: name.into(), value, unit }
    }
}

/// Runs a benchmark. Each line of its output has a name, a number and a unit between tabs.
pub fn figures(program: Cmd) -> Result<Vec<Figure>> {
    let figure = |line: &str| {
        let [name, value, unit] = line.split('\t').collect::<Vec<_>>()[..] else { return None };
        let (_, unit) =
            [("s", Unit::Seconds), ("B", Unit::Bytes), ("", Unit::Count)].into_iter().find(|known| known.0 == unit)?;
        Some(Figure::new(name, value.parse().ok()?, unit))
    };
    let program = program.ignore_status();
    let output = program.output()?;
    ensure!(output.status.success(), "`{program}`: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    let output = String::from_utf8(output.stdout)?;
    output.lines().map(|line| figure(line).with_context(|| format!("`{program}` printed `{line}`"))).collect()
}

struct Row {
    name: String,
    unit: Unit,
    /// Ours and the peer's.
    rounds: Vec<[f64; 2]>,
}

impl Row {
    fn sorted(&self, pick: impl Fn([f64; 2]) -> f64) -> Vec<f64> {
        let mut values: Vec<_> = self.rounds.iter().copied().map(pick).collect();
        values.sort_by(f64::total_cmp);
        values
    }

    fn median(&self, pick: impl Fn([f64; 2]) -> f64) -> f64 {
        self.sorted(pick)[self.rounds.len() / 2]
    }

    fn show(&self, value: f64) -> String {
        let (value, unit) = match self.unit {
            Unit::Seconds if value < 1e-3 => (value * 1e6, " µs"),
            Unit::Seconds => (value * 1e3, " ms"),
            Unit::Bytes if value < 1e3 => (value, " B"),
            Unit::Bytes if value < 1e6 => (value / 1e3, " KB"),
            Unit::Bytes => (value / 1e6, " MB"),
            Unit::Count => (value, ""),
        };
        format!("{value:.*}{unit}", [100.0, 10.0, 1.0].into_iter().filter(|&limit| value < limit).count())
    }
}

fn ratio([ours, peer]: [f64; 2]) -> f64 {
    ours / peer
}

/// It prints as Markdown. Its heading is unique.
pub struct Table {
    heading: [String; 3],
    rows: Vec<Row>,
    has_mean: bool,
}

impl Table {
    pub fn new(title: &str, ours: &str, peer: &str) -> Self {
        Self { heading: [title, ours, peer].map(Into::into), rows: Vec::new(), has_mean: false }
    }

    pub fn with_mean(self) -> Self {
        Self { has_mean: true, ..self }
    }

    /// Adds one run of each side. The peer may have more rows.
    pub fn add(&mut self, ours: &[Figure], peer: &[Figure]) -> Result<()> {
        for Figure { name, value, unit } in ours {
            let theirs =
                peer.iter().find(|figure| figure.name == *name).with_context(|| format!("no figure for {name}"))?;
            let round = [*value, theirs.value];
            match self.rows.iter_mut().find(|row| row.name == *name) {
                Some(row) => row.rounds.push(round),
                None => self.rows.push(Row { name: name.clone(), unit: *unit, rounds: vec![round] }),
            }
        }
        Ok(())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "| {} | Ratio (least to most) |\n|---|---|---|---|", self.heading.join(" | "))?;
        for row in &self.rows {
            let [ours, peer] = [0, 1].map(|side| row.show(row.median(|round| round[side])));
            let (ratios, median) = (row.sorted(ratio), row.median(ratio));
            let (least, most, digits) = (ratios[0], ratios[ratios.len() - 1], if median < 0.1 { 3 } else { 2 });
            let spread = format!("{median:.digits$} ({least:.digits$} to {most:.digits$})");
            writeln!(formatter, "| {} | {ours} | {peer} | {spread} |", row.name)?;
        }
        if self.has_mean {
            let mean = self.rows.iter().map(|row| row.median(ratio).ln()).sum::<f64>() / self.rows.len() as f64;
            writeln!(formatter, "| {MEAN} | | | {:.2} |", mean.exp())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_has_the_median_and_the_ends_of_the_ratios() {
        let mut table = Table::new("Time", "we", "they").with_mean();
        for (ours, peer) in [(2e-6, 4e-6), (9e-6, 3e-6), (5e-6, 2.5e-6)] {
            let run = |value| [Figure::new("a", value, Unit::Seconds), Figure::new("b", 2e3, Unit::Bytes)];
            table.add(&run(ours), &run(peer)).unwrap();
        }
        let rows = "| a | 5.00 µs | 3.00 µs | 2.00 (0.50 to 3.00) |\n| b | 2.00 KB | 2.00 KB | 1.00 (1.00 to 1.00) |\n";
        assert!(table.to_string().ends_with(&format!("{rows}| Geometric mean | | | 1.41 |\n")), "{table}");
    }
}
