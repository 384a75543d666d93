//! User objects.

use super::prelude::*;
use crate::graph::Graph;
use crate::graph::user_object::UserObject;

fn references(count: u32) -> Result<i32> {
    i32::try_from(count).ok().filter(|&count| count > 0).ok_or(Error::InvalidValue)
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
fn hipUserObjectRetain(object: usize, count: u32) -> Result {
    UserObject::count(object, references(count)?)
}

#[apply(entry)]
fn hipUserObjectRelease(object: usize, count: u32) -> Result {
    UserObject::count(object, -references(count)?)
}

#[apply(entry)]
fn hipGraphRetainUserObject(graph: usize, handle: usize, count: u32, flags: u32) -> Result {
    let (graph, object, moved) = (Graph::get(graph)?, UserObject::get(handle)?, references(count)?);
    valid(flags <= hipGraphUserObjectMove)?;
    if flags == hipGraphUserObjectMove {
        UserObject::count(handle, -moved)?;
    }
    graph.retain(handle, &object, count);
    Ok(())
}

#[apply(entry)]
fn hipGraphReleaseUserObject(graph: usize, object: usize, count: u32) -> Result {
    references(count)?;
    Graph::get(graph)?.release(object, count)
}
