//! Draws a metric's distribution, with a bar for each value if they span few equal steps, and otherwise in bins.

use super::font::{STRONG, TICK};
use super::palette::{Colour, PAPER};
use super::panel::PanelLayer;
use super::plot::between_axes;
use super::scale::{Scale, measure_for, round_step, short, spans_decades};
use super::scene::{Anchor, Room, Scene};
use super::{Caption, Chart};
use crate::analysis::Distribution;
use crate::engine::{OwnedUnit, Unit, common_factor};
use crate::report::figures::percent;
use crate::words::{duration, significant};

const MOST_BARS: f64 = 45.0;

struct Bins {
    /// Each bar has its label and its share of the trials.
    bars: Vec<(String, f64)>,
    notes: Vec<String>,
}

/// Gives the largest step of which the gaps between the values are all multiples.
fn common_step(points: &[(f64, f64)]) -> f64 {
    // Every total is a whole number of millionths, or of microseconds in a minute.
    const PARTS: f64 = 60e6;
    let gaps = points.windows(2).map(|pair| ((pair[1].0 - pair[0].0) * PARTS).round() as i64);
    common_factor(gaps).max(1) as f64 / PARTS
}

fn bins(distribution: &Distribution, unit: Unit) -> Bins {
    // The ends are pooled where under a thousandth remains of the trials outside the tallest bar,
    // so that a long thin tail neither vanishes beside a spike nor stretches the axis.
    let tallest = distribution.points.iter().map(|point| point.1).fold(0.0, f64::max);
    let thin = 1e-3 * (1.0 - tallest / distribution.weight).max(1e-7);
    let (low, high) = match (distribution.quantile(thin), distribution.quantile(1.0 - thin)) {
        (low, high) if low < high && distribution.points.len() > 12 => (low, high),
        _ => (distribution.min(), distribution.max()),
    };
    let shown: Vec<(f64, f64)> = distribution
        .points
        .iter()
        .copied()
        .filter(|point| (low..=high).contains(&point.0))
        .collect();
    let (size, sign) = measure_for(high, unit);
    let label = |value: f64| match significant(value / size, 6) {
        uneven if unit == Unit::Minutes && uneven.fract() != 0.0 && value >= 1.0 => duration(value),
        even => short(even) + sign,
    };

    let step = common_step(&shown);
    let evenly = |first: f64, step: f64| {
        (0..=((high - first) / step + 1e-6) as u32)
            .map(|bar| first + step * f64::from(bar))
            .collect()
    };
    let (starts, note): (Vec<f64>, Option<String>) = if (high - low) / step <= MOST_BARS {
        (evenly(low, step), None)
    } else if let Some((least, _)) =
        spans_decades(shown.iter().map(|point| point.0).filter(|&value| value > 0.0))
    {
        let first = 10f64.powi((least / size).log10().floor() as i32) * size;
        let starts =
            std::iter::successors(Some(first), |start| Some(round_step(start / size * 1.5) * size))
                .take_while(|&start| start <= high);
        (
            (low == 0.0).then_some(0.0).into_iter().chain(starts).collect(),
            Some("The scale is logarithmic: each bar runs from its label up to the next.".into()),
        )
    } else {
        // A width that is a multiple of the step gives every bar as many values.
        let width = if (high - low) / step < 2000.0 {
            round_step((high - low) / step / 30.0) * step
        } else {
            round_step((high - low) / size / 30.0) * size
        };
        (
            evenly((low / width + 1e-9).floor() * width, width),
            Some(format!("Each bar spans {}, from its label up.", label(width))),
        )
    };

    let mut bars: Vec<(String, f64)> = starts.iter().map(|&start| (label(start), 0.0)).collect();
    for &(value, weight) in &distribution.points {
        let (_, share) = &mut bars
            [starts.partition_point(|&start| start <= value + 1e-9 * value.max(step)).max(1) - 1];
        *share += weight / distribution.weight;
    }
    let mut notes = Vec::from_iter(note);
    notes.extend(
        (distribution.min() < starts[0]).then(|| "The first bar holds all below it.".into()),
    );
    notes.extend((high < distribution.max()).then(|| "The last bar holds all above it.".into()));
    Bins { bars, notes }
}

pub(in crate::report) fn chart(
    caption: Caption,
    distribution: &Distribution,
    name: &str,
    unit: Unit,
    colour: Colour,
) -> Chart {
    let (bins, name) = (bins(distribution, unit), name.to_string());
    let unit = OwnedUnit::from(unit);
    caption.above(move |room| draw(&bins, &name, unit.as_unit(), colour, room))
}

fn draw(bins: &Bins, name: &str, unit: Unit, colour: Colour, room: Room) -> Scene {
    let mut notes = bins.notes.clone();
    let (labels, shares): (Vec<String>, Vec<f64>) = bins.bars.iter().cloned().unzip();
    let mut by_size = Vec::from_iter(0..shares.len());
    by_size.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
    let tallest = by_size[0];
    // A spike is cut short and labelled, so that the bars beside it can be read.
    let runner_up = by_size
        .get(1)
        .map(|&bar| shares[bar])
        .filter(|&second| second > 0.0 && shares[tallest] > 6.0 * second);
    let up =
        Scale::linear(0.0, runner_up.map_or(shares[tallest], |second| 1.5 * second), Unit::Chance);
    let (mut scene, axis) = (Scene::new(room.width()), up.caption(name, unit));
    let mut panel = between_axes(
        &mut scene,
        room.stretch,
        Scale::of_labels(labels.into_iter()),
        up,
        "Share of trials",
        Unit::Chance,
    );

    let pitch = panel.width / shares.len() as f64;
    let (half, least) = ((32.0 / pitch).min(0.42), panel.up.at(1.0 / panel.height));
    let said = Vec::from_iter(shares.iter().map(|&share| percent(share, 1)));
    let all_fit = STRONG.widest(&said) + 4.0 < pitch;
    let mut bars = Vec::new();
    for (bar, said) in said.into_iter().enumerate().filter(|&(bar, _)| shares[bar] > 0.0) {
        let (middle, share) = (bar as f64, shares[bar].max(least));
        bars.push(([(middle - half, share), (middle + half, 0.0)], colour));
        if all_fit || bar == tallest {
            let ((x, top), reach) = (panel.place((middle, share)), STRONG.width(&said) / 2.0);
            scene.text(
                (x.max(panel.left + reach).min(scene.width - 2.0 - reach), top - 10.0),
                said,
                STRONG,
                Anchor::Middle,
            );
        }
    }
    let cut = [(-1.0, 0.88), (1.0, 0.92)]
        .map(|(side, height)| (tallest as f64 + side * (half + 1.0 / pitch), panel.up.at(height)));
    panel.layers.push(PanelLayer::Bars(bars));
    panel.layers.extend(runner_up.map(|_| PanelLayer::Line(cut.into(), PAPER, 5.0)));
    scene.panel(panel);
    scene.name_axis(&axis);
    notes.extend(runner_up.map(|_| "The tallest bar is cut short.".into()));
    scene.paragraph(&notes.join(" "), TICK);
    scene
}
