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
    /// These are the places of the rows that are shown, in their order.
    pub(super) shown: Vec<usize>,
    /// Each row that is shown has its middle here.
    pub(super) middles: Vec<f64>,
    labels: Vec<Vec<String>>,
    all: usize,
    is_ranked: bool,
}

/// Ranks rows from both ends of their figures inward, after those that are `marked`.
pub(super) fn extremes_first(figures: &[Option<f64>], marked: &[bool]) -> Vec<usize> {
    let mut rising = Vec::from_iter(0..figures.len());
    let figure = |row: usize| figures[row].unwrap_or(f64::INFINITY);
    rising.sort_by(|&a, &b| figure(a).total_cmp(&figure(b)));
    let mut ranked = Vec::from_iter(rising.into_iter().enumerate());
    ranked.sort_by_key(|&(rank, row)| {
        (marked.get(row) != Some(&true), rank.min(figures.len() - 1 - rank))
    });
    ranked.into_iter().map(|(_, row)| row).collect()
}

impl RowLayout {
    /// Each label comes with the height that the rest of its row needs. Where room is short, the rows
    /// that stay are the first of `ranking`, or else the first of all.
    pub(super) fn new<'a>(
        all: impl Iterator<Item = (&'a str, f64)>,
        ranking: Option<Vec<usize>>,
        most_width: f64,
        stretch: f64,
    ) -> Self {
        let (all, is_ranked) = (Vec::from_iter(all), ranking.is_some());
        let count = all.len();
        let ranking = ranking.unwrap_or_else(|| (0..count).collect());
        let mut rows = Vec::from_iter(ranking.iter().take(MOST_ROWS).map(|&place| {
            let lines = LABEL.wrap(all[place].0, most_width, 3);
            let height = (LINE * lines.len().max(1) as f64).max(all[place].1);
            (place, lines, height)
        }));
        let total = |rows: &[(usize, Vec<String>, f64)], gap: f64| {
            rows.iter().map(|row| row.2 + gap).sum::<f64>()
        };
        let mut room = total(&rows, GAP) + stretch;
        if total(&rows, LEAST_GAP) > room {
            // The note that says so needs room too.
            room -= if count > MOST_ROWS { 0.0 } else { 2.0 * LINE };
            while rows.len() > 1 && total(&rows, LEAST_GAP) > room {
                rows.pop();
            }
        }
        rows.sort_by_key(|row| row.0);
        let spare = room - total(&rows, 0.0);
        let (shown, labels, heights): (Vec<_>, Vec<_>, Vec<_>) = rows.into_iter().collect();
        let (gap, mut height) = ((spare / heights.len().max(1) as f64).max(LEAST_GAP), 0.0);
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
            shown,
            is_ranked,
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
            let which = if self.is_ranked { "that stand out most" } else { "that come first" };
            scene.paragraph(
                &format!(
                    "Of {all} rows, these are the {shown} {which}. The chart's CSV has them all."
                ),
                TICK,
            );
        }
    }
}
