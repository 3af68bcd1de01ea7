//! The caster who keeps trying until the first success.

use crate::generated::scenarios;
use crate::support::{Desk, SYSTEMS, assert_close, assert_says, figure, find};
use augury::{Method, Options};

#[test]
fn figures_until_success_are_those_worked_by_hand() {
    let desk = Desk::with_cases();
    desk.write("spent.toml", "system = 'bash'\ncaster = { multiplier = 3, hero_points = 1 }\nritual = { rank = 3, power_trick = true }");
    // Tier 3 works 15 times in 80, for 343 sp and 6.4 minutes a try. Research takes 1,800 sp and 90 hours.
    let (tries, armor) = (80.0 / 15.0, 0.762_968_194_92);
    for (scenario, metric, expected) in [
        ("tier-3.toml --set plan.learn=research", "silver_until_success", 1800.0 + 343.0 * tries),
        ("tier-3.toml --set plan.learn=research", "minutes_until_success", 5400.0 + 6.4 * tries),
        ("tier-3.toml --set rules.materials_lost=0", "cost_until_success", 343.0),
        (
            "tier-3.toml --set rules.materials_lost=0.5",
            "cost_until_success",
            343.0 * (1.0 + (tries - 1.0) / 2.0),
        ),
        ("tier-3.toml --set plan.tries=2 --set plan.successes=2", "tries_until_success", tries),
        // Four tries of a minute on average, with a day between each two.
        ("circle.toml", "minutes_until_success", 4.0 + 3.0 * 1440.0),
        // Wealth 9 pays for three tries of 20%.
        ("imbuer.toml", "never_succeeds", 0.512),
        ("imbuer.toml", "tries_until_success", 1.0 + 0.8 + 0.64),
        ("imbuer.toml --set ritual.action=recognise", "tries_until_success", 1.0),
        // A rest brings the one Hero Point back, so this caster never has to stop.
        ("spent.toml", "cost_until_success", 1.0 / armor),
    ] {
        let rows = desk.csv(&format!("run {scenario}"));
        let row = find(&rows, &[("metric", metric)]);
        assert_close(figure(row, "exact"), expected);
        assert!((figure(row, "mean") / expected - 1.0).abs() < 0.02, "{scenario}: {row:?}");
    }
    let minutes = |flags| {
        figure(
            find(
                &desk.csv(&format!("run spent.toml {flags}")),
                &[("metric", "minutes_until_success")],
            ),
            "exact",
        )
    };
    assert_close(minutes("") - minutes("--set plan.rest_minutes=0"), 480.0 * (1.0 / armor - 1.0));
}

#[test]
fn a_caster_who_can_neither_succeed_nor_stop_has_no_mean() {
    let rows = Desk::with_cases().csv("run tier-3.toml --set ritual.dc=30");
    assert_eq!(find(&rows, &[("metric", "never_succeeds")])["exact"], "1");
    let silver = find(&rows, &[("metric", "silver_until_success")]);
    assert_eq!([&silver["mean"], &silver["exact"]], ["", ""]);
}

#[test]
fn budgets_count_waits_and_the_purse() {
    let rows = Desk::with_cases().csv("compare circle.toml imbuer.toml");
    // 0.75⁸ is just over a tenth, so it takes nine tries.
    assert_close(
        figure(find(&rows, &[("scenario", "circle"), ("metric", "minutes_budget")]), "value"),
        9.0 + 8.0 * 1440.0,
    );
    assert_eq!(find(&rows, &[("scenario", "imbuer"), ("metric", "cost_budget")])["value"], "");
}

#[test]
fn answers_lead_with_it_where_it_differs() {
    let desk = Desk::with_cases();
    for (command, says) in [
        ("run tier-3.toml", "expect 1,829 sp and 34 min 8 s for each success"),
        (
            "run tier-3.toml --set plan.learn=research",
            "3,629 sp and 90 h 34 min until the first success. Once it is learned, each further success takes 1,829 sp",
        ),
        ("run imbuer.toml", "or until having to stop, as 51.2% do"),
        (
            "sweep tier-3.toml --vary rules.materials_lost=0,0.5,1",
            "rises from 343 sp (materials lost 0) to 1,829 sp",
        ),
        (
            "sweep tier-3.toml --vary rules.materials_lost=0,0.5,1 --metric silver_per_success",
            "rises from 343 sp",
        ),
        ("compare imbuer.toml tier-3.toml", "none suffices"),
    ] {
        assert_says(&desk.prints(&format!("{command} --exact --no-report")), &[says]);
    }
}

/// A resting plan of 200 tries is the same caster, wherever hardly any is still trying by then.
#[test]
fn it_agrees_with_a_long_plan_and_with_its_own_sample() {
    for system in SYSTEMS {
        let mut compared = 0;
        for (scenario, changes) in scenarios(system, 25, false) {
            let plan = [("plan.successes", "1"), ("plan.rest", "true"), ("plan.tries", "200")];
            let Ok(long) =
                plan.iter().try_fold(scenario, |scenario, (key, value)| scenario.with(key, value))
            else {
                continue;
            };
            let results =
                long.analyze(Options::default().method(Method::Both).trials(20_000)).unwrap();
            let of = |metric: &str| results.estimate(metric).unwrap();
            if !of("tries_until_success").exact().is_some_and(|tries| tries < 5.0)
                || of("tries").exact().is_none()
            {
                continue;
            }
            for metric in ["tries", "cost", "minutes"] {
                let (until, mean) =
                    (of(&format!("{metric}_until_success")), of(metric).exact().unwrap());
                assert!(
                    (until.exact().unwrap() - mean).abs() <= 1e-6 * mean,
                    "{metric} is {until:?}, not {mean}, in {changes}"
                );
                // Seven standard errors of the fewest casters that a sample has here: under one false alarm in a million.
                let error = of(&format!("{metric}.sd")).exact().unwrap() / 10_000f64.sqrt();
                assert!(
                    (until.sampled().unwrap() - mean).abs() <= 7.0 * error + 1e-3 * mean,
                    "{metric} is {until:?} in {changes}"
                );
            }
            assert!(
                (of("never_succeeds").exact().unwrap() + of("success").exact().unwrap() - 1.0)
                    .abs()
                    < 1e-6,
                "{changes}"
            );
            compared += 1;
        }
        assert!(compared >= 5, "only {compared} {system} scenarios were compared");
    }
}
