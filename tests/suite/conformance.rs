//! What must hold of every system: chances sum to 1, every trial ends, and the solver and all
//! three ways of sampling agree.

use crate::support::{SYSTEMS, assert_close, root};
use augury::internals::{Kernel, Path};
use augury::{DataFrame, Method, Options, Results, Scenario};

/// Bernstein's inequality, with a false-alarm rate of 1e-10 for each figure. The suite tests
/// fewer than 100,000 figures, so all of them together raise one for 1 set of seeds in 100,000.
#[track_caller]
pub fn assert_sample_fits(results: &Results, metric: &str, context: &str) {
    let exact = |metric: &str| results.estimate(metric).ok()?.exact();
    let (mean, sampled) =
        (exact(metric).unwrap(), results.estimate(metric).unwrap().sampled().unwrap());
    let sd = exact(&format!("{metric}.sd")).unwrap_or_else(|| (mean * (1.0 - mean)).sqrt());
    let range = exact(&format!("{metric}.max"))
        .zip(exact(&format!("{metric}.min")))
        .map_or(mean.ceil(), |(max, min)| max - min);
    let share = (2e10f64).ln() / results.trials().unwrap() as f64;
    let bound = sd * (2.0 * share).sqrt() + range * share * 2.0 / 3.0 + 1e-9 * mean;
    assert!(
        (sampled - mean).abs() <= bound,
        "{metric} is sampled at {sampled}, but is {mean}, in:\n{context}"
    );
}

fn texts(frame: &DataFrame, column: &str) -> Vec<String> {
    frame.column(column).unwrap().str().unwrap().iter().flatten().map(String::from).collect()
}

/// The direct path plays a tenth of the trials. Gives the paths that were taken, unless the solver gave up and nothing could be compared.
pub fn assert_conforms(scenario: &Scenario, trials: u64, context: &str) -> Option<[Path; 3]> {
    let [first, second, third] = [Path::Cohorts, Path::Particles, Path::Direct].map(|path| {
        let trials = if path == Path::Direct { trials.div_ceil(10) } else { trials };
        let results = scenario.analyze(Options::default().trials(trials).path(path)).unwrap();
        let (outcomes, context) = (results.outcomes(), format!("{path:?}, {context}"));
        let ended: u64 = outcomes.column("count").unwrap().u64().unwrap().iter().flatten().sum();
        assert_eq!(ended, trials, "{context}");
        let exact: Vec<f64> =
            outcomes.column("exact").unwrap().f64().unwrap().iter().flatten().collect();
        if !exact.is_empty() {
            assert_close(exact.iter().sum(), 1.0);
            let means = texts(&results.summary(), "metric")
                .into_iter()
                .filter(|metric| !metric.ends_with("_success") && metric != "never_succeeds");
            let chances =
                texts(&outcomes, "outcome").into_iter().map(|outcome| format!("outcome.{outcome}"));
            means.chain(chances).for_each(|metric| assert_sample_fits(&results, &metric, &context));
        }
        results.path().filter(|_| !exact.is_empty())
    });
    Some([first?, second?, third?])
}

pub fn workload(name: &str) -> Scenario {
    Scenario::read(root().join(format!("benches/workloads/{name}.toml"))).unwrap()
}

#[test]
fn every_path_agrees_with_the_solver_on_the_workloads() {
    for system in SYSTEMS {
        assert_eq!(
            assert_conforms(&workload(system), 1_000_000, system).unwrap(),
            [Path::Cohorts, Path::Particles, Path::Direct]
        );
    }
}

#[test]
fn every_path_agrees_with_the_solver_on_the_mixed_scenarios() {
    for (system, number) in
        SYSTEMS.iter().flat_map(|system| (1..=60).map(move |number| (system, number)))
    {
        let file = format!("tests/reference/mixed/{system}-{number:02}.toml");
        assert_conforms(&Scenario::read(root().join(&file)).unwrap(), 10_000, &file).expect(&file);
    }
}

#[test]
fn long_plans_stay_on_a_tuned_path_and_within_the_solvers_reach() {
    for name in ["true20-long", "bash-attacked"] {
        assert_eq!(assert_conforms(&workload(name), 200_000, name).unwrap()[0], Path::Particles);
    }
}

/// Means would stay right if a leg's ends went to the wrong trials, but the spread would not. By the
/// Dvoretzky–Kiefer–Wolfowitz inequality, each of under 100 metrics raises a false alarm once in 1e9.
#[test]
fn long_trials_are_spread_as_the_solver_says() {
    let gathering = Scenario::read(root().join("tests/reference/rules/gathering.rules")).unwrap();
    let too_wide_for_legs = workload("bash-attacked").with("rules.awry", "continues").unwrap();
    let many_tries = workload("bash").with("plan.tries", "60").unwrap();
    for (scenario, trials) in [
        (workload("true20-long"), 100_000),
        (workload("bash-attacked"), 300_000),
        (too_wide_for_legs.with("ritual.rank", "8").unwrap(), 300_000),
        (many_tries.with("plan.successes", "40").unwrap(), 100_000),
        (workload("campaign"), 300_000),
        (gathering, 1_000_000),
    ] {
        let results = scenario.analyze(Options::default().trials(trials)).unwrap();
        assert_eq!(results.path(), Some(Path::Particles), "{scenario:?}");
        let frame = results.distributions();
        let [sampled, exact] = ["probability", "exact"].map(|column| {
            let chances = frame.column(column).unwrap().f64().unwrap();
            Vec::from_iter(chances.iter().map(|chance| chance.unwrap_or(0.0)))
        });
        let (bound, mut gap) = ((2e9f64.ln() / 2.0 / trials as f64).sqrt(), 0.0);
        for (row, metric) in texts(&frame, "metric").iter().enumerate() {
            gap += sampled[row] - exact[row];
            assert!(gap.abs() < bound, "{metric} is out by {gap} in {}", scenario.name());
        }
    }
}

#[test]
fn a_rank_12_ritual_under_attack_can_be_tried_200_times() {
    let long = workload("bash-attacked")
        .with("ritual.rank", "12")
        .unwrap()
        .with("plan.tries", "200")
        .unwrap();
    assert_conforms(&long, 2_000, "rank 12").expect("it is solved");
}

#[test]
fn every_kernel_gives_the_same_counts() {
    for name in SYSTEMS.into_iter().chain(["true20-long"]) {
        for path in [Path::Cohorts, Path::Particles] {
            let options = Options::default().method(Method::Sampled).trials(70_003).path(path);
            let [best, others @ ..] = [Kernel::Best, Kernel::Avx2, Kernel::Portable]
                .map(|kernel| workload(name).analyze(options.kernel(kernel)).unwrap());
            assert_ne!(best.path(), Some(Path::Direct), "{name}");
            for other in others {
                assert!(best.distributions().equals_missing(&other.distributions()), "{name}");
            }
        }
    }
}

/// A mean of 2,000 trials is 6 standard errors out for fewer than 1 set of seeds in a million.
#[test]
fn a_sample_too_small_for_a_table_is_played_without_one_at_the_same_odds() {
    for (name, metrics) in [
        ("bash-attacked", ["success", "pages", "minutes"]),
        ("campaign", ["steps_won", "fatigue", "silver"]),
    ] {
        let scenario = workload(name);
        let solved = scenario.analyze(Options::default().method(Method::Exact)).unwrap();
        let small = Options::default().method(Method::Sampled).trials(100);
        let samples =
            Vec::from_iter((0..20).map(|seed| scenario.analyze(small.seed(seed)).unwrap()));
        assert!(samples.iter().all(|sample| sample.path() == Some(Path::Direct)), "{name}");
        for metric in metrics {
            let exact = |metric: &str| solved.estimate(metric).ok()?.exact();
            let mean = exact(metric).unwrap();
            let sd = exact(&format!("{metric}.sd")).unwrap_or_else(|| (mean * (1.0 - mean)).sqrt());
            let sampled =
                samples.iter().map(|one| one.estimate(metric).unwrap().sampled().unwrap());
            let gap = sampled.sum::<f64>() / 20.0 - mean;
            assert!(gap.abs() < 6.0 * sd / 2000f64.sqrt(), "{name}: {metric} is out by {gap}");
        }
    }
}

#[test]
fn a_sample_is_the_same_with_the_solver_and_without() {
    for (name, trials) in [("true20", 100), ("bash-attacked", 100), ("bash-attacked", 300_000)] {
        let [both, alone] = [Method::Both, Method::Sampled].map(|method| {
            let results = workload(name).analyze(Options::default().method(method).trials(trials));
            results.unwrap().estimate("minutes").unwrap().sampled()
        });
        assert_eq!(both, alone, "{name}, {trials}");
    }
}

#[test]
fn every_trial_takes_a_draw_for_each_of_its_rolls() {
    for (system, steps) in [
        ("true20", "tries"),
        ("tier", "tries"),
        ("bash", "pages"),
        ("immu", "rolls"),
        ("skill-ritual", "checks"),
    ] {
        for path in [Path::Cohorts, Path::Particles] {
            let results =
                workload(system).analyze(Options::default().trials(200_000).path(path)).unwrap();
            let rolls = results.estimate(steps).unwrap().sampled().unwrap() * 200_000.0;
            assert_eq!(results.draws(), Some(rolls.round() as u64), "{system}");
        }
    }
}

/// Of 400 intervals, 95% should cover: fewer than 354 or more than 397 has a chance under 1e-6.
#[test]
fn intervals_cover_the_exact_figure_19_times_in_20() {
    let scenario = workload("true20");
    for metric in ["success", "fatigue", "silver_per_success", "minutes.sd"] {
        let covers = |&seed: &u64| {
            let estimate = scenario
                .analyze(Options::default().trials(3_000).seed(seed))
                .unwrap()
                .estimate(metric)
                .unwrap();
            estimate
                .interval()
                .is_some_and(|(low, high)| (low..=high).contains(&estimate.exact().unwrap()))
        };
        let covered = (0..400).filter(covers).count();
        assert!((354..=397).contains(&covered), "{metric}: {covered} of 400");
    }
}

#[test]
#[ignore = "plays ten billion trials"]
fn a_one_in_a_million_outcome_is_sampled_at_its_rate() {
    let rare = workload("true20")
        .with("plan.tries", "1")
        .unwrap()
        .with("caster.concentration", "30")
        .unwrap();
    let rare = rare.with("situation.wind_down_chance", "0.000001").unwrap();
    let results = rare.analyze(Options::default().trials(10_000_000_000)).unwrap();
    assert_close(results.estimate("outcome.wound-down").unwrap().exact().unwrap(), 1e-6);
    assert_sample_fits(&results, "outcome.wound-down", "one in a million");
}
