//! Reads what the driver must know of a SPIR-V module's kernels. The compiler validates the rest.

use std::collections::{HashMap, HashSet};
use std::ffi::CString;

use hipze_code_object::module::opcode;
use spirv::{Capability, Decoration, ExecutionMode, FunctionParameterAttribute, MAGIC_NUMBER, Op, StorageClass};

/// Intel's driver ends the process on anything newer.
pub const NEWEST_MINOR_VERSION: u32 = 4;

// The operands that are read, as words, so that patterns can match them.
const CAPABILITY_FLOAT64: u32 = Capability::Float64 as u32;
const MODE_LOCAL_SIZE: u32 = ExecutionMode::LocalSize as u32;
const MODE_SUBGROUP_SIZE: u32 = ExecutionMode::SubgroupSize as u32;
const STORAGE_WORKGROUP: u32 = StorageClass::Workgroup as u32;
const DECORATION_SPEC_ID: u32 = Decoration::SpecId as u32;
const DECORATION_PACKED: u32 = Decoration::CPacked as u32;
const DECORATION_PARAMETER: u32 = Decoration::FuncParamAttr as u32;
const PARAMETER_BY_VALUE: u32 = FunctionParameterAttribute::ByVal as u32;

type Id = u32;
type Result<T> = std::result::Result<T, String>;

#[derive(Debug)]
pub struct Module {
    /// With the specialisation constants set.
    pub bytes: Vec<u8>,
    pub kernels: Vec<Kernel>,
    pub uses_fp64: bool,
}

#[derive(Debug)]
pub struct Kernel {
    pub name: CString,
    pub parameters: Vec<Parameter>,
    pub required_group_size: Option<[u32; 3]>,
    pub required_sub_group_size: Option<u32>,
    pub local_bytes: u32,
    pub private_bytes: u32,
    pub is_recursive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub kind: ParameterKind,
    /// Its offset in [`crate::op::Arguments`].
    pub offset: usize,
    pub size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Value,
    Pointer,
    LocalPointer,
}

#[derive(Clone, Copy)]
struct Type {
    size: u64,
    align: u64,
    /// The storage class and target of a pointer.
    pointer: Option<(u32, Id)>,
}

/// A function, or a constant that may hold a variable's address.
#[derive(Default)]
struct Node {
    parameters: Vec<(Id, Id)>,
    callees: Vec<Id>,
    /// Work-group variables and constants that it names. A literal may pass for one, which only overstates a size.
    mentions: Vec<Id>,
    private_bytes: u64,
}

#[derive(Default)]
struct Reader {
    entry_points: Vec<(Id, CString)>,
    group_sizes: HashMap<Id, [u32; 3]>,
    sub_group_sizes: HashMap<Id, u32>,
    spec_ids: HashMap<Id, u32>,
    packed: HashSet<Id>,
    by_value: HashSet<Id>,
    types: HashMap<Id, Type>,
    constants: HashMap<Id, u64>,
    local_variables: HashMap<Id, Type>,
    nodes: HashMap<Id, Node>,
    function: Option<(Id, Node)>,
    uses_fp64: bool,
}

impl Module {
    /// `specialise` takes a constant's `SpecId` and size in bytes, and returns its value if the program sets one.
    pub fn parse(bytes: &[u8], specialise: impl Fn(u32, usize) -> Option<u64>) -> Result<Self> {
        let (words, rest) = bytes.as_chunks();
        let mut words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
        if !rest.is_empty() || words.len() < 5 || words[0] != MAGIC_NUMBER {
            return Err("this is not a SPIR-V module".into());
        }
        let [_, minor, major, _] = words[1].to_le_bytes();
        if major != 1 || u32::from(minor) > NEWEST_MINOR_VERSION {
            return Err(format!(
                "the module is SPIR-V {major}.{minor}, but the newest known is 1.{NEWEST_MINOR_VERSION}"
            ));
        }
        let mut reader = Reader::default();
        let mut rest = &mut words[5..];
        while let Some(&first) = rest.first() {
            let length = (first >> 16) as usize;
            let Some((instruction @ [_, ..], after)) = rest.split_at_mut_checked(length) else {
                return Err("the module is cut short, or has an instruction of length 0".into());
            };
            reader.specialise(instruction, &specialise);
            // An unknown instruction may still name a variable in its operands.
            reader.read(opcode(instruction[0]).unwrap_or(Op::Nop), &instruction[1..])?;
            rest = after;
        }
        let kernels = reader.entry_points.iter().map(|(id, name)| reader.kernel(*id, name)).collect::<Result<_>>()?;
        let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        Ok(Self { bytes, kernels, uses_fp64: reader.uses_fp64 })
    }
}

impl Kernel {
    pub fn argument_bytes(&self) -> usize {
        self.parameters.last().map_or(0, |last| last.offset + last.size)
    }
}

impl Reader {
    /// Rewrites a specialisation constant's default, so that the module alone says what to compile.
    fn specialise(&self, instruction: &mut [u32], specialise: impl Fn(u32, usize) -> Option<u64>) {
        let [first, type_id, id, value @ ..] = instruction else { return };
        let Some(opcode @ (Op::SpecConstantTrue | Op::SpecConstantFalse | Op::SpecConstant)) = opcode(*first) else {
            return;
        };
        let (Some(&spec_id), Some(scalar)) = (self.spec_ids.get(id), self.types.get(type_id)) else { return };
        let Some(chosen) = specialise(spec_id, scalar.size.min(8) as usize) else { return };
        if opcode == Op::SpecConstant {
            value.iter_mut().zip([chosen as u32, (chosen >> 32) as u32]).for_each(|(word, half)| *word = half);
        } else {
            *first = *first & !0xffff | if chosen != 0 { Op::SpecConstantTrue } else { Op::SpecConstantFalse } as u32;
        }
    }

    fn read(&mut self, opcode: Op, operands: &[u32]) -> Result<()> {
        match (opcode, operands) {
            (Op::Capability, [CAPABILITY_FLOAT64]) => self.uses_fp64 = true,
            (Op::EntryPoint, [_, id, name @ ..]) => {
                let name = name.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
                let name = String::from_utf8(name).map_err(|_| "a kernel's name is not UTF-8")?;
                self.entry_points.push((*id, CString::new(name).unwrap_or_default()));
            }
            (Op::ExecutionMode, &[id, MODE_LOCAL_SIZE, x, y, z]) => _ = self.group_sizes.insert(id, [x, y, z]),
            (Op::ExecutionMode, &[id, MODE_SUBGROUP_SIZE, size]) => _ = self.sub_group_sizes.insert(id, size),
            (Op::Decorate, &[id, DECORATION_SPEC_ID, spec_id]) => _ = self.spec_ids.insert(id, spec_id),
            (Op::Decorate, &[id, DECORATION_PACKED]) => _ = self.packed.insert(id),
            (Op::Decorate, &[id, DECORATION_PARAMETER, PARAMETER_BY_VALUE]) => _ = self.by_value.insert(id),
            (Op::GroupDecorate, [group, targets @ ..]) => {
                for set in [&mut self.packed, &mut self.by_value].into_iter().filter(|set| set.contains(group)) {
                    set.extend(targets);
                }
            }
            (_, [id, operands @ ..]) if opcode.is_type() => {
                // A type without a layout is an error only where its size matters.
                if let Some(layout) = self.layout(opcode, *id, operands) {
                    self.types.insert(*id, layout);
                }
            }
            (Op::Constant | Op::SpecConstant | Op::ConstantNull, [_, id, words @ ..]) => {
                self.constants.insert(*id, words.iter().rfold(0, |value, &word| value << 32 | u64::from(word)));
            }
            (Op::SpecConstantOp, [_, id, _, operands @ ..]) => {
                let mentions = self.mentioned(operands).collect();
                self.nodes.insert(*id, Node { mentions, ..Node::default() });
            }
            (Op::Variable, &[pointer, id, storage, ..]) if storage == STORAGE_WORKGROUP => {
                self.local_variables.insert(id, self.target(pointer)?);
            }
            (Op::Function, [_, id, ..]) => self.function = Some((*id, Node::default())),
            (Op::FunctionEnd, _) => self.nodes.extend(self.function.take()),
            _ => {
                if let Some((id, mut function)) = self.function.take() {
                    self.read_body(&mut function, opcode, operands);
                    self.function = Some((id, function));
                }
            }
        }
        Ok(())
    }

    fn read_body(&self, function: &mut Node, opcode: Op, operands: &[u32]) {
        match (opcode, operands) {
            (Op::FunctionParameter, &[type_id, id]) => function.parameters.push((type_id, id)),
            (Op::FunctionCall, &[_, _, callee, ..]) => function.callees.push(callee),
            (Op::Variable, &[pointer, ..]) => {
                let size = self.target(pointer).map_or(0, |target| target.size);
                function.private_bytes = function.private_bytes.saturating_add(size);
            }
            _ => {}
        }
        function.mentions.extend(self.mentioned(operands));
    }

    fn mentioned(&self, operands: &[u32]) -> impl Iterator<Item = Id> {
        let is_constant = |id: &Id| self.nodes.get(id).is_some_and(|node| node.parameters.is_empty());
        let has_locals = !self.local_variables.is_empty();
        operands
            .iter()
            .copied()
            .filter(move |id| has_locals && (self.local_variables.contains_key(id) || is_constant(id)))
    }

    /// OpenCL's layout rules.
    fn layout(&self, opcode: Op, id: Id, operands: &[u32]) -> Option<Type> {
        let plain = |size: u64, align: u64| Some(Type { size, align: align.max(1), pointer: None });
        match (opcode, operands) {
            (Op::TypeBool, _) => plain(1, 1),
            (Op::TypeInt | Op::TypeFloat, &[bits, ..]) => plain(bits.div_ceil(8).into(), bits.div_ceil(8).into()),
            (Op::TypeVector, [element, count]) => {
                let size = self.types.get(element)?.size.checked_mul(u64::from(*count).next_power_of_two())?;
                plain(size, size)
            }
            (Op::TypeArray, [element, length]) => {
                let element = self.types.get(element)?;
                plain(element.size.checked_mul(*self.constants.get(length)?)?, element.align)
            }
            (Op::TypeStruct, members) => {
                let (mut size, mut align) = (0u64, 1);
                for member in members {
                    let member = self.types.get(member)?;
                    let member_align = if self.packed.contains(&id) { 1 } else { member.align };
                    size = size.checked_next_multiple_of(member_align)?.checked_add(member.size)?;
                    align = align.max(member_align);
                }
                plain(size.checked_next_multiple_of(align)?, align)
            }
            (Op::TypePointer, &[storage, target]) => Some(Type { size: 8, align: 8, pointer: Some((storage, target)) }),
            (Op::TypeForwardPointer, _) => plain(8, 8),
            _ => None,
        }
    }

    fn sized(&self, id: Id) -> Result<Type> {
        self.types.get(&id).copied().ok_or_else(|| format!("type %{id} has no size that the driver knows"))
    }

    fn target(&self, pointer: Id) -> Result<Type> {
        self.sized(self.sized(pointer)?.pointer.ok_or_else(|| format!("type %{pointer} is no pointer"))?.1)
    }

    fn kernel(&self, id: Id, name: &CString) -> Result<Kernel> {
        let function = self.nodes.get(&id).ok_or_else(|| format!("kernel {name:?} has no function"))?;
        let mut parameters = Vec::new();
        let mut end = 0usize;
        for &(type_id, id) in &function.parameters {
            let declared = self.sized(type_id)?;
            let (kind, size) = match declared.pointer {
                Some(_) if self.by_value.contains(&id) => (ParameterKind::Value, self.target(type_id)?.size),
                Some((STORAGE_WORKGROUP, _)) => (ParameterKind::LocalPointer, 8),
                Some(_) => (ParameterKind::Pointer, 8),
                None => (ParameterKind::Value, declared.size),
            };
            let size = u32::try_from(size).map_err(|_| format!("a parameter of {name:?} is too large"))? as usize;
            let offset = end.next_multiple_of(16);
            parameters.push(Parameter { kind, offset, size });
            end = offset + size;
        }

        let (mut local_bytes, mut private_bytes) = (0u64, 0u64);
        let mut reached = HashSet::from([id]);
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            if let Some(variable) = self.local_variables.get(&id) {
                local_bytes = local_bytes.saturating_add(variable.size);
            } else if let Some(node) = self.nodes.get(&id) {
                private_bytes = private_bytes.saturating_add(node.private_bytes);
                pending.extend(node.callees.iter().chain(&node.mentions).filter(|&&next| reached.insert(next)));
            }
        }
        Ok(Kernel {
            name: name.clone(),
            parameters,
            required_group_size: self.group_sizes.get(&id).copied(),
            required_sub_group_size: self.sub_group_sizes.get(&id).copied(),
            local_bytes: local_bytes.try_into().unwrap_or(u32::MAX),
            private_bytes: private_bytes.try_into().unwrap_or(u32::MAX),
            is_recursive: self.has_call_cycle(id),
        })
    }

    /// A depth-first search with its own stack, as the input decides the depth.
    fn has_call_cycle(&self, root: Id) -> bool {
        let callees = |id: Id| self.nodes.get(&id).map_or(&[][..], |node| &node.callees).iter();
        let mut is_on_path = HashMap::from([(root, true)]);
        let mut path = vec![(root, callees(root))];
        while let Some((id, rest)) = path.last_mut() {
            match rest.next().map(|&callee| (callee, is_on_path.get(&callee))) {
                Some((_, Some(true))) => return true,
                Some((_, Some(false))) => {}
                Some((callee, None)) => {
                    is_on_path.insert(callee, true);
                    path.push((callee, callees(callee)));
                }
                None => {
                    is_on_path.insert(*id, false);
                    path.pop();
                }
            }
        }
        false
    }
}
