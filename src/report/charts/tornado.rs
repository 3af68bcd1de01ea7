//! Draws a tornado chart: changes to either side of a base figure, the largest on top.

use super::font::{STRONG, TICK};
use super::palette::{Colour, INK, MUTED, shade};
use super::panel::{Panel, PanelLayer};
use super::rows::RowLayout;
use super::scale::Scale;
use super::scene::{Anchor, LINE, MARGIN, Room, Scene};
use super::{Caption, Chart};
use std::sync::Arc;

const WIDTH: f64 = 620.0;
const TOP: f64 = 20.0;

pub(in crate::report) struct TornadoRow {
    pub(in crate::report) label: String,
    pub(in crate::report) bars: Vec<TornadoBar>,
}

pub(in crate::report) struct TornadoBar {
    /// The change is infinite if the figure comes to be, or ceases to.
    pub(in crate::report) change: f64,
    pub(in crate::report) text: String,
}

impl TornadoRow {
    /// Two moves that push the same way get a line each.
    fn is_stacked(&self) -> bool {
        matches!(&self.bars[..], [first, second] if first.change * second.change > 0.0)
    }
}

fn said(bar: &TornadoBar, width: f64) -> String {
    TICK.wrap(&bar.text, 0.25 * width, 1).concat()
}

fn fitted(rows: &[TornadoRow], width: f64, stretch: f64) -> RowLayout {
    let heights = rows
        .iter()
        .map(|row| (row.label.as_str(), if row.is_stacked() { 2.0 * LINE + 2.0 } else { 0.0 }));
    RowLayout::new(heights, None, 0.34 * width, stretch)
}

/// Charts that stand side by side share this, so that their bars can be compared.
struct SharedScale {
    width: f64,
    edge: f64,
    /// This is the largest finite change.
    largest: f64,
    /// One unit takes so many pixels.
    scale: f64,
    centre: f64,
}

impl SharedScale {
    fn new(groups: &[Vec<TornadoRow>], width: f64) -> Self {
        let edge = groups.iter().map(|rows| fitted(rows, width, 0.0).edge).fold(0.0, f64::max);
        let bars = groups.iter().flatten().flat_map(|row| &row.bars);
        let largest = bars
            .clone()
            .map(|bar| bar.change.abs())
            .filter(|size| size.is_finite())
            .reduce(f64::max)
            .unwrap_or(1.0);
        // The bars and their texts reach so far on one side.
        let reach = |side: f64, scale: f64| {
            let on_that_side = bars.clone().filter(|bar| bar.change * side > 0.0);
            on_that_side
                .map(|bar| {
                    bar.change.abs().min(largest) * scale + 8.0 + TICK.width(&said(bar, width))
                })
                .fold(0.0, f64::max)
        };
        let room = width - MARGIN - edge - 14.0;
        let scales = (2..=50).rev().map(|fiftieths| room * f64::from(fiftieths) / 50.0 / largest);
        let scale = scales
            .into_iter()
            .find(|&scale| reach(-1.0, scale) + reach(1.0, scale) <= room)
            .unwrap_or(room / 50.0 / largest);
        Self { width, edge, largest, scale, centre: edge + 14.0 + reach(-1.0, scale) }
    }

    fn scene(
        &self,
        rows: &[TornadoRow],
        fitted: &mut RowLayout,
        base: &str,
        colour: Colour,
    ) -> Scene {
        let &Self { width, edge, largest, scale, centre } = self;
        let (mut scene, half) = (Scene::new(width), STRONG.width(base) / 2.0);
        scene.text(
            (centre.min(width - MARGIN - half).max(MARGIN + half), 8.0),
            base,
            STRONG,
            Anchor::Middle,
        );
        let (mut bars, down) = (Vec::new(), fitted.height);
        fitted.edge = edge;
        fitted.label(&mut scene, TOP);
        for (row, &middle) in rows.iter().zip(&fitted.middles) {
            for (number, bar) in (0..).zip(&row.bars) {
                let y = if row.is_stacked() {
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
                    said(bar, width),
                    TICK,
                    anchor,
                );
            }
        }
        let across = Scale::bare((edge - centre) / scale, (width - MARGIN - centre) / scale);
        let layers =
            vec![PanelLayer::Bars(bars), PanelLayer::Line(vec![(0.0, 0.0), (0.0, down)], INK, 1.0)];
        scene.panel(Panel {
            layers,
            ..Panel::of_rows((edge, TOP), (width - MARGIN - edge, down), across)
        });
        scene
    }
}

/// Draws a chart for each group of rows, all on one scale.
pub(in crate::report) fn charts(
    groups: Vec<(Caption, Vec<TornadoRow>)>,
    base: &str,
    colour: Colour,
) -> Vec<Chart> {
    let (captions, groups): (Vec<Caption>, Vec<Vec<TornadoRow>>) = groups.into_iter().unzip();
    let (has_siblings, base) = (groups.len() > 1, base.to_string());
    let draw = Arc::new(move |place: usize, room: Room| {
        let (rows, width): (&[TornadoRow], _) = (&groups[place], room.width.unwrap_or(WIDTH));
        let mut fitted = fitted(rows, width, room.stretch);
        let mut scene = SharedScale::new(&groups, width).scene(rows, &mut fitted, &base, colour);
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
        fitted.own_up(&mut scene);
        scene
    });
    let chart = |(place, caption): (usize, Caption)| {
        let draw = draw.clone();
        caption.above(move |room| draw(place, room))
    };
    captions.into_iter().enumerate().map(chart).collect()
}
