//! Chooses an axis's range and ticks: round ones in the game's units, and a log scale where figures span decades.

use crate::engine::Unit;
use crate::words::{significant, trimmed};

#[derive(Clone)]
pub(super) struct Scale {
    low: f64,
    high: f64,
    pub(super) is_log: bool,
    pub(super) ticks: Vec<(f64, String)>,
}

/// Gives the least of 1, 2, 5, 10, 20… that is at least this.
pub(super) fn round_step(least: f64) -> f64 {
    let power = 10f64.powi(least.log10().floor() as i32);
    [1.0, 2.0, 5.0]
        .map(|digit| digit * power)
        .into_iter()
        .find(|&step| step >= least * (1.0 - 1e-9))
        .unwrap_or(10.0 * power)
}

/// Gives the part of a unit that suits figures of this size: how many of the unit it is, and its sign.
pub(super) fn measure_for(size: f64, unit: Unit) -> (f64, &'static str) {
    match (unit, size) {
        (Unit::Chance, _) => (0.01, "%"),
        (Unit::Minutes, ..2.0) => (1.0 / 60.0, " s"),
        (Unit::Minutes, ..180.0) => (1.0, " min"),
        (Unit::Minutes, _) => (60.0, " h"),
        (Unit::Of(_), _) => (1.0, ""),
    }
}

pub(super) fn short(value: f64) -> String {
    let sizes = [(1e12, "T"), (1e9, "B"), (1e6, "M")];
    match sizes
        .iter()
        .find(|size| value.abs() >= size.0 && significant(value, 4) == significant(value, 10))
    {
        _ if value != 0.0 && !(1e-6..1e15).contains(&value.abs()) => {
            format!("{:e}", significant(value, 3))
        }
        Some((size, letter)) => trimmed(value / size, 3) + letter,
        None => trimmed(value, 8),
    }
}

pub(super) fn spans_decades(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let (low, high) = values.fold((f64::INFINITY, 0.0), |(low, high): (f64, f64), value| {
        (low.min(value), high.max(value))
    });
    (low > 0.0 && high >= 100.0 * low).then_some((low, high))
}

impl Scale {
    /// Makes a scale with no ticks, which may run backwards.
    pub(super) fn bare(low: f64, high: f64) -> Self {
        Self { low, high, is_log: false, ticks: Vec::new() }
    }

    /// Makes a scale with a step of 1 for each label, and the label at its middle.
    pub(super) fn of_labels(labels: impl Iterator<Item = String>) -> Self {
        let ticks = Vec::from_iter((0..).map(f64::from).zip(labels));
        Self { low: -0.5, high: ticks.len() as f64 - 0.5, is_log: false, ticks }
    }

    pub(super) fn reversed(self) -> Self {
        Self { low: self.high, high: self.low, ..self }
    }

    pub(super) fn without_ticks(self) -> Self {
        Self { ticks: Vec::new(), ..self }
    }

    /// Adds this share of the scale's length at each end.
    pub(super) fn padded(self, share: f64) -> Self {
        Self { low: self.at(-share), high: self.at(1.0 + share), ..self }
    }

    /// Gives the value that lies so far along.
    pub(super) fn at(&self, share: f64) -> f64 {
        if self.is_log {
            self.low * pxfm::f_pow(self.high / self.low, share)
        } else {
            self.low + (self.high - self.low) * share
        }
    }

    pub(super) fn label(&self, value: f64) -> String {
        self.ticks
            .iter()
            .find(|(tick, _)| *tick == value)
            .map(|(_, label)| label.clone())
            .unwrap_or_default()
    }

    /// Makes a scale that starts from 0, or a logarithmic one.
    pub(super) fn covering(values: impl Iterator<Item = f64> + Clone, unit: Unit) -> Self {
        let (least, most) =
            (values.clone().fold(0.0, f64::min), values.clone().fold(0.0, f64::max));
        match spans_decades(values).filter(|_| unit != Unit::Chance) {
            Some((low, high)) => Self::log(low, high, unit),
            None if unit == Unit::Chance && most > 0.5 => Self::linear(0.0, 1.0, unit),
            None => Self::linear(least, most, unit),
        }
    }

    pub(super) fn linear(low: f64, high: f64, unit: Unit) -> Self {
        let high = if high - low > 1e-200 { high } else { low + 1.0 };
        let (size, sign) = measure_for(high, unit);
        let step = round_step((high - low) / size / 5.0);
        let (first, last) =
            ((low / size / step + 1e-9).floor(), (high / size / step - 1e-9).ceil());
        let ticks = (0..=(last - first) as u32)
            .map(|tick| (first + f64::from(tick)) * step)
            .map(|tick| (tick * size, short(tick) + sign));
        Self {
            low: first * step * size,
            high: last * step * size,
            is_log: false,
            ticks: ticks.collect(),
        }
    }

    fn log(low: f64, high: f64, unit: Unit) -> Self {
        // Times go by seconds, minutes and hours: 10 s, 1 min, 10 min, 1 h, 10 h.
        let rung = |power: i32| match (unit, power) {
            (Unit::Minutes, ..0) => 10f64.powi(power + 2) / 60.0,
            (Unit::Minutes, 2..) => 10f64.powi(power - 2) * 60.0,
            _ => 10f64.powi(power),
        };
        let near = |value: f64| value.log10().floor() as i32;
        let first = (near(low) - 1..=near(low) + 1)
            .rfind(|&power| rung(power) <= low * (1.0 + 1e-9))
            .unwrap_or(near(low));
        let last = (near(high)..=near(high) + 2)
            .find(|&power| rung(power) >= high * (1.0 - 1e-9))
            .unwrap_or(near(high));
        let label = |tick: f64| {
            let (size, sign) = measure_for(if tick < 1.0 { 0.0 } else { 3.0 * tick + 1e-6 }, unit);
            short(significant(tick / size, 3)) + sign
        };
        let ticks = (first..=last).step_by(((last - first) / 7 + 1) as usize).map(rung);
        Self {
            low: rung(first),
            high: rung(last),
            is_log: true,
            ticks: ticks.map(|tick| (tick, label(tick))).collect(),
        }
    }

    /// Makes a scale exactly over a key's values, with whole ticks if those are whole.
    pub(super) fn over(values: &[f64]) -> Self {
        let (low, high) = values
            .iter()
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &v| (low.min(v), high.max(v)));
        let (low, high) = if low < high { (low, high) } else { (low - 1.0, low + 1.0) };
        let least = if values.iter().all(|value| value.fract() == 0.0) { 1.0 } else { 0.0 };
        let step = round_step(((high - low) / 12.0).max(least));
        let first = (low / step - 1e-9).ceil();
        let ticks = (0..=12)
            .map(|tick| (first + f64::from(tick)) * step)
            .filter(|&tick| tick <= high + step * 1e-9);
        Self { low, high, is_log: false, ticks: ticks.map(|tick| (tick, short(tick))).collect() }
    }

    /// Gives how far along the axis a value lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        let value = value.clamp(self.low.min(self.high), self.low.max(self.high));
        if self.is_log {
            (value / self.low).ln() / (self.high / self.low).ln()
        } else {
            (value - self.low) / (self.high - self.low)
        }
    }

    /// Gives an axis's name, with the unit that its ticks do not show.
    pub(super) fn caption(&self, name: &str, unit: Unit) -> String {
        let unit = match unit {
            Unit::Of(unit) if !unit.is_empty() && !name.to_lowercase().contains(unit) => {
                format!(", in {unit}")
            }
            _ => String::new(),
        };
        format!("{name}{unit}{}", if self.is_log { " (log scale)" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_scale_of_time_goes_by_seconds_minutes_and_hours() {
        let scale = Scale::covering([0.5, 9000.0].into_iter(), Unit::Minutes);
        let labels = Vec::from_iter(scale.ticks.iter().map(|tick| tick.1.as_str()));
        assert_eq!(labels, ["10 s", "1 min", "10 min", "1 h", "10 h", "100 h", "1,000 h"]);
    }
}
