//! Long plans, small samples, campaigns, rule files and lists.

use crate::by_hand;
use crate::timing::{against, augury, best_of, seconds, time_and_memory};
use augury::{Method, Options, Scenario};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use std::path::Path;

pub fn against_a_release(release: &Path) {
    println!("\n| Job | Seconds | Over the release |\n|---|--:|--:|");
    for job in [
        "run benches/workloads/true20-long.toml --no-exact --trials 20M",
        "run benches/workloads/bash-attacked.toml --no-exact --trials 100M",
        "run tests/cases/hopeless.toml --no-exact --trials 1M",
        "run tests/cases/endless.toml --no-exact --trials 100",
        // CSV has no remark on the other reading, so both programs play as many trials.
        "run tests/cases/hopeless.toml --no-exact --trials 1M --format csv",
        "run tests/cases/endless.toml --no-exact --trials 100 --format csv",
        "sweep tests/cases/long-ward.toml --vary caster.willpower=1..10 --no-exact --trials 1000",
        "tune tests/cases/armor.toml --vary plan.tries=1..400 --target success=99.9%",
        "run benches/workloads/campaign.toml --exact",
        "run benches/workloads/campaign.toml --no-exact --trials 20M",
        "run benches/workloads/best-play.toml --exact",
    ] {
        let (seconds, speed_up) = against(release, &format!("{job} --no-report"));
        println!("| `{job}` | {seconds:.2} | {speed_up:.2} |");
    }
}

pub fn against_loops() {
    println!(
        "\n| File | Million trials | Million a second | Over a hand-written loop |\n|---|--:|--:|--:|"
    );
    let rules = |name| format!("tests/reference/rules/{name}.rules");
    // A campaign's tables cost as much for any sample, so a smaller one feels them more.
    for millions in [20, 100] {
        beside_a_loop("benches/workloads/campaign.toml", millions, "steps_won", by_hand::campaign);
    }
    beside_a_loop(&rules("extended-pool"), 50, "success", by_hand::extended_pool);
    beside_a_loop(&rules("gathering"), 200, "success", by_hand::gathering);
}

/// The loop must come within 6 standard errors of the exact figure, or it plays other rules.
fn beside_a_loop(file: &str, millions: u64, metric: &str, trial: impl Fn(&mut Rng) -> u64 + Sync) {
    let solved = Scenario::read(file).unwrap().analyze(Options::default().method(Method::Exact));
    let exact = solved.unwrap().estimate(metric).unwrap().exact().unwrap();
    let [ours, theirs] = best_of(|| {
        let theirs = seconds(|| {
            let (mean, error) = by_hand::mean(millions * 1_000_000, &trial);
            assert!((mean - exact).abs() < 6.0 * error, "{file}: {mean} by hand, and not {exact}");
        });
        let ours = augury(&format!("run {file} --no-exact --no-report --trials {millions}M"));
        [ours, theirs].map(|seconds| millions as f64 / seconds)
    });
    println!("| {file} | {millions} | {ours:.0} | {:.2} |", ours / theirs);
}

pub fn by_themselves() {
    println!("\n| Job | Seconds | MB |\n|---|--:|--:|");
    let out = tempfile::tempdir().unwrap();
    let true20 = "benches/workloads/true20.toml";
    let cells = |dcs| format!("sweep {true20} --vary caster.rank=1..100 --vary ritual.dc=1..{dcs}");
    let pool = "--set caster.pool=30 --set ritual.rolls=10 --set ritual.needed=100";
    let jobs = [
        "run scenarios".into(),
        "run benches/workloads/campaign.toml --exact".into(),
        "run benches/workloads/best-play.toml --exact".into(),
        format!("run tests/reference/rules/extended-pool.rules {pool} --exact"),
        format!("run {true20} --trials 1M"),
        format!("run {true20} --trials 10000M"),
        format!("{} --exact", cells(100)),
        format!("{} --vary caster.fortitude=1..10 --exact", cells(100)),
    ];
    for (number, job) in jobs.iter().enumerate() {
        let folder = out.path().join(number.to_string());
        let (seconds, megabytes) = time_and_memory(&format!("{job} --out {}", folder.display()));
        println!("| `{job}` | {seconds:.2} | {megabytes:.0} |");
    }
}

/// Both are solved: a population beside the sweep of the same cells, and parties of growing size.
pub fn many_casters() {
    let exact = |job: &str| 1.0 / augury(&format!("{job} --exact --no-report -q"));
    let cells = "--vary caster.rank=1..25 --vary caster.ability=-2..5 --vary caster.fortitude=1..5";
    let [population, sweep] = best_of(|| {
        [
            exact("run benches/workloads/population.toml"),
            exact(&format!("sweep benches/workloads/true20.toml {cells} --format csv")),
        ]
    });
    println!("\n| Job | Seconds | Over the time of |\n|---|--:|---|");
    println!(
        "| A population of 1,000 | {:.2} | the sweep of 1,000 cells: {:.2} |",
        1.0 / population,
        sweep / population
    );
    let [party, alone] = best_of(|| {
        ["party", "campaign"].map(|name| exact(&format!("run benches/workloads/{name}.toml")))
    });
    println!(
        "| A party of four, over 20 steps | {:.2} | one caster's 20: {:.2} |",
        1.0 / party,
        alone / party
    );
}
