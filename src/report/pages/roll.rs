//! Describes the answer of `roll`: the distribution of each dice expression, side by side.

use super::notes::method;
use super::phrases::{as_title, only_if};
use crate::analysis::Estimate;
use crate::analysis::roll::{Chances, Rolled, Rolls};
use crate::engine::Unit;
use crate::report::answer::{Findings, PageLayout, Report, lazy};
use crate::report::charts::plot::{Plot, Series};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::data::DataTable;
use crate::report::document::Block;
use crate::report::figures::{self, percent};
use crate::report::formats::json;
use crate::report::table::Table;
use crate::scenario::{Measure, Statistic};
use crate::words::{abridged, count, list, number, trimmed};
use serde_json::{Value, json};

const NO_UNIT: Unit = Unit::Of("");
/// A table or a chart leaves out the ends of an endless or a long roll that have less than this chance.
const LEAST_SHOWN: f64 = 0.000_05;
/// A table has at most so many values, and a curve at most so many points.
const MOST_VALUES: usize = 100;
const MOST_POINTS: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum ChanceKind {
    Exactly,
    AtLeast,
    AtMost,
}

impl ChanceKind {
    const ALL: [Self; 3] = [Self::Exactly, Self::AtLeast, Self::AtMost];

    fn name(self) -> &'static str {
        ["exactly", "at least", "at most"][self as usize]
    }

    fn of(self, chances: &Chances) -> f64 {
        [chances.exactly, chances.at_least, chances.at_most][self as usize]
    }
}

fn table<'a>(
    rows: impl Iterator<Item = (&'a Rolled, Chances)>,
) -> Table<'a, (&'a Rolled, Chances)> {
    Table::of(rows)
        .text("expression", |(rolled, _)| &rolled.expression.typed)
        .number("value", |(_, it)| it.value)
        .show_figure("Value", |(_, it)| number(it.value))
        .number("probability", |(_, it)| it.exactly)
        .show_figure("Exactly", |(rolled, it)| rolled.chance(it.exactly))
        .number("at_least", |(_, it)| it.at_least)
        .show_figure("At least", |(rolled, it)| rolled.chance(it.at_least))
        .show_figure("At most", |(rolled, it)| rolled.chance(it.at_most))
}

impl Rolled {
    fn figure(&self, statistic: Statistic) -> Estimate {
        self.results.measure(&Measure::total(&self.total, statistic))
    }

    fn said(&self, statistic: Statistic) -> String {
        let figure = self.figure(statistic);
        // Those who compare dice expect hundredths, as in 12.24.
        figure
            .exact
            .filter(|it| (1.0..1e15).contains(&it.abs()))
            .map_or_else(|| figures::figure(&figure, NO_UNIT), |it| trimmed(it, 2))
    }

    /// A sampled chance has no more digits than the trials bear out, and is never said to be certain.
    fn chance(&self, chance: f64) -> String {
        match self.results.trials_if_unsolved() {
            Some(_) if chance == 1.0 => "all seen".into(),
            Some(_) => percent(chance, 1),
            None => percent(chance, 2),
        }
    }

    fn is_true_or_false(&self) -> bool {
        self.distribution.points.iter().map(|point| point.0).eq([0.0, 1.0])
    }

    fn finding(&self) -> String {
        let (name, mean) = (abridged(&self.name(), 60), self.figure(Statistic::Mean));
        match mean.value() {
            Some(_) if self.is_true_or_false() => format!(
                "{name} is true, or 1, in {} of rolls",
                figures::figure(&mean, Unit::Chance)
            ),
            Some(_) => format!("{name} gives {} on average", self.said(Statistic::Mean)),
            None => format!("{name} has no mean that can be found"),
        }
    }

    /// Gives all its values if they are few and have an end, and otherwise those that are likely enough to show.
    fn shown(&self) -> Vec<Chances> {
        let mut all = self.chances();
        if all.len() > MOST_VALUES
            || [Statistic::Min, Statistic::Max].iter().any(|&end| self.figure(end).is_unbounded)
        {
            all.retain(|it| it.at_least.min(it.at_most) >= LEAST_SHOWN);
        }
        all
    }

    fn blocks(&self) -> Vec<Block> {
        let (shown, all) = (self.shown(), self.distribution.points.len());
        let rows = shown.iter().step_by(shown.len().div_ceil(MOST_VALUES).max(1));
        let mut blocks = vec![Block::Heading(self.name())];
        blocks.extend(
            self.expression.in_words().map(|it| Block::Text(format!("This is read as {it}."))),
        );
        blocks.push(table(rows.clone().map(|&chances| (self, chances))).block());
        if rows.len() < all {
            let (some, all) = (rows.len(), count(all as f64, "values found"));
            blocks.push(Block::Note(format!(
                "The table shows {some} of {all}. The CSV has them all."
            )));
        }
        blocks
    }

    fn json(&self) -> Value {
        let [mean, sd, min, max] = [Statistic::Mean, Statistic::Sd, Statistic::Min, Statistic::Max]
            .map(|it| json::figure(self.figure(it).value()));
        let (expression, trials) = (&self.expression, self.results.trials_if_unsolved());
        json!({ "expression": expression.typed, "read_as": expression.in_words(), "trials": trials, "mean": mean, "sd": sd, "min": min, "max": max })
    }
}

impl Rolls {
    fn data(&self, of: impl Fn(&Rolled) -> Vec<Chances>) -> DataTable {
        table(
            self.each.iter().flat_map(|rolled| of(rolled).into_iter().map(move |it| (rolled, it))),
        )
        .data()
    }

    fn method(&self) -> String {
        method(self.each.iter().map(|rolled| rolled.results.measure(&Measure::Success)))
    }

    fn chart(&self, kind: ChanceKind) -> Chart {
        let series = |(place, rolled): (usize, &Rolled)| {
            let shown = rolled.shown();
            let name = only_if(self.each.len() > 1, abridged(&rolled.name(), 30));
            let points = shown.iter().step_by(shown.len().div_ceil(MOST_POINTS).max(1));
            let points = points.map(|it| (it.value, Some(kind.of(it))));
            Series::curve(&name, palette::of_series(place), points)
        };
        let plot = Plot {
            across: ("Value".into(), Some(NO_UNIT.into())),
            up: (format!("Chance of {} that", kind.name()), Some(Unit::Chance.into())),
            series: self.each.iter().enumerate().map(series).collect(),
            ..Plot::default()
        };
        let names = list(self.each.iter().map(|rolled| abridged(&rolled.name(), 30)), "and");
        let title = match kind {
            ChanceKind::Exactly if self.each.len() <= 2 => as_title(self.sentence()),
            _ => format!("The chance of {} each value", kind.name()),
        };
        let name = format!("roll--{}", kind.name().replace(' ', "-"));
        let subtitle = format!("{names}. {}", self.method());
        plot.chart(Caption { name, title, subtitle, data: self.data(Rolled::shown) })
    }

    fn sentence(&self) -> String {
        list(self.each.iter().map(Rolled::finding), "and") + "."
    }

    fn tables(&self) -> Vec<Block> {
        let is_exact = self.each.iter().all(|it| it.results.trials_if_unsolved().is_none());
        let statistics = [
            ("Mean", Statistic::Mean),
            ("Standard deviation", Statistic::Sd),
            (if is_exact { "Least" } else { "Least seen" }, Statistic::Min),
            ("Median", Statistic::Median),
            (if is_exact { "Most" } else { "Most seen" }, Statistic::Max),
        ];
        let summary = Table::of(&self.each).show_text("Roll", Rolled::name).each(
            statistics,
            |table, (heading, statistic)| {
                table.show_figure(heading, move |rolled| rolled.said(statistic))
            },
        );
        [summary.block()].into_iter().chain(self.each.iter().flat_map(Rolled::blocks)).collect()
    }
}

impl Findings for Rolls {
    fn report(&self) -> Report<'_> {
        Report {
            title: "What the dice come to".into(),
            scenarios: self.within.iter().collect(),
            sentence: lazy(|| self.sentence()),
            tables: lazy(|| self.tables()),
            notes: lazy(|| vec![Block::Note(self.method())]),
            charts: lazy(|| ChanceKind::ALL.map(|kind| self.chart(kind)).into()),
            rows: lazy(|| self.data(Rolled::chances).into()),
            fields: lazy(|| json!({ "rolls": Vec::from_iter(self.each.iter().map(Rolled::json)) })),
            layout: PageLayout::WithoutRulings,
            ..Report::default()
        }
    }
}
