//! Figures that a separate implementation of the rules, or somebody else, worked out.

use crate::conformance::assert_sample_fits;
use crate::support::{assert_close, figure, root, rows, solved};
use augury::{Method, Options, Results, Scenario};

fn check(set: &str, expected_scenarios: usize) {
    let rows =
        rows(&std::fs::read_to_string(root().join(format!("tests/reference/{set}.csv"))).unwrap());
    let scenarios: Vec<_> = rows.chunk_by(|a, b| a["scenario"] == b["scenario"]).collect();
    assert_eq!(scenarios.len(), expected_scenarios);
    for rows in scenarios {
        let name = &rows[0]["scenario"];
        let scenario =
            Scenario::read(root().join(format!("tests/reference/{set}/{name}.toml"))).unwrap();
        let results = scenario.analyze(Options::default().trials(100_000)).unwrap();
        let mut listed = 0.0;
        for row in rows {
            let is_outcome = row["kind"] == "outcome";
            let metric = format!("{}{}", if is_outcome { "outcome." } else { "" }, row["name"]);
            let (exact, expected) = (
                results.estimate(&metric).unwrap().exact().unwrap(),
                row["value"].parse::<f64>().unwrap(),
            );
            assert!(
                (exact - expected).abs() <= 1e-9 * expected,
                "{name}: {metric} is {exact}, not {expected}"
            );
            assert_sample_fits(&results, &metric, name);
            listed += if is_outcome { exact } else { 0.0 };
        }
        assert_close(listed, 1.0);
    }
}

/// For a folder with an `answers.csv`.
pub fn assert_answers(folder: &str, expected_scenarios: usize) {
    let folder = root().join("tests/reference").join(folder);
    let answers = rows(&std::fs::read_to_string(folder.join("answers.csv")).unwrap());
    let scenarios: Vec<_> = answers.chunk_by(|a, b| a["scenario"] == b["scenario"]).collect();
    assert_eq!(scenarios.len(), expected_scenarios);
    for answers in scenarios {
        let scenario =
            Scenario::read(folder.join(format!("{}.toml", answers[0]["scenario"]))).unwrap();
        crate::conformance::assert_conforms(&scenario, 5_000, scenario.name()).unwrap();
        for answer in answers {
            let (found, wanted) = (solved(&scenario, &answer["figure"]), figure(answer, "value"));
            assert!((found - wanted).abs() <= 1e-9 * wanted.max(1.0), "{answer:?}: {found}");
        }
    }
}

#[test]
fn the_worked_examples_come_out_exactly_and_in_samples() {
    check("worked", 21);
}

#[test]
fn the_mixed_scenarios_come_out_exactly_and_in_samples() {
    check("mixed", 300);
}

fn challenge(successes: u32, failures: u32, dc: u32) -> Results {
    let text = format!(
        "system = 'skill-ritual'\ncaster = {{ level = 1, skill = 0 }}\n\
         ritual = {{ kind = 'custom', successes = {successes}, failures = {failures}, dc = {dc} }}"
    );
    Scenario::parse("challenge", &text)
        .unwrap()
        .analyze(Options::default().method(Method::Exact))
        .unwrap()
}

/// rpgmechanics.blogspot.com, February 2012, and thecoremechanic.blogspot.com, December 2008.
#[test]
fn skill_challenges_match_the_published_figures() {
    let success = |results: Results| results.estimate("success").unwrap().exact().unwrap();
    for (successes, published) in [(4, 0.83), (6, 0.68), (8, 0.53), (10, 0.39)] {
        assert!((success(challenge(successes, 3, 6)) - published).abs() < 0.005);
    }
    assert_close(success(challenge(6, 2, 11)), 0.0625);
}

#[test]
fn the_light_globe_has_the_sources_own_facts() {
    let facts = |name: &str| {
        let scenario =
            Scenario::read(root().join(format!("tests/reference/worked/{name}.toml"))).unwrap();
        scenario
            .ritual()
            .sheet()
            .facts()
            .iter()
            .map(|fact| format!("{}: {}. ", fact.name(), fact.value()))
            .collect::<String>()
    };
    let plain = [
        "Difficulty: 19 =",
        "Price: 30,343 sp",
        "Preparation: 6 min",
        "Casting: 4 rounds",
        "360 hours = 30 hours × 12 school ranks, and 7,200 sp",
    ];
    crate::support::assert_says(&facts("light-globe"), &plain);
    let reworked =
        ["Difficulty: 14 =", "Price: 30,555 sp", "Preparation: 18 min", "Casting: 12 rounds"];
    crate::support::assert_says(&facts("light-globe-reworked"), &reworked);
}
