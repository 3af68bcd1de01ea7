//! Exact figures, found by pushing probability through a ritual's state graph.
//!
//! [`Ritual::solve`](super::Ritual::solve), in `tails`, is the way in for a plan with a last try.
//! `means` and `budget` serve a caster who keeps trying, and `decisions` finds best play.

mod budget;
mod chain;
mod convolution;
mod decisions;
mod distribution;
mod joint;
mod means;
mod over_plan;
mod over_try;
mod tails;

pub(crate) use budget::{Budget, budget};
pub(crate) use convolution::convolved;
pub(crate) use decisions::{DecisionProcess, Evaluation, Objective, OptimalPolicy};
pub(crate) use joint::Joint;
pub(crate) use means::{Means, means};
pub(crate) use tails::{DOUBTFUL, UNSETTLED};
