//! A population is the mixture of its members, in every command.

use crate::conformance::{assert_conforms, assert_sample_fits};
use crate::support::{
    Desk, SYSTEMS, assert_close, assert_says, attempt, exactly, figure, find, root, rows, scenario,
    solved,
};
use augury::{Method, Options, Results, Scenario};
use std::collections::BTreeMap;

/// Each system has a caster's key and another, with three and two values.
const DRAWN: [[(&str, &[&str]); 2]; 5] = [
    [("caster.rank", &["2", "7", "12"]), ("plan.tries", &["1", "3"])],
    [("caster.bonus", &["0", "3", "9"]), ("ritual.tier", &["1", "3"])],
    [("caster.multiplier", &["2", "3", "4"]), ("caster.hero_dice", &["0", "1"])],
    [("caster.attribute", &["1", "3", "5"]), ("caster.willpower", &["1", "4"])],
    [("caster.level", &["5", "8", "20"]), ("plan.rest", &["true", "false"])],
];

fn exact(scenario: &Scenario) -> Results {
    scenario.analyze(Options::default().method(Method::Exact)).unwrap()
}

fn chances(results: &Results, times: f64, sums: &mut BTreeMap<(String, u64), f64>) {
    let frame = results.distributions();
    let metrics = frame.column("metric").unwrap().str().unwrap();
    let [values, exact] = ["value", "exact"].map(|it| frame.column(it).unwrap().f64().unwrap());
    for ((metric, value), chance) in metrics.iter().zip(values.iter()).zip(exact.iter()) {
        let key = (metric.unwrap().to_string(), value.unwrap().to_bits());
        *sums.entry(key).or_default() += times * chance.unwrap();
    }
}

#[test]
fn chances_means_and_distributions_are_the_weighted_means_of_the_members() {
    let (mut compared, mut forbidden) = (0, 0);
    for (system, [(key, values), (other, others)]) in SYSTEMS.into_iter().zip(DRAWN) {
        for number in 1..=12 {
            let path = root().join(format!("tests/reference/mixed/{system}-{number:02}.toml"));
            let text = std::fs::read_to_string(path).unwrap();
            let weights = (1..).zip(values).map(|(weight, value)| format!("{value} = {weight}"));
            let weights = Vec::from_iter(weights).join(", ");
            let drawn =
                format!("{text}\n[population]\n'{key}' = {{ {weights} }}\n'{other}' = {others:?}");
            let Ok(all) = Scenario::parse("it", &drawn) else { continue };
            let members = (1..).zip(values).flat_map(|(weight, value)| {
                others.iter().map(move |its_other| (f64::from(weight) / 12.0, value, its_other))
            });
            let members = Vec::from_iter(members.map(|(share, value, its_other)| {
                let fixed = augury::Study::new(Options::default().method(Method::Exact))
                    .set(&format!("{key}={value}"))
                    .set(&format!("{other}={its_other}"));
                let answer = fixed.run(&[scenario(&text).draft().clone()], &[]).ok();
                (share, answer.map(|it| it.results()[0].clone()))
            }));
            let (mixed, mut differences) = (exact(&all), BTreeMap::new());
            let barred: f64 = members.iter().filter(|it| it.1.is_none()).map(|it| it.0).sum();
            forbidden += usize::from(barred > 0.0);
            let outcomes = all.ritual().sheet().outcomes().iter();
            let outcomes = outcomes.map(|it| {
                (format!("outcome.{}", it.name()), Some(f64::from(it.name() == "not-allowed")))
            });
            let others = [
                ("success", Some(0.0)),
                ("minutes", Some(0.0)),
                ("fatigue", Some(0.0)),
                ("never_succeeds", Some(1.0)),
                ("minutes_until_success", None),
                ("tries_until_success", None),
            ];
            for (metric, if_forbidden) in
                outcomes.chain(others.map(|(name, it)| (name.to_string(), it)))
            {
                let own = |it: &Results| it.estimate(&metric).map_or(Some(0.0), |it| it.exact());
                let each = members
                    .iter()
                    .map(|(share, it)| Some(share * it.as_ref().map_or(if_forbidden, own)?));
                match (own(&mixed), each.sum::<Option<f64>>()) {
                    (Some(found), Some(wanted)) => assert!(
                        (found - wanted).abs() <= 1e-9 * wanted + 1e-13,
                        "{metric}: {found}, {wanted}\n{drawn}"
                    ),
                    (found, wanted) => assert_eq!(found, wanted, "{metric}\n{drawn}"),
                }
            }
            chances(&mixed, -1.0, &mut differences);
            members.iter().for_each(|(share, it)| {
                it.iter().for_each(|it| chances(it, *share, &mut differences))
            });
            for ((metric, value), difference) in differences {
                let at_zero = if value == 0 { barred } else { 0.0 };
                let is_shared = ["success", "tries", "cost", "minutes", "fatigue", "backlash"]
                    .contains(&&*metric);
                assert!(
                    !is_shared || (difference + at_zero).abs() < 1e-12,
                    "{metric}: {difference}\n{drawn}"
                );
            }
            compared += usize::from(assert_conforms(&all, 20_000, &drawn).is_some());
        }
    }
    assert!(
        compared >= 50 && forbidden >= 1,
        "{compared} were compared, {forbidden} with a forbidden member"
    );
}

#[test]
fn a_population_of_one_is_its_scenario() {
    for system in SYSTEMS {
        let text = std::fs::read_to_string(root().join(format!("benches/workloads/{system}.toml")))
            .unwrap();
        let [plain, drawn] = [text.clone(), text + "\n[population]\n'plan.rest_minutes' = 480"]
            .map(|it| exact(&scenario(&it)));
        for metric in ["success", "minutes.p95", "minutes.sd", "cost_until_success"] {
            assert_close(
                drawn.estimate(metric).unwrap().exact().unwrap(),
                plain.estimate(metric).unwrap().exact().unwrap(),
            );
        }
    }
}

/// A d20 and a bonus against 15, for 1 coin a try. Those with no bonus at all may not try.
fn check(population: &str) -> Desk {
    let top = "caster.bonus = key(0, 'Bonus.')\ncaster.luck = key(0, 'Luck.')\nforbid(caster.bonus < -10, 'it takes some skill')";
    let desk = Desk::new();
    desk.write(
        "it.rules",
        attempt(
            top,
            "add(cost, 1)\nreturn won if d(20) + caster.bonus + caster.luck >= 15 else lost",
        ),
    );
    desk.write("it.toml", format!("system = 'it.rules'\n[population]\n{population}"));
    desk
}

fn exact_in(desk: &Desk, arguments: &str, metric: &str) -> f64 {
    figure(find(&desk.csv(&format!("run it.toml {arguments}")), &[("metric", metric)]), "exact")
}

#[test]
fn a_figure_until_success_is_the_mean_of_the_members_own() {
    let desk = check("caster.bonus = { 4 = 1, -1 = 3 }");
    assert_close(exact_in(&desk, "--exact", "success"), 0.25 * 0.5 + 0.75 * 0.25);
    assert_close(exact_in(&desk, "--exact", "cost_until_success"), 0.25 * 2.0 + 0.75 * 4.0);
    let scenario = Scenario::read(desk.path("it.toml")).unwrap();
    // After 8 tries, 0.25 × 0.996 + 0.75 × 0.8999 of all have succeeded, and after 7 only 89.8%.
    let compared = desk.csv("compare it.toml it.toml --exact");
    assert_eq!(figure(find(&compared, &[("metric", "cost_budget")]), "value"), 8.0);
    let sampled = scenario.analyze(Options::default().method(Method::Sampled)).unwrap();
    // With 10,000 casters and an sd under 3.3, this raises a false alarm once in 10^8.
    assert!((sampled.estimate("cost_until_success").unwrap().sampled().unwrap() - 3.5).abs() < 0.2);
}

#[test]
fn it_is_never_if_any_member_cannot_succeed_and_the_answer_says_who() {
    let desk = check("caster.bonus = [-11, -6, 4, 9]\ncaster.luck = 0");
    assert_eq!(exactly(&Scenario::read(desk.path("it.toml")).unwrap(), "cost_until_success"), None);
    assert_close(exact_in(&desk, "--exact", "never_succeeds"), 0.5);
    assert_says(
        &desk.prints("run it.toml --exact --no-report"),
        &[
            "forbid it to 25.0% of the population: bonus -11",
            "50.0% of the population cannot succeed: bonus -11 and -6",
            "the others can expect 1.67 coins",
        ],
    );
    assert_says(
        &desk.prints("trace it.toml --outcome not-allowed"),
        &["drawn: bonus -11", "it takes some skill"],
    );
}

#[test]
fn the_answer_gives_the_tenths_and_the_key_that_explains_the_most() {
    let desk = check("caster.bonus = '0..9'\ncaster.luck = '0..1'");
    let found = &desk.json("run it.toml --exact")["scenarios"][0]["population"];
    assert_close(found["weakest_tenth"].as_f64().unwrap(), (0.30 + 0.35) / 2.0);
    assert_close(found["strongest_tenth"].as_f64().unwrap(), (0.80 + 0.75) / 2.0);
    assert_close(found["variance_explained"]["caster.bonus"].as_f64().unwrap(), 8.25 / 8.5);
    let sampled = &desk.json("run it.toml --no-exact --trials 100k")["scenarios"][0]["population"];
    // This is over 7 standard errors.
    assert!((sampled["weakest_tenth"].as_f64().unwrap() - 0.325).abs() < 0.035);
    desk.prints("run it.toml --exact --out report");
    assert_eq!(rows(&desk.read("report/members.csv")).len(), 20);
}

#[test]
fn a_sample_is_the_same_on_any_threads_and_can_reach_a_precision() {
    let desk = check("caster.bonus = '-12..9'\ncaster.luck = { 0 = 0.9, 5 = '10%' }");
    let run = |threads| {
        desk.prints(&format!(
            "run it.toml --precision 0.002 --threads {threads} --no-report --format json"
        ))
    };
    assert_eq!(run(1), run(3));
    let results = Scenario::read(desk.path("it.toml"))
        .unwrap()
        .analyze(Options::default().precision(0.002))
        .unwrap();
    assert_sample_fits(&results, "outcome.not-allowed", "");
    assert!(results.trials() > Some(100_000));
}

#[test]
fn every_question_is_over_all_members() {
    let desk = check("caster.bonus = [0, 8]");
    assert_says(
        &desk.prints("tune it.toml --vary caster.luck=0..9 --target success=70% --no-report"),
        &["Luck 4", "70.0%"],
    );
    assert_close(exact_in(&desk, "--exact --set caster.bonus=2", "success"), 0.4);
    assert_close(
        exact_in(&desk, "--exact --where success --set plan.tries=2", "where"),
        1.0 - (0.49 + 0.09) / 2.0,
    );
    assert_close(
        exact_in(&desk, "--exact --figure 'one=share(cost == 1)' --set plan.tries=2", "one"),
        0.5,
    );
    assert_says(&desk.prints("roll 'd(2) + caster.bonus' --in it.toml --no-report"), &["5.5"]);
    assert_says(
        &desk.prints("levers it.toml --no-report"),
        &["5 points", "population of 2 members"],
    );
    desk.prints("check it.toml --accept");
    desk.write("old.toml", desk.read("it.toml"));
    desk.edit("it.toml", "[0, 8]", "[0, 6]");
    assert_says(&desk.exits(1, "check it.toml"), &["population.caster.bonus", "0, 6"]);
    assert_says(&desk.prints("diff old.toml it.toml --no-report"), &["50.0%", "45.0%"]);
}

#[test]
fn a_file_or_a_row_that_sets_a_drawn_key_fixes_it() {
    let desk = check("'caster.bonus+caster.luck' = [0, 4]");
    desk.write("child.toml", "extends = 'it.toml'\ncaster.luck = 1");
    desk.write("list.csv", "name,luck\nDrawn,\nFixed,1\n");
    let success = |arguments: &str, name: &str| {
        figure(find(&desk.csv(arguments), &[("scenario", name), ("metric", "success")]), "exact")
    };
    assert_close(success("run child.toml --exact", "child"), 0.45);
    assert_close(success("run list.csv --with it.toml --exact", "Fixed"), 0.45);
    assert_close(success("run list.csv --with it.toml --exact", "Drawn"), 0.5);
}

#[test]
fn a_mistake_is_an_error_at_its_line() {
    for (population, arguments, says) in [
        ("caster.bonus = { 1 = 2, 2 = 0 }", "run", "the weight of `2` is `0`"),
        ("caster.bonus = { 1 = -1 }", "run", "give a number above 0"),
        ("caster.bonus = { '1..3' = 2 }", "run", "each value its own weight"),
        ("caster.bonsu = '1..3'", "run", "did you mean `caster.bonus`?"),
        ("seed = '1..3'", "run", "cannot differ from trial to trial"),
        ("'party.ana.bonus' = '1..3'", "run", "has no member `ana`"),
        ("caster.bonus = '1..3'\n[sweep]\ncaster.bonus = '1..2'", "run", "both drawn and varied"),
        ("caster.bonus = '1..3'", "sweep --vary caster.bonus=1..2", "both drawn and varied"),
        (
            "caster.bonus = '1..3'",
            "tune --vary caster.bonus=1..2 --target success=50%",
            "both drawn and varied",
        ),
        ("caster.bonus = '1..10001'", "run", "the limit is 10,000"),
    ] {
        assert_says(
            &check(population).exits(2, &format!("{arguments} it.toml")),
            &[says, "it.toml:3"],
        );
    }
    assert_says(&check("caster.bonus = [-12, -11]").exits(2, "run it.toml"), &["allow no member"]);
    assert_says(
        &check("caster.bonus = [1, 2]").exits(2, "run it.toml --figure x=caster.bonus"),
        &["no one value"],
    );
}

#[test]
fn advice_and_steps_are_over_all_members() {
    let week = "system = 'true20'\ncaster = { rank = 8, conviction = 1, wealth = 20 }\n[[step]]\nritual.kind = 'identify'\nrepeat = 2";
    let desk = Desk::new();
    desk.write("it.toml", format!("{week}\n[population]\ncaster.rank = [4, 12]"));
    let each = |metric: &str, play: &str| {
        let own = |rank| {
            solved(
                &scenario(week).with("caster.rank", rank).unwrap().with("plan.play", play).unwrap(),
                metric,
            )
        };
        (own("4") + own("12")) / 2.0
    };
    let advice = desk.csv("advise it.toml");
    assert_close(figure(&advice[0], "usual"), each("success", "usual"));
    assert_close(figure(&advice[0], "best"), each("success", "best"));
    for (flags, within) in [("--exact", 1e-9), ("--no-exact", 0.05)] {
        desk.prints(&format!("run it.toml {flags} --out report"));
        let steps = rows(&desk.read("report/steps.csv"));
        let won: f64 =
            steps.iter().filter(|it| it["metric"] == "won").map(|it| figure(it, "value")).sum();
        // The sampled sum is of 20,000 trials, so this is 7 standard errors.
        assert!((won - each("steps_won", "usual")).abs() < within, "{flags}: {won}");
    }
}
