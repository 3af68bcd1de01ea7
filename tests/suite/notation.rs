//! Dice as people write them.

use crate::conformance::assert_conforms;
use crate::support::{assert_close, assert_says, attempt, rules, solved};
use augury::{Method, Options};
use proptest::prelude::*;

fn rolling(roll: &str) -> Result<augury::Scenario, augury::Error> {
    rules(&attempt(
        "ritual.n = key(2, 'A number.', min=-9, max=99)",
        &format!("add(cost, {roll})\nreturn won"),
    ))
}

#[test]
fn dice_have_their_known_means() {
    let best_three = 15_869.0 / 1296.0;
    for (dice, mean) in [
        ("4d6kh3", best_three),
        ("4d6k3", best_three),
        ("4d6dl1", best_three),
        ("4d6dh1", 21.0 - best_three),
        ("2d6dl5 + 1", 1.0),
        ("2d20kl1 + 2", 9.175),
        ("2D20kh - -1", 14.825),
        ("d6!", 4.2),
        ("3d6!!", 12.6),
        ("4dF + 4", 4.0),
        ("d%", 50.5),
        ("10 - d4 - 0d6", 7.5),
        ("5d10>=8", 1.5),
        ("10d10!>=8", 10.0 / 3.0),
        ("10d10!!>=8", 3.0),
        ("6d6!cs<=2", 2.4),
        ("3d6!>=7", 0.5),
        ("3d6kh2>=6", 0.5 - 1.0 / 216.0),
        ("2d4kh5", 5.0),
        ("5d6cs>=5", 5.0 / 3.0),
        ("3d6cs<=2", 1.0),
        ("3d6cs6", 0.5),
        ("2 + 5d6>=5 - 2d6>=5", 3.0),
        ("2d6ro<=2", 25.0 / 3.0),
        ("d6ro1", 47.0 / 12.0),
        ("2d6rr1", 8.0),
        ("d6rr>=5", 2.5),
        ("8d6min2", 88.0 / 3.0),
        ("d6min2max5", 3.5),
        ("2d6*5", 35.0),
        ("(2d6+6)*5", 65.0),
        ("1 + 2 * d4 * (d2 - -1)", 13.5),
        ("d6*1000000 + d6", 3_500_003.5),
    ] {
        let scenario = rolling(&format!("roll('{dice}')")).unwrap();
        assert_close(solved(&scenario, "cost"), mean);
        assert_conforms(&scenario, 5_000, dice).unwrap();
    }
}

#[test]
fn a_form_with_several_meanings_is_refused_with_each() {
    for (dice, says) in [
        ("2d6r1", &["2d6ro1", "2d6rr1"][..]),
        ("2d6ro<2", &["2d6ro<=2", "2d6ro<=1"]),
        ("6d10>7", &["roll(\"6d10\") > 7", "6d10cs>=7", "6d10cs>=8"]),
        ("6d10cs>7", &["6d10cs>=7", "6d10cs>=8"]),
        ("3d6<=10", &["roll(\"3d6\") <= 10", "3d6cs<=10"]),
        ("3d6=6", &["roll(\"3d6\") == 6", "3d6cs=6"]),
        ("1d20+5>=15", &["roll(\"1d20+5\") >= 15"]),
        ("2d6 d8", &["is not dice"]),
        ("d66", &["d6*10 + d6", "d(66)"]),
        ("2d6>=7", &["roll(\"2d6\") >= 7"]),
        ("d6rr<=6", &["for ever"]),
        ("d6ro1!", &["extra dice"]),
        ("999999999999*999999999999*d2", &["too large"]),
        (&format!("{}d6{}", "(".repeat(3000), ")".repeat(3000)), &["over 50 deep"]),
    ] {
        assert_says(&rolling(&format!("roll('{dice}')")).unwrap_err().to_string(), says);
    }
}

#[test]
fn a_key_may_put_a_target_out_of_reach_but_not_a_pool_below_0() {
    let with = |roll: &str, n: &str| rolling(roll).unwrap().with("ritual.n", n).unwrap();
    assert_eq!(solved(&with("roll(f'2d6>={ritual.n}')", "7"), "cost"), 0.0);
    assert_close(solved(&with("roll(f'd{ritual.n}')", "66"), "cost"), 33.5);
    for roll in ["{ritual.n}d6>=5", "9 + {ritual.n}d6cs<=2", "3d6>=5 - {ritual.n}d6>=5"] {
        let played = with(&format!("roll(f'{roll}')"), "-2")
            .analyze(Options::default().method(Method::Exact));
        assert_says(&played.unwrap_err().to_string(), &["fewer than 0 dice", "it.rules:7"]);
    }
}

/// Text that is mostly dice, with a stray mark here and there.
fn near_dice() -> impl Strategy<Value = String> {
    let pool = "[0-4]?d[1-6%F](r[or]?(<=|>=|<)?[1-6])?(min[1-7])?(max[1-7])?!{0,2}([kd][hl]?[0-3]?)?((cs)?(>=|<=|=|>)-?[1-9])?";
    let part = prop_oneof![8 => pool, 2 => "[0-9]{1,16}", 1 => "[-()dk!>=* é]{1,3}"];
    proptest::collection::vec((part, "[-+*]"), 1..4).prop_map(|parts| {
        String::from_iter(parts.iter().map(|(part, sign)| format!("{sign}{part}")))[1..].into()
    })
}

/// The sampler's direct path throws die by die and uses no odds, so each checks the other.
#[test]
fn whatever_is_accepted_is_thrown_as_its_odds_say() {
    let (mut runner, mut accepted) = (proptest::test_runner::TestRunner::deterministic(), 0);
    for _ in 0..1500 {
        let dice =
            proptest::strategy::ValueTree::current(&near_dice().new_tree(&mut runner).unwrap());
        if let Ok(scenario) = rolling(&format!("min(50, abs(roll('{dice}')))")) {
            accepted += usize::from(assert_conforms(&scenario, 10_000, &dice).is_some());
        }
    }
    assert!(accepted > 150, "only {accepted} were accepted");
}
