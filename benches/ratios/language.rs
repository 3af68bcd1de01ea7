//! Rule files with lists, beside the Python that their authors would otherwise use.

use crate::timing::{augury, best_of, output, seconds};
use augury::{Draft, Method, Options};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

/// Gives the two numbers that a script prints.
fn python(script: &Path, arguments: &[&str]) -> [f64; 2] {
    let printed = output(Command::new("python3").arg(script).args(arguments));
    Vec::from_iter(printed.split_whitespace().map(|number| number.parse().unwrap()))
        .try_into()
        .unwrap()
}

pub fn against_cpython(peers: &Path) {
    println!(
        "\n| File, die by die on one thread | Thousand trials a second | Over CPython |\n|---|--:|--:|"
    );
    let ratios = ["tarot-copies", "deck", "history"].map(|name| {
        let file = format!("tests/cases/{name}.rules");
        let [ours, theirs] = best_of(|| {
            let ours = augury(&format!(
                "run {file} --trials 1M --no-exact --sampler direct --threads 1 --no-report"
            ));
            [1e3 / ours, python(&peers.join("cpython.py"), &[&file, "50000"])[0]]
        });
        println!("| `{name}.rules` | {ours:.0} | {:.1} |", ours / theirs);
        ours / theirs
    });
    println!("| geometric mean | | {:.1} |", pxfm::f_pow(ratios.iter().product(), 1.0 / 3.0));
}

/// Both are timed in process, with nothing known from an earlier solve.
pub fn against_icepool() {
    static FILES_MADE: AtomicU32 = AtomicU32::new(0);
    println!("\n| Pool, solved | Milliseconds | Over Icepool |\n|---|--:|--:|");
    for (name, dice) in [("sets", "7"), ("push", "10")] {
        let text = std::fs::read_to_string(format!("tests/reference/python/{name}.rules")).unwrap();
        let [ours, theirs] = best_of(|| {
            let [theirs, right] = python(Path::new("benches/ratios/pools.py"), &[name]);
            let files = BTreeMap::from([(
                PathBuf::from("it.rules"),
                format!("{text}# {}", FILES_MADE.fetch_add(1, Ordering::Relaxed)),
            )]);
            let scenario = Draft::read_from(&files, "it.rules")
                .unwrap()
                .scenario()
                .unwrap()
                .with("caster.dice", dice)
                .unwrap();
            let ours = seconds(|| {
                let results = scenario.analyze(Options::default().method(Method::Exact)).unwrap();
                assert!(
                    (results.estimate("success").unwrap().exact().unwrap() - right).abs() < 1e-12
                );
            });
            [1.0 / ours, 1.0 / theirs]
        });
        println!("| `{name}.rules`, {dice} dice | {:.1} | {:.2} |", 1e3 / ours, ours / theirs);
    }
}
