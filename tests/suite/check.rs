//! `augury check` fails when the balance moves, and never on noise.

use crate::support::{Desk, SYSTEMS, assert_says, root};
use rayon::prelude::*;

fn accepted(arguments: &str) -> Desk {
    let desk = Desk::with_examples();
    desk.prints(&format!("check {arguments} --accept"));
    desk
}

#[test]
fn a_change_is_told_with_its_keys_and_the_command_that_accepts_it() {
    let desk = accepted("light-globe.toml");
    let baseline = desk.read("reports/baseline.csv");
    assert_says(&desk.prints("check light-globe.toml"), &["The balance holds"]);
    desk.write("light-globe.toml", desk.read("light-globe.toml").replace("bonus = 2", "bonus = 3"));
    for format in ["table", "markdown"] {
        let said = desk
            .exits(1, &format!("check light-globe.toml --format {format} --junit out/balance.xml"));
        assert_says(
            &said,
            &[
                "17.50%",
                "23.33%",
                "+5.83 points",
                "caster.bonus: 2 → 3",
                "augury check light-globe.toml --accept",
            ],
        );
    }
    assert_says(
        &desk.read("out/balance.xml"),
        &["failures=\"1\"", "<failure", "name=\"light-globe\" time=\"0\""],
    );
    assert_eq!(desk.read("reports/baseline.csv"), baseline);
    desk.exits(1, "check light-globe.toml --tolerance 5%");
    desk.prints("check light-globe.toml --tolerance 6%");
}

#[test]
fn a_tolerance_holds_at_the_ends_of_a_chance_too() {
    // Skill 11 against DC 12 always passes, and against 13 fails once in 20.
    let check =
        "check knock.toml --set caster.skill=11 --set ritual.successes=1 --set ritual.failures=1";
    let desk = Desk::with_examples();
    desk.prints(&format!("{check} --set ritual.dc=12 --accept"));
    desk.prints(&format!("{check} --set ritual.dc=13 --tolerance 5%"));
    desk.exits(1, &format!("{check} --set ritual.dc=13 --tolerance 4.9%"));
}

#[test]
fn a_sampled_check_does_not_offer_to_replace_exact_figures_with_samples() {
    let said = accepted("knock.toml").exits(1, "check knock.toml --no-exact --set ritual.dc=20");
    assert_says(&said, &["augury check knock.toml --set ritual.dc=20 --accept"]);
}

#[test]
fn a_junit_report_replaces_only_another() {
    let desk = accepted("knock.toml");
    let scenario = desk.read("sending.toml");
    for file in ["sending.toml", "reports/baseline.csv"] {
        assert_says(
            &desk.exits(2, &format!("check --junit {file} knock.toml")),
            &["will not overwrite"],
        );
    }
    assert_eq!(desk.read("sending.toml"), scenario);
    desk.exits(2, "check knock.toml --accept --baseline new.csv --junit ./new.csv");
    desk.prints("check knock.toml --baseline new.csv");
    (0..2).for_each(|_| drop(desk.prints("check knock.toml --junit findings")));
}

#[test]
fn the_built_in_examples_never_stand_in_for_a_users_scenarios() {
    assert_says(&Desk::new().exits(2, "check --accept"), &["no scenarios folder"]);
}

#[test]
fn a_change_of_a_hundredth_of_a_point_is_caught() {
    let said = accepted("true20-simple.toml")
        .exits(1, "check true20-simple.toml --set situation.wind_down_chance=0.0001");
    assert_says(&said, &["success 85.0000% 84.9915%"]);
}

#[test]
fn new_and_missing_scenarios_and_changed_cells_fail() {
    let desk = accepted("knock.toml sending.toml");
    std::fs::remove_file(desk.path("sending.toml")).unwrap();
    assert_says(
        &desk.exits(1, "check knock.toml tongues.toml"),
        &["tongues: it is new", "sending: it is in the baseline, but missing"],
    );

    desk.write("saved.toml", "extends = 'magic-circle.toml'\nsweep.caster.level = '4..9'");
    desk.prints("check saved.toml --accept");
    desk.prints("check saved.toml");
    assert_says(
        &desk.exits(1, "check saved.toml --set rules.compendium.hard.9=26"),
        &["1 changed", "saved at caster.level=9"],
    );
}

#[test]
fn accepting_does_not_excuse_a_broken_intent() {
    let desk = Desk::with_examples();
    let intent = |max| {
        format!(
            "extends = 'true20-moderate.toml'\n[expect]\nsuccess = {{ min = 0.6, max = '70%' }}\n'silver.p95' = {{ max = {max} }}\noutcome.failed.min = 0.4"
        )
    };
    desk.write("intent.toml", intent(60));
    desk.prints("check intent.toml --accept");
    desk.prints("check intent.toml --no-exact");
    desk.write("intent.toml", intent(59));
    for flags in ["--accept", "", "--no-exact"] {
        assert_says(
            &desk.exits(1, &format!("check intent.toml {flags}")),
            &["silver.p95", "at most 59 sp", "it is 60 sp"],
        );
    }
    desk.write("intent.toml", intent(60).replace("success", "sucess"));
    assert_says(&desk.exits(2, "check intent.toml"), &["intent.toml:3", "did you mean `success`?"]);
}

#[test]
fn a_missing_damaged_or_newer_baseline_is_bad_input() {
    let desk = accepted("knock.toml");
    let good = desk.read("reports/baseline.csv");
    assert_says(&desk.exits(2, "check knock.toml --baseline gone.csv"), &["gone.csv", "--accept"]);
    for (bad, says) in [
        (good.replace("format 3", "format 4"), "newer Augury"),
        (good.lines().take(6).collect::<Vec<_>>().join("\n"), "cut short"),
        (good.replace("0.98801875", "NaN"), "damaged at line"),
        (
            good.replace("knock,,chance,success", "<<<<<<< HEAD\nknock,,chance,success"),
            "merge conflict",
        ),
        (String::new(), "no baseline"),
    ] {
        desk.write("bad.csv", bad);
        assert_says(&desk.exits(2, "check knock.toml --baseline bad.csv"), &[says]);
    }
    assert_says(
        &desk.exits(2, "check knock.toml --accept --baseline sending.toml"),
        &["will not overwrite"],
    );
    desk.write(
        "windows.csv",
        format!("\u{feff}{}", good.replace("format 3", "format 3,,,,,,,").replace('\n', "\r\n")),
    );
    desk.prints("check knock.toml --baseline windows.csv");
    desk.write(
        "german.csv",
        good.replace(',', ";").replace("0.", "0,").replace("1.", "1,").replace("2.", "2,")
            + ";;;;;;;\n;;;;;;;\n\n",
    );
    desk.prints("check knock.toml --baseline german.csv");
}

/// The folder keeps a scenario and a baseline as each released format wrote them.
#[test]
fn files_of_every_released_format_still_open() {
    for format in std::fs::read_dir(root().join("tests/formats")).unwrap().flatten() {
        let desk = Desk::new().copying(format.path().to_str().unwrap(), "");
        assert_says(&desk.prints("check . --baseline baseline.csv"), &["The balance holds"]);
    }
}

/// Each run has a false-alarm rate of 1e-6. `AUGURY_SEEDS=1000` makes this the full experiment.
#[test]
fn sampling_raises_no_false_alarm_and_misses_no_step_of_difficulty() {
    let seeds: u64 = std::env::var("AUGURY_SEEDS").map_or(8, |seeds| seeds.parse().unwrap());
    let harder =
        ["ritual.dc=21", "ritual.dc=15", "ritual.goal=91", "ritual.threshold=11", "ritual.dc=16"];
    for (system, harder) in SYSTEMS.into_iter().zip(harder) {
        let (desk, check) = (Desk::with_examples(), format!("check workloads/{system}.toml"));
        desk.prints(&format!("{check} --accept --baseline exact.csv"));
        desk.prints(&format!("{check} --accept --baseline sampled.csv --no-exact --seed 0"));
        (1..=seeds).into_par_iter().for_each(|seed| {
            for baseline in ["exact.csv", "sampled.csv"] {
                let check = format!("{check} --no-exact --seed {seed} --baseline {baseline}");
                assert_says(&desk.prints(&check), &["The smallest change"]);
                desk.exits(1, &format!("{check} --set {harder}"));
            }
        });
    }
}

#[test]
fn a_handful_of_trials_raises_no_false_alarm_either() {
    let desk = accepted("brew-potion.toml flame-bolt.toml");
    for (trials, seed) in
        [1, 2, 30].into_iter().flat_map(|trials| (0..5).map(move |seed| (trials, seed)))
    {
        desk.prints(&format!(
            "check brew-potion.toml flame-bolt.toml --no-exact --trials {trials} --seed {seed}"
        ));
    }
}

#[test]
fn a_rare_dear_retry_breaks_no_sampled_intent() {
    // Only two 1s fail, so the mean is 823,543 × 401 / 400 = 825,602 sp.
    let desk = Desk::new();
    desk.write("dear.toml", "system = 'tier'\ncaster = { skill_die = 20, attribute_die = 20, bonus = 32 }\nritual.tier = 7\nplan.tries = 2\nexpect.silver.min = 825000");
    desk.prints("check dear.toml --accept");
    for seed in 1..=6 {
        desk.prints(&format!("check dear.toml --no-exact --trials 200 --seed {seed}"));
    }
}

/// The mean is 343 sp × 1%, and a hundred trials often see no crafter succeed.
#[test]
fn a_price_that_the_sample_never_saw_breaks_no_intent() {
    let desk = Desk::with_cases();
    for seed in 1..=40 {
        desk.prints(&format!(
            "check rare-price.toml --no-exact --accept --trials 100 --seed {seed}"
        ));
    }
    desk.edit("rare-price.toml", "min = 3", "min = 4");
    desk.exits(1, "check rare-price.toml --no-exact --accept");
    assert_says(
        &desk.prints("check rare-price.toml --no-exact --accept --sampler direct"),
        &["not fully judged"],
    );
}

#[test]
fn a_baseline_still_passes_when_a_release_adds_figures() {
    let desk = accepted("knock.toml");
    let baseline = desk.read("reports/baseline.csv");
    desk.write(
        "fewer.csv",
        Vec::from_iter(baseline.lines().filter(|line| !line.contains(",checks,"))).join("\n"),
    );
    desk.prints("check knock.toml --baseline fewer.csv");
}

/// As Excel's General format writes a number: in 11 characters at most.
fn in_11_characters(number: f64) -> String {
    let whole_digits = format!("{:.0}", number.abs().floor()).len();
    match number.abs() {
        0.0 => "0".into(),
        1e-4..1e11 => format!("{number:.*}", 10usize.saturating_sub(whole_digits))
            .parse::<f64>()
            .unwrap()
            .to_string(),
        _ => format!("{number:.5E}"),
    }
}

#[test]
fn a_baseline_that_excel_has_saved_shows_the_same_changes() {
    let desk = Desk::with_cases();
    desk.prints("check scenarios --accept");
    let baseline = desk.read("reports/baseline.csv");
    let mut saved = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(baseline.as_bytes())
        .records()
    {
        let cells =
            row.unwrap().iter().map(String::from).collect::<Vec<_>>().into_iter().map(|cell| {
                match cell.parse() {
                    Ok(number) => in_11_characters(number),
                    _ if ["true", "false"].contains(&cell.as_str()) => cell.to_uppercase(),
                    _ => cell,
                }
            });
        saved.write_record(cells).unwrap();
    }
    desk.write("saved.csv", saved.into_inner().unwrap());
    assert!(desk.read("saved.csv").contains("TRUE") && desk.read("saved.csv").contains("E-"));
    let findings =
        crate::support::rows(&desk.prints("check scenarios --baseline saved.csv --format csv"));
    assert!(findings.iter().all(|row| row["changed_keys"].is_empty()));
    desk.exits(1, "check scenarios/bash --baseline saved.csv --set rules.page_seconds=6.001");
}

#[test]
fn a_key_that_was_not_set_is_told_from_its_default() {
    let desk = accepted("knock.toml --set caster.gold=500");
    let said = desk.exits(
        1,
        "check knock.toml --set rules.silver_per_gold=17 --set plan.tries=2 --set plan.successes=1",
    );
    assert_says(
        &said,
        &["caster.gold: 500 → not set; plan.tries: 1 → 2; rules.silver_per_gold: 10 → 17."],
    );
}

#[test]
fn a_new_metric_or_a_move_until_success_is_a_change() {
    let rules = crate::support::attempt(
        "def rest():\n    pass\nstate.mana = 1",
        "return won if d(2) == 1 else lost",
    );
    for (old, new, says) in [
        (
            "def attempt():",
            "silver = metric('sp')\ndef attempt():\n    add(silver, 500)",
            "silver none 500",
        ),
        (
            "def rest",
            "def between_tries():\n    add(minutes, 60)\ndef rest",
            "minutes_until_success 0 60",
        ),
        (
            "def rest",
            "wax = metric('g')\ndef between_tries():\n    add(wax, 3)\ndef rest",
            "wax_until_success none 3",
        ),
        (
            "def rest",
            "def can_go_on(resting):\n    return False\ndef rest",
            "never_succeeds 0% 50.00%",
        ),
        (
            "return won if",
            "state.mana -= state.mana > -1\n    return won if state.mana == 0 and",
            "tries_until_success 2 never",
        ),
    ] {
        for flags in ["", "--no-exact"] {
            let desk = Desk::new();
            desk.write("it.rules", &rules);
            desk.prints(&format!("check it.rules --accept {flags}"));
            desk.write("it.rules", format!("{rules}# A remark.\n"));
            desk.prints(&format!("check it.rules --seed 2 {flags}"));
            desk.edit("it.rules", old, new);
            if flags.is_empty() {
                assert_says(&desk.exits(1, "check it.rules"), &[says]);
            } else if !says.ends_with(" never") {
                assert_says(
                    &desk.exits(1, "check it.rules --no-exact"),
                    &[says.split(' ').next().unwrap()],
                );
            }
        }
    }
}
