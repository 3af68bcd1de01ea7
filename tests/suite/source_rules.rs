//! The sources' optional rules, each worked by hand.

use crate::support::{Desk, assert_close, assert_says, scenario, solved};
use augury::Scenario;

#[track_caller]
fn with(base: &Scenario, settings: &[(&str, &str)]) -> Scenario {
    settings.iter().fold(base.clone(), |it, (key, value)| {
        it.with(key, value).unwrap_or_else(|error| panic!("{error}"))
    })
}

#[test]
fn three_attackers_from_page_two_leave_44_percent() {
    let besieged = scenario(
        "system = 'bash'\ncaster = { multiplier = 4, hero_dice = 1, defense = 3 }\nritual.rank = 3\n\
         situation = { attack = 3, attack_chance = 1, attackers = 3, attack_from_page = 2 }",
    );
    assert_eq!((solved(&besieged, "success") * 1e3).round(), 442.0);
    let peace = solved(&with(&besieged, &[("situation.attack_chance", "0")]), "success");
    assert_close(
        solved(&with(&besieged, &[("situation.attack_from_page", "6")]), "success"),
        peace,
    );
}

#[test]
fn hero_points_make_up_what_a_page_lacks() {
    let short = scenario(
        "system = 'bash'\ncaster = { multiplier = 1, hero_dice = 1, hero_points = 3 }\nritual = { rank = 1, pages = 1, goal = 23 }",
    );
    assert!(solved(&short, "success") == 0.0);
    assert_close(solved(&with(&short, &[("plan.play", "best")]), "success"), 1.0);
}

fn true20() -> Scenario {
    scenario("system = 'true20'\ncaster = { rank = 4, wealth = 30 }\nritual.complexity = 'simple'")
}

#[test]
fn best_play_spends_conviction_on_concentration() {
    let distracted = with(
        &true20(),
        &[
            ("caster.rank", "14"),
            ("caster.concentration", "4"),
            ("caster.conviction", "1"),
            ("situation.distractions", "1"),
            ("situation.distraction_chance", "1"),
        ],
    );
    assert_close(solved(&distracted, "success"), 0.5);
    assert_close(solved(&with(&distracted, &[("plan.play", "best")]), "success"), 1.0);
}

#[test]
fn true20_helpers_may_differ() {
    // One always adds 4, and the other never adds anything.
    assert_close(
        solved(&with(&true20(), &[("situation.helper_bonuses", "[30, -20]")]), "success"),
        0.7,
    );
}

#[test]
fn a_true20_focus_is_bought_once_and_a_time_can_be_set() {
    let twice =
        with(&true20(), &[("plan.tries", "2"), ("plan.successes", "2"), ("ritual.minutes", "7")]);
    assert_close(solved(&twice, "minutes"), 14.0);
    let extra = |plain: &Scenario| {
        solved(&with(plain, &[("situation.buy_focus", "true")]), "silver") - solved(plain, "silver")
    };
    assert!(extra(&true20()) > 0.0);
    assert_close(extra(&twice), extra(&true20()));
}

#[test]
fn a_worn_caster_collapses_sooner() {
    let worn = with(
        &true20(),
        &[
            ("caster.fatigue", "3"),
            ("caster.fortitude", "4"),
            ("caster.rank", "1"),
            ("ritual.dc", "15"),
            ("plan.tries", "2"),
            ("plan.successes", "2"),
        ],
    );
    assert_close(solved(&worn, "tries"), 1.5);
}

#[test]
fn tier_helpers_shorten_only_the_preparation() {
    let transport = scenario(
        "system = 'tier'\ncaster = { skill_die = 8, attribute_die = 8 }\nritual.tier = 3\nsituation.helpers = 2",
    );
    assert_close(solved(&transport, "minutes"), 6.0 / 2.0 + 0.4);
}

#[test]
fn a_tier_formula_that_breaks_the_source_is_warned_of_and_played() {
    let desk = Desk::new();
    let caster = "system = 'tier'\ncaster = { skill_die = 8, attribute_die = 8, schools = { time = 6, primal-essence = 6 } }\n";
    for (ritual, warning) in [
        ("tier = 7, schools.time = 6", "needs a master of some school"),
        (
            "tier = 6, permanent = true, schools = { time = 6, primal-essence = 3 }",
            "must be made by a master",
        ),
        ("tier = 7, extras = 2, schools.time = 6", "one from each group"),
    ] {
        desk.write("it.toml", format!("{caster}ritual = {{ {ritual} }}"));
        let ran = desk.augury("run it.toml --exact --no-report");
        assert_eq!(ran.code, 0, "{}", ran.err);
        assert_says(&ran.err, &[warning]);
    }
}

fn immu() -> Scenario {
    scenario(
        "system = 'immu'\ncaster = { attribute = 1, immu.alitu = 4 }\nritual = { keyword = 'touch', immu.alitu = 4, threshold = 1, difficulty = 6 }",
    )
}

#[test]
fn a_further_immu_keyword_brings_its_level_and_its_toll() {
    let calm = with(&immu(), &[("rules.botch", "none")]);
    assert_close(solved(&with(&calm, &[("ritual.further_keywords", "destroy")]), "backlash"), 1.0);
    assert!(calm.with("ritual.further_keywords", "cataclysm").is_err());
    let purifying = with(&calm, &[("ritual.further_keywords", "purify")]);
    assert!(solved(&purifying, "purified") > solved(&purifying, "success"));
}

#[test]
fn ones_need_not_cancel() {
    let one_roll =
        with(&immu(), &[("ritual.immu", "{ alitu = 1 }"), ("rules.ones_cancel", "false")]);
    assert_close(solved(&one_roll, "success"), 1.0 - 0.5f64.powi(5));
}

#[test]
fn a_wards_strength_can_be_the_casters_dots() {
    let ward = scenario(
        "system = 'immu'\ncaster = { attribute = 1, immu.alitu = 4 }\nritual = { keyword = 'ward', immu.alitu = 2 }",
    );
    let protection = |it: &Scenario| {
        it.ritual()
            .sheet()
            .facts()
            .iter()
            .find(|fact| fact.name() == "Protection")
            .unwrap()
            .value()
            .to_string()
    };
    assert_says(&protection(&ward), &["2 dice"]);
    assert_says(&protection(&with(&ward, &[("rules.ward_dots", "caster")])), &["4 dice"]);
}

fn knock() -> Scenario {
    scenario(
        "system = 'skill-ritual'\ncaster = { level = 5, skill = 0 }\nritual = { kind = 'knock', dc = 11, successes = 2, failures = 1 }",
    )
}

#[test]
fn each_ally_supports_once() {
    let helped = with(&knock(), &[("situation.support", "ally"), ("situation.ally_skill", "50")]);
    assert_close(solved(&helped, "success"), 0.6 * 0.5);
    assert_close(solved(&with(&helped, &[("situation.allies", "2")]), "success"), 0.6 * 0.6);
    assert_close(solved(&helped, "failures"), 0.7);
}

#[test]
fn a_partial_knock_helps_the_thief() {
    assert_close(
        solved(&with(&knock(), &[("situation.thievery", "0")]), "outcome.picked"),
        0.5 * 0.5 + 0.25 * 0.6,
    );
}

#[test]
fn an_untrained_caster_lacks_five() {
    let trained = with(
        &knock(),
        &[("caster.skill", "default"), ("ritual.successes", "1"), ("ritual.dc", "18")],
    );
    assert_close(
        solved(&trained, "success")
            - solved(&with(&trained, &[("caster.trained", "false")]), "success"),
        0.25,
    );
}
