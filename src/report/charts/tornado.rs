//! Changes to either side of a base figure, the largest on top.

use super::bars::{label_column, row_height};
use super::font::{LABEL, STRONG, TICK};
use super::palette::{Colour, INK, MUTED, shade};
use super::panel::{Layer, Panel};
use super::scale::Scale;
use super::scene::{Anchor, LINE, MARGIN, Scene};
use super::{Caption, Chart};

const WIDTH: f64 = 620.0;
const TOP: f64 = 20.0;

pub(in crate::report) struct Row {
    pub(in crate::report) label: String,
    pub(in crate::report) bars: Vec<Bar>,
}

pub(in crate::report) struct Bar {
    /// Infinite if the figure comes to be, or ceases to.
    pub(in crate::report) change: f64,
    pub(in crate::report) text: String,
}

fn said(bar: &Bar) -> String {
    TICK.wrap(&bar.text, 0.25 * WIDTH, 1).concat()
}

/// What charts that stand side by side share, so that their bars can be compared.
struct Layout {
    edge: f64,
    /// The largest finite change.
    largest: f64,
    /// Pixels for each unit.
    scale: f64,
    centre: f64,
}

impl Layout {
    fn new<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> Self {
        let (edge, _) = label_column(rows.clone().map(|row| &row.label), 0.34 * WIDTH);
        let bars = rows.flat_map(|row| &row.bars);
        let largest = bars
            .clone()
            .map(|bar| bar.change.abs())
            .filter(|size| size.is_finite())
            .reduce(f64::max)
            .unwrap_or(1.0);
        // How far the bars and their texts reach on one side.
        let reach = |side: f64, scale: f64| {
            let on_that_side = bars.clone().filter(|bar| bar.change * side > 0.0);
            on_that_side
                .map(|bar| bar.change.abs().min(largest) * scale + 8.0 + TICK.width(&said(bar)))
                .fold(0.0, f64::max)
        };
        let room = WIDTH - MARGIN - edge - 14.0;
        let scales = (2..=50).rev().map(|fiftieths| room * f64::from(fiftieths) / 50.0 / largest);
        let scale = scales
            .into_iter()
            .find(|&scale| reach(-1.0, scale) + reach(1.0, scale) <= room)
            .unwrap_or(room / 50.0 / largest);
        Self { edge, largest, scale, centre: edge + 14.0 + reach(-1.0, scale) }
    }

    fn scene(&self, rows: &[Row], base: &str, colour: Colour) -> Scene {
        let &Self { edge, largest, scale, centre } = self;
        let (mut scene, half) = (Scene::new(WIDTH), STRONG.width(base) / 2.0);
        scene.text(
            (centre.min(WIDTH - MARGIN - half).max(MARGIN + half), 8.0),
            base,
            STRONG,
            Anchor::Middle,
        );
        let (_, labels) = label_column(rows.iter().map(|row| &row.label), 0.34 * WIDTH);
        let (mut bars, mut down) = (Vec::new(), 0.0);
        for (row, lines) in rows.iter().zip(labels) {
            // Two moves that push the same way get a line each.
            let is_stacked =
                matches!(&row.bars[..], [first, second] if first.change * second.change > 0.0);
            let height = row_height(&lines).max(if is_stacked { 2.0 * LINE + 10.0 } else { 0.0 });
            let middle = down + height / 2.0;
            down += height;
            scene.lines((edge, TOP + middle), lines, LABEL, Anchor::End);
            for (number, bar) in (0..).zip(&row.bars) {
                let y = if is_stacked {
                    middle + (LINE + 1.0) * (f64::from(number) - 0.5)
                } else {
                    middle
                };
                let end = bar.change.abs().min(largest).max(1.0 / scale).copysign(bar.change);
                let (fill, anchor) = if end > 0.0 {
                    (colour, Anchor::Start)
                } else {
                    (shade(colour, 0.35), Anchor::End)
                };
                bars.push((
                    [(0.0, y - 8.0), (end, y + 8.0)],
                    if bar.change.is_finite() { fill } else { MUTED },
                ));
                scene.text(
                    (centre + end * scale + 6f64.copysign(end), TOP + y),
                    said(bar),
                    TICK,
                    anchor,
                );
            }
        }
        let across = Scale::bare((edge - centre) / scale, (WIDTH - MARGIN - centre) / scale);
        let layers = vec![Layer::Bars(bars), Layer::Line(vec![(0.0, 0.0), (0.0, down)], INK, 1.0)];
        scene.panel(Panel {
            layers,
            ..Panel::of_rows((edge, TOP), (WIDTH - MARGIN - edge, down), across)
        });
        scene
    }
}

/// A chart for each group of rows, all on one scale.
pub(in crate::report) fn charts(
    groups: Vec<(Caption, Vec<Row>)>,
    base: &str,
    colour: Colour,
) -> Vec<Chart> {
    let (layout, has_siblings) =
        (Layout::new(groups.iter().flat_map(|(_, rows)| rows)), groups.len() > 1);
    let chart = |(caption, rows): (Caption, Vec<Row>)| {
        let mut scene = layout.scene(&rows, base, colour);
        let is_off_the_scale =
            rows.iter().flat_map(|row| &row.bars).any(|bar| bar.change.is_infinite());
        let notes = [
            (has_siblings, "All its lever charts are on one scale."),
            (is_off_the_scale, "A grey bar is off the scale."),
        ];
        scene.height += 4.0;
        scene.paragraph(
            &Vec::from_iter(notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note))
                .join(" "),
            TICK,
        );
        caption.above(scene)
    };
    groups.into_iter().map(chart).collect()
}
