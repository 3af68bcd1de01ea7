//! The dispatch loop runs the instructions' fast paths, and leaves all else to its caller.

use super::interpreter::Interpreter;
use crate::engine::{Context, Ledger};
use crate::language::bytecode::Instruction;
use crate::language::limits::{MOST_SIDES, MOST_VARIABLES};
use crate::language::values::{Kind, Word};

pub(super) enum ExitReason {
    /// The current instruction falls back on its general operation.
    General,
    Roll,
    Returned(Word),
}

/// A host supplies dice and totals, so that the dispatch loop need not stop for them.
pub(in crate::language) trait Host {
    /// Narration runs only for a host that listens.
    const LISTENS: bool = false;

    fn totals(&mut self) -> Option<&mut Ledger>;

    #[inline(always)]
    fn die(&mut self, _sides: u32) -> Option<u32> {
        None
    }
}

/// A bare ledger has no dice, so the loop stops at every roll.
impl Host for Ledger {
    #[inline(always)]
    fn totals(&mut self) -> Option<&mut Ledger> {
        Some(self)
    }
}

/// This host throws its context's dice, and writes no trace.
pub(super) struct ThrowingHost<'a, C>(pub(super) &'a mut C);

impl<C: Context> Host for ThrowingHost<'_, C> {
    #[inline(always)]
    fn totals(&mut self) -> Option<&mut Ledger> {
        Some(self.0.totals())
    }

    #[inline(always)]
    fn die(&mut self, sides: u32) -> Option<u32> {
        Some(self.0.die(sides) as u32)
    }
}

/// This host stops the loop at every roll and amount, so that a trace can show them.
pub(super) struct TracingHost;

impl Host for TracingHost {
    const LISTENS: bool = true;

    fn totals(&mut self) -> Option<&mut Ledger> {
        None
    }
}

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn dispatch<H: Host>(&mut self, host: &mut H) -> ExitReason {
        // The assertion lets the compiler drop the bounds check on a register that is named by a
        // byte.
        assert!(self.registers.len() >= MOST_VARIABLES);
        let (instructions, registers) =
            (self.program.instructions.as_slice(), self.registers.as_mut_slice());
        let (mut at, mut done) = (self.at as usize, self.work.done);
        let reason = loop {
            macro_rules! get {
                ($register:expr) => {
                    registers[$register as usize]
                };
            }
            // Unwraps a fast path's result, or else falls back on the general operation.
            macro_rules! or_general {
                ($result:expr) => {{
                    let Some(result) = $result else {
                        std::hint::cold_path();
                        break ExitReason::General;
                    };
                    result
                }};
            }
            macro_rules! jump_if {
                ($condition:expr, $target:expr) => {
                    if $condition {
                        at = $target as usize;
                        continue;
                    }
                };
            }
            // Moves a loop on, and returns whether it had another number or item.
            macro_rules! count {
                ($to:expr, $next:expr, $stop:expr) => {{
                    let number = get!($next);
                    let has_more = or_general!(number.is_below(get!($stop)));
                    if has_more {
                        get!($next) = or_general!(number.plus(Word::ONE));
                        get!($to) = or_general!(number.plus(Word::ZERO));
                    }
                    has_more
                }};
            }
            macro_rules! next {
                ($to:expr, $next:expr, $items:expr) => {{
                    let all = or_general!(
                        self.heap.collection(get!($items)).filter(|it| it.kind != Kind::Cursor)
                    );
                    let place = get!($next);
                    let item = all.items.get(place.as_a_place());
                    if let Some(&item) = item {
                        (get!($to), get!($next)) = (item, place.next_place());
                    }
                    item.is_some()
                }};
            }
            macro_rules! start_iteration {
                () => {{
                    or_general!((done < self.work.next_check).then_some(()));
                    self.has_looped = true;
                }};
            }
            macro_rules! throw {
                ($to:expr, $sides:expr) => {{
                    let Some(face) = host.die($sides) else { break ExitReason::General };
                    get!($to) = Word::small(face as usize);
                    self.last_rolls.note(at as u32, Word::small(face as usize));
                    self.work.at_the_last_roll = done;
                }};
            }
            done += 1;
            match instructions[at] {
                Instruction::Roll { is_a_call } if self.folds || !is_a_call => {
                    break ExitReason::Roll;
                }
                Instruction::General | Instruction::Roll { .. } => break ExitReason::General,
                Instruction::Move { to, from } => get!(to) = get!(from),
                Instruction::Add { to, left, right } => {
                    get!(to) = or_general!(get!(left).plus(get!(right)))
                }
                Instruction::Subtract { to, left, right } => {
                    get!(to) = or_general!(get!(left).minus(get!(right)))
                }
                Instruction::Multiply { to, left, right } => {
                    get!(to) = or_general!(get!(left).times(get!(right)))
                }
                Instruction::FloorDivide { to, left, right } => {
                    get!(to) = or_general!(get!(left).floor_over(get!(right)))
                }
                Instruction::Remainder { to, left, right } => {
                    get!(to) = or_general!(get!(left).remainder(get!(right)))
                }
                Instruction::Min { to, left, right } => {
                    let (left, right) = (get!(left), get!(right));
                    get!(to) = std::hint::select_unpredictable(
                        or_general!(right.is_below(left)),
                        right,
                        left,
                    );
                }
                Instruction::Max { to, left, right } => {
                    let (left, right) = (get!(left), get!(right));
                    get!(to) = std::hint::select_unpredictable(
                        or_general!(left.is_below(right)),
                        right,
                        left,
                    );
                }
                Instruction::Less { to, left, right, if_so } => {
                    get!(to) = Word::truth(or_general!(get!(left).is_below(get!(right))) == if_so)
                }
                Instruction::Equal { to, left, right, if_so } => {
                    get!(to) = Word::truth(or_general!(get!(left).equals(get!(right))) == if_so)
                }
                Instruction::Not { to, of } => get!(to) = Word::truth(!self.heap.is_true(get!(of))),
                Instruction::Index { to, items, index } => {
                    let (items, index) =
                        or_general!(self.heap.sequence(get!(items)).zip(get!(index).number()));
                    let place = if index < 0 { index + items.len() as i64 } else { index };
                    get!(to) = *or_general!(items.get(place as usize));
                }
                Instruction::Length { to, items } => {
                    get!(to) = Word::small(or_general!(self.heap.sequence(get!(items))).len())
                }
                Instruction::Append { list, item } => {
                    or_general!(self.heap.try_append(get!(list), get!(item)))
                }
                Instruction::UnpackPair { first, second, from } => {
                    let pair =
                        or_general!(self.heap.sequence(get!(from)).and_then(<[Word]>::as_array));
                    [get!(first), get!(second)] = *pair;
                }
                Instruction::Require(register) => {
                    or_general!((get!(register) != Word::UNSET).then_some(()))
                }
                Instruction::Jump(target) => jump_if!(true, target),
                Instruction::SkipNarration(target) => jump_if!(!H::LISTENS, target),
                Instruction::JumpIf { on, when, target } => {
                    jump_if!(self.heap.is_true(get!(on)) == when, target)
                }
                Instruction::JumpIfLess { left, right, when, target } => {
                    jump_if!(or_general!(get!(left).is_below(get!(right))) == when, target)
                }
                Instruction::JumpIfEqual { left, right, when, target } => {
                    jump_if!(or_general!(get!(left).equals(get!(right))) == when, target)
                }
                Instruction::Repeat(first) => {
                    start_iteration!();
                    jump_if!(true, first)
                }
                Instruction::Count { to, next, stop, done } => {
                    jump_if!(!count!(to, next, stop), done)
                }
                Instruction::Next { to, next, items, done } => {
                    jump_if!(!next!(to, next, items), done)
                }
                Instruction::CountAgain { to, next, stop, body } => {
                    start_iteration!();
                    jump_if!(count!(to, next, stop), body)
                }
                Instruction::NextAgain { to, next, items, body } => {
                    start_iteration!();
                    jump_if!(next!(to, next, items), body)
                }
                Instruction::Die { to, sides } => throw!(to, sides),
                Instruction::DieOf { to, sides } => {
                    let sides = or_general!(
                        get!(sides).number().filter(|it| (2..=MOST_SIDES).contains(it))
                    );
                    throw!(to, sides as u32)
                }
                Instruction::AddTicks { total, ticks } => {
                    or_general!(host.totals()).add_ticks(total.into(), ticks)
                }
                Instruction::AddWhole { total, amount, ticks_per_unit } => {
                    let amount =
                        or_general!(get!(amount).number().and_then(|it| u32::try_from(it).ok()));
                    or_general!(host.totals())
                        .add_ticks(total.into(), i64::from(amount) * i64::from(ticks_per_unit))
                }
                Instruction::Return(value) => break ExitReason::Returned(get!(value)),
            }
            at += 1;
            // These instructions cost less than the indirect jump to them, so they are tested for
            // here, as superinstructions would do.
            loop {
                match instructions[at] {
                    Instruction::Move { to, from } => (get!(to), at) = (get!(from), at + 1),
                    Instruction::Jump(target) => at = target as usize,
                    Instruction::AddTicks { total, ticks } if let Some(totals) = host.totals() => {
                        totals.add_ticks(total.into(), ticks);
                        at += 1;
                    }
                    _ => break,
                }
                done += 1;
            }
        };
        (self.at, self.work.done) = (at as u32, done);
        reason
    }
}
