//! Works out `advise`: the best way to make a scenario's decisions, and a few rules that come close to it.

mod short_form;

pub(crate) use short_form::{DecisionList, Feature, FeatureBound, Rule};

use super::best::SearchGoal;
use super::{Analyst, Method};
use crate::campaign::Decisions;
use crate::engine::{Evaluation, Metric, Objective, OptimalPolicy, Outcome};
use crate::error::Error;
use crate::scenario::{Draw, Measure, Member, Scenario, Statistic};

/// The search for the best ratio closes in within a few rounds.
const MOST_ROUNDS: usize = 30;

pub(crate) struct Advice {
    pub(crate) scenario: Scenario,
    pub(crate) goal: SearchGoal,
    /// The goal comes first, then success and what is spent. Each has its figure under usual play, the short
    /// form and best play.
    pub(crate) figures: Vec<(Measure, [Option<f64>; 3])>,
    /// The list is empty if there is nothing to decide.
    pub(crate) questions: Vec<DecisionList>,
}

fn figure(played: &Evaluation, measure: &Measure) -> Option<f64> {
    match measure {
        Measure::PerSuccess(metric) => Some(played.mean(metric) / played.mean(Metric::SUCCESSES))
            .filter(|ratio| ratio.is_finite()),
        _ if let Some(metric) = measure.metric() => Some(played.mean(metric)),
        _ => Some(
            played
                .outcomes
                .iter()
                .filter(|(outcome, _)| measure.counts(outcome))
                .fold(0.0, |sum, (_, chance)| sum + chance)
                .min(1.0),
        ),
    }
}

/// A member of a population knows the numbers and the switches that they have drawn.
fn decisions(scenario: &Scenario, tells_losses_apart: bool) -> Result<Decisions<'_>, Error> {
    let mut decisions = Decisions::new();
    let Some(population) = &scenario.population else {
        decisions.add(&scenario.campaign, &scenario.ritual.sheet, 1.0, tells_losses_apart)?;
        return Ok(decisions);
    };
    for (at, Member { share, played }) in population.members.iter().enumerate() {
        let Ok((ritual, campaign)) = played else {
            decisions.add_unplayed(Outcome::NOT_ALLOWED, *share);
            continue;
        };
        let drawn =
            population.draws.iter().enumerate().filter_map(|(draw, Draw { axis, words, .. })| {
                let value = &axis.values[population.grid.step(at, draw)];
                Some((
                    words.as_str(),
                    value.as_f64().or(value.as_bool().map(f64::from))?,
                    value.is_boolean(),
                ))
            });
        for decision in decisions.add(campaign, &ritual.sheet, *share, tells_losses_apart)? {
            decision.view.knowing.extend(drawn.clone());
        }
    }
    Ok(decisions)
}

/// A judge plays a policy out exactly, and scores it on the goal.
struct Judge<'a> {
    decisions: &'a Decisions<'a>,
    goal: SearchGoal,
}

impl Judge<'_> {
    fn play(&self, picks: &[usize]) -> Option<Evaluation> {
        self.decisions.evaluate(|decision, option| (picks[decision] == option).into())
    }

    fn sign(&self) -> f64 {
        if self.goal.is_maximised { 1.0 } else { -1.0 }
    }

    /// A higher score is better.
    fn score(&self, played: Option<&Evaluation>) -> f64 {
        played
            .and_then(|played| figure(played, &self.goal.measure))
            .map_or(f64::NEG_INFINITY, |figure| figure * self.sign())
    }

    fn best(&self) -> Result<OptimalPolicy, Error> {
        let (measure, sign) = (&self.goal.measure, self.sign());
        let best = |aim| self.decisions.optimise(aim).ok_or_else(Decisions::too_many);
        let counted = |outcome: &Outcome| sign * f64::from(measure.counts(outcome));
        let Measure::PerSuccess(metric) = measure else {
            return best(
                measure
                    .metric()
                    .map_or(Objective { outcome: &counted, ..Objective::NOTHING }, |metric| {
                        Objective::NOTHING.and(metric, sign)
                    }),
            );
        };
        // Dinkelbach's method prices a success at the best ratio so far, and plays for the most profit.
        let mut found = best(Objective::NOTHING.and(Metric::SUCCESSES, 1.0))?;
        for _ in 0..MOST_ROUNDS {
            let score = self.score(self.play(&found.picks).as_ref());
            if !score.is_finite() {
                return Ok(found);
            }
            let next = best(Objective::NOTHING.and(metric, sign).and(Metric::SUCCESSES, -score))?;
            if self.score(self.play(&next.picks).as_ref()) <= score + 1e-12 * score.abs() {
                return Ok(OptimalPolicy { losses: next.losses, ..found });
            }
            found = next;
        }
        Err(Decisions::too_many())
    }
}

impl Analyst<'_> {
    pub(crate) fn advise(&self, scenario: Scenario, goal: SearchGoal) -> Result<Advice, Error> {
        let (measure, sheet) = (&goal.measure, &scenario.ritual.sheet);
        if !matches!(
            measure,
            Measure::Success
                | Measure::Outcome(_)
                | Measure::PerSuccess(_)
                | Measure::Total(_, Statistic::Mean)
        ) {
            let fix =
                "name success, an outcome, a mean such as fatigue, or a figure for each success";
            return Err(Error::with_help(
                format!("best play cannot be worked out for {}", measure.in_words()),
                fix,
            ));
        } else if self.options.method == Method::Sampled {
            self.progress.note("best play is always solved, so --no-exact changes nothing here");
        }
        self.progress.expect(1);
        let decisions =
            decisions(&scenario, matches!(measure, Measure::Outcome(it) if !it.is_success()))?;
        if self.progress.is_cancelled() {
            return Err(Error::cancelled());
        }
        let judge = Judge { decisions: &decisions, goal: goal.clone() };
        let (best, usual) = (
            judge.best()?,
            Vec::from_iter(decisions.all.iter().map(|decision| decision.view.usual)),
        );
        let (usually, at_best) =
            (judge.play(&usual), judge.play(&best.picks).ok_or_else(Decisions::endless)?);
        let (questions, picks) = short_form::find(&judge, &best, &at_best, usually.as_ref());
        let played = [usually, judge.play(&picks), Some(at_best)];

        let mut measures = vec![measure.clone()];
        let spent =
            sheet.tolls().into_iter().chain(sheet.metric(Metric::STEPS_WON)).map(Measure::mean);
        measures
            .extend([Measure::Success].into_iter().chain(spent).filter(|other| other != measure));
        let figures = measures.into_iter().map(|measure| {
            let figures = played.each_ref().map(|played| figure(played.as_ref()?, &measure));
            (measure, figures)
        });
        self.progress.advance(1.0);
        Ok(Advice { figures: figures.collect(), scenario, goal, questions })
    }
}

impl Advice {
    /// Gives how much better best play is than usual, if it is, and the share of that which the short form keeps.
    pub(crate) fn gain(&self) -> Option<(f64, f64)> {
        let [usual, short, best] = self.figures[0].1;
        let gain = Some(best? - usual?)
            .filter(|gain| gain.abs() > 1e-11 * best.unwrap_or_default().abs().max(1.0))?;
        Some((gain, short.map_or(0.0, |short| (short - usual.unwrap_or_default()) / gain)))
    }
}
