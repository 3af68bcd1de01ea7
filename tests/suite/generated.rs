//! Scenarios made up from the schema, so that every key is tried, with the ends of its range.

use crate::conformance::{assert_conforms, workload};
use crate::support::{Desk, SYSTEMS};
use augury::DiagnosticKind::{Forbidden, MissingKey};
use augury::internals::Path;
use augury::{Options, Scenario};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;
use serde_json::Value;

/// Each key's path, with its schema.
fn keys(path: &str, schema: &Value, found: &mut Vec<(String, Value)>) {
    match (schema["properties"].as_object(), schema["minItems"].as_u64()) {
        (Some(table), _) => table.iter().for_each(|(name, key)| {
            keys(format!("{path}.{name}").trim_start_matches('.'), key, found)
        }),
        (_, Some(entries)) => (1..=entries.min(7))
            .for_each(|entry| keys(&format!("{path}.{entry}"), &schema["items"], found)),
        _ if path.contains('.') && path != "plan.play" => {
            found.push((path.to_string(), schema.clone()))
        }
        _ => {}
    }
}

fn value(schema: &Value, is_extreme: bool, random: &mut Generator) -> String {
    if let Some(choices) = schema["enum"].as_array().or(schema["items"]["enum"].as_array()) {
        return choices.choose(random).unwrap().to_string();
    }
    match schema["minimum"].as_f64().zip(schema["maximum"].as_f64()) {
        Some((least, most)) if is_extreme => [least, most].choose(random).unwrap().to_string(),
        Some((_, 1.0)) => (f64::from(random.random_range(0..=8)) / 8.0).to_string(),
        Some((least, most)) => (schema["default"].as_f64().unwrap_or(2.0)
            + f64::from(random.random_range(-3..=4)))
        .clamp(least, most)
        .to_string(),
        None if schema["type"] == "boolean" => random.random_bool(0.7).to_string(),
        None => format!("{{ time = {}, primal-essence = 3 }}", random.random_range(2..=7)),
    }
}

/// Legal scenarios, each with the changes that made it from a workload.
pub fn scenarios(system: &str, count: usize, is_extreme: bool) -> Vec<(Scenario, String)> {
    let mut all = Vec::new();
    keys(
        "",
        &serde_json::from_str(&Desk::new().prints(&format!("schema {system}"))).unwrap(),
        &mut all,
    );
    let (rules, others): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|key| key.0.starts_with("rules."));
    let mut random = Generator::seed_from_u64(1);
    let scenario = |_| {
        let (mut scenario, mut changes) = (workload(system), system.to_string());
        for change in 0..24 {
            let (key, schema) =
                if change % 2 == 0 { &others } else { &rules }.choose(&mut random).unwrap();
            let value = value(schema, is_extreme, &mut random);
            match scenario.with(key, &value) {
                Ok(changed) => {
                    (scenario, changes) = (changed, format!("{changes} --set '{key}={value}'"))
                }
                // What the schema offers is well formed, so only the rules can refuse it.
                Err(error) => assert!(
                    error
                        .diagnostics()
                        .iter()
                        .all(|problem| matches!(problem.kind(), Forbidden | MissingKey)),
                    "{changes} --set '{key}={value}'\n{error}"
                ),
            }
        }
        assert!(changes.matches("--set").count() >= 8, "too few changes were allowed: {changes}");
        (scenario, changes)
    };
    (0..count).map(scenario).collect()
}

#[test]
fn the_sampler_and_the_solver_agree_on_generated_scenarios() {
    for system in SYSTEMS {
        let scenarios = scenarios(system, 60, false);
        let solved = scenarios
            .iter()
            .filter_map(|(scenario, changes)| assert_conforms(scenario, 5_000, changes));
        assert!(solved.count() >= 50, "too few {system} scenarios were solved");
    }
}

#[test]
fn nothing_overflows_at_the_ends_of_the_ranges() {
    for system in SYSTEMS {
        for (scenario, changes) in scenarios(system, 150, true) {
            let results = scenario
                .analyze(
                    Options::default().trials(1).method(augury::Method::Sampled).path(Path::Direct),
                )
                .unwrap();
            // A test build panics on overflow, and a total holds 1.5e11 minutes or 9.2e12 of anything else.
            for (metric, most) in [
                ("minutes.max", 1.5e11),
                ("cost.max", 9e12),
                ("fatigue.max", 9e12),
                ("silver.max", 9e12),
            ] {
                if metric == "silver.max" && ["bash", "immu"].contains(&system) {
                    continue;
                }
                let total = results.estimate(metric).unwrap().value().unwrap();
                assert!((0.0..most).contains(&total), "{metric} is {total} in {changes}");
            }
        }
    }
}
