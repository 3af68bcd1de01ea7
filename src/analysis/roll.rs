//! Works out `roll`: the distribution of each of some dice expressions.

use super::{Analyst, Distribution, Results};
use crate::engine::{Metric, Plan, Ritual};
use crate::error::Error;
use crate::keys::Problems;
use crate::language::{DiceExpression, Extent};
use crate::scenario::{Measure, Scenario};
use crate::systems::RuleSet;
use crate::systems::layout::{STEP, USUAL_SEED, USUAL_TRIALS};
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
        let (mut given, mut problems) =
            (within.map_or(json!({}), |it| it.settings.given.clone()), Problems::default());
        given.as_object_mut().into_iter().for_each(|tables| drop(tables.remove(STEP)));
        let built =
            rule_set.build(given, Extent::Figures, &mut problems).filter(|_| problems.0.is_empty());
        let (_, script, sheet, _) = built.ok_or_else(|| Error::of_a_file(problems.0))?;
        let total = sheet
            .metrics
            .iter()
            .max_by_key(|it| it.name().replace('-', "_") == DiceExpression::TOTAL);
        let (total, ritual) = (
            total.unwrap_or(Metric::MINUTES).clone(),
            Ritual::of(sheet, Arc::new(script), Plan::default()),
        );
        let (trials, seed) = within.map_or((USUAL_TRIALS, USUAL_SEED), |it| (it.trials, it.seed));
        let mean = Measure::mean(&total);
        let analyst = self.deciding().only(&mean);
        let results = analyst.find(&expression.typed, &ritual, trials, seed)?;
        let distribution = results.best().distribution(&total);
        Ok(Rolled { expression, results, total, distribution })
    }
}
