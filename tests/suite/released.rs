//! What was written against release a510db4 keeps working. `tests/released` holds its scenarios and
//! their baseline, its flags, and the columns and fields that it printed.

use crate::support::{Desk, assert_says};
use augury::dice::{Check, Dice, Odds, Roll};
use augury::internals::{Kernel, Path};
use augury::polars_core::prelude::DataType;
use augury::{
    Amount, DataFrame, Error, Estimate, Fact, Method, Metric, Options, Outcome, Plan, Preparation,
    Results, Ritual, Scenario, Sheet, System, Table, Trace, Unit,
};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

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
            metrics.iter().zip(&rows).all(|(metric, row)| row["metric"] == *metric),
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

const WON: &Outcome = &Outcome::success("won", "It works.");
const LOST: &Outcome = &Outcome::failure("lost", "It does not.");
const PENNIES: Metric = Metric::COST.counted_in("pennies");
const SPARKS: Metric = Metric::own(2, "sparks", "sparks");

struct TwoCoins;

impl Roll for TwoCoins {
    type Result = i32;

    fn throw(&self, dice: &mut impl Dice) -> i32 {
        let mut heads = 0;
        dice.handful(2, 2, |face| heads += face - 1);
        heads
    }

    fn odds(&self) -> impl AsRef<[(i32, f64)]> {
        Odds::of(self)
    }

    fn is_open_ended(&self) -> bool {
        false
    }
}

struct Charm;

fn pay(table: &mut impl Table, amount: impl Amount) {
    table.add(PENNIES, amount);
}

impl System for Charm {
    type Caster = u8;
    type Progress = ();

    fn sheet(&self) -> Sheet {
        let metrics =
            [PENNIES, SPARKS, Metric::FATIGUE, Metric::BACKLASH, Metric::MINUTES, Metric::SILVER];
        let mut sheet = Sheet::new("charm", &metrics, &[WON, LOST, Outcome::UNAFFORDABLE]);
        sheet.fact("DC", 11);
        sheet
    }

    fn caster(&self) -> u8 {
        0
    }

    fn prepare(&self, stage: &mut u8, table: &mut impl Table) -> Preparation {
        *stage += 1;
        match *stage {
            1 => Preparation::Again,
            _ if table.chance(0.2) => Preparation::Failed(LOST),
            _ => Preparation::Ready,
        }
    }

    fn begin(&self, _: &mut u8, table: &mut impl Table) -> Option<()> {
        pay(table, 1u8);
        pay(table, 1u16);
        pay(table, 1u32);
        pay(table, 1i32);
        pay(table, 0.5);
        Some(())
    }

    fn step(&self, _: &mut u8, (): &mut (), table: &mut impl Table) -> Option<&'static Outcome> {
        let sparks = table.roll(&TwoCoins) + table.die(1);
        table.tell(|faces| format!("Sparks fly: {faces}"));
        table.add(SPARKS, sparks);
        Some(if table.roll(&Check::new("Charm", &[(0, "skill")], 11)) { WON } else { LOST })
    }

    fn can_go_on(&self, _: &u8, resting: bool) -> bool {
        resting
    }

    fn between_tries(&self, _: &mut u8, rest: Option<f64>, table: &mut impl Table) {
        table.add(Metric::MINUTES, rest.unwrap_or(0.0));
    }
}

#[test]
fn a_program_that_uses_every_public_item_still_runs() {
    let ritual = Ritual::new(Charm, Plan::new(2, 1).unwrap().with_rest(30));
    let options = Options::default()
        .method(Method::Both)
        .trials(10_000)
        .seed(3)
        .precision(0.05)
        .path(Path::Walkers)
        .kernel(Kernel::Portable);
    let results: Results = ritual.analyze("Charm", options).unwrap();
    let success: Estimate = results.estimate("success").unwrap();
    assert!(
        (success.exact().unwrap() - 0.8 * 0.75).abs() < 1e-12 && success.value() == success.exact()
    );
    assert!(
        success
            .interval()
            .zip(success.sampled())
            .is_some_and(|((low, high), sampled)| low < sampled && sampled < high)
    );
    assert!((results.estimate("cost").unwrap().exact().unwrap() - 0.8 * 1.5 * 4.5).abs() < 1e-12);
    assert!(
        results.trials() == Some(10_000)
            && results.path() == Some(Path::Walkers)
            && results.draws() > Some(0)
    );
    let frames: [DataFrame; 3] = [results.summary(), results.outcomes(), results.distributions()];
    assert!(
        frames.iter().all(|frame| frame.column("exact").unwrap().dtype() == &DataType::Float64)
    );
    assert_eq!(frames[0].column("trials").unwrap().dtype(), &DataType::UInt64);

    let trace: Trace = ritual.trace(1);
    assert!(
        trace.to_string().contains(trace.outcome().meaning())
            && WON.is_success()
            && LOST.name() == "lost"
    );
    let fact: &Fact = &ritual.sheet().facts()[0];
    assert_eq!(
        (fact.name(), fact.value(), SPARKS.name(), PENNIES.unit().name()),
        ("DC", "11", "sparks", "pennies")
    );
    assert_eq!(
        [Unit::Chance, Unit::Minutes, Unit::Of("sp")].map(Unit::name),
        ["probability", "minutes", "sp"]
    );
    assert_eq!(
        Odds::from_iter([(0, 0.25), (1, 0.5), (2, 0.25)]).as_ref(),
        TwoCoins.odds().as_ref()
    );
    assert!(
        Plan::new(Plan::MOST_TRIES + 1, 1).is_err() && Plan::default() == Plan::new(1, 1).unwrap()
    );
    assert_eq!(Kernel::default().only_generate(0), 0);

    let read =
        Scenario::read(crate::support::root().join("tests/released/scenarios/bash/armor-3.toml"))
            .unwrap();
    let parsed =
        Scenario::parse("armor", "system = 'bash'\ncaster.multiplier = 3\nritual.rank = 1")
            .unwrap()
            .with("ritual.rank", "3")
            .unwrap();
    assert_eq!(
        (read.name(), read.ritual().sheet().facts()),
        ("Armor 3", parsed.ritual().sheet().facts())
    );
    for (method, path) in [
        (Method::Exact, Path::Cohorts),
        (Method::ExactOrSampled, Path::Cohorts),
        (Method::Sampled, Path::Direct),
    ] {
        let success = parsed
            .analyze(Options::default().method(method).path(path).kernel(Kernel::Best).trials(100))
            .unwrap()
            .estimate("success")
            .unwrap();
        assert_eq!(success.exact().is_none(), method == Method::Sampled);
    }
    let _: fn(&'static include_dir::Dir<'static>) -> std::process::ExitCode = augury::cli::main;
}

/// It compiles only if they do.
const _TYPES_KEEP_THEIR_TRAITS: fn() = || {
    fn shared<T: Clone + Debug + Send + Sync + Unpin + 'static>() {}
    fn safe<T: UnwindSafe + RefUnwindSafe>() {}
    fn plain<T: Copy + PartialEq + Default>() {}
    fn keys<T: Copy + Eq + Hash>() {}
    fn error<T: std::error::Error + Display + Eq>() {}
    let _ = [
        shared::<Results>,
        shared::<Ritual>,
        shared::<Scenario>,
        shared::<Sheet>,
        shared::<Trace>,
        shared::<Error>,
        shared::<Fact>,
    ];
    let _ = [safe::<Results>, safe::<Error>, safe::<Sheet>, safe::<Trace>, error::<Error>];
    let _ = [
        plain::<Estimate>,
        plain::<Options>,
        plain::<Method>,
        plain::<Plan>,
        keys::<Metric>,
        keys::<Unit>,
        keys::<&Outcome>,
    ];
};
