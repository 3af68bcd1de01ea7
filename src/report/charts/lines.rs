//! Draws a few series over the same steps: as lines, or as rows of dots where the steps have too many names for that.

use super::font::TICK;
use super::palette::{Colour, GRID, SOFT};
use super::panel::{Gridlines, Panel, PanelLayer};
use super::plot::{Plot, Series};
use super::rows::{RowLayout, extremes_first};
use super::scale::Scale;
use super::scene::{MARGIN, Room, Scene};
use super::{Caption, Chart, SCREEN};
use crate::engine::{OwnedUnit, Unit};
use crate::scenario::{Across, Look};

pub(in crate::report) const MOST_LINES: usize = Look::MOST_LINES;
/// So many names fit side by side below a chart.
const MOST_NAMES: usize = 4;

pub(in crate::report) struct LineChart {
    pub(in crate::report) across: Across,
    /// The vertical axis has a name and a unit. Without a unit it shows a key's values.
    pub(in crate::report) up: (String, Option<OwnedUnit>),
    pub(in crate::report) lines: Vec<NamedLine>,
    /// This says what a step with no figure means.
    pub(in crate::report) gap_means: String,
}

pub(in crate::report) struct NamedLine {
    pub(in crate::report) name: String,
    pub(in crate::report) colour: Colour,
    /// A dashed line is there only to be compared with.
    pub(in crate::report) is_dashed: bool,
    /// There is a figure for each step.
    pub(in crate::report) figures: Vec<Option<f64>>,
}

impl NamedLine {
    /// The line's place decides its colour.
    pub(in crate::report) fn new(
        place: usize,
        name: String,
        figures: impl Iterator<Item = Option<f64>>,
    ) -> Self {
        Self {
            name,
            colour: super::palette::of_series(place),
            is_dashed: false,
            figures: figures.collect(),
        }
    }
}

impl LineChart {
    pub(in crate::report) fn has_rows(&self) -> bool {
        self.across.numbers.is_none() && !(2..=MOST_NAMES).contains(&self.across.labels.len())
    }

    pub(in crate::report) fn in_rows(self, caption: Caption) -> Chart {
        self.in_rows_keeping(caption, Vec::new())
    }

    /// Draws rows, of which the `marked` ones stay where room is short.
    pub(in crate::report) fn in_rows_keeping(self, caption: Caption, marked: Vec<bool>) -> Chart {
        caption.above(move |room| draw_dots(&self, &marked, room))
    }

    /// Draws rows too, for a chart whose point is to show every ritual of a book.
    pub(in crate::report) fn in_many_rows(self, caption: Caption) -> Chart {
        Chart { most_height: 2.0 * SCREEN, ..self.in_rows(caption) }
    }

    pub(in crate::report) fn chart(self, caption: Caption) -> Chart {
        if self.has_rows() {
            return self.in_rows(caption);
        }
        let Self { across: Across { heading, labels, numbers }, up, lines, gap_means } = self;
        let names = if numbers.is_some() { Vec::new() } else { labels };
        let places =
            numbers.unwrap_or_else(|| (0..names.len()).map(|place| place as f64).collect());
        let series = lines.into_iter().map(|NamedLine { name, colour, is_dashed, figures }| {
            let points = places
                .iter()
                .copied()
                .zip(figures)
                .filter(|(_, figure)| figure.is_some() || !is_dashed);
            Series { is_dashed, ..Series::curve(&name, colour, points) }
        });
        Plot {
            across: (heading, None),
            up,
            series: series.collect(),
            names,
            gap_means,
            ..Plot::default()
        }
        .chart(caption)
    }
}

/// Draws a row for each step, with a dot in it for each series.
fn draw_dots(
    LineChart { across, up: (name, unit), lines, gap_means }: &LineChart,
    marked: &[bool],
    room: Room,
) -> Scene {
    let values =
        Vec::from_iter(lines.iter().flat_map(|line| line.figures.iter().flatten().copied()));
    let unit = unit.as_ref().map(OwnedUnit::as_unit);
    let [least, most] = [f64::min, f64::max].map(|end| values.iter().copied().fold(0.0, end));
    let scale = match unit {
        // Where figures lie on both sides of 0, that must be among the ticks.
        _ if least < 0.0 => Scale::linear(least, most, unit.unwrap_or(Unit::Of(""))),
        Some(unit) => Scale::covering(values.iter().copied(), unit),
        None => Scale::over(&[&values[..], &[0.0]].concat()),
    };
    let mean = |row: usize| {
        let figures = Vec::from_iter(lines.iter().filter_map(|line| *line.figures.get(row)?));
        (!figures.is_empty()).then(|| figures.iter().sum::<f64>() / figures.len() as f64)
    };
    let rows = RowLayout::new(
        across.labels.iter().map(|label| (label.as_str(), 0.0)),
        Some(extremes_first(&Vec::from_iter((0..across.labels.len()).map(mean)), marked)),
        0.42 * room.width(),
        room.stretch,
    );
    let named = lines.iter().filter(|line| !line.is_dashed);
    let mut scene =
        Scene::legend(room.width(), named.map(|line| (line.name.as_str(), line.colour)));
    let (axis, top) = (scale.caption(name, unit.unwrap_or(Unit::Of(""))), scene.height);
    let size = (scene.width - 3.0 * MARGIN - rows.edge - 10.0, rows.height);
    let mut panel = Panel {
        grid: Gridlines::Upright,
        ..Panel::of_rows((rows.edge + 10.0, top), size, scale.padded(0.03))
    };
    rows.label(&mut scene, top);
    for &middle in &rows.middles {
        panel.layers.push(PanelLayer::Line(
            [0.0, 1.0].map(|end| (panel.across.at(end), middle)).into(),
            GRID,
            0.5,
        ));
    }
    if unit.is_none() {
        panel.layers.push(PanelLayer::Line(vec![(0.0, 0.0), (0.0, rows.height)], SOFT, 1.0));
    }
    for (place, line) in lines.iter().enumerate() {
        // Each series stands a little below the last, so that equal figures all show.
        let down =
            (place as f64 - (lines.len() - 1) as f64 / 2.0) * (9.0 / lines.len() as f64).min(3.0);
        let dots = rows
            .shown
            .iter()
            .zip(&rows.middles)
            .filter_map(|(&row, middle)| Some(((*line.figures.get(row)?)?, middle + down)));
        panel.layers.push(if line.is_dashed {
            PanelLayer::Crosses(dots.collect())
        } else {
            PanelLayer::Dots(dots.collect(), line.colour, 4.5)
        });
    }
    scene.panel(panel);
    scene.name_axis(&axis);
    if lines.iter().any(|line| !line.is_dashed && line.figures.contains(&None)) {
        scene.paragraph(&format!("No dot: {gap_means}."), TICK);
    }
    rows.own_up(&mut scene);
    scene
}
