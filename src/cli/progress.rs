//! Shows progress and the time left, once a job has proved long: a bar on a terminal, and else a
//! line now and then.

use super::output::say;
use crate::analysis::Progress;
use crate::words::{duration, printable, significant, trimmed};
use indicatif::{ProgressBar, ProgressStyle};
use std::collections::HashSet;
use std::io::IsTerminal;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(100);
const BEFORE_A_BAR: Duration = Duration::from_millis(400);
const BEFORE_A_LINE: Duration = Duration::from_millis(1500);
const BAR_STEPS: u64 = 1000;

pub(super) struct ProgressDisplay {
    is_quiet: bool,
    started: Instant,
    done: Mutex<WorkDone>,
    said: Mutex<HashSet<String>>,
    bar: ProgressBar,
}

#[derive(Clone, Copy, Default)]
struct WorkDone {
    expected: f64,
    jobs: f64,
    /// This says when the first of the work was done, and how much. The solver's time before that
    /// says nothing of the rate.
    first: Option<(Instant, f64)>,
}

/// Does some work, and shows its progress meanwhile.
pub(super) fn with_a_display<T>(is_quiet: bool, work: impl FnOnce(&ProgressDisplay) -> T) -> T {
    let display = ProgressDisplay {
        is_quiet,
        started: Instant::now(),
        done: Mutex::default(),
        said: Mutex::default(),
        bar: ProgressBar::hidden(),
    };
    std::thread::scope(|scope| {
        let (_at_work, until_done) = channel();
        // Without a thread to spare, the work goes on with no display.
        let _ = std::thread::Builder::new().spawn_scoped(scope, || display.show(until_done));
        work(&display)
    })
}

impl ProgressDisplay {
    fn update<T>(&self, change: impl FnOnce(&mut WorkDone) -> T) -> T {
        change(&mut self.done.lock().unwrap_or_else(|poisoned| poisoned.into_inner()))
    }

    /// Keeps the bar out of the way of what is printed.
    pub(super) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    fn say_once(&self, message: String) {
        if !self.is_quiet && self.said.lock().is_ok_and(|mut said| said.insert(message.clone())) {
            self.bar.suspend(|| say(printable(&message)));
        }
    }

    fn show(&self, until_done: Receiver<()>) {
        let is_terminal = std::io::stderr().is_terminal();
        let mut next = if is_terminal { BEFORE_A_BAR } else { BEFORE_A_LINE };
        let mut has_estimated = false;
        while !self.is_quiet && until_done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            let (done, elapsed) = (self.update(|done| *done), self.started.elapsed());
            let left = self.time_left(done).filter(|_| done.jobs < done.expected);
            let is_first_estimate = elapsed > BEFORE_A_LINE && left.is_some() && !has_estimated;
            if elapsed < next && !is_first_estimate {
                continue;
            }
            has_estimated |= left.is_some();
            let share = (done.jobs / done.expected.max(1.0)).min(0.99);
            let said = match &left {
                Some(left) => format!(
                    "{}% done, about {left} left",
                    trimmed(significant(100.0 * share, 2), 6)
                ),
                None if done.jobs > 0.0 => "nearly done".to_string(),
                None => "solving; no estimate yet".to_string(),
            };
            if is_terminal {
                self.draw(share, said);
            } else {
                say(format_args!("progress: {said}"));
                next = 4 * elapsed;
            }
        }
        self.bar.finish_and_clear();
    }

    fn time_left(&self, done: WorkDone) -> Option<String> {
        let (first_at, first) = done.first?;
        let seconds_each = if done.jobs > 3.0 * first {
            first_at.elapsed().as_secs_f64() / (done.jobs - first)
        } else {
            self.started.elapsed().as_secs_f64() / done.jobs
        };
        let seconds = ((done.expected - done.jobs) * seconds_each).ceil();
        let round = [3600.0, 60.0].into_iter().find(|&unit| seconds >= 2.0 * unit).unwrap_or(1.0);
        Some(duration(significant(seconds / round, 2).round() * round / 60.0))
    }

    fn draw(&self, share: f64, said: String) {
        if self.bar.length().is_none() {
            self.bar.set_style(
                ProgressStyle::with_template("{bar:30} {msg}")
                    .unwrap_or(ProgressStyle::default_bar()),
            );
            self.bar.set_length(BAR_STEPS);
            self.bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        }
        self.bar.set_position((share * BAR_STEPS as f64) as u64);
        self.bar.set_message(said);
    }
}

impl Progress for ProgressDisplay {
    fn expect(&self, jobs: usize) {
        self.update(|done| done.expected += jobs as f64);
    }

    fn advance(&self, share: f64) {
        self.update(|done| {
            done.jobs += share;
            if done.first.is_none() && share > 0.0 {
                done.first = Some((Instant::now(), share));
            }
        });
    }

    fn note(&self, note: &str) {
        self.say_once(format!("note: {note}"));
    }

    fn warn(&self, warning: &str) {
        self.say_once(format!("warning: {warning}"));
    }
}
