//! Describes a book's table with the columns and the order that its designer chose.

use super::MOST_ROWS;
use super::notes::rates_for;
use crate::analysis::Estimate;
use crate::analysis::book_table::{BookColumn, BookTable, mean};
use crate::analysis::roster::Roster;
use crate::analysis::run::PlayedScenario;
use crate::report::charts::lines::{LineChart, MOST_LINES, NamedLine};
use crate::report::charts::{Caption, Chart};
use crate::report::figures::{self, heading};
use crate::report::table::Table;
use crate::scenario::{Across, Measure};
use crate::words::{abridged, capitalised};

/// A line has a place for each caster, or else is of one.
pub(super) type Line<'a> = &'a [Option<&'a PlayedScenario>];

impl BookColumn {
    pub(super) fn name(&self) -> String {
        match self {
            Self::Name => "name".into(),
            Self::Caster => "caster".into(),
            Self::System => "system".into(),
            Self::Key(key) => key.to_string(),
            Self::Figure(measure) => measure.to_string(),
            Self::Own(heading) => heading.clone(),
        }
    }

    fn heading(&self) -> String {
        match self {
            Self::Name => "Ritual".into(),
            Self::Caster | Self::System | Self::Own(_) => capitalised(&self.name()),
            Self::Key(key) => capitalised(&key.in_words()),
            Self::Figure(measure) => heading(measure),
        }
    }

    fn cell(&self, played: &PlayedScenario) -> String {
        let Self::Figure(measure) = self else { return played.text(self).unwrap_or_default() };
        let figure =
            played.same_figure(measure).filter(|(_, it)| !it.is_undefined && !it.has_no_such_rule);
        figure.map(|(own, figure)| figures::in_a_sentence(&figure, own.unit())).unwrap_or_default()
    }
}

impl Roster<'_> {
    /// Adds a column to a table, or one for each caster if they differ in it.
    pub(super) fn add_column<'t, R: Copy + 't>(
        &self,
        table: Table<'t, R>,
        column: &BookColumn,
        lines: &[Line<'t>],
        line: impl Fn(R) -> Line<'t> + Copy + 't,
    ) -> Table<'t, R> {
        let cells =
            |line: Line| Vec::from_iter(line.iter().flatten().map(|played| column.cell(played)));
        let differs =
            lines.iter().any(|line| cells(line).windows(2).any(|pair| pair[0] != pair[1]));
        let casters =
            if differs { (0..self.casters.len()).map(Some).collect() } else { vec![None] };
        table.each(casters, |table, caster| {
            let played = move |row| {
                caster
                    .map_or_else(|| line(row).iter().flatten().next().copied(), |at| line(row)[at])
            };
            let [name, heading] =
                [(column.name(), " "), (column.heading(), ": ")].map(|(text, gap)| {
                    caster.map_or(text.clone(), |at| format!("{text}{gap}{}", self.caster(at)))
                });
            let (shown, named) = (column.clone(), column.clone());
            match named {
                BookColumn::Figure(measure) => table
                    .metric(name, move |row| played(row)?.same_figure(&measure)?.1.value())
                    .show_figure(heading, move |row| played(row).map(|it| shown.cell(it))),
                _ => table
                    .optional_text(&name, move |row| played(row)?.text(&named))
                    .show_text(heading, move |row| {
                        played(row).map(|it| shown.cell(it)).unwrap_or_default()
                    }),
            }
        })
    }

    /// Gives the lines of the chosen table. `each` has every scenario in its order.
    pub(super) fn lines<'t>(&'t self, chosen: &BookTable, each: Line<'t>) -> Vec<Line<'t>> {
        match chosen.has_a_line_for_each_caster() {
            true => each.chunks(1).collect(),
            false => self.rituals.iter().map(|row| &row.played[..]).collect(),
        }
    }

    pub(super) fn chosen_table<'t>(
        &self,
        chosen: &BookTable,
        lines: &[Line<'t>],
        is_whole: bool,
    ) -> Table<'t, Line<'t>> {
        let table =
            Table::of(lines.iter().copied().take(if is_whole { usize::MAX } else { MOST_ROWS }));
        table
            .each(&chosen.columns, |table, column| {
                self.add_column(table, column, lines, |line| line)
            })
            .grid()
    }

    /// Gives the figure that the table is sorted by, or else its first that is not a fact.
    fn chosen_figure(chosen: &BookTable) -> Option<&Measure> {
        let figures =
            chosen.sorted_by.iter().chain(&chosen.columns).filter_map(|column| match column {
                BookColumn::Figure(measure) => Some(measure),
                _ => None,
            });
        let is_sorted_by_one = matches!(chosen.sorted_by, Some(BookColumn::Figure(_)));
        figures
            .clone()
            .find(|it| is_sorted_by_one || !matches!(it, Measure::Fact(_)))
            .or(figures.clone().next())
    }

    /// Names the rituals that are highest and lowest on the chosen figure, if all count it alike.
    pub(super) fn ranking(&self, chosen: &BookTable) -> Option<String> {
        let measure = Self::chosen_figure(chosen)?;
        let mut all = self.all().filter_map(|played| played.same_figure(measure));
        all.all(|(own, it)| own.unit() == measure.unit() || it.value().is_none()).then_some(())?;
        let column = BookColumn::Figure(measure.clone());
        let means = self.rituals.iter().filter_map(|row| {
            Some((
                row.name,
                Estimate::exactly(mean(row.played.iter().flatten().copied(), &column)?),
            ))
        });
        let is_sampled =
            self.all().any(|it| it.same_figure(measure).is_some_and(|(_, it)| it.margin() > 0.0));
        let [least, most] = Estimate::extremes(means)?.map(|(name, figure)| {
            let about = if is_sampled { "about " } else { "" };
            (abridged(name, 60), format!("{about}{}", figures::in_a_range(&figure, measure.unit())))
        });
        let mean = if self.casters.len() > 1 { ", as a mean over the casters," } else { "" };
        Some(match least.1 == most.1 {
            true => format!("{}{mean} is {} throughout", heading(measure), most.1),
            false => format!(
                "{}{mean} runs from {} ({}) to {} ({})",
                heading(measure),
                least.1,
                least.0,
                most.1,
                most.0
            ),
        })
    }

    /// Draws the chosen figure, with the rituals in the table's order.
    pub(super) fn chosen_chart(&self, chosen: &BookTable) -> Option<Chart> {
        let (measure, title) = (Self::chosen_figure(chosen)?, self.ranking(chosen)?);
        let figure = |played: &PlayedScenario| Some(played.same_figure(measure)?.1);
        let line = |place: usize| {
            NamedLine::new(
                place,
                self.caster(place),
                self.rituals.iter().map(|row| figure(row.played[place]?)?.value()),
            )
        };
        let caption = Caption {
            name: measure.to_string().replace(['_', '.'], "-"),
            title,
            subtitle: "The rituals are in the order of the table.".to_string()
                + &rates_for(measure.unit(), self.all().map(|it| &it.scenario)),
            data: Table::of(self.all())
                .text("scenario", |it| &it.results.name)
                .estimate(measure, figure)
                .data(),
        };
        let lines = LineChart {
            across: Across::names(self.rituals.iter().map(|row| row.name.to_string())),
            up: (heading(measure), Some(measure.unit().into())),
            lines: (0..self.casters.len()).map(line).collect(),
            gap_means: "there is no such figure".into(),
        };
        (self.casters.len() <= MOST_LINES).then(|| lines.in_many_rows(caption))
    }
}
