//! Our figure over a peer's, from runs made in turn.

use std::fmt;

pub struct Ratio {
    pub ours: f64,
    pub peer: f64,
    pub median: f64,
    low: f64,
    high: f64,
}

impl Ratio {
    /// Takes our figure and the peer's for each round.
    pub fn of(rounds: &[(f64, f64)]) -> Self {
        let sorted = |pick: fn(&(f64, f64)) -> f64| {
            let mut values: Vec<_> = rounds.iter().map(pick).collect();
            values.sort_by(f64::total_cmp);
            values
        };
        let (ratios, middle) = (sorted(|(ours, peer)| ours / peer), rounds.len() / 2);
        let (ours, peer) = (sorted(|round| round.0)[middle], sorted(|round| round.1)[middle]);
        Self { ours, peer, median: ratios[middle], low: ratios[0], high: ratios[ratios.len() - 1] }
    }

    /// Starts a Markdown table.
    pub fn heading(title: &str, peer: &str) {
        println!("\n| {title} | hipze | {peer} | Ratio (least to most) |\n|---|---|---|---|");
    }

    pub fn row(&self, name: &str, show: fn(f64) -> String) {
        println!("| {name} | {} | {} | {self} |", show(self.ours), show(self.peer));
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.2} ({:.2} to {:.2})", self.median, self.low, self.high)
    }
}

pub fn duration(seconds: f64) -> String {
    if seconds < 1e-3 { format!("{:.2} µs", seconds * 1e6) } else { format!("{:.2} ms", seconds * 1e3) }
}

pub fn megabytes(bytes: f64) -> String {
    format!("{:.1} MB", bytes / 1e6)
}
