//! Mangled input ends in an answer or a message, never in a panic. The mangling is seeded;
//! `AUGURY_FUZZ=100` does a hundred times as much.

#[path = "../../src/language/tests/generator.rs"]
mod generator;

use crate::support::{Desk, files_in, root};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;
use rayon::prelude::*;

const PIECES: [&str; 44] = [
    "..",
    ":",
    ",",
    "=",
    "+",
    "-",
    ".",
    "%",
    "e",
    "0",
    "1",
    "9",
    "1e308",
    "1e-320",
    "nan",
    "inf",
    "-0",
    "18446744073709551616",
    "0x7f",
    "M",
    "d",
    " ",
    "\n",
    "\r",
    "\t",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "'",
    "\\",
    "#",
    "é",
    "儀",
    "“",
    "\u{feff}",
    "\u{301}",
    ">=",
    "<",
    "true",
    "p95",
    "outcome.",
    "1979-05-27",
];

fn mangled(text: &str, seed: u64) -> String {
    let (mut random, mut text) = (Generator::seed_from_u64(seed), text.to_string());
    for _ in 0..random.random_range(1..=3) {
        let start = text.floor_char_boundary(random.random_range(0..=text.len()));
        let end =
            text.ceil_char_boundary(start + random.random_range(0..3) * random.random_range(0..3));
        text.replace_range(
            start..end,
            if random.random_bool(0.2) { "" } else { PIECES.choose(&mut random).unwrap() },
        );
    }
    text
}

fn seeds(usual: u64) -> impl ParallelIterator<Item = u64> {
    (0..usual * std::env::var("AUGURY_FUZZ").map_or(1, |times| times.parse().unwrap()))
        .into_par_iter()
}

#[test]
fn a_mangled_scenario_is_read_or_refused_with_a_fix() {
    let tables = "\n[sweep]\n\"plan.tries\" = \"1..3,5\"\nmetric = \"cost.p95\"\n[expect]\nsuccess = { min = 0.1, max = \"90%\" }\n";
    let files: Vec<String> = files_in(&root().join("tests/reference/worked"))
        .into_values()
        .map(|file| String::from_utf8(file).unwrap() + tables)
        .collect();
    seeds(20_000).for_each(|seed| {
        let text = mangled(&files[seed as usize % files.len()], seed);
        let refusal =
            augury::Scenario::parse("mangled", &text).err().map(|error| error.to_string());
        assert!(
            refusal
                .as_ref()
                .is_none_or(|message| message.contains("mangled") && message.contains("help:")),
            "{text}\n{refusal:?}"
        );
    });
}

#[test]
fn mangled_ranges_targets_and_counts_never_crash() {
    let desk = Desk::with_examples();
    let cases = [
        ("sweep true20-simple.toml --exact --vary=caster.rank+caster.ability=", "1..9:2,12"),
        ("sweep true20-simple.toml --exact --vary=situation.wind_down_chance=", "0..50%:0.25"),
        ("sweep light-globe.toml --exact --vary=", "ritual.materials.4.price=1,2"),
        ("tune knock.toml --vary=ritual.dc=20..22 --target=", "checks.p95=4"),
        ("best knock.toml --maximize=success --require=", "outcome.failed<=10%"),
        ("run knock.toml --exact --trials=", "1_0.5M"),
        ("run light-globe.toml --exact --set=", "caster.schools={time=6}"),
    ];
    seeds(280).for_each(|seed| {
        let (command, value) = cases[seed as usize % cases.len()];
        let arguments =
            format!("{command}{} --no-report", shlex::try_quote(&mangled(value, seed)).unwrap());
        let ran = desk.augury(&arguments);
        assert!(
            ran.code == 2 && ran.err.contains("error:")
                || [0, 1].contains(&ran.code) && !ran.out.is_empty(),
            "{arguments}: {ran:?}"
        );
    });
}

#[test]
fn a_mangled_baseline_never_crashes() {
    let desk = Desk::with_examples();
    desk.prints("check knock.toml --accept --no-exact --trials 100");
    let baseline = desk.read("reports/baseline.csv");
    seeds(100).for_each(|seed| {
        desk.write(format!("{seed}.csv"), mangled(&baseline, seed));
        let ran = desk.augury(&format!("check knock.toml --baseline {seed}.csv"));
        assert!([0, 1, 2].contains(&ran.code), "{}\n{ran:?}", mangled(&baseline, seed));
    });
}

#[test]
fn a_mangled_rule_file_is_played_or_refused_with_a_fix() {
    let files = files_in(&root().join("scenarios"))
        .into_iter()
        .filter(|(name, _)| name.ends_with(".rules"));
    let mut files = Vec::from_iter(files.map(|(_, file)| String::from_utf8(file).unwrap()));
    files.extend((0..12).map(crate::programs::generated));
    files.extend((0..40).map(generator::program));
    let python = files_in(&root().join("tests/reference/python"))
        .into_iter()
        .filter(|(name, _)| name.ends_with(".rules"));
    files.extend(python.map(|(_, file)| String::from_utf8(file).unwrap()));
    seeds(4_000).for_each(|seed| {
        let text = mangled(&files[seed as usize % files.len()], seed);
        let fault = match crate::support::rules(&text) {
            Ok(scenario) => scenario.ritual().trace(seed).fault().cloned().or_else(|| {
                // The solver's program and the sampler's are compiled apart from the trace's.
                let sampled = augury::Options::default().method(augury::Method::Sampled).trials(2);
                let paths = [augury::internals::Path::Direct, augury::internals::Path::Cohorts];
                scenario.analyze(sampled.path(paths[seed as usize % 2])).err()
            }),
            Err(error) => Some(error),
        };
        let has_a_fix = |error: &augury::Error| {
            ["it.rules", ".rules (built in)"].iter().any(|file| error.to_string().contains(file))
                && error.diagnostics().iter().all(|problem| {
                    problem.fix().is_some() || problem.kind() == augury::DiagnosticKind::Forbidden
                })
        };
        assert!(fault.as_ref().is_none_or(has_a_fix), "{text}\n{fault:?}");
    });
}
