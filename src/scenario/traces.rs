//! Tells a scenario's trials die by die. Each trial of a population first draws its member.

use super::{Member, Scenario};
use crate::dice::SeededDice;
use crate::engine::{Outcome, Trace, find_trials};
use crate::words::printable;

/// This sample number is far from those of the members.
const DRAWS_FOR_TRACES: u64 = 1 << 40;

impl Scenario {
    /// Tells one trial, die by die. A population's trace names the member that it drew.
    pub fn trace(&self, seed: u64) -> Trace {
        self.trace_trial(seed, 0, &[])
    }

    /// Gives a function from a trial's number to its member's, if there is a population.
    fn drawer(&self, seed: u64) -> Option<impl Fn(u64) -> usize + Sync> {
        let (draw, seed) =
            (self.population.as_ref()?.drawer(), SeededDice::seed_for(seed, DRAWS_FOR_TRACES));
        Some(move |trial| draw(&mut SeededDice::new(seed, trial)))
    }

    /// Tells the trial of this number. Its first dice show the `given` faces.
    pub(crate) fn trace_trial(&self, seed: u64, trial: u64, given: &[i64]) -> Trace {
        let Some((population, draw)) = self.population.as_ref().zip(self.drawer(seed)) else {
            return self.ritual.trace_trial(seed, trial, given);
        };
        let member = draw(trial);
        let mut lines =
            vec![format!("The member who is drawn: {}", population.grid.in_words(member))];
        let mut trace = match &population.members[member].played {
            Ok((ritual, _)) => {
                let own = ritual
                    .sheet
                    .facts()
                    .iter()
                    .filter(|it| !self.ritual.sheet.facts().contains(it));
                lines.extend(own.map(|fact| format!("  {}: {}", fact.name(), fact.value())));
                ritual.trace_trial(seed, trial, given)
            }
            Err(rule) => {
                lines.push(format!("  The rules forbid it: {rule}."));
                Trace::of_nothing(Outcome::NOT_ALLOWED)
            }
        };
        trace.lines.splice(0..0, lines.iter().map(|line| printable(line)));
        trace
    }

    /// Gives the numbers of the first `count` trials that end in the named outcome, or as many as can
    /// be found, and how many trials were played.
    pub(crate) fn find_trials(&self, seed: u64, outcome: &str, count: usize) -> (Vec<u64>, u64) {
        let drawn = self.population.as_ref().zip(self.drawer(seed));
        let play = |trial: u64| {
            let ritual = drawn.as_ref().map_or(Some(&self.ritual), |(population, draw)| {
                Member::ritual(&population.members[draw(trial)])
            });
            ritual.map_or_else(
                || Trace::of_nothing(Outcome::NOT_ALLOWED),
                |it| it.play_silently(seed, trial),
            )
        };
        find_trials(play, outcome, count)
    }
}
