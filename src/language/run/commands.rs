//! This file runs the operations that need the trial's context but never branch, such as `add` and
//! `say`.

use super::procedure::ScriptProcedure;
use super::state::SavedState;
use crate::engine::{Context, MetricId};
use crate::language::bytecode::Register;
use crate::language::ir::Op;
use crate::language::mistake::{Evaluated, fault};
use crate::language::values::{Value, Word};
use crate::words::count;

impl ScriptProcedure<'_> {
    #[inline(never)]
    pub(super) fn run_command(
        &mut self,
        state: &mut SavedState,
        context: &mut impl Context,
    ) -> Evaluated<()> {
        match *self.interpreter.op() {
            Op::Add { metric, amount } => self.add(metric, amount, context)?,
            Op::Wait(minutes) => self.wait(self.interpreter.get(minutes), state, context)?,
            Op::Shuffle { list, kept } => {
                self.shuffle(self.interpreter.get(list), self.interpreter.get(kept), context)?
            }
            Op::Say(line) if context.is_listening() => {
                let line = self.interpreter.heap.shown(self.interpreter.get(line))?;
                self.pending_rolls.tell(context);
                context.tell(|| line);
            }
            Op::Thrown(to) => {
                let faces = self.pending_rolls.thrown(&mut self.interpreter.heap)?;
                self.interpreter.set(to, faces);
            }
            _ => {}
        }
        self.interpreter.advance();
        Ok(())
    }

    /// A player who is asked must not know the cards, so theirs are hidden even where dice are
    /// thrown.
    fn shuffle(&mut self, list: Word, kept: Word, context: &mut impl Context) -> Evaluated<()> {
        let is_at_once = context.roll_mode().is_by_chance() && !self.interpreter.asks;
        let cards = self.interpreter.shuffle(list, kept, is_at_once.then_some(&mut *context))?;
        if context.is_listening() {
            let (heap, label) = (
                &self.interpreter.heap,
                &self.interpreter.code.labels[self.interpreter.info().label as usize],
            );
            let cards = count(cards as f64, "items");
            let (line, faces) = match kept {
                Word::UNSET if is_at_once => (
                    format!("{label}: shuffles {cards} into {}", heap.abridged(list, 400)),
                    &[][..],
                ),
                Word::UNSET => (format!("{label}: shuffles {cards}"), &[][..]),
                _ if is_at_once => (
                    format!("{label}: draws {} from {cards}", heap.abridged(list, 200)),
                    heap.items(list),
                ),
                _ => (format!("{label}: draws {} from {cards}", heap.written(kept)), &[][..]),
            };
            self.pending_rolls.add(faces, Some(line), heap, context)?;
        }
        Ok(())
    }

    /// Writes the rolls that no line has shown yet to the trace.
    #[inline(always)]
    pub(super) fn flush_rolls(&mut self, context: &mut impl Context) {
        if context.is_listening() {
            self.pending_rolls.tell(context);
        }
    }

    fn add(
        &mut self,
        metric: Register,
        amount: Register,
        context: &mut impl Context,
    ) -> Evaluated<()> {
        let (heap, [name, word]) =
            (&self.interpreter.heap, [metric, amount].map(|it| self.interpreter.get(it)));
        let Value::Metric(symbol) = heap.value(name) else {
            let fix =
                "name the metric first, as in add(minutes, 10); no variable may have its name";
            return fault(format!("{} is no metric", heap.described(name)), fix);
        };
        let (total, amount) = match (self.script.totals[symbol.number], heap.amount(word)) {
            (None, _) => {
                return fault(
                    format!("{} is not in this ritual", heap.described(name)),
                    "change its `when`",
                );
            }
            (_, None) => {
                return fault(
                    format!("{} is no amount", heap.described(word)),
                    "give a number, such as sum(…) or len(…) makes of a list",
                );
            }
            (Some(total), Some(amount)) if total.takes(amount) => (total, amount),
            (Some(total), Some(..0.0)) if !total.is_signed => {
                let fix = match total.metric {
                    MetricId::MINUTES => {
                        "time cannot run back: keep it at 0 or more with max(0, …)"
                    }
                    _ => "for a total that can fall, declare it with metric(…, signed=True)",
                };
                return fault(
                    format!("{} is below 0, and this total only grows", heap.described(word)),
                    fix,
                );
            }
            _ => {
                return fault(
                    "this adds over 100 billion at once, which is the limit",
                    "use a larger unit",
                );
            }
        };
        self.flush_rolls(context);
        context.add(total.metric, amount);
        Ok(())
    }
}
