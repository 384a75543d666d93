//! What each instruction computes according to AMD's manuals for Vega, CDNA and RDNA. Nothing here may use the
//! translator or its table.

pub mod comparisons;
pub mod conversions;
pub mod division;
pub mod dots;
pub mod fp8;
mod maths;
pub mod packed;
pub mod scalar;
pub mod vector_bits;
pub mod vector_float;
pub mod vector_integer;

use fastrand::Rng;
use half::f16;
use hipze_compiler::front::amd::target::Generations;

use crate::{float::*, operand::*};

/// The bits of one lane's sources, or of its results.
pub type Sample = [u64; 4];

#[derive(Clone, Copy)]
pub struct Shape {
    pub place: Place,
    pub bits: u32,
}

pub struct Parameter {
    pub shape: Shape,
    pub edges: Vec<u64>,
    pub random: fn(&mut Rng) -> u64,
}

/// Takes the sources and the actual results, and corrects the results that are wrong.
type Compute = Box<dyn Fn(&Sample, &mut Sample)>;

pub struct Reference {
    pub mnemonic: String,
    pub modifiers: String,
    /// Assembly to run instead of the one instruction.
    pub sequence: Option<String>,
    /// Those of its row's for which it holds.
    pub generations: Generations,
    pub parameters: Vec<Parameter>,
    pub results: Vec<Shape>,
    pub compute: Compute,
}

impl Reference {
    pub fn is_scalar(&self) -> bool {
        self.mnemonic.starts_with("s_") || self.mnemonic.starts_with("v_s_")
    }

    pub fn has_clamp(&self) -> bool {
        self.modifiers.contains("clamp")
    }
}

pub struct References(Vec<Reference>);

impl References {
    pub fn of(modules: &[fn(&mut Self)]) -> Vec<Reference> {
        let mut all = Self(Vec::new());
        modules.iter().for_each(|add| add(&mut all));
        all.0
    }

    /// A comma and a space separate the instructions. Each is a mnemonic, and may have modifiers.
    fn add<Sources>(&mut self, instructions: &str, function: impl Function<Sources>) {
        for instruction in instructions.split(", ") {
            let (mnemonic, modifiers) = instruction.split_once(' ').unwrap_or((instruction, ""));
            self.0.push(function.reference(mnemonic, modifiers));
        }
    }

    /// For instructions whose meaning differs between generations.
    fn only_in(&mut self, generations: Generations, add: impl FnOnce(&mut Self)) {
        let first = self.0.len();
        add(self);
        self.0[first..].iter_mut().for_each(|reference| reference.generations = generations);
    }

    /// For instructions that have their meaning together, on the processors that have `mnemonic`.
    fn add_sequence<Sources>(&mut self, mnemonic: &str, text: &str, function: impl Function<Sources>) {
        self.0.push(Reference { sequence: Some(text.into()), ..function.reference(mnemonic, "") });
    }
}

fn shape<T: Operand>() -> Shape {
    Shape { place: T::PLACE, bits: T::BITS }
}

fn parameter<T: Source>() -> Parameter {
    Parameter { shape: shape::<T>(), edges: T::edges(), random: T::random }
}

/// One output, or a tuple of them.
trait Results {
    fn shapes() -> Vec<Shape>;
    fn correct(self, actual: &mut Sample);
}

impl<T: Output> Results for T {
    fn shapes() -> Vec<Shape> {
        vec![shape::<T>()]
    }

    fn correct(self, actual: &mut Sample) {
        actual[0] = self.expected(actual[0]);
    }
}

trait Function<Sources>: Copy + 'static {
    fn reference(self, mnemonic: &str, modifiers: &str) -> Reference;
}

macro_rules! tuples {
    ($(($($ty:ident $index:tt),*))*) => {$(
        impl<$($ty: Output),*> Results for ($($ty,)*) {
            fn shapes() -> Vec<Shape> {
                vec![$(shape::<$ty>()),*]
            }

            fn correct(self, actual: &mut Sample) {
                $(actual[$index] = self.$index.expected(actual[$index]);)*
            }
        }

        impl<$($ty: Source,)* R: Results, F: Fn($($ty),*) -> R + Copy + 'static> Function<($($ty,)*)> for F {
            fn reference(self, mnemonic: &str, modifiers: &str) -> Reference {
                Reference {
                    mnemonic: mnemonic.into(),
                    modifiers: modifiers.into(),
                    sequence: None,
                    generations: Generations::all(),
                    parameters: vec![$(parameter::<$ty>()),*],
                    results: R::shapes(),
                    compute: Box::new(move |sources, results| self($($ty::decode(sources[$index])),*).correct(results)),
                }
            }
        }
    )*};
}

tuples!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
