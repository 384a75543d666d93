//! Finds which values and branches differ between the lanes of a sub-group, and where lanes that parted meet again.
//!
//! The function must be reducible, with simple loops in LCSSA form, no switches, and one exit that all blocks reach:
//! [`normalize`] makes it so.

mod frontier;
mod normal_form;
mod shape;

use std::collections::HashMap;

pub use self::{
    frontier::Frontier,
    normal_form::{normalize, normalize_function, normalize_keeping_entries, unify_exits},
    shape::{Form, Rule, Shape},
};
use crate::ir::{Cfg, Opcode, Value};

/// How the function runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// As vector code, with parameters that are the same in all lanes.
    Kernel,
    /// As vector code, with parameters that differ.
    Callee,
    /// As a kernel of an NVIDIA GPU.
    Hardware,
}

impl Model {
    pub fn vector(is_kernel: bool) -> Self {
        if is_kernel { Self::Kernel } else { Self::Callee }
    }
}

pub struct Divergence {
    pub cfg: Cfg,
    pub frontier: Frontier,
    /// Whether each block's branch may send lanes both ways.
    pub diverges: Vec<bool>,
    width: u32,
    model: Model,
    shapes: HashMap<Value, (Shape, Rule)>,
}

impl Divergence {
    /// An optimistic fixed point: each value counts as uniform until an operand or a join shows that it is not.
    pub fn new(function: Value, width: u32, model: Model) -> Self {
        let cfg = Cfg::new(function);
        let (frontier, diverges) = (Frontier::new(&cfg), vec![false; cfg.blocks.len()]);
        let instructions: Vec<_> = cfg.blocks.iter().map(|block| block.instructions()).collect();
        let mut this = Self { cfg, frontier, diverges, width, model, shapes: HashMap::new() };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (block, instructions) in instructions.iter().enumerate() {
                for &instruction in instructions {
                    let new = if instruction.is(Opcode::LLVMPHI) {
                        this.phi(instruction, block)
                    } else {
                        this.derive(instruction)
                    };
                    changed |= this.shapes.insert(instruction, new.clone()) != Some(new);
                }
                let condition = instructions.last().and_then(|terminator| terminator.condition());
                this.diverges[block] |= condition.is_some_and(|condition| !this.is_uniform(condition));
                changed |= this.frontier.advance(&this.cfg, block, this.diverges[block]);
            }
        }
        this
    }

    pub fn shape(&self, value: Value) -> Shape {
        match self.shapes.get(&value) {
            Some((shape, _)) => shape.clone(),
            None if value.is_parameter() && self.model == Model::Callee => Shape::Varying,
            None => Shape::Affine(Form::of_constant(value, self.width)),
        }
    }

    /// How an instruction's shape follows from its operands'.
    pub fn rule(&self, instruction: Value) -> Rule {
        self.shapes[&instruction].1
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.shape(value).form().is_some_and(Form::is_uniform)
    }

    fn phi(&self, phi: Value, block: usize) -> (Shape, Rule) {
        let known = |value: &Value| !value.is_undef() && (!value.is_instruction() || self.shapes.contains_key(value));
        let incoming = phi.incoming().into_iter().map(|(value, _)| value).chain([phi]).filter(known);
        let mut forms = incoming.map(|value| self.shape(value).form().and_then(Form::as_phi));
        let first = forms.next().unwrap_or_else(|| Some(Form::uniform(self.width, 0)));
        match forms.fold(first, |meet, form| meet?.meet(&form?)) {
            Some(form) if !self.frontier.is_join(&self.cfg, block) => (Shape::Affine(form), Rule::PerSpan),
            _ => (Shape::Varying, Rule::PerLane),
        }
    }
}
