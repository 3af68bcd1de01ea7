//! `augury run`: its files, its flags and its promise of the same bytes.

use crate::support::{Desk, SYSTEMS, assert_close, assert_says, files_in, program, root, rows};
use augury::DiagnosticKind::Forbidden;
use unicode_width::UnicodeWidthStr;

#[test]
fn the_same_bytes_come_from_any_number_of_threads_and_either_kernel() {
    let desk = Desk::with_examples();
    let files = SYSTEMS.map(|system| format!("workloads/{system}.toml")).join(" ");
    for trials in [3, 1_000_003] {
        let report = |flags: &str| {
            let out = format!("{trials}{}", flags.replace(' ', ""));
            (
                desk.prints(&format!("run {files} --trials {trials} --out {out} {flags}")),
                files_in(&desk.path(out)),
            )
        };
        let first = report("--threads 1");
        for flags in ["--threads 2", "--threads 7", "--sampler portable"] {
            assert!(report(flags) == first, "{trials} trials with {flags}");
        }
    }
}

#[test]
fn seeded_results_are_pinned() {
    let desk = Desk::with_examples();
    let successes = |flags: &str| {
        let rows = desk.csv(&format!("run workloads --seed 42 {flags}")).into_iter();
        rows.filter(|row| row["metric"] == "successes")
            .map(|row| format!("{} {}\n", row["scenario"], row["mean"]))
            .collect::<String>()
    };
    insta::assert_snapshot!(
        successes("--trials 100003") + &successes("--trials 2003 --sampler direct")
    );
}

#[test]
fn a_result_does_not_depend_on_the_other_files_or_on_the_solver() {
    let desk = Desk::with_examples();
    let means = |arguments| {
        Vec::from_iter(
            desk.csv(arguments)
                .into_iter()
                .filter(|row| row["scenario"] == "knock")
                .map(|row| row["mean"].clone()),
        )
    };
    assert_eq!(means("run knock.toml"), means("run armor-3.toml knock.toml --no-exact"));
    assert_ne!(means("run knock.toml"), means("run knock.toml --seed 2"));
}

#[test]
fn the_committed_report_is_current_and_small() {
    let desk = Desk::new().copying("scenarios", "scenarios");
    let table = desk.prints("run");
    assert!(table.lines().all(|line| line.width() <= 80));
    let (made, committed) = (files_in(&desk.path("reports")), files_in(&root().join("reports")));
    for (name, bytes) in &made {
        assert!(
            committed.get(name) == Some(bytes),
            "reports/{name} is out of date: run `cargo run --release -- run`"
        );
    }
    assert!(made.values().map(Vec::len).sum::<usize>() < 5_000_000);
}

#[test]
fn an_empty_folder_gets_the_built_in_examples() {
    let rows = Desk::new().csv("run --trials 10");
    for system in SYSTEMS {
        assert!(
            rows.iter().filter(|row| row["system"] == system && row["metric"] == "success").count()
                >= 3,
            "{system}"
        );
    }
}

#[test]
fn the_three_files_have_their_columns() {
    let desk = Desk::with_examples();
    let printed = desk.prints("run armor-3.toml --format csv --trials 1e5");
    assert_eq!(printed, desk.read("reports/summary.csv"));
    for (file, columns) in [
        (
            "summary",
            "scenario,system,metric,unit,trials,mean,ci_low,ci_high,exact,sd,min,p5,p25,median,p75,p95,p99,max",
        ),
        ("outcomes", "scenario,outcome,count,probability,ci_low,ci_high,exact"),
        ("distributions", "scenario,metric,value,count,probability,at_least,exact"),
    ] {
        assert_eq!(desk.read(&format!("reports/{file}.csv")).lines().next(), Some(columns));
    }
    let pages: Vec<_> = rows(&desk.read("reports/distributions.csv"))
        .into_iter()
        .filter(|row| row["metric"] == "pages")
        .collect();
    assert_eq!(pages.iter().map(|row| row["count"].parse::<u64>().unwrap()).sum::<u64>(), 100_000);
    assert_eq!([&pages[0]["value"], &pages[0]["at_least"]], ["1", "1"]);
    assert_eq!(pages[4]["at_least"], pages[4]["probability"]);
}

#[test]
fn exact_and_no_exact_leave_the_other_side_empty() {
    let desk = Desk::with_examples();
    let exact = &desk.csv("run light-globe.toml --exact")[0];
    assert_eq!(
        ["mean", "exact", "trials", "ci_low", "ci_high"].map(|column| &exact[column]),
        ["0.175", "0.175", "", "", ""]
    );
    let sampled = &desk.csv("run light-globe.toml --no-exact --trials 2k")[0];
    assert_eq!([&sampled["exact"], &sampled["trials"]], ["", "2000"]);
}

#[test]
fn a_ritual_that_cannot_succeed_ends_and_never_pays_off() {
    let desk = Desk::with_examples();
    let hopeless =
        "run workloads/tier.toml --set ritual.dc=25 --set plan.tries=1000 --trials 1000 --all";
    let rows = desk.csv(hopeless);
    let row = |metric: &str| rows.iter().find(|row| row["metric"] == metric).unwrap();
    assert_eq!([&row("cost_per_success")["mean"], &row("cost_per_success")["exact"]], ["", ""]);
    assert_close(row("tries")["mean"].parse().unwrap(), 1000.0);
    assert_says(
        &desk.prints(hopeless),
        &[
            "Cannot succeed",
            "impossible",
            "never",
            "no such rule",
            "With rules.exploding = true, success is",
        ],
    );
}

#[test]
fn precision_stops_at_the_same_block_on_any_number_of_threads() {
    let desk = Desk::with_examples();
    let success = |threads| {
        desk.csv(&format!("run armor-3.toml --precision 0.01% --threads {threads}")).remove(0)
    };
    let row = success(1);
    assert_eq!(row, success(7));
    let [mean, low, high, trials] =
        ["mean", "ci_low", "ci_high", "trials"].map(|column| row[column].parse::<f64>().unwrap());
    assert!((mean - low).max(high - mean) <= 0.0001);
    assert_eq!(trials % 1_048_576.0, 0.0);
    // 1.96² × 0.763 × 0.237 / 0.0001² trials are needed.
    assert!((69.2e6..83e6).contains(&trials), "{trials}");
}

#[test]
fn past_the_solvers_budget_run_samples_and_says_so() {
    let desk = Desk::with_examples();
    let ran = desk.augury("run armor-3.toml --set ritual.pages=1000 --set ritual.goal=12000 --set rules.awry_roll=0 --trials 100 --format csv --no-report");
    assert_says(&ran.err, &["too many states", "only sampled"]);
    assert_eq!([&rows(&ran.out)[0]["mean"], &rows(&ran.out)[0]["exact"]], ["1", ""]);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        std::process::Command::new(program()).arg("schema").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn every_command_has_help_with_an_example_and_completions() {
    let desk = Desk::new();
    let completions = desk.prints("completions zsh");
    for command in
        "run trace sweep tune compare levers best check new keys schema completions".split(' ')
    {
        assert_says(
            &desk.prints(&format!("{command} --help")),
            &["Example", &format!("augury {command} ")],
        );
        assert!(completions.contains(&format!("({command})")));
    }
}

#[test]
fn a_starter_file_runs_and_so_does_each_key_that_it_shows() {
    let desk = Desk::new();
    for system in SYSTEMS {
        let [short, starter] =
            ["", "--all"].map(|flag| desk.prints(&format!("new {system} {flag}")));
        assert!(short.lines().count() <= 24, "{short}");
        let success = |text: &str| {
            let results = augury::Scenario::parse("new", text)?
                .analyze(augury::Options::default().trials(1))?;
            Ok::<_, augury::Error>(results.estimate("success")?.exact().unwrap())
        };
        assert!((0.05..0.95).contains(&success(&starter).unwrap()), "{system}");
        assert_eq!(success(&short), success(&starter));
        let mut refused = 0;
        for line in starter.lines().filter(|line| line.starts_with('#') && !line.starts_with("# "))
        {
            // The rules may forbid a key beside the others, but its value is well formed.
            if let Err(error) = success(&starter.replace(line, &line[1..])) {
                assert!(
                    error.diagnostics().iter().all(|problem| problem.kind() == Forbidden),
                    "{line}: {error}"
                );
                refused += 1;
            }
        }
        assert!(refused <= 8, "{system} shows {refused} keys that its own example forbids");
    }
}
