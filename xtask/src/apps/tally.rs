//! Counts how the cases of a suite ended.

use std::{collections::BTreeMap, fmt};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Passed,
    Failed,
    Crashed,
    TimedOut,
    Skipped,
}

#[derive(Default)]
pub struct Tally(BTreeMap<Outcome, usize>);

impl Tally {
    pub fn add(&mut self, outcome: Outcome) {
        *self.0.entry(outcome).or_default() += 1;
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// None has failed, and 98% have passed.
    pub fn is_good(&self) -> bool {
        let has_failures = [Outcome::Failed, Outcome::Crashed].iter().any(|outcome| self.0.contains_key(outcome));
        !has_failures && self.passed() > 0 && 100 * self.passed() >= 98 * self.total()
    }

    fn passed(&self) -> usize {
        self.0.get(&Outcome::Passed).copied().unwrap_or(0)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} of {} pass", self.passed(), self.total())?;
        self.0.iter().try_for_each(|(outcome, count)| match outcome {
            Outcome::Passed => Ok(()),
            Outcome::Failed => write!(out, "; **{count} failed**"),
            Outcome::Crashed => write!(out, "; **{count} crashed**"),
            Outcome::TimedOut => write!(out, "; {count} ran out of time"),
            Outcome::Skipped => write!(out, "; {count} skipped themselves"),
        })
    }
}

#[test]
fn a_skip_is_no_pass() {
    let mut tally = Tally::default();
    [[Outcome::Passed; 9].as_slice(), &[Outcome::Skipped]].concat().into_iter().for_each(|outcome| tally.add(outcome));
    assert_eq!((&*tally.to_string(), tally.is_good()), ("9 of 10 pass; 1 skipped themselves", false));
}
