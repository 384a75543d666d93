//! Splits a loop counter that starts at a different value in each lane into that start and a uniform count.
//!
//! A phi cannot keep a guarded shape, and a grid-stride loop would otherwise gather all its elements.

use crate::{
    divergence::{Divergence, Form, Model},
    ir::{Builder, Opcode, Value},
};

/// Gives the analysis of the result.
pub fn split(function: Value, width: u32, model: Model) -> Divergence {
    // Each round can show the next level of a loop nest.
    loop {
        let divergence = Divergence::new(function, width, model);
        let headers = divergence.cfg.loops.iter().map(|each| (each, divergence.cfg.blocks[each.header]));
        let counters = headers.flat_map(|(each, header)| header.phis().into_iter().map(move |phi| (each, phi)));
        let counters: Vec<_> = counters
            .filter_map(|(each, phi)| {
                let latch = divergence.cfg.blocks[each.last];
                let (start, entry) = phi.incoming().into_iter().find(|&(_, from)| from != latch)?;
                let next = phi.incoming_from(latch);
                let step = match next.opcode()? {
                    Opcode::LLVMAdd | Opcode::LLVMGetElementPtr if next.operand(0) == phi => 1,
                    Opcode::LLVMAdd if next.operand(1) == phi => 0,
                    _ => return None,
                };
                let qualifies = divergence.shape(start).form().is_some_and(Form::is_guarded)
                    && divergence.is_uniform(next.operand(step));
                qualifies.then_some((phi, entry, latch, step))
            })
            .collect();
        if counters.is_empty() {
            return divergence;
        }
        for (phi, entry, latch, step) in counters {
            let (start, next) = (phi.incoming_from(entry), phi.incoming_from(latch));
            let step = next.operand(step);
            let count = Builder::before(phi).phi(step.ty(), &[(step.ty().zero(), entry)]);
            count.add_incoming(Builder::before(next).add(count, step), latch);
            let builder = Builder::at_start(phi.block());
            phi.replace(if phi.ty().is_pointer() { builder.offset(start, count) } else { builder.add(start, count) });
        }
    }
}
