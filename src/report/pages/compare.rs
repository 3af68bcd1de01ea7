//! `compare`: each scenario beside the first.

use super::{MOST_ROWS, exchange_rates, method, other_readings, question_page};
use crate::analysis::Estimate;
use crate::analysis::compare::{Aspect, Comparison, Entry};
use crate::analysis::frame::Frame;
use crate::engine::{Metric, Unit};
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::{Block, Page, TextTable};
use crate::report::figures::{self, NO_SUCH_RULE, NOT_ALLOWED};
use crate::report::formats::json::Json;
use crate::report::{Answer, Invocation, Report};
use crate::scenario::Measure;
use crate::words::{abridged, capitalised, list};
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

/// `54.2% against 17.5%`, or `100 sp a success`.
fn lead(leader: &Entry, entries: &[Entry], aspect: Aspect) -> String {
    let said = |entry: &Entry| {
        let found = entry.figure(aspect).filter(|found| found.estimate.value().is_some())?;
        Some(if found.estimate.margin() > 0.0 {
            said(entry, aspect)
        } else {
            figures::in_a_range(&found.estimate, found.unit)
        })
    };
    let others = entries.iter().filter(|other| other.name != leader.name && entries.len() == 2);
    let against: String =
        others.filter_map(said).map(|other| format!(" against {other}")).collect();
    let each = if aspect == Aspect::Success { "" } else { " a success" };
    format!("{}{against}{each}", said(leader).unwrap_or_default())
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

    /// Each scenario that is the best on an aspect at some step, and how: `cheaper at tier 1 and tier 2`.
    fn leaders(&self, aspect: Aspect) -> Vec<(&str, String)> {
        let [than_one, than_all] = match aspect {
            Aspect::Success => ["more reliable", "the most reliable"],
            TIME => ["quicker", "the quickest"],
            _ => ["cheaper", "the cheapest"],
        };
        let virtue = if self.scenarios.len() == 2 { than_one } else { than_all };
        let winners: Vec<&Entry> =
            self.steps.iter().filter_map(|entries| winner(entries, aspect)).collect();
        let leader = |name: &'_ str| {
            let wins = Vec::from_iter(winners.iter().filter(|winner| winner.name == name));
            let detail = match (self.steps.as_slice(), wins.len()) {
                (_, 0) => return None,
                ([entries], _) => format!("({})", lead(wins[0], entries, aspect)),
                (steps, all) if all == steps.len() => "at every step".to_string(),
                (_, ..=3) => format!(
                    "at {}",
                    list(wins.iter().filter_map(|win| Some(&win.step.as_ref()?.1)), "and")
                ),
                (steps, some) => format!("at {some} of {} steps", steps.len()),
            };
            Some(format!("{virtue} {detail}"))
        };
        self.steps[0]
            .iter()
            .filter_map(|entry| Some((entry.name.as_str(), leader(&entry.name)?)))
            .collect()
    }

    fn verdict(&self, aspects: impl IntoIterator<Item = Aspect>) -> Option<String> {
        let mut clauses = Vec::<(&str, Vec<String>)>::new();
        for (name, virtue) in aspects.into_iter().flat_map(|aspect| self.leaders(aspect)) {
            match clauses.iter_mut().find(|clause| clause.0 == name) {
                Some(clause) => clause.1.push(virtue),
                None => clauses.push((name, vec![virtue])),
            }
        }
        // A list of steps has an "and" of its own.
        let and = |virtues: &[String]| {
            if self.steps.len() > 1 { virtues.join(", and ") } else { list(virtues, "and") }
        };
        let clauses = clauses
            .iter()
            .map(|(name, virtues)| format!("{} is {}", abridged(name, 60), and(virtues)));
        Some(Vec::from_iter(clauses).join("; ")).filter(|verdict| !verdict.is_empty())
    }

    fn headline_aspects(&self) -> impl Iterator<Item = Aspect> {
        [Some(Aspect::Success), self.price(), Some(TIME)].into_iter().flatten()
    }

    fn finding(&self) -> String {
        let differences = self.steps.iter().flat_map(|entries| {
            entries
                .iter()
                .flat_map(|entry| Aspect::ALL.map(|aspect| entry.minus(&entries[0], aspect)))
        });
        match self.verdict(self.headline_aspects()) {
            Some(verdict) => verdict + ".",
            None if differences.flatten().all(|difference| difference.amount == 0.0) => "There is no difference on any figure that can be compared.".to_string(),
            None => "None is clearly ahead in success, cost or time: they tie, or differ within the noise.".to_string(),
        }
    }

    fn side_by_side(&self) -> Block {
        let aspects =
            [Aspect::Success, self.price().unwrap_or(Aspect::PerSuccess(Metric::COST)), TIME];
        let row = |entry: &Entry| {
            [label(entry)].into_iter().chain(aspects.map(|aspect| said(entry, aspect))).collect()
        };
        TextTable::new(&["Scenario".to_string()], &aspects.map(title))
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
                    (Some(difference), [Some(mine), Some(theirs)]) => {
                        let is_rough = difference.amount != 0.0
                            && [mine, theirs].iter().any(|figure| {
                                figure.estimate.exact.is_none()
                                    && figure.estimate.interval.is_none()
                            });
                        format!(
                            "{}{}",
                            if is_rough { "about " } else { "" },
                            figures::difference(difference, mine.unit)
                        )
                    }
                    (_, [Some(mine), Some(theirs)]) if mine.unit != theirs.unit => {
                        "units differ".to_string()
                    }
                    _ => String::new(),
                };
            vec![title(aspect), said(first, aspect), said(other, aspect), difference]
        };
        let heads = both.map(label);
        let table = TextTable::new(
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
                Some(rate) => format!("{assumed} The verdict on cost would flip at about {} sp: below that rate, {} is the cheaper.", figures::bare(rate), flip.priced),
                None => format!("{assumed} No rate would flip the verdict on cost, since one of the two is free or shows no success."),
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
            format!("{} for {}", figures::in_a_range(&end.1, unit), abridged(end.0, 50))
        };
        let title = match best.1.minus(&worst.1).is_some_and(|gap| gap.is_real()) {
            true if self.steps.len() > 1 => {
                self.verdict([aspect]).unwrap_or_else(|| "None is clearly ahead at any step".into())
            }
            true => format!("{}: {}, against {}", title(aspect), said(&best), said(&worst)),
            false if aspect == Aspect::Success => {
                format!("Success is alike in all, at {}", figures::in_a_range(&best.1, unit))
            }
            false => return None,
        };
        let rate = if unit == Metric::SILVER.unit() {
            exchange_rates(self.scenarios.iter())
        } else {
            String::new()
        };
        let shows = match aspect {
            Aspect::Success => "The chance that the plan succeeds.".to_string(),
            _ if self.steps.len() > 1 => format!("{}, failed tries included.", self::title(aspect)),
            _ => "Failed tries included.".to_string(),
        };
        let grey = if self.steps.len() > 1 {
            format!(" {} is grey.", abridged(&self.steps[0][0].name, 50))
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
        let budget = "Figures for each success include the failed tries. What suffices 9 times in 10 is for a caster who starts the plan afresh, with Wealth and all else restored, until it succeeds; it is marked “about” where it is only estimated.";
        blocks.push(Block::Note(budget.into()));
        let notes = self.scenarios.iter().flat_map(|scenario| scenario.ritual.sheet.all_notes());
        blocks.extend(BTreeSet::from_iter(notes).into_iter().cloned().map(Block::Note));
        if let [first, others @ ..] = self.scenarios.as_slice()
            && self.steps.len() == 1
        {
            let reworks =
                others.iter().filter(|other| other.rule_set().name == first.rule_set().name);
            let notes = reworks.filter_map(|other| other.ritual.sheet.rework_note.clone());
            blocks.extend(notes.take(1).map(Block::Note));
        }
        let named = self.entries().filter_map(|entry| {
            Some((label(entry), entry.found.as_ref().ok()?.alternative.as_ref()?))
        });
        blocks.extend(other_readings(named));
        if self.has_unmatched_sweeps {
            blocks.push(Block::Note("The saved sweeps are left out: scenarios go step by step only if each has one, of the same length.".into()));
        }
        blocks.push(method(self.entries().filter_map(|entry| figure(entry, Aspect::Success).ok())));
        blocks
    }

    fn frame(&self) -> Frame {
        Comparison::frame(self, &Aspect::ALL)
    }

    fn json(&self) -> Json {
        let fields = json!({ "answer": self.finding() });
        Json::with_rows(fields, Answer::frame(self))
    }
}

impl Report for Comparison {
    fn page(&self, invocation: &Invocation) -> Page {
        let charts = self.headline_aspects().filter_map(|aspect| self.chart(aspect));
        let title =
            list(self.scenarios.iter().map(|scenario| abridged(&scenario.name, 60)), "against");
        question_page(
            title,
            self.brief(),
            vec![Block::Charts(charts.collect())],
            &Vec::from_iter(&self.scenarios),
            invocation,
        )
    }

    fn tables(&self) -> Vec<(String, Frame)> {
        vec![("compare.csv".into(), Answer::frame(self))]
    }
}
