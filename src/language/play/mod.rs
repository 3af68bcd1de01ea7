//! Playing compiled rules, as the engine's [`Procedure`].

mod alike;
mod deciding;
mod fitting;
mod fold;
mod frame;
mod hand;
mod heap;
mod last_rolls;
mod machine;
mod odds;
mod player;
mod quick;
mod rolls;
mod slow;
mod teller;
mod trail;
mod waiting;
mod way;
mod work;

pub(crate) use deciding::{Portrait, Sight};
pub(super) use machine::Machine;
pub(super) use odds::SharedOdds;
pub(crate) use player::{Player, Position};
pub(crate) use waiting::Cooldown;

use super::values::Value;
use crate::engine::{Metric, Outcome, Procedure, Seat, Step, Stop, Try};
use crate::error::Error;
use heap::Word;

impl Player<'_> {
    #[cold]
    fn refuse<T>(&self, message: impl Into<String>, fix: &str) -> Result<T, Stop> {
        Err(Stop::Fault(self.blame(Box::new((message.into(), fix.into())))))
    }

    /// With its number in the file.
    #[inline(always)]
    fn outcome(&self, returned: Word) -> Result<(usize, &'static Outcome), Stop> {
        match self.machine.heap.kept(returned) {
            Some(Value::Outcome(symbol)) if let Some(it) = self.script.outcomes[symbol.number] => {
                Ok((symbol.number, it))
            }
            _ => self.no_outcome(&self.machine.heap.value(returned)),
        }
    }

    #[cold]
    fn no_outcome<T>(&self, returned: &Value) -> Result<T, Stop> {
        match returned {
            Value::Outcome(_) => self.refuse(
                format!("{} is not in this ritual", returned.described()),
                "declare it with no `when`",
            ),
            Value::None => self.refuse(
                "this can end with no outcome",
                "end every way through it with `return` and an outcome",
            ),
            _ => self.refuse(
                format!("this returns {}, which is no outcome", returned.described()),
                "return a name that outcome(…) declares, with no quotes",
            ),
        }
    }

    /// A part that the file need not have, and whose result does not matter.
    #[inline]
    fn play_any(
        &mut self,
        function: Option<usize>,
        position: &mut Position,
        table: &mut impl Seat,
    ) -> Step<()> {
        function.map_or(Ok(Some(())), |function| {
            Ok(self.play(function, &[], position, table)?.map(drop))
        })
    }
}

impl Procedure for Player<'_> {
    type State = Position;

    fn start(&mut self) -> Position {
        self.first_position()
    }

    fn prepare(
        &mut self,
        position: &mut Position,
        table: &mut impl Seat,
    ) -> Step<Option<&'static Outcome>> {
        let Some(prepare) = self.script.rulebook.parts.prepare else { return Ok(Some(None)) };
        match self.play(prepare, &[], position, table)? {
            None => Ok(None),
            Some(Word::NONE) => Ok(Some(None)),
            Some(returned) => match self.outcome(returned)?.1 {
                outcome if outcome.is_success() => self.refuse(
                    "prepare() cannot win, since no try has been made",
                    "return it from attempt()",
                ),
                outcome => Ok(Some(Some(outcome))),
            },
        }
    }

    #[inline]
    fn attempt(&mut self, position: &mut Position, table: &mut impl Seat) -> Step<Try> {
        let Some(returned) = self.play(self.script.rulebook.parts.attempt, &[], position, table)?
        else {
            return Ok(None);
        };
        let (number, outcome) = self.outcome(returned)?;
        // `unaffordable` is declared first.
        if number == 0 {
            return Ok(Some(Try::Refused(outcome)));
        }
        position.cooldown = self.full_cooldown;
        Ok(Some(Try::Made(outcome)))
    }

    #[inline]
    fn can_go_on(
        &mut self,
        position: &mut Position,
        resting: bool,
        table: &mut impl Seat,
    ) -> Step<bool> {
        let Some(can_go_on) = self.script.rulebook.parts.can_go_on else { return Ok(Some(true)) };
        match self.play(can_go_on, &[Word::truth(resting)], position, table)? {
            Some(Word::NONE) => self.refuse(
                "this can end with no answer",
                "end every way through it with `return` and True or False",
            ),
            answer => Ok(answer.map(|answer| self.machine.heap.is_true(answer))),
        }
    }

    fn rest(&mut self, position: &mut Position, minutes: f64, table: &mut impl Seat) -> Step<()> {
        let rest = self.script.rulebook.parts.rest;
        let rested = self.play_any(rest, position, table)?;
        if rest.and(rested).is_some() {
            table.add(Metric::MINUTES, minutes);
            self.pass_the_time(position, table);
        }
        Ok(rested)
    }

    fn between_tries(
        &mut self,
        position: &mut Position,
        _: bool,
        table: &mut impl Seat,
    ) -> Step<()> {
        self.play_any(self.script.rulebook.parts.between_tries, position, table)
    }

    fn can_rest(&self) -> bool {
        self.script.rulebook.parts.rest.is_some()
    }

    fn has_a_between_tries(&self) -> bool {
        self.script.rulebook.parts.between_tries.is_some_and(|part| !self.machine.is_idle(part))
    }

    fn may_refuse(&self) -> bool {
        self.script.outcomes[0].is_some()
    }

    fn refilled(&self, position: &Position) -> Position {
        let (mut refilled, heap) = (position.clone(), &self.machine.heap);
        for &purse in &self.script.rulebook.purses {
            let (now, first) = (&mut refilled.values[purse], self.machine.first_carried[purse]);
            // A caster who has earned more keeps it.
            if heap.amount(*now).zip(heap.amount(first)).is_none_or(|(now, first)| now < first) {
                *now = first;
            }
        }
        refilled
    }

    #[inline]
    fn effort(&mut self) -> u64 {
        self.steps_since_asked()
    }

    fn may_loop(&self) -> bool {
        self.has_unfolded_a_loop || self.script.rulebook.may_loop
    }

    fn endless(&mut self, position: &Position) -> Error {
        self.machine.at = position.pause.map_or(self.machine.at, player::Pause::at);
        let fix = "see that the loop can end: some result of its rolls must reach a `return` or a `break`";
        self.blame(Box::new(("a try can come to this roll and never end".into(), fix.into())))
    }
}
