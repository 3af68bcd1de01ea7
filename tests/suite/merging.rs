//! `check` in a real repository: subsets, renames and merges lose nothing.

use crate::support::{Desk, assert_says, rows};
use std::fs::{remove_file, rename};

const BASELINE: &str = "reports/baseline.csv";

/// With a baseline of each released format.
fn repositories() -> [Desk; 2] {
    let desks = [(); 2].map(|()| Desk::new().copying("tests/released/scenarios", "scenarios"));
    desks[0].write(BASELINE, include_bytes!("../released/baseline.csv"));
    desks[1].prints("check --accept");
    desks
}

fn lines_of(desk: &Desk, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    desk.read(BASELINE).lines().skip(1).filter(|line| is_wanted(line)).map(String::from).collect()
}

#[test]
fn checking_and_accepting_some_files_leaves_the_others_alone() {
    for desk in repositories() {
        let others = |line: &str| !line.starts_with("Knock,");
        let before = lines_of(&desk, others);
        assert_says(
            &desk.prints("check scenarios/skill-ritual/knock.toml"),
            &["Not checked: 59 other scenarios"],
        );
        desk.prints("check scenarios/tier");
        desk.edit("scenarios/skill-ritual/knock.toml", "[ritual]", "[ritual]\ndc = 30");
        let said = desk.exits(1, "check scenarios/skill-ritual/knock.toml");
        let advice = said.lines().find_map(|line| line.trim().strip_prefix("augury ")).unwrap();
        assert_says(
            &desk.prints(advice),
            &["1 changed", "Left as before: 59", "ritual.dc: not set → 30"],
        );
        assert_eq!(lines_of(&desk, others), before);
        desk.prints("check");
    }
}

#[test]
fn a_run_over_everything_catches_a_deleted_scenario() {
    for desk in repositories() {
        remove_file(desk.path("scenarios/bash/novice.toml")).unwrap();
        desk.prints("check scenarios/tier --accept");
        assert_says(&desk.exits(1, "check"), &["1 missing", "BASH! novice"]);
        assert_says(&desk.prints("check --accept"), &["1 removed", "BASH! novice"]);
        desk.prints("check");
    }
}

#[test]
fn a_scenario_that_is_moved_out_of_its_folder_is_missing() {
    let [_, desk] = repositories();
    rename(desk.path("scenarios/bash/novice.toml"), desk.path("attic.toml")).unwrap();
    for paths in ["", "scenarios/bash", "./scenarios/../scenarios/"] {
        assert_says(&desk.exits(1, &format!("check {paths}")), &["1 missing"]);
    }
}

#[test]
fn a_rename_is_one_finding_and_no_failure() {
    for desk in repositories() {
        desk.edit("scenarios/true20/novice.toml", "True20 novice", "Beginner");
        for paths in ["", "scenarios/true20/novice.toml"] {
            assert_says(
                &desk.prints(&format!("check {paths} --format markdown")),
                &["1 renamed", "| Beginner | renamed from True20 novice |"],
            );
        }
        desk.prints("check scenarios/true20/novice.toml --accept");
        assert!(
            !desk.read(BASELINE).contains("True20 novice")
                && !desk.prints("check").contains("renamed")
        );
    }
}

#[test]
fn a_name_is_the_same_however_its_accents_are_encoded() {
    let desk = Desk::with_cases();
    desk.write("own/e\u{301}te\u{301}.toml", desk.read("circle.toml"));
    desk.prints("check own --accept");
    rename(desk.path("own/e\u{301}te\u{301}.toml"), desk.path("own/été.toml")).unwrap();
    assert_eq!(desk.prints("check own"), "The balance holds: no change in 1 scenario.\n");
}

#[test]
fn a_change_to_a_shared_caster_opens_with_one_table() {
    let [_, desk] = repositories();
    desk.edit("scenarios/true20/casters/journeyman.toml", "rank = 8", "rank = 9");
    desk.edit("scenarios/true20/novice.toml", "ability = 2", "ability = 3");
    let said = desk.exits(1, "check --format markdown");
    assert!(
        said.lines().find(|it| it.starts_with('|')).unwrap().starts_with("| Ritual | Success |")
            && said.lines().count() < 70,
        "{said}"
    );
    let rows = rows(&desk.exits(1, "check --format csv"));
    let ranks = rows
        .iter()
        .filter(|row| row["scenario"] == "True20 novice")
        .filter_map(|row| row["cell"].strip_prefix("caster.rank=")?.parse::<u8>().ok());
    assert!(ranks.clone().is_sorted() && ranks.max() == Some(12));
}

#[test]
fn only_a_part_that_cannot_be_played_is_passed_over() {
    let [_, desk] = repositories();
    desk.write(
        "scenarios/new-caster.toml",
        "system = 'tier'\ncaster = { skill_die = 8, attribute_die = 8 }",
    );
    let ran = desk.augury("check");
    assert!(ran.code == 0 && ran.err.contains("skipped scenarios/new-caster.toml"), "{ran:?}");
    desk.exits(2, "check scenarios/new-caster.toml");
    for broken in
        ["caster.skill_dei = 8", "caster = { skill_die = 8, attribute_die = 8 }\n[ritual]"]
    {
        desk.write("scenarios/new-caster.toml", format!("system = 'tier'\n{broken}"));
        desk.exits(2, "check");
    }
}

fn git(desk: &Desk, arguments: &str) -> bool {
    let mut git = std::process::Command::new("git");
    git.current_dir(desk.path("")).args([
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ]);
    git.args(arguments.split(' ')).output().unwrap().status.success()
}

#[test]
fn branches_that_each_add_a_scenario_merge_and_any_conflict_can_be_settled() {
    for has_attributes in [true, false] {
        let desk = Desk::new().copying("tests/cases", "cases");
        let add = |name: &str| {
            desk.write(format!("scenarios/{name}.toml"), desk.read(&format!("cases/{name}.toml")));
            desk.prints(&format!("check scenarios/{name}.toml --accept"));
            if !has_attributes {
                remove_file(desk.path("reports/.gitattributes")).unwrap();
            }
            assert!(git(&desk, "add .") && git(&desk, "commit -m Add"));
        };
        assert!(git(&desk, "init -b main"));
        add("armor");
        assert!(git(&desk, "checkout -b other"));
        add("circle");
        assert!(git(&desk, "checkout main"));
        add("stones");
        assert_eq!(git(&desk, "merge other -m Merge"), has_attributes);
        if !has_attributes {
            assert_says(
                &desk.exits(2, "check scenarios/armor.toml"),
                &["merge conflict", "augury check scenarios/armor.toml --accept"],
            );
            desk.prints("check scenarios/armor.toml --accept");
        }
        assert_says(&desk.prints("check"), &["no change in 3 scenarios"]);
    }
}

#[test]
fn accepting_some_files_never_papers_over_damage_to_the_others() {
    let [_, desk] = repositories();
    let whole = desk.read(BASELINE);
    let twice = whole.replace("# end", "Knock,,chance,success,0.5,,,\n# end");
    for damaged in [&whole[..whole.len() / 2], &twice] {
        desk.write(BASELINE, damaged);
        assert_says(
            &desk.exits(2, "check scenarios/tier --accept"),
            &["will not overwrite", "accept all its scenarios"],
        );
        assert_eq!(desk.read(BASELINE), damaged);
        desk.prints("check --accept");
        assert_eq!(desk.read(BASELINE), whole);
    }
}

fn two_casters() -> Desk {
    let desk = Desk::with_cases();
    desk.write("spells.csv", "name,level\nEmber,1\nWard (lesser),4");
    for (caster, bonus) in [("novice", 3), ("adept", 9), ("master", 14)] {
        desk.write(
            format!("{caster}.toml"),
            format!("extends = 'level.toml'\ncaster.bonus = {bonus}"),
        );
    }
    desk
}

#[test]
fn a_list_is_checked_and_accepted_for_some_of_its_casters() {
    let [novice, adept, master] =
        ["novice", "adept", "master"].map(|caster| format!("--with {caster}.toml"));
    for is_format_2 in [false, true] {
        let desk = two_casters();
        desk.prints(&format!("check spells.csv {novice} {adept} --accept"));
        if is_format_2 {
            let baseline = desk.read("reports/baseline.csv").replace("format 3", "format 2");
            let is_old =
                |line: &&str| !line.contains(",file,caster,") && !line.contains("until-success");
            desk.write(
                "reports/baseline.csv",
                Vec::from_iter(baseline.lines().filter(is_old)).join("\n"),
            );
        }
        assert_says(
            &desk.prints(&format!("check spells.csv {adept}")),
            &["no change in 2 scenarios. Not checked: 2"],
        );
        desk.edit("adept.toml", "9", "10");
        assert_says(&desk.exits(1, &format!("check spells.csv {adept}")), &["2 changed."]);
        desk.prints(&format!("check spells.csv {adept} --accept"));
        desk.prints(&format!("check spells.csv {master} --accept"));
        assert_says(
            &desk.prints(&format!("check spells.csv {novice} {adept} {master}")),
            &["no change in 6"],
        );
        desk.edit("spells.csv", "Ember,1\n", "");
        assert_says(&desk.exits(1, &format!("check spells.csv {adept}")), &["missing"]);
    }
}

#[test]
fn accepting_one_caster_after_another_keeps_both() {
    let desk = two_casters();
    let both = ["check spells.csv --with novice.toml", "check spells.csv --with adept.toml"];
    both.iter().for_each(|check| drop(desk.prints(&format!("{check} --accept"))));
    both.iter().for_each(|check| assert_says(&desk.prints(check), &["no change in 2"]));
}

#[test]
fn accepting_a_namesake_keeps_the_first_ones_figures() {
    let desk = Desk::with_cases();
    for (folder, level) in [("first", 1), ("other", 5)] {
        desk.write(
            format!("{folder}/b.toml"),
            format!("extends = '../level.toml'\nritual.level = {level}"),
        );
        desk.prints(&format!("check {folder} --accept"));
    }
    for _ in 0..2 {
        ["first", "other"].iter().for_each(|folder| {
            assert_says(&desk.prints(&format!("check {folder}")), &["no change in 1"])
        });
        desk.edit("other/b.toml", "level = ", "level = 0 # ");
        desk.prints("check other --accept");
    }
    // A file that has moved is the same scenario.
    std::fs::rename(desk.path("first"), desk.path("third")).unwrap();
    assert_says(&desk.prints("check third --accept"), &["none changed. Left as before: 1"]);
}
