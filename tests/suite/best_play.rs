//! Decisions: `plan.play = "best"`, and `advise`.

use crate::conformance::assert_conforms;
use crate::support::{Desk, Row, assert_close, assert_says, attempt, figure, rules, solved};

#[test]
fn best_play_is_never_worse_than_usual_and_the_sampler_follows_it() {
    for (system, key, value) in [
        ("true20", "caster.conviction", "2"),
        ("bash", "caster.hero_dice", "1"),
        ("immu", "caster.willpower", "3"),
        ("skill-ritual", "rules.support_failure_counts", "true"),
    ] {
        let mut gains = 0;
        for (usual, changes) in crate::generated::scenarios(system, 30, false) {
            let Ok(usual) = usual.with(key, value) else { continue };
            let usual = usual.with("situation.support", "self").unwrap_or(usual);
            let best = usual.with("plan.play", "best").unwrap();
            assert_conforms(&best, 3_000, &changes).expect(&changes);
            let gain = solved(&best, "success") - solved(&usual, "success");
            assert!(gain > -1e-11, "{changes}: {gain}");
            gains += usize::from(gain > 1e-9);
        }
        assert!(gains > 0, "best play never gains in {system}");
    }
}

fn advice(desk: &Desk, arguments: &str) -> [f64; 3] {
    let goal: &Row = &desk.csv(&format!("advise {arguments}"))[0];
    ["usual", "short_form", "best"].map(|way| figure(goal, way))
}

/// From Icepool's Ironsworn notebook.
#[test]
fn the_ironsworn_reroll_has_its_published_means() {
    let desk = Desk::new();
    let lines = "a, b, c = d(6), d(10), d(10)\nagain = choose('Which to reroll?', range(8))\n\
                 a = d(6) if again % 2 else a\nb = d(10) if again // 2 % 2 else b\nc = d(10) if again // 4 else c\n\
                 score = min(10, a + caster.stat)\nadd(cost, (score > b) + (score > c))\nreturn won";
    desk.write("it.rules", attempt("caster.stat = key(0, 'Added to the d6.')", lines));
    let best = [0, 2].map(|stat| {
        advice(&desk, &format!("it.rules --maximize cost --set caster.stat={stat}"))[2]
    });
    assert_eq!(best.map(|mean| (mean * 1e3).round()), [1030.0, 1475.0]);
}

/// Keep a 4 or more with one reroll left, and a 5 or more with two: 14/3. Always keeping a 4 gives 4.625.
#[test]
fn advice_is_a_few_lines_that_keep_the_gain() {
    let desk = Desk::new();
    let lines = "face = d(6)\nfor left in (2, 1):\n    if not choose('Roll again?', knowing={'the die': face, 'rerolls': left}):\n        break\n    face = d(6)\nadd(cost, face)\nreturn won";
    desk.write("it.rules", attempt("", lines));
    let figures = advice(&desk, "it.rules --maximize cost");
    figures
        .into_iter()
        .zip([3.5, 4.625, 14.0 / 3.0])
        .for_each(|(found, wanted)| assert_close(found, wanted));
    let said = desk.json("advise it.rules --maximize cost");
    assert_says(said["answer"].as_str().unwrap(), &["keeps 96% of that gain"]);
    assert_eq!(said["advice"].as_array().unwrap().len(), 1);
}

#[test]
fn a_player_does_not_know_what_has_not_been_rolled() {
    let guess =
        rules(&attempt("", "return won if choose('Which?', [1, 2, 3, 4]) == d(4) else lost"))
            .unwrap();
    assert_close(solved(&guess.with("plan.play", "best").unwrap(), "success"), 0.25);
}

#[test]
fn a_tie_goes_to_the_earliest_option() {
    let idle =
        rules(&attempt("", "add(cost, choose('Pay?', [0, 5], usually=5))\nreturn won")).unwrap();
    assert_eq!(
        [&idle, &idle.with("plan.play", "best").unwrap()].map(|it| solved(it, "cost")),
        [5.0, 0.0]
    );
}

#[test]
fn the_best_figure_for_each_success_is_the_best_ratio() {
    let desk = Desk::new();
    let lines = "stake = choose('Stake?', [1, 2, 4], usually=4)\nadd(cost, stake)\nreturn won if chance({1: 0.1, 2: 0.5, 4: 0.8}[stake]) else lost";
    desk.write("it.rules", attempt("", lines));
    assert_eq!(advice(&desk, "it.rules --minimize cost_per_success"), [5.0, 4.0, 4.0]);
}

#[test]
fn past_the_solvers_budget_best_play_is_refused_and_never_guessed() {
    let desk = Desk::new();
    let lines = "seen = 0\nfor _ in range(12):\n    seen = seen * 20 + d(20) + choose('Add?')\nreturn won if seen % 7 else lost";
    desk.write("it.rules", attempt("", lines));
    assert_says(
        &desk.exits(2, "run it.rules --set plan.play=best --no-exact --trials 10"),
        &["best play cannot be worked out"],
    );
}

#[test]
fn a_trace_tells_each_decision_of_best_play() {
    let desk = Desk::new().copying("scenarios", "");
    assert_says(
        &desk.prints("trace immu/divination.toml --set caster.willpower=2 --set plan.play=best"),
        &["Spend Willpower on this roll? Best play:"],
    );
}
