//! Values as one vector for each scalar inside their type.

use super::Widener;
use crate::ir::{Builder, Type, Value};

fn is_composite(ty: Type) -> bool {
    ty.is_aggregate() || ty.is_vector()
}

/// The scalar types inside a type, in order.
pub fn types(ty: Type) -> Vec<Type> {
    match ty {
        _ if ty.is_void() => Vec::new(),
        _ if is_composite(ty) => ty.members().into_iter().flat_map(types).collect(),
        _ => vec![ty],
    }
}

/// The scalars inside one lane's value.
pub fn split(builder: &Builder, value: Value) -> Vec<Value> {
    match value.ty() {
        ty if ty.is_void() => Vec::new(),
        ty if is_composite(ty) => {
            (0..ty.member_count() as u32).flat_map(|index| split(builder, builder.extract(value, index))).collect()
        }
        _ => vec![value],
    }
}

/// The reverse of [`split`].
pub fn join(builder: &Builder, ty: Type, scalars: &mut dyn Iterator<Item = Value>) -> Value {
    if !is_composite(ty) {
        return scalars.next().expect("there is a scalar for each leaf");
    }
    builder.compose(ty, &ty.members().into_iter().map(|member| join(builder, member, scalars)).collect::<Vec<_>>())
}

/// The first leaf of the member at this path.
pub fn position(ty: Type, path: &[u32]) -> usize {
    let Some((&index, deeper)) = path.split_first() else { return 0 };
    (0..index.into()).map(|before| types(ty.member(before)).len()).sum::<usize>()
        + position(ty.member(index.into()), deeper)
}

impl Widener<'_> {
    pub(super) fn leaves(&self, value: Value) -> Vec<Value> {
        match self.divergence.shape(value).form() {
            None => self.vectors[&value].clone(),
            Some(form) if form.is_guarded() => {
                self.compute(value).expect("a guarded value comes from plain arithmetic")
            }
            Some(form) if form.is_uniform() => split(&self.builder, self.uniform(value))
                .into_iter()
                .map(|scalar| self.builder.splat(scalar, self.width))
                .collect(),
            Some(form) => vec![self.spread(value, form)],
        }
    }

    /// The one leaf of a scalar.
    pub(super) fn vector(&self, value: Value) -> Value {
        self.leaves(value)[0]
    }

    /// A mask as a vector of `i1`.
    pub(super) fn bits(&self, mask: Value) -> Value {
        let (builder, lanes) = (&self.builder, mask.ty().bits());
        if mask.is_constant() || self.has_mask_registers {
            return if mask == mask.ty().all_ones() {
                Type::bool().vector(lanes).all_ones()
            } else {
                builder.bitcast(mask, Type::bool().vector(lanes))
            };
        }
        // LLVM would take a bit cast apart lane by lane, wherever its result is used in another block.
        let weights: Vec<_> = (0..lanes).map(|lane| Value::i32(1 << lane)).collect();
        let weights = Type::i32().vector(lanes).const_composite(&weights);
        builder.eq(builder.and(builder.splat(builder.zext(mask, Type::i32()), lanes), weights), weights)
    }
}

/// Joins vectors end to end. Each has a power of two of lanes, and starts at a multiple of it.
pub fn concatenate(builder: &Builder, parts: &[Value]) -> Value {
    let mut stack: Vec<Value> = Vec::new();
    for &(mut part) in parts {
        while let Some(left) = stack.pop_if(|left| left.ty() == part.ty()) {
            part = builder.shuffle(left, part, &(0..2 * part.ty().lanes()).map(Some).collect::<Vec<_>>());
        }
        stack.push(part);
    }
    assert_eq!(stack.len(), 1, "the parts make one vector");
    stack[0]
}

/// The lanes of a vector at these indices.
pub fn pick(builder: &Builder, vector: Value, lanes: impl IntoIterator<Item = u32>) -> Value {
    builder.shuffle(vector, vector.ty().poison(), &lanes.into_iter().map(Some).collect::<Vec<_>>())
}

/// For each of `count` members, a vector of it from the records that start at these elements.
pub fn members(builder: &Builder, elements: Value, starts: &[u32], count: u32) -> Vec<Value> {
    if count == 4 && starts.len() == 8 && elements.ty().scalar().bits() == 32 {
        return transpose(builder, elements, starts).into();
    }
    (0..count).map(|member| pick(builder, elements, starts.iter().map(|start| start + member))).collect()
}

/// Eight records of four words take eight of AVX's unpacking instructions. LLVM would find three times as many.
fn transpose(builder: &Builder, elements: Value, starts: &[u32]) -> [Value; 4] {
    let record = |index: usize| starts[index]..starts[index] + 4;
    let [a, b, c, d] = [0, 1, 2, 3].map(|index| pick(builder, elements, record(index).chain(record(index + 4))));
    let unpack =
        |left, right, low: [u32; 8]| [0, 2].map(|up| builder.shuffle(left, right, &low.map(|at| Some(at + up))));
    let [[ab_low, ab_high], [cd_low, cd_high]] =
        [(a, b), (c, d)].map(|(x, y)| unpack(x, y, [0, 8, 1, 9, 4, 12, 5, 13]));
    let [[x, y], [z, w]] =
        [(ab_low, cd_low), (ab_high, cd_high)].map(|(x, y)| unpack(x, y, [0, 1, 8, 9, 4, 5, 12, 13]));
    [x, y, z, w]
}

/// Joins the first vectors of all parts, then their second ones, and so on.
pub fn concatenate_each(builder: &Builder, parts: &[Vec<Value>]) -> Vec<Value> {
    let nth = |index| parts.iter().map(|part: &Vec<Value>| part[index]).collect::<Vec<_>>();
    (0..parts[0].len()).map(|index| concatenate(builder, &nth(index))).collect()
}
