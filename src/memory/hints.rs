//! Advice about managed memory. Level Zero takes some of it but reports none, so we keep it, by range.

use std::collections::BTreeMap;

use super::Allocation;

const PAGE: usize = 4096;

/// Devices are ordinals, with -1 for the host.
#[derive(Clone, Default, PartialEq)]
pub struct Hint {
    pub is_read_mostly: bool,
    pub is_coarse: bool,
    pub preferred: Option<i32>,
    pub last_prefetch: Option<i32>,
    pub accessed_by: Vec<i32>,
}

/// Each hint holds from its address up to the next one's. Before the first, the default does.
#[derive(Default)]
pub struct Hints(BTreeMap<usize, Hint>);

impl Hints {
    fn at(&self, address: usize) -> Hint {
        self.0.range(..=address).next_back().map(|(_, hint)| hint.clone()).unwrap_or_default()
    }
}

impl Allocation {
    /// Changes the hints of the pages that the range touches.
    pub fn hint(&self, address: usize, size: usize, change: impl Fn(&mut Hint)) {
        let (start, end) = (address / PAGE * PAGE, (address + size).next_multiple_of(PAGE));
        let mut hints = self.hints.lock();
        for edge in [end, start] {
            let hint = hints.at(edge);
            hints.0.insert(edge, hint);
        }
        hints.0.range_mut(start..end).for_each(|(_, hint)| change(hint));
    }

    /// The hints of the range's parts. There is at least one.
    pub fn hints(&self, address: usize, size: usize) -> Vec<Hint> {
        let hints = self.hints.lock();
        let later = hints.0.range(address..address + size).map(|(_, hint)| hint.clone());
        [hints.at(address)].into_iter().chain(later).collect()
    }
}
