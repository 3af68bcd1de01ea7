//! `diff`, and the patch notes that a failed `check` shares with it.

use crate::support::{Desk, assert_close, assert_says, figure, find, unwrapped};
use std::collections::BTreeSet;

const CASTERS: &str = "--with novice.toml --with adept.toml";

#[test]
fn a_book_does_not_differ_from_itself() {
    let desk = Desk::with_a_book().copying("scenarios", "scenarios");
    for books in [
        format!("spells.csv spells.csv {CASTERS}"),
        format!("spells.csv spells.csv {CASTERS} --no-exact --trials 500"),
        "scenarios/immu scenarios/immu".into(),
    ] {
        assert!(desk.csv(&format!("diff {books}")).is_empty());
        assert_says(&desk.prints(&format!("diff {books} --no-report")), &["No figure of"]);
    }
}

#[test]
fn each_move_is_the_difference_of_two_runs() {
    let desk = Desk::with_a_book();
    let moves = desk.csv(&format!("diff spells.csv {CASTERS} --change rules.dc.moderate=18"));
    let runs = ["", "--set rules.dc.moderate=18"]
        .map(|change| desk.csv(&format!("run spells.csv {CASTERS} --exact {change}")));
    for (before, after) in runs[0].iter().zip(&runs[1]) {
        let listed = moves
            .iter()
            .find(|it| it["scenario"] == before["scenario"] && it["metric"] == before["metric"]);
        assert_eq!(listed.is_some(), before["exact"] != after["exact"], "{before:?} {after:?}");
        listed.iter().for_each(|it| {
            assert_eq!([&it["before"], &it["after"]], [&before["exact"], &after["exact"]])
        });
    }
    let row =
        find(&moves, &[("ritual", "Ward the camp"), ("caster", "Adept"), ("metric", "success")]);
    assert_close(figure(row, "change"), 0.1);

    let text = desk.prints(&format!("diff spells.csv {CASTERS} --change rules.dc.moderate=18"));
    assert_eq!(unwrapped(&text).matches("rules.dc.moderate: 20 → 18").count(), 1);
    assert_says(&text, &["Of 30 rituals, 15 moved.", "15 other rituals did not move."]);
    assert!(
        desk.read("reports/diff/diff.csv")
            .starts_with("scenario,ritual,caster,metric,before,after,change,")
    );
}

#[test]
fn rows_are_joined_by_name_and_may_come_go_or_be_forbidden() {
    let desk = Desk::with_a_book();
    desk.write("old.csv", "name,kind,charges,cost\nWard,magic-circle,,\nWand,charge-item,1,\nLoot,identify,,\nGlyph,symbol,,");
    desk.write("new.csv", "name,kind,charges,cost\nGlyph,symbol,,\nWord,power-word,,\nWand,charge-item,3,\nWard,magic-circle,,11");
    let text = desk.prints(&format!("diff old.csv new.csv {CASTERS} --no-report"));
    assert_says(
        &text,
        &[
            "Of 5 rituals, 4 moved.",
            "ritual.cost: 10 → 11, in Ward",
            "1 other ritual did not move.",
        ],
    );
    let moves = desk.csv(&format!("diff old.csv new.csv {CASTERS} --metric success"));
    let note = |ritual| find(&moves, &[("ritual", ritual), ("caster", "Novice")])["note"].clone();
    assert_eq!([note("Word"), note("Loot")], ["new", "removed"]);
    assert!(
        note("Wand").starts_with("no longer allowed")
            && moves.iter().all(|row| row["ritual"] != "Ward")
    );
}

#[test]
fn a_change_can_be_a_house_rule() {
    let desk = Desk::with_a_book();
    desk.write(
        "house.rules",
        "extends('true20')\nrules.more = key(0, 'More.')\nfact.check_dc += rules.more",
    );
    let text = desk.prints("diff spells.csv --with adept.toml --change system=house.rules --change rules.more=1 --no-report");
    assert_says(
        &text,
        &["system: true20 → house", "rules.more: not set → 1", "60.0% → 55.0% −5 points"],
    );
    assert_says(
        &desk.exits(2, "diff spells.csv --with adept.toml --change system=tier"),
        &["--change system=tier"],
    );
    assert_says(&desk.exits(2, "diff spells.csv --with adept.toml"), &["--change KEY=VALUE"]);
}

#[test]
fn a_failed_check_opens_with_the_same_notes() {
    let desk = Desk::with_a_book();
    desk.prints("check spells.csv --with adept.toml --accept");
    let lines = |text: String| {
        let lines =
            text.lines().filter(|line| line.contains("points") || line.starts_with("- rules"));
        BTreeSet::from_iter(lines.map(|line| line.trim_end_matches([' ', '|']).to_string()))
    };
    let checked = desk.exits(
        1,
        "check spells.csv --with adept.toml --set rules.dc.moderate=18 --format markdown",
    );
    let notes = desk.prints(
        "diff spells.csv --with adept.toml --change rules.dc.moderate=18 --format markdown",
    );
    let [checked, notes] = [checked, notes].map(|text| {
        lines(
            text.split("did not move").next().unwrap().split_once("What changed").unwrap().1.into(),
        )
    });
    assert!(checked.len() > 10 && checked == notes, "{checked:?} {notes:?}");
}

#[test]
fn a_change_is_listed_even_where_it_forbids_the_ritual_and_a_bad_one_names_its_flag() {
    let desk = Desk::with_a_book();
    desk.write("two.csv", "name,kind,charges\nWand,charge-item,2\nLoot,identify,");
    let diff = "diff two.csv --with adept.toml --no-report --change";
    let notes = desk.prints(&format!("{diff} caster.rank=1"));
    assert_says(&notes, &["no longer allowed", "caster.rank: 8 → 1"]);
    assert!(!notes.contains("8 → 1, in"), "{notes}");
    assert_says(&desk.exits(2, &format!("{diff} caster.rnak=1")), &["this is --change"]);
    assert_says(&desk.exits(2, &format!("{diff} system=tier")), &["`augury convert` moves a book"]);
}
