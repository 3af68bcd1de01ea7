//! Describes the answer of `diff`, which reads as patch notes.

use super::book::{cut_short, who};
use super::notes::{self, method, rates_for};
use super::phrases::only_if;
use crate::analysis::diff::Diff;
use crate::analysis::patch_notes::{FigureMove, PatchColumn, PatchLine};
use crate::engine::{Numbered, Unit};
use crate::report::answer::{Findings, PageLayout, Report, lazy};
use crate::report::charts::lines::{LineChart, MOST_LINES, NamedLine};
use crate::report::charts::{Caption, Chart};
use crate::report::data::DataTable;
use crate::report::document::Block;
use crate::report::figures;
use crate::report::table::Table;
use crate::scenario::Across;
use crate::words::{capitalised, count};
use serde_json::json;

/// Gives a move in points if it is of a chance, and else in per cent of what it was.
fn charted(figure: &FigureMove) -> Option<f64> {
    let (before, after) = figure.values()?;
    match figure.measure.unit() {
        _ if !figure.has_moved => Some(0.0),
        Unit::Chance => Some(100.0 * (after - before)),
        _ => Some(100.0 * (after - before) / before.abs()).filter(|it| it.is_finite()),
    }
}

fn data<'a>(moves: impl Iterator<Item = (&'a PatchLine, &'a FigureMove)>) -> DataTable {
    Table::of(moves)
        .names(|(line, _)| &line.names)
        .text("metric", |(_, figure)| &figure.measure)
        .number("before", |(_, figure)| figure.before?.value())
        .number("after", |(_, figure)| figure.after?.value())
        .number("change", |(_, figure)| figure.values().map(|(before, after)| after - before))
        .text("unit", |(_, figure)| figure.measure.unit().name())
        .number("margin", |(_, figure)| {
            Some(figure.after?.minus(&figure.before?)?.margin).filter(|&it| it > 0.0)
        })
        .optional_text("note", |(line, _)| Some(&line.remark).filter(|it| !it.is_empty()))
        .data()
}

/// Gives the first of the largest moves of some lines.
fn largest<'a>(
    moves: impl Iterator<Item = (&'a PatchLine, &'a FigureMove)>,
) -> Option<(&'a PatchLine, &'a FigureMove)> {
    moves
        .filter(|it| it.1.has_moved)
        .reduce(|one, other| if other.1.size() as f32 > one.1.size() as f32 { other } else { one })
}

fn told((line, figure): (&PatchLine, &FigureMove)) -> String {
    let [before, after] = [figure.before, figure.after]
        .map(|it| it.map(|it| figures::in_a_sentence(&it, figure.measure.unit())));
    match before.zip(after) {
        Some((before, after)) => format!(
            "{} goes from {before} to {after} for {}",
            figure.measure.in_words(),
            who(&line.names)
        ),
        None if line.remark.is_empty() => {
            format!("{} comes or goes for {}", figure.measure.in_words(), who(&line.names))
        }
        None => format!("{} is {}", who(&line.names), line.remark),
    }
}

impl Diff {
    fn sentence(&self) -> String {
        let (notes, moved) = (&self.notes, self.notes.moved.len());
        let all = count((moved + notes.unmoved) as f64, "rituals");
        let first = notes.moved.first().into_iter().flatten();
        match largest(first.filter_map(|line| Some((line, line.largest(&notes.columns)?)))) {
            Some(largest) if moved + notes.unmoved == 1 => {
                format!("The largest move: {}.", told(largest))
            }
            Some(largest) => {
                format!("Of {all}, {moved} moved. The largest move: {}.", told(largest))
            }
            None => format!(
                "No figure of {all} moved{}.",
                only_if(notes.sampled.is_some(), " by more than the noise")
            ),
        }
    }

    fn notes(&self) -> Vec<Block> {
        let mut note = method(self.notes.sampled.into_iter());
        note += &only_if(self.notes.sampled.is_some(), " A move within the noise is not counted.");
        note += &only_if(
            self.notes.moved.len() > 1,
            " The largest move comes first: 5 points in a chance rank with a factor of 1.25 in any other figure.",
        );
        let sheets = self.scenarios.iter().map(|scenario| &*scenario.ritual.sheet);
        let cut_short = cut_short(self.notes.lines().count(), "diff.csv");
        [Block::Note(note)].into_iter().chain(cut_short).chain(notes::of_sheets(sheets)).collect()
    }

    fn chart(&self, column: &PatchColumn) -> Option<Chart> {
        let moves = self.notes.lines().filter_map(|line| Some((line, line.under(column)?)));
        let (mut casters, first) = (Numbered::default(), largest(moves.clone())?);
        self.notes.lines().for_each(|line| _ = casters.number(&line.names.caster.as_str()));
        let series = |(place, caster): (usize, &&str)| {
            let of_a_ritual = |lines: &Vec<PatchLine>| {
                charted(lines.iter().find(|it| it.names.caster == *caster)?.under(column)?)
            };
            NamedLine::new(
                place,
                if caster.is_empty() { "As listed" } else { caster }.into(),
                self.notes.moved.iter().map(of_a_ritual),
            )
        };
        let (unit, heading) = (first.1.measure.unit(), self.notes.heading(column));
        let caption = Caption {
            name: format!("diff-{}", crate::keys::spelling::slug(&heading)),
            title: capitalised(&told(first)),
            subtitle: "Each ritual that moved in any figure, the largest move first.".to_string()
                + &rates_for(unit, &self.scenarios),
            data: data(moves),
        };
        let lines = LineChart {
            across: Across::names(
                self.notes.moved.iter().map(|lines| lines[0].names.ritual.clone()),
            ),
            up: (
                format!(
                    "{heading}: the change, in {}",
                    if unit == Unit::Chance { "points" } else { "per cent" }
                ),
                None,
            ),
            lines: casters.items.iter().enumerate().map(series).collect(),
            gap_means: "there is no figure before or after, or it was 0".into(),
        };
        (casters.items.len() <= MOST_LINES).then(|| lines.in_many_rows(caption))
    }
}

impl Findings for Diff {
    fn report(&self) -> Report<'_> {
        let keys = self.notes.keys.iter().map(
            |it| json!({ "key": it.change.key, "before": it.change.old, "after": it.change.new }),
        );
        Report {
            title: "Patch notes".into(),
            scenarios: self.scenarios.iter().collect(),
            sentence: lazy(|| self.sentence()),
            tables: lazy(|| self.notes.blocks()),
            notes: lazy(|| self.notes()),
            charts: lazy(|| {
                self.notes.moved_columns().filter_map(|column| self.chart(column)).collect()
            }),
            rows: lazy(|| {
                data(
                    self.notes
                        .lines()
                        .flat_map(|line| line.moves().map(move |figure| (line, figure))),
                )
                .into()
            }),
            fields: lazy(
                move || json!({ "keys": Vec::from_iter(keys.clone()), "moved": self.notes.moved.len(), "unmoved": self.notes.unmoved }),
            ),
            layout: PageLayout::TablesBeforeCharts,
            ..Report::default()
        }
    }
}
