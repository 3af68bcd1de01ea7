//! Puts a comparison's verdicts into words, each with what it assumes.

use super::notes::exchange_rates;
use super::phrases::only_if;
use crate::analysis::compare::{
    AspectVerdict, Comparison, Contender, Figure, Flip, Lead, Reversal, WhatIf,
};
use crate::engine::{Metric, Plan};
use crate::report::figures;
use crate::scenario::Measure;
use crate::words::{abridged, count, list};
use std::collections::BTreeSet;

/// Words a plan, as in `3 tries` or `2 successes in 6 tries`.
pub(super) fn plan(plan: Plan) -> String {
    let tries = count(plan.tries, "tries");
    if plan.successes == 1 {
        tries
    } else {
        format!("{} in {tries}", count(plan.successes, "successes"))
    }
}

fn said(figure: &Figure) -> String {
    figures::in_a_sentence(&figure.estimate, figure.unit.as_unit())
}

pub(super) fn flip(Flip { priced, coined, assumed, buys, flips_at, .. }: &Flip) -> String {
    let assumes =
        format!("Silver assumes an exchange rate of {} sp for {buys}", figures::bare(*assumed));
    match flips_at {
        Some(rate) => {
            let (side, cheaper) =
                if assumed < rate { ("above", coined) } else { ("below", priced) };
            format!(
                "{assumes}; the verdict on cost would flip at about {} sp, and {side} that {} is the cheaper.",
                figures::bare(*rate),
                abridged(cheaper, 60)
            )
        }
        None => format!("{assumes}; no rate would flip the verdict on cost."),
    }
}

impl Comparison {
    pub(super) fn step_noun(&self) -> &'static str {
        if self.is_by_ritual { "ritual" } else { "step" }
    }

    /// Words the exchange rates at which a verdict on cost would flip, over all steps.
    fn flipping_rates(&self, aspect: &Measure) -> String {
        let rates = self.entries().filter_map(|entry| entry.flip(aspect)?.flips_at);
        let ends = [f64::min, f64::max].map(|end| rates.clone().reduce(end).map(figures::bare));
        match ends {
            [Some(least), Some(most)] if least == most => {
                format!(" It would flip at about {most} sp.")
            }
            [Some(least), Some(most)] => {
                format!(
                    " It would flip at a rate from {least} to {most} sp, which depends on the {}.",
                    self.step_noun()
                )
            }
            _ => String::new(),
        }
    }

    fn virtue(&self, aspect: &Measure) -> &'static str {
        let [than_one, than_all] = match aspect.metric() {
            None => ["more reliable", "the most reliable"],
            Some(metric) if metric == Metric::STEPS_WON => {
                ["ahead on steps won", "ahead on steps won"]
            }
            Some(metric) if metric == Metric::MINUTES => ["quicker", "the quickest"],
            Some(_) => ["cheaper", "the cheapest"],
        };
        if self.sides() == 2 { than_one } else { than_all }
    }

    fn names(&self, places: &[usize]) -> String {
        let mut places = places.to_vec();
        places.sort_unstable();
        list(places.iter().map(|&place| abridged(&self.steps[0][place].name, 60)), "and")
    }

    /// Words a lead, as in `54.2% against 17.5%`, with the plans behind a chance where they differ.
    fn margin(&self, entries: &[Contender], aspect: &Measure, lead: &Lead) -> String {
        let with = |place: usize| match &entries[place].found {
            Ok(found) if *aspect == Measure::Success && self.has_unequal_plans() => {
                format!(" with {}", plan(found.plan))
            }
            _ => String::new(),
        };
        let against = lead.runner_up.as_ref().map(|&(place, ref figure)| {
            let whose = only_if(entries.len() > 2, format!(" for {}", self.names(&[place])));
            format!(" against {}{}{whose}", said(figure), with(place))
        });
        let each = match aspect {
            Measure::PerSuccess(_) => " for each success",
            Measure::UntilSuccess(_) => " until success",
            Measure::Total(..) => " on average",
            _ => "",
        };
        let [before, after] = if entries.len() > 2 { [each, ""] } else { ["", each] };
        format!(
            "{}{}{before}{}{after}",
            said(&lead.best),
            with(lead.leaders[0]),
            against.unwrap_or_default(),
        )
    }

    /// Gives each set of scenarios that leads at some step, and how, as in `cheaper at tier 1 and tier 2`.
    fn claims(&self, verdict: &AspectVerdict) -> Vec<(Vec<usize>, String)> {
        let leaders =
            |lead: &Lead| Vec::from_iter(BTreeSet::from_iter(lead.leaders.iter().copied()));
        let led = verdict
            .leads
            .iter()
            .zip(&self.steps)
            .filter_map(|(lead, entries)| Some((lead.as_ref()?, entries)));
        let claim = |who: Vec<usize>| {
            let won = Vec::from_iter(led.clone().filter(|(lead, _)| leaders(lead) == who));
            let steps = won
                .iter()
                .filter_map(|(_, entries)| Some(&entries[who[0]].step.as_ref()?.in_words));
            let (at, step) = (if self.is_by_ritual { "for" } else { "at" }, self.step_noun());
            let detail = match (self.steps.len(), won.as_slice()) {
                (1, [(lead, entries)]) => {
                    format!("({})", self.margin(entries, &verdict.aspect, lead))
                }
                (all, _) if all == won.len() => format!("{at} every {step}"),
                _ if won.len() <= 3 => format!("{at} {}", list(steps, "and")),
                (all, _) => format!("{at} {} of {all} {step}s", won.len()),
            };
            let is_sampled = won.iter().any(|(lead, _)| lead.best.estimate.margin() > 0.0);
            let noise = only_if(who.len() > 1 && is_sampled, ", level within the noise");
            (who, format!("{} {detail}{noise}", self.virtue(&verdict.aspect)))
        };
        BTreeSet::from_iter(led.clone().map(|(lead, _)| leaders(lead)))
            .into_iter()
            .map(claim)
            .collect()
    }

    /// Says who leads on these verdicts, if anybody does.
    pub(super) fn who_leads<'a>(
        &self,
        verdicts: impl Iterator<Item = &'a AspectVerdict>,
    ) -> Option<String> {
        let mut clauses = Vec::<(Vec<usize>, Vec<String>)>::new();
        for (who, virtue) in verdicts.flat_map(|verdict| self.claims(verdict)) {
            match clauses.iter_mut().find(|(known, _)| *known == who) {
                Some((_, virtues)) => virtues.push(virtue),
                None => clauses.push((who, vec![virtue])),
            }
        }
        let clauses = clauses.iter().map(|(who, virtues)| {
            // A list of steps has an "and" of its own.
            let virtues =
                if self.steps.len() > 1 { virtues.join(", and ") } else { list(virtues, "and") };
            format!(
                "{} {} {virtues}",
                self.names(who),
                if who.len() == 1 { "is" } else { "tie as" }
            )
        });
        Some(Vec::from_iter(clauses).join("; ")).filter(|verdict| !verdict.is_empty())
    }

    /// Gives a sentence for each thing that these verdicts hang on.
    pub(super) fn hinges<'a>(
        &self,
        verdicts: impl Iterator<Item = &'a AspectVerdict> + Clone,
    ) -> Vec<String> {
        let mut hinges = Vec::new();
        let standing = verdicts.filter(|verdict| verdict.leads.iter().any(Option::is_some));
        for verdict in standing.clone() {
            let on_equal_plans =
                verdict.reversals.iter().find_map(|Reversal { under, lead }| match under {
                    WhatIf::SamePlan(same) => Some((*same, lead)),
                    WhatIf::Reading { .. } => None,
                });
            let virtue = self.virtue(&verdict.aspect);
            match (on_equal_plans, self.steps.len()) {
                (Some((same, lead)), 1) => {
                    let against = lead
                        .runner_up
                        .as_ref()
                        .map(|(_, figure)| format!(" against {}", said(figure)))
                        .unwrap_or_default();
                    let is = if lead.leaders.len() == 1 { "is" } else { "are" };
                    hinges.push(format!(
                        "With {} each, {} {is} {virtue} ({}{against}).",
                        plan(same),
                        self.names(&lead.leaders),
                        said(&lead.best)
                    ));
                }
                (Some((same, _)), _) => hinges.push(format!(
                    "Their tries differ: with {} each, another is {virtue} {}.",
                    plan(same),
                    if self.is_by_ritual { "for some ritual" } else { "at some step" }
                )),
                (None, 2..) if verdict.aspect == Measure::Success && self.has_unequal_plans() => {
                    hinges.push("They do not all have the same number of tries.".into());
                }
                (None, _) => {}
            }
            hinges.extend(verdict.flip.as_ref().map(flip));
            if verdict.flip.is_none()
                && verdict.aspect.metric() == Some(Metric::SILVER)
                && self.mixes_prices_and_coins()
            {
                hinges.push(format!(
                    "The verdict on cost rests on an exchange rate.{}{}",
                    exchange_rates(self.scenarios.iter()),
                    self.flipping_rates(&verdict.aspect)
                ));
            }
        }
        let rulings = standing.filter_map(|verdict| {
            let settings = verdict.reversals.iter().filter_map(|reversal| match &reversal.under {
                WhatIf::Reading { setting, .. } => Some(setting.to_string()),
                WhatIf::SamePlan(_) => None,
            });
            let (more, settings) = (settings.clone().count() > 2, list(settings.take(2), "or"));
            let others = if more { ", among others" } else { "" };
            (!settings.is_empty())
                .then(|| format!("“{}” ({settings}{others})", self.virtue(&verdict.aspect)))
        });
        let rulings = list(rulings, "and");
        hinges.extend(
            (!rulings.is_empty())
                .then(|| format!("Another reading of the rules would reverse {rulings}.")),
        );
        hinges
    }

    pub(super) fn mixes_prices_and_coins(&self) -> bool {
        let priced =
            self.scenarios.iter().filter(|scenario| scenario.exchange_rate().is_some()).count();
        0 < priced && priced < self.scenarios.len()
    }
}
