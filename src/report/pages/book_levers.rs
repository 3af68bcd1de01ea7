//! Describes the answer of `levers` over a book: each key, by how far it moves the book and how many rituals.

use super::book::{from_and_to, who};
use super::notes::{self, method, rates_for};
use super::phrases::only_if;
use crate::analysis::Estimate;
use crate::analysis::book_levers::{BookLever, BookLevers, KeyEffect};
use crate::analysis::levers::LeverGroup;
use crate::engine::Unit;
use crate::report::answer::{Findings, Report, joined, lazy};
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::Block;
use crate::report::figures;
use crate::report::table::Table;
use crate::words::{capitalised, count};
use serde_json::json;

const MOST_CHARTED: usize = 16;

impl BookLevers {
    fn effect(&self, BookLever { mean_move, rituals_moved, .. }: &BookLever) -> String {
        format!(
            "one step moves {} in {rituals_moved} of {}, and by {} on average over the book",
            self.measure.in_words(),
            count(self.rituals as f64, "rituals"),
            figures::gap(*mean_move, self.measure.unit())
        )
    }

    /// Names the first of some levers, and counts those that are level with it.
    fn first<'a>(&self, mut levers: impl Iterator<Item = &'a BookLever>) -> Option<String> {
        let first = levers.next()?;
        let equals = levers.filter(|it| it.mean_move as f32 == first.mean_move as f32).count();
        let level =
            only_if(equals > 0, format!(" (level with {})", count(equals as f64, "others")));
        Some(format!("{}{level}: {}", first.largest.key, self.effect(first)))
    }

    fn sentence(&self) -> String {
        let Some(first) = self.first(self.levers.iter()) else {
            return format!(
                "No single step moves {} in any of {}.",
                self.measure.in_words(),
                count(self.rituals as f64, "rituals")
            );
        };
        let is_a_ruling = |it: &&BookLever| it.largest.group == LeverGroup::Ruling;
        let ruling = match self.first(self.levers.iter().filter(is_a_ruling)) {
            _ if is_a_ruling(&&self.levers[0]) => "That is one of our rulings.".into(),
            Some(ruling) => format!("The largest of our rulings is {ruling}."),
            None => "None of our rulings moves it.".to_string(),
        };
        format!("The largest lever is {first}. {ruling}")
    }

    fn table<'a>(
        &'a self,
        levers: impl Iterator<Item = &'a BookLever>,
    ) -> Table<'a, &'a BookLever> {
        let unit = self.measure.unit();
        let largest = move |KeyEffect { figures: [before, after], .. }: &KeyEffect| match after
            .minus(before)
        {
            Some(change) => figures::gap(change.amount.abs(), unit),
            None => from_and_to([Some(*before), Some(*after)], unit, ""),
        };
        Table::of(levers)
            .text("group", |it| it.largest.group.name())
            .text("key", |it| &it.largest.key)
            .show_text("Key", |it| {
                it.largest.key.to_string()
                    + &only_if(it.largest.group == LeverGroup::Ruling, " (ruling)")
            })
            .text("metric", |_| &self.measure)
            .number("mean_move", |it| it.mean_move)
            .show_figure("Mean move", move |it| figures::gap(it.mean_move, unit))
            .count("rituals_moved", |it| Some(it.rituals_moved as u64))
            .count("rituals", |_| Some(self.rituals as u64))
            .show_figure("Rituals", |it| it.rituals_moved.to_string())
            .count("comes_or_goes", |it| Some(it.flips as u64))
            .text("largest_in", |it| &it.largest.names.scenario)
            .setting("from", |it| Some(&it.largest.values[0]))
            .setting("to", |it| Some(&it.largest.values[1]))
            .number("base", |it| it.largest.figures[0].value())
            .estimate("value", |it| Some(it.largest.figures[1]))
            .show_figure("Largest", move |it| largest(&it.largest))
            .show_text("In", |it| who(&it.largest.names))
    }

    fn chart(&self) -> Option<Chart> {
        let (is_a_chance, first) = (self.measure.unit() == Unit::Chance, self.levers.first()?);
        let bar = |it: &BookLever| Bar {
            label: format!("{} ({})", capitalised(&it.largest.key.in_words()), it.rituals_moved),
            figure: Ok(Estimate::exactly(it.mean_move * if is_a_chance { 100.0 } else { 1.0 })),
            colour: palette::of_measure(&self.measure),
        };
        let shown = self.levers.iter().take(MOST_CHARTED);
        let caption = Caption {
            name: "levers".into(),
            title: format!(
                "{}: {}",
                capitalised(&first.largest.key.in_words()),
                self.effect(first)
            ),
            subtitle: format!(
                "The mean move of {} from one step of each key{}, with the rituals that it moves in brackets.{}",
                self.measure.in_words(),
                only_if(
                    self.levers.len() > MOST_CHARTED,
                    format!(", for the largest {MOST_CHARTED} of {}", self.levers.len())
                ),
                rates_for(self.measure.unit(), self.played.iter().map(|(scenario, _)| scenario))
            ),
            data: self.table(shown.clone()).data(),
        };
        let unit = if is_a_chance { Unit::Of("points") } else { self.measure.unit() };
        Some(bars::chart(caption, &Vec::from_iter(shown.map(bar)), unit))
    }

    fn notes(&self) -> Vec<Block> {
        let how = "Each key is moved by itself, and its larger step counts, up or down. The mean is over every ritual and caster, moved or not.";
        let flips = only_if(
            self.levers.iter().any(|it| it.flips > 0),
            " It leaves out a figure that comes to exist, or ceases to.",
        );
        let own = [format!("{how}{flips}"), method(self.played.iter().map(|(_, figure)| *figure))]
            .map(Block::Note);
        joined([
            own.into(),
            notes::of_sheets(self.played.iter().map(|(scenario, _)| &*scenario.ritual.sheet)),
        ])
    }
}

impl Findings for BookLevers {
    fn report(&self) -> Report<'_> {
        Report {
            title: "The levers of a book".into(),
            scenarios: self.played.iter().map(|(scenario, _)| scenario).collect(),
            sentence: lazy(|| self.sentence()),
            tables: lazy(|| {
                Vec::from_iter(self.levers.first().map(|_| self.table(self.levers.iter()).block()))
            }),
            notes: lazy(|| self.notes()),
            charts: lazy(|| Vec::from_iter(self.chart())),
            rows: lazy(|| self.table(self.levers.iter()).data().into()),
            fields: lazy(|| json!({ "metric": self.measure.to_string() })),
            ..Report::default()
        }
    }
}
