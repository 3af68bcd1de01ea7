//! The third phase specialises a rulebook's intermediate code to one scenario's keys, as a
//! [`Program`].
//!
//! Partial evaluation folds the constants and inlines the calls. Jumps are then threaded, dead code
//! is removed, and each operation is lowered to an instruction.

mod constant_folding;
mod lattice;
mod lowering;
mod partial;
mod simplify;
mod threading;

use super::bytecode::{AddTarget, Program, Purpose};
use super::ir::{Code, FIRST_CARRIED, FIRST_STATIC, Op, Slot};
use super::values::{Heap, Word};
use rustc_hash::FxHashMap;

/// After this many rounds, no carried value is assumed to be constant.
const MOST_ROUNDS: usize = 4;

/// A program is specialised to these inputs.
#[derive(Clone, Copy)]
pub(super) struct Specialisation<'a> {
    pub(super) code: &'a Code,
    pub(super) purpose: Purpose,
    /// Each static has its value here.
    pub(super) statics: &'a [Word],
    /// The metrics are indexed by their symbols' numbers. One that this ritual lacks is `None`.
    pub(super) metrics: &'a [Option<AddTarget>],
    /// Each name under `state` and `progress` has its value here if play never changes that.
    pub(super) carried: &'a [Option<Word>],
}

struct ProgramBuilder<'a> {
    specialisation: Specialisation<'a>,
    heap: &'a mut Heap,
    program: Program,
    registers_of_constants: FxHashMap<Word, Slot>,
    /// The count of operations visited bounds inlining and folding.
    work: usize,
}

impl ProgramBuilder<'_> {
    fn constant(&mut self, word: Word) -> Slot {
        *self.registers_of_constants.entry(word).or_insert_with(|| {
            self.program.constants.push(word);
            FIRST_STATIC + self.program.constants.len() as Slot - 1
        })
    }
}

/// Specialises to the carried values too, where play never changes them. Each round assumes that
/// the remaining ones are constant, and drops any that its program sets to something else.
pub(super) fn specialise_with_constant_state(
    specialisation: Specialisation,
    entries: &[usize],
    heap: &mut Heap,
) -> Program {
    let mut carried = specialisation.carried.to_vec();
    for round in 1.. {
        let program = specialise(
            Specialisation { carried: &carried, ..specialisation },
            entries.iter().copied(),
            heap,
        );
        let mut has_changed = false;
        for (op, slot) in program.ops.iter().flat_map(|op| op.writes().map(move |slot| (op, slot)))
        {
            let Some(first) =
                slot.checked_sub(FIRST_CARRIED).and_then(|place| carried.get_mut(place as usize))
            else {
                continue;
            };
            let is_kept = matches!(*op, Op::Move { from: from @ FIRST_STATIC.., .. } if Some(program.constants[(from - FIRST_STATIC) as usize]) == *first);
            has_changed |= first.take_if(|_| !is_kept).is_some();
        }
        if !has_changed {
            return program;
        } else if round == MOST_ROUNDS {
            carried.clear();
        }
    }
    unreachable!("nothing is left to change after the last round")
}

/// Makes the program that has these functions, and all that they call. Its constants go to `heap`.
pub(super) fn specialise(
    specialisation: Specialisation,
    entries: impl Iterator<Item = usize>,
    heap: &mut Heap,
) -> Program {
    let mut program = Program::new(specialisation.purpose, specialisation.code);
    if specialisation.purpose == Purpose::TopLevel {
        program.constants.extend(specialisation.statics);
    }
    let registers_of_constants = FxHashMap::with_capacity_and_hasher(56, Default::default());
    let mut builder =
        ProgramBuilder { specialisation, heap, program, registers_of_constants, work: 0 };
    let (mut waiting, mut body) = (Vec::from_iter(entries), partial::Residual::default());
    while let Some(function) = waiting.pop() {
        if builder.program.entries[function].is_some() {
            continue;
        }
        let first = builder.program.ops.len();
        builder.program.entries[function] = Some(first as u32);
        partial::evaluate(&mut builder, function, &mut body);
        // Each round of threading exposes more for the next, but a sweep solves too many small
        // programs to repay that.
        let (narrates, rounds) = (
            specialisation.purpose == Purpose::Narrating,
            match specialisation.purpose {
                Purpose::TopLevel => 0,
                Purpose::Throwing | Purpose::Drawing | Purpose::Narrating => 3,
                _ => 1,
            },
        );
        for round in 0..rounds {
            if round > 0 {
                simplify::simplify(&mut body, specialisation.code, narrates);
            }
            threading::thread(&mut builder, &mut body);
        }
        let live_sets = simplify::simplify(&mut body, specialisation.code, narrates);
        body.ops.iter_mut().filter_map(Op::target_mut).for_each(|target| *target += first as u32);
        builder.program.ops.append(&mut body.ops);
        builder.program.origins.append(&mut body.origins);
        body.is_removable.clear();
        lowering::lower(&mut builder, first, &live_sets);
        waiting.extend(builder.program.ops[first..].iter().filter_map(|op| match op {
            Op::Call { function, .. } => Some(*function as usize),
            _ => None,
        }));
    }
    builder.program
}
