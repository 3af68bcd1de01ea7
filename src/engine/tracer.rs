//! The context that plays one trial die by die, and writes down what happens in the game's words.

use super::{Context, Ledger, Metric, MetricId, Outcome, Plan, Procedure, Sheet, Tone, Trial};
use crate::dice::{Dice, SeededDice};
use crate::error::Error;
use crate::words;
use std::fmt;

/// A trace is the story of one trial. It prints as the lines that `augury trace` shows.
#[derive(Clone, Debug)]
pub struct Trace {
    pub(crate) lines: Vec<String>,
    pub(super) outcome: Outcome,
    /// This counts the dice that were thrown, which a search takes as the trial's cost.
    pub(super) dice: u64,
    fault: Option<Error>,
}

/// Trials from this number on have loaded dice, so that a search can find a rare outcome.
pub(crate) const FIRST_LOADED_TRIAL: u64 = 200_000;

const FAULT: &Outcome = &Outcome::built_in("fault", "The rule file is at fault.", Tone::Failure);
/// A trace goes on past this many lines, but no more are kept.
const MOST_LINES: usize = 100_000;

impl Trace {
    /// Gives the trace of a trial that ends before anything happens.
    pub(crate) fn of_nothing(outcome: &Outcome) -> Self {
        let lines = vec![outcome_line(outcome)];
        Self { lines, outcome: outcome.clone(), dice: 0, fault: None }
    }

    /// Gives how the trial ended.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// Gives what was wrong with the rule file, if that cut the trial short.
    pub fn fault(&self) -> Option<&Error> {
        self.fault.as_ref()
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

pub(super) struct Tracer<'a> {
    dice: SeededDice,
    /// Loaded dice keep the highest (above 0) or lowest (below 0) of this many extra throws.
    bias: i32,
    /// The next dice must show these faces. `bad_face` has the first that a die could not, with
    /// that die's sides.
    given: &'a [i64],
    bad_face: Option<(i64, u32)>,
    sheet: &'a Sheet,
    /// This is false while a search wants only the outcome.
    is_told: bool,
    thrown: u64,
    lines: Vec<String>,
    totals: Ledger,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(
        sheet: &'a Sheet,
        seed: u64,
        trial: u64,
        given: &'a [i64],
        is_told: bool,
    ) -> Self {
        // The sampler numbers its blocks up from 0, so traces count down from the other end.
        let mut dice = SeededDice::new(seed, u64::MAX - trial);
        let is_fair = trial < FIRST_LOADED_TRIAL;
        let bias = if is_fair { 0 } else { (1 << dice.die(6)) / 2 * (dice.die(2) * 2 - 3) };
        let (lines, totals) = Default::default();
        Self { dice, bias, given, bad_face: None, sheet, is_told, thrown: 0, lines, totals }
    }

    pub(super) fn play(mut self, mut procedure: impl Procedure, plan: &Plan) -> Trace {
        let mut trial = Trial::new(procedure.start());
        let outcome = loop {
            let ending =
                trial.traced_step(plan, self.sheet, &mut procedure, &mut self).map_err(Error::from);
            let ending =
                match self.bad_face.map_or(ending, |(face, sides)| Err(bad_face(face, sides))) {
                    Ok(ending) => ending,
                    Err(fault) => {
                        return Trace {
                            lines: self.lines,
                            outcome: FAULT.clone(),
                            dice: self.thrown,
                            fault: Some(fault),
                        };
                    }
                };
            self.thrown += procedure.effort();
            if let Some(outcome) = ending {
                break self.sheet.outcome(outcome.resolved(&self.totals));
            }
        };
        if self.is_told {
            let totals =
                self.sheet.metrics.iter().map(|metric| self.entry(metric, self.totals[metric]));
            let totals = totals.collect::<Vec<_>>().join(", ");
            self.lines.push(outcome_line(outcome));
            self.lines.push(format!("Totals: {totals}"));
            if !self.given.is_empty() {
                self.lines.push(format!(
                    "The trial ended before these faces were thrown: {:?}",
                    self.given
                ));
            }
        }
        Trace { lines: self.lines, outcome: outcome.clone(), dice: self.thrown, fault: None }
    }

    fn write(&mut self, line: String) {
        match self.lines.len() {
            _ if self.bad_face.is_some() => {}
            ..MOST_LINES => self.lines.push(line),
            MOST_LINES => self.lines.push("  … and so on, at too great a length to tell.".into()),
            _ => {}
        }
    }

    fn entry(&self, metric: &Metric, ticks: i64) -> String {
        let amount = metric.amount(ticks);
        match metric.unit().name() {
            "minutes" => format!("time {}", words::duration(amount)),
            _ if metric.noun() != metric.name() => format!("{} {amount}", metric.noun()),
            unit if unit == metric.name() => format!("{unit} {}", words::number(amount)),
            unit => format!("{} {}", metric.name(), words::count(amount, unit)),
        }
    }
}

fn outcome_line(outcome: &Outcome) -> String {
    format!("Outcome: {}. {}", outcome.name(), outcome.meaning())
}

fn bad_face(face: i64, sides: u32) -> Error {
    Error::with_help(
        format!("the next die, which has {sides} sides, cannot show {face}"),
        "give the faces in the order in which the trace throws its dice",
    )
}

impl Dice for Tracer<'_> {
    fn die(&mut self, sides: u32) -> i32 {
        self.marked_die(sides, |side| Some(side.into()))
    }

    fn marked_die(&mut self, sides: u32, shown_on: impl Fn(i32) -> Option<i64>) -> i32 {
        let mut face = self.dice.die(sides);
        self.thrown += 1 + u64::from(self.bias.unsigned_abs());
        // One loaded die in a few stays fair, so that every face can show and explosions end.
        if self.bias != 0 && self.dice.die(self.bias.unsigned_abs() + 1) > 1 {
            for _ in 0..self.bias.abs() {
                let other = self.dice.die(sides);
                face = if self.bias > 0 { face.max(other) } else { face.min(other) };
            }
        }
        if let Some(&given) = self.given.split_off_first() {
            // A die of words or lists is told by the number of its side.
            match (1..=sides as i32).find(|&side| shown_on(side).unwrap_or(side.into()) == given) {
                Some(side) => face = side,
                None => self.bad_face = self.bad_face.or(Some((given, sides))),
            }
        }
        face
    }

    fn chance(&mut self, chance: f64) -> bool {
        let evened = self.bias != 0 && 0.0 < chance && chance < 1.0 && self.dice.chance(0.1);
        self.dice.chance(if evened { 0.5 } else { chance })
    }
}

impl Context for Tracer<'_> {
    #[inline(always)]
    fn totals(&mut self) -> &mut Ledger {
        &mut self.totals
    }

    fn add(&mut self, id: MetricId, amount: f64) {
        self.totals.add(id, amount);
        if !self.is_told || self.bad_face.is_some() || id.ticks(amount) == 0 {
            return;
        }
        let metric = self.sheet.metrics.iter().chain(Metric::STANDARD).find(|it| it.id() == id);
        // Pages and rolls are counted by the lines that tell them.
        if let Some(metric) = metric.filter(|&it| self.sheet.clock.as_ref() != Some(it)) {
            let entry = self.entry(metric, id.ticks(amount));
            match self.lines.last_mut() {
                Some(line) if line.starts_with("      + ") && line.len() < 200 => {
                    *line += &format!(", {entry}")
                }
                _ => self.write(format!("      + {entry}")),
            }
        }
    }

    fn tell(&mut self, line: impl FnOnce() -> String) {
        if self.is_told {
            self.write(format!("  {}", words::printable(&line())));
        }
    }

    fn is_listening(&self) -> bool {
        self.is_told && self.lines.len() <= MOST_LINES
    }

    fn head(&mut self, line: impl FnOnce() -> String) {
        if self.is_told {
            self.write(words::printable(&line()));
        }
    }
}
