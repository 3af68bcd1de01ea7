//! `levers`, on figures that were worked out by other means.

use crate::support::{Desk, assert_close, assert_says, figure, find};

#[test]
fn levers_are_ranked_and_rulings_stand_apart() {
    let desk = Desk::with_examples();
    let rows = desk.csv("levers true20-moderate.toml");
    assert_close(figure(find(&rows, &[("key", "caster.rank"), ("to", "9")]), "change"), 0.05);
    assert_close(figure(find(&rows, &[("key", "ritual.challenges.fast")]), "change"), -0.5);
    // One distraction is passed only on a 20, which leaves 3% of the 60%.
    assert_eq!([&rows[0]["key"], &rows[0]["change"]], ["situation.distractions", "-0.57"]);
    assert_eq!(find(&desk.csv("levers armor-3.toml"), &[("group", "ruling")])["key"], "rules.awry");
    assert_close(
        figure(
            find(&desk.csv("levers magic-circle.toml"), &[("key", "caster.skill"), ("to", "12")]),
            "value",
        ),
        0.55 * 0.55,
    );
}

#[test]
fn the_largest_lever_is_the_largest_of_all_and_has_its_bar() {
    let desk = Desk::with_cases();
    let said = desk.prints("levers scenarios/tier/light-globe.toml --metric silver_per_success");
    assert_says(
        &said,
        &[
            "The largest lever is one of our rulings, dice",
            "Within the scenario it is skill die: d10 in place of d12",
        ],
    );
    assert_says(
        &desk.read("reports/levers/charts/levers-ruling.svg"),
        &["never if highest", "on one scale"],
    );
}

#[test]
fn a_sampled_change_of_0_is_within_the_noise() {
    let rows = Desk::with_cases().csv("levers worn-down.toml --no-exact --trials 2000 --seed 2");
    let zeros = Vec::from_iter(rows.iter().filter(|row| row["change"] == "0"));
    assert!(!zeros.is_empty() && zeros.iter().all(|row| row["within_noise"] == "true"));
}
