//! `tune`, on figures that were worked out by other means.

use crate::support::{Desk, assert_says, figure};

#[test]
fn tune_finds_the_nearest_value_and_its_neighbours() {
    let desk = Desk::with_examples();
    // Two passes in a row at +11: DC 15 gives 0.85², and DC 16 gives 0.8².
    let tune = "tune magic-circle.toml --vary ritual.dc=5..40 --target success=70%";
    let answer = desk.json(tune);
    assert_eq!(
        (&answer["key"], &answer["value"], &answer["achieved"]),
        (&"ritual.dc".into(), &15.into(), &0.7225.into())
    );
    assert_says(
        &desk.prints(tune),
        &["DC 15 brings success nearest to 70%", "14 81.0%", "16 64.0%"],
    );
}

#[test]
fn tune_does_not_assume_that_more_dice_are_better() {
    // At difficulty 2 one die succeeds 90% of the time, two dice 81%, and three 97%.
    let spell = "--set caster.immu.alitu=1 --set ritual.immu.alitu=1 --set ritual.speed=spell --set ritual.difficulty=2";
    let answer = Desk::with_examples().json(&format!(
        "tune imbue-short.toml {spell} --vary caster.attribute=0..6 --target success=0.82"
    ));
    assert_eq!((&answer["value"], &answer["achieved"]), (&1.into(), &0.81.into()));
}

#[test]
fn tune_says_what_can_be_reached_when_the_target_cannot() {
    let said = Desk::with_examples()
        .exits(1, "tune magic-circle.toml --vary ritual.dc=22..27 --target success=0.7");
    assert_says(&said, &["cannot be reached", "from 6.3% (DC 27) to 25.0% (DC 22)"]);
    let flat = "tune brew-potion.toml --vary ritual.dc=5..40 --target success=0.7";
    assert_says(
        &Desk::with_examples().exits(1, flat),
        &["100% at every value", "Every brew yields a potion"],
    );
    let tied = "tune magic-circle.toml --vary ritual.dc=5..25 --target success=0.7 --for caster.level=5,30";
    assert_says(
        &Desk::with_examples().exits(1, tied),
        &["5 15 72.3%", "30 several 100%", "A wider range"],
    );
}

#[test]
fn tune_for_each_level_stands_beside_the_official_table() {
    let rows = Desk::with_examples().csv("tune magic-circle.toml --vary ritual.dc=5..45 --target success=0.7 --for caster.level=1..30");
    assert_eq!(rows[0]["allowed"], "false");
    // At level 30 the skill is 15 + 5 + 8, and a pass on 4 or more is wanted.
    assert_eq!([&rows[29]["ritual.dc"], &rows[29]["as_written"]], ["32", "42"]);
}

#[test]
fn the_range_of_a_table_is_its_least_and_its_greatest() {
    let tune = "tune stones.toml --vary ritual.dc=1..50 --target success=70% --for caster.level=1..30 --for rules.trained_bonus=5,0";
    assert_says(
        &Desk::with_cases().prints(tune),
        &["DC runs from 10 (level 1, trained bonus 0) to 34 (level 30, trained bonus 5)"],
    );
}

#[test]
fn a_monotone_table_never_turns_back() {
    let tune =
        "tune stones.toml --vary ritual.dc=1..50 --target success=70% --for caster.level=1..30";
    let desk = Desk::with_cases();
    let rises = |flag: &str| {
        desk.csv(&format!("{tune} {flag}")).iter().map(|row| figure(row, "ritual.dc")).is_sorted()
    };
    assert!(!rises("") && rises("--monotone"));
    assert_says(&desk.prints(tune), &["turns back at level", "--monotone"]);
}

#[test]
fn a_bound_is_met_with_the_least_to_spare() {
    let desk = Desk::with_cases();
    // Two passes in a row at +11: DC 15 gives 0.85², and DC 16 gives 0.8².
    for (target, dc) in
        [("success=65%", 16), ("success>=65%", 15), ("success>=64%", 16), ("success<=72%", 16)]
    {
        assert_eq!(
            desk.json(&format!("tune circle.toml --vary ritual.dc=5..40 --target '{target}'"))["value"],
            dc,
            "{target}"
        );
    }
    desk.exits(1, "tune circle.toml --vary ritual.dc=20..40 --target 'success>=65%'");
}
