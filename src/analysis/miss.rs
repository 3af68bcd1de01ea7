//! Puts the gaps between figures of any unit on one scale, so that they can be added and ranked.

use crate::engine::Unit;
use crate::scenario::{Condition, Sign};

/// A gap of this size in a chance counts as 1.
const POINTS: f64 = 0.05;
/// A ratio of this size in any other figure counts as 1.
const FACTOR: f64 = 1.25;

pub(crate) fn scaled_gap(one: f64, other: f64, unit: Unit) -> f64 {
    match unit {
        _ if one == other => 0.0,
        Unit::Chance => (one - other).abs() / POINTS,
        _ if one > 0.0 && other > 0.0 => (pxfm::f_log(one / other) / pxfm::f_log(FACTOR)).abs(),
        _ => (one - other).abs() / ((FACTOR - 1.0) * one.abs().max(other.abs())),
    }
}

impl Condition {
    pub(crate) fn is_a_bound(&self) -> bool {
        self.sign != Sign::Equal
    }

    pub(crate) fn scaled_miss(&self, figure: f64) -> f64 {
        match self.amount {
            // Across 0, a share of the figure's own size would shrink as the figure got worse.
            target if figure * target < 0.0 => {
                (figure - target).abs() / ((FACTOR - 1.0) * target.abs())
            }
            target => scaled_gap(figure, target, self.measure.unit()),
        }
    }

    /// A figure that does not exist breaks any target.
    pub(crate) fn is_broken_by(&self, figure: Option<f64>) -> bool {
        figure.is_none_or(|figure| self.is_a_bound() && !self.sign.holds(figure, self.amount))
    }

    /// A bound is met if it holds, and any other target if its scaled miss is at most 1.
    pub(crate) fn is_met_by(&self, figure: Option<f64>) -> bool {
        let is_near = |figure: f64| self.is_a_bound() || self.scaled_miss(figure) <= 1.0 + 1e-9;
        !self.is_broken_by(figure) && figure.is_some_and(is_near)
    }
}
