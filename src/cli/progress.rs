//! A progress bar, on a terminal only, and only once a job has proved long.

use crate::analysis::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::io::IsTerminal;
use std::sync::Once;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_millis(400);
const TICKS_PER_JOB: f64 = 1e9;

pub(super) struct Bar {
    bar: Option<ProgressBar>,
    shown: Once,
}

impl Bar {
    pub(super) fn new(is_quiet: bool) -> Self {
        let bar = (!is_quiet && std::io::stderr().is_terminal()).then(|| {
            let style = ProgressStyle::with_template("{bar:40} {percent}%, {eta} left")
                .unwrap_or(ProgressStyle::default_bar());
            ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden())
                .with_style(style)
                .with_finish(ProgressFinish::AndClear)
        });
        Self { bar, shown: Once::new() }
    }
}

impl Progress for Bar {
    fn expect(&self, jobs: usize) {
        self.bar.iter().for_each(|bar| bar.inc_length((jobs as f64 * TICKS_PER_JOB) as u64));
    }

    fn advance(&self, share: f64) {
        let Some(bar) = &self.bar else { return };
        if !self.shown.is_completed() && bar.elapsed() > PATIENCE {
            self.shown.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        bar.inc((share * TICKS_PER_JOB) as u64);
    }
}
