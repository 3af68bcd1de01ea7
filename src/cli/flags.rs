//! Defines the flags that several commands share.

use super::progress::{ProgressDisplay, with_a_display};
use crate::analysis::{Method, Options};
use crate::engine::sampler::{Kernel, Path};
use crate::error::Error;
use crate::keys::spelling;
use crate::scenario::Look;
use crate::study::Study;
use crate::systems::layout::MOST_TRIALS;
use clap::{Args, ValueEnum};
use std::path::PathBuf;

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
pub(super) struct Bases {
    /// A scenario, such as a caster, to play each ritual of a book for. Can be repeated
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,
    /// The sheet of a workbook, by its name or its place [default: the first with headings]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Read a list's column as a key, as in "Spell level=ritual.tier"; "Cost=none" keeps it as your own. Can be repeated
    #[arg(long = "column", value_name = "HEADING=KEY")]
    mappings: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Charts")]
pub(super) struct Styling {
    /// The first chart's title, in place of its finding
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// From 320 to 2000 [default: 500]
    #[arg(long, value_name = "PIXELS")]
    width: Option<u32>,
    /// From 200 to 4000 [default: what it needs, up to 720]
    #[arg(long, value_name = "PIXELS")]
    height: Option<u32>,
    /// Draw only the charts that have this in their files' names, as in silver
    #[arg(long, value_name = "NAME")]
    chart: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Charts")]
pub(super) struct Labels {
    /// Your words for a varied key, as in "caster.rank=Skill"; or for a value, as in "caster.trained:true=Trained"; or for a list's caster, as in "novice=Apprentice". Can be repeated
    #[arg(long = "label", value_name = "KEY[:VALUE]=TEXT")]
    pub(super) labels: Vec<String>,
}

impl Styling {
    pub(super) fn look(&self) -> Look {
        Look {
            title: self.title.clone(),
            width: self.width,
            height: self.height,
            chart: self.chart.clone(),
            ..Look::default()
        }
    }
}

impl Bases {
    pub(super) fn laid_on<'a>(&self, study: Study<'a>) -> Study<'a> {
        let study = self.sheet.iter().fold(study, |study, sheet| study.on_sheet(sheet));
        let study = self.mappings.iter().fold(study, |study, mapping| study.column(mapping));
        self.with.iter().fold(study, Study::with)
    }
}

impl Overrides {
    pub(super) fn laid_on<'a>(&self, mut study: Study<'a>, options: Options) -> Study<'a> {
        study.analyst.options = Options { seed: self.seed, ..options };
        self.set.iter().fold(study, |study, setting| study.set(setting))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Playing")]
pub(super) struct Playing {
    #[command(flatten)]
    pub(super) overrides: Overrides,
    /// A figure of your own, in quotes, as in "value=damage / silver"; can be repeated
    #[arg(long = "figure", value_name = "NAME=FORMULA")]
    figures: Vec<String>,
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
    #[arg(long, value_enum, ignore_case = true, default_value_t = SamplerFlag::Tuned, hide_short_help = true)]
    sampler: SamplerFlag,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum SamplerFlag {
    /// Tables, with the widest vectors that the processor has
    Tuned,
    /// Tables, without AVX-512; the same figures
    Avx2,
    /// Tables, without AVX2 either; the same figures
    Portable,
    /// Die by die, with no table; other draws, so other samples
    Direct,
}

fn unambiguous(typed: &str) -> Result<&str, String> {
    let checked = spelling::refuse_a_grouping_point(typed, |_| true);
    checked.map(|()| typed).map_err(|(message, fix)| format!("{message}; {fix}"))
}

fn trials(typed: &str) -> Result<u64, String> {
    let trials = spelling::count(unambiguous(typed)?)
        .and_then(|count| u64::try_from(count).ok())
        .filter(|count| (1..=MOST_TRIALS).contains(count));
    trials.ok_or_else(|| {
        "give a whole number from 1 up to the limit of 1e12, as in 10M, 1e7 or 1_000_000".into()
    })
}

fn seed(typed: &str) -> Result<u64, String> {
    spelling::whole(unambiguous(typed)?)
        .and_then(|seed| seed.try_into().ok())
        .ok_or_else(|| format!("give a whole number from 0 to {}", u64::MAX))
}

fn precision(typed: &str) -> Result<f64, String> {
    spelling::fraction(typed)
        .filter(|precision| (1e-6..1.0).contains(precision))
        .ok_or_else(|| "give a fraction from 0.000001 to under 1, as in 0.001 or 0.1%".into())
}

impl Playing {
    /// Does some work under these flags, showing its progress if it is long.
    pub(super) fn study<T>(
        &self,
        is_quiet: bool,
        work: impl for<'a> FnOnce(Study<'a>, &'a ProgressDisplay) -> Result<T, Error>,
    ) -> Result<T, Error> {
        start_threads(self.threads)?;
        with_a_display(is_quiet, |display| {
            work(self.laid_on(Study::new(Options::default()).watched_by(display)), display)
        })
    }

    pub(super) fn laid_on<'a>(&self, study: Study<'a>) -> Study<'a> {
        let mut options = match self.sampler {
            SamplerFlag::Tuned => Options::default(),
            SamplerFlag::Avx2 => Options::default().kernel(Kernel::Avx2),
            SamplerFlag::Portable => Options::default().kernel(Kernel::Portable),
            SamplerFlag::Direct => Options::default().path(Path::Direct),
        };
        (options.trials, options.precision) = (self.trials, self.precision);
        options.method = match (self.exact, self.no_exact) {
            (true, _) => Method::Exact,
            (_, true) => Method::Sampled,
            _ => Method::Both,
        };
        let study = self.figures.iter().fold(study, |study, figure| study.figure(figure));
        self.overrides.laid_on(study, options)
    }
}

pub(super) fn start_threads(threads: Option<u16>) -> Result<(), Error> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0).into())
        // A thread that waits takes on other scenarios, each of which needs stack.
        .stack_size(32 << 20)
        .build_global()
        .map_err(|error| {
            Error::with_help(
                format!("cannot start the threads: {error}"),
                "ask for fewer with --threads",
            )
        })
}

pub(super) fn borrowed(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}
