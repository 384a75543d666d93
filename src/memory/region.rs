//! One side of a copy or a fill: its shape, and the memory that it lies in.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Allocation, Kind, find};
use crate::device::{Device, Session};
use crate::error::{Error, Result, ensure, valid};
use crate::soname;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Side {
    pub address: usize,
    /// Bytes from one row to the next, and from one slice to the next.
    pub pitch: usize,
    pub slice_pitch: usize,
}

/// Where one side lies, as a session sees it.
#[derive(Clone)]
pub enum Location {
    /// Host memory that the session's driver does not know.
    Pageable,
    Reachable(Arc<Allocation>),
    /// Memory that the program allocated in the session's context through Level Zero.
    Native,
    /// Memory of a device that this one cannot reach.
    Remote(Arc<Allocation>),
}

impl Side {
    pub fn dense(address: usize, [width, height, _]: [usize; 3]) -> Self {
        Self { address, pitch: width, slice_pitch: width.saturating_mul(height) }
    }

    /// The bytes from the first to the last of a region that is not empty.
    fn span(&self, [width, height, depth]: [usize; 3]) -> Result<usize> {
        ensure(height == 1 || self.pitch >= width, Error::InvalidPitchValue)?;
        let slice = self.pitch.checked_mul(height - 1).and_then(|rows| rows.checked_add(width));
        let slice = slice.filter(|&slice| depth == 1 || self.slice_pitch >= slice);
        let span = slice.and_then(|slice| self.slice_pitch.checked_mul(depth - 1)?.checked_add(slice));
        span.filter(|&span| self.address.checked_add(span).is_some()).ok_or(Error::InvalidValue)
    }

    /// Finds the memory, and checks that the region fits it.
    pub fn locate(&self, session: &Session, extent: [usize; 3]) -> Result<Location> {
        valid(self.address != 0)?;
        let span = self.span(extent)?;
        let Some(allocation) = find(self.address) else {
            let is_native = session.is_exposed.load(Relaxed) && session.context.knows(self.address);
            return Ok(if is_native { Location::Native } else { Location::Pageable });
        };
        let owner = allocation.session_at(self.address).device;
        valid(allocation.contains(self.address, span))?;
        // It is from before a reset. Another thread is about to free it, without waiting for this session.
        let is_stale = allocation.session.device == session.device && !std::ptr::eq(&*allocation.session, session);
        valid(!is_stale || allocation.kind == Kind::ManagedVariable)?;
        let shares_context = Arc::ptr_eq(&allocation.session.context, &session.context);
        if allocation.kind.is_host_visible() {
            return Ok(if shares_context { Location::Reachable(allocation) } else { Location::Pageable });
        }
        let is_remote = owner != session.device && !(shares_context && session.device.reaches(owner));
        if let Ok(reserved) = allocation.reserved() {
            reserved.check_access(self.address, span, if is_remote { owner } else { session.device })?;
        }
        if is_remote {
            return Ok(Location::Remote(allocation));
        }
        if owner != session.device {
            session.uses_peer_memory.store(true, Relaxed);
        }
        Ok(Location::Reachable(allocation))
    }

    /// The side that starts at this byte, row and slice of this one.
    pub fn at(self, [x, y, z]: [usize; 3]) -> Result<Self> {
        let offset = || self.pitch.checked_mul(y)?.checked_add(self.slice_pitch.checked_mul(z)?)?.checked_add(x);
        let address = offset().and_then(|offset| self.address.checked_add(offset)).filter(|_| self.address != 0);
        Ok(Self { address: address.ok_or(Error::InvalidValue)?, ..self })
    }

    pub fn moved(self, bytes: usize) -> Self {
        Self { address: self.address + bytes, ..self }
    }

    pub fn row(self, row: usize, slice: usize) -> Self {
        self.moved(row * self.pitch + slice * self.slice_pitch)
    }
}

impl Location {
    pub fn is_pageable(&self) -> bool {
        matches!(self, Self::Pageable)
    }

    /// The session that can copy this side: `session` itself, or the owner of remote memory. `None` for pageable
    /// memory.
    pub fn copying_session(&self, side: Side, session: &Arc<Session>) -> Option<Arc<Session>> {
        match self {
            Self::Pageable => None,
            Self::Reachable(_) | Self::Native => Some(session.clone()),
            Self::Remote(found) => Some(found.session_at(side.address).into_owned()),
        }
    }

    /// The device that has this side, if it is device memory and not the session's. AMD runs a blocking copy of it on
    /// that device's default stream, so programs read a device's results without making it current.
    pub fn other_device(&self, side: Side, session: &Session) -> Option<&'static Device> {
        let (Self::Reachable(found) | Self::Remote(found)) = self else { return None };
        Some(found.session_at(side.address).device).filter(|&it| it != session.device && !found.kind.is_host_visible())
    }

    pub fn mapping_boundary_within(&self, address: usize, size: usize) -> Option<usize> {
        let Self::Reachable(allocation) = self else { return None };
        allocation.mapping_boundary_within(address, size)
    }

    pub fn is_host_visible(&self) -> bool {
        matches!(self, Self::Reachable(found) if found.kind.is_host_visible())
    }

    /// Whether a synchronous call may return before it has finished with this memory. From HIP 6 on, AMD's do for
    /// linear device memory.
    pub fn allows_early_return(&self) -> bool {
        let Self::Reachable(found) = self else { return false };
        !found.kind.is_host_visible()
            && found.kind != Kind::Array
            && !found.is_synchronous.load(Relaxed)
            && !soname::is_loaded(5)
    }
}
