//! What was written against release a510db4 keeps working. `tests/released` holds its scenarios and
//! their baseline, its flags, and the columns and fields that it printed.

use crate::support::{Desk, assert_says};
use augury::polars_core::prelude::DataType;
use augury::{Method, Options, Scenario};

#[test]
fn its_baseline_passes_on_its_scenarios() {
    let said = Desk::new().copying("tests/released", "").prints("check --baseline baseline.csv");
    assert_says(&said, &["no change in 60 scenarios"]);
}

#[test]
fn its_commands_have_their_flags() {
    for line in include_str!("../released/flags.txt").lines() {
        let (command, flags) = line.split_once(' ').unwrap_or((line, "--help"));
        let help = Desk::new().prints(&format!("{command} --help"));
        for flag in flags.split(' ') {
            assert!(help.split_whitespace().any(|word| word == flag), "{command} has no {flag}");
        }
    }
}

#[test]
fn its_columns_rows_and_fields_are_where_they_were() {
    #[derive(serde::Deserialize)]
    struct Output {
        command: String,
        columns: Vec<String>,
        metrics: Vec<String>,
        fields: Vec<String>,
    }
    let desk = Desk::new().copying("tests/released", "");
    for Output { command, columns, metrics, fields } in
        serde_json::from_str::<Vec<_>>(include_str!("../released/outputs.json")).unwrap()
    {
        let csv = desk.prints(&format!("{command} --no-report --format csv"));
        assert!(csv.starts_with(&columns.join(",")), "{command}");
        let rows = crate::support::rows(&csv);
        assert!(
            rows.len() >= metrics.len().max(1)
                && metrics.iter().zip(&rows).all(|(metric, row)| row["metric"] == *metric),
            "{command}"
        );
        let json = desk.json(&command);
        assert!(
            fields
                .iter()
                .all(|field| json.get(field).or(json["scenarios"][0].get(field)).is_some()),
            "{command}"
        );
    }
}

#[test]
fn the_calls_of_its_front_page_still_work() {
    let read =
        Scenario::read(crate::support::root().join("tests/released/scenarios/bash/armor-3.toml"))
            .unwrap();
    let parsed =
        Scenario::parse("armor", "system = 'bash'\ncaster.multiplier = 3\nritual.rank = 1")
            .unwrap();
    let parsed = parsed.with("ritual.rank", "3").unwrap();
    assert_eq!(
        (read.name(), read.ritual().sheet().facts()),
        ("Armor 3", parsed.ritual().sheet().facts())
    );

    let results =
        parsed.analyze(Options::default().method(Method::Both).trials(10_000).seed(3)).unwrap();
    let success = results.estimate("success").unwrap();
    let ((low, high), sampled) = success.interval().zip(success.sampled()).unwrap();
    assert!(low < sampled && sampled < high && success.value() == success.exact());
    assert_eq!(results.trials(), Some(10_000));
    for frame in [results.summary(), results.outcomes(), results.distributions()] {
        assert_eq!(frame.column("exact").unwrap().dtype(), &DataType::Float64);
    }
    let trace = parsed.ritual().trace(1);
    assert_says(&trace.to_string(), &[trace.outcome().meaning()]);
}
