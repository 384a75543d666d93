//! Comparisons. A test is the set of orderings for which it holds.

use std::{
    any::type_name,
    cmp::Ordering::{self, *},
};

use super::*;

/// `None` is for sources that are unordered.
type Test = &'static [Option<Ordering>];

const LESS: Option<Ordering> = Some(Less);
const EQUAL: Option<Ordering> = Some(Equal);
const GREATER: Option<Ordering> = Some(Greater);
const ALWAYS: Test = &[LESS, EQUAL, GREATER, None];

const ORDERED: [(&str, Test); 6] = [
    ("lt", &[LESS]),
    ("eq", &[EQUAL]),
    ("le", &[LESS, EQUAL]),
    ("gt", &[GREATER]),
    ("lg", &[LESS, GREATER]),
    ("ge", &[GREATER, EQUAL]),
];

const FOR_FLOATS: [(&str, Test); 8] = [
    ("o", &[LESS, EQUAL, GREATER]),
    ("u", &[None]),
    ("nlt", &[EQUAL, GREATER, None]),
    ("neq", &[LESS, GREATER, None]),
    ("nle", &[GREATER, None]),
    ("ngt", &[LESS, EQUAL, None]),
    ("nlg", &[EQUAL, None]),
    ("nge", &[LESS, None]),
];

pub fn add(all: &mut References) {
    vector_integers::<u16>(all);
    vector_integers::<i16>(all);
    vector_integers::<u32>(all);
    vector_integers::<i32>(all);
    vector_integers::<u64>(all);
    vector_integers::<i64>(all);
    floats::<f16, u16>(all);
    floats::<f32, u32>(all);
    floats::<f64, u32>(all);
    for (name, test) in ORDERED {
        scalar::<u32>(all, name, test);
        scalar::<i32>(all, name, test);
        all.add(&format!("s_cmpk_{name}_u32"), move |a: u32, Literal(k): Literal<u16>| Scc(holds(test, a, k.into())));
        all.add(&format!("s_cmpk_{name}_i32"), move |a: i32, Literal(k): Literal<i16>| Scc(holds(test, a, k.into())));
    }
    all.add("s_cmp_eq_u64", |a: u64, b: u64| Scc(a == b));
    all.add("s_cmp_lg_u64", |a: u64, b: u64| Scc(a != b));
}

fn holds<T: PartialOrd>(test: Test, a: T, b: T) -> bool {
    test.contains(&a.partial_cmp(&b))
}

/// Rust's names of the types are AMD's.
fn suffix<T>() -> &'static str {
    type_name::<T>().rsplit(':').next().expect("there is a last part")
}

fn scalar<T: Source + PartialOrd + 'static>(all: &mut References, name: &str, test: Test) {
    all.add(&format!("s_cmp_{name}_{}", suffix::<T>()), move |a: T, b: T| Scc(holds(test, a, b)));
}

fn vector<T: Source + PartialOrd + 'static>(all: &mut References, name: &str, test: Test) {
    all.add(&format!("v_cmp_{name}_{}", suffix::<T>()), move |a: T, b: T| Mask(holds(test, a, b)));
    all.add(&format!("v_cmpx_{name}_{}", suffix::<T>()), move |a: T, b: T| Exec(holds(test, a, b)));
}

fn vector_integers<T: Source + PartialOrd + 'static>(all: &mut References) {
    for (name, test) in ORDERED {
        vector::<T>(all, if name == "lg" { "ne" } else { name }, test);
    }
    if T::BITS > 16 {
        vector::<T>(all, "f", &[]);
        vector::<T>(all, "t", ALWAYS);
    }
}

fn floats<T: Float, Classes: Source + Into<u32> + 'static>(all: &mut References) {
    for (name, test) in ORDERED.into_iter().chain(FOR_FLOATS) {
        vector::<T>(all, name, test);
        if T::BITS < 64 {
            scalar::<T>(all, name, test);
        }
    }
    vector::<T>(all, "f", &[]);
    vector::<T>(all, "t", ALWAYS);
    vector::<T>(all, "tru", ALWAYS);
    all.add(&format!("v_cmp_class_{}", suffix::<T>()), |a: MaySignal<T>, b: Classes| Mask(is_in(a, b.into())));
    all.add(&format!("v_cmpx_class_{}", suffix::<T>()), |a: MaySignal<T>, b: Classes| Exec(is_in(a, b.into())));
}

/// Bits 0 and 1 are for signalling and quiet NaNs. Bits 2 to 9 go from -infinity through both zeros to +infinity.
fn is_in<T: Float>(MaySignal(a): MaySignal<T>, classes: u32) -> bool {
    let from_zero = match a.wide().abs() {
        0.0 => 0,
        f64::INFINITY => 3,
        _ if a.is_denormal() => 1,
        _ => 2,
    };
    let class = if a.wide().is_nan() {
        u32::from(a.encode() & T::QUIET != 0)
    } else if a.wide().is_sign_negative() {
        5 - from_zero
    } else {
        6 + from_zero
    };
    classes >> class & 1 != 0
}
