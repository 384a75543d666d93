//! What a list must remember on a driver whose lists are not independent, such as Intel's.

use level_zero_sys::*;

use super::{Context, Marker, backlog};

/// Intel's driver does copies up to these sizes on the calling thread, after waiting for the list. It never does that
/// for a copy of a region.
const CPU_COPY_BYTES: usize = 64 << 10;
const CPU_COPY_PAGEABLE_BYTES: usize = 10 << 20;

/// It keeps the pattern of each fill until `zeCommandListHostSynchronize`, which no append may overlap. So the host
/// waits through markers, and an appending thread makes that call after so many fills.
const MAX_KEPT_FILLS: u32 = 64;

pub(super) struct SharedEngine {
    is_in_order: bool,
    /// Set when a command is kept back, and cleared when the backlog is found gone.
    may_have_backlog: bool,
    last: Last,
    kept_fills: u32,
}

/// The list's last command.
enum Last {
    Nothing,
    Marker(Marker),
    Other,
}

impl SharedEngine {
    pub fn new(is_in_order: bool) -> Self {
        Self { is_in_order, may_have_backlog: false, last: Last::Nothing, kept_fills: 0 }
    }

    fn is_idle(&self) -> bool {
        match &self.last {
            Last::Nothing => true,
            Last::Marker(marker) => marker.wait(0) == Ok(true),
            Last::Other => false,
        }
    }

    /// Returns whether the list has a backlog.
    #[inline(never)]
    pub fn begin_append(&mut self, context: &Context, list: ze_command_list_handle_t) -> bool {
        self.may_have_backlog = self.may_have_backlog && backlog::exists(list);
        if self.kept_fills >= MAX_KEPT_FILLS && self.is_in_order && !self.may_have_backlog && self.is_idle() {
            // SAFETY: the list is valid, and nobody else appends to it. A later wait reports a lost device.
            if unsafe { context.api().zeCommandListHostSynchronize(list, 0) } == ZE_RESULT_SUCCESS {
                self.kept_fills = 0;
            }
        }
        self.last = Last::Other;
        self.may_have_backlog
    }

    pub fn may_have_backlog(&self) -> bool {
        self.may_have_backlog
    }

    pub fn note_backlog(&mut self) {
        self.may_have_backlog = true;
    }

    #[inline(never)]
    pub fn note_marker(&mut self, marker: &Marker) {
        self.last = Last::Marker(marker.clone());
    }

    pub fn note_fill(&mut self) {
        self.kept_fills = self.kept_fills.saturating_add(1);
    }

    /// Whether a plain copy might wait for the list, and a copy of one row could take its place. On an idle list the
    /// plain one is the quicker. The barriers of a list that is not in order keep copies of pinned memory off the CPU.
    pub fn copy_would_block(&self, context: &Context, to: usize, from: usize, size: usize) -> bool {
        let has_pageable = || [to, from].into_iter().any(|side| !context.knows(side) && !context.has_imported(side));
        let is_small = || size <= CPU_COPY_BYTES || size <= CPU_COPY_PAGEABLE_BYTES && has_pageable();
        self.is_in_order && size != 0 && to.abs_diff(from) >= size && is_small() && !self.is_idle()
    }
}
