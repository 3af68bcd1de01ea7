//! The flags that several commands share.

use super::progress::watching;
use crate::Error;
use crate::analysis::{Analyst, Method, Options};
use crate::internals::{Kernel, Path};
use crate::keys::spelling;
use crate::scenario::{Draft, MOST_TRIALS, Setting};
use clap::{Args, ValueEnum};

#[derive(Args)]
pub(super) struct Overrides {
    /// Change a key of the scenario, as in caster.rank=9; KEY=default takes it out. Can be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub(super) set: Vec<String>,
    /// The seed, in place of the scenario's [default: 1]
    #[arg(long, value_name = "N", value_parser = seed)]
    pub(super) seed: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Playing")]
pub(super) struct Playing {
    #[command(flatten)]
    pub(super) overrides: Overrides,
    /// Trials for each scenario, as in 10M, 1e7 or 1_000_000 [default: 1M]
    #[arg(long, value_name = "N", value_parser = trials)]
    trials: Option<u64>,
    /// Sample until success is within ±P, as in 0.001 or 0.1%; --trials is then the most
    #[arg(long, value_name = "P", value_parser = precision, conflicts_with = "exact")]
    precision: Option<f64>,
    /// Solve exactly, and do not sample
    #[arg(long, conflicts_with = "no_exact")]
    exact: bool,
    /// Sample, and do not solve
    #[arg(long)]
    no_exact: bool,
    /// Threads to use; no figure depends on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// How trials are played; for benchmarks and self-checks
    #[arg(long, value_enum, ignore_case = true, default_value_t = Sampler::Tuned, hide_short_help = true)]
    sampler: Sampler,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Sampler {
    /// Tables, with AVX2 where the processor has it
    Tuned,
    /// Tables, without AVX2; the same figures
    Portable,
    /// Die by die, with no table; other draws, so other samples
    Direct,
}

fn trials(typed: &str) -> Result<u64, String> {
    let trials = spelling::count(typed)
        .and_then(|count| u64::try_from(count).ok())
        .filter(|count| (1..=MOST_TRIALS).contains(count));
    trials.ok_or_else(|| {
        "give a whole number from 1 up to the limit of 1e12, as in 10M, 1e7 or 1_000_000".into()
    })
}

fn seed(typed: &str) -> Result<u64, String> {
    spelling::whole(typed)
        .and_then(|seed| seed.try_into().ok())
        .ok_or_else(|| format!("give a whole number from 0 to {}", u64::MAX))
}

fn precision(typed: &str) -> Result<f64, String> {
    spelling::fraction(typed)
        .filter(|precision| (1e-6..1.0).contains(precision))
        .ok_or_else(|| "give a fraction from 0.000001 to under 1, as in 0.001 or 0.1%".into())
}

impl Overrides {
    pub(super) fn apply(&self, draft: &Draft) -> Result<Draft, Error> {
        let settings =
            Error::gather(self.set.iter().map(|typed| Setting::parse(draft.rule_set, typed)));
        let settings = settings.map_err(|error| {
            Error::rendered(format!(
                "{error}\n  = note: this is --set, applied to {}",
                draft.path()
            ))
        })?;
        Ok(draft.with(&settings))
    }

    pub(super) fn read(&self, file: &std::path::Path) -> Result<Draft, Error> {
        self.apply(&Draft::read(file)?)
    }
}

/// A flag as it would be typed, once for each of its values.
pub(super) fn spelt<T: ToString>(flag: &str, values: impl IntoIterator<Item = T>) -> Vec<String> {
    values.into_iter().flat_map(|value| [format!("--{flag}"), value.to_string()]).collect()
}

impl Playing {
    /// Must come before any parallel work.
    pub(super) fn start_threads(&self) -> Result<(), Error> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0).into())
            .build_global();
        pool.map_err(|error| {
            Error::new(format!(
                "cannot start the threads: {error}\n  = help: ask for fewer with --threads"
            ))
        })
    }

    /// Does some work under these flags, with a progress bar if it is long.
    pub(super) fn study<T>(
        &self,
        is_quiet: bool,
        work: impl FnOnce(Analyst) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut options = match self.sampler {
            Sampler::Tuned => Options::default(),
            Sampler::Portable => Options::default().kernel(Kernel::Portable),
            Sampler::Direct => Options::default().path(Path::Direct),
        };
        (options.trials, options.seed, options.precision) =
            (self.trials, self.overrides.seed, self.precision);
        options.method = if self.exact {
            Method::Exact
        } else if self.no_exact {
            Method::Sampled
        } else {
            Method::Both
        };
        watching(is_quiet, |watch| work(Analyst::new(options, watch)))
    }

    /// The flags that change a figure.
    pub(super) fn spelt(&self) -> Vec<String> {
        let switches = [
            (self.exact, "--exact"),
            (self.no_exact, "--no-exact"),
            (self.sampler == Sampler::Direct, "--sampler=direct"),
        ];
        let switches =
            switches.iter().filter(|switch| switch.0).map(|switch| switch.1.to_string()).collect();
        let Overrides { set, seed } = &self.overrides;
        [
            spelt("set", set),
            spelt("trials", self.trials),
            spelt("precision", self.precision),
            spelt("seed", *seed),
            switches,
        ]
        .concat()
    }
}
