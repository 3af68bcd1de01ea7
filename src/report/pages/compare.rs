//! `compare`: each scenario beside the first.

use super::steps;
use super::{MOST_ROWS, compare_verdict, exchange_rates, method, other_readings, question_page};
use crate::analysis::Estimate;
use crate::analysis::compare::{Comparison, Entry, Verdict};
use crate::analysis::frame::Rows;
use crate::analysis::steps::StepFigures;
use crate::engine::{Metric, Unit};
use crate::error::Error;
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::lines::{Line, Lines, MOST_LINES};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::{Block, Page, TextTable};
use crate::report::figures::{self, NO_SUCH_RULE, NOT_ALLOWED};
use crate::report::formats::json::Json;
use crate::report::{Invocation, Report};
use crate::scenario::{Measure, Scenario};
use crate::words::{abridged, capitalised, list};
use serde_json::json;
use std::collections::BTreeSet;

fn title(aspect: Measure) -> String {
    capitalised(&aspect.in_words())
}

fn label(entry: &Entry) -> String {
    entry
        .step
        .as_ref()
        .map_or(entry.name.clone(), |step| format!("{} ({})", entry.name, step.in_words))
}

/// The figure, or why there is none.
fn figure(entry: &Entry, aspect: Measure) -> Result<Estimate, &'static str> {
    let estimate = entry
        .figure(aspect)
        .ok_or(if entry.found.is_ok() { NO_SUCH_RULE } else { NOT_ALLOWED })?
        .estimate;
    match aspect {
        Measure::Budget(_) if estimate.value().is_none() && !estimate.is_unknown => {
            Err("none suffices")
        }
        _ => Ok(estimate),
    }
}

fn said(entry: &Entry, aspect: Measure) -> String {
    let unit = entry.figure(aspect).map_or(Unit::Chance, |figure| figure.unit);
    match figure(entry, aspect) {
        Ok(share) if aspect == Measure::NeverSucceeds && share.exact.is_some() => {
            figures::in_a_range(&share, unit)
        }
        Ok(estimate) => figures::figure(&estimate, unit),
        Err(why_not) => why_not.into(),
    }
}

fn difference(first: &Entry, other: &Entry, aspect: Measure) -> String {
    let Some((mine, theirs)) = first.figure(aspect).zip(other.figure(aspect)) else {
        return String::new();
    };
    match other
        .minus(first, aspect)
        .filter(|_| figure(first, aspect).and(figure(other, aspect)).is_ok())
    {
        Some(difference) => {
            let is_rough =
                |estimate: Estimate| estimate.exact.is_none() && estimate.interval.is_none();
            let about = if difference.amount != 0.0
                && (is_rough(mine.estimate) || is_rough(theirs.estimate))
            {
                "about "
            } else {
                ""
            };
            format!("{about}{}", figures::difference(difference, mine.unit))
        }
        None if mine.unit != theirs.unit => "units differ".to_string(),
        None => String::new(),
    }
}

impl Comparison {
    /// Each with the metric of its price, unless the comparison goes cell by cell.
    fn campaigns(&self) -> Vec<(&str, Metric, &[StepFigures])> {
        let in_silver = self.shared_unit(Measure::mean(Metric::SILVER)).map(|_| Metric::SILVER);
        let each = self.entries().zip(&self.scenarios).filter(|_| self.steps.len() == 1);
        each.filter_map(|(entry, scenario)| {
            Some((
                entry.name.as_str(),
                in_silver.unwrap_or(scenario.ritual.sheet.price()),
                entry.found.as_ref().ok()?.steps.as_slice(),
            ))
        })
        .collect()
    }

    fn some_stop(&self) -> bool {
        self.entries().any(|entry| entry.estimate(Measure::NeverSucceeds).value() > Some(0.0))
    }

    fn side_by_side(&self) -> Block {
        let mut aspects = Vec::from_iter(self.verdicts.iter().map(|verdict| verdict.aspect));
        if aspects.len() < 3 {
            aspects.insert(1, self.leading(Metric::COST));
        }
        let has_stoppers = self.entries().any(|entry| {
            entry.estimate(Measure::NeverSucceeds).value() >= Some(super::headline::FEW_CASTERS)
        });
        aspects.extend(has_stoppers.then_some(Measure::NeverSucceeds));
        let row = |entry: &Entry| {
            let step = entry.step.as_ref().map(|step| capitalised(&step.in_words));
            let flip = entry.flip(self.leading(Metric::SILVER)).filter(|_| step.is_some());
            let flip = flip.map(|flip| {
                flip.flips_at.map_or("no rate".into(), |rate| format!("{} sp", figures::bare(rate)))
            });
            step.into_iter()
                .chain([entry.name.clone()])
                .chain(aspects.iter().map(|&aspect| said(entry, aspect)))
                .chain(flip)
                .collect()
        };
        let names = Vec::from_iter(
            self.across.iter().map(|_| "Step".to_string()).chain(["Scenario".into()]),
        );
        let heads =
            Vec::from_iter(aspects.iter().copied().map(title).chain(["Rate that flips it".into()]));
        TextTable::new(&names, &heads).block(self.entries().take(MOST_ROWS).map(row))
    }

    /// Each scenario beside the first, on every figure.
    fn pairs(&self) -> Vec<Block> {
        let pairs = self
            .steps
            .iter()
            .flat_map(|entries| entries[1..].iter().map(|other| (&entries[0], other)));
        pairs.take(MOST_ROWS / 10).flat_map(|(first, other)| self.pair(first, other)).collect()
    }

    fn pair(&self, first: &Entry, other: &Entry) -> Vec<Block> {
        let both = [first, other];
        let is_news = |&aspect: &Measure| {
            let units = both.map(|entry| entry.figure(aspect).map(|figure| figure.unit));
            let repeats_silver =
                aspect.metric() == Some(Metric::COST) && units == [Some(Metric::SILVER.unit()); 2];
            let repeats_each_success = match aspect {
                Measure::UntilSuccess(metric) => !self.leading(metric).is_until_success(),
                _ => aspect == Measure::NeverSucceeds && !self.some_stop(),
            };
            !repeats_silver && !repeats_each_success && units != [None; 2]
        };
        let mut aspects = Vec::from_iter(self.aspects.iter().copied().filter(is_news));
        aspects.sort_by_key(|aspect| match aspect {
            Measure::Success => 0,
            Measure::Total(metric, _) if !metric.is_own() => 1,
            Measure::UntilSuccess(_) | Measure::NeverSucceeds => 1,
            Measure::PerSuccess(_) => 2,
            _ => 3,
        });
        let plans = both.map(|entry| {
            entry.found.as_ref().map(|found| compare_verdict::plan(found.plan)).unwrap_or_default()
        });
        let plans = (plans[0] != plans[1] && !self.has_a_campaign())
            .then(|| ["Plan".to_string()].into_iter().chain(plans).collect());
        let row = |aspect: Measure| {
            vec![
                title(aspect),
                said(first, aspect),
                said(other, aspect),
                difference(first, other, aspect),
            ]
        };
        let table = TextTable::new(
            &["Figure".to_string()],
            &[label(first), label(other), "Difference".into()],
        );
        let mut blocks = vec![table.block(plans.into_iter().chain(aspects.into_iter().map(row)))];
        blocks.extend(
            both.iter()
                .filter_map(|entry| entry.found.as_ref().err())
                .map(|rule| Block::Note(format!("Not allowed: {rule}."))),
        );
        let is_in_the_lead = self.entries().count() == 2
            && self.verdicts.iter().any(|verdict| verdict.flip.is_some());
        blocks.extend(
            other
                .flip(self.leading(Metric::SILVER))
                .filter(|_| !is_in_the_lead)
                .map(compare_verdict::flip)
                .map(Block::Text),
        );
        blocks
    }

    fn chart(&self, verdict: &Verdict) -> Option<Chart> {
        let (aspect, is_stepwise) = (verdict.aspect, self.steps.len() > 1);
        let unit = self.shared_unit(aspect)?;
        let bar = |entry: &Entry| {
            let plan = entry
                .found
                .as_ref()
                .ok()
                .filter(|_| aspect == Measure::Success && self.has_unequal_plans());
            Bar {
                label: label(entry)
                    + &plan
                        .map(|found| format!(", {}", compare_verdict::plan(found.plan)))
                        .unwrap_or_default(),
                figure: figure(entry, aspect),
                colour: palette::of_measure(aspect),
            }
        };
        let title = match self.who_leads(std::iter::once(verdict)) {
            Some(who_leads) => who_leads,
            None if aspect == Measure::Success => "None is clearly more reliable".into(),
            None => return None,
        };
        let mut subtitle = vec![match aspect {
            Measure::Success => "The chance that the plan succeeds.".to_string(),
            _ => format!("{}, failed tries included.", self::title(aspect)),
        }];
        let described = self.scenarios.iter().filter(|scenario| {
            !scenario.description.is_empty() && is_stepwise && self.scenarios.len() == self.sides()
        });
        subtitle.extend(described.take(2).map(|scenario| {
            format!(
                "{}: {}",
                abridged(&scenario.name, 50),
                crate::words::shortened(&scenario.description, 160)
            )
        }));
        subtitle.extend(self.hinges(std::iter::once(verdict)));
        let rates = exchange_rates(
            self.scenarios
                .iter()
                .filter(|_| unit == Metric::SILVER.unit() && !self.mixes_prices_and_coins()),
        );
        let name = format!("compare-{}", aspect.to_string().replace('_', "-"));
        let caption = Caption {
            name,
            title,
            subtitle: subtitle.join(" ") + &rates,
            data: self.frame(&[aspect]),
        };
        let Some(across) =
            self.across.clone().filter(|_| is_stepwise && self.sides() <= MOST_LINES)
        else {
            return Some(bars::chart(caption, &Vec::from_iter(self.entries().map(bar)), unit));
        };
        let line = |side: usize| {
            let figures =
                self.steps.iter().map(|entries| figure(&entries[side], aspect).ok()?.value());
            Line::new(side, self.steps[0][side].name.clone(), figures)
        };
        let (up, lines) =
            ((self::title(aspect), Some(unit)), (0..self.sides()).map(line).collect());
        Some(
            Lines {
                across,
                up,
                lines,
                gap_means: "not allowed by the rules, or never a success".into(),
            }
            .chart(caption),
        )
    }
}

impl Report for Comparison {
    fn scenarios(&self) -> Vec<&Scenario> {
        self.scenarios.iter().collect()
    }

    fn sentence(&self) -> String {
        let differences = self.steps.iter().flat_map(|entries| {
            entries.iter().flat_map(|entry| {
                self.aspects.iter().map(|&aspect| entry.minus(&entries[0], aspect))
            })
        });
        match self.who_leads(self.verdicts.iter()) {
            Some(who_leads) => [vec![who_leads + "."], self.hinges(self.verdicts.iter())].concat().join(" "),
            None if differences.flatten().all(|difference| difference.amount == 0.0) => "There is no difference on any figure that can be compared.".to_string(),
            None => "None is clearly ahead in success, cost or time: they tie, or differ within the noise.".to_string(),
        }
    }

    fn brief(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Lead(self.sentence())];
        blocks.extend((self.entries().count() > 2).then(|| self.side_by_side()));
        blocks.extend(if self.steps.len() == 1 { self.pairs() } else { Vec::new() });
        blocks.extend(steps::side_by_side(&self.campaigns()));
        blocks.push(Block::Note(match self.has_a_campaign() {
            true => "A campaign's means are over all trials, so one that skips or cannot pay for steps spends less. Its figures for each success are for each ritual that works.",
            false => "Figures for each success include the failed tries, and start every plan afresh. Those until success are what it takes to get the ritual done. What suffices 9 times in 10 is for one caster, with only the means given.",
        }.into()));
        let notes = self.scenarios.iter().flat_map(|scenario| scenario.ritual.sheet.all_notes());
        blocks.extend(BTreeSet::from_iter(notes).into_iter().cloned().map(Block::Note));
        if let [first, others @ ..] = self.scenarios.as_slice()
            && self.steps.len() == 1
        {
            let reworks = others.iter().filter(|other| other.rule_set() == first.rule_set());
            blocks.extend(
                reworks
                    .filter_map(|other| other.ritual.sheet.rework_note.clone())
                    .take(1)
                    .map(Block::Note),
            );
        }
        let named = self.entries().filter_map(|entry| {
            Some((label(entry), entry.found.as_ref().ok()?.alternative.as_ref()?))
        });
        blocks.extend(other_readings(named));
        blocks.extend(self.note.clone().map(Block::Note));
        let figures = self
            .entries()
            .flat_map(|entry| self.verdicts.iter().map(|verdict| entry.estimate(verdict.aspect)));
        blocks.push(Block::Note(method(figures)));
        blocks
    }

    fn rows(&self) -> Rows<'_> {
        Comparison::frame(self, &self.aspects).into()
    }

    fn tables(&self, command: &str) -> Result<Vec<(String, Rows<'_>)>, Error> {
        let steps = self.has_a_campaign().then(|| {
            crate::analysis::steps::frame(
                self.campaigns().into_iter().map(|(name, _, steps)| (name, steps)),
            )
        });
        Ok([(format!("{command}.csv"), self.rows())]
            .into_iter()
            .chain(steps.map(|steps| ("steps.csv".into(), steps.into())))
            .collect())
    }

    fn json(&self) -> Json<'_> {
        Json::with_rows(json!({ "answer": self.sentence() }), self.rows())
    }

    fn page(&self, invocation: &Invocation) -> Result<Page, Error> {
        let charts = self.verdicts.iter().filter_map(|verdict| self.chart(verdict));
        let title = list(
            self.steps[0].iter().take(MOST_LINES).map(|entry| abridged(&entry.name, 60)),
            "against",
        );
        let mut brief = self.brief();
        brief.extend(
            (self.steps.len() > 1).then(|| Block::Extra("Each step in full".into(), self.pairs())),
        );
        question_page(title, brief, vec![Block::Charts(charts.collect())], self, invocation)
    }
}
