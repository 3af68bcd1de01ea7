//! criterion benchmarks of the sampler, the solver, a sweep and the report.

use augury::internals::{Kernel, Path};
use augury::{Method, Options, Scenario};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const WORKLOADS: [&str; 7] =
    ["true20", "tier", "bash", "immu", "skill-ritual", "true20-long", "bash-attacked"];

fn workload(name: &str) -> Scenario {
    Scenario::read(format!("benches/workloads/{name}.toml")).unwrap()
}

fn sampler(criterion: &mut Criterion) {
    let sampled = Options::default().method(Method::Sampled);
    for (path, options, trials) in [
        ("tuned", sampled, 1 << 24),
        ("portable", sampled.kernel(Kernel::Portable), 1 << 24),
        ("direct", sampled.path(Path::Direct), 1 << 21),
    ] {
        let mut group = criterion.benchmark_group(format!("sampler/{path}"));
        for (number, name) in WORKLOADS.into_iter().enumerate() {
            let (scenario, trials) =
                (workload(name), if number < 5 { trials } else { trials / 16 });
            group.throughput(Throughput::Elements(trials));
            group.bench_function(name, |bench| {
                bench.iter(|| scenario.analyze(options.trials(trials)).unwrap())
            });
        }
    }
}

fn solver(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("solver");
    for name in WORKLOADS {
        // A scenario keeps the odds of its rolls, so each run gets a fresh one.
        let solve = |scenario: Scenario| {
            scenario.analyze(Options::default().method(Method::Exact)).unwrap()
        };
        group.bench_function(name, |bench| {
            bench.iter_batched(|| workload(name), solve, criterion::BatchSize::SmallInput)
        });
    }
}

fn commands(criterion: &mut Criterion) {
    let sweep = "sweep benches/workloads/skill-ritual.toml --vary caster.skill=1..30 --vary ritual.dc=11..40 --no-report";
    for (name, arguments) in [
        ("sweep/sampled", sweep.to_string()),
        ("sweep/exact", format!("{sweep} --exact")),
        ("report/one", "run benches/workloads/bash.toml --out".to_string()),
        ("report/library", "run scenarios --out".to_string()),
    ] {
        let run = || {
            let out = tempfile::tempdir().unwrap();
            let mut augury = assert_cmd::Command::new(env!("CARGO_BIN_EXE_augury"));
            augury
                .args(arguments.split(' '))
                .args(arguments.ends_with("--out").then_some(out.path()))
                .assert()
                .success()
        };
        criterion.bench_function(name, |bench| bench.iter(run));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(std::time::Duration::from_secs(1)).measurement_time(std::time::Duration::from_secs(2));
    targets = sampler, solver, commands
}
criterion_main!(benches);
