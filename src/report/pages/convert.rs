//! Describes the answer of `convert`: each ritual's new numbers, and how near they come to its old figures.

use super::book::{self, cut_short, from_and_to, who};
use super::fitted::WHAT_IS_NEAR;
use super::notes::{self, exchange_rates};
use super::phrases::only_if;
use crate::analysis::Estimate;
use crate::analysis::convert::{Conversion, DroppedTarget};
use crate::analysis::fit::{Aim, Fitted, FittedEntry, FittedRow, worst};
use crate::engine::Metric;
use crate::report::answer::{Findings, Report, joined, lazy, listed};
use crate::report::charts::Chart;
use crate::report::document::Block;
use crate::report::figures::{self, NOT_ALLOWED, heading};
use crate::report::table::Table;
use crate::scenario::{Measure, Scenario};
use crate::words::{abridged, count, first_few, list};
use serde_json::json;
use std::collections::{BTreeMap, HashMap};

const MOST_NAMED: usize = 5;

fn original(aim: &Aim) -> String {
    figures::in_a_range(&Estimate::exactly(aim.target.amount), aim.target.measure.unit())
}

/// Words a ritual that has no override, as in `tier 3`.
fn plain_ritual(plain: &Fitted, row: &FittedRow) -> String {
    let values = plain.varied.iter().zip(&row.entries[0].values);
    let said = values.filter_map(|(it, [_, value])| {
        Some(it.axis.keys[0].setting_in_words(&it.axis.in_words(), value.as_ref()?))
    });
    Some(Vec::from_iter(said).join(", ")).filter(|it| !it.is_empty()).unwrap_or("as it is".into())
}

impl Conversion {
    fn scenarios(&self) -> Vec<&Scenario> {
        self.originals.iter().chain(self.fitted.scenarios()).collect()
    }

    /// Names the exchange rate, if a price in silver was matched.
    fn rates(&self) -> String {
        let is_in_silver =
            self.fitted.measures().iter().any(|it| it.unit() == Metric::SILVER.unit());
        only_if(is_in_silver, exchange_rates(self.scenarios().into_iter()))
    }

    fn sentence(&self) -> String {
        let (fitted, rows) = (&self.fitted, self.fitted.rows.len());
        let system = &fitted.rows[0].entries[0].draft.rule_set.title;
        let served = fitted.rows.iter().filter(|row| row.is_served()).count();
        let figures = list(fitted.measures().iter().map(|it| it.in_words()), "and");
        let rate = self.rates();
        let rate =
            rate.trim().trim_end_matches('.').replace("Assumes", "at").replace(". at", " and at");
        let worst = worst(fitted.aims()).map(|(entry, aim)| {
            let (figure, who) = (aim.target.measure.in_words(), who(&entry.names));
            format!(
                " The worst miss is {figure} for {who}: {} in place of {}.",
                aim.after_in_words(),
                original(aim)
            )
        });
        let keep = match (&fitted.rows[..], served) {
            ([only], 0) => format!("{} does not keep", abridged(&only.name, 60)),
            ([only], _) => format!("{} keeps", abridged(&only.name, 60)),
            _ => {
                format!("{served} of {rows} rituals {}", if served == 1 { "keeps" } else { "keep" })
            }
        };
        format!(
            "Converted to {system}{}, {keep} about the same {figures}{}.{} {}",
            only_if(!rate.is_empty(), format!(" {rate}")),
            only_if(fitted.rows.iter().any(|row| row.entries.len() > 1), " for every caster"),
            worst.unwrap_or_default(),
            fitted.proof()
        )
    }

    fn with_no_common_fit(&self) -> impl Iterator<Item = &FittedRow> {
        self.fitted
            .rows
            .iter()
            .zip(&self.has_no_common_fit)
            .filter_map(|(row, &has_no_common_fit)| has_no_common_fit.then_some(row))
    }

    fn points(&self) -> Vec<String> {
        let with_no_common_fit =
            Vec::from_iter(self.with_no_common_fit().map(|row| abridged(&row.name, 60)));
        let mut points = Vec::from_iter((!with_no_common_fit.is_empty()).then(|| {
            format!(
                "No one set of numbers was found to serve all casters, though each alone can be served, for {}: {}.",
                count(with_no_common_fit.len() as f64, "rituals"),
                first_few(with_no_common_fit.into_iter(), MOST_NAMED)
            )
        }));
        let mut dropped = BTreeMap::<String, Vec<String>>::new();
        for DroppedTarget { names, measure, figure } in &self.dropped {
            let why = match figure {
                Some(figure) if figure.value().is_some() => {
                    "the second system has no such figure".into()
                }
                Some(figure) => format!(
                    "it is “{}” in the first system",
                    figures::figure(figure, measure.unit())
                ),
                None => "the first system does not allow the ritual".into(),
            };
            dropped
                .entry(format!("{} is not matched where {why}", heading(measure)))
                .or_default()
                .push(who(names));
        }
        points.extend(
            dropped.into_iter().map(|(what, whom)| {
                format!("{what}: {}.", first_few(whom.into_iter(), MOST_NAMED))
            }),
        );
        points
    }

    /// Gives each ritual's new numbers, and the nearest ritual that needs no override.
    fn numbers(&self) -> Block {
        let plain = |place: usize| self.plain.as_ref().map(|plain| (plain, &plain.rows[place]));
        let nearest = move |place: usize| {
            let (plain, row) = plain(place)?;
            Some(plain_ritual(plain, row) + &only_if(!row.is_served(), " *"))
        };
        self.fitted
            .own_keys(|varied, [_, after]| varied.said(after))
            .show_text("With no override", move |(place, _)| nearest(place).unwrap_or_default())
            .show_text("", |(place, _)| {
                only_if(self.has_no_common_fit[place], "no one set serves all")
            })
            .block()
    }

    fn table(&self) -> Block {
        self.fitted
            .lines()
            .each(self.fitted.measures(), |table, measure| {
                table
                    .show_figure(heading(measure), move |(_, entry)| {
                        let aim = entry.aim(measure)?;
                        Some(from_and_to(
                            [Some(Estimate::exactly(aim.target.amount)), aim.after],
                            measure.unit(),
                            NOT_ALLOWED,
                        ))
                    })
                    .show_figure("Miss", move |(_, entry)| entry.aim(measure)?.miss_in_words())
            })
            .block()
    }

    fn data<'a>(
        &'a self,
        rows: impl Iterator<Item = (&'a FittedEntry, &'a Aim)>,
    ) -> Table<'a, (&'a FittedEntry, &'a Aim)> {
        let places = HashMap::<_, _>::from_iter(
            self.fitted.rows.iter().enumerate().map(|(at, row)| (&row.name, at)),
        );
        let place = std::rc::Rc::new(move |entry: &FittedEntry| places[&entry.names.ritual]);
        let plain_row = |place: usize| self.plain.as_ref().map(|plain| (plain, &plain.rows[place]));
        let [for_the_name, for_the_figure] = [place.clone(), place.clone()];
        self.fitted
            .data(rows)
            .number("before", |(_, aim)| aim.target.amount)
            .estimate("after", |(_, aim)| aim.after)
            .number("miss", |(_, aim)| aim.miss())
            .number("scaled_miss", |(_, aim)| aim.scaled_miss())
            .flag("is_met", |(_, aim)| aim.is_met())
            .optional_text("plain", move |(entry, _)| {
                plain_row(for_the_name(entry)).map(|(plain, row)| plain_ritual(plain, row))
            })
            .number("plain_after", move |(entry, aim)| {
                let same = plain_row(for_the_figure(entry))?
                    .1
                    .entries
                    .iter()
                    .find(|it| it.names.caster == entry.names.caster)?;
                same.aim(&aim.target.measure)?.value()
            })
            .flag("no_one_set_serves_all", move |(entry, _)| self.has_no_common_fit[place(entry)])
    }

    fn chart(&self, measure: &Measure) -> Option<Chart> {
        let aims = self.fitted.entries().filter_map(|entry| Some((entry, entry.aim(measure)?)));
        let mut chart = self.fitted.chart(measure, "convert", false, self.data(aims))?;
        let system = &self.fitted.rows[0].entries[0].draft.rule_set.title;
        let size = book::size(self.fitted.entries().map(|it| &it.names));
        let rates = only_if(measure.unit() == Metric::SILVER.unit(), self.rates());
        chart.subtitle = format!(
            "{size}, converted to {system}. Each target is the figure before, and is at 0.{rates}"
        );
        Some(chart)
    }

    fn notes(&self) -> Vec<Block> {
        let near = Block::Note(format!(
            "Each arrow leads from the first system to the second. A figure is about the same {WHAT_IS_NEAR}. A star marks a figure, or a ritual with no override, that is further off."
        ));
        let figures =
            self.fitted.aims().filter_map(|(_, aim)| aim.after).chain(self.sampled_original);
        let sheets = self.scenarios().into_iter().map(|scenario| &*scenario.ritual.sheet);
        let own = [near, Block::Note(notes::method(figures))]
            .into_iter()
            .chain(cut_short(self.fitted.entries().count(), "convert.csv"));
        joined([own.collect(), notes::of_sheets(sheets)])
    }
}

impl Findings for Conversion {
    fn report(&self) -> Report<'_> {
        Report {
            title: format!("Converting to {}", self.fitted.rows[0].entries[0].draft.rule_set.title),
            scenarios: self.scenarios(),
            is_unmet: self.fitted.aims().any(|(_, aim)| aim.is_broken()),
            sentence: lazy(|| self.sentence()),
            points: lazy(|| listed(self.points())),
            tables: lazy(|| {
                joined([
                    Vec::from_iter(self.fitted.shared_keys()),
                    vec![self.numbers(), self.table()],
                ])
            }),
            notes: lazy(|| self.notes()),
            charts: lazy(|| {
                self.fitted.measures().into_iter().take(4).filter_map(|it| self.chart(it)).collect()
            }),
            rows: lazy(|| self.data(self.fitted.aims()).data().into()),
            fields: lazy(|| {
                let dropped = self.dropped.iter().map(|it| {
                    json!({ "ritual": it.names.ritual, "caster": it.names.caster, "metric": it.measure.to_string() })
                });
                let mut fields = self.fitted.fields();
                fields["dropped"] = dropped.collect();
                fields
            }),
            ..Report::default()
        }
    }
}
