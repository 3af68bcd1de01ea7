//! `compare`: each scenario beside the first.

use super::{MOST_ROWS, method, question_page};
use crate::analysis::Estimate;
use crate::analysis::compare::{Aspect, Comparison, Entry};
use crate::analysis::frames::DataFrame;
use crate::engine::{Metric, Unit};
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::{Block, Page, Table};
use crate::report::figures::{self, NO_SUCH_RULE, NOT_ALLOWED};
use crate::report::formats::json;
use crate::report::{Answer, Invocation, Report};
use crate::scenario::Measure;
use crate::words::{capitalised, list, shortened};
use serde_json::json;
use std::collections::BTreeSet;

const TIME: Aspect = Aspect::PerSuccess(Metric::MINUTES);

fn title(aspect: Aspect) -> String {
    match aspect {
        Aspect::Success => "Success".to_string(),
        Aspect::PerSuccess(metric) => capitalised(&Measure::PerSuccess(metric).in_words()),
        Aspect::Budget(metric) => {
            format!("{} that suffices 9 times in 10", capitalised(metric.noun()))
        }
    }
}

fn label(entry: &Entry) -> String {
    entry.step.as_ref().map_or(entry.name.clone(), |(_, step)| format!("{} ({step})", entry.name))
}

fn figure(entry: &Entry, aspect: Aspect) -> Result<Estimate, &'static str> {
    entry.figure(aspect).map(|figure| figure.estimate).ok_or(if entry.found.is_ok() {
        NO_SUCH_RULE
    } else {
        NOT_ALLOWED
    })
}

fn said(entry: &Entry, aspect: Aspect) -> String {
    entry.figure(aspect).map_or_else(
        || figure(entry, aspect).err().unwrap_or_default().into(),
        |found| figures::figure(&found.estimate, found.unit),
    )
}

/// The entry that certainly beats all the others, if they share a unit and one does.
fn winner(entries: &[Entry], aspect: Aspect) -> Option<&Entry> {
    let sign = if aspect == Aspect::Success { 1.0 } else { -1.0 };
    let beats = |entry: &Entry, other: &Entry| match entry.minus(other, aspect) {
        Some(difference) => difference.is_real() && difference.amount * sign > 0.0,
        None => {
            matches!((figure(entry, aspect), figure(other, aspect)), (Ok(mine), Ok(theirs)) if mine.value().is_some() && theirs.value().is_none())
        }
    };
    entries.iter().find(|entry| {
        entries.iter().all(|other| std::ptr::eq(*entry, other) || beats(entry, other))
    })
}

impl Comparison {
    fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.steps.iter().flatten()
    }

    /// The unit of an aspect, if every scenario has the rule and they agree.
    fn shared_unit(&self, aspect: Aspect) -> Option<Unit> {
        let mut units = self
            .entries()
            .filter(|entry| entry.found.is_ok())
            .map(|entry| entry.figure(aspect).map(|figure| figure.unit));
        let first = units.next()?;
        first.filter(|_| units.all(|unit| unit == first))
    }

    /// Money is compared in silver, where all have it.
    fn price(&self) -> Option<Aspect> {
        [Metric::SILVER, Metric::COST]
            .map(Aspect::PerSuccess)
            .into_iter()
            .find(|&aspect| self.shared_unit(aspect).is_some())
    }

    fn finding(&self) -> String {
        let virtues = [
            (Some(Aspect::Success), "more reliable", "most reliable"),
            (self.price(), "cheaper", "cheapest"),
            (Some(TIME), "quicker", "quickest"),
        ];
        let mut clauses = Vec::<(&str, Vec<String>)>::new();
        for (aspect, than_one, than_all) in
            virtues.into_iter().filter_map(|virtue| Some((virtue.0?, virtue.1, virtue.2)))
        {
            let winners: Vec<&Entry> =
                self.steps.iter().filter_map(|entries| winner(entries, aspect)).collect();
            let wins =
                |entry: &&Entry| winners.iter().filter(|winner| winner.name == entry.name).count();
            let Some(leader) = winners.iter().copied().rev().max_by_key(wins) else { continue };
            let virtue = if self.scenarios.len() == 2 {
                than_one.to_string()
            } else {
                format!("the {than_all}")
            };
            let detail = match self.steps.as_slice() {
                [entries] => {
                    let others = entries
                        .iter()
                        .filter(|other| other.name != leader.name && entries.len() == 2);
                    let against: String =
                        others.map(|other| format!(" against {}", said(other, aspect))).collect();
                    format!(
                        "({}{against}{})",
                        said(leader, aspect),
                        if aspect == Aspect::Success { "" } else { " a success" }
                    )
                }
                steps => format!("at {} of {} steps", wins(&leader), steps.len()),
            };
            match clauses.iter_mut().find(|clause| clause.0 == leader.name) {
                Some(clause) => clause.1.push(format!("{virtue} {detail}")),
                None => clauses.push((&leader.name, vec![format!("{virtue} {detail}")])),
            }
        }
        let differences = self.steps.iter().flat_map(|entries| {
            entries
                .iter()
                .flat_map(|entry| Aspect::ALL.map(|aspect| entry.minus(&entries[0], aspect)))
        });
        match clauses.as_slice() {
            [] if differences.flatten().all(|difference| difference.amount == 0.0) => "There is no difference on any figure that can be compared.".to_string(),
            [] => "None is clearly ahead in success, cost or time: they tie, or differ within the noise.".to_string(),
            _ => clauses.iter().map(|(name, virtues)| format!("{} is {}", shortened(name, 60), list(virtues, "and"))).collect::<Vec<_>>().join("; ") + ".",
        }
    }

    fn side_by_side(&self) -> Block {
        let aspects =
            [Aspect::Success, self.price().unwrap_or(Aspect::PerSuccess(Metric::COST)), TIME];
        let row = |entry: &Entry| {
            [label(entry)].into_iter().chain(aspects.map(|aspect| said(entry, aspect))).collect()
        };
        Table::new(&["Scenario".to_string()], &aspects.map(title))
            .block(self.entries().take(MOST_ROWS).map(row))
    }

    fn pair(first: &Entry, other: &Entry) -> Vec<Block> {
        let both = [first, other];
        let is_news = |&aspect: &Aspect| {
            let repeats_silver =
                matches!(aspect, Aspect::PerSuccess(Metric::COST) | Aspect::Budget(Metric::COST))
                    && both.iter().all(|entry| {
                        entry
                            .figure(aspect)
                            .is_some_and(|figure| figure.unit == Metric::SILVER.unit())
                    });
            !repeats_silver && both.iter().any(|entry| entry.figure(aspect).is_some())
        };
        let row = |aspect: Aspect| {
            let difference =
                match (other.minus(first, aspect), both.map(|entry| entry.figure(aspect))) {
                    (Some(difference), [Some(figure), _]) => {
                        figures::difference(difference, figure.unit)
                    }
                    (_, [Some(mine), Some(theirs)]) if mine.unit != theirs.unit => {
                        "units differ".to_string()
                    }
                    _ => String::new(),
                };
            vec![title(aspect), said(first, aspect), said(other, aspect), difference]
        };
        let heads = both.map(label);
        let table = Table::new(
            &["Figure".to_string()],
            &[heads[0].clone(), heads[1].clone(), "Difference".into()],
        );
        let mut blocks = vec![table.block(Aspect::ALL.into_iter().filter(is_news).map(row))];
        blocks.extend(
            both.iter()
                .filter_map(|entry| entry.found.as_ref().err())
                .map(|rule| Block::Note(format!("Not allowed: {rule}."))),
        );
        blocks.extend(other.flip(first).map(|flip| {
            let assumed = format!("Silver assumes an exchange rate of {} sp for a True20 cost of 10.", figures::bare(flip.assumed));
            Block::Text(match flip.flips_at {
                Some(rate) => format!("{assumed} The verdict on cost would flip at {} sp: below that rate, {} is the cheaper.", figures::bare(rate), flip.priced),
                None => format!("{assumed} No rate would flip the verdict on cost, since one of the two is free or never succeeds."),
            })
        }));
        blocks
    }

    fn chart(&self, aspect: Aspect) -> Option<Chart> {
        let unit = self.shared_unit(aspect)?;
        let colour = palette::of_measure(if let Aspect::PerSuccess(metric) = aspect {
            Measure::mean(metric)
        } else {
            Measure::Success
        });
        let is_first = |entry: &Entry| self.steps.len() > 1 && entry.name == self.steps[0][0].name;
        let bars: Vec<Bar> = self
            .entries()
            .map(|entry| Bar {
                label: label(entry),
                figure: figure(entry, aspect),
                colour: if is_first(entry) { palette::MUTED } else { colour },
            })
            .collect();
        let [least, most] =
            Estimate::extremes(bars.iter().filter_map(|bar| Some((&bar.label, bar.figure.ok()?))))?;
        let (best, worst) = if aspect == Aspect::Success { (most, least) } else { (least, most) };
        let said = |end: &(&String, Estimate)| {
            format!("{} for {}", figures::in_a_range(&end.1, unit), shortened(end.0, 50))
        };
        let title = match best.1.minus(&worst.1).is_some_and(|gap| gap.is_real()) {
            true => format!("{}: {}, against {}", title(aspect), said(&best), said(&worst)),
            false if aspect == Aspect::Success => {
                format!("Success is alike in all, at {}", figures::in_a_range(&best.1, unit))
            }
            false => return None,
        };
        let has_rate = unit == Metric::SILVER.unit()
            && self.scenarios.iter().any(|scenario| scenario.rule_set().exchange_rate.is_some());
        let rate = if has_rate {
            " True20's prices are turned into silver at an assumed rate."
        } else {
            ""
        };
        let shows = if aspect == Aspect::Success {
            "The chance that the plan succeeds."
        } else {
            "Failed tries included."
        };
        let grey = if self.steps.len() > 1 {
            format!(" {} is grey.", shortened(&self.steps[0][0].name, 50))
        } else {
            String::new()
        };
        let subtitle = format!("{shows}{grey}{rate}");
        Some(bars::chart(
            Caption {
                name: format!("compare-{}", aspect.name().replace('_', "-")),
                title,
                subtitle,
                data: self.frame(&[aspect]),
            },
            &bars,
            unit,
        ))
    }
}

impl Answer for Comparison {
    fn brief(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Lead(self.finding())];
        blocks.extend((self.entries().count() > 2).then(|| self.side_by_side()));
        let pairs = self
            .steps
            .iter()
            .flat_map(|entries| entries[1..].iter().map(|other| (&entries[0], other)));
        blocks
            .extend(pairs.take(MOST_ROWS / 10).flat_map(|(first, other)| Self::pair(first, other)));
        let budget = "Figures for each success include the failed tries. What suffices 9 times in 10 is for a caster who starts the plan afresh until it succeeds.";
        blocks.push(Block::Note(budget.into()));
        // The exchange rate has been stated already wherever it could flip a verdict.
        let states_the_rate = self
            .steps
            .iter()
            .any(|entries| entries.iter().any(|entry| entry.flip(&entries[0]).is_some()));
        let notes = self
            .scenarios
            .iter()
            .flat_map(|scenario| &scenario.ritual.sheet.notes)
            .filter(|note| !(states_the_rate && note.contains("Silver assumes")));
        blocks.extend(BTreeSet::from_iter(notes).into_iter().cloned().map(Block::Note));
        if self.has_unmatched_sweeps {
            blocks.push(Block::Note("The saved sweeps are left out: scenarios go step by step only if each has one, of the same length.".into()));
        }
        blocks.push(method(self.entries().filter_map(|entry| figure(entry, Aspect::Success).ok())));
        blocks
    }

    fn frame(&self) -> DataFrame {
        Comparison::frame(self, &Aspect::ALL)
    }

    fn json(&self) -> serde_json::Value {
        json!({ "answer": self.finding(), "rows": json::rows(&Answer::frame(self)) })
    }
}

impl Report for Comparison {
    fn page(&self, invocation: &Invocation) -> Page {
        let charts = [Some(Aspect::Success), self.price(), Some(TIME)]
            .into_iter()
            .flatten()
            .filter_map(|aspect| self.chart(aspect));
        let title =
            list(self.scenarios.iter().map(|scenario| shortened(&scenario.name, 60)), "against");
        question_page(
            title,
            self.brief(),
            vec![Block::Charts(charts.collect())],
            &Vec::from_iter(&self.scenarios),
            invocation,
        )
    }

    fn tables(&self) -> Vec<(String, DataFrame)> {
        vec![("compare.csv".into(), Answer::frame(self))]
    }
}
