//! These tests compare the compiler with a reference interpreter that plays every path, and pin its
//! bytecode.

mod bytecode;
mod generator;
mod reference;
mod values;

use super::{ScriptProcedure, syntax};
use crate::dice::{Dice, PathEnumerator};
use crate::engine::{Context, Ledger, Metric, PlayPurpose, Procedure, Trial};
use crate::{Draft, Method, Options, Scenario};
use rayon::prelude::*;
use reference::Reference;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A program with more paths than this is left out.
const MOST_PATHS: usize = 3000;

/// The figures are the chance of success, and the means of the total and its square. A fault on any
/// path makes them `None`.
type Figures = Option<[f64; 3]>;

fn scenario(text: &str) -> Scenario {
    let files = BTreeMap::from([(PathBuf::from("it.rules"), text)]);
    Draft::read_from(&files, "it.rules")
        .and_then(|draft| draft.scenario())
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// `play` returns whether a trial is won, and its total. The result is `None` if there are too many
/// paths.
fn over_every_path(
    mut play: impl FnMut(&mut PathEnumerator) -> Option<(bool, f64)>,
) -> Option<Figures> {
    let (mut dice, mut sums) = (PathEnumerator::default(), [0.0; 3]);
    dice.start();
    for _ in 0..MOST_PATHS {
        let Some((is_won, total)) = play(&mut dice) else { return Some(None) };
        sums.iter_mut()
            .zip([f64::from(is_won), total, total * total])
            .for_each(|(sum, more)| *sum += more * dice.chance_of_path());
        if !dice.next_path() {
            return Some(Some(sums));
        }
    }
    None
}

/// This context is asked for each die, and shows every face in turn.
struct EveryFace<'a> {
    dice: &'a mut PathEnumerator,
    totals: Ledger,
    is_listening: bool,
}

impl Dice for EveryFace<'_> {
    fn die(&mut self, sides: u32) -> i32 {
        self.dice.die(sides)
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.dice.chance(chance)
    }
}

impl Context for EveryFace<'_> {
    fn totals(&mut self) -> &mut Ledger {
        &mut self.totals
    }

    fn is_listening(&self) -> bool {
        self.is_listening
    }
}

fn thrown(scenario: &Scenario, purpose: PlayPurpose) -> Option<Figures> {
    let mut procedure =
        ScriptProcedure::new(scenario.campaign.scripts().next().unwrap(), purpose, false);
    over_every_path(|dice| {
        let mut context = EveryFace {
            dice,
            totals: Ledger::default(),
            is_listening: purpose == PlayPurpose::Tracing,
        };
        let mut trial = Trial::new(procedure.start());
        if !context.is_listening {
            trial.start_afresh(&scenario.ritual.plan, &mut procedure);
        }
        loop {
            if let Some(outcome) =
                trial.step(&scenario.ritual.plan, &mut procedure, &mut context).ok()?
            {
                return Some((
                    outcome.is_success(),
                    Metric::COST.amount(context.totals[Metric::COST]),
                ));
            }
        }
    })
}

fn solved(scenario: &Scenario) -> Figures {
    let results = scenario.analyze(Options::default().method(Method::Exact)).ok()?;
    let [success, mean, sd] =
        ["success", "cost", "cost.sd"].map(|name| results.estimate(name).unwrap().exact().unwrap());
    Some([success, mean, sd * sd + mean * mean])
}

/// Returns how the compiler differs from the reference, or `None` for a program with too many paths
/// or with a fault that all find.
fn compared(text: &str, tries: u32) -> Option<Result<(), String>> {
    let file = syntax::parse(0, text).statements;
    let walked = over_every_path(|dice| {
        let (mut reference, mut is_won) = (Reference::new(&file, dice), false);
        for _ in 0..tries {
            is_won = is_won || reference.attempt().ok()?;
        }
        Some((is_won, reference.total))
    });
    let right = walked?;
    let scenario = scenario(text).with("plan.tries", &tries.to_string()).unwrap();
    let ways = [
        ("solved", Some(solved(&scenario))),
        ("thrown", thrown(&scenario, PlayPurpose::Throwing)),
        ("traced", thrown(&scenario, PlayPurpose::Tracing)),
    ];
    for (way, found) in ways.into_iter().filter_map(|(way, found)| Some((way, found?))) {
        let is_close =
            |(found, right): (&f64, &f64)| (found - right).abs() <= 1e-12 * right.abs().max(1.0);
        let agrees = found
            .zip(right)
            .map_or(found == right, |(found, right)| found.iter().zip(&right).all(is_close));
        if !agrees {
            return Some(Err(format!(
                "{way} in {tries} tries gives {found:?}, and the reference {right:?}, for\n{text}"
            )));
        }
    }
    right.map(|_| Ok(()))
}

#[test]
fn the_solver_and_each_die_thrown_equal_the_reference_on_generated_programs() {
    let programs = 600 * std::env::var("AUGURY_FUZZ").map_or(1, |times| times.parse().unwrap());
    let compare =
        |seed: u64| [2, 1].into_iter().find_map(|tries| compared(&generator::program(seed), tries));
    let all = Vec::from_par_iter((0..programs).into_par_iter().filter_map(compare));
    assert!(all.len() as u64 >= programs * 3 / 4, "only {} could be compared", all.len());
    let mut differences = Vec::from_iter(all.into_iter().filter_map(Result::err));
    differences.sort_by_key(String::len);
    assert!(
        differences.is_empty(),
        "{} differ. The shortest are:\n{}",
        differences.len(),
        differences[..differences.len().min(5)].join("\n")
    );
}
