//! `table.csv`: a row for each scenario, pivoted by polars from a row for each of its figures.

use super::frame::{Column, Columns, Frame};
use super::run::Played;
use crate::engine::{Numbered, Term};
use crate::error::Error;
use crate::keys::spelling::slug;
use crate::scenario::Measure;
use crate::words::own_name;
use polars_core::prelude::*;

/// Each figure with its column. Terms come before the figures that were played for.
fn figures(Played { results, .. }: &Played) -> impl Iterator<Item = ((bool, String), Option<f64>)> {
    let terms = results.sheet.terms.iter().map(|term| {
        let name = slug(term.name).replace('-', "_");
        let is_usual = ["dc", "price", "time", "goal"].contains(&name.as_str());
        ((false, if is_usual { name } else { format!("fact.{name}") }), Some(term.figure))
    });
    let played = Measure::summarised(&results.sheet).into_iter();
    terms.chain(
        played.map(|measure| ((true, measure.to_string()), results.measure(measure).value())),
    )
}

fn pivot(all: &[Played]) -> PolarsResult<Vec<(String, Column)>> {
    let (mut names, mut rows, mut columns, mut values) =
        (Numbered::default(), Vec::new(), Vec::new(), Vec::new());
    for (row, played) in (0u32..).zip(all) {
        for (name, value) in figures(played) {
            rows.push(row);
            columns.push(names.number(&name).0);
            values.push(value);
        }
    }
    let (columns, values) =
        (UInt32Chunked::from_vec("column".into(), columns), Float64Chunked::from_iter(values));
    let rows = Series::new("row".into(), rows);
    let mut order = Vec::from_iter((0u32..).zip(names.items));
    order.sort_by_key(|(_, (is_played, _))| *is_played);
    let wide = |(column, (_, name)): (u32, (bool, String))| {
        let own = values.set(&columns.not_equal(column), None)?.into_series();
        let masked = DataFrame::new(
            own.len(),
            vec![rows.clone().into(), own.with_name("value".into()).into()],
        )?;
        #[expect(
            deprecated,
            reason = "its successor is in the lazy engine, which takes minutes to build"
        )]
        let cells = masked.group_by_stable(["row"])?.select(["value"]).max()?;
        Ok((
            name,
            Column::Figure(
                cells
                    .column("value_max")?
                    .f64()?
                    .iter()
                    .map(|cell| cell.unwrap_or(f64::NAN))
                    .collect(),
            ),
        ))
    };
    order.into_iter().map(wide).collect()
}

pub(crate) fn frame(all: &[Played]) -> Result<Frame, Error> {
    let price = |played: &Played| {
        played.results.sheet.terms.iter().find(|term| term.name == Term::PRICE).copied()
    };
    let mut frame = Columns::of(all)
        .text("scenario", |played| &played.results.name)
        .text("ritual", |played| {
            played.scenario.draft.listed().map_or(&played.results.name, |listed| &listed.ritual)
        })
        .maybe_text("caster", |played| Some(&played.scenario.draft.listed()?.caster))
        .text("system", |played| played.results.sheet.system)
        .maybe_text("price_unit", |played| Some(price(played)?.unit.name()))
        .maybe_text("cost_unit", |played| {
            Some(played.results.sheet.metric(crate::Metric::COST)?.unit().name())
        })
        .flag("is_exact", |played| played.results.solved().is_some())
        .frame();
    // The metrics come last, so it is they that give way to a column of the same name.
    for (place, (name, column)) in (4..).zip(pivot(all).map_err(Error::new)?) {
        let is_taken = frame.names().any(|taken| taken == name);
        frame.columns.insert(place, (if is_taken { own_name(&name) } else { name }, column));
    }
    Ok(frame)
}
