//! One figure for each of some named things: bars, or dots on a log scale.

use super::font::{LABEL, STRONG, TICK};
use super::palette::{Colour, GRID, INK};
use super::panel::{Grid, Layer, Panel};
use super::scale::Scale;
use super::scene::{Anchor, LINE, MARGIN, Scene, WIDTH};
use super::{Caption, Chart};
use crate::analysis::Estimate;
use crate::engine::Unit;
use crate::report::figures;

/// More would make a picture too tall to paint; the chart's CSV has them all.
const MOST_BARS: usize = 200;

pub(in crate::report) struct Bar {
    pub(in crate::report) label: String,
    /// The figure, or why there is none.
    pub(in crate::report) figure: Result<Estimate, &'static str>,
    pub(in crate::report) colour: Colour,
}

/// A column of labels, wrapped to leave room for the picture: its right edge, and each label's lines.
pub(super) fn label_column<'a>(
    labels: impl Iterator<Item = &'a String>,
    most: f64,
) -> (f64, Vec<Vec<String>>) {
    let wrapped: Vec<_> = labels.map(|label| LABEL.wrap(label, most, 3)).collect();
    (MARGIN + LABEL.widest(wrapped.iter().flatten()), wrapped)
}

pub(super) fn row_height(lines: &[String]) -> f64 {
    LINE * lines.len().max(1) as f64 + 8.0
}

pub(in crate::report) fn chart(caption: Caption, all: &[Bar], unit: Unit) -> Chart {
    let bars = &all[..all.len().min(MOST_BARS)];
    let value = |bar: &Bar| bar.figure.ok()?.value();
    let scale = Scale::covering(bars.iter().filter_map(value).filter(|&value| value > 0.0), unit);
    let said: Vec<String> = bars
        .iter()
        .map(|bar| bar.figure.map_or_else(String::from, |figure| figures::briefly(&figure, unit)))
        .collect();
    let (edge, labels) = label_column(bars.iter().map(|bar| &bar.label), 0.42 * WIDTH);
    let left = edge + 10.0;

    // The longest that the axis can be with every figure still fitting after its bar.
    let share = |bar: &Bar| {
        bar.figure
            .ok()
            .and_then(|figure| Some(scale.share(figure.value()? + figure.margin())))
            .unwrap_or(0.0)
    };
    let room = |(bar, said): (&Bar, &String)| {
        (WIDTH - MARGIN - left - 9.0 - STRONG.width(said)) / share(bar).max(1e-9)
    };
    let length = bars
        .iter()
        .zip(&said)
        .map(room)
        .fold(WIDTH - 2.0 * MARGIN - left, |length, room| length.min(room.max(60.0)));

    let (mut scene, height) =
        (Scene::new(WIDTH), labels.iter().map(|lines| row_height(lines)).sum());
    let (start, least) = (scale.at(0.0), scale.at(1.5 / length));
    let mut panel = match scale.is_log {
        true => Panel {
            grid: Grid::Upright,
            ..Panel::of_rows((left, 0.0), (length, height), scale.clone())
        },
        false => Panel::of_rows((left, 0.0), (length, height), scale.clone().without_ticks()),
    };
    panel.layers.push(Layer::Line(vec![(start, 0.0), (start, height)], GRID, 1.0));
    for ((bar, said), lines) in bars.iter().zip(said).zip(labels) {
        let middle = scene.height + row_height(&lines) / 2.0;
        scene.height += row_height(&lines);
        scene.lines((edge, middle), lines, LABEL, Anchor::End);
        let Some((value, margin)) = bar.figure.ok().and_then(|figure| {
            Some((figure.value().filter(|&value| value > 0.0)?, figure.margin()))
        }) else {
            scene.lines(
                (left + 6.0, middle),
                TICK.wrap(&said, WIDTH - MARGIN - left - 6.0, 1),
                TICK,
                Anchor::Start,
            );
            continue;
        };
        if scale.is_log {
            panel.layers.extend([
                Layer::Line(vec![(start, middle), (value, middle)], GRID, 1.0),
                Layer::Dots(vec![(value, middle)], bar.colour, 5.0),
            ]);
        } else {
            panel.layers.push(Layer::Bars(vec![(
                [(start, middle - 8.0), (value.max(least), middle + 8.0)],
                bar.colour,
            )]));
        }
        if margin > 0.0 {
            panel.layers.push(Layer::Line(
                vec![(value - margin, middle), (value + margin, middle)],
                INK,
                1.0,
            ));
        }
        let (end, _) = panel.place((value + margin, middle));
        scene.lines(
            (end + 8.0, middle),
            STRONG.wrap(&said, WIDTH - MARGIN - end - 8.0, 1),
            STRONG,
            Anchor::Start,
        );
    }
    scene.panel(panel);
    if scale.is_log {
        scene.name_axis("log scale");
    }
    if bars.iter().flat_map(|bar| bar.figure).any(|figure| figure.margin() > 0.0) {
        scene.paragraph("The thin lines are 95% confidence intervals.", TICK);
    }
    if all.len() > bars.len() {
        scene.paragraph(
            &format!("The first {} of {}; the chart's CSV has them all.", bars.len(), all.len()),
            TICK,
        );
    }
    caption.above(scene)
}
