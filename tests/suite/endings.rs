//! The joint table of endings: figures by outcome, `--where` and `--endings`.

use crate::support::{Desk, Row, assert_close, assert_says, figure, find, rows};

const RUN: &str = "run worn-down.toml --set caster.fortitude=2 --trials 50k";

fn mean(endings: &[&Row], metric: &str) -> f64 {
    let trials = |rows: &[&Row], value: &dyn Fn(&Row) -> f64| {
        rows.iter().map(|row| value(row) * figure(row, "count")).sum::<f64>()
    };
    trials(endings, &|row| figure(row, metric)) / trials(endings, &|_| 1.0)
}

#[test]
fn every_conditional_figure_follows_from_the_endings() {
    let desk = Desk::with_cases();
    desk.prints(&format!("{RUN} --endings"));
    let file = desk.read("reports/endings.csv");
    assert!(file.starts_with("scenario,outcome,successes,tries,fatigue,backlash,cost,minutes,silver,injury,conviction,count\n"));
    let endings = rows(&file);
    assert_eq!(endings.iter().map(|row| figure(row, "count")).sum::<f64>(), 50_000.0);

    for row in rows(&desk.read("reports/by_outcome.csv")) {
        let own =
            Vec::from_iter(endings.iter().filter(|ending| ending["outcome"] == row["outcome"]));
        assert_close(figure(&row, "mean"), mean(&own, &row["metric"]));
    }
    assert_says(&desk.read("reports/README.md"), &["| By outcome |"]);

    type Meets = fn(&Row) -> bool;
    let meets: [(&str, Meets); 3] = [
        ("--where success=1 --where 'fatigue<=1'", |row| {
            row["outcome"] == "success" && figure(row, "fatigue") <= 1.0
        }),
        ("--where 'outcome!=success' --where 'minutes>40'", |row| {
            row["outcome"] != "success" && figure(row, "minutes") > 40.0
        }),
        ("--where 'tries>=0'", |_| true),
    ];
    for (conditions, meets) in meets {
        let (summary, kept) = (
            desk.csv(&format!("{RUN} {conditions}")),
            Vec::from_iter(endings.iter().filter(|row| meets(row))),
        );
        let (share, trials) = (
            find(&summary, &[("metric", "where")]),
            kept.iter().map(|row| figure(row, "count")).sum::<f64>(),
        );
        assert_close(figure(share, "mean"), trials / 50_000.0);
        assert!(figure(share, "ci_low") < figure(share, "ci_high"));
        for metric in ["fatigue", "silver", "minutes"] {
            let row = find(&summary, &[("metric", metric)]);
            assert_close(figure(row, "mean"), mean(&kept, metric));
            assert!(
                figure(row, "trials") == trials
                    && (figure(row, "exact") - figure(row, "mean")).abs()
                        <= 3.0 * (figure(row, "ci_high") - figure(row, "mean")) + 1e-9
                    && !row["ci_low"].is_empty()
            );
        }
    }
}

#[test]
fn picking_out_every_trial_changes_no_sampled_figure() {
    let desk = Desk::with_cases();
    let [all, picked] =
        ["", "--where 'tries>=0'"].map(|flag| desk.csv(&format!("{RUN} --no-exact {flag}")));
    let is_of_the_plan = |row: &&Row| {
        !row["metric"].contains("until")
            && !["never_succeeds", "where"].contains(&row["metric"].as_str())
    };
    assert_eq!(
        Vec::from_iter(all.iter().filter(is_of_the_plan)),
        Vec::from_iter(picked.iter().filter(is_of_the_plan))
    );
}

#[test]
fn a_condition_that_is_wrong_or_never_met_says_so() {
    let desk = Desk::with_cases();
    assert_says(
        &desk.prints("run armor.toml circle.toml stones.toml --where 'tries>1'"),
        &["with tries above 1 try", "impossible"],
    );
    assert_says(
        &desk.prints("run armor.toml --where 'tries>1' --no-exact"),
        &["not seen in 1,000,000 trials"],
    );
    for (flags, says) in [
        ("--where fatige=1", "`fatigue`"),
        ("--where cost.p95=1", "many trials"),
        ("--where success=0.5", "1 or 0"),
    ] {
        assert_says(&desk.exits(2, &format!("run armor.toml {flags}")), &[says]);
    }
}

#[test]
fn past_the_limit_of_endings_the_histograms_are_kept() {
    let desk = Desk::with_cases();
    desk.write("varied.toml", "extends = 'worn-down.toml'\ntrials = 300000\ncaster = { toughness = 16, fortitude = 4, rank = 1, conviction = 100 }\nplan = { tries = 300, successes = 100, rest = true }\nrules.broken_off_time = 0.37");
    let ran = desk.augury("run varied.toml --no-exact --endings");
    assert_says(&ran.err, &["more than 100,000 ways"]);
    assert_says(&desk.read("reports/README.md"), &["no figures by outcome"]);
    assert!(rows(&desk.read("reports/endings.csv")).is_empty());
    assert_eq!(
        find(&rows(&desk.read("reports/summary.csv")), &[("metric", "fatigue")])["trials"],
        "300000"
    );
    assert_says(
        &desk.exits(2, "run varied.toml --no-exact --where success=1"),
        &["more than 100,000 ways"],
    );
}
