//! A shared pool's descriptor. Each block is shared by itself, so this only has to name the device.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;

use crate::device::{Device, store};
use crate::error::{Error, Result, valid};

const MAGIC: [u8; 16] = *b"hipze pool 1\0\0\0\0";

pub fn export(device: &Device) -> Result<OwnedFd> {
    let file = super::memory_file(c"hipze-pool")?;
    file.write_all_at([MAGIC, device.hardware.uuid].as_flattened(), 0).map_err(super::system_error)?;
    Ok(file.into())
}

/// The device of the pool that `descriptor` stands for.
pub fn import(descriptor: OwnedFd) -> Result<&'static Device> {
    let mut contents = [[0; 16]; 2];
    valid(File::from(descriptor).read_exact_at(contents.as_flattened_mut(), 0).is_ok() && contents[0] == MAGIC)?;
    let found = store::visible()?.iter().find(|device| device.hardware.uuid == contents[1]);
    found.copied().ok_or_else(|| Error::InvalidDevice.because("the shared pool's device is not visible here"))
}
