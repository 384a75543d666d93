//! A function's control-flow graph, with dominators and loops. Blocks are known by their index.

use std::collections::HashMap;

use super::{Block, Value};

/// A natural loop. Its blocks are `header..=last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    pub header: usize,
    pub last: usize,
    pub parent: Option<usize>,
}

impl Loop {
    pub fn contains(&self, block: usize) -> bool {
        (self.header..=self.last).contains(&block)
    }
}

/// A snapshot of the reachable blocks. In a reducible function, every edge leads to a higher index or to the header
/// of a loop around it, and each loop's blocks are adjacent.
pub struct Cfg {
    pub blocks: Vec<Block>,
    /// In the terminator's order.
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// The entry's is itself.
    pub immediate_dominator: Vec<usize>,
    /// Outer loops come before their inner ones.
    pub loops: Vec<Loop>,
    /// The innermost loop of each block, as an index into `loops`.
    pub loop_of: Vec<Option<usize>>,
    index: HashMap<Block, usize>,
}

impl Cfg {
    pub fn new(function: Value) -> Self {
        let plain = Self::in_order(reverse_postorder(function.entry()));
        let (header_of, outer) = plain.loop_forest();
        // Sorting by the chain of enclosing headers keeps reverse postorder, but closes the gaps in each loop.
        let mut order: Vec<_> = (0..plain.blocks.len()).collect();
        order.sort_by_cached_key(|&block| {
            let mut key: Vec<_> = std::iter::successors(header_of[block], |&header| outer[header]).collect();
            key.reverse();
            key.push(block);
            key
        });
        let mut cfg = Self::in_order(order.iter().map(|&block| plain.blocks[block]).collect());
        let mut loop_at = HashMap::new();
        for (position, &block) in order.iter().enumerate() {
            if header_of[block] == Some(block) {
                let parent = outer[block].map(|header| loop_at[&header]);
                loop_at.insert(block, cfg.loops.len());
                cfg.loops.push(Loop { header: position, last: position, parent });
            }
            cfg.loop_of[position] = header_of[block].map(|header| loop_at[&header]);
            let mut around = cfg.loop_of[position];
            while let Some(index) = around {
                cfg.loops[index].last = position;
                around = cfg.loops[index].parent;
            }
        }
        cfg
    }

    /// `None` for a block that cannot be reached.
    pub fn index(&self, block: Block) -> Option<usize> {
        self.index.get(&block).copied()
    }

    /// The branches that lead from inside a loop back to its header.
    pub fn back_branches(&self, each: &Loop) -> Vec<Value> {
        let latches = self.predecessors[each.header].iter().filter(|&&from| each.contains(from));
        latches.filter_map(|&latch| self.blocks[latch].terminator()).collect()
    }

    pub fn dominates(&self, dominator: usize, mut block: usize) -> bool {
        while block > dominator {
            block = self.immediate_dominator[block];
        }
        block == dominator
    }

    /// The loops around a block, innermost first.
    pub fn loops_around(&self, block: usize) -> impl Iterator<Item = Loop> + '_ {
        std::iter::successors(self.loop_of[block], |&inner| self.loops[inner].parent).map(|index| self.loops[index])
    }

    fn in_order(blocks: Vec<Block>) -> Self {
        let index: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let successors: Vec<Vec<usize>> =
            blocks.iter().map(|block| block.successors().iter().map(|target| index[target]).collect()).collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (source, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&target| predecessors[target].push(source));
        }
        let immediate_dominator = dominators(&predecessors);
        let loop_of = vec![None; blocks.len()];
        Self { blocks, successors, predecessors, immediate_dominator, loops: Vec::new(), loop_of, index }
    }

    /// The header of each block's innermost loop, and for each header that of the loop around it.
    fn loop_forest(&self) -> (Vec<Option<usize>>, Vec<Option<usize>>) {
        let count = self.blocks.len();
        let (mut header_of, mut outer) = (vec![None; count], vec![None; count]);
        for header in (0..count).rev() {
            let sources = self.predecessors[header].iter().copied();
            let mut work: Vec<_> = sources.filter(|&source| self.dominates(header, source)).collect();
            if !work.is_empty() {
                header_of[header] = Some(header);
            }
            while let Some(block) = work.pop() {
                match std::iter::successors(header_of[block], |&inner| outer[inner]).last() {
                    None => {
                        header_of[block] = Some(header);
                        work.extend(&self.predecessors[block]);
                    }
                    Some(inner) if inner != header => {
                        outer[inner] = Some(header);
                        work.extend(&self.predecessors[inner]);
                    }
                    Some(_) => {}
                }
            }
        }
        (header_of, outer)
    }
}

/// Takes each branch's first target first, so that the order follows the source.
fn reverse_postorder(entry: Block) -> Vec<Block> {
    let mut seen = std::collections::HashSet::from([entry]);
    let (mut stack, mut order) = (vec![(entry, entry.successors())], Vec::new());
    while let Some((block, targets)) = stack.last_mut() {
        match targets.pop() {
            Some(target) if seen.insert(target) => stack.push((target, target.successors())),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Cooper, Harvey and Kennedy's iteration. Each node but the first needs a predecessor with a lower index.
fn dominators(predecessors: &[Vec<usize>]) -> Vec<usize> {
    let mut parent = vec![usize::MAX; predecessors.len()];
    parent[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (block, sources) in predecessors.iter().enumerate().skip(1) {
            let known = sources.iter().copied().filter(|&source| parent[source] != usize::MAX);
            let meet = known.reduce(|mut left, mut right| {
                while left != right {
                    if left > right { left = parent[left] } else { right = parent[right] }
                }
                left
            });
            let meet = meet.expect("an earlier predecessor is known");
            changed |= std::mem::replace(&mut parent[block], meet) != meet;
        }
    }
    parent
}
