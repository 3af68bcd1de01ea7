//! Chooses and draws a sweep's chart: a curve, bars, lines, or one or more heatmaps.

use super::phrases::{as_title, only_if};
use crate::analysis::Estimate;
use crate::analysis::sweep::Sweep;
use crate::engine::Metric;
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::heatmap::{Heatmap, HeatmapAxis};
use crate::report::charts::lines::{LineChart, MOST_LINES, NamedLine};
use crate::report::charts::plot::{Plot, Series};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::figures::{self, NOT_ALLOWED, heading};
use crate::scenario::{Axis, Grid, Measure};
use crate::words::{capitalised, count, list};

/// Says why some cells have no figure.
pub(super) fn gap_means(figures: &[Option<Estimate>]) -> String {
    let no_figure = figures.iter().flatten().filter(|figure| figure.value().is_none());
    let gaps = [
        (figures.iter().any(Option::is_none), "not allowed by the rules"),
        (no_figure.clone().any(|figure| figure.has_no_such_rule), figures::NO_SUCH_RULE),
        (no_figure.clone().any(|figure| !figure.has_no_such_rule), "never a success"),
    ];
    list(gaps.iter().filter(|gap| gap.0).map(|gap| gap.1), "or")
}

/// Draws a figure along one key: a curve with its interval, or bars if the values are names.
pub(super) fn along(
    caption: Caption,
    axis: &Axis,
    measure: &Measure,
    figures: &[Option<Estimate>],
    extras: Plot,
) -> Chart {
    let colour = palette::of_measure(measure);
    let Some(numbers) = axis.across().numbers else {
        let bars = axis.labels().into_iter().zip(figures).map(|(label, figure)| Bar {
            label,
            figure: figure.ok_or(NOT_ALLOWED),
            colour,
        });
        return bars::chart(caption, &bars.collect::<Vec<_>>(), measure.unit());
    };
    let points = numbers
        .into_iter()
        .zip(figures.iter().map(|figure| figure.and_then(|figure| figure.value())));
    let band = figures.iter().map(|figure| figure.and_then(|figure| figure.interval)).collect();
    let (across, up) = ((axis.heading(), None), (heading(measure), Some(measure.unit().into())));
    Plot {
        across,
        up,
        series: vec![Series { band, ..Series::curve("", colour, points) }],
        gap_means: gap_means(figures),
        ..extras
    }
    .chart(caption)
}

impl Sweep {
    pub(super) fn chart(&self, name: String) -> Chart {
        let mut chart = self.plain_chart(name);
        chart.restyle(&self.look, true);
        chart
    }

    /// Gives the key that runs along the bottom, if the others are to be lines.
    fn key_across(&self) -> Option<usize> {
        /// So many values are lines by default.
        const FEW: usize = 6;
        let axes = &self.grid.axes;
        let (is_few, is_a_scale) =
            (|axis: &Axis| axis.values.len() <= FEW, |axis: &Axis| axis.across().numbers.is_some());
        match (self.look.lines, axes.as_slice()) {
            (Some(true), _) => Some(0).filter(|_| self.grid.stride(0) <= MOST_LINES),
            (None, [first, second])
                if is_few(first) && !is_a_scale(first) && is_a_scale(second) =>
            {
                Some(1)
            }
            (None, [_, second]) if is_few(second) => Some(0),
            (None, [first, _]) if is_few(first) => Some(1),
            _ => None,
        }
    }

    fn all_charted(&self) -> Vec<Option<Estimate>> {
        (0..self.cells.len()).map(|cell| self.charted(cell)).collect()
    }

    fn lines(&self, across: usize) -> LineChart {
        let mut others = self.grid.clone();
        let axis = others.axes.remove(across);
        let firsts = (0..self.cells.len()).filter(|&cell| self.grid.step(cell, across) == 0);
        let line = |(place, first): (usize, usize)| {
            let cells = (0..axis.values.len()).map(|step| first + step * self.grid.stride(across));
            let figures = cells.map(|cell| self.charted(cell)?.value());
            NamedLine::new(place, capitalised(&others.in_words(place)), figures)
        };
        LineChart {
            across: axis.across(),
            up: (heading(&self.measure), Some(self.measure.unit().into())),
            lines: firsts.enumerate().map(line).collect(),
            gap_means: gap_means(&self.all_charted()),
        }
    }

    fn plain_chart(&self, name: String) -> Chart {
        let axes = &self.grid.axes;
        let basis = match self.figures().find_map(|(_, figure)| figure.trials_if_unsolved()) {
            None => "exact".to_string(),
            Some(trials) => format!("sampled from {} a cell", count(trials as f64, "trials")),
        };
        let has_a_band = matches!(axes.as_slice(), [only] if only.numbers().is_some())
            && self.figures().any(|(_, figure)| figure.interval.is_some());
        let band = only_if(has_a_band, "; the band is the sample's 95% interval");
        let keys = list(axes.iter().map(Axis::in_words), "and");
        let shows = format!("{} by {keys}, {basis}{band}", self.measure.in_words());
        let title = as_title(self.describe_trend(&self.measure, |found| Some(found.charted)));
        let mut caption =
            Caption::new(name, title, &self.scenario.name, &shows, self.charted_data());
        if self.measure.unit() == Metric::SILVER.unit() {
            caption.subtitle += &self.exchange_rate();
        }
        if let [axis] = axes.as_slice() {
            return along(caption, axis, &self.measure, &self.all_charted(), Plot::default());
        }
        if let Some(across) = self.key_across() {
            return self.lines(across).chart(caption);
        }
        // Names go down the side, where they have room.
        let longest = |axis: usize| {
            let longest = axes[axis].labels().iter().map(String::len).max();
            longest.filter(|_| axes[axis].numbers().is_none())
        };
        let (down, across) = if longest(1) > longest(0) { (1, 0) } else { (0, 1) };
        let others = Grid { axes: axes[2..].to_vec() };
        let side = |axis: usize| HeatmapAxis {
            name: axes[axis].in_words(),
            labels: axes[axis].labels(),
            stride: self.grid.stride(axis),
        };
        let panels =
            Vec::from_iter((0..others.len()).map(|panel| capitalised(&others.in_words(panel))));
        let cell = |cell: usize| {
            (self.grid.in_words(cell), self.cells[cell].as_ref().map(|found| found.charted))
        };
        Heatmap::new(&self.measure, side(down), side(across), &panels, &cell).chart(caption)
    }
}
