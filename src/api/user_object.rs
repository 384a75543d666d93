//! User objects.

use std::sync::Arc;

use super::prelude::*;
use crate::graph::Graph;
use crate::graph::user_object::UserObject;

fn references(count: u32) -> Result {
    valid(count as i32 > 0)
}

fn change(handle: usize, count: u32, change: impl FnOnce(&Arc<UserObject>)) -> Result {
    references(count)?;
    UserObject::get(handle).map(|object| object.as_ref().map_or((), change))
}

#[apply(entry)]
fn hipUserObjectCreate(
    object: Out<usize>,
    data: usize,
    destructor: Option<hipHostFn_t>,
    count: u32,
    flags: u32,
) -> Result {
    references(count)?;
    valid(!object.is_null() && flags == hipUserObjectNoDestructorSync)?;
    object.set(UserObject::create(destructor.ok_or(Error::InvalidValue)?, data, count)?)
}

#[apply(entry)]
fn hipUserObjectRetain(handle: usize, count: u32) -> Result {
    change(handle, count, |object| object.retain(count))
}

#[apply(entry)]
fn hipUserObjectRelease(handle: usize, count: u32) -> Result {
    change(handle, count, |object| object.release(count, false))
}

#[apply(entry)]
fn hipGraphRetainUserObject(graph: usize, handle: usize, count: u32, flags: u32) -> Result {
    let graph = Graph::get(graph)?;
    let flags = GraphUserObjectFlags::parse(flags)?;
    change(handle, count, |object| {
        graph.retain(handle, object, count);
        if flags.contains(hipGraphUserObjectMove) {
            object.release(count, true);
        }
    })
}

#[apply(entry)]
fn hipGraphReleaseUserObject(graph: usize, handle: usize, count: u32) -> Result {
    let graph = Graph::get(graph)?;
    change(handle, count, |_| graph.release(handle, count))
}
