//! The whole program against its baselines, in turn, as ratios from one run.
//!
//! `AUGURY_PEERS` names a folder with the baselines: `plain/`, a Rust package whose program takes a
//! workload and a number of trials, `python_peers.py`, and `cpython.py`, which plays a rule file. Without it those rows are left out.
//! `AUGURY_RELEASE` names the program of an earlier release, to hold this one against.
//! With the argument `books`, only the questions about a book are timed. Memory is measured by GNU `time`.

mod books;
mod by_hand;
mod jobs;
mod language;
mod timing;

use augury::internals::Kernel;
use augury::{Draft, Method, Options, Scenario};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use timing::{against, augury, best_of, output, seconds};

// The program's, since the solver is timed in this process.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const WORKLOADS: [&str; 5] = ["true20", "tier", "bash", "immu", "skill-ritual"];

type Rates = [f64; 5];

/// Million trials a second.
fn rate(workload: &str, millions: f64, flags: &str) -> f64 {
    millions
        / augury(&format!(
            "run benches/workloads/{workload}.toml --trials {millions}M --no-report {flags}"
        ))
}

fn row(name: &str, figures: Rates, decimals: usize) {
    let mean = pxfm::f_pow(figures.iter().product(), 0.2);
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

/// Seconds, with the odds of the rolls worked out afresh.
fn solving(name: &str) -> f64 {
    static FILES_MADE: AtomicU32 = AtomicU32::new(0);
    let text = std::fs::read_to_string(format!("benches/workloads/{name}.toml")).unwrap();
    let text = text.replace(&format!("system = {name:?}"), "system = \"it.rules\"");
    // The scenarios of one rule file share its odds, so each solve has a file of its own.
    let scenario = |_| {
        let rules = format!("extends({name:?}) # {}", FILES_MADE.fetch_add(1, Ordering::Relaxed));
        let files =
            BTreeMap::from([(PathBuf::from("it.toml"), text.clone()), ("it.rules".into(), rules)]);
        Draft::read_from(&files, "it.toml").unwrap().scenario().unwrap()
    };
    let solve = |scenario: &Scenario| {
        let exactly = Options::default().method(Method::Exact);
        seconds(|| scenario.analyze(exactly).unwrap().estimate("success").unwrap())
    };
    // All are read first, so that the solves follow each other as Icepool's do.
    Vec::from_iter((0..50).map(scenario)).iter().map(solve).fold(f64::INFINITY, f64::min)
}

/// For each workload: our solves a second, NumPy's and Numba's million trials a second, and Icepool's solves.
fn in_process(peers: Option<&Path>) -> [f64; 20] {
    let python: Option<serde_json::Value> = peers.map(|peers| {
        serde_json::from_str(&output(Command::new("python3").arg(peers.join("python_peers.py"))))
            .unwrap()
    });
    let of = |peer| {
        WORKLOADS
            .map(|name| python.as_ref().map_or(0.0, |python| python[name][peer].as_f64().unwrap()))
    };
    let solves = WORKLOADS.map(|name| 1.0 / solving(name));
    [solves, of("numpy"), of("numba"), of("icepool_ms").map(|ms| 1e3 / ms)]
        .concat()
        .try_into()
        .unwrap()
}

/// How many times as fast as an earlier release this program is.
fn against_a_release(release: &Path) {
    let speed_up = |arguments: &str| against(release, arguments).1;
    let run = |flags: &str| {
        WORKLOADS
            .map(|name| speed_up(&format!("run benches/workloads/{name}.toml --no-report {flags}")))
    };
    row("the tuned path over the release's", run("--trials 3000M"), 2);
    row("the direct path over the release's", run("--trials 1M --sampler direct"), 2);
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
    if std::env::args().any(|argument| argument == "books") {
        books::by_themselves();
        return jobs::many_casters();
    }
    let peers = std::env::var_os("AUGURY_PEERS").map(PathBuf::from);
    let plain = peers.as_deref().map(build_plain);
    let measured = WORKLOADS.map(|name| {
        best_of(|| {
            let by_hand = plain.as_ref().map_or(0.0, |plain| {
                100.0 / seconds(|| output(Command::new(plain).args([name, "100000000"])))
            });
            let [tuned, avx2, portable] = ["tuned", "avx2", "portable"]
                .map(|sampler| rate(name, 3000.0, &format!("--threads 2 --sampler {sampler}")));
            let ceiling = 4000.0 / seconds(|| Kernel::Best.only_generate(4_000_000_000));
            [
                by_hand,
                tuned,
                avx2,
                portable,
                rate(name, 5.0, "--threads 2 --sampler direct"),
                rate(name, 3000.0, "--threads 1"),
                ceiling,
            ]
        })
    });
    let [by_hand, tuned, avx2, portable, direct, one_thread, ceiling] =
        std::array::from_fn(|at| measured.map(|rates| rates[at]));
    let steps = WORKLOADS.map(|name| {
        workload(name).analyze(Options::default()).unwrap().draws().unwrap() as f64 / 1e6
    });
    // A solve is over in microseconds, so these are taken three times as often to meet a quiet moment.
    let rates = best_of(|| best_of(|| in_process(peers.as_deref())));
    let [solves, numpy, numba, icepool]: [Rates; 4] = rates.as_chunks().0.try_into().unwrap();

    println!("| | {} | geometric mean |\n|---|{}", WORKLOADS.join(" | "), "--:|".repeat(6));
    row("Augury, million trials a second", tuned, 0);
    row("the widest vectors over AVX2", over(tuned, avx2), 2);
    row("2 threads over 1", over(tuned, one_thread), 2);
    row(
        "draws a second, as a share of the generator's",
        over(std::array::from_fn(|at| tuned[at] * steps[at]), ceiling),
        2,
    );
    row("the solver, microseconds", solves.map(|solves| 1e6 / solves), 0);
    let release = std::env::var_os("AUGURY_RELEASE").map(PathBuf::from);
    if let Some(release) = &release {
        against_a_release(release);
    }
    if peers.is_some() {
        row("hand-written Rust, million trials a second", by_hand, 0);
        row("Augury over hand-written Rust", over(tuned, by_hand), 1);
        row("the portable kernel over hand-written Rust", over(portable, by_hand), 1);
        row("the direct path over hand-written Rust", over(direct, by_hand), 3);
        row(
            "Augury over the better of NumPy and Numba",
            over(tuned, std::array::from_fn(|at| numpy[at].max(numba[at]))),
            0,
        );
        row("the solver over Icepool", over(solves, icepool), 0);
    }
    println!(
        "\nThe generator alone makes {:.0} million draws a second.",
        ceiling.into_iter().fold(0.0, f64::max)
    );

    if let Some(release) = &release {
        jobs::against_a_release(release);
    }
    if let Some(peers) = &peers {
        language::against_cpython(peers);
        language::against_icepool();
    }
    jobs::against_loops();
    jobs::by_themselves();
    books::by_themselves();
    jobs::many_casters();
}
