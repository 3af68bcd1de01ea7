//! The caster who keeps trying until the first success.

use crate::generated::scenarios;
use crate::support::{Desk, SYSTEMS, assert_close, assert_says, exactly, figure, find};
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
        ("imbuer.toml", "tries_until_success", 5.0),
        // 400 sp pay for one try at 21 in 80.
        ("purse.toml", "silver_until_success", 343.0 * 80.0 / 21.0),
        ("purse.toml", "tries_until_success", 80.0 / 21.0),
        ("purse.toml", "never_succeeds", 59.0 / 80.0),
        ("purse.toml --set caster.silver=1000000000", "tries_until_success", 80.0 / 21.0),
        // A second purse pays for nothing but the next try.
        (
            "purse.toml --set caster.silver=1800 --set plan.learn=research",
            "silver_until_success",
            1800.0 + 343.0 * 80.0 / 21.0,
        ),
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
        ("run imbuer.toml", "With only the means given here, 51.2% of casters never succeed"),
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
            let never = of("never_succeeds").exact().unwrap();
            assert!((never + of("success").exact().unwrap() - 1.0).abs() < 1e-6, "{changes}");
            if never > 0.0 {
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
            compared += 1;
        }
        assert!(compared >= 5, "only {compared} {system} scenarios were compared");
    }
}

#[test]
fn a_purse_that_pays_for_a_try_changes_no_tier_figure_until_success() {
    let mut compared = 0;
    for (scenario, changes) in scenarios("tier", 60, false) {
        if changes.contains("caster.silver") {
            continue;
        }
        let unlimited = scenario;
        for purse in ["7", "343", "1000", "2500.5", "20000"] {
            let limited = unlimited.with("caster.silver", purse).unwrap();
            let Some(silver) = exactly(&limited, "silver_until_success") else {
                let is_refused_from_the_start = exactly(&limited, "never_succeeds") == Some(1.0);
                let is_long =
                    exactly(&unlimited, "tries_until_success").is_none_or(|tries| tries > 50.0);
                assert!(is_refused_from_the_start || is_long, "a purse of {purse} in {changes}");
                continue;
            };
            assert_close(silver, exactly(&unlimited, "silver_until_success").unwrap());
            let [with, without] =
                [&limited, &unlimited].map(|it| exactly(it, "minutes_until_success"));
            assert_close(with.unwrap(), without.unwrap());
            compared += 1;
        }
    }
    assert!(compared > 100, "only {compared} purses were compared");
}

/// The exact figure, once the sample on the table and the one played die by die are within 5% of it.
fn agreed(desk: &Desk, arguments: &str, metric: &str) -> f64 {
    let figures = ["", "--sampler direct"].map(|path| {
        let rows = desk.csv(&format!("run {arguments} --trials 100000 {path}"));
        let row = find(&rows, &[("metric", metric)]);
        // That is over four standard errors of these 10,000 casters: one false alarm in 10,000.
        let gap = (figure(row, "mean") - figure(row, "exact")).abs();
        assert!(gap <= 0.05 * figure(row, "exact"), "{arguments} {path}: {row:?}");
        figure(row, "exact")
    });
    figures[0]
}

#[test]
fn a_true20_caster_pays_the_same_silver_at_any_wealth_that_can_buy() {
    let desk = Desk::with_cases();
    for (least, flags) in [
        (1, ""),
        (1, "--set rules.purchase=roll"),
        (1, "--set caster.conviction=2"),
        (5, "--set plan.learn=research --set situation.buy_focus=true --set caster.rank=12"),
        (
            5,
            "--set plan.learn=research --set caster.take_20=true --set caster.rank=12 --set rules.take_20_purchases=3",
        ),
    ] {
        let [poor, rich] = [least, 12].map(|wealth| {
            ["silver", "minutes", "tries"].map(|metric| {
                let arguments = format!("glyph.toml {flags} --set caster.wealth={wealth}");
                agreed(&desk, &arguments, &format!("{metric}_until_success"))
            })
        });
        poor.into_iter().zip(rich).for_each(|(poor, rich)| assert_close(poor, rich));
    }
}

#[test]
fn a_caster_with_thousands_of_states_and_a_second_purse_is_still_solved() {
    let tries =
        agreed(&Desk::with_cases(), "scenarios/house-rules/wild-magic.toml", "tries_until_success");
    // No try works more than 3 times in 5, and wounds make it less.
    assert!((1.0 / 0.6..1.8).contains(&tries), "{tries}");
}

#[test]
fn only_a_caster_who_can_never_go_on_is_followed_by_a_fresh_one() {
    let desk = Desk::new();
    let file = |top: &str, is_broke: &str, hooks: &str| {
        format!(
            "system('A case')\nwin = outcome('Yes.', wins=True)\nlose = outcome('No.')\n\
             cost = metric('gp')\nstate.gold = 10\n{top}\n\
             def prepare():\n    add(minutes, 100)\n\
             def attempt():\n    if {is_broke}:\n        return unaffordable\n    \
             state.gold -= 10\n    add(cost, 10)\n    return win if d(4) == 1 else lose\n{hooks}"
        )
    };
    let stops = "def can_go_on(resting):\n    return state.gold >= 10\n";
    let (rests, dies) =
        ("def rest():\n    pass\n", "def can_go_on(resting):\n    return d(3) > 1\n");
    // Each caster prepares for 100 minutes.
    for (top, is_broke, hooks, minutes) in [
        ("money('gold')", "state.gold < 10", "", 100.0),
        ("money('state.gold')", "state.gold < 10", rests, 100.0),
        ("money('gold')", "False", stops, 100.0),
        (
            "money('gold')",
            "False",
            "def can_go_on(resting):\n    return state.gold + d(4) >= 4\n",
            100.0,
        ),
        ("money('gold')", "state.gold < 9 + d(2)", rests, 100.0),
        ("", "state.gold < 10", "", 400.0),
        ("", "False", stops, 400.0),
        // A third of failures are fatal, so every second caster gets there.
        ("money('gold')", "state.gold < 10", dies, 200.0),
    ] {
        desk.write("case.rules", file(top, is_broke, hooks));
        assert_close(agreed(&desk, "case.rules", "cost_until_success"), 40.0);
        assert_close(agreed(&desk, "case.rules", "minutes_until_success"), minutes);
    }
}

#[test]
fn a_ritual_that_cannot_be_done_is_no_saving() {
    let desk = Desk::with_cases();
    for scenario in ["purse.toml --set ritual.dc=30", "purse.toml --set caster.silver=5"] {
        let rows = desk.csv(&format!("run {scenario}"));
        let silver = find(&rows, &[("metric", "silver_until_success")]);
        assert_eq!([&silver["mean"], &silver["exact"]], ["", ""], "{scenario}");
    }
    for row in desk.csv("levers glyph.toml --metric silver_until_success") {
        let is_harder = row["key"] == "caster.rank" && row["to"] == "3";
        assert!(!is_harder || row["change"].is_empty() || figure(&row, "change") > 0.0, "{row:?}");
    }
    let tuned =
        desk.csv("tune purse.toml --vary ritual.dc=15..30 --target silver_until_success<=1400");
    assert!(figure(find(&tuned, &[("nearest", "true")]), "ritual.dc") <= 20.0);
    let cheapest =
        |flags| desk.csv(&format!("best purse.toml --minimize silver_until_success {flags}"));
    assert_eq!(cheapest("")[0]["choices"], cheapest("--set caster.silver=1000000")[0]["choices"]);
}

#[test]
fn a_die_in_a_hook_does_not_change_who_rests() {
    let desk = Desk::with_cases();
    for (case, minutes) in [("wait", 482.0), ("price", 480.0), ("stamina", 20.0)] {
        let of = |metric| agreed(&desk, &format!("rolled-{case}.rules"), metric);
        assert_close(of("minutes_until_success"), minutes);
        assert_close(of("tries_until_success"), 2.0);
        assert_eq!(of("never_succeeds"), 0.0);
    }
    // A caster who rests, and is still refused, gives up: a third of the time, after each failure.
    desk.edit("rolled-price.rules", "d(2)\n    if", "d(3) if state.mana < 3 else 1\n    if");
    desk.edit("rolled-price.rules", "state.mana = 2\ndef", "state.mana = 3\ndef");
    assert_close(agreed(&desk, "rolled-price.rules", "never_succeeds"), 0.25);
}

#[test]
fn best_play_has_no_figures_of_usual_play() {
    let desk = Desk::with_cases();
    let best = "glyph.toml --set caster.conviction=2 --set plan.tries=2 --set plan.play=best";
    let rows = desk.csv(&format!("run {best}"));
    assert!(rows.iter().any(|row| row["metric"] == "silver_per_success"));
    assert!(
        rows.iter()
            .all(|row| !row["metric"].contains("until") && row["metric"] != "never_succeeds")
    );
    let said = desk.prints(&format!("run {best} --no-report"));
    assert_says(&said, &["for each success."]);
    let swept = "sweep glyph.toml --set caster.conviction=2 --vary plan.play=usual,best --metric silver_until_success";
    assert_says(&desk.prints(&format!("{swept} --no-report")), &["not worked out"]);
    assert!(!desk.prints(&format!("{swept} --no-report")).contains("never"));
    for question in [
        "best --minimize silver_until_success",
        "best --maximize success --require silver_until_success<=500",
        "tune --vary ritual.dc=10..20 --target never_succeeds=5%",
        "levers --metric silver_until_success",
    ] {
        assert_says(
            &desk.exits(2, &format!("{question} {best}")),
            &["not worked out under best play"],
        );
    }
}

#[test]
fn nothing_is_paid_twice_for_a_try_that_the_purse_cannot_finish() {
    let desk = Desk::new();
    let lots = "for _ in range(2):\n    if state.gold < 30:\n        return unaffordable\n    \
                state.gold -= 30\n    add(cost, 30)\nreturn won if d(2) == 1 else lost";
    for gold in [60, 100, 150] {
        let top =
            format!("state.gold = {gold}\nmoney('gold')\ndef prepare():\n    state.gold -= 20");
        desk.write("it.rules", crate::support::attempt(&top, lots));
        assert_close(agreed(&desk, "it.rules", "cost_until_success"), 120.0);
    }
}

#[test]
fn a_caster_who_is_too_spent_to_prepare_rests_first() {
    let desk = Desk::new();
    let top = "state.mana = 0\ndef rest():\n    state.mana = 1\ndef prepare():\n    if not state.mana:\n        return unaffordable";
    desk.write("it.rules", crate::support::attempt(top, "return won if d(2) == 1 else lost"));
    assert_close(agreed(&desk, "it.rules", "minutes_until_success"), 480.0);
}

#[test]
fn a_ritual_that_needs_a_second_purse_from_the_start_has_a_price() {
    let desk = Desk::with_cases();
    let asked = "purse.toml --set caster.silver=1900 --set plan.learn=research --no-report";
    assert_says(
        &desk.prints(&format!("run {asked}")),
        &["Cannot succeed; a caster who goes on past this plan and purse can expect 3,107 sp"],
    );
    assert_says(
        &desk.prints(&format!("best {asked} --minimize silver_until_success")),
        &["lowest silver until success"],
    );
}
