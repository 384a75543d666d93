//! Which streams are capturing, and which calls that forbids. While there is no capture, it costs a call one atomic
//! load.
//!
//! `graph::capture` builds the graph. This layer only knows each stream's latest nodes, by their handles.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::Stream;
use crate::abi::*;
use crate::device::Device;
use crate::error::{Error, Result, ensure, valid};
use crate::sync::{Mutex, Rank};
use crate::thread;

static CAPTURES: Mutex<Vec<Capture>> = Mutex::new(Rank::Captures, Vec::new());
static IS_ANY: AtomicBool = AtomicBool::new(false);

pub struct Capture {
    pub id: u64,
    mode: u32,
    thread: libc::pthread_t,
    /// What `graph::capture` keeps. It is dropped under no lock.
    pub graph: Box<dyn Any + Send>,
    pub is_invalidated: bool,
    /// The first is the stream that began the capture.
    pub members: Vec<Member>,
}

pub struct Member {
    pub stream: Arc<Stream>,
    /// The nodes that its next node will depend on.
    pub dependencies: Vec<usize>,
}

impl Capture {
    pub fn invalidate(&mut self, error: Error) -> Error {
        self.is_invalidated = true;
        error
    }
}

impl Member {
    pub fn add_dependencies(&mut self, nodes: &[usize]) {
        for node in nodes {
            if !self.dependencies.contains(node) {
                self.dependencies.push(*node);
            }
        }
    }
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: the call has no preconditions.
    unsafe { libc::pthread_self() }
}

#[inline]
pub fn is_any() -> bool {
    IS_ANY.load(Ordering::Acquire)
}

/// The index of the stream's capture, and the stream's index among its members.
fn find(captures: &[Capture], stream: &Stream) -> Option<(usize, usize)> {
    let member_index =
        |capture: &Capture| capture.members.iter().position(|member| std::ptr::eq(&*member.stream, stream));
    captures.iter().enumerate().find_map(|(index, capture)| Some((index, member_index(capture)?)))
}

/// Changes the stream's capture, unless that is invalidated. `change` also gets the stream's index among the members.
pub fn with_member<T>(stream: &Stream, change: impl FnOnce(&mut Capture, usize) -> Result<T>) -> Result<T> {
    let mut captures = CAPTURES.lock();
    let (index, member) = find(&captures, stream).ok_or(Error::IllegalState)?;
    ensure(!captures[index].is_invalidated, Error::StreamCaptureInvalidated)?;
    change(&mut captures[index], member)
}

/// Whether the stream is capturing.
#[inline]
pub fn is_on(stream: &Stream) -> bool {
    is_any() && find(&CAPTURES.lock(), stream).is_some()
}

/// Refuses an operation that cannot be captured, if the stream is capturing or would wait for one that is.
#[inline]
pub fn refuse_on(stream: &Stream) -> Result {
    if is_any() { refuse_during_capture(stream) } else { Ok(()) }
}

#[cold]
fn refuse_during_capture(stream: &Stream) -> Result {
    let mut captures = CAPTURES.lock();
    if let Some((index, _)) = find(&captures, stream) {
        let capture = &mut captures[index];
        ensure(!capture.is_invalidated, Error::StreamCaptureInvalidated)?;
        return Err(capture.invalidate(Error::StreamCaptureUnsupported));
    }
    invalidate_all(captures.iter_mut().filter(|capture| is_peer(capture, stream)), Error::StreamCaptureImplicit)
}

/// Returns `error` if there is any capture to invalidate.
fn invalidate_all<'a>(captures: impl Iterator<Item = &'a mut Capture>, error: Error) -> Result {
    let mut result = Ok(());
    for capture in captures {
        result = Err(capture.invalidate(error));
    }
    result
}

/// Whether `stream` is a legacy stream, and would implicitly wait for a member of the capture.
fn is_peer(capture: &Capture, stream: &Stream) -> bool {
    let is_blocking =
        |member: &Member| member.stream.queue.is_blocking() && Arc::ptr_eq(&member.stream.session, &stream.session);
    stream.queue.is_legacy() && capture.members.iter().any(is_blocking)
}

/// Refuses a call that a capture would silently miss, such as an allocation or a device wait, if the capture modes
/// forbid it.
#[inline]
pub fn refuse_unsafe_call() -> Result {
    if !is_any() {
        return Ok(());
    }
    let (mode, me) = (thread::with(|thread| thread.capture_mode.get()), this_thread());
    let forbids = |capture: &&mut Capture| match mode {
        hipStreamCaptureModeRelaxed => false,
        _ if capture.thread == me => capture.mode != hipStreamCaptureModeRelaxed,
        _ => mode == hipStreamCaptureModeGlobal && capture.mode == hipStreamCaptureModeGlobal,
    };
    invalidate_all(CAPTURES.lock().iter_mut().filter(forbids), Error::StreamCaptureUnsupported)
}

/// A wait for a device would cover its capturing streams, whatever their mode.
pub fn refuse_device_wait(device: &Device) -> Result {
    refuse_unsafe_call()?;
    if !is_any() {
        return Ok(());
    }
    let is_here = |capture: &&mut Capture| capture.members.iter().any(|member| member.stream.session.device == device);
    invalidate_all(CAPTURES.lock().iter_mut().filter(is_here), Error::StreamCaptureUnsupported)
}

/// `prepare` returns the graph, and the nodes that the first captured node is to depend on.
pub fn begin(
    stream: Arc<Stream>,
    mode: u32,
    prepare: impl FnOnce() -> Result<(Box<dyn Any + Send>, Vec<usize>)>,
) -> Result {
    static BEGUN: AtomicU64 = AtomicU64::new(1);
    valid(mode <= hipStreamCaptureModeRelaxed)?;
    ensure(!stream.queue.is_legacy(), Error::StreamCaptureUnsupported)?;
    let mut captures = CAPTURES.lock();
    ensure(find(&captures, &stream).is_none(), Error::IllegalState)?;
    let (graph, dependencies) = prepare()?;
    let (id, members) = (BEGUN.fetch_add(1, Ordering::Relaxed), vec![Member { stream, dependencies }]);
    captures.push(Capture { id, mode, thread: this_thread(), graph, is_invalidated: false, members });
    IS_ANY.store(true, Ordering::Release);
    Ok(())
}

/// Ends the capture that this stream began, and returns it.
pub fn end(stream: &Stream) -> Result<Capture> {
    let mut captures = CAPTURES.lock();
    let (index, member) = find(&captures, stream).ok_or(Error::IllegalState)?;
    if member != 0 {
        return Err(captures[index].invalidate(Error::StreamCaptureUnmatched));
    }
    let is_right_thread =
        captures[index].mode == hipStreamCaptureModeRelaxed || captures[index].thread == this_thread();
    ensure(is_right_thread, Error::StreamCaptureWrongThread)?;
    let capture = captures.swap_remove(index);
    IS_ANY.store(!captures.is_empty(), Ordering::Release);
    Ok(capture)
}

/// Ends the captures that these streams began, and takes them out of the others.
pub fn leave_where(is_gone: impl Fn(&Stream) -> bool) {
    if !is_any() {
        return;
    }
    let mut captures = CAPTURES.lock();
    let ended: Vec<_> = captures.extract_if(.., |capture| is_gone(&capture.members[0].stream)).collect();
    let left = captures.iter_mut().flat_map(|capture| capture.members.extract_if(.., |member| is_gone(&member.stream)));
    let left: Vec<_> = left.collect();
    IS_ANY.store(!captures.is_empty(), Ordering::Release);
    drop((captures, left, ended));
}

/// Reads the stream's capture, even an invalidated one. Returns `None` if the stream is not capturing.
pub fn inspect<T>(stream: &Stream, read: impl FnOnce(&Capture, &Member) -> T) -> Result<Option<T>> {
    let captures = CAPTURES.lock();
    ensure(!captures.iter().any(|capture| is_peer(capture, stream)), Error::StreamCaptureImplicit)?;
    Ok(find(&captures, stream).map(|(index, member)| read(&captures[index], &captures[index].members[member])))
}

/// Makes the stream's next node depend on these nodes of capture `id`, which it joins if it is no member yet. Returns
/// `false` if that capture has ended.
pub fn join(stream: &Arc<Stream>, id: u64, nodes: &[usize]) -> Result<bool> {
    let mut captures = CAPTURES.lock();
    let Some(index) = captures.iter().position(|capture| capture.id == id) else { return Ok(false) };
    let membership = find(&captures, stream);
    if let Some((other, _)) = membership.filter(|&(other, _)| other != index) {
        captures[other].is_invalidated = true;
        return Err(captures[index].invalidate(Error::StreamCaptureMerge));
    }
    let capture = &mut captures[index];
    ensure(!capture.is_invalidated, Error::StreamCaptureInvalidated)?;
    match membership {
        Some((_, member)) => capture.members[member].add_dependencies(nodes),
        None if stream.queue.is_legacy() => return Err(capture.invalidate(Error::StreamCaptureImplicit)),
        None => capture.members.push(Member { stream: stream.clone(), dependencies: nodes.to_vec() }),
    }
    Ok(true)
}

/// Refuses a host query or wait for an event that capture `id` recorded, unless that capture has ended.
pub fn refuse_captured_event(id: u64) -> Result {
    let mut captures = CAPTURES.lock();
    captures
        .iter_mut()
        .find(|capture| capture.id == id)
        .map_or(Ok(()), |capture| Err(capture.invalidate(Error::CapturedEvent)))
}
