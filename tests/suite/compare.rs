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
            Vec::from_iter(rows[10..].iter().map(|row| row["difference"].as_str())),
            ["0"; 10]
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

    // A success costs 60 / 0.6 sp in True20, and 343 × 120 / 65 sp in the tier system.
    let compare = "compare true20-moderate.toml workloads/tier.toml";
    let rows = desk.csv(compare);
    assert_close(
        figure(find(&rows, &[("system", "tier"), ("metric", "silver_per_success")]), "flips_at"),
        0.6 * 343.0 * 120.0 / 65.0,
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
        &["cheaper at tier 1 and tier 2", "cheaper at complex and advanced"],
    );
}
