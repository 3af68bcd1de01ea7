//! Loops, endless rolls, pools and decks, each against a figure that is worked by hand.

use crate::conformance::assert_conforms;
use crate::support::{
    Desk, assert_close, assert_says, attempt, exactly, find, root, rules, solved,
};
use augury::Scenario;

fn case(name: &str) -> Scenario {
    Scenario::read(root().join(format!("tests/cases/{name}.rules"))).unwrap()
}

fn playing(top: &str, lines: &str) -> Scenario {
    rules(&attempt(&format!("import random\n{top}"), lines))
        .unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn files_as_python_users_first_typed_them_come_out_as_in_cpython() {
    crate::reference::assert_answers("python", 11);
}

/// A fair walk to ±n takes n² steps, with a variance of 2n²(n² − 1)/3.
#[test]
fn a_walk_is_solved_with_no_tail_cut() {
    let longer = "place = 0\nwhile abs(place) < 3000:\n    place += d([-1, 1])\n    add(minutes, 1)\nreturn won if place > 0 else lost";
    for (walk, n) in [(case("walk"), 200f64), (playing("", longer), 3000.0)] {
        assert_close(solved(&walk, "success"), 0.5);
        assert_close(solved(&walk, "minutes"), n * n);
        assert_close(solved(&walk, "minutes.sd"), (2.0 * n * n * (n * n - 1.0) / 3.0).sqrt());
        assert_close(solved(&walk, "minutes_until_success"), 2.0 * n * n);
        assert_eq!(["minutes.median", "minutes.max"].map(|name| exactly(&walk, name)), [None; 2]);
    }
    let twice = case("walk").with("plan.tries", "2").unwrap();
    assert_close(solved(&twice, "minutes"), 60_000.0);
    assert_says(
        &Desk::with_cases().prints("run walk.rules --exact --no-report"),
        &["too many totals for exact percentiles"],
    );
}

/// The gambler's ruin: from 1, a walk that rises a tenth of the time gets to 30 with a chance of 8/(9³⁰ − 1).
#[test]
fn a_way_out_of_a_loop_keeps_its_digits_however_rare() {
    let ruin = playing(
        "",
        "place = 1\nwhile 0 < place < 30:\n    place += 1 if d(10) == 1 else -1\n    add(cost, 1)\nreturn won if place else lost",
    );
    assert_close(solved(&ruin, "success") * (9f64.powi(30) - 1.0), 8.0);
}

#[test]
fn a_short_loop_has_its_percentiles_but_no_max() {
    let waiting = playing("", "while d(4) > 1:\n    add(cost, 2)\nadd(minutes, d(6))\nreturn won");
    assert_close(solved(&waiting, "cost"), 6.0);
    assert_close(solved(&waiting, "cost.sd"), 48f64.sqrt());
    let figures =
        ["cost.min", "cost.median", "cost.max", "minutes.max"].map(|name| exactly(&waiting, name));
    assert_eq!(figures, [Some(0.0), Some(4.0), None, Some(6.0)]);
    assert_conforms(&waiting, 20_000, "waiting").unwrap();
}

#[test]
fn a_figure_that_rests_on_a_far_tail_is_right_or_left_out() {
    assert_close(solved(&case("tripling"), "silver"), 9.0 / 7.0);
    assert_eq!(exactly(&case("tripling"), "silver.sd"), None);
    assert_close(solved(&case("rare-win"), "tries_until_success"), 6f64.powi(19) / 5.0);
    // This mean has no end, though the totals that can be followed give one.
    let boundless = playing(
        "",
        "price = 0.000001\nwhile d(100) == 1:\n    price *= 101\nadd(cost, price)\nreturn won",
    );
    assert_eq!(
        ["cost", "cost_per_success", "cost_until_success"].map(|name| exactly(&boundless, name)),
        [None; 3]
    );

    let desk = Desk::with_cases();
    assert_says(
        &desk.prints("run tripling.rules --no-report"),
        &["the standard deviation cannot be given"],
    );
    let rows = desk.csv("run tripling.rules");
    let silver = find(&rows, &[("metric", "silver")]);
    assert_eq!([&silver["sd"], &silver["median"], &silver["max"]], ["", "1", ""]);
}

#[test]
fn only_a_total_that_grows_with_an_exploding_die_lacks_a_max() {
    let lines = "face = roll('d6!')\nadd(cost, face)\nadd(minutes, min(face, 100))\nreturn won";
    assert_eq!(
        ["cost.max", "minutes.max"].map(|name| exactly(&playing("", lines), name)),
        [None, Some(100.0)]
    );
    let desk = Desk::new();
    desk.write("it.rules", attempt("", lines));
    desk.write("it.toml", "system = 'it.rules'\n[expect]\n'cost.max' = { max = 500 }");
    desk.augury("check it.toml --accept");
    assert_says(&desk.exits(1, "check it.toml"), &["no limit"]);
}

#[test]
fn a_fault_in_a_tail_is_an_error_unless_the_tail_is_negligible() {
    let growing = |sides: u32| {
        playing(
            "",
            &format!(
                "price = 1\nwhile d({sides}) == 1:\n    price *= 10\n    add(cost, price)\nreturn won"
            ),
        )
    };
    assert_close(solved(&growing(100), "success"), 1.0);
    assert_says(
        &growing(10).analyze(Default::default()).unwrap_err().to_string(),
        &["100 billion"],
    );
    let rare = playing("", "assert not chance(1e-20), 'never'\nreturn won");
    assert_says(&rare.analyze(Default::default()).unwrap_err().to_string(), &["never"]);
}

#[test]
fn a_pool_or_a_deck_whose_order_never_matters_is_solved() {
    let all_differ =
        (1..5).map(|card| f64::from(52 - 4 * card) / f64::from(52 - card)).product::<f64>();
    let deck = "state.deck = [rank for rank in range(13) for _ in range(4)]";
    for (lines, chance) in [
        (
            "dice = [d(6) for _ in range(12)]\nreturn won if 6 in dice else lost",
            1.0 - (5f64 / 6.0).powi(12),
        ),
        (
            "dice = []\nwhile len(dice) < 12:\n    dice.append(d(6))\nreturn won if sorted(dice)[0] > 1 else lost",
            (5f64 / 6.0).powi(12),
        ),
        ("return won if pool(12, 6)[-1] < 6 else lost", (5f64 / 6.0).powi(12)),
        (
            "random.shuffle(state.deck)\nreturn won if len({state.deck.pop() for _ in range(5)}) == 5 else lost",
            all_differ,
        ),
        ("return won if len(set(random.sample(state.deck, 5))) == 5 else lost", all_differ),
    ] {
        let results = playing(deck, lines).analyze(augury::Options::default().trials(1)).unwrap();
        assert_close(results.estimate("success").unwrap().exact().expect(lines), chance);
    }
}

#[test]
fn the_solver_says_what_multiplies_the_states() {
    let ran = Desk::with_cases().augury("run history.rules --trials 100 --no-report");
    assert_says(
        &ran.err,
        &["only sampled", "history.rules:7", "`rolls` has at least", "Keep only the counts"],
    );
}

#[test]
fn a_signed_total_may_fall_below_nought() {
    let top = "margin = metric('points', signed=True)";
    let lines = "add(margin, d(6) - 5)\nreturn won if d(2) == 1 else lost";
    let scenario = playing(top, lines);
    for (figure, value) in [
        ("margin", -1.5),
        ("margin.min", -4.0),
        ("margin_per_success", -3.0),
        ("margin_until_success", -3.0),
    ] {
        assert_close(solved(&scenario, figure), value);
    }
    let sampled = scenario
        .analyze(augury::Options::default().trials(10_000))
        .unwrap()
        .estimate("margin")
        .unwrap();
    assert!(sampled.interval().is_some_and(|(low, high)| -1.7 < low && low < high && high < -1.3));

    let desk = Desk::new();
    desk.write("it.rules", attempt(top, lines));
    desk.write("it.toml", "system = 'it.rules'\n[expect]\nmargin = { min = -2, max = -1 }");
    desk.prints("run it.toml --trials 1000");
    desk.prints("check it.toml --accept");
    desk.prints("check it.toml");
    desk.edit("it.rules", "- 5", "- 6");
    desk.exits(1, "check it.toml");
}

#[test]
fn gains_and_losses_that_cancel_have_a_mean_of_nought() {
    let top = "margin = metric('points', signed=True)";
    for lines in [
        "add(margin, roll('4dF'))",
        "add(margin, d(20) - d(20))",
        "while d(3) > 1:\n    add(margin, d([-1, 1]))",
    ] {
        let scenario = playing(top, &format!("{lines}\nreturn won if d(3) == 1 else lost"));
        assert_eq!(
            ["margin", "margin_until_success"].map(|name| solved(&scenario, name)),
            [0.0; 2],
            "{lines}"
        );
    }
}

#[test]
fn counting_or_searching_a_shuffled_deck_shows_nobody_its_order() {
    for look in [
        "'sun' in deck",
        "deck.count('sun') == 1",
        "len(set(deck)) == 3",
        "sorted(deck)[0] == 'moon'",
        "max(deck) == 'tower'",
        "max(Counter(deck).values()) == 1",
        "deck != []",
    ] {
        let lines = format!(
            "deck = ['sun', 'moon', 'tower']\nrandom.shuffle(deck)\nassert {look}\n\
             guess = choose('Which?', ['sun', 'moon', 'tower'])\nreturn won if deck.pop() == guess else lost"
        );
        let best =
            playing("from collections import Counter", &lines).with("plan.play", "best").unwrap();
        assert!((solved(&best, "success") - 1.0 / 3.0).abs() < 1e-12, "{look}");
        assert_conforms(&best, 2_000, look);
    }
    let counted = playing(
        "",
        "deck = list(range(52))\nrandom.shuffle(deck)\nadd(cost, sum(deck) + deck.pop())\nreturn won",
    );
    assert_close(solved(&counted, "cost"), 1326.0 + 25.5);
}
