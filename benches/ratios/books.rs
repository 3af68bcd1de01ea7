//! The questions about a whole book, for 30 rituals and 3 casters, and for ten times the rituals.

use crate::timing::{augury, best_of};

const FOLDER: &str = "docs/examples/list";
const CASTERS: [&str; 3] = ["novice", "adept", "master"];

/// Each copy has other names and another cost, so that no row repeats another.
fn ten_times(list: &str) -> String {
    let (headings, rows) = list.split_once('\n').unwrap();
    let copy =
        |copy: usize| rows.lines().map(move |row| format!("{copy} {row},{}\n", 50 + 5 * copy));
    format!("{headings},rules.silver_at_cost_10\n{}", String::from_iter((0..10).flat_map(copy)))
}

pub fn by_themselves() {
    let (short, folder) = (format!("{FOLDER}/spells.csv"), tempfile::tempdir().unwrap());
    let long = folder.path().join("long.csv").display().to_string();
    std::fs::write(&long, ten_times(&std::fs::read_to_string(&short).unwrap())).unwrap();
    let casters = String::from_iter(CASTERS.map(|it| format!(" --with {FOLDER}/{it}.toml")));
    let characters = String::from_iter(CASTERS.map(|it| format!(" --as {FOLDER}/tier-{it}.toml")));
    let complexities = ["simple", "moderate", "complex", "advanced"];
    let keys = String::from_iter(
        complexities.map(|it| format!(" --vary rules.dc.{it}=10..35 --vary rules.cost.{it}=1..25")),
    );

    println!("\n| job | seconds | over one run | 300 rituals over 30 |\n|---|--:|--:|--:|");
    for (job, command, flags) in [
        ("diff", "diff", "--change rules.dc.moderate=18".to_string()),
        ("convert to tier", "convert", characters),
        (
            "four DCs and four costs",
            "tune",
            format!("{keys} --target success=60% --target silver=200"),
        ),
    ] {
        let rate = |command: &str, list: &str, flags: &str| {
            1.0 / augury(&format!("{command} {list}{casters} {flags} --no-report -q"))
        };
        let [run, own] = best_of(|| [rate("run", &short, ""), rate(command, &short, &flags)]);
        println!(
            "| {job} | {:.2} | {:.1} | {:.1} |",
            1.0 / own,
            run / own,
            own / rate(command, &long, &flags)
        );
    }
}
