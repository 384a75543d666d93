//! The functions that a kernel reaches, and which of them are translated only once.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use anyhow::{Result, ensure};
use hipze_code_object::amd::{Descriptor, Image};

use super::{
    Decoder,
    flow::{Callee, Function},
};
use crate::front::amd::target::Target;

/// A function up to this size is copied into each caller, where its stack and its arguments are known.
const MAX_COPIED_INSTRUCTIONS: usize = 300;
/// Sharing a function between callers in different loops makes control flow irreducible. From this depth of loops on,
/// that costs a device's compiler more time than copies do, up to so many instructions in all.
const DEEP_LOOPS: usize = 4;
const MAX_GROWTH_IN_LOOPS: usize = 8000;

/// The calls of one function.
#[derive(Default)]
struct Sites {
    count: usize,
    /// The most loops around one.
    depth: usize,
}

#[derive(Default)]
pub struct Calls {
    pub functions: BTreeMap<u64, Rc<Function>>,
    /// The functions whose address is kept anywhere.
    address_taken: BTreeSet<u64>,
    /// The functions that all their callers jump to: the recursive ones, and large ones with several callers.
    pub shared: BTreeSet<u64>,
    is_recursive: bool,
}

impl Calls {
    pub fn find(image: &Image, target: &Target, descriptor: Descriptor, is_exact: bool) -> Result<Self> {
        let (decoder, kernel) = (Decoder::new(target)?, descriptor.entry);
        let mut this = Self::default();
        let (mut work, mut sites) = (vec![(kernel, 0)], BTreeMap::<u64, Sites>::new());
        while let Some((start, depth)) = work.pop() {
            let known = sites.entry(start).or_default();
            *known = Sites { count: known.count + 1, depth: known.depth.max(depth) };
            if !this.functions.contains_key(&start) {
                let mut function = match this.functions.values().find(|outer| outer.subroutines.contains(&start)) {
                    Some(outer) => outer.read_subroutine(image, &decoder, start)?,
                    None => Function::read(image, &decoder, start, (start == kernel).then_some(descriptor))?,
                };
                if !is_exact {
                    function.join_tails();
                }
                if this.address_taken.is_empty() && function.callees.values().any(|&callee| callee == Callee::Unknown) {
                    this.address_taken = address_taken(image, &decoder);
                }
                work.extend(
                    this.callees(&function).into_iter().map(|(callee, at)| (callee, function.loops_around(at))),
                );
                this.functions.insert(start, function.into());
            }
        }
        this.size(kernel, &sites, &mut BTreeMap::new());
        // Sharing needs the registers of the calling convention, which subroutines do not follow.
        for subroutine in this.functions.values().flat_map(|function| &function.subroutines) {
            ensure!(
                !this.shared.contains(subroutine),
                "its subroutine at {subroutine:#x} is recursive or too large to copy"
            );
        }
        Ok(this)
    }

    /// Whether the compiler could see all chains of calls, and so how much stack they need.
    pub fn is_static(&self) -> bool {
        !self.is_recursive && self.address_taken.is_empty()
    }

    /// Where this function's calls through a pointer may lead.
    pub fn candidates(&self, function: &Function) -> Vec<u64> {
        self.address_taken.union(&function.subroutines).copied().collect()
    }

    /// Each with the address of its call.
    fn callees(&self, function: &Function) -> Vec<(u64, u64)> {
        let of = |callee: &Callee| match *callee {
            Callee::Address(address) if !function.block_starts.contains(&address) || address == function.start => {
                vec![address]
            }
            Callee::Unknown => self.candidates(function),
            _ => Vec::new(),
        };
        function
            .callees
            .iter()
            .flat_map(|(&at, callee)| of(callee).into_iter().map(move |callee| (callee, at)))
            .collect()
    }

    /// The instructions that a call of this function adds to its caller.
    fn size(&mut self, start: u64, sites: &BTreeMap<u64, Sites>, sizes: &mut BTreeMap<u64, Option<usize>>) -> usize {
        if let Some(&size) = sizes.get(&start) {
            self.is_recursive |= size.is_none();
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

/// The functions whose address is in data, or is computed for more than direct calls.
fn address_taken(image: &Image, decoder: &Decoder) -> BTreeSet<u64> {
    if image.functions.len() == image.kernels.len() {
        return BTreeSet::new();
    }
    let mut found: BTreeSet<_> =
        image.pointers.values().copied().filter(|to| image.functions.contains_key(to)).collect();
    for function in image.functions.keys().filter_map(|&start| Function::read(image, decoder, start, None).ok()) {
        found.extend(function.mentions.keys().filter(|&&to| function.lets_escape(to)));
    }
    found
}
