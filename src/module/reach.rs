//! Pinned, registered and managed memory that a kernel's device cannot reach.
//!
//! On AMD, every device reaches all of it. Here it belongs to one driver's context, and some drivers keep managed
//! memory to one device and its peers.

use std::sync::{Arc, Once};

use crate::device::{Device, Session};
use crate::error::{Error, Result, warn_user};
use crate::memory::{self, Allocation, Kind};
use crate::ze;

/// The check for one kernel on one device.
pub struct Reach {
    kernel: String,
    device: &'static Device,
    context: Arc<ze::Context>,
    warned: Once,
}

impl Reach {
    pub fn new(kernel: &str, session: &Session) -> Self {
        Self { kernel: kernel.into(), device: session.device, context: session.context.clone(), warned: Once::new() }
    }

    /// Any word of the argument block may be a pointer.
    #[cold]
    pub fn check_arguments(&self, block: &[u8]) -> Result {
        let words = block.as_chunks().0.iter().map(|&word| usize::from_le_bytes(word));
        words.filter_map(memory::find).try_for_each(|allocation| self.check(&allocation))
    }

    pub fn check(&self, allocation: &Allocation) -> Result {
        let (device, owner) = (self.device, allocation.session.device);
        if !allocation.kind.is_host_visible() || device.hardware.has_pageable_access {
            return Ok(());
        }
        let cause = if !std::ptr::eq(device.hardware.driver, owner.hardware.driver) {
            "has another driver"
        } else if !Arc::ptr_eq(&self.context, &allocation.session.context) {
            "has another context"
        } else if allocation.kind.is_managed() && !device.reaches_managed_memory_of(owner) {
            "is not its peer"
        } else {
            return Ok(());
        };
        let what = match allocation.kind {
            Kind::Pinned => "is given pinned memory",
            Kind::Registered => "is given registered memory",
            Kind::Managed => "is given managed memory",
            _ => "may use a __managed__ variable",
        };
        self.warned.call_once(|| {
            warn_user(format_args!(
                "kernel {} on device {} {what} of device {}, which {cause}; copy the data, or choose devices with \
                 HIP_VISIBLE_DEVICES",
                self.kernel,
                device.ordinal(),
                owner.ordinal()
            ));
        });
        Err(Error::InvalidDevicePointer)
    }
}
