//! Draws a few series over the same steps: as lines, or as rows of dots where the steps have too many names for that.

use super::palette::Colour;
use super::plot::{Plot, Series};
use super::{Caption, Chart, dots};
use crate::engine::Unit;
use crate::scenario::{Across, Look};

pub(in crate::report) const MOST_LINES: usize = Look::MOST_LINES;
/// So many names fit side by side below a chart.
const MOST_NAMES: usize = 4;

pub(in crate::report) struct Lines {
    pub(in crate::report) across: Across,
    /// The vertical axis has a name and a unit. Without a unit it shows a key's values.
    pub(in crate::report) up: (String, Option<Unit>),
    pub(in crate::report) lines: Vec<Line>,
    /// This says what a step with no figure means.
    pub(in crate::report) gap_means: String,
}

pub(in crate::report) struct Line {
    pub(in crate::report) name: String,
    pub(in crate::report) colour: Colour,
    /// A dashed line is there only to be compared with.
    pub(in crate::report) is_dashed: bool,
    /// There is a figure for each step.
    pub(in crate::report) figures: Vec<Option<f64>>,
}

impl Line {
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

impl Lines {
    pub(in crate::report) fn has_rows(&self) -> bool {
        self.across.numbers.is_none() && !(2..=MOST_NAMES).contains(&self.across.labels.len())
    }

    pub(in crate::report) fn in_rows(self, caption: Caption) -> Chart {
        caption.above(move |room| dots::draw(&self, room))
    }

    pub(in crate::report) fn chart(self, caption: Caption) -> Chart {
        if self.has_rows() {
            return self.in_rows(caption);
        }
        let Self { across: Across { heading, labels, numbers }, up, lines, gap_means } = self;
        let names = if numbers.is_some() { Vec::new() } else { labels };
        let places =
            numbers.unwrap_or_else(|| (0..names.len()).map(|place| place as f64).collect());
        let series = lines.into_iter().map(|Line { name, colour, is_dashed, figures }| {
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
