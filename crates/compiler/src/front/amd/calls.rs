//! The functions that a kernel reaches, and which of them are translated only once.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use anyhow::Result;
use hipze_code_object::amd::Image;

use super::flow::{Function, Target};
use crate::ir::Disassembler;

/// A copy in each caller keeps its stack and its arguments known, and is worth so many instructions.
const MAX_COPIED_INSTRUCTIONS: usize = 300;
/// A function that callers in different loops jump to ties those loops into one irreducible knot. From this depth on,
/// that takes a device's compiler far longer than copies of so many instructions in all.
const DEEP_LOOPS: usize = 4;
const MAX_GROWTH_IN_LOOPS: usize = 8000;

/// The calls of one function.
#[derive(Default)]
struct Sites {
    count: usize,
    /// The most loops around one.
    depth: usize,
}

pub struct Calls {
    pub functions: BTreeMap<u64, Rc<Function>>,
    /// Where a call through a pointer may lead.
    pub address_taken: BTreeSet<u64>,
    /// The functions that all their callers jump to: the recursive ones, and large ones with several callers.
    pub shared: BTreeSet<u64>,
}

impl Calls {
    pub fn find(image: &Image, kernel: u64, is_exact: bool) -> Result<Self> {
        let disassembler = Disassembler::new(&image.processor)?;
        let mut this = Self { functions: BTreeMap::new(), address_taken: BTreeSet::new(), shared: BTreeSet::new() };
        let (mut work, mut sites) = (vec![(kernel, 0)], BTreeMap::<u64, Sites>::new());
        while let Some((start, depth)) = work.pop() {
            let known = sites.entry(start).or_default();
            *known = Sites { count: known.count + 1, depth: known.depth.max(depth) };
            if !this.functions.contains_key(&start) {
                let mut function = Function::read(image, &disassembler, start, start == kernel)?;
                if !is_exact {
                    function.join_tails();
                }
                if this.address_taken.is_empty() && function.targets.values().any(|&target| target == Target::Unknown) {
                    this.address_taken = address_taken(image, &disassembler);
                }
                work.extend(
                    this.callees(&function).into_iter().map(|(callee, at)| (callee, function.loops_around(at))),
                );
                this.functions.insert(start, function.into());
            }
        }
        this.size(kernel, &sites, &mut BTreeMap::new());
        Ok(this)
    }

    /// Each with the address of its call.
    fn callees(&self, function: &Function) -> Vec<(u64, u64)> {
        let of = |target: &Target| match *target {
            Target::Address(address) if !function.block_starts.contains(&address) || address == function.start => {
                vec![address]
            }
            Target::Unknown => self.address_taken.iter().copied().collect(),
            _ => Vec::new(),
        };
        function
            .targets
            .iter()
            .flat_map(|(&at, target)| of(target).into_iter().map(move |callee| (callee, at)))
            .collect()
    }

    /// The instructions that a call of this function adds to its caller.
    fn size(&mut self, start: u64, sites: &BTreeMap<u64, Sites>, sizes: &mut BTreeMap<u64, Option<usize>>) -> usize {
        if let Some(&size) = sizes.get(&start) {
            self.shared.extend(size.is_none().then_some(start));
            return size.unwrap_or(0);
        }
        sizes.insert(start, None);
        let function = self.functions[&start].clone();
        let size =
            self.callees(&function).into_iter().map(|(callee, _)| self.size(callee, sites, sizes)).sum::<usize>()
                + function.instructions.len();
        let (copies, is_deep) = (sites[&start].count - 1, sites[&start].depth >= DEEP_LOOPS);
        if copies > 0 && size > MAX_COPIED_INSTRUCTIONS && !(is_deep && copies * size <= MAX_GROWTH_IN_LOOPS) {
            self.shared.insert(start);
        }
        let added = if self.shared.contains(&start) { 0 } else { size };
        sizes.insert(start, Some(added));
        added
    }
}

/// The functions whose address is in data, or is computed by a function that does not call it.
fn address_taken(image: &Image, disassembler: &Disassembler) -> BTreeSet<u64> {
    if image.functions.len() == image.kernels.len() {
        return BTreeSet::new();
    }
    let mut found: BTreeSet<_> =
        image.pointers.values().copied().filter(|to| image.functions.contains_key(to)).collect();
    for function in image.functions.keys().filter_map(|&start| Function::read(image, disassembler, start, false).ok()) {
        found.extend(
            function
                .mentions
                .iter()
                .filter(|&&to| !function.targets.values().any(|&called| called == Target::Address(to))),
        );
    }
    found
}
