//! A sweep's picture: a curve, bars, a heatmap or small multiples.

use super::caption;
use crate::analysis::Estimate;
use crate::analysis::sweep::Sweep;
use crate::engine::Metric;
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::heatmap::{Heatmap, Side};
use crate::report::charts::plot::{Plot, Series};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::figures::{self, NOT_ALLOWED};
use crate::scenario::{Axis, Grid, Measure};
use crate::words::{capitalised, count, list};

/// A figure along one key: a curve with its interval, or bars if the values are names.
pub(super) fn along(
    caption: Caption,
    axis: &Axis,
    measure: Measure,
    figures: &[Option<Estimate>],
    extras: Plot,
) -> Chart {
    let colour = palette::of_measure(measure);
    let Some(numbers) = axis.numbers() else {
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
    let no_figure = figures.iter().flatten().filter(|figure| figure.value().is_none());
    let gaps = [
        (figures.iter().any(Option::is_none), "not allowed by the rules"),
        (no_figure.clone().any(|figure| figure.has_no_such_rule), figures::NO_SUCH_RULE),
        (no_figure.clone().any(|figure| !figure.has_no_such_rule), "never a success"),
    ];
    let gap_means = list(gaps.iter().filter(|gap| gap.0).map(|gap| gap.1), "or");
    let (across, up) =
        ((axis.heading(), None), (capitalised(&measure.in_words()), Some(measure.unit())));
    Plot {
        across,
        up,
        series: vec![Series { band, ..Series::curve("", colour, points) }],
        gap_means,
        ..extras
    }
    .chart(caption)
}

impl Sweep {
    pub(super) fn chart(&self, name: String) -> Chart {
        let axes = &self.grid.axes;
        let basis = match self.figures().find_map(|(_, figure)| figure.only_trials()) {
            None => "exact".to_string(),
            Some(trials) => format!("sampled from {} a cell", count(trials as f64, "trials")),
        };
        let band = if axes.len() == 1
            && axes[0].numbers().is_some()
            && self.figures().any(|(_, figure)| figure.interval.is_some())
        {
            "; the band is the sample's 95% interval"
        } else {
            ""
        };
        let shows = format!(
            "{} by {}, {basis}{band}",
            self.measure.in_words(),
            list(axes.iter().map(Axis::in_words), "and")
        );
        let mut caption = caption(
            name,
            self.course(self.measure, |found| Some(found.charted))
                .trim_end_matches('.')
                .to_string(),
            &self.scenario.name,
            &shows,
            self.charted_frame(),
        );
        if self.measure.unit() == Metric::SILVER.unit() {
            caption.subtitle += &self.exchange_rate();
        }
        if let [axis] = axes.as_slice() {
            return along(
                caption,
                axis,
                self.measure,
                &Vec::from_iter((0..self.cells.len()).map(|cell| self.charted(cell))),
                Plot::default(),
            );
        }
        // Names go down the side, where they have room.
        let longest = |axis: usize| {
            axes[axis]
                .labels()
                .iter()
                .map(String::len)
                .max()
                .filter(|_| axes[axis].numbers().is_none())
        };
        let (down, across) = if longest(1) > longest(0) { (1, 0) } else { (0, 1) };
        let others = Grid { axes: axes[2..].to_vec() };
        let side = |axis: usize| Side {
            name: axes[axis].in_words(),
            labels: axes[axis].labels(),
            stride: self.grid.stride(axis),
        };
        let panels =
            Vec::from_iter((0..others.len()).map(|panel| capitalised(&others.in_words(panel))));
        let cell = |cell: usize| {
            (self.grid.in_words(cell), self.cells[cell].as_ref().map(|found| found.charted))
        };
        Heatmap::new(self.measure, side(down), side(across), &panels, &cell).chart(caption)
    }
}
