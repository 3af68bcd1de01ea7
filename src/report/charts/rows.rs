//! Lays out named rows down the side of a chart, fitted to its height.

use super::font::{LABEL, TICK};
use super::scene::{Anchor, LINE, MARGIN, Scene};

/// More rows would make a picture too tall to paint.
const MOST_ROWS: usize = 200;
/// These gaps lie between the labels of two rows: as usual, and where room is short.
const GAP: f64 = 8.0;
const LEAST_GAP: f64 = 2.0;

pub(super) struct RowLayout {
    /// This is where the labels end.
    pub(super) edge: f64,
    pub(super) height: f64,
    /// Each row that is shown has its middle here. Those are the first rows.
    pub(super) middles: Vec<f64>,
    labels: Vec<Vec<String>>,
    all: usize,
}

impl RowLayout {
    /// Each label comes with the height that the rest of its row needs.
    pub(super) fn new<'a>(
        all: impl ExactSizeIterator<Item = (&'a str, f64)>,
        most_width: f64,
        stretch: f64,
    ) -> Self {
        let count = all.len();
        let (mut labels, mut heights): (Vec<_>, Vec<_>) = all
            .take(MOST_ROWS)
            .map(|(label, least)| {
                let lines = LABEL.wrap(label, most_width, 3);
                let height = (LINE * lines.len().max(1) as f64).max(least);
                (lines, height)
            })
            .unzip();
        let total =
            |heights: &[f64], gap: f64| heights.iter().map(|height| height + gap).sum::<f64>();
        let mut room = total(&heights, GAP) + stretch;
        if total(&heights, LEAST_GAP) > room {
            // The note that says so needs room too.
            room -= if count > MOST_ROWS { 0.0 } else { 2.0 * LINE };
            while heights.len() > 1 && total(&heights, LEAST_GAP) > room {
                heights.pop();
            }
            labels.truncate(heights.len());
        }
        let (gap, mut height) =
            (((room - total(&heights, 0.0)) / heights.len().max(1) as f64).max(LEAST_GAP), 0.0);
        let middle = |own: f64| {
            height += own + gap;
            height - (own + gap) / 2.0
        };
        let middles = heights.into_iter().map(middle).collect();
        Self {
            edge: MARGIN + LABEL.widest(labels.iter().flatten()),
            height,
            middles,
            labels,
            all: count,
        }
    }

    pub(super) fn label(&self, scene: &mut Scene, top: f64) {
        for (lines, middle) in self.labels.iter().zip(&self.middles) {
            scene.lines((self.edge, top + middle), lines.clone(), LABEL, Anchor::End);
        }
    }

    pub(super) fn own_up(&self, scene: &mut Scene) {
        if self.all > self.middles.len() {
            let (shown, all) = (self.middles.len(), self.all);
            scene.paragraph(&format!("The first {shown} of {all}. The chart's CSV has them all, and --height makes room."), TICK);
        }
    }
}
