//! Constant folding evaluates an operation on known operands, or else infers its result's type.

use super::lattice::{Known, Type};
use super::partial::{InlineFrame, PartialEvaluator};
use crate::language::bytecode::Purpose;
use crate::language::ir::{Looking, Op, RollKind, Slot, Unpacking};
use crate::language::mistake::Evaluated;
use crate::language::values::{Builtin, Comparator, Heap, Kind, Operator, Value, Word};

/// Once a program's constants hold this many items, or have taken this many operations, no more are
/// made.
const MOST_FOLDED: usize = 200_000;
const OPERATIONS_IN_A_UNIT_OF_WORK: u64 = 16;
const MOST_WORK: usize = 1_000_000;

const WHOLE: Known = Known::Typed(Type::Whole);
const TRUTH: Known = Known::Typed(Type::Truth);

impl PartialEvaluator<'_, '_> {
    /// Returns an operation's constant result. An operation that faults is left for run time.
    fn evaluate(
        &mut self,
        frame: &InlineFrame,
        work: impl FnOnce(&mut Heap) -> Evaluated<Word>,
    ) -> Option<Word> {
        let (info, heap) = (self.info(frame), &mut *self.builder.heap);
        if heap.size() > MOST_FOLDED || self.builder.work > MOST_WORK {
            return None;
        }
        let (containers, mut result) = (heap.count_containers(), work(heap).ok());
        if let Some(container) = result.filter(|word| word.is_a_container()) {
            heap.set_detail(container, containers, info.detail);
            result = (!info.is_changed).then(|| heap.freeze(container).ok()).flatten();
        }
        self.builder.work += (heap.take_work() / OPERATIONS_IN_A_UNIT_OF_WORK) as usize;
        result
    }

    /// Returns whether a test jumps, if that is known.
    pub(super) fn is_taken(&mut self, frame: &InlineFrame, op: &Op) -> Option<bool> {
        match *op {
            Op::Branch { on, when, .. } => {
                Some(self.builder.heap.is_true(self.known(frame, on).constant()?) == when)
            }
            Op::Test { left, comparison, right, when, .. } => {
                let (left, right) =
                    (self.known(frame, left).constant()?, self.known(frame, right).constant()?);
                let holds = self
                    .evaluate(frame, |heap| heap.holds(comparison, left, right).map(Word::truth))?;
                Some(holds == Word::truth(when))
            }
            _ => None,
        }
    }

    /// Folds an operation that does not jump, or else emits it.
    pub(super) fn fold(&mut self, frame: &InlineFrame, op: &Op) {
        let purpose = self.builder.specialisation.purpose;
        match *op {
            Op::Move { to, from } => self.set_copy(frame, to, from),
            Op::Update { to, operator, left, right } if self.known(frame, left).is_a_number() => {
                self.combine(frame, to, operator, [left, right])
            }
            Op::Combine { to, operator, left, right } => {
                self.combine(frame, to, operator, [left, right])
            }
            Op::Apply { to, function, ref arguments } => {
                self.apply(frame, op, to, function, arguments)
            }
            Op::Unpack { ref to, from, how: Unpacking::Exactly }
                if let Some(items) = self
                    .known(frame, from)
                    .constant()
                    .and_then(|it| self.builder.heap.sequence(it))
                    && items.len() == to.len() =>
            {
                to.iter()
                    .zip(items.to_vec())
                    .for_each(|(&to, item)| self.set_constant(frame, to, item))
            }
            Op::Require(slot) if self.is_surely_set(frame, slot) => {}
            Op::Say(_) if purpose != Purpose::Narrating => {}
            Op::Roll { to, roll, ref arguments } => {
                self.roll(frame, op, to, roll, self.known(frame, arguments[0]))
            }
            Op::Shuffle { list, .. } => {
                self.residualise(
                    frame,
                    &Op::Reveal(list, Looking::BeforeShuffling),
                    Known::NOTHING,
                    false,
                );
                self.residualise(frame, op, Known::NOTHING, false);
            }
            Op::Choose { to, ref arguments } if !purpose.may_ask() => {
                self.take_the_usual(frame, to, arguments[1], arguments[2])
            }
            Op::Add { metric, amount } if self.adds_nothing(frame, metric, amount) => {}
            _ => self.residualise(frame, op, Known::NOTHING, false),
        }
    }

    fn is_surely_set(&self, frame: &InlineFrame, slot: Slot) -> bool {
        let known = self.known(frame, slot);
        known.is_a_number() || known.constant().is_some_and(|word| word != Word::UNSET)
    }

    fn adds_nothing(&self, frame: &InlineFrame, metric: Slot, amount: Slot) -> bool {
        let [metric, amount] = [metric, amount].map(|slot| self.known(frame, slot).constant());
        let (heap, metrics) = (&self.builder.heap, self.builder.specialisation.metrics);
        self.builder.specialisation.purpose != Purpose::Narrating
            && amount.and_then(|amount| heap.amount(amount)) == Some(0.0)
            && matches!(metric.map(|it| heap.value(it)), Some(Value::Metric(it)) if metrics.get(it.number).is_some_and(Option::is_some))
    }

    fn combine(
        &mut self,
        frame: &InlineFrame,
        to: Slot,
        operator: Operator,
        [left, right]: [Slot; 2],
    ) {
        let (first, second) = (self.known(frame, left), self.known(frame, right));
        if let (Some(first), Some(second)) = (first.constant(), second.constant())
            && let Some(result) = self.evaluate(frame, |heap| heap.combine(operator, first, second))
        {
            return self.set_constant(frame, to, result);
        }
        let leaves_it = |known: Known, other: Known| {
            let neutral = i64::from(operator == Operator::Times);
            known.type_of() == Type::Whole
                && other.constant().and_then(Word::number) == Some(neutral)
        };
        // No try is long enough for so small a step to make a number overflow.
        let is_small = |known: Known| {
            known.constant().and_then(Word::number).is_some_and(|it| i32::try_from(it).is_ok())
        };
        let are_numbers = first.is_a_number() && second.is_a_number();
        let (result, cannot_fail) = match operator {
            Operator::Plus | Operator::Minus | Operator::Times if leaves_it(first, second) => {
                return self.set_copy(frame, to, left);
            }
            Operator::Plus | Operator::Times if leaves_it(second, first) => {
                return self.set_copy(frame, to, right);
            }
            Operator::Compare(Comparator::In | Comparator::NotIn) => (TRUTH, false),
            Operator::Compare(Comparator::Equal | Comparator::Unequal) => {
                (TRUTH, first.is_a_number() || second.is_a_number())
            }
            Operator::Compare(_) => (TRUTH, are_numbers),
            _ if !are_numbers => (Known::NOTHING, false),
            Operator::Lesser | Operator::Greater => (first.or(second).only_the_type(), true),
            Operator::Plus | Operator::Minus => (WHOLE, is_small(first) || is_small(second)),
            Operator::Times | Operator::FloorOver | Operator::Remainder => (WHOLE, false),
            _ => (Known::NOTHING, false),
        };
        self.residualise(frame, &Op::Combine { to, operator, left, right }, result, cannot_fail);
    }

    fn apply(
        &mut self,
        frame: &InlineFrame,
        op: &Op,
        to: Slot,
        function: Builtin,
        arguments: &[Slot],
    ) {
        use Builtin::*;
        let known = |slot: &Slot| self.known(frame, *slot);
        let are_numbers = arguments.iter().all(|slot| known(slot).is_a_number());
        let first = arguments.first().map_or(Known::NOTHING, known);
        if arguments.iter().all(|slot| known(slot).constant().is_some())
            && !function.changes_its_receiver()
        {
            let constants =
                Vec::from_iter(arguments.iter().filter_map(|slot| known(slot).constant()));
            let result = match function {
                Thaw => Some(constants[0]).filter(|_| !self.info(frame).is_changed),
                _ => self.evaluate(frame, |heap| heap.apply(function, &constants)),
            };
            if let Some(result) = result {
                return self.set_constant(frame, to, result);
            }
        }
        let (result, cannot_fail) = match function {
            Found if first.is_a_number() => return self.set_copy(frame, to, arguments[0]),
            Not => (TRUTH, true),
            Fits | StartsWith | EndsWith => (TRUTH, false),
            Len | Count | Find | Ceil | Floor | Int | Comb => (WHOLE, false),
            Abs | Negative | Positive if are_numbers => (WHOLE, false),
            Make(Kind::List | Kind::Tuple) => (Known::NOTHING, are_numbers),
            _ => (Known::NOTHING, false),
        };
        self.residualise(frame, op, result, cannot_fail);
    }

    fn roll(&mut self, frame: &InlineFrame, op: &Op, to: Slot, roll: RollKind, first: Known) {
        let amount = first.constant().and_then(|word| self.builder.heap.amount(word));
        let result = match (roll, amount) {
            (RollKind::Chance, Some(chance @ (0.0 | 1.0)))
                if self.builder.specialisation.purpose != Purpose::Narrating =>
            {
                return self.set_constant(frame, to, Word::truth(chance == 1.0));
            }
            (RollKind::Chance, _) => TRUTH,
            (RollKind::Die, _) if first.is_a_number() => WHOLE,
            (RollKind::Notation | RollKind::Between | RollKind::Range, _) => WHOLE,
            _ => Known::NOTHING,
        };
        self.residualise(frame, op, result, false);
    }

    /// Nobody is asked, so the question and what is known are not needed.
    fn take_the_usual(&mut self, frame: &InlineFrame, to: Slot, options: Slot, usually: Slot) {
        let is_yes_or_no = self.known(frame, options) == Known::Constant(Word::UNSET);
        match self.known(frame, usually) {
            Known::Constant(Word::UNSET) if is_yes_or_no => {
                self.set_constant(frame, to, Word::truth(false))
            }
            usual if is_yes_or_no && usual.type_of() == Type::Truth => {
                self.set_copy(frame, to, usually)
            }
            _ => self.residualise(
                frame,
                &Op::Choose { to, arguments: [options, options, usually].into() },
                Known::NOTHING,
                false,
            ),
        }
    }
}
