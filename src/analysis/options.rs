//! Defines the options that say whether to solve or sample, and with how many trials.

use crate::engine::sampler::{Kernel, Path};

/// A method says whether to sample, to solve, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// A ritual is sampled, and solved too where that takes a second or less.
    #[default]
    Both,
    /// A ritual is solved with a larger budget, and the job fails if even that runs out.
    Exact,
    /// A ritual is only sampled.
    Sampled,
    /// A ritual is solved where that takes a second or less, and otherwise sampled.
    ExactOrSampled,
}

/// Options say how to find a ritual's figures. The default samples a million trials from seed 1, and solves too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Options {
    pub(crate) method: Method,
    pub(crate) trials: Option<u64>,
    pub(crate) seed: Option<u64>,
    pub(crate) precision: Option<f64>,
    pub(crate) path: Path,
    pub(crate) kernel: Kernel,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::Both,
            trials: None,
            seed: None,
            precision: None,
            path: Path::Cohorts,
            kernel: Kernel::Best,
        }
    }
}

impl Options {
    /// Sets whether to sample, to solve, or both.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets how many trials to play, in place of the scenario's number: 1 to 10^12.
    pub fn trials(self, trials: u64) -> Self {
        Self { trials: Some(trials), ..self }
    }

    /// Sets the seed, in place of the scenario's.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Samples until the 95% interval of success is within ± this, or [`Self::trials`] are played.
    pub fn precision(self, precision: f64) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// Sets the fastest way of playing trials that may be used. Each path draws differently.
    #[doc(hidden)]
    pub fn path(self, path: Path) -> Self {
        Self { path, ..self }
    }

    /// Sets the instructions that may be used. No figure depends on them.
    #[doc(hidden)]
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }
}
