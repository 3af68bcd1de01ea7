//! The time since a caster's last try, which `wait` counts from.

use super::player::{Player, Position};
use crate::engine::{Metric, Seat};
use crate::language::Script;
use crate::language::code::{Role, Slot};
use crate::language::limits::GREATEST_AMOUNT;
use crate::language::mistake::{Worked, fault};

/// The ticks until no wait can be left from the last try of a ritual.
///
/// It counts down from the longest wait, so a caster who has waited is in the same state as one who has never tried.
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
    /// The longest that any part may wait.
    pub(crate) fn cooldown(&self) -> Cooldown {
        self.longest_wait(self.rulebook.parts.all())
    }

    /// Whether `between_tries` may wait, and so takes into account what came between two steps.
    pub(crate) fn waits_between_tries(&self) -> bool {
        self.longest_wait(self.rulebook.parts.between_tries.into_iter()).is_running()
    }

    fn longest_wait(&self, parts: impl Iterator<Item = usize>) -> Cooldown {
        let code = &self.rulebook.code;
        let at_most = |&minutes: &Slot| match code.roles[minutes as usize] {
            Role::Literal | Role::Global => self.slots[minutes as usize].amount().unwrap_or(0.0),
            _ => GREATEST_AMOUNT,
        };
        let waits = parts.flat_map(|part| &code.functions[part].habits.waits);
        Cooldown(Metric::MINUTES.ticks(waits.map(at_most).fold(0.0, f64::max).min(GREATEST_AMOUNT)))
    }
}

impl Player<'_> {
    /// Shortens the cooldown by the time that has been added since the last call.
    #[inline]
    pub(super) fn pass_the_time(&mut self, position: &mut Position, table: &mut impl Seat) {
        let now = table.totals()[Metric::MINUTES];
        position.cooldown.pass(now - std::mem::replace(&mut self.time_seen, now));
    }

    pub(super) fn wait(
        &mut self,
        minutes: Slot,
        position: &mut Position,
        table: &mut impl Seat,
    ) -> Worked<()> {
        let minutes = self.machine.value(minutes);
        let Some(amount @ 0.0..=GREATEST_AMOUNT) = minutes.amount() else {
            return fault(
                format!("{} is no time to wait", minutes.described()),
                "give a number of minutes, from 0 to 100 billion",
            );
        };
        self.pass_the_time(position, table);
        let since_the_last_try = self.full_cooldown.0 - position.cooldown.0;
        let left = Metric::MINUTES.ticks(amount) - since_the_last_try;
        if left > 0 {
            self.tell_the_rolls(table);
            table.add(Metric::MINUTES, Metric::MINUTES.amount(left));
        }
        self.machine.pass();
        Ok(())
    }
}
