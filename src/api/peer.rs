//! Access between devices.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::prelude::*;

/// `HSA_AMD_LINK_INFO_TYPE_PCIE`.
const PCIE_LINK: u32 = 2;

/// Whether `device` can reach `peer`'s memory, and with atomics.
fn access(device: &'static Device, peer: &'static Device) -> Result<(bool, bool)> {
    let shares_context = device != peer && Arc::ptr_eq(&device.session()?.context, &peer.session()?.context);
    Ok(if shares_context { device.hardware.access_to(peer.hardware) } else { (false, false) })
}

pub fn enable(device: &'static Device, peer: &'static Device, flags: u32) -> Result {
    valid(flags == 0)?;
    ensure(access(device, peer)?.0, Error::InvalidDevice)?;
    // Work that uses the peer may outlast the access.
    device.session()?.uses_peer_memory.store(true, Ordering::Relaxed);
    let peers = &mut device.settings.lock().peers;
    ensure(!peers.contains(&peer.ordinal()), Error::PeerAccessAlreadyEnabled).map(|()| peers.push(peer.ordinal()))
}

pub fn disable(device: &Device, peer: &Device) -> Result {
    ensure(device != peer, Error::InvalidDevice)?;
    let peers = &mut device.settings.lock().peers;
    ensure(peers.contains(&peer.ordinal()), Error::PeerAccessNotEnabled)?;
    peers.retain(|&ordinal| ordinal != peer.ordinal());
    Ok(())
}

#[apply(entry)]
fn hipDeviceCanAccessPeer(can_access: Out<i32>, device: i32, peer: i32) -> Result {
    can_access.require()?;
    can_access.set(access(store::by_ordinal(device)?, store::by_ordinal(peer)?)?.0.into())
}

#[apply(entry)]
fn hipDeviceEnablePeerAccess(peer: i32, flags: u32) -> Result {
    enable(Device::current()?, store::by_ordinal(peer)?, flags)
}

#[apply(entry)]
fn hipDeviceDisablePeerAccess(peer: i32) -> Result {
    disable(Device::current()?, store::by_ordinal(peer)?)
}

#[apply(entry)]
fn hipDeviceGetP2PAttribute(value: Out<i32>, attribute: u32, source: i32, target: i32) -> Result {
    value.require()?;
    ensure(source != target, Error::InvalidDevice)?;
    let (can_access, has_atomics) = access(store::by_ordinal(source)?, store::by_ordinal(target)?)?;
    value.set(match attribute {
        hipDevP2PAttrPerformanceRank => 0,
        hipDevP2PAttrAccessSupported | hipDevP2PAttrHipArrayAccessSupported => can_access.into(),
        hipDevP2PAttrNativeAtomicSupported => has_atomics.into(),
        _ => return Err(Error::InvalidValue),
    })
}

/// Level Zero's core does not report fabrics, so devices that reach each other count as one hop of PCIe apart, and
/// others as two, through the host.
#[apply(entry)]
fn hipExtGetLinkTypeAndHopCount(first: i32, second: i32, link: Out<u32>, hops: Out<u32>) -> Result {
    valid(!link.is_null() && !hops.is_null() && first != second && first >= 0 && second >= 0)?;
    let (can_access, _) = access(store::by_ordinal(first)?, store::by_ordinal(second)?)?;
    link.set(PCIE_LINK).and(hops.set(if can_access { 1 } else { 2 }))
}
