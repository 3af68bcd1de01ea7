//! `augury trace`. After a change that is meant, `INSTA_UPDATE=always cargo test` accepts the new traces.

use crate::support::{Desk, assert_says};

#[test]
fn each_system_has_its_golden_trace() {
    let desk = Desk::with_examples();
    for (system, arguments) in [
        (
            "true20",
            "true20-moderate.toml --set plan.tries=3 --set plan.learn=transcribe --set caster.concentration=9 --set caster.conviction=1 --set ritual.challenges=careful,efficient --set situation.distractions=1 --set situation.helpers=1 --outcome success --count 2",
        ),
        (
            "tier",
            "light-globe-researched.toml --set plan.tries=3 --set rules.materials_lost=0.5 --set rules.exploding=true",
        ),
        (
            "bash",
            "armor-3.toml --set situation.attack_chance=0.5 --set situation.damage=2 --set caster.hero_dice=1 --set caster.dice_bonus=1",
        ),
        ("immu", "imbue-moderate.toml --set ritual.willpower_successes=1 --outcome botched"),
        ("skill-ritual", "awesome-jump.toml --set situation.support=self --outcome success"),
    ] {
        insta::assert_snapshot!(system, desk.prints(&format!("trace {arguments}")));
    }
}

#[test]
fn an_outcome_that_cannot_happen_is_said_to_be_so() {
    let desk = Desk::with_examples();
    for arguments in [
        "imbue-short.toml --set rules.botch=none --outcome botched",
        "true20-simple.toml --outcome unaffordable",
        "workloads/tier.toml --set ritual.dc=25 --outcome success",
    ] {
        assert_says(&desk.prints(&format!("trace {arguments}")), &["cannot happen"]);
    }
    assert_says(
        &desk.prints("trace magic-circle.toml --outcome success"),
        &["cannot happen", "won ends in “flawless”"],
    );
    assert_says(
        &desk.exits(2, "trace imbue-short.toml --outcome botchd"),
        &["did you mean `botched`?"],
    );
}

#[test]
fn a_very_rare_outcome_is_found_with_loaded_dice() {
    // Eight 20s in a row.
    let arguments =
        "trace knock.toml --set ritual.dc=31 --set ritual.successes=8 --outcome flawless";
    assert_says(
        &Desk::with_examples().prints(arguments),
        &["dice were loaded", "8 passed and 0 failed", "Outcome: flawless"],
    );
}

#[test]
fn a_search_among_long_trials_stops_sooner() {
    let hopeless = "--set ritual.pages=100 --set ritual.goal=100000 --set plan.tries=100 --set rules.awry=continues";
    let said =
        Desk::with_examples().prints(&format!("trace armor-3.toml {hopeless} --outcome success"));
    assert_says(&said, &["No trial ended in “success” among 1,"]);
}

#[test]
fn given_faces_are_thrown_first() {
    let desk = Desk::with_cases();
    assert_says(
        &desk.prints("trace glyph.toml --dice 20,1"),
        &["d20 [20]", "d20 [1]", "Outcome: success"],
    );
    assert_says(
        &desk.prints("trace glyph.toml --dice 1,20,7"),
        &["Outcome: failed", "before these faces were thrown: [7]"],
    );
    assert_says(&desk.exits(2, "trace glyph.toml --dice 21"), &["20 sides, cannot show 21"]);

    let lines = "x = (roll('2dF'), d([0, 0, 5]), d(['a', 'b']), roll('d6!'))\nsay(x)\nreturn won";
    desk.write("it.rules", crate::support::attempt("", lines));
    assert_says(&desk.prints("trace it.rules --dice -1,0,5,2,6,6,1"), &["(-1, 5, 'b', 13)"]);
}
