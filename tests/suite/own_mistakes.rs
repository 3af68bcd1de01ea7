//! `roll`, `run --coverage` and `assert`, with which an author finds their own mistakes.

use crate::support::{Desk, assert_close, assert_says, attempt, figure, find, rules, solved};

#[test]
fn a_roll_gives_each_value_with_its_chances() {
    let rows = Desk::new().csv("roll 4d6kh3 'max(d(20), d(20))' ' -d4' 'random.randint(1, 2) / 4'");
    assert_eq!(Vec::from_iter(rows[0].keys()), ["at_least", "expression", "probability", "value"]);
    let at = |expression, value, column| {
        figure(find(&rows, &[("expression", expression), ("value", value)]), column)
    };
    assert_close(at("4d6kh3", "18", "probability"), 21.0 / 1296.0);
    assert_close(at("max(d(20), d(20))", "11", "at_least"), 0.75);
    assert_close(at("random.randint(1, 2) / 4", "0.25", "probability"), 0.5);
    assert_eq!(rows.len(), 16 + 20 + 4 + 2);
}

#[test]
fn a_roll_says_how_it_read_its_dice_and_draws_three_charts() {
    let desk = Desk::new();
    let said = desk.prints("roll '10d10!>=8' '(2d6ro1+6)*5' 'd(20) >= 15' 4dF");
    let readings = [
        "rolling one more die for each 10, counting the dice that show 8 or more",
        "rerolling exactly 1 once",
        "the faces −1, 0 and 1",
    ];
    assert_says(&said, &readings);
    assert_says(
        &said,
        &[
            "gives 3.33 on average",
            "no limit",
            "is true, or 1, in 30.0% of rolls",
            "The figures are exact.",
        ],
    );
    for chart in ["exactly", "at-least", "at-most"] {
        assert!(desk.path(format!("reports/roll/charts/roll--{chart}.svg")).exists());
    }
    assert_says(
        &desk.prints("roll 3d6 --no-exact --trials 1000"),
        &["sampled, from 1,000 trials", "Most seen"],
    );
}

#[test]
fn a_roll_can_call_a_scenarios_functions() {
    let desk = Desk::with_cases();
    let mean = |flags: &str| {
        desk.json(&format!("roll 'casting_roll() - fact.difficulty' --in tier-3.toml {flags}"))["rolls"][0]["mean"].as_f64().unwrap()
    };
    assert_close(mean("--set caster.bonus=7") - mean("--set caster.bonus=2"), 5.0);
    desk.write(
        "it.rules",
        attempt(
            "state.n = 3\ndef prepare():\n    state.n = 9\ndef mine():\n    return d(state.n)",
            "return won",
        ),
    );
    assert_says(&desk.prints("roll 'mine()' --in it.rules --no-report"), &["gives 2 on average"]);
}

#[test]
fn a_roll_that_cannot_be_read_is_refused_with_what_to_write() {
    let desk = Desk::new();
    for (typed, says) in [
        ("'2d6>=7'", "roll(\"2d6\") >= 7"),
        ("2d6r1", "2d6ro1"),
        ("'d(6'", "never closed"),
        ("'max(2d6, 3)'", "roll(\"2d6\")"),
        ("'pool(3, 6)'", "sum(…)"),
        ("x=1", "one expression"),
        ("''", "one expression"),
        ("'casting_roll()'", "casting_roll"),
        ("d6 --set caster.rank=2", "--in FILE"),
    ] {
        assert_says(&desk.exits(2, &format!("roll {typed}")), &[says]);
    }
}

#[test]
fn coverage_lists_what_no_trial_can_reach() {
    let desk = Desk::new();
    let top = "caster.bonus = key(0, 'Bonus.')\ndef told(face):\n    return f'{face}!'\ndef never():\n    return 1";
    let lines = "face = d(6) + caster.bonus\nsay(told(face))\nif face > 6:\n    add(cost, 1)\nif chance(1e-9):\n    return lost\nreturn won";
    desk.write("it.rules", attempt(top, lines));
    let unreached = |arguments: &str| {
        let coverage =
            desk.json(&format!("run {arguments} --coverage --trials 1000"))["coverage"].take();
        Vec::from_iter(
            coverage["unreached"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["text"].as_str().unwrap().to_string()),
        )
    };
    assert_eq!(unreached("it.rules"), ["return 1", "add(cost, 1)"]);
    assert_eq!(unreached("it.rules --no-exact"), ["return 1", "add(cost, 1)", "return lost"]);
    desk.write("able.toml", "system = 'it.rules'\ncaster.bonus = 1");
    assert_eq!(unreached("it.rules able.toml"), ["return 1"]);
    assert_says(
        &desk.prints("run it.rules --coverage --no-report"),
        &["No trial can reach 2 of", "it.rules:14"],
    );
}

#[test]
fn under_best_play_a_line_counts_as_reached_if_any_choice_leads_there() {
    let desk = Desk::new();
    desk.write("it.rules", attempt("", "if choose('Pay?'):\n    add(cost, 1)\nreturn won"));
    assert_says(&desk.prints("run it.rules --coverage --no-report"), &["add(cost, 1)"]);
    assert_says(
        &desk.prints("run it.rules --coverage --set plan.play=best --no-report"),
        &["Trials reach every line"],
    );
}

#[test]
fn a_failed_assert_shows_the_rolls_that_led_there() {
    let desk = Desk::new();
    desk.write(
        "it.rules",
        attempt("", "total = d(6) + d(4)\nassert total < 10, f'{total} is too much'\nreturn won"),
    );
    for flags in ["--exact", "--no-exact --sampler direct"] {
        assert_says(
            &desk.exits(2, &format!("run it.rules {flags}")),
            &["10 is too much", "d(6) gave 6 and then d(4) gave 4"],
        );
    }
}

#[test]
fn all_mistakes_come_in_one_run_and_in_order() {
    let lines =
        "a = (1 +\nif a = 2:\n    pass\nb = wno\nc = 'x'.lstrip()\ne = pow(2, 3)\nreturn won";
    let error = rules(&attempt("", lines)).unwrap_err();
    let messages = Vec::from_iter(error.diagnostics().iter().map(|it| it.message().to_string()));
    assert_eq!(messages.len(), 5, "{error}");
    assert_says(&error.to_string(), &["it.rules:7:9", "never closed", "base ** power"]);
    assert!(!error.to_string().contains("`strip`") && messages[2].contains("wno"), "{error}");
}

#[test]
fn a_key_may_be_optional_or_a_table() {
    let top = "caster.luck = key(None, 'Luck.', min=1, max=6)\nritual.prices = key({'wax': 2, 'salt': 5}, 'Prices.', min=0)";
    let text = attempt(
        top,
        "add(cost, sum(ritual.prices.values()))\nreturn won if caster.luck is not None and d(6) <= caster.luck else lost",
    );
    let scenario = rules(&text).unwrap();
    assert_eq!([solved(&scenario, "success"), solved(&scenario, "cost")], [0.0, 7.0]);
    assert_close(solved(&scenario.with("caster.luck", "3").unwrap(), "success"), 0.5);
    assert_close(solved(&scenario.with("ritual.prices.wax", "10").unwrap(), "cost"), 15.0);
    assert!(
        scenario.with("caster.luck", "7").is_err()
            && scenario.with("ritual.prices.tin", "1").is_err()
    );

    let desk = Desk::new();
    desk.write("it.rules", text);
    desk.write("it.toml", desk.prints("new it.rules") + "\n");
    desk.prints("schema it.rules");
    assert_says(&desk.prints("keys it.rules"), &["luck", "wax"]);
    assert_says(
        &desk.prints("sweep it.toml --vary caster.luck=1..6 --exact --no-report"),
        &["100%"],
    );
}
