//! Stream capture. While there is none, it costs each call one atomic load.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use rustc_hash::FxHashSet;

use super::{Graph, Work};
use crate::abi::*;
use crate::device::Device;
use crate::error::{Error, Result, ensure, valid};
use crate::event::{Event, Record};
use crate::stream::Stream;
use crate::sync::{Mutex, Rank};
use crate::thread;

static CAPTURES: Mutex<Vec<Capture>> = Mutex::new(Rank::Capture, Vec::new());
static IS_ANY: AtomicBool = AtomicBool::new(false);

struct Capture {
    id: u64,
    mode: u32,
    thread: libc::pthread_t,
    graph: Arc<Graph>,
    /// The program did not give the graph, so it never gets it if the capture fails.
    owns_graph: bool,
    is_spoiled: bool,
    /// The first is the stream that began the capture.
    members: Vec<Member>,
}

struct Member {
    stream: Arc<Stream>,
    /// The nodes that its next one will depend on.
    dependencies: Vec<usize>,
}

/// What the program can ask about a capturing stream.
pub struct Info {
    pub status: u32,
    pub id: u64,
    pub graph: usize,
    /// The address and the length of the dependencies, valid until the stream's next operation.
    pub dependencies: (usize, usize),
}

impl Capture {
    fn spoil(&mut self, error: Error) -> Error {
        self.is_spoiled = true;
        error
    }

    fn discard(self) {
        if self.owns_graph {
            let _ = self.graph.destroy();
        }
    }

    /// Whether the first stream has waited for all that the others have added.
    fn is_joined(&self) -> bool {
        let mut awaited = FxHashSet::default();
        let mut pending = self.members[0].dependencies.clone();
        self.graph.read(|contents| {
            while let Some(node) = pending.pop() {
                if awaited.insert(node) {
                    pending.extend(contents.nodes.get(&node).iter().flat_map(|node| &node.dependencies));
                }
            }
        });
        self.members.iter().flat_map(|member| &member.dependencies).all(|node| awaited.contains(node))
    }
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: the call has no preconditions.
    unsafe { libc::pthread_self() }
}

#[inline]
fn is_any() -> bool {
    IS_ANY.load(Ordering::Acquire)
}

/// The indices of the stream's capture and of its place in that.
fn find(captures: &[Capture], stream: &Stream) -> Option<(usize, usize)> {
    let place = |capture: &Capture| capture.members.iter().position(|member| std::ptr::eq(&*member.stream, stream));
    captures.iter().enumerate().find_map(|(index, capture)| Some((index, place(capture)?)))
}

/// Changes a sound capture, of which the stream is the member with the index given.
fn with_member<T>(stream: &Stream, change: impl FnOnce(&mut Capture, usize) -> Result<T>) -> Result<T> {
    let mut captures = CAPTURES.lock();
    let (index, member) = find(&captures, stream).ok_or(Error::IllegalState)?;
    ensure(!captures[index].is_spoiled, Error::StreamCaptureInvalidated)?;
    change(&mut captures[index], member)
}

fn merge(dependencies: &mut Vec<usize>, more: &[usize]) {
    for node in more {
        if !dependencies.contains(node) {
            dependencies.push(*node);
        }
    }
}

/// Whether the stream's operations must go to [`add`].
#[inline]
pub fn is_on(stream: &Stream) -> bool {
    is_any() && find(&CAPTURES.lock(), stream).is_some()
}

/// Adds a node after the stream's last. If the work could not be made, that spoils the capture.
pub fn add(stream: &Stream, work: Result<Work>) -> Result {
    with_member(stream, |capture, member| {
        let device = Some(stream.session.device).filter(|&own| own != capture.members[0].stream.session.device);
        let dependencies = &mut capture.members[member].dependencies;
        let node = work.as_ref().map_err(|&error| error).and_then(|work| capture.graph.add(work, device, dependencies));
        node.map(|node| *dependencies = vec![node]).map_err(|error| capture.spoil(error))
    })
}

/// Refuses an operation that cannot be captured, if the stream is capturing or would wait for one that is.
#[inline]
pub fn refuse_on(stream: &Stream) -> Result {
    if is_any() { refuse_on_slowly(stream) } else { Ok(()) }
}

#[cold]
fn refuse_on_slowly(stream: &Stream) -> Result {
    let mut captures = CAPTURES.lock();
    if let Some((index, _)) = find(&captures, stream) {
        let capture = &mut captures[index];
        ensure(!capture.is_spoiled, Error::StreamCaptureInvalidated)?;
        return Err(capture.spoil(Error::StreamCaptureUnsupported));
    }
    spoil_all(captures.iter_mut().filter(|capture| is_peer(capture, stream)), Error::StreamCaptureImplicit)
}

/// Fails if there are any.
fn spoil_all<'a>(captures: impl Iterator<Item = &'a mut Capture>, error: Error) -> Result {
    let mut result = Ok(());
    for capture in captures {
        result = Err(capture.spoil(error));
    }
    result
}

fn is_peer(capture: &Capture, stream: &Stream) -> bool {
    let is_blocking =
        |member: &Member| member.stream.queue.is_blocking() && Arc::ptr_eq(&member.stream.session, &stream.session);
    stream.queue.is_legacy() && capture.members.iter().any(is_blocking)
}

/// Refuses a call that a capture would silently miss, such as an allocation or a device wait, as the modes say.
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
    spoil_all(CAPTURES.lock().iter_mut().filter(forbids), Error::StreamCaptureUnsupported)
}

/// A wait for a device would cover its capturing streams, whatever their mode.
pub fn refuse_device_wait(device: &Device) -> Result {
    refuse_unsafe_call()?;
    if !is_any() {
        return Ok(());
    }
    let is_here = |capture: &&mut Capture| capture.members.iter().any(|member| member.stream.session.device == device);
    spoil_all(CAPTURES.lock().iter_mut().filter(is_here), Error::StreamCaptureUnsupported)
}

/// Begins to capture into a new graph, or into the one given, after these nodes of it.
pub fn begin(stream: Arc<Stream>, mode: u32, into: Option<(Arc<Graph>, &[usize])>) -> Result {
    static BEGUN: AtomicU64 = AtomicU64::new(1);
    valid(mode <= hipStreamCaptureModeRelaxed)?;
    ensure(!stream.queue.is_legacy(), Error::StreamCaptureUnsupported)?;
    let mut captures = CAPTURES.lock();
    ensure(find(&captures, &stream).is_none(), Error::IllegalState)?;
    let owns_graph = into.is_none();
    let (graph, dependencies) = into.map_or_else(|| Graph::new(false).map(|graph| (graph, &[][..])), Ok)?;
    valid(graph.read(|contents| dependencies.iter().all(|node| contents.nodes.contains_key(node))))?;
    let (id, members) =
        (BEGUN.fetch_add(1, Ordering::Relaxed), vec![Member { stream, dependencies: dependencies.to_vec() }]);
    captures.push(Capture { id, mode, thread: this_thread(), graph, owns_graph, is_spoiled: false, members });
    IS_ANY.store(true, Ordering::Release);
    Ok(())
}

/// Gives the graph's handle.
pub fn end(stream: &Stream) -> Result<usize> {
    let mut captures = CAPTURES.lock();
    let (index, member) = find(&captures, stream).ok_or(Error::IllegalState)?;
    if member != 0 {
        return Err(captures[index].spoil(Error::StreamCaptureUnmatched));
    }
    let is_right_thread =
        captures[index].mode == hipStreamCaptureModeRelaxed || captures[index].thread == this_thread();
    ensure(is_right_thread, Error::StreamCaptureWrongThread)?;
    let capture = captures.swap_remove(index);
    IS_ANY.store(!captures.is_empty(), Ordering::Release);
    drop(captures);
    let handle = capture.graph.handle;
    let sound = ensure(!capture.is_spoiled, Error::StreamCaptureInvalidated);
    sound
        .and(ensure(capture.is_joined(), Error::StreamCaptureUnjoined))
        .inspect_err(|_| capture.discard())
        .map(|()| handle)
}

/// Ends the captures that these streams began, and takes them out of the others.
pub fn forget_where(is_gone: impl Fn(&Stream) -> bool) {
    if !is_any() {
        return;
    }
    let mut captures = CAPTURES.lock();
    let ended: Vec<_> = captures.extract_if(.., |capture| is_gone(&capture.members[0].stream)).collect();
    let left = captures.iter_mut().flat_map(|capture| capture.members.extract_if(.., |member| is_gone(&member.stream)));
    let left: Vec<_> = left.collect();
    IS_ANY.store(!captures.is_empty(), Ordering::Release);
    drop((captures, left));
    ended.into_iter().for_each(Capture::discard);
}

/// `None` if the stream is not capturing.
pub fn info(stream: &Stream) -> Result<Option<Info>> {
    let captures = CAPTURES.lock();
    ensure(!captures.iter().any(|capture| is_peer(capture, stream)), Error::StreamCaptureImplicit)?;
    Ok(find(&captures, stream).map(|(index, member)| {
        let (capture, dependencies) = (&captures[index], &captures[index].members[member].dependencies);
        Info {
            status: if capture.is_spoiled { hipStreamCaptureStatusInvalidated } else { hipStreamCaptureStatusActive },
            id: capture.id,
            graph: capture.graph.handle,
            dependencies: (dependencies.as_ptr() as usize, dependencies.len()),
        }
    }))
}

pub fn set_dependencies(stream: &Stream, nodes: Vec<usize>, keeps_old: bool) -> Result {
    with_member(stream, |capture, member| {
        valid(capture.graph.read(|contents| nodes.iter().all(|node| contents.nodes.contains_key(node))))?;
        let dependencies = &mut capture.members[member].dependencies;
        dependencies.retain(|_| keeps_old);
        merge(dependencies, &nodes);
        Ok(())
    })
}

/// What an event stands for when a capturing stream records it.
pub fn record(stream: &Stream) -> Result<Record> {
    with_member(stream, |capture, member| {
        Ok(Record::Captured(capture.id, capture.members[member].dependencies[..].into()))
    })
}

/// Adds a node that records the event at each launch.
pub fn record_at_launch(stream: &Stream, event: Arc<Event>, handle: usize) -> Result {
    add(
        stream,
        ensure(event.session.device == stream.session.device, Error::InvalidHandle)
            .map(|()| Work::Record(event, handle)),
    )
}

/// Makes the stream wait for a captured record, and so join its capture. Gives `false` if that has ended.
pub fn wait(stream: &Arc<Stream>, id: u64, nodes: &[usize]) -> Result<bool> {
    let mut captures = CAPTURES.lock();
    let Some(index) = captures.iter().position(|capture| capture.id == id) else { return Ok(false) };
    let membership = find(&captures, stream);
    if let Some((other, _)) = membership.filter(|&(other, _)| other != index) {
        captures[other].is_spoiled = true;
        return Err(captures[index].spoil(Error::StreamCaptureMerge));
    }
    let capture = &mut captures[index];
    ensure(!capture.is_spoiled, Error::StreamCaptureInvalidated)?;
    match membership {
        Some((_, member)) => merge(&mut capture.members[member].dependencies, nodes),
        None if stream.queue.is_legacy() => return Err(capture.spoil(Error::StreamCaptureImplicit)),
        None => capture.members.push(Member { stream: stream.clone(), dependencies: nodes.to_vec() }),
    }
    Ok(true)
}

/// Refuses to let the host ask about a record of a capture that is still going on.
pub fn refuse_captured_event(id: u64) -> Result {
    let mut captures = CAPTURES.lock();
    captures
        .iter_mut()
        .find(|capture| capture.id == id)
        .map_or(Ok(()), |capture| Err(capture.spoil(Error::CapturedEvent)))
}
