//! Time by kernel, transfer, call and range, over all processes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use super::timeline::{Kind, Timeline};

const TABLES: [(&str, &[Kind]); 4] = [
    ("Kernel", &[Kind::Kernel]),
    ("Transfer", &[Kind::Transfer]),
    ("Call", &[Kind::Call]),
    ("Range", &[Kind::Range, Kind::FreeRange]),
];

pub fn format(timelines: &[Timeline]) -> String {
    let slices = || timelines.iter().flat_map(|timeline| &timeline.slices);
    let mut text = String::new();
    for (title, kinds) in TABLES {
        let mut times = BTreeMap::<&str, Vec<u64>>::new();
        for slice in slices().filter(|slice| slice.has_ended && kinds.contains(&slice.kind)) {
            times.entry(&slice.name).or_default().push(slice.end - slice.start);
        }
        let mut rows = Vec::from_iter(times.into_iter().map(|(name, times)| (times.iter().sum::<u64>(), name, times)));
        rows.sort_by_key(|row| Reverse(row.0));
        let all: u64 = rows.iter().map(|row| row.0).sum();
        if !rows.is_empty() {
            let _ = writeln!(text, "\n     Total   Share     Count     Median    Longest  {title}");
        }
        for (total, name, mut times) in rows {
            times.sort_unstable();
            let (count, share) = (times.len(), 100.0 * total as f64 / all.max(1) as f64);
            let [total, median, longest] = [total, times[count / 2], times[count - 1]].map(duration);
            let _ =
                writeln!(text, "{total:>10} {share:>6.1}% {count:>9} {median:>10} {longest:>10}  {}", printable(name));
        }
    }
    let mut open = BTreeMap::<&str, usize>::new();
    slices().filter(|slice| !slice.has_ended).for_each(|slice| *open.entry(&slice.name).or_default() += 1);
    if !open.is_empty() {
        text += "\n     Count  Not seen to end\n";
    }
    open.into_iter().for_each(|(name, count)| _ = writeln!(text, "{count:>10}  {}", printable(name)));
    text
}

fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}

fn duration(nanoseconds: u64) -> String {
    let power = nanoseconds.max(1).ilog(1000).clamp(1, 3) as usize;
    format!("{:.2} {}", nanoseconds as f64 / 1000f64.powi(power as i32), ["µs", "ms", "s"][power - 1])
}

#[test]
fn durations_take_a_unit_that_suits_them() {
    assert_eq!(
        [0, 40, 1500, 2_000_000, 4_000_000_000_000].map(duration),
        ["0.00 µs", "0.04 µs", "1.50 µs", "2.00 ms", "4000.00 s"]
    );
}
