//! Moves the code of a large function into smaller ones, its *parts*, since many of LLVM's passes take time that grows with
//! the square of a function's or a block's size.
//!
//! A part takes the number of the block at which to start, and returns that of the block at which to go on. What is left
//! of the function is the *caller*. A value that is live between two of them has a *slot* in the caller's stack frame.
//!
//! ```text
//! x = A;                part_1(_) { slots.x = A; return c ? 1 : 2; }
//! if (c) x = B(x);      part_2(_) { slots.x = B(slots.x); return 2; }
//! return x;
//!                       switch (part_1(0)) { case 1: part_2(1); case 2: return slots.x; }
//! ```

mod cuts;
mod liveness;
mod outline;
mod short_rounds;

use anyhow::Result;

use super::variables::rematerialise;
use crate::{divergence::unify_exits, ir::Module};

/// Splits each large function. Its parts are called `NAME.part.N`, so that a profiler shows whose they are.
pub fn run(module: &Module, name: &str) -> Result<()> {
    for function in module.definitions() {
        if function.instructions().len() <= cuts::MOST {
            continue;
        }
        // What only dead code needs must not get a slot.
        function.run_passes("dce")?;
        if function.instructions().len() <= cuts::MOST {
            continue;
        }
        let cuts = cuts::make(function);
        if !cuts.values().any(|&home| home == cuts::Home::Part) {
            continue;
        }
        unify_exits(function);
        // In a slot, an address would outlive a part's call, which a `noalias` parameter does not allow.
        rematerialise(function, false);
        // Now values travel between blocks only in variables.
        function.run_passes("reg2mem")?;
        outline::run(module, function, &cuts, name);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Opcode, Value};

    /// A function of so many loops in a row, each a chain of `length` multiplications, after [`run`].
    fn split(loops: usize, length: usize) -> Module {
        let mut text = String::from("define i32 @f(i32 %x0) {\nentry:\n br label %e0\ne0:\n");
        for (index, next) in (0..loops).zip(1..) {
            text += &format!("br label %l{index}\nl{index}:\n");
            text += &format!("%v{index}.0 = phi i32 [%x{index}, %e{index}], [%x{next}, %l{index}]\n");
            (0..length).for_each(|at| text += &format!("%v{index}.{} = mul i32 %v{index}.{at}, %x0\n", at + 1));
            text += &format!("%x{next} = add i32 %v{index}.{length}, 1\n%c{index} = icmp ult i32 %x{next}, 9\n");
            text += &format!("br i1 %c{index}, label %l{index}, label %e{next}\ne{next}:\n");
        }
        partitioned(&format!("{text}ret i32 %x{loops}\n}}"))
    }

    fn partitioned(text: &str) -> Module {
        let module = Module::parse(text.as_bytes()).unwrap();
        run(&module, "kernel").unwrap();
        module.verify().unwrap();
        module
    }

    /// How many multiplications each part has.
    fn sizes(module: &Module) -> Vec<usize> {
        let size = |part: &Value| part.instructions().iter().filter(|it| it.is(Opcode::LLVMMul)).count();
        module.definitions().iter().filter(|it| it.name().starts_with("kernel.part.")).map(size).collect()
    }

    #[test]
    fn a_small_function_stays_whole() {
        assert_eq!(split(2, 3000).definitions().len(), 1);
    }

    #[test]
    fn loops_stay_whole_where_they_fit_a_part() {
        assert_eq!(sizes(&split(3, 5000)), [5000; 3]);
    }

    #[test]
    fn only_the_long_way_through_a_loop_is_moved() {
        let rare: String = (0..20_000).map(|at| format!("%v{} = mul i32 %v{at}, %x\n", at + 1)).collect();
        let text = format!(
            "define i32 @f(i32 %x) {{\nentry:\n br label %loop\n\
             loop:\n %old = phi i32 [%x, %entry], [%new, %latch]\n %v0 = xor i32 %old, 5\n\
             %is_rare = icmp eq i32 %v0, 0\n br i1 %is_rare, label %rare, label %latch\n\
             rare:\n {rare} br label %latch\n\
             latch:\n %joined = phi i32 [%v0, %loop], [%v20000, %rare]\n %new = sub i32 %joined, 1\n\
             %again = icmp ult i32 %new, 9\n br i1 %again, label %loop, label %end\n\
             end:\n ret i32 %new\n}}"
        );
        let module = partitioned(&text);
        let caller = module.function("f").unwrap().instructions();
        let count = |opcode| caller.iter().filter(|it| it.is(opcode)).count();
        assert_eq!([Opcode::LLVMXor, Opcode::LLVMSub, Opcode::LLVMMul].map(count), [1, 1, 0]);
    }

    #[test]
    fn a_round_that_moves_thousands_of_variables_is_not_short() {
        let variables: String = (0..=5000).map(|at| format!("%p{at} = alloca i32\n")).collect();
        let moves = (0..5000).map(|at| format!("%v{at} = load i32, ptr %p{}\nstore i32 %v{at}, ptr %p{at}\n", at + 1));
        let text = format!(
            "define i32 @f(i32 %x) {{\nentry:\n {variables} br label %loop\n\
             loop:\n {} %new = mul i32 %v0, %x\n store i32 %new, ptr %p5000\n\
             %again = icmp ult i32 %new, 9\n br i1 %again, label %loop, label %end\n\
             end:\n ret i32 %new\n}}",
            moves.collect::<String>()
        );
        assert_eq!(sizes(&partitioned(&text)).iter().sum::<usize>(), 1);
    }

    #[test]
    fn a_longer_loop_is_cut() {
        let sizes = sizes(&split(1, 20_000));
        assert!(sizes.iter().sum::<usize>() == 20_000 && sizes.iter().all(|&size| size <= cuts::MOST), "{sizes:?}");
    }
}
