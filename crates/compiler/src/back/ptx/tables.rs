//! Moves libclc's tables from constant to global memory. Constant memory serves one address at a time, so a warp whose
//! lanes look up different entries would take up to 32 turns.

use crate::{
    ir::{DeviceSpace, Module},
    passes::walk,
};

pub fn move_to_global_memory(module: &Module) {
    for table in module.globals() {
        let is_movable = table.ty().device_space() == DeviceSpace::CONSTANT && walk::is_only_loaded(table);
        if let Some(contents) = table.initializer().filter(|_| is_movable) {
            let moved = module.add_global("table", table.value_type(), DeviceSpace::GLOBAL).make_internal();
            walk::redirect_loads(table, moved.set_initializer(contents).set_read_only(true).set_align(table.align()));
        }
    }
}
