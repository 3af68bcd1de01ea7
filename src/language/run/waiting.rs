//! This file tracks the time since a caster's last try, which `wait` counts from.

use super::procedure::ScriptProcedure;
use super::state::SavedState;
use crate::engine::{Context, MetricId};
use crate::language::Script;
use crate::language::ir::{FIRST_STATIC, Slot};
use crate::language::limits::GREATEST_AMOUNT;
use crate::language::mistake::{Evaluated, fault};
use crate::language::values::{Heap, Word};

/// A cooldown is the ticks until no wait can be left from the last try of a ritual.
///
/// The count runs down from the longest wait, so a caster who has waited is in the same state as
/// one who has never tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cooldown(i64);

impl Cooldown {
    #[inline]
    pub(crate) fn pass(&mut self, ticks: i64) {
        self.0 = (self.0 - ticks).max(0);
    }

    #[inline]
    pub(crate) fn is_running(self) -> bool {
        self.0 > 0
    }
}

impl Script {
    /// Returns the longest that any hook may wait.
    pub(crate) fn cooldown(&self) -> Cooldown {
        self.longest_wait(self.rulebook.resolved.hooks.all())
    }

    /// Returns whether `between_tries` may wait, and so takes into account what came between two
    /// steps.
    pub(crate) fn waits_between_tries(&self) -> bool {
        self.longest_wait(self.rulebook.resolved.hooks.between_tries.into_iter()).is_running()
    }

    fn longest_wait(&self, hooks: impl Iterator<Item = usize>) -> Cooldown {
        let at_most = |&minutes: &Slot| match minutes.checked_sub(FIRST_STATIC) {
            Some(place) => {
                Heap::on(&self.constants).amount(self.statics[place as usize]).unwrap_or(0.0)
            }
            None => GREATEST_AMOUNT,
        };
        let waits =
            hooks.flat_map(|hook| &self.rulebook.resolved.code.functions[hook].effects.waits);
        Cooldown(
            MetricId::MINUTES.ticks(waits.map(at_most).fold(0.0, f64::max).min(GREATEST_AMOUNT)),
        )
    }
}

impl ScriptProcedure<'_> {
    /// Shortens the cooldown by the time that has been added since the last call.
    #[inline]
    pub(super) fn pass_the_time(&mut self, state: &mut SavedState, context: &mut impl Context) {
        let now = context.totals()[MetricId::MINUTES];
        state.cooldown.pass(now - std::mem::replace(&mut self.time_seen, now));
    }

    pub(super) fn wait(
        &mut self,
        minutes: Word,
        state: &mut SavedState,
        context: &mut impl Context,
    ) -> Evaluated<()> {
        let Some(amount @ 0.0..=GREATEST_AMOUNT) = self.interpreter.heap.amount(minutes) else {
            return fault(
                format!("{} is no time to wait", self.interpreter.heap.described(minutes)),
                "give a number of minutes, from 0 to 100 billion",
            );
        };
        self.pass_the_time(state, context);
        let since_the_last_try = self.full_cooldown.0 - state.cooldown.0;
        let left = MetricId::MINUTES.ticks(amount) - since_the_last_try;
        if left > 0 {
            self.flush_rolls(context);
            context.add(MetricId::MINUTES, MetricId::MINUTES.amount(left));
        }
        Ok(())
    }
}
