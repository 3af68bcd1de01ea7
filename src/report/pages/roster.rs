//! Describes the answer of `run` on a list: a table with rituals down and casters across, and the rituals that stand out.

use super::MOST_ROWS;
use super::book::cut_short;
use super::notes::{self, method, other_readings};
use super::phrases::only_if;
use crate::analysis::Estimate;
use crate::analysis::book_table::{BookColumn, BookTable};
use crate::analysis::roster::{Outlier, Roster, RosterRow};
use crate::analysis::run::PlayedScenario;
use crate::engine::{Metric, Numbered, Unit};
use crate::report::charts::lines::{LineChart, MOST_LINES, NamedLine};
use crate::report::charts::{Caption, Chart};
use crate::report::document::Block;
use crate::report::figures;
use crate::report::table::{Style, Table};
use crate::scenario::{Across, Measure};
use crate::words::{abridged, capitalised, count, first_few, list};
use std::collections::HashSet;

const OUTLIERS: [Outlier; 3] = [Outlier::TooSure, Outlier::TooCheap, Outlier::OutOfReach];
const MOST_NAMED: usize = 8;
const MOST_TERMS: usize = 3;
/// The usual table has room for so many of the designer's own figures.
const MOST_OWN: usize = 3;

fn name(outlier: Outlier) -> &'static str {
    match outlier {
        Outlier::TooSure => "too sure",
        Outlier::TooCheap => "too cheap",
        Outlier::OutOfReach => "out of reach",
    }
}

fn until_success(played: &PlayedScenario, metric: &Metric) -> String {
    figures::briefly(&played.figure(&Measure::until_success(metric)), metric.unit())
}

/// Gives a term of a ritual, such as its DC, if it is the same for every caster.
fn term(entry: &RosterRow, name: &str) -> String {
    let sheets = entry.played.iter().flatten().map(|played| &played.results.sheet);
    let terms = sheets.filter_map(|sheet| sheet.terms.iter().find(|term| term.name == name));
    let mut said =
        Vec::from_iter(terms.map(|term| figures::amount(term.figure, term.unit.as_unit())));
    said.dedup();
    if said.len() > 1 { "varies".into() } else { said.concat() }
}

impl Roster<'_> {
    pub(super) fn all(&self) -> impl Iterator<Item = &PlayedScenario> + Clone {
        self.rituals.iter().flat_map(|entry| entry.played.iter().flatten().copied())
    }

    fn those(&self, outlier: Outlier) -> Vec<&str> {
        self.rituals
            .iter()
            .filter(|entry| entry.outliers.contains(&outlier))
            .map(|entry| entry.name)
            .collect()
    }

    pub(super) fn caster(&self, place: usize) -> String {
        Some(abridged(self.casters[place], 40))
            .filter(|name| !name.is_empty())
            .unwrap_or("As listed".into())
    }

    pub(super) fn sentence(&self) -> String {
        let found = OUTLIERS.map(|outlier| (self.those(outlier).len(), name(outlier)));
        let found = found.iter().filter(|(many, _)| *many > 0).map(|(many, what)| {
            format!("{many} {} {what}", if *many == 1 { "looks" } else { "look" })
        });
        let found = Some(list(found, "and")).filter(|found| !found.is_empty());
        let casters = format!(" for {}", count(self.casters.len() as f64, "casters"));
        let casters = only_if(self.casters.len() > 1, casters);
        format!(
            "Of {}{casters}, {}.",
            count(self.rituals.len() as f64, "rituals"),
            found.unwrap_or("none looks too sure, too cheap or out of reach".into())
        )
    }

    pub(super) fn outliers(&self) -> Vec<String> {
        let line = |outlier: Outlier| {
            let whom = match outlier {
                _ if self.casters.len() == 1 => "",
                Outlier::TooCheap => "for every caster who can succeed, ",
                _ => "for every caster, ",
            };
            let meaning = match outlier {
                Outlier::TooSure => format!("{:.0}% or more", 100.0 * Outlier::SURE),
                Outlier::TooCheap => format!(
                    "under 1/{} of the median price until success of the rituals that are as easy or easier, or of those just as easy",
                    Outlier::BARGAIN
                ),
                Outlier::OutOfReach => format!("under {:.0}%", 100.0 * Outlier::IN_REACH),
            };
            let those = self.those(outlier);
            let names = first_few(those.iter().map(|name| abridged(name, 60)), MOST_NAMED);
            (!those.is_empty())
                .then(|| format!("{} ({whom}{meaning}): {names}.", capitalised(name(outlier))))
        };
        OUTLIERS.into_iter().filter_map(line).collect()
    }

    /// The terminal has room for the terms and prices of one caster only.
    fn table(&self, chosen: &BookTable, is_roomy: bool) -> Block {
        let (mut terms, is_alone) = (Numbered::default(), self.casters.len() == 1);
        self.all()
            .flat_map(|played| played.results.sheet.terms.iter().take(MOST_TERMS))
            .for_each(|term| _ = terms.number(&term.name.as_str()));
        terms.items.truncate(if is_roomy { MOST_TERMS + 2 } else { usize::from(is_alone) });
        let (casters, lines) = (0..self.casters.len(), self.lines(chosen, &[]));
        let own = self.all().flat_map(|played| Measure::own(&played.results.sheet));
        let sorted_by = chosen
            .sorted_by
            .clone()
            .filter(|it| !matches!(it, BookColumn::Name | BookColumn::Figure(Measure::Success)));
        let mut seen = HashSet::new();
        let mut more = Vec::from_iter(
            sorted_by
                .into_iter()
                .chain(own.map(BookColumn::Figure))
                .filter(|it| seen.insert(it.name())),
        );
        more.truncate(if is_roomy || is_alone { MOST_OWN } else { 1 });
        Table::of(self.rituals.iter().take(MOST_ROWS))
            .show_text("Ritual", |entry| entry.name)
            .each(terms.items, |table, name| {
                table.show_figure(name, move |entry| term(entry, name))
            })
            .each(casters.clone(), |table, at| {
                let heading = if is_alone { "Success".into() } else { self.caster(at) };
                let style = Style::new(heading, Unit::Chance).worded(figures::in_a_sentence).or("");
                table.show_estimate(style, move |entry| Some(entry.played[at]?.success()))
            })
            .each(casters.filter(|_| is_alone || is_roomy), |table, at| {
                let heading =
                    if is_alone { "Price until success".into() } else { self.caster(at) + " pays" };
                table.show_figure(heading, move |entry| {
                    entry.played[at]
                        .map(|played| until_success(played, played.results.sheet.price()))
                })
            })
            .show_figure("Time until success", |entry| {
                Some(until_success(entry.played[0].filter(|_| is_alone)?, Metric::MINUTES))
            })
            .each(&more, |table, column| {
                self.add_column(table, column, &lines, |entry| &entry.played)
            })
            .show_text("", |entry| {
                Vec::from_iter(entry.outliers.iter().copied().map(name)).join(", ")
            })
            .grid()
            .block()
    }

    pub(super) fn tables(
        &self,
        chosen: &BookTable,
        each: &[Option<&PlayedScenario>],
        is_roomy: bool,
    ) -> Vec<Block> {
        let method = method(self.all().map(PlayedScenario::success));
        if !chosen.columns.is_empty() {
            let lines = self.lines(chosen, each);
            let table = self.chosen_table(chosen, &lines, false).block();
            return [table, Block::Note(method)]
                .into_iter()
                .chain(cut_short(lines.len(), "book.csv"))
                .collect();
        }
        let (is_alone, mut note) = (self.casters.len() == 1, String::new());
        let has_prices = is_alone || is_roomy;
        let parts = [
            (!is_alone, "Under each caster is the chance that their plan succeeds. "),
            (is_roomy, "A price or a time by itself is that of one try. "),
            (has_prices, "What a caster pays is the mean until success, failed tries included. "),
            (
                self.rituals.len() > MOST_ROWS,
                "Only the first 1,000 rituals are shown; table.csv has them all. ",
            ),
        ];
        note.extend(parts.iter().filter(|(applies, _)| *applies).map(|(_, part)| *part));
        vec![self.table(chosen, is_roomy), Block::Note(note + &method)]
    }

    pub(super) fn notes(&self) -> Vec<Block> {
        let mut blocks = notes::of_sheets(self.all().map(|played| &*played.results.sheet));
        blocks.extend(other_readings(self.all().filter_map(|played| {
            Some((played.results.name.clone(), played.alternative.as_ref()?))
        })));
        blocks
    }

    /// The chart has the surest ritual first.
    pub(super) fn chart(&self) -> Option<Chart> {
        let mean = |entry: &RosterRow| {
            let chances =
                entry.played.iter().flatten().filter_map(|played| played.success().value());
            (chances.clone().sum::<f64>() / chances.count() as f64) as f32
        };
        let mut rituals = Vec::from_iter(&self.rituals);
        rituals.sort_by(|a, b| mean(b).total_cmp(&mean(a)));
        let line = |place: usize| {
            NamedLine::new(
                place,
                self.caster(place),
                rituals.iter().map(|entry| entry.played[place]?.success().value()),
            )
        };
        let all = Vec::from_iter(self.all());
        let [least, most] = Estimate::extremes(all.iter().map(|played| ((), played.success())))?
            .map(|(_, end)| figures::in_a_range(&end, Unit::Chance));
        let caption = Caption {
            name: "success".into(),
            title: if least == most {
                format!("Success is {least} throughout")
            } else {
                format!("Success runs from {least} to {most}")
            },
            subtitle: "The chance that each plan succeeds, with the tries that it has.".into(),
            data: Table::of(&all)
                .text("scenario", |played| &played.results.name)
                .estimate("success", |played| Some(played.success()))
                .data(),
        };
        let lines = LineChart {
            across: Across::names(rituals.iter().map(|entry| entry.name.to_string())),
            up: ("Success".into(), Some(Unit::Chance.into())),
            lines: (0..self.casters.len()).map(line).collect(),
            gap_means: "not listed for that caster".into(),
        };
        let outliers = rituals.iter().map(|entry| !entry.outliers.is_empty()).collect();
        (self.casters.len() <= MOST_LINES).then(|| lines.in_rows_keeping(caption, outliers))
    }
}
