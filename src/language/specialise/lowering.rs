//! Lowering selects an instruction for each specialised operation, and lists the registers that
//! each pause saves.

use super::ProgramBuilder;
use crate::language::analysis::LiveSet;
use crate::language::bytecode::{Instruction, Purpose, SavedRegisters};
use crate::language::ir::{CodeAddress, FIRST_STATIC, Op, RollKind, Slot, Unpacking};
use crate::language::limits::MOST_SIDES;
use crate::language::values::{Builtin, Comparator, Operator, Value, Word};

/// Lowers the operations from `first` on. `live_sets` has the live set before each.
pub(super) fn lower(builder: &mut ProgramBuilder, first: usize, live_sets: &[LiveSet]) {
    for (at, [before, after]) in (first..).zip(live_sets.array_windows()) {
        let instruction = builder.instruction(at, after).unwrap_or(Instruction::General);
        let program = &mut builder.program;
        program.instructions.push(instruction);
        let (mut saved, mut waiting) = Default::default();
        if program.ops[at].may_pause() {
            saved = SavedRegisters::new(before, &mut program.saved_registers);
        }
        if let Op::Call { to, .. } = program.ops[at] {
            let mut after = *after;
            after.read.remove(to);
            after.live.remove(to);
            waiting = SavedRegisters::new(&after, &mut program.saved_registers);
        }
        program.saved.push([saved, waiting]);
    }
}

/// Every comparison becomes `<` or `==` by swapping its operands or negating its result.
enum Compared {
    Less(Slot, Slot, bool),
    Equal(Slot, Slot, bool),
}

impl ProgramBuilder<'_> {
    fn constant_in(&self, register: Slot) -> Option<Word> {
        let is_a_name = self.specialisation.purpose == Purpose::TopLevel
            && (register - FIRST_STATIC.min(register)) < self.specialisation.statics.len() as Slot;
        self.program
            .constants
            .get(register.checked_sub(FIRST_STATIC)? as usize)
            .copied()
            .filter(|_| !is_a_name)
    }

    fn compared(&self, left: Slot, comparison: Comparator, right: Slot) -> Option<Compared> {
        // `1 == True` holds but `1 is True` does not, so `is` with a truth has no fast path.
        let is_one_of_a_kind = || self.constant_in(right).is_some_and(|word| !word.is_a_truth());
        Some(match comparison {
            Comparator::Below => Compared::Less(left, right, true),
            Comparator::AtLeast => Compared::Less(left, right, false),
            Comparator::Above => Compared::Less(right, left, true),
            Comparator::AtMost => Compared::Less(right, left, false),
            Comparator::Equal => Compared::Equal(left, right, true),
            Comparator::Unequal => Compared::Equal(left, right, false),
            Comparator::Is if is_one_of_a_kind() => Compared::Equal(left, right, true),
            Comparator::IsNot if is_one_of_a_kind() => Compared::Equal(left, right, false),
            _ => return None,
        })
    }

    /// Returns `None` for an operation that has no instruction of its own.
    fn instruction(&self, at: usize, after: &LiveSet) -> Option<Instruction> {
        let variable = |register: Slot| u8::try_from(register).ok();
        Some(match self.program.ops[at] {
            Op::Move { to, from } => Instruction::Move { to, from },
            Op::Combine { to, operator, left, right }
            | Op::Update { to, operator, left, right } => match operator {
                Operator::Plus => Instruction::Add { to, left, right },
                Operator::Minus => Instruction::Subtract { to, left, right },
                Operator::Times => Instruction::Multiply { to, left, right },
                Operator::FloorOver => Instruction::FloorDivide { to, left, right },
                Operator::Remainder => Instruction::Remainder { to, left, right },
                Operator::Lesser => Instruction::Min { to, left, right },
                Operator::Greater => Instruction::Max { to, left, right },
                Operator::Index => Instruction::Index { to, items: left, index: right },
                Operator::Compare(comparison) => match self.compared(left, comparison, right)? {
                    Compared::Less(left, right, if_so) => {
                        Instruction::Less { to, left, right, if_so }
                    }
                    Compared::Equal(left, right, if_so) => {
                        Instruction::Equal { to, left, right, if_so }
                    }
                },
                _ => return None,
            },
            Op::Apply { to, function, ref arguments } => match (function, &arguments[..]) {
                (Builtin::Not, &[of]) => Instruction::Not { to, of },
                (Builtin::Len, &[items]) => Instruction::Length { to, items },
                // Only a trace may read the `None` that `append` returns.
                (Builtin::Append, &[list, item])
                    if variable(to).is_some()
                        && !after.read.contains(to)
                        && self.specialisation.purpose != Purpose::Narrating =>
                {
                    Instruction::Append { list, item }
                }
                _ => return None,
            },
            Op::Unpack { ref to, from, how: Unpacking::Exactly } if let [first, second] = **to => {
                Instruction::UnpackPair { first, second, from }
            }
            Op::Require(register) => Instruction::Require(register),
            Op::Jump(target) => Instruction::Jump(target),
            Op::Narration(target) => Instruction::SkipNarration(target),
            Op::Branch { on, when, target } => Instruction::JumpIf { on, when, target },
            Op::Test { left, comparison, right, when, target } => {
                match self.compared(left, comparison, right)? {
                    Compared::Less(left, right, if_so) => {
                        Instruction::JumpIfLess { left, right, when: when == if_so, target }
                    }
                    Compared::Equal(left, right, if_so) => {
                        Instruction::JumpIfEqual { left, right, when: when == if_so, target }
                    }
                }
            }
            Op::Count { to, next, stop, step, target }
                if self.constant_in(step) == Some(Word::ONE) =>
            {
                Instruction::Count { to: variable(to)?, next: variable(next)?, stop, done: target }
            }
            Op::Next { to, next, items, backwards: false, target } => {
                Instruction::Next { to: variable(to)?, next: variable(next)?, items, done: target }
            }
            Op::Repeat(first) => self.repeat(at, first),
            Op::Return(value) => Instruction::Return(value),
            Op::Roll { to, roll: RollKind::Die, ref arguments } => {
                match self.constant_in(arguments[0]) {
                    Some(sides) => Instruction::Die {
                        to,
                        sides: sides.number().filter(|it| (2..=MOST_SIDES).contains(it))? as u32,
                    },
                    None => Instruction::DieOf { to, sides: arguments[0] },
                }
            }
            Op::Roll { .. } => Instruction::Roll { is_a_call: false },
            Op::Call { function, .. } => {
                let effects = &self.specialisation.code.functions[function as usize].effects;
                (effects.folds && !effects.is_recursive)
                    .then_some(Instruction::Roll { is_a_call: true })?
            }
            Op::Add { metric, amount } => self.add(metric, amount)?,
            _ => return None,
        })
    }

    /// A loop's end takes the next item itself, which saves a jump in each iteration.
    fn repeat(&self, at: usize, first: CodeAddress) -> Instruction {
        let (body, after) = (first + 1, at as CodeAddress + 1);
        match self.program.instructions.get(first as usize) {
            Some(&Instruction::Count { to, next, stop, done }) if done == after => {
                Instruction::CountAgain { to, next, stop, body }
            }
            Some(&Instruction::Next { to, next, items, done }) if done == after => {
                Instruction::NextAgain { to, next, items, body }
            }
            _ => Instruction::Repeat(first),
        }
    }

    fn add(&self, metric: Slot, amount: Slot) -> Option<Instruction> {
        let Value::Metric(symbol) = self.heap.value(self.constant_in(metric)?) else { return None };
        let total = (*self.specialisation.metrics.get(symbol.number)?)?;
        let (metric, slot) = (total.metric, total.metric.slot() as u8);
        Some(match self.constant_in(amount) {
            Some(amount) => {
                let amount = self.heap.amount(amount).filter(|&amount| total.takes(amount))?;
                Instruction::AddTicks { total: slot, ticks: metric.ticks(amount) }
            }
            None => Instruction::AddWhole {
                total: slot,
                amount,
                ticks_per_unit: metric.ticks_per_unit() as u32,
            },
        })
    }
}
