//! A user's system, through every command.

use crate::support::{
    Desk, SYSTEMS, assert_close, assert_says, attempt, figure, find, root, rules, solved,
};
use augury::Scenario;

fn desk() -> Desk {
    Desk::with_examples().copying("tests/reference/rules", "")
}

fn reference(name: &str) -> Scenario {
    Scenario::read(root().join("tests/reference/rules").join(name)).unwrap()
}

#[test]
fn the_reference_files_have_their_answers() {
    crate::reference::assert_answers("rules", 20);
}

/// Pathfinder's occult rituals (paizo.com), Chronicles of Darkness (tionis-cod-wiki), Ironsworn (r/rpg) and death saves (EN World).
#[test]
fn published_figures_come_out() {
    let percent = |scenario: &Scenario, metric, places| {
        (solved(scenario, metric) * 100.0 * 10f64.powi(places) + 1e-9).floor()
    };
    assert_eq!(
        [1, 2, 3].map(|n| percent(&reference(&format!("majority-{n}.toml")), "success", 0)),
        [73.0, 83.0, 50.0]
    );
    let pool = |needed: u8| {
        percent(
            &reference("extended-pool-2.toml").with("ritual.needed", &needed.to_string()).unwrap(),
            "success",
            2,
        )
    };
    assert_eq!([1, 2, 3, 4, 5].map(pool), [8319.0, 5077.0, 2253.0, 756.0, 202.0]);

    let action = rules(&attempt(
        "weak = outcome('One.')",
        "score = min(10, d(6) + 1)\nreturn [lost, weak, won][(score > d(10)) + (score > d(10))]",
    ))
    .unwrap();
    assert_eq!(
        ["success", "outcome.weak", "outcome.lost"]
            .map(|metric| (solved(&action, metric) * 1e4).round()),
        [1517.0, 3967.0, 4517.0]
    );
    let dying = "strikes = 0\nwhile strikes < 3:\n    face = d(20)\n    if face == 20:\n        return won\n    strikes += face < 10\nreturn lost";
    assert_close(solved(&rules(&attempt("", dying)).unwrap(), "outcome.lost"), 0.729);
}

#[test]
fn each_printed_procedure_plays_as_the_built_in_one_does() {
    let desk = desk();
    for system in SYSTEMS {
        desk.write("own.rules", desk.prints(&format!("new {system} --rules")));
        desk.write(
            "own.toml",
            format!("extends = 'workloads/{system}.toml'\nsystem = 'own.rules'"),
        );
        let [ours, own] = [format!("workloads/{system}"), "own".into()]
            .map(|file| desk.csv(&format!("run {file}.toml --trials 1000")));
        assert_eq!((ours.len(), own[0]["system"].as_str()), (own.len(), "own"));
        for (ours, own) in ours.iter().zip(&own) {
            assert_eq!(
                (&ours["metric"], &ours["mean"]),
                (&own["metric"], &own["mean"]),
                "{system}"
            );
        }
    }
}

#[test]
fn every_hook_changes_its_system() {
    for (system, hook, metric, value) in [
        ("true20", "def ritual_die():\n    return 20", "success", 1.0),
        ("true20", "def ritual_die():\n    suffer_backlash()\n    return 20", "backlash", 1.0),
        ("tier", "def casting_roll():\n    return fact.difficulty - chance(0.25)", "success", 0.75),
        ("bash", "def skill_roll():\n    return 10", "pages", 3.0),
        ("immu", "def pool_roll():\n    return 0, True", "outcome.botched", 1.0),
        ("skill-ritual", "def check_die():\n    return 20", "outcome.flawless", 1.0),
    ] {
        assert_close(
            solved(&rules(&format!("extends('{system}')\n{hook}")).unwrap(), metric),
            value,
        );
    }
}

#[test]
fn a_caster_who_owes_hero_dice_has_none_to_spend() {
    let scenario = rules("extends('bash')\ndef prepare():\n    state.hero_dice -= 1").unwrap();
    assert_close(solved(&scenario, "cost"), 0.0);
}

#[test]
fn a_house_rule_can_have_twelve_metrics_more_and_name_what_its_base_leaves_out() {
    let metrics: String = (0..12).map(|n| format!("m{n} = metric('things')\n")).collect();
    let text = format!(
        "extends('immu')\ncost = metric('other')\n{metrics}def attempt():\n    add(m11, 2)\n    add(healed, 1)\n    return partial"
    );
    let scenario = rules(&text).unwrap();
    assert_eq!(
        ["m11", "healed", "outcome.partial"].map(|metric| solved(&scenario, metric)),
        [2.0, 1.0, 1.0]
    );
    assert!(
        scenario.ritual().sheet().metrics().iter().any(|metric| metric.unit().name() == "Waka")
    );
}

#[test]
fn every_command_answers_for_a_users_system() {
    let desk = desk();
    desk.write("starter.toml", desk.prints("new party-card.rules"));
    desk.write("full.toml", desk.prints("new party-card.rules --all"));
    for (command, phrase) in [
        ("run starter.toml full.toml candle.rules", "76.7% (starter)"),
        ("trace candle.rules --outcome burnt_down", "chant: d6 ["),
        ("trace majority-1.toml", "DC: 30 = 26 + 4 level"),
        ("sweep party-card.rules --vary ritual.stance=steady,bold --metric checks", "bold"),
        ("tune majority.rules --vary caster.bonus=10..30 --target success=83%", "Bonus 24"),
        ("levers degrees.rules", "bonus"),
        ("best party-card.rules --maximize success", "bold"),
        ("compare gathering-1.toml gathering-2.toml", "Quirks for each success"),
        ("compare party-card-1.toml knock.toml", "Mean checks"),
        ("keys party-card.rules", "The card does not say."),
        ("schema party-card.rules", "Bold rolls twice"),
    ] {
        assert_says(&desk.prints(command), &[phrase]);
    }
    let compared = desk.csv("compare party-card-1.toml knock.toml");
    assert_close(
        figure(find(&compared, &[("scenario", "knock"), ("metric", "checks")]), "value"),
        solved(&Scenario::read(desk.path("knock.toml")).unwrap(), "checks"),
    );
    assert_says(
        &desk.exits(2, "run party-card.rules --set situation.party=[]"),
        &["at least one caster", "party-card.rules:9"],
    );
}

#[test]
fn check_notices_an_edit_to_a_rule_file_that_is_only_extended() {
    let desk = desk();
    desk.prints("check lucky-candle-1.toml --accept");
    desk.write("candle.rules", desk.read("candle.rules").replace('\n', "\r\n"));
    assert!(!desk.prints("check lucky-candle-1.toml").contains("rule file"));
    desk.edit("candle.rules", "range(4)", "range(5)");
    assert_says(&desk.exits(1, "check lucky-candle-1.toml"), &["rule file", "success"]);
}

#[test]
fn a_rule_files_text_stays_text() {
    let desk = Desk::new();
    let wicked = "<script>alert(1)</script> | =1+1";
    let text = format!(
        "system('{wicked}', credit='{wicked}')\nrules.a = key('{wicked}', '{wicked}', choices=['{wicked}', 'b'], ruling='{wicked}')\nfact.b = '{wicked}'\n\
         m = metric('=1+1 <script>')\nwon = outcome('{wicked}', wins=True)\ndef attempt():\n    add(m, d(6))\n    return won"
    );
    desk.write("it.rules", text);
    desk.prints("run it.rules");
    for (name, bytes) in crate::support::files_in(&desk.path("reports")) {
        let text = String::from_utf8(bytes).unwrap();
        let text =
            if name.ends_with(".md") { text.split("```").step_by(2).collect() } else { text };
        assert!(name.ends_with(".csv") || !text.contains("<script>alert"), "{name}");
        assert!(!name.ends_with(".csv") || !text.contains(",=1"), "{name}");
    }
}

#[test]
fn a_function_that_nothing_calls_is_never_passed_over_in_silence() {
    let desk = Desk::with_cases();
    desk.write("it.toml", "extends = 'purse.toml'\nsystem = 'misspelt-hook.rules'");
    assert_says(
        &desk.exits(2, "run it.toml"),
        &["nothing calls `casting_rol`", "did you mean `casting_roll`", "misspelt-hook.rules:3"],
    );

    desk.edit(
        "unknown-hook.rules",
        "state.strikes = 0",
        "state.strikes = 0\ncaster.luck = key(1, 'Luck.')",
    );
    for question in [
        "run",
        "sweep --vary plan.tries=1..2",
        "tune --vary plan.tries=1..3 --target success=25%",
        "levers",
    ] {
        let said = desk.prints(&format!("{question} unknown-hook.rules --no-report -q"));
        assert_says(
            &said,
            &["Nothing in the rules calls can_continue()", "can_go_on()", "reads caster.luck"],
        );
    }
    for (name, meant) in [
        ("canGoOn", Some("can_go_on")),
        ("between_trys", Some("between_tries")),
        ("rests", Some("rest")),
        ("test", None),
        ("attempt2", None),
    ] {
        desk.write("it.rules", desk.read("unknown-hook.rules").replace("can_continue", name));
        let said = desk.exits(if meant.is_some() { 2 } else { 0 }, "run it.rules --no-report");
        assert_says(
            &said,
            &[&meant.map_or(format!("calls {name}()"), |meant| format!("did you mean `{meant}`"))],
        );
    }
    assert!(!desk.prints("run scenarios --exact --no-report").contains("Nothing in the rules"));
}
