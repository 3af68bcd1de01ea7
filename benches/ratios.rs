//! The whole program against its baselines, in turn, as ratios from one run.
//!
//! `AUGURY_PEERS` names a folder with the baselines: `plain/`, a Rust package whose program takes a
//! workload and a number of trials, and `python_peers.py`. Without it those rows are left out.
//! `AUGURY_RELEASE` names the program of an earlier release, to hold this one against.

use augury::internals::Kernel;
use augury::{Draft, Method, Options, Scenario};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const WORKLOADS: [&str; 5] = ["true20", "tier", "bash", "immu", "skill-ritual"];
/// Each figure is the best of so many rounds, since noise only ever slows a program.
const ROUNDS: usize = 5;

type Rates = [f64; 5];

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn augury(arguments: &str) -> f64 {
    seconds(|| {
        output(Command::new(env!("CARGO_BIN_EXE_augury")).args(arguments.split_whitespace()))
    })
}

/// Million trials a second.
fn rate(workload: &str, millions: f64, flags: &str) -> f64 {
    millions
        / augury(&format!(
            "run benches/workloads/{workload}.toml --trials {millions}M --no-report {flags}"
        ))
}

/// The greatest of each of some measures, taken in turn.
fn best_of<const N: usize>(measure: impl Fn() -> [f64; N]) -> [f64; N] {
    (0..ROUNDS)
        .map(|_| measure())
        .reduce(|best, next| std::array::from_fn(|at| best[at].max(next[at])))
        .unwrap()
}

fn row(name: &str, figures: Rates, decimals: usize) {
    let mean = figures.iter().product::<f64>().powf(0.2);
    let cells: String =
        figures.iter().chain([&mean]).map(|figure| format!(" {figure:.decimals$} |")).collect();
    println!("| {name} |{cells}");
}

fn over(rates: Rates, baseline: Rates) -> Rates {
    std::array::from_fn(|at| rates[at] / baseline[at])
}

fn build_plain(peers: &Path) -> PathBuf {
    let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join("plain");
    std::fs::create_dir_all(copy.join("src")).unwrap();
    std::fs::write(
        copy.join("src/main.rs"),
        std::fs::read(peers.join("plain/src/main.rs")).unwrap(),
    )
    .unwrap();
    std::fs::write(
        copy.join("Cargo.toml"),
        std::fs::read_to_string(peers.join("plain/Cargo.toml")).unwrap() + "\n[workspace]\n",
    )
    .unwrap();
    output(
        Command::new(env!("CARGO"))
            .args(["build", "--release", "--target-dir", "target"])
            .current_dir(&copy),
    );
    copy.join("target/release/plain")
}

fn workload(name: &str) -> Scenario {
    Scenario::read(format!("benches/workloads/{name}.toml")).unwrap()
}

/// Microseconds, with the odds of the rolls worked out afresh.
fn solving(name: &str) -> f64 {
    let text = std::fs::read_to_string(format!("benches/workloads/{name}.toml")).unwrap();
    let system = workload(name).ritual().sheet().system().to_string();
    let once = |round| {
        // The scenarios of one rule file share its odds, so each round has a file of its own.
        let files = BTreeMap::from([
            (
                PathBuf::from("it.toml"),
                text.replace(&format!("system = \"{system}\""), "system = \"it.rules\""),
            ),
            ("it.rules".into(), format!("extends({system:?}) # {name} {round}")),
        ]);
        let scenario = Draft::read_from(&files, "it.toml").unwrap().scenario().unwrap();
        seconds(|| {
            scenario
                .analyze(Options::default().method(Method::Exact))
                .unwrap()
                .estimate("success")
                .unwrap()
        })
    };
    (0..50).map(once).fold(f64::INFINITY, f64::min) * 1e6
}

/// How many times as fast as an earlier release this program is.
fn against_a_release(release: &Path) {
    let speed_up = |arguments: &str| {
        let [now, then] = best_of(|| {
            let then = seconds(|| output(Command::new(release).args(arguments.split_whitespace())));
            [1.0 / augury(arguments), 1.0 / then]
        });
        now / then
    };
    let run = |flags: &str| {
        WORKLOADS
            .map(|name| speed_up(&format!("run benches/workloads/{name}.toml --no-report {flags}")))
    };
    row("the tuned path over the release's", run("--trials 3000M"), 2);
    row("the direct path over the release's", run("--trials 2M --sampler direct"), 2);
    let cells = [
        ("caster.rank=1..100", "ritual.dc=1..100"),
        ("caster.bonus=1..100", "ritual.dc=21..120"),
        ("caster.result_bonus=-49..50", "ritual.goal=51..150"),
        ("ritual.threshold=1..100", "caster.waka=1..100"),
        ("caster.skill=1..100", "ritual.dc=1..100"),
    ];
    let sweep = |at: usize| {
        let (name, (rows, columns)) = (WORKLOADS[at], cells[at]);
        speed_up(&format!(
            "sweep benches/workloads/{name}.toml --vary {rows} --vary {columns} --exact --no-report"
        ))
    };
    row("an exact sweep of 10,000 cells over the release's", std::array::from_fn(sweep), 2);
}

fn main() {
    let peers = std::env::var_os("AUGURY_PEERS").map(PathBuf::from);
    let plain = peers.as_deref().map(build_plain);
    let measured = WORKLOADS.map(|name| {
        best_of(|| {
            let by_hand = plain.as_ref().map_or(0.0, |plain| {
                100.0 / seconds(|| output(Command::new(plain).args([name, "100000000"])))
            });
            let [tuned, portable] = ["--threads 2", "--threads 2 --sampler portable"]
                .map(|flags| rate(name, 3000.0, flags));
            let ceiling = 4000.0 / seconds(|| Kernel::Best.only_generate(4_000_000_000));
            [
                by_hand,
                tuned,
                portable,
                rate(name, 2.0, "--threads 2 --sampler direct"),
                rate(name, 3000.0, "--threads 1"),
                ceiling,
            ]
        })
    });
    let [by_hand, tuned, portable, direct, one_thread, ceiling] =
        std::array::from_fn(|at| measured.map(|rates| rates[at]));
    let steps = WORKLOADS.map(|name| {
        workload(name).analyze(Options::default()).unwrap().draws().unwrap() as f64 / 1e6
    });
    let solver = WORKLOADS.map(solving);

    println!("| | {} | geometric mean |\n|---|{}", WORKLOADS.join(" | "), "--:|".repeat(6));
    row("Augury, million trials a second", tuned, 0);
    row("2 threads over 1", over(tuned, one_thread), 2);
    row(
        "draws a second, as a share of the generator's",
        over(std::array::from_fn(|at| tuned[at] * steps[at]), ceiling),
        2,
    );
    row("the solver, microseconds", solver, 0);
    if let Some(release) = std::env::var_os("AUGURY_RELEASE") {
        against_a_release(release.as_ref());
    }
    if let Some(peers) = peers {
        row("hand-written Rust, million trials a second", by_hand, 0);
        row("Augury over hand-written Rust", over(tuned, by_hand), 1);
        row("the portable kernel over hand-written Rust", over(portable, by_hand), 1);
        row("the direct path over hand-written Rust", over(direct, by_hand), 2);
        let python: serde_json::Value = serde_json::from_str(&output(
            Command::new("python3").arg(peers.join("python_peers.py")),
        ))
        .unwrap();
        let [numpy, numba, icepool] = ["numpy", "numba", "icepool_ms"]
            .map(|peer| WORKLOADS.map(|name| python[name][peer].as_f64().unwrap()));
        row(
            "Augury over the better of NumPy and Numba",
            over(tuned, std::array::from_fn(|at| numpy[at].max(numba[at]))),
            0,
        );
        row(
            "the solver over Icepool",
            over(icepool.map(|milliseconds| milliseconds * 1e3), solver),
            0,
        );
    }
    println!(
        "\nThe generator alone makes {:.0} million draws a second.",
        ceiling.into_iter().fold(0.0, f64::max)
    );

    for name in ["true20-long", "bash-attacked"] {
        let [tuned, direct] = best_of(|| {
            [
                rate(name, 5.0, "--no-exact --format csv"),
                rate(name, 0.1, "--no-exact --format csv --sampler direct"),
            ]
        });
        println!(
            "{name}: {tuned:.1} million trials a second, {:.1} times the direct path; solved in {:.0} ms.",
            tuned / direct,
            solving(name) / 1e3
        );
    }
    for name in ["campaign", "best-play"] {
        let [rate] = best_of(|| {
            [1.0 / augury(&format!("run benches/workloads/{name}.toml --exact --no-report"))]
        });
        println!("{name} is solved in {:.2} s.", 1.0 / rate);
    }
    let pool = "run tests/reference/rules/extended-pool.rules --set caster.pool=30 --set ritual.rolls=10 --set ritual.needed=100";
    println!(
        "A pool of 30 dice, rolled ten times, is solved in {:.2} s.",
        augury(&format!("{pool} --exact --no-report"))
    );
    let file = "benches/workloads/skill-ritual.toml --no-report";
    let sweep = format!("sweep {file} --vary caster.skill=1..30 --vary ritual.dc=11..40");
    let out = tempfile::tempdir().unwrap();
    let [sampled, single, exact, library] = best_of(|| {
        let library =
            format!("run scenarios --out {}", tempfile::tempdir_in(&out).unwrap().path().display());
        [sweep.clone(), format!("run {file} --trials 900M"), format!("{sweep} --exact"), library]
            .map(|arguments| 1.0 / augury(&arguments))
    });
    println!(
        "A 30 × 30 sweep takes {:.2} times one run of 900 million trials, and {:.2} s with --exact.",
        single / sampled,
        1.0 / exact
    );
    println!("The library of scenarios runs and renders in {:.2} s.", 1.0 / library);
}
