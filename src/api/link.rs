//! Links. hipRTC joins relocatable code; a finished code object passes through, and can be joined with nothing.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::sync::{Arc, OnceLock};

use hipze_compiler_client::image;

use super::lookup::call_hiprtc;
use super::prelude::*;
use crate::handle::{Kind, Table};
use crate::sync::Mutex;

static LINKS: Table<Link> = Table::new(Kind::Link);

struct Link {
    inputs: Mutex<Vec<Input>>,
    /// The program reads this until it destroys the link.
    image: OnceLock<Vec<u8>>,
}

#[derive(Clone)]
struct Input {
    /// A `hipJitInputType`.
    kind: u32,
    bytes: Arc<[u8]>,
}

fn get(handle: usize) -> Result<Arc<Link>> {
    LINKS.get(handle).ok_or(Error::InvalidHandle)
}

fn is_relocatable(kind: u32) -> bool {
    (hipJitInputLLVMBitcode..=hipJitInputLLVMArchivesOfBundledBitcode).contains(&kind)
}

/// As on AMD, options have no effect.
#[apply(entry)]
fn hipLinkCreate(count: u32, options: In<u32>, values: In<usize>, link: Out<usize>) -> Result {
    valid(!link.is_null() && (count == 0 || !(options.is_null() || values.is_null())))?;
    link.set(LINKS.insert(Arc::new(Link { inputs: Mutex::leaf(Vec::new()), image: OnceLock::new() }))?)
}

fn add(link: &Link, kind: u32, bytes: &[u8]) -> Result {
    let is_finished = [hipJitInputCubin, hipJitInputFatBinary, hipJitInputSpirv].contains(&kind);
    valid(!bytes.is_empty() && (is_finished || is_relocatable(kind)))?;
    ensure(link.image.get().is_none(), Error::IllegalState)?;
    link.inputs.lock().push(Input { kind, bytes: bytes.into() });
    Ok(())
}

#[apply(entry)]
fn hipLinkAddData(link: usize, kind: u32, data: In<u8>, size: usize) -> Result {
    add(&*get(link)?, kind, data.slice(size)?)
}

#[apply(entry)]
fn hipLinkAddFile(link: usize, kind: u32, path: Text) -> Result {
    let link = get(link)?;
    add(&link, kind, &std::fs::read(OsStr::from_bytes(path.get()?.to_bytes())).map_err(|_| Error::FileNotFound)?)
}

fn join(inputs: &[Input]) -> Result<Vec<u8>> {
    let (mut link, mut image, mut size) = (0, 0, 0);
    let call = |name: &CStr, arguments| {
        // SAFETY: each use below passes what the function of that name takes.
        ensure(unsafe { call_hiprtc(name, arguments) }? as u32 == 0, Error::InvalidImage)
    };
    call(c"hiprtcLinkCreate", [0, 0, 0, &raw mut link as usize, 0, 0, 0, 0])?;
    let add = |Input { kind, bytes }: &Input| {
        call(c"hiprtcLinkAddData", [link, *kind as usize, bytes.as_ptr() as usize, bytes.len(), 0, 0, 0, 0])
    };
    let results = [link, &raw mut image as usize, &raw mut size as usize, 0, 0, 0, 0, 0];
    let linked = inputs.iter().try_for_each(add).and_then(|()| call(c"hiprtcLinkComplete", results));
    // SAFETY: hipRTC has given the image, which lives until its link is destroyed.
    let copied = linked.and_then(|()| Ok(unsafe { In::<u8>::from_field(image) }.slice(size)?.to_vec()));
    call(c"hiprtcLinkDestroy", [link, 0, 0, 0, 0, 0, 0, 0]).and(copied)
}

#[apply(entry)]
fn hipLinkComplete(link: usize, image: Out<*const u8>, size: Out<usize>) -> Result {
    let link = get(link)?;
    let inputs = link.inputs.lock().clone();
    valid(!image.is_null() && !size.is_null() && !inputs.is_empty())?;
    let made = match &inputs[..] {
        all if all.iter().all(|input| is_relocatable(input.kind)) => join(all)?,
        [only] => image::open(&only.bytes).map(|_| only.bytes.to_vec())?,
        _ => return Err(Error::InvalidImage.because("only bitcode can be linked: compile the parts with -fgpu-rdc")),
    };
    let kept = link.image.get_or_init(|| made);
    image.set(kept.as_ptr()).and(size.set(kept.len()))
}

#[apply(entry)]
fn hipLinkDestroy(link: usize) -> Result {
    LINKS.remove(link).map(drop).ok_or(Error::InvalidHandle)
}
