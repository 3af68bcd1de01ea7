//! What holds for every question alike.

use crate::support::{Desk, assert_says, files_in};

#[test]
fn each_question_writes_its_table_and_chart_to_a_folder_of_its_own() {
    let desk = Desk::with_examples();
    for arguments in [
        "sweep knock.toml --vary ritual.dc=10..20",
        "tune knock.toml --vary ritual.dc=10..30 --target success=0.5",
        "compare knock.toml magic-circle.toml",
        "levers knock.toml",
        "best knock.toml --maximize success",
    ] {
        desk.prints(&format!("{arguments} --trials 1k"));
        let command = arguments.split(' ').next().unwrap();
        let files = files_in(&desk.path("reports").join(command));
        assert!(
            [&format!("{command}.csv"), "index.html", "README.md"]
                .iter()
                .all(|name| files.contains_key(*name))
        );
        assert!(files.keys().any(|name| name.ends_with(".svg")));
    }
}

#[test]
fn every_answer_says_what_its_figures_leave_out_or_assume() {
    let desk = Desk::with_examples();
    desk.write("beyond.toml", "extends = 'workloads/tier.toml'\nritual = { tier = 5, dc = 25 }");
    for (arguments, says) in [
        ("run magic-circle.toml", "72 h 4 min until the first success"),
        ("run magic-circle.toml --set plan.tries=100", "72 h 4 min for each success."),
        ("levers magic-circle.toml --metric minutes_per_success", "ask for minutes_until_success"),
        (
            "run true20-simple.toml --set caster.take_10=true --set plan.tries=10 --set plan.successes=10",
            "the caster passes out from fatigue",
        ),
        // Three ranks in one school, at 30 hours a rank and 20 sp an hour.
        (
            "best workloads/tier.toml --minimize cost_per_success",
            "researched anew. That takes 90 hours and 1,800 sp",
        ),
        ("compare light-globe.toml light-globe-reworked.toml", "researched anew"),
        ("compare true20-moderate.toml beyond.toml", "60.0% against 0%"),
        ("compare true20-moderate.toml beyond.toml", "9.1% for beyond (rules.exploding=true)"),
        ("sweep beyond.toml --vary ritual.tier=4..5", "--set rules.exploding=true"),
        ("tune true20-moderate.toml --vary ritual.cost=5..15 --target silver=60", "Silver assumes"),
        ("levers true20-moderate.toml --metric silver", "Silver assumes"),
    ] {
        assert_says(&desk.prints(&format!("{arguments} --exact --no-report")), &[says]);
    }
}

#[test]
fn a_metric_of_one_card_is_no_such_rule_on_the_others() {
    let desk = Desk::with_examples();
    let kinds = "--vary ritual.kind=knock,magic-circle,awesome-jump";
    let said = desk.prints(&format!(
        "sweep knock.toml --set caster.level=5 {kinds} --metric burst --exact --no-report"
    ));
    assert_says(&said, &["knock no such rule", "awesome-jump no such rule"]);
    desk.prints(&format!("sweep knock.toml --vary caster.level=1..30 --vary ritual.dc=1..9 {kinds} --metric burst --exact --no-report"));
    desk.exits(1, "tune magic-circle.toml --vary ritual.dc=5..40 --target burst=1 --for ritual.kind=magic-circle,awesome-jump");
}

#[test]
fn no_ritual_under_attack_is_certain() {
    let safe = "--set caster.multiplier=20 --set caster.hero_dice=10 --set caster.defense=100 --set situation.attack=1";
    let said = |chance| {
        Desk::with_examples().prints(&format!(
            "run armor-3.toml {safe} --set situation.attack_chance={chance} --exact --all --no-report"
        ))
    };
    assert_says(&said(0), &["Always works", "out-of-time impossible"]);
    assert_says(&said(1), &["Almost always works", "out-of-time under 1 in a trillion"]);
}

#[test]
fn a_success_that_no_sample_saw_is_not_called_impossible() {
    let desk = Desk::with_examples();
    let rare = "armor-3.toml --set ritual.rank=12 --set caster.multiplier=2 --no-exact --trials 100 --no-report";
    for (code, command) in [
        (1, "tune --vary caster.soak=1,2 --target minutes_per_success=1"),
        (1, "best --maximize success"),
        (0, "sweep --vary caster.soak=1,2 --metric minutes_per_success"),
    ] {
        let said = desk.exits(code, &format!("{command} {rare}"));
        assert_says(&said, &["seen to succeed in 100 trials", "sampled"]);
    }
}

#[test]
fn exact_is_said_only_of_exact_figures() {
    let desk = Desk::with_cases();
    for (flags, is_exact) in [
        ("--exact", true),
        ("--trials 1k", false),
        ("--trials 1k --no-exact --metric minutes", false),
    ] {
        desk.prints(&format!("sweep circle.toml --vary ritual.dc=15..17 {flags}"));
        assert_eq!(
            desk.read("reports/sweep/index.html").contains("figures are exact"),
            is_exact,
            "{flags}"
        );
        assert_eq!(
            desk.read("reports/sweep/explorer.html").contains("figures are exact"),
            !flags.contains("--no-exact")
        );
    }
    assert_says(
        &desk.prints("run circle.toml --precision 0.05% --trials 1000"),
        &["precision asked for was not reached"],
    );
    assert_says(&desk.read("reports/README.md"), &["Median (exact)"]);
}

#[test]
fn the_rulings_that_move_a_scenario_come_first_with_their_figures() {
    let desk = Desk::with_cases();
    desk.prints("run scenarios/tier/light-globe.toml --exact");
    let page = desk.read("reports/README.md");
    let moving = Vec::from_iter(
        page.lines().skip_while(|line| !line.contains("rulings that move")).skip(2).take(2),
    );
    assert_says(moving[0], &["rules.dice=highest, success is impossible"]);
    assert_says(moving[1], &["rules.exploding=true, success is 24.2%"]);
}

#[test]
fn each_forbidden_row_has_its_own_reason() {
    let desk = Desk::with_cases();
    for command in [
        "sweep circle.toml --vary caster.level=3..5",
        "tune circle.toml --vary ritual.dc=5..40 --target success=0.7 --for caster.level=3..5",
    ] {
        assert_says(
            &desk.prints(&format!("{command} --format markdown")),
            &["a caster of level 3", "a caster of level 4"],
        );
    }
}
