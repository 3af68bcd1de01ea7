//! `compare`, on figures that were worked out by other means.

use crate::support::{Desk, assert_close, assert_says, figure, find};

#[test]
fn the_light_globes_rework_pays() {
    let desk = Desk::with_examples();
    let compare = "compare light-globe.toml light-globe-reworked.toml";
    assert_says(&desk.prints(compare), &["54.2% against 17.5%", "56,409 sp against 173,389 sp"]);
    let rows = desk.csv(compare);
    let row = |metric| find(&rows, &[("scenario", "light-globe-reworked"), ("metric", metric)]);
    assert_close(
        figure(row("silver_per_success"), "difference"),
        30_555.0 * 120.0 / 65.0 - 30_343.0 / 0.175,
    );
    // Three failures in a row have a chance of (55/120)³ = 9.6%.
    assert_close(figure(row("silver_budget"), "value"), 3.0 * 30_555.0);
}

#[test]
fn a_scenario_compared_with_itself_differs_by_exactly_0() {
    for flags in ["", "--no-exact"] {
        let rows = Desk::with_examples()
            .csv(&format!("compare workloads/true20.toml workloads/true20.toml {flags}"));
        assert_eq!(
            Vec::from_iter(rows[15..].iter().map(|row| row["difference"].as_str())),
            ["0"; 15]
        );
    }
}

#[test]
fn a_small_sampled_difference_is_said_to_be_noise() {
    let desk = Desk::with_examples();
    desk.write("reseeded.toml", "extends = 'armor-3.toml'\nseed = 2");
    assert_says(
        &desk.prints("compare armor-3.toml reseeded.toml --no-exact --format markdown"),
        &["(within the noise)", "None is clearly ahead"],
    );
}

#[test]
fn units_are_never_mixed_and_the_verdict_flips_where_it_is_said_to() {
    let desk = Desk::with_examples();
    let rows = desk.csv("compare imbue-short.toml workloads/tier.toml");
    assert_eq!(
        find(&rows, &[("system", "tier"), ("metric", "cost_per_success")])["difference"],
        ""
    );

    // A success costs 343 × 120 / 65 = 633.2 sp in the tier system. True20's price over 0.6 passes
    // that at 380 sp, to which a rate of 379.5 rounds.
    let compare = "compare true20-moderate.toml workloads/tier.toml";
    let rows = desk.csv(compare);
    assert_close(
        figure(find(&rows, &[("system", "tier"), ("metric", "silver_per_success")]), "flips_at"),
        379.5,
    );
    assert_says(&desk.prints(compare), &["exchange rate of 60 sp", "flip at about 380 sp"]);
    for (rate, sign) in [(379, 1.0), (381, -1.0)] {
        desk.write(
            "rated.toml",
            format!("extends = 'true20-moderate.toml'\nrules.silver_at_cost_10 = {rate}"),
        );
        let rows = desk.csv("compare rated.toml workloads/tier.toml");
        assert!(
            sign * figure(
                find(&rows, &[("system", "tier"), ("metric", "silver_per_success")]),
                "difference"
            ) > 0.0
        );
    }
}

#[test]
fn sweeps_of_equal_length_are_compared_step_by_step() {
    let desk = Desk::with_examples();
    desk.write(
        "a.toml",
        "extends = 'true20-simple.toml'\nsweep.ritual.complexity = 'simple..advanced'",
    );
    desk.write("b.toml", "system = 'tier'\ncaster = { skill_die = 12, attribute_die = 10, bonus = 2 }\nritual.tier = 1\nsweep.ritual.tier = '1..4'");
    let rows = desk.csv("compare a.toml b.toml");
    // Difficulty 20 needs 18 on d12 + d10: 15 ways in 120, against 10% for an advanced ritual.
    assert_close(
        figure(find(&rows, &[("settings", "ritual.tier=4"), ("metric", "success")]), "difference"),
        0.025,
    );
    assert_says(
        &desk.prints("compare a.toml b.toml"),
        &[
            "cheaper at simple / tier 1 and moderate / tier 2",
            "cheaper at complex / tier 3 and advanced / tier 4",
        ],
    );
}

#[test]
fn a_verdict_names_the_tries_and_the_rate_that_it_hangs_on() {
    let desk = Desk::with_cases();
    let compare = "compare scenarios/true20/journeyman.toml scenarios/tier/journeyman.toml";
    let tries = [
        "91.6% with 3 tries against 60.0% with 1 try",
        "With 3 tries each, True20 journeyman is more reliable (93.6% against 91.6%)",
    ];
    let rate = ["exchange rate of 60 sp", "flip at about 52.5 sp", "rules.dice=highest"];
    assert_says(
        desk.json(compare)["answer"].as_str().unwrap(),
        &[tries.as_slice(), &rate].concat(),
    );
    desk.prints(compare);
    assert_says(&desk.read("reports/compare/charts/compare-success.svg"), &tries);
    assert_says(&desk.read("reports/compare/charts/compare-silver-per-success.svg"), &rate);
}

#[test]
fn rounded_prices_flip_the_verdict_just_where_it_is_said_to() {
    let desk = Desk::with_cases();
    let silver = |flags: &str| {
        let rows = desk.csv(&format!(
            "compare scenarios/true20/identify.toml scenarios/tier/master.toml {flags}"
        ));
        find(&rows, &[("system", "tier"), ("metric", "silver_per_success")]).clone()
    };
    let flip = figure(&silver(""), "flips_at");
    for (rate, sign) in [(flip - 0.2, 1.0), (flip + 0.2, -1.0)] {
        assert!(
            sign * figure(&silver(&format!("--set rules.silver_at_cost_10={rate}")), "difference")
                > 0.0,
            "{rate}"
        );
    }
}

#[test]
fn two_that_tie_are_still_ahead_of_a_third() {
    let desk = Desk::with_cases();
    desk.write("twin.toml", "extends = 'stones.toml'");
    assert_says(
        &desk.prints("compare circle.toml stones.toml twin.toml"),
        &["stones and twin tie as the most reliable (90.0% against 25.0% for circle)"],
    );
}

#[test]
fn a_setting_can_go_to_one_scenario() {
    let desk = Desk::with_cases();
    for (setting, imbuer, tier) in [
        ("caster.rank=12", 0.3, 0.1875),
        ("2:plan.tries=2", 0.2, 1.0 - 0.8125 * 0.8125),
        ("true20:ritual.dc=14", 1.0, 0.1875),
    ] {
        let rows = desk.csv(&format!("compare imbuer.toml tier-3.toml --set {setting}"));
        for (name, success) in [("imbuer", imbuer), ("tier-3", tier)] {
            assert_close(
                figure(find(&rows, &[("scenario", name), ("metric", "success")]), "value"),
                success,
            );
        }
    }
    assert_says(
        &desk.exits(2, "compare imbuer.toml tier-3.toml --set caster.rnak=1"),
        &["`caster.rank`"],
    );
    assert_says(
        &desk.exits(2, "compare imbuer.toml tier-3.toml --set 3:plan.tries=1"),
        &["no scenario here is `3`"],
    );
}
