//! Describes the answer of `compare`: tables and charts of each scenario beside the first.

use super::headline::FEW_CASTERS;
use super::notes::{self, method, other_readings, rates_for};
use super::phrases::only_if;
use super::{MOST_ROWS, compare_verdict, steps};
use crate::analysis::Estimate;
use crate::analysis::compare::{AspectVerdict, Comparison, Contender};
use crate::analysis::steps::StepFigures;
use crate::engine::{Metric, Unit};
use crate::report::answer::{Findings, Report, joined, lazy};
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::lines::{LineChart, MOST_LINES, NamedLine};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::csv_files;
use crate::report::data::{DataTable, Rows};
use crate::report::document::Block;
use crate::report::figures::{self, NO_SUCH_RULE, NOT_ALLOWED, heading};
use crate::report::table::Table;
use crate::scenario::Measure;
use crate::words::{abridged, capitalised, list, shortened};

fn label(entry: &Contender) -> String {
    entry
        .step
        .as_ref()
        .map_or(entry.name.clone(), |step| format!("{} ({})", entry.name, step.in_words))
}

/// Gives the figure, or why there is none.
fn figure(entry: &Contender, aspect: &Measure) -> Result<Estimate, &'static str> {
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

fn said(entry: &Contender, aspect: &Measure) -> String {
    let unit = entry.figure(aspect).map_or(Unit::Chance, |figure| figure.unit.as_unit());
    match figure(entry, aspect) {
        Ok(share) if *aspect == Measure::NeverSucceeds && share.exact.is_some() => {
            figures::in_a_range(&share, unit)
        }
        Ok(estimate) => figures::figure(&estimate, unit),
        Err(why_not) => why_not.into(),
    }
}

fn difference(first: &Contender, other: &Contender, aspect: &Measure) -> String {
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
            let is_rough = is_rough(mine.estimate) || is_rough(theirs.estimate);
            let about = only_if(difference.amount != 0.0 && is_rough, "about ");
            format!("{about}{}", figures::difference(difference, mine.unit.as_unit()))
        }
        None if mine.unit != theirs.unit => "units differ".to_string(),
        None => String::new(),
    }
}

impl Comparison {
    /// Gives each campaign with the metric of its price, unless the comparison goes cell by cell.
    fn campaigns(&self) -> Vec<(&str, &Metric, &[StepFigures])> {
        let in_silver = self.shared_unit(&Measure::mean(Metric::SILVER)).map(|_| Metric::SILVER);
        let each = self.entries().zip(&self.scenarios).filter(|_| self.steps.len() == 1);
        each.filter_map(|(entry, scenario)| {
            let price = in_silver.unwrap_or(scenario.ritual.sheet.price());
            Some((entry.name.as_str(), price, entry.found.as_ref().ok()?.steps.as_slice()))
        })
        .collect()
    }

    fn some_stop(&self) -> bool {
        self.entries().any(|entry| entry.estimate(&Measure::NeverSucceeds).value() > Some(0.0))
    }

    fn side_by_side(&self) -> Block {
        let mut aspects =
            Vec::from_iter(self.verdicts.iter().map(|verdict| verdict.aspect.clone()));
        if aspects.len() < 3 {
            aspects.insert(1, self.leading(Metric::COST));
        }
        let has_stoppers = self
            .entries()
            .any(|entry| entry.estimate(&Measure::NeverSucceeds).value() >= Some(FEW_CASTERS));
        aspects.extend(has_stoppers.then_some(Measure::NeverSucceeds));
        let silver = self.leading(Metric::SILVER);
        let rows = self.steps.iter().flat_map(|entries| {
            entries
                .iter()
                .enumerate()
                .map(|(place, entry)| (entry, (place > 0).then(|| &entries[0])))
        });
        let lead = aspects[0].clone();
        Table::of(rows.take(MOST_ROWS))
            .each(&self.across, |table, _| {
                table.show_text(capitalised(self.step_noun()), |(entry, _)| {
                    capitalised(entry.step.as_ref().map_or("", |step| &step.in_words))
                })
            })
            .show_text("Scenario", |(entry, _)| &entry.name)
            .each(aspects, |table, aspect| {
                let has_a_difference = (aspect == lead).then(|| aspect.clone());
                table.show_figure(heading(&aspect), move |(entry, _)| said(entry, &aspect)).each(
                    has_a_difference,
                    |table, aspect| {
                        table.show_figure("Difference", move |(entry, first)| {
                            Some(difference(first?, entry, &aspect))
                        })
                    },
                )
            })
            .show_figure("Rate that flips it", |(entry, _)| {
                let rate = entry.step.as_ref().and(entry.flip(&silver))?.flips_at;
                Some(rate.map_or("no rate".into(), |rate| format!("{} sp", figures::bare(rate))))
            })
            .block()
    }

    /// Shows each scenario beside the first, on every figure.
    fn pairs(&self) -> Vec<Block> {
        let pairs = self
            .steps
            .iter()
            .flat_map(|entries| entries[1..].iter().map(|other| (&entries[0], other)));
        pairs.take(MOST_ROWS / 10).flat_map(|(first, other)| self.pair(first, other)).collect()
    }

    fn pair(&self, first: &Contender, other: &Contender) -> Vec<Block> {
        let both = [first, other];
        let is_worth_reporting = |&aspect: &&Measure| {
            let units = both.map(|entry| entry.figure(aspect).map(|figure| figure.unit.as_unit()));
            let repeats_silver =
                aspect.metric() == Some(Metric::COST) && units == [Some(Metric::SILVER.unit()); 2];
            let repeats_each_success = match aspect {
                Measure::UntilSuccess(metric) => !self.leading(metric).is_until_success(),
                _ => *aspect == Measure::NeverSucceeds && !self.some_stop(),
            };
            !repeats_silver && !repeats_each_success && units != [None; 2]
        };
        let mut aspects = Vec::from_iter(self.aspects.iter().filter(is_worth_reporting));
        aspects.sort_by_key(|aspect| match aspect {
            Measure::Success => 0,
            Measure::Total(metric, _) if !metric.is_own() => 1,
            Measure::UntilSuccess(_) | Measure::NeverSucceeds => 1,
            Measure::PerSuccess(_) => 2,
            _ => 3,
        });
        let plan = |entry: &Contender| {
            entry.found.as_ref().map(|found| compare_verdict::plan(found.plan)).unwrap_or_default()
        };
        // A row with no aspect shows the plans.
        let plans = (plan(first) != plan(other) && !self.has_a_campaign()).then_some(None);
        let table = Table::of(plans.into_iter().chain(aspects.into_iter().map(Some)))
            .show_text("Figure", |aspect| aspect.map_or("Plan".into(), heading))
            .each(both, |table, entry| {
                table.show_figure(label(entry), move |aspect| {
                    aspect.map_or_else(|| plan(entry), |it| said(entry, it))
                })
            })
            .show_figure("Difference", |aspect| Some(difference(first, other, aspect?)));
        let forbidding = both.iter().filter_map(|entry| entry.found.as_ref().err());
        let mut blocks = vec![table.block()];
        blocks.extend(forbidding.map(|rule| Block::Note(format!("Not allowed: {rule}."))));
        let is_in_the_lead = self.entries().count() == 2
            && self.verdicts.iter().any(|verdict| verdict.flip.is_some());
        let flip = other.flip(&self.leading(Metric::SILVER)).filter(|_| !is_in_the_lead);
        blocks.extend(flip.map(compare_verdict::flip).map(Block::Text));
        blocks
    }

    fn chart(&self, verdict: &AspectVerdict) -> Option<Chart> {
        let (aspect, is_stepwise) = (&verdict.aspect, self.steps.len() > 1);
        let unit = self.shared_unit(aspect)?;
        let shows_plans = *aspect == Measure::Success && self.has_unequal_plans();
        let bar = |entry: &Contender| Bar {
            label: match entry.found.as_ref().ok().filter(|_| shows_plans) {
                Some(found) => format!("{}, {}", label(entry), compare_verdict::plan(found.plan)),
                None => label(entry),
            },
            figure: figure(entry, aspect),
            colour: palette::of_measure(aspect),
        };
        let title = match self.who_leads(std::iter::once(verdict)) {
            Some(who_leads) => who_leads,
            None if *aspect == Measure::Success => "None is clearly more reliable".into(),
            None => return None,
        };
        let mut subtitle = vec![match aspect {
            Measure::Success => "The chance that the plan succeeds.".to_string(),
            _ => format!("{}, failed tries included.", heading(aspect)),
        }];
        let described = self.scenarios.iter().filter(|scenario| {
            !scenario.description.is_empty() && is_stepwise && self.scenarios.len() == self.sides()
        });
        subtitle.extend(described.take(2).map(|scenario| {
            format!("{}: {}", abridged(&scenario.name, 50), shortened(&scenario.description, 160))
        }));
        subtitle.extend(self.hinges(std::iter::once(verdict)));
        let rates =
            rates_for(unit, self.scenarios.iter().filter(|_| !self.mixes_prices_and_coins()));
        let name = format!("compare-{}", aspect.to_string().replace('_', "-"));
        let subtitle = subtitle.join(" ") + &rates;
        let caption =
            Caption { name, title, subtitle, data: self.data(std::slice::from_ref(aspect)) };
        let Some(across) =
            self.across.clone().filter(|_| is_stepwise && self.sides() <= MOST_LINES)
        else {
            return Some(bars::chart(caption, &Vec::from_iter(self.entries().map(bar)), unit));
        };
        let line = |side: usize| {
            let figures =
                self.steps.iter().map(|entries| figure(&entries[side], aspect).ok()?.value());
            NamedLine::new(side, self.steps[0][side].name.clone(), figures)
        };
        let (up, lines) =
            ((heading(aspect), Some(unit.into())), (0..self.sides()).map(line).collect());
        let gap_means = "not allowed by the rules, or never a success".into();
        Some(LineChart { across, up, lines, gap_means }.chart(caption))
    }

    fn sentence(&self) -> String {
        let differences = self.steps.iter().flat_map(|entries| {
            entries.iter().flat_map(|entry| {
                self.aspects.iter().map(|aspect| entry.minus(&entries[0], aspect))
            })
        });
        match self.who_leads(self.verdicts.iter()) {
            Some(who_leads) => [vec![who_leads + "."], self.hinges(self.verdicts.iter())].concat().join(" "),
            None if differences.flatten().all(|difference| difference.amount == 0.0) => "There is no difference on any figure that can be compared.".to_string(),
            None => "None is clearly ahead in success, cost or time: they tie, or differ within the noise.".to_string(),
        }
    }

    fn tables(&self) -> Vec<Block> {
        joined([
            Vec::from_iter((self.entries().count() > 2).then(|| self.side_by_side())),
            if self.steps.len() == 1 { self.pairs() } else { Vec::new() },
            steps::side_by_side(&self.campaigns()),
        ])
    }

    fn notes(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Note(match self.has_a_campaign() {
            true => "A campaign's means are over all trials, so one that skips or cannot pay for steps spends less. Its figures for each success are for each ritual that works.",
            false => "Figures for each success include the failed tries, and start every plan afresh. Those until success are what it takes to get the ritual done. What suffices 9 times in 10 is for one caster, with only the means given.",
        }.into())];
        blocks.extend(notes::of_sheets(self.scenarios.iter().map(|it| &*it.ritual.sheet)));
        if let [first, others @ ..] = self.scenarios.as_slice()
            && self.steps.len() == 1
        {
            let mut reworks = others.iter().filter(|other| other.rule_set() == first.rule_set());
            let note = reworks.find_map(|other| other.ritual.sheet.rework_note.clone());
            blocks.extend(note.map(Block::Note));
        }
        let named = self.entries().filter_map(|entry| {
            Some((label(entry), entry.found.as_ref().ok()?.alternative.as_ref()?))
        });
        blocks.extend(other_readings(named));
        blocks.extend(self.note.clone().map(Block::Note));
        let figures = self
            .entries()
            .flat_map(|entry| self.verdicts.iter().map(|verdict| entry.estimate(&verdict.aspect)));
        blocks.push(Block::Note(method(figures)));
        blocks
    }

    /// Gives a row for each aspect of each scenario at each step.
    fn data(&self, aspects: &[Measure]) -> DataTable {
        let mut rows = Vec::new();
        for (step, entries) in (1..).zip(&self.steps) {
            for (place, entry) in entries.iter().enumerate() {
                let gap = |aspect| entry.minus(&entries[0], aspect).filter(|_| place > 0);
                rows.extend(aspects.iter().map(|aspect| (entry, aspect, step, gap(aspect))));
            }
        }
        Table::of(rows)
            .count("step", |(_, _, step, _)| Some(step))
            .text("scenario", |(entry, ..)| &entry.name)
            .optional_text("settings", |(entry, ..)| Some(&entry.step.as_ref()?.settings))
            .text("system", |(entry, ..)| &entry.draft.rule_set.name)
            .flag("allowed", |(entry, ..)| entry.found.is_ok())
            .text("metric", |(_, aspect, ..)| aspect)
            .optional_text("unit", |(entry, aspect, ..)| {
                Some(entry.figure(aspect)?.unit.as_unit().name())
            })
            .estimate("value", |(entry, aspect, ..)| Some(entry.figure(aspect)?.estimate))
            .flag("is_exact", |(entry, aspect, ..)| entry.estimate(aspect).exact.is_some())
            .number("difference", |(.., gap)| Some(gap?.amount))
            .each(
                [("difference_ci_low", -1.0), ("difference_ci_high", 1.0)],
                |table, (name, side)| {
                    table.number(name, move |(.., gap)| {
                        gap.filter(|gap| gap.margin > 0.0).map(|gap| gap.amount + side * gap.margin)
                    })
                },
            )
            .number("exchange_rate", |(entry, aspect, ..)| Some(entry.flip(aspect)?.assumed))
            .number("flips_at", |(entry, aspect, ..)| entry.flip(aspect)?.flips_at)
            .optional_text("step_name", |(entry, ..)| Some(&entry.step.as_ref()?.in_words))
            .data()
    }

    fn files_with_steps(&self) -> Vec<(String, Rows<'_>)> {
        let steps =
            csv_files::steps(self.campaigns().into_iter().map(|(name, _, steps)| (name, steps)));
        vec![
            ("compare.csv".into(), self.data(&self.aspects).into()),
            ("steps.csv".into(), steps.into()),
        ]
    }
}

impl Findings for Comparison {
    fn report(&self) -> Report<'_> {
        let names = self.steps[0].iter().take(MOST_LINES).map(|entry| abridged(&entry.name, 60));
        let in_full = || Block::Extra(format!("Each {} in full", self.step_noun()), self.pairs());
        Report {
            title: list(names, "against"),
            scenarios: self.scenarios.iter().collect(),
            sentence: lazy(|| self.sentence()),
            tables: lazy(|| self.tables()),
            notes: lazy(|| self.notes()),
            charts: lazy(|| self.verdicts.iter().filter_map(|it| self.chart(it)).collect()),
            rows: lazy(|| self.data(&self.aspects).into()),
            appendix: lazy(move || Vec::from_iter((self.steps.len() > 1).then(in_full))),
            csv_files: self.has_a_campaign().then(|| lazy(|| self.files_with_steps())),
            ..Report::default()
        }
    }
}
