//! `roll`: the distribution of each expression, side by side.

use super::{credits, method, reproduction};
use crate::analysis::Estimate;
use crate::analysis::frame::{Columns, Frame, Rows};
use crate::analysis::roll::{Chances, Rolled, Rolls};
use crate::engine::Unit;
use crate::error::Error;
use crate::report::charts::plot::{Plot, Series};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::{Block, Link, Page, TextTable};
use crate::report::figures::{self, percent};
use crate::report::formats::json::{self, Json};
use crate::report::{Invocation, Report};
use crate::scenario::{Measure, Scenario, Statistic};
use crate::words::{abridged, count, list, number, trimmed};
use serde_json::json;

const NO_UNIT: Unit = Unit::Of("");
/// A table or a chart leaves out the ends of an endless or a long roll that have less than this chance.
const LEAST_SHOWN: f64 = 0.000_05;
/// A table has at most so many values, and a curve at most so many points.
const MOST_VALUES: usize = 100;
const MOST_POINTS: usize = 500;

/// One way to read a roll's chances.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Exactly,
    AtLeast,
    AtMost,
}

impl Reading {
    const ALL: [Self; 3] = [Self::Exactly, Self::AtLeast, Self::AtMost];

    fn name(self) -> &'static str {
        ["exactly", "at least", "at most"][self as usize]
    }

    fn of(self, chances: &Chances) -> f64 {
        [chances.exactly, chances.at_least, chances.at_most][self as usize]
    }
}

impl Rolled {
    fn figure(&self, statistic: Statistic) -> Estimate {
        self.results.measure(Measure::Total(self.total, statistic))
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
        match self.results.only_trials() {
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

    fn table(&self) -> Vec<Block> {
        let (shown, all) = (self.shown(), self.distribution.points.len());
        let rows = Vec::from_iter(shown.iter().step_by(shown.len().div_ceil(MOST_VALUES).max(1)));
        let left_out = (rows.len() < all).then(|| {
            Block::Note(format!(
                "The table shows {} of {}. The CSV has them all.",
                rows.len(),
                count(all as f64, "values found")
            ))
        });
        let row = |it: &Chances| {
            [number(it.value)]
                .into_iter()
                .chain(Reading::ALL.map(|reading| self.chance(reading.of(it))))
                .collect()
        };
        let table = TextTable::new(&[], &["Value", "Exactly", "At least", "At most"])
            .block(rows.into_iter().map(row));
        let read = self
            .expression
            .in_words()
            .map(|words| Block::Text(format!("This is read as {words}.")));
        [Block::Heading(self.name())]
            .into_iter()
            .chain(read)
            .chain([table])
            .chain(left_out)
            .collect()
    }
}

impl Rolls {
    fn frame(&self, of: impl Fn(&Rolled) -> Vec<Chances>) -> Frame {
        let rows = Vec::from_iter(
            self.each.iter().flat_map(|rolled| of(rolled).into_iter().map(move |it| (rolled, it))),
        );
        Columns::of(&rows)
            .text("expression", |(rolled, _)| &rolled.expression.typed)
            .figure("value", |(_, it)| it.value)
            .figure("probability", |(_, it)| it.exactly)
            .figure("at_least", |(_, it)| it.at_least)
            .frame()
    }

    fn method(&self) -> String {
        method(self.each.iter().map(|rolled| rolled.results.measure(Measure::Success)))
    }

    fn chart(&self, reading: Reading) -> Chart {
        let series = |(place, rolled): (usize, &Rolled)| {
            let (shown, name) = (
                rolled.shown(),
                if self.each.len() > 1 { abridged(&rolled.name(), 30) } else { String::new() },
            );
            let points = shown.iter().step_by(shown.len().div_ceil(MOST_POINTS).max(1));
            Series::curve(
                &name,
                palette::of_series(place),
                points.map(|it| (it.value, Some(reading.of(it)))),
            )
        };
        let plot = Plot {
            across: ("Value".into(), Some(NO_UNIT)),
            up: (format!("Chance of {} that", reading.name()), Some(Unit::Chance)),
            series: self.each.iter().enumerate().map(series).collect(),
            ..Plot::default()
        };
        let names = list(self.each.iter().map(|rolled| abridged(&rolled.name(), 30)), "and");
        let title = match reading {
            Reading::Exactly if self.each.len() <= 2 => {
                self.sentence().trim_end_matches('.').into()
            }
            _ => format!("The chance of {} each value", reading.name()),
        };
        let (name, subtitle) = (
            format!("roll--{}", reading.name().replace(' ', "-")),
            format!("{names}. {}", self.method()),
        );
        plot.chart(Caption { name, title, subtitle, data: self.frame(Rolled::shown) })
    }
}

impl Report for Rolls {
    fn scenarios(&self) -> Vec<&Scenario> {
        self.within.iter().collect()
    }

    fn sentence(&self) -> String {
        list(self.each.iter().map(Rolled::finding), "and") + "."
    }

    fn brief(&self) -> Vec<Block> {
        let statistics =
            [Statistic::Mean, Statistic::Sd, Statistic::Min, Statistic::Median, Statistic::Max];
        let row = |rolled: &Rolled| {
            [rolled.name()].into_iter().chain(statistics.map(|it| rolled.said(it))).collect()
        };
        let ends = if self.each.iter().all(|it| it.results.only_trials().is_none()) {
            ["Least", "Most"]
        } else {
            ["Least seen", "Most seen"]
        };
        let heads = ["Mean", "Standard deviation", ends[0], "Median", ends[1]];
        let mut blocks = vec![
            Block::Lead(self.sentence()),
            TextTable::new(&["Roll"], &heads).block(self.each.iter().map(row)),
        ];
        blocks.extend(self.each.iter().flat_map(Rolled::table));
        blocks.push(Block::Note(self.method()));
        blocks
    }

    fn rows(&self) -> Rows<'_> {
        self.frame(Rolled::chances).into()
    }

    fn json(&self) -> Json<'_> {
        let roll = |rolled: &Rolled| {
            let [mean, sd, min, max] =
                [Statistic::Mean, Statistic::Sd, Statistic::Min, Statistic::Max]
                    .map(|it| json::figure(rolled.figure(it).value()));
            let (expression, trials) = (&rolled.expression, rolled.results.only_trials());
            json!({ "expression": expression.typed, "read_as": expression.in_words(), "trials": trials, "mean": mean, "sd": sd, "min": min, "max": max })
        };
        Json::with_rows(
            json!({ "answer": self.sentence(), "rolls": Vec::from_iter(self.each.iter().map(roll)) }),
            self.rows(),
        )
    }

    fn page(&self, invocation: &Invocation) -> Result<Page, Error> {
        let mut blocks = self.brief();
        blocks.insert(1, Block::Charts(Reading::ALL.map(|reading| self.chart(reading)).into()));
        blocks.push(Block::Links(vec![Link {
            text: "Every figure, as CSV".into(),
            file: "roll.csv".into(),
        }]));
        blocks.extend([reproduction(invocation, self.within.iter()), credits(self.within.iter())]);
        Ok(Page { title: "What the dice come to".into(), blocks })
    }
}
