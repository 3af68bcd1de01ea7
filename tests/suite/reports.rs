//! Users' text stays text, and a report never costs anybody a file.

use crate::support::{Desk, assert_says, files_in, rows};

const NAMES: [&str; 8] = [
    "=SUM(1,2)",
    "</title></svg><script>alert(1)</script>",
    "../../escape",
    "a | b *c* [d](e) `f` & \"g\"",
    "Rituel d’été 儀式 обряд",
    "Same name",
    "same-name",
    "???",
];

fn hostile() -> Desk {
    let desk = Desk::with_examples();
    for (number, name) in NAMES.iter().enumerate() {
        let text = format!(
            "extends = '../armor-3.toml'\ntrials = 100\nname = '{name}'\ndescription = \"<b>bold\\u001b\\n# heading\"\nsweep.ritual.rank = '1..2'"
        );
        desk.write(format!("named/{number}.toml"), text);
    }
    desk
}

#[test]
fn names_stay_text_in_every_format() {
    let desk = hostile();
    assert!(!desk.prints("run named --out deep/report").contains('\u{1b}'));
    let files = files_in(&desk.path("deep"));
    assert!(files.keys().all(|name| name.starts_with("report/")));
    assert_eq!(files.keys().filter(|name| name.ends_with("--outcomes.svg")).count(), NAMES.len());

    for (name, text) in files.iter().map(|(name, bytes)| (name, String::from_utf8_lossy(bytes))) {
        match name.rsplit('.').next().unwrap() {
            "svg" => {
                let picture = roxmltree::Document::parse(&text).unwrap();
                assert!(
                    picture.root_element().has_attribute("aria-label")
                        && !picture.descendants().any(|node| node.has_tag_name("script"))
                );
                assert!(files.contains_key(&name.replace(".svg", ".csv")), "{name} has no CSV");
            }
            "csv" => assert!(
                rows(&text).iter().flat_map(|row| row.values()).all(|cell| !cell.starts_with('=')),
                "{name}"
            ),
            _ => assert!(
                !text.contains("<script>alert")
                    && !text.contains("<b>")
                    && !text.contains("\n# heading"),
                "{name}"
            ),
        }
    }
    assert_says(&desk.read("deep/report/README.md"), &["a \\| b \\*c\\* \\[d\\](e) \\`f\\` &amp;"]);
    assert_says(&desk.read("deep/report/summary.csv"), &["'=SUM(1,2)", NAMES[4]]);
}

#[test]
fn such_names_survive_the_baseline_and_junit() {
    let desk = hostile();
    desk.prints("check named --accept");
    desk.prints("check named --junit balance.xml");
    let xml = desk.read("balance.xml");
    let cases = roxmltree::Document::parse(&xml).unwrap();
    assert!(
        NAMES
            .iter()
            .all(|&name| cases.descendants().any(|case| case.attribute("name") == Some(name)))
    );
    assert!(!desk.read("reports/baseline.csv").contains("\n\"="));
}

#[test]
fn a_report_never_overwrites_a_file_that_it_did_not_write() {
    let desk = Desk::with_examples();
    desk.write("README.md", "Mine");
    let before = files_in(&desk.path(""));
    assert_says(&desk.exits(2, "run knock.toml --out ."), &["README.md", "--out"]);
    assert!(before == files_in(&desk.path("")));

    desk.prints("run knock.toml");
    desk.write("reports/README.md", "Edited");
    desk.exits(2, "run armor-3.toml");
    assert_eq!(desk.read("reports/README.md"), "Edited");
}

#[test]
fn a_report_removes_its_own_stale_charts_and_no_others() {
    let desk = Desk::with_examples();
    desk.prints("run knock.toml --png");
    assert!(
        std::fs::read(desk.path("reports/charts/knock--outcomes.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
    desk.write("reports/charts/mine.svg", "Mine");
    desk.write("reports/charts/knock--checks.svg", "Retouched");
    desk.write(
        "reports/.augury-report",
        desk.read("reports/.augury-report") + "00000000 ../empty\n",
    );
    desk.write("empty", "");

    desk.prints("run armor-3.toml");
    let others: Vec<String> = files_in(&desk.path("reports/charts"))
        .into_keys()
        .filter(|name| !name.starts_with("armor-3"))
        .collect();
    assert_eq!(others, ["knock--checks.svg", "mine.svg"]);
    assert!(desk.path("empty").exists());
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_report_whole() {
    let desk = Desk::with_examples();
    desk.prints("run knock.toml");
    let before = files_in(&desk.path("reports"));
    // A cap on the size of files stands in for a full disk.
    let mut capped = std::process::Command::new("sh");
    capped.args(["-c", "ulimit -f 8; exec \"$0\" run armor-3.toml"]).arg(crate::support::program());
    assert_eq!(capped.current_dir(desk.path("")).output().unwrap().status.code(), Some(2));
    assert!(before == files_in(&desk.path("reports")));
}

#[test]
fn a_page_needs_no_network_and_has_all_its_parts() {
    let desk = Desk::with_examples();
    desk.prints(&format!(
        "run '{}' --seed 5 --set plan.tries=2",
        desk.path("true20-moderate.toml").display()
    ));
    let page = desk.read("reports/index.html");
    assert!(
        !page.replace("http://www.w3.org/2000/svg", "").contains("http") && !page.contains(" src=")
    );
    for text in [page, desk.read("reports/README.md")] {
        assert_says(
            &text,
            &[
                "until the first success",
                "Backlash: always 0 disruptions",
                "20 (moderate)",
                "Ritual check: d20",
                "augury run true20-moderate.toml --set plan.tries=2 --seed 5",
                "elf23",
            ],
        );
    }
}

#[cfg(unix)]
#[test]
fn runs_into_one_folder_leave_one_whole_report() {
    let desk = &Desk::with_examples();
    std::thread::scope(|scope| {
        for seed in 1..=6 {
            scope.spawn(move || {
                desk.prints(&format!("run workloads --trials 100 --no-exact --seed {seed}"))
            });
        }
    });
    desk.prints("run knock.toml --exact");
    let files = files_in(&desk.path("reports"));
    assert!(files.keys().all(|name| !name.starts_with("charts/") || name.contains("knock")));
}

#[test]
fn no_command_that_a_report_prints_replaces_it() {
    let desk = Desk::with_examples();
    desk.prints("run knock.toml sending.toml armor-3.toml --trials 1k");
    let before = files_in(&desk.path(""));
    let page = desk.read("reports/README.md");
    let commands = Vec::from_iter(page.lines().filter_map(|line| line.strip_prefix("augury ")));
    assert_eq!(commands.len(), 3);
    commands.into_iter().for_each(|command| drop(desk.prints(command)));
    assert!(before == files_in(&desk.path("")));
}

#[test]
fn a_long_report_gets_a_markdown_page_for_each_scenario() {
    let desk = Desk::with_examples();
    (0..130).for_each(|number| {
        desk.write(format!("many/{number}.toml"), "extends = '../true20-moderate.toml'")
    });
    desk.prints("run many --trials 100 --no-exact");
    assert_says(&desk.read("reports/README.md"), &["[129](pages/129.md)"]);
    assert!(desk.read("reports/README.md").len() < 500 * 1024);
    assert_says(
        &desk.read("reports/pages/129.md"),
        &["(../charts/129--outcomes.svg)", "(../README.md)"],
    );
}

#[test]
fn a_png_that_would_set_a_name_backwards_is_warned_of() {
    let desk = Desk::with_examples();
    for (name, is_unfit) in [("טקס", true), ("儀式", true), ("обряд", false)] {
        assert_eq!(
            desk.augury(&format!("run knock.toml --png --set name={name}"))
                .err
                .contains("use the SVG"),
            is_unfit,
            "{name}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_waits_for_its_turn_obeys_a_signal_unless_it_was_told_to_ignore_it() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    let desk = Desk::with_examples();
    desk.write("reports/mine", "");
    for (trap, survives) in [("", false), ("trap '' HUP;", true)] {
        let lock = std::fs::File::open(desk.path("reports")).unwrap();
        lock.lock().unwrap();
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("{trap} exec \"$0\" run knock.toml --exact")])
            .arg(crate::support::program());
        let mut run = shell
            .current_dir(desk.path(""))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut said = BufReader::new(run.stderr.take().unwrap()).lines();
        assert!(said.any(|line| line.unwrap().contains("waiting for another run")));
        let signal = if survives { "HUP" } else { "TERM" };
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", run.id())])
                .status()
                .unwrap()
                .success()
        );
        let _still_held = (!survives).then_some(lock);
        assert_eq!(run.wait().unwrap().success(), survives);
        assert_eq!(desk.path("reports/index.html").exists(), survives);
    }
}

#[test]
fn a_plain_run_fits_a_screen_and_all_has_the_rest() {
    let desk = Desk::new();
    for system in ["true20", "tier", "bash", "immu", "skill-ritual"] {
        desk.write("it.toml", desk.prints(&format!("new {system}")));
        let [short, all] =
            ["", "--all"].map(|flag| desk.prints(&format!("run it.toml --no-report {flag}")));
        assert!(
            short.lines().count() <= 36 && !short.contains("impossible") && !short.contains("  0 "),
            "{short}"
        );
        assert_says(&short, &["The figures are exact. A sample of 1,000,000 trials"]);
        assert_says(&all, &["Sampled Exact", "Fact Value", "Tries until success"]);
    }
}

#[test]
fn the_command_that_reproduces_a_run_by_whole_paths_works_where_it_says() {
    let (desk, other) = (Desk::with_cases(), Desk::with_cases());
    desk.prints(&format!(
        "run '{}' --exact",
        desk.path("scenarios/true20/any-caster.toml").display()
    ));
    assert_says(
        &desk.read("reports/README.md"),
        &["seed 1: ```text augury run scenarios/true20/any-caster.toml"],
    );
    desk.prints(&format!("run '{}' --exact", other.path("purse.toml").display()));
    assert_says(
        &desk.read("reports/README.md"),
        &["in the folder that holds purse.toml: ```text augury run purse.toml"],
    );
}
