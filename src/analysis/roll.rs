//! Works out `roll`: the distribution of each of some dice expressions.

use super::{Analyst, Distribution, Results};
use crate::campaign::Campaign;
use crate::engine::{Metric, Plan};
use crate::error::Error;
use crate::keys::Problems;
use crate::language::{DiceExpression, Extent};
use crate::scenario::{Measure, Population, Scenario, Setting};
use crate::systems::RuleSet;
use crate::systems::layout::{USUAL_SEED, USUAL_TRIALS};
use crate::words::{printable, quoted};
use serde_json::json;
use std::sync::Arc;

/// A chart cannot tell more expressions apart than this.
const MOST_EXPRESSIONS: usize = 8;

pub(crate) struct Rolls {
    pub(crate) each: Vec<Rolled>,
    pub(crate) within: Option<Scenario>,
}

pub(crate) struct Rolled {
    pub(crate) expression: DiceExpression,
    pub(crate) results: Results,
    /// This total holds the expression's value.
    pub(crate) total: Metric,
    pub(crate) distribution: Distribution,
}

#[derive(Clone, Copy)]
pub(crate) struct Chances {
    pub(crate) value: f64,
    pub(crate) exactly: f64,
    pub(crate) at_least: f64,
    pub(crate) at_most: f64,
}

impl Rolled {
    pub(crate) fn name(&self) -> String {
        printable(&self.expression.typed)
    }

    /// Each tail is summed from its own end, so that a small chance keeps its digits.
    pub(crate) fn chances(&self) -> Vec<Chances> {
        let (Distribution { points, weight, .. }, mut below, mut above) =
            (&self.distribution, 0.0, 0.0);
        let mut all = Vec::from_iter(points.iter().map(|&(value, here)| {
            below += here;
            Chances {
                value,
                exactly: here / weight,
                at_least: here,
                at_most: (below / weight).min(1.0),
            }
        }));
        for chances in all.iter_mut().rev() {
            above += chances.at_least;
            chances.at_least = (above / weight).min(1.0);
        }
        // These two are certain, whatever the rounding.
        all.first_mut().into_iter().for_each(|first| first.at_least = 1.0);
        all.last_mut().into_iter().for_each(|last| last.at_most = 1.0);
        all
    }
}

impl Analyst<'_> {
    pub(crate) fn roll(&self, typed: &[&str], within: Option<Scenario>) -> Result<Rolls, Error> {
        if !(1..=MOST_EXPRESSIONS).contains(&typed.len()) {
            return Err(Error::with_help(
                format!("a roll takes 1 to {MOST_EXPRESSIONS} expressions"),
                "put one that has spaces in quotes",
            ));
        }
        self.progress.expect(typed.len());
        let each = Error::gather(typed.iter().map(|typed| {
            let rolled = self.roll_one(DiceExpression::new(typed), within.as_ref());
            rolled.map_err(|error| error.noting(format_args!("The roll is {}.", quoted(typed))))
        }))?;
        Ok(Rolls { each, within })
    }

    fn roll_one(
        &self,
        expression: DiceExpression,
        within: Option<&Scenario>,
    ) -> Result<Rolled, Error> {
        let rule_set = RuleSet::rolling(&expression, within.map(Scenario::rule_set))?;
        let build = |drawn: &[Setting], problems: &mut Problems| {
            let given = within
                .map_or(Some(json!({})), |it| it.draft.tables_of_a_caster(drawn, problems))?;
            let (_, script, sheet, _) = rule_set.build(given, Extent::Figures, problems)?;
            let campaign = Campaign::of_a_scenario(script, sheet, Plan::default());
            Some((campaign.ritual(false), campaign))
        };
        let mut problems = Problems::default();
        let built = match within.and_then(|it| it.population.as_ref()) {
            Some(drawn) => Population::build(drawn.draws.clone(), build, &mut problems)
                .map(|(population, ritual)| (ritual, Some(Arc::new(population)))),
            None => build(&[], &mut problems).map(|(ritual, _)| (ritual, None)),
        };
        let (ritual, population) =
            built.filter(|_| problems.0.is_empty()).ok_or_else(|| Error::of_a_file(problems.0))?;
        if let Some(rule) =
            population.iter().flat_map(|it| &it.members).find_map(|it| it.played.as_ref().err())
        {
            let why = format!(
                "some members have no roll, since the rules forbid them the scenario: {rule}"
            );
            return Err(Error::with_help(
                why,
                "narrow [population], or fix the drawn key with --set",
            ));
        }
        let metrics = ritual.sheet.metrics.iter();
        let total = metrics.max_by_key(|it| it.name().replace('-', "_") == DiceExpression::TOTAL);
        let total = total.unwrap_or(Metric::MINUTES).clone();
        let (trials, seed) = within.map_or((USUAL_TRIALS, USUAL_SEED), |it| (it.trials, it.seed));
        let mean = Measure::mean(&total);
        let analyst = self.deciding().only(&mean);
        let results =
            analyst.find(&expression.typed, (&ritual, population.as_ref()), trials, seed)?;
        let distribution = results.best().distribution(&total);
        Ok(Rolled { expression, results, total, distribution })
    }
}
