//! Running programs, and timing them.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

pub const AUGURY: &str = env!("CARGO_BIN_EXE_augury");
/// Each figure is the best of so many rounds, since noise only ever slows a program.
const ROUNDS: usize = 3;

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// In seconds.
pub fn augury(arguments: &str) -> f64 {
    seconds(|| output(Command::new(AUGURY).args(arguments.split_whitespace())))
}

/// The greatest of each of some measures, taken in turn.
pub fn best_of<const N: usize>(measure: impl Fn() -> [f64; N]) -> [f64; N] {
    (0..ROUNDS)
        .map(|_| measure())
        .reduce(|best, next| std::array::from_fn(|at| best[at].max(next[at])))
        .unwrap()
}

/// The seconds that this program takes, and how many times as fast as an earlier release that is.
pub fn against(release: &Path, arguments: &str) -> (f64, f64) {
    let [now, then] = best_of(|| {
        let then = seconds(|| output(Command::new(release).args(arguments.split_whitespace())));
        [1.0 / augury(arguments), 1.0 / then]
    });
    (1.0 / now, now / then)
}

/// Seconds and the most megabytes held, by GNU `time`.
pub fn time_and_memory(arguments: &str) -> (f64, f64) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new("time");
    command.args(["-f", "%M", "-o"]).arg(file.path()).arg(AUGURY);
    let seconds = seconds(|| output(command.args(arguments.split_whitespace())));
    let kilobytes: f64 = std::fs::read_to_string(file).unwrap().trim().parse().unwrap();
    (seconds, kilobytes * 1024.0 / 1e6)
}
