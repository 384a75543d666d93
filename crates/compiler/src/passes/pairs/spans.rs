//! Finds where the threads of a warp may part. Everywhere else they run together, and both halves share each branch and
//! each value that is the same in all of them.
//!
//! A *span* has the blocks from a branch that may differ between threads to where they meet again. It is entered only
//! at its head, and left for only one block. In machine code they are often short, since many branches are scalar.
//!
//! ```text
//! for (k = 0; k < n; k++) {      for (k = 0; k < n; k++) {
//!   if (id < m) x = p[id];   =>    if (id0 < m) x0 = p[id0]; if (id1 < m) x1 = p[id1];
//!   s += x * q[k];                 y = q[k]; s0 += x0 * y; s1 += x1 * y;
//! }                              }
//! ```

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::{
    ir::{AttributeSite, Block, Builder, Cfg, Opcode::*, SpirSpace, Value},
    primitive::Primitive,
};

#[derive(Default)]
pub struct Spans {
    /// For each block of a span, its head.
    pub head_of: HashMap<Block, Block>,
    /// For each head, the block that comes after its span.
    pub join_of: HashMap<Block, Block>,
    /// The instructions whose results may differ between threads, and all those in spans.
    pub varying: HashSet<Value>,
}

impl Spans {
    /// One span, for a kernel whose warps may lack threads from the start.
    pub fn whole(function: Value) -> Self {
        let head_of = function.blocks().into_iter().map(|block| (block, function.entry())).collect();
        Self { head_of, ..Self::default() }
    }

    /// Gives each head a block of its own, which holds only the branch. `None` if a span would have a part of a loop with
    /// several entries.
    pub fn find(function: Value) -> Option<Self> {
        let cfg = Cfg::new(function);
        let mut search = Search { cfg: &cfg, spans: BTreeMap::new(), head_of: HashMap::new() };
        let mut work: Vec<_> = function.instructions().into_iter().filter(|&it| varies_by_itself(it)).collect();
        let mut varying: HashSet<_> = work.iter().copied().collect();
        while let Some(value) = work.pop() {
            let mut found = value.users();
            found.retain(|&user| !is_same_anyway(user, value));
            let block = cfg.index(value.block()).filter(|_| value.is(LLVMBr));
            if let Some(block) = block.filter(|&block| !search.is_covered(block)) {
                let span = search.cover(block)?;
                found.extend(span.blocks.iter().flat_map(|&block| cfg.blocks[block].instructions()));
                found.extend(cfg.blocks[span.join].phis().into_iter().filter(|&phi| span.decides(&cfg, phi)));
            }
            work.extend(found.into_iter().filter(|&it| varying.insert(it)));
        }
        let mut this = Self { varying, ..Self::default() };
        for (before, Span { blocks, join, .. }) in search.spans {
            let before = cfg.blocks[before];
            let head = before.split_before(before.terminator().expect("the block is complete"));
            Builder::at_end(before).branch(head);
            this.head_of.extend(blocks.into_iter().map(|block| cfg.blocks[block]).chain([head]).map(|it| (it, head)));
            this.join_of.insert(head, cfg.blocks[join]);
        }
        Some(this)
    }
}

fn varies_by_itself(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(LLVMAlloca | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMStore) => true,
        Some(LLVMLoad) => {
            let may_be_own = instruction.operand(0).ty().spir_space() == SpirSpace::GENERIC;
            may_be_own || instruction.is_volatile() || instruction.is_atomic()
        }
        Some(LLVMCall) => match Primitive::of(instruction) {
            Some(Primitive::LocalId | Primitive::Tile | Primitive::Mfma) => true,
            Some(_) => false,
            None => !instruction.callee().has_attribute(AttributeSite::Function, "speculatable"),
        },
        _ => false,
    }
}

/// Whether a warp operation gives all threads one result, though this operand differs.
fn is_same_anyway(user: Value, operand: Value) -> bool {
    match Primitive::of(user) {
        Some(Primitive::Shuffle) => user.operand(1) != operand,
        other => matches!(other, Some(Primitive::Ballot | Primitive::BallotHigh | Primitive::FirstLane)),
    }
}

struct Span {
    head: usize,
    /// Those after the head.
    blocks: BTreeSet<usize>,
    join: usize,
}

impl Span {
    /// Whether a phi of the join has different values for different ways through the span. It may have other ways in.
    fn decides(&self, cfg: &Cfg, phi: Value) -> bool {
        let is_inside = |from| cfg.index(from).is_some_and(|from| from == self.head || self.blocks.contains(&from));
        let values: HashSet<_> = phi.incoming().into_iter().filter(|way| is_inside(way.1)).map(|way| way.0).collect();
        values.len() > 1
    }
}

struct Search<'a> {
    cfg: &'a Cfg,
    /// By the blocks whose branches are their heads.
    spans: BTreeMap<usize, Span>,
    head_of: HashMap<usize, usize>,
}

impl Search<'_> {
    fn is_covered(&self, branch: usize) -> bool {
        self.head_of.contains_key(&branch) || self.spans.contains_key(&branch)
    }

    /// Adds a span for a block's branch. It replaces those inside it. Only a loop with several entries can prevent that.
    fn cover(&mut self, branch: usize) -> Option<&Span> {
        let (mut head, mut last) = (branch, branch);
        let span = loop {
            match self.grow(head, &mut last) {
                Some(span) => break span,
                None if head == 0 => return None,
                None => head = self.cfg.immediate_dominator[head],
            }
            head = self.head_of.get(&head).copied().unwrap_or(head);
        };
        span.blocks.iter().all(|&block| self.goes_on_in_order(block)).then_some(())?;
        for &block in &span.blocks {
            self.spans.remove(&block);
            self.head_of.insert(block, head);
        }
        self.spans.insert(head, span);
        self.spans.get(&head)
    }

    /// Whether a block leads on, and only to later ones or to the header of a loop around it.
    fn goes_on_in_order(&self, block: usize) -> bool {
        let is_in_order = |&to: &usize| to > block || self.cfg.loops_around(block).any(|each| each.header == to);
        !self.cfg.successors[block].is_empty() && self.cfg.successors[block].iter().all(is_in_order)
    }

    /// Follows all ways from `head` until they meet after the block `last`, which moves so that no loop or span is cut.
    /// Gives `None` if there is another way in, or if the ways do not meet.
    fn grow(&self, head: usize, last: &mut usize) -> Option<Span> {
        let (cfg, mut blocks) = (self.cfg, BTreeSet::new());
        let end_of_span = |at| self.spans.get(&at).and_then(|span| span.blocks.last().copied()).unwrap_or(at);
        let mut ahead: BTreeSet<_> = cfg.successors[head].iter().copied().collect();
        *last = end_of_span(head).max(*last);
        let join = loop {
            let block = ahead.pop_first()?;
            if ahead.is_empty() && block > *last {
                break block;
            }
            let own_loop = cfg.loops_around(block).next().filter(|each| each.header == block);
            *last = own_loop.map_or(block, |each| each.last).max(end_of_span(block)).max(*last);
            (block > head).then_some(())?;
            blocks.insert(block);
            ahead.extend(cfg.successors[block].iter().filter(|to| !blocks.contains(*to)));
        };
        let mut sources = blocks.iter().flat_map(|&block| &cfg.predecessors[block]);
        sources.all(|from| *from == head || blocks.contains(from)).then_some(Span { head, blocks, join })
    }
}
