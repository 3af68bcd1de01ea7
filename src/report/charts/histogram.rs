//! A metric's distribution: a bar for each value where they are few or whole, and else bins.

use super::palette::{Colour, PAPER};
use super::plot::Frame;
use super::scale::{Scale, measure_for, round_step, short, spans_decades};
use super::scene::{Anchor, STRONG, Scene, Shape, TICK, WIDTH};
use super::{Caption, Chart};
use crate::analysis::Distribution;
use crate::engine::Unit;
use crate::engine::solver::common_factor;
use crate::report::figures::percent;
use crate::words::{duration, significant};

const MOST_BARS: f64 = 45.0;

struct Bins {
    /// Each with its label and its share of the trials.
    bars: Vec<(String, f64)>,
    notes: Vec<String>,
}

/// The largest step of which the gaps between the values are all multiples.
fn common_step(points: &[(f64, f64)]) -> f64 {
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
        bars[starts.partition_point(|&start| start <= value + 1e-9 * value.max(step)).max(1)
            - 1]
        .1 += weight / distribution.weight;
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
    let Bins { bars, mut notes } = bins(distribution, unit);
    let mut shares: Vec<f64> = bars.iter().map(|bar| bar.1).collect();
    shares.sort_by(|a, b| b.total_cmp(a));
    // A spike is cut short and labelled, so that the bars beside it can be read.
    let runner_up =
        shares.get(1).copied().filter(|&second| second > 0.0 && shares[0] > 6.0 * second);
    let scale =
        Scale::linear(0.0, runner_up.map_or(shares[0], |second| 1.5 * second), Unit::Chance);
    let axis = scale.caption(name, unit);
    let mut frame = Frame::new(Scene::new(WIDTH), scale, "Share of trials", Unit::Chance);

    let pitch = (frame.right - frame.left) / bars.len() as f64;
    let (left, half) = (frame.left, (0.42 * pitch).min(32.0));
    let centre = |bar: usize| left + pitch * (bar as f64 + 0.5);
    let said: Vec<String> = bars.iter().map(|bar| percent(bar.1, 1)).collect();
    let all_fit = STRONG.widest(&said) + 4.0 < pitch;
    for (number, (&(_, share), said)) in
        bars.iter().zip(said).enumerate().filter(|bar| bar.1.0.1 > 0.0)
    {
        let (x, top) = (centre(number), frame.y(share).min(frame.bottom - 1.0));
        frame.scene.rectangle((x - half, top), (x + half, frame.bottom), colour);
        let is_cut = runner_up.is_some() && share == shares[0];
        if is_cut {
            frame.scene.shapes.push(Shape::Line(
                vec![(x - half - 1.0, top + 24.0), (x + half + 1.0, top + 16.0)],
                PAPER,
                5.0,
            ));
        }
        if all_fit || share == shares[0] && bars[..number].iter().all(|earlier| earlier.1 < share) {
            let reach = STRONG.width(&said) / 2.0;
            frame.scene.text(
                (x.max(left + reach).min(WIDTH - 2.0 - reach), top - 10.0),
                said,
                STRONG,
                Anchor::Middle,
            );
        }
    }
    let ticks: Vec<_> =
        bars.into_iter().enumerate().map(|(number, bar)| (centre(number), bar.0)).collect();
    let mut scene = frame.finish(&ticks, &axis);
    notes.extend(runner_up.map(|_| "The tallest bar is cut short.".into()));
    scene.paragraph(&notes.join(" "), TICK);
    caption.above(scene)
}
