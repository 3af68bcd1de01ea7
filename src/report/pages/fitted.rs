//! Describes a book that was fitted to some targets, for the answers of `tune` and `convert`.

use super::MOST_ROWS;
use super::book::who;
use super::notes::{self, method};
use super::phrases::only_if;
use crate::analysis::Estimate;
use crate::analysis::fit::{Aim, Fitted, FittedEntry, FittedRow, Varied, worst};
use crate::engine::{Numbered, Unit};
use crate::report::charts::lines::{LineChart, MOST_LINES, NamedLine};
use crate::report::charts::{Caption, Chart};
use crate::report::document::Block;
use crate::report::figures::{self, NOT_ALLOWED, heading};
use crate::report::table::Table;
use crate::scenario::{Across, Measure};
use serde_json::{Value, json};

pub(super) const WHAT_IS_NEAR: &str =
    "within 5 points in a chance, or a factor of 1.25 in any other figure";

/// A line of the table has its place among its ritual's casters.
pub(super) type Line<'a> = (usize, &'a FittedEntry);

impl Aim {
    pub(super) fn after_in_words(&self) -> String {
        self.after.map_or(NOT_ALLOWED.into(), |it| {
            figures::in_a_sentence(&it, self.target.measure.unit())
        })
    }

    /// A star marks a target that is not met.
    pub(super) fn miss_in_words(&self) -> Option<String> {
        let miss = self.miss().filter(|_| !(self.target.is_a_bound() && self.is_met()));
        let miss = miss.map(|it| figures::signed(it, self.target.measure.unit()));
        self.after.map(|_| only_if(!self.is_met(), "* ") + &miss.unwrap_or_default())
    }

    /// Gives the miss in points if it is of a chance, and else in per cent of the target.
    fn charted(&self, figure: Option<Estimate>) -> Option<f64> {
        let miss = figure?.value()? - self.target.amount;
        let whole = if self.target.measure.unit() == Unit::Chance || miss == 0.0 {
            1.0
        } else {
            self.target.amount.abs()
        };
        Some(100.0 * miss / whole).filter(|it| it.is_finite())
    }
}

impl FittedEntry {
    /// Of two bounds on one figure, this gives the one that is missed.
    pub(super) fn aim(&self, measure: &Measure) -> Option<&Aim> {
        let aims =
            self.aims.iter().filter(|aim| aim.target.measure.to_string() == measure.to_string());
        aims.min_by_key(|aim| aim.is_met())
    }
}

impl Varied {
    pub(super) fn said(&self, value: &Option<Value>) -> String {
        value.as_ref().map_or("not set".into(), |value| self.axis.keys[0].value_in_words(value))
    }
}

impl Fitted {
    /// Gives each figure that has a target, once.
    pub(super) fn measures(&self) -> Vec<&Measure> {
        let mut seen = std::collections::HashSet::new();
        self.aims()
            .map(|(_, aim)| &aim.target.measure)
            .filter(|it| seen.insert(it.to_string()))
            .collect()
    }

    /// Gives the aims of the rituals that the rules allow.
    pub(super) fn allowed_aims(&self) -> impl Iterator<Item = (&FittedEntry, &Aim)> + Clone {
        self.aims().filter(|(_, aim)| aim.after.is_some())
    }

    pub(super) fn keys(&self, are_shared: bool) -> impl Iterator<Item = (usize, &Varied)> + Clone {
        self.varied.iter().enumerate().filter(move |(_, it)| it.is_shared == are_shared)
    }

    pub(super) fn proof(&self) -> &'static str {
        match self.is_proven {
            true => "This is proven the best that these values give.",
            false => "This is the best that was found, and is not proven best.",
        }
    }

    /// Gives a shared key's value before and after, in the first ritual that has the key.
    pub(super) fn shared_values(&self, key: usize) -> [Option<Value>; 2] {
        self.entries()
            .map(|entry| entry.values[key].clone())
            .find(|[_, after]| after.is_some())
            .unwrap_or_default()
    }

    pub(super) fn shared_keys(&self) -> Option<Block> {
        let table = Table::of(self.keys(true))
            .show_text("For the whole book", |(_, it)| it.axis.name())
            .show_figure("As written", |(key, it)| it.said(&self.shared_values(key)[0]))
            .show_figure("Tuned", |(key, it)| it.said(&self.shared_values(key)[1]));
        self.keys(true).next().map(|_| table.block())
    }

    /// Starts a table with a line for each ritual, and a column for each of its own keys.
    pub(super) fn own_keys(
        &self,
        value: fn(&Varied, &[Option<Value>; 2]) -> String,
    ) -> Table<'_, (usize, &FittedRow)> {
        Table::of(self.rows.iter().enumerate().take(MOST_ROWS))
            .show_text("Ritual", |(_, row)| &row.name)
            .each(self.keys(false), |table, (key, varied)| {
                table.show_figure(varied.axis.heading(), move |(_, row)| {
                    let having = row.entries.iter().filter(|entry| entry.values[key][1].is_some());
                    let mut said = Numbered::default();
                    having.for_each(|entry| _ = said.number(&value(varied, &entry.values[key])));
                    // The casters' own values differ where the row had none.
                    Some(said.items.join(", ")).filter(|it| !it.is_empty())
                })
            })
    }

    /// Starts a table with a line for each ritual and caster.
    pub(super) fn lines(&self) -> Table<'_, Line<'_>> {
        Table::of(self.rows.iter().flat_map(|row| row.entries.iter().enumerate()).take(MOST_ROWS))
            .show_text("Ritual", |(place, entry)| only_if(place == 0, &entry.names.ritual))
            .show_text("Caster", |(_, entry)| &entry.names.caster)
    }

    /// Starts the CSV, which has a row for each target of each ritual and caster.
    pub(super) fn data<'a>(
        &'a self,
        aims: impl Iterator<Item = (&'a FittedEntry, &'a Aim)>,
    ) -> Table<'a, (&'a FittedEntry, &'a Aim)> {
        Table::of(aims)
            .names(|(entry, _)| &entry.names)
            .each(self.varied.iter().enumerate(), |table, (key, varied)| {
                table.setting(&varied.axis.name(), move |(entry, _)| entry.values[key][1].as_ref())
            })
            .flag("allowed", |(_, aim)| aim.after.is_some())
            .text("metric", |(_, aim)| &aim.target.measure)
            .text("unit", |(_, aim)| aim.target.measure.unit().name())
    }

    pub(super) fn notes(&self) -> Vec<Block> {
        let figures = self.aims().filter_map(|(_, aim)| aim.after);
        let sheets = self.scenarios().into_iter().map(|scenario| &*scenario.ritual.sheet);
        [Block::Note(method(figures))].into_iter().chain(notes::of_sheets(sheets)).collect()
    }

    pub(super) fn fields(&self) -> Value {
        let shared =
            self.keys(true).map(|(key, it)| (it.axis.name(), self.shared_values(key)[1].clone()));
        let worst = worst(self.allowed_aims()).map(|(entry, aim)| {
            json!({ "ritual": entry.names.ritual, "caster": entry.names.caster, "metric": aim.target.measure.to_string() })
        });
        json!({
            "keys": Vec::from_iter(self.varied.iter().map(|it| it.axis.name())),
            "values": Value::from_iter(shared),
            "is_proven": self.is_proven,
            "worst": worst,
        })
    }

    /// Draws each ritual's miss of one target, with a dot for each caster. With `shows_before`, a
    /// cross is the miss as written.
    pub(super) fn chart(
        &self,
        measure: &Measure,
        command: &str,
        shows_before: bool,
        data: Table<(&FittedEntry, &Aim)>,
    ) -> Option<Chart> {
        let mut casters = Numbered::default();
        self.entries().for_each(|entry| _ = casters.number(&entry.names.caster.as_str()));
        let series = |place: usize, caster: &str, is_dashed: bool| {
            let aims = self
                .rows
                .iter()
                .map(|row| row.entries.iter().find(|it| it.names.caster == caster)?.aim(measure));
            let misses =
                aims.map(|aim| aim?.charted(if is_dashed { aim?.before } else { aim?.after }));
            NamedLine {
                is_dashed,
                ..NamedLine::new(
                    place,
                    if caster.is_empty() { "As listed" } else { caster }.into(),
                    misses,
                )
            }
        };
        let sides = [true, false].into_iter().filter(|&is_before| shows_before || !is_before);
        let lines = sides.flat_map(|is_before| {
            casters.items.iter().enumerate().map(move |(place, it)| series(place, it, is_before))
        });
        let aims = self
            .entries()
            .filter_map(|entry| Some((entry, entry.aim(measure).filter(|it| it.after.is_some())?)));
        let met = aims.clone().filter(|(_, aim)| aim.is_met()).count();
        let worst = worst(aims.clone())
            .map(|(entry, _)| format!("; {} is the farthest off", who(&entry.names)));
        let caption = Caption {
            name: format!("{command}-{}", measure.to_string().replace(['_', '.'], "-")),
            title: format!(
                "{} meets {met} of its {} targets{}",
                heading(measure),
                aims.count(),
                worst.unwrap_or_default()
            ),
            subtitle: format!(
                "How far each ritual lies from its target, which is at 0.{}{}",
                only_if(shows_before, " A cross is as written."),
                notes::rates_for(measure.unit(), self.scenarios())
            ),
            data: data.data(),
        };
        let unit = if measure.unit() == Unit::Chance { "points" } else { "per cent" };
        let lines = LineChart {
            across: Across::names(self.rows.iter().map(|row| row.name.clone())),
            up: (format!("{}: the miss, in {unit}", heading(measure)), None),
            lines: lines.collect(),
            gap_means: "there is no target, or no such figure".into(),
        };
        (casters.items.len() <= MOST_LINES).then(|| lines.in_many_rows(caption))
    }
}
