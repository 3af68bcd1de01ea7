//! `convert`, between any two systems.

use crate::support::{Desk, SYSTEMS, assert_close, assert_says, attempt, figure, find};

const CASTERS: &str =
    "--with novice.toml --as tier-novice.toml --with adept.toml --as tier-adept.toml";

fn short_book() -> Desk {
    let desk = Desk::with_a_book();
    desk.write("list.csv", "Name,Kind,Challenges,Cost,plan.tries,Notes\nLoot,identify,,,,Cheap\nWard,magic-circle,,9,2,\nHaste,magic-circle,fast,,,");
    desk
}

#[test]
fn a_converted_list_plays_as_printed_and_its_targets_are_the_old_figures() {
    let desk = short_book();
    let printed = desk.csv(&format!("convert list.csv {CASTERS} --save tier.csv"));
    let before = desk.csv("run list.csv --with novice.toml --with adept.toml --exact");
    let after = desk.csv("run tier.csv --with tier-novice.toml --with tier-adept.toml --exact");
    assert_eq!(printed.len(), 11);
    for row in &printed {
        let same = [("scenario", row["scenario"].as_str()), ("metric", &row["metric"])];
        assert_close(figure(find(&before, &same), "exact"), figure(row, "before"));
        assert_close(figure(find(&after, &same), "exact"), figure(row, "after"));
        assert!(row["plain"].starts_with("tier "), "{row:?}");
    }
    assert_says(&desk.read("tier.csv"), &["name,Notes,", "Loot,Cheap,", "plan.tries"]);
    assert_says(
        &desk.prints(&format!("convert list.csv {CASTERS} --no-report")),
        &[
            "Converted to Seven-tier at 60 sp for a True20 cost of 10,",
            "it is “never” in the first system: Haste (Novice).",
        ],
    );
}

#[test]
fn the_default_search_finds_what_trying_every_value_does() {
    let desk = short_book();
    let squares = |flags: &str| {
        let rows = desk.csv(&format!("convert list.csv {CASTERS} {flags}"));
        rows.iter().map(|row| figure(row, "scaled_miss").powi(2)).sum::<f64>()
    };
    let every = squares("--vary ritual.dc=5..22 --vary ritual.price=5..150:5%");
    assert!(squares("") <= 1.02 * every + 0.05, "{} against {every}", squares(""));
}

#[test]
fn converting_to_the_same_system_changes_nothing() {
    let desk = Desk::with_a_book();
    let rows = desk.csv("convert spells.csv --with adept.toml --as adept.toml --save same.csv");
    assert!(rows.len() > 50 && rows.iter().all(|row| row["before"] == row["after"]));
    assert!(desk.csv("diff spells.csv same.csv --with adept.toml").is_empty());
    assert!(!desk.prints("diff spells.csv same.csv --with adept.toml").contains("What changed"));
    for system in SYSTEMS {
        desk.write("it.toml", desk.prints(&format!("new {system}")));
        desk.csv("convert it.toml --as it.toml --save again.toml --force");
        let answer = desk.json("diff it.toml again.toml");
        assert_eq!(
            (&answer["moved"], answer["keys"].as_array().unwrap().len()),
            (&0.into(), 0),
            "{system}"
        );
    }
}

#[test]
fn each_system_converts_to_the_next_and_to_a_users_own() {
    let desk = Desk::new();
    let top = "ritual.dc = key(10, 'Its DC.', min=1, max=100, convert=True)";
    desk.write("own.rules", attempt(top, "return won if d(100) >= ritual.dc else lost"));
    SYSTEMS.iter().for_each(|system| {
        desk.write(format!("{system}.toml"), desk.prints(&format!("new {system}")))
    });
    for (at, system) in SYSTEMS.iter().enumerate() {
        for other in [format!("{}.toml", SYSTEMS[(at + 1) % 5]), "own.rules".into()] {
            let rows =
                desk.csv(&format!("convert {system}.toml --as {other} --save it.toml --force"));
            let success = find(&rows, &[("metric", "success")]);
            assert!(figure(success, "miss").abs() < 0.1, "{system} to {other}: {success:?}");
            assert_close(
                figure(find(&desk.csv("run it.toml --exact"), &[("metric", "success")]), "exact"),
                figure(success, "after"),
            );
        }
    }
    assert_says(
        &desk.exits(2, "convert true20.toml --as immu.toml --match cost"),
        &["in the same unit"],
    );
    assert_says(
        &desk.exits(2, "convert true20.toml --as immu.toml --as bash.toml"),
        &["2 --as files for 1 caster"],
    );
}

#[test]
fn it_says_where_no_one_set_of_numbers_serves_all_casters() {
    let desk = short_book();
    desk.edit("tier-adept.toml", "bonus = 2", "bonus = 8");
    let rows = desk.csv(&format!("convert list.csv {CASTERS}"));
    assert_eq!(find(&rows, &[("ritual", "Loot")])["no_one_set_serves_all"], "true");
    let alone = desk.csv("convert list.csv --with adept.toml --as tier-adept.toml");
    assert!(alone.iter().filter(|row| row["ritual"] == "Loot").all(|row| row["is_met"] == "true"));
}

#[test]
fn a_campaign_is_not_converted_as_if_it_were_one_ritual() {
    let desk = Desk::with_a_book().copying("scenarios", "scenarios");
    let convert = "convert scenarios/campaigns/true20-week.toml --as tier-adept.toml";
    assert_says(&desk.exits(2, convert), &["is a campaign, not one ritual"]);
}

#[test]
fn a_value_that_a_character_already_has_is_saved_too() {
    let desk = short_book();
    desk.write("tier-adept.toml", desk.read("tier-adept.toml") + "\n[ritual]\ntier = 2\n");
    let flags = "--with adept.toml --as tier-adept.toml --vary ritual.tier=2,7 --save it.csv";
    desk.prints(&format!("convert list.csv {flags}"));
    assert_says(&desk.read("it.csv"), &["Loot,Cheap,2"]);
}
