//! sweep, tune, compare, levers and best, on figures that were worked out by other means.

use crate::support::{Desk, Row, assert_close, assert_says, files_in};

fn figure(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("no {column} in {row:?}"))
}

#[track_caller]
fn find<'a>(rows: &'a [Row], wanted: &[(&str, &str)]) -> &'a Row {
    rows.iter()
        .find(|row| wanted.iter().all(|(column, value)| row[*column] == *value))
        .expect("such a row")
}

#[test]
fn armor_3_falls_with_complications_and_an_unwilling_source() {
    let rows = Desk::with_examples().csv("sweep armor-3.toml --vary ritual.complications=0,2 --vary ritual.unwilling=false,true --trials 10k");
    for (complications, unwilling, success) in
        [("0", "false", 0.76296819492), ("2", "false", 0.54983222845), ("0", "true", 0.11272857952)]
    {
        let cell = [
            ("ritual.complications", complications),
            ("ritual.unwilling", unwilling),
            ("metric", "success"),
        ];
        assert_close(figure(find(&rows, &cell), "exact"), success);
    }
}

#[test]
fn a_sweeps_cell_equals_run_with_the_same_settings() {
    let desk = Desk::with_examples();
    let mut cells = desk
        .csv("sweep workloads/true20.toml --vary caster.rank+caster.fortitude=5..7 --trials 70001");
    cells.retain_mut(|row| {
        ["caster.rank", "caster.fortitude", "allowed"].map(|column| row.remove(column).unwrap())
            == ["6", "6", "true"]
    });
    assert_eq!(
        cells,
        desk.csv(
            "run workloads/true20.toml --set caster.rank=6 --set caster.fortitude=6 --trials 70001"
        )
    );
}

#[test]
fn forbidden_cells_are_marked_and_not_zero() {
    let desk = Desk::with_examples();
    let sweep = "sweep true20-simple.toml --set ritual.challenges=careful --vary ritual.complexity=simple..advanced --exact";
    let rows = desk.csv(sweep);
    let row = find(&rows, &[("ritual.complexity", "advanced"), ("metric", "success")]);
    assert_eq!([&row["allowed"], &row["mean"], &row["exact"]], ["false", "", ""]);
    assert_says(&desk.prints(sweep), &["advanced not allowed", "Careful cannot be taken"]);
    assert!(desk.read("reports/sweep/charts/sweep.svg").contains("not allowed"));
}

#[test]
fn a_saved_sweep_is_played_by_sweep_and_by_run() {
    let desk = Desk::with_examples();
    desk.write("saved.toml", "extends = 'knock.toml'\ntrials = 100\n[sweep]\ncaster.skill = '0..4'\n'situation.support' = ['none', 'Self']");
    desk.prints("run saved.toml");
    assert_eq!(
        desk.read("reports/sweeps/saved--sweep.csv"),
        desk.prints("sweep saved.toml --format csv")
    );
    assert_says(&desk.read("reports/index.html"), &["class=\"explorer\""]);
}

#[test]
fn a_bad_sweep_is_refused_before_any_work() {
    let desk = Desk::with_examples();
    for (flags, fix) in [
        ("--vary caster.levle=1..3", "did you mean `caster.level`?"),
        ("--vary caster.level=9..2", "write 2..9"),
        ("--vary caster.level=", "no values"),
        ("--vary caster.level=1..3 --metric sucess", "did you mean `success`?"),
        ("", "--vary"),
    ] {
        assert_says(&desk.exits(2, &format!("sweep knock.toml --trials 1e12 {flags}")), &[fix]);
    }
    assert!(!desk.path("reports").exists());
}

#[test]
fn tune_finds_the_nearest_value_and_its_neighbours() {
    let desk = Desk::with_examples();
    // Two passes in a row at +11: DC 15 gives 0.85², and DC 16 gives 0.8².
    let tune = "tune magic-circle.toml --vary ritual.dc=5..40 --target success=70%";
    let answer = desk.json(tune);
    assert_eq!(
        (&answer["key"], &answer["value"], &answer["achieved"]),
        (&"ritual.dc".into(), &15.into(), &0.7225.into())
    );
    assert_says(
        &desk.prints(tune),
        &["DC 15 brings success nearest to 70%", "14 81.0%", "16 64.0%"],
    );
}

#[test]
fn tune_does_not_assume_that_more_dice_are_better() {
    // At difficulty 2 one die succeeds 90% of the time, two dice 81%, and three 97%.
    let spell = "--set caster.immu.alitu=1 --set ritual.immu.alitu=1 --set ritual.speed=spell --set ritual.difficulty=2";
    let answer = Desk::with_examples().json(&format!(
        "tune imbue-short.toml {spell} --vary caster.attribute=0..6 --target success=0.82"
    ));
    assert_eq!((&answer["value"], &answer["achieved"]), (&1.into(), &0.81.into()));
}

#[test]
fn tune_says_what_can_be_reached_when_the_target_cannot() {
    let said = Desk::with_examples()
        .exits(1, "tune magic-circle.toml --vary ritual.dc=22..27 --target success=0.7");
    assert_says(&said, &["cannot be reached", "from 6.3% (DC 27) to 25.0% (DC 22)"]);
    let flat = "tune brew-potion.toml --vary ritual.dc=5..40 --target success=0.7";
    assert_says(
        &Desk::with_examples().exits(1, flat),
        &["100% at every value", "Every brew yields a potion"],
    );
    let tied = "tune magic-circle.toml --vary ritual.dc=5..25 --target success=0.7 --for caster.level=5,30";
    assert_says(
        &Desk::with_examples().exits(1, tied),
        &["5 15 72.3%", "30 several 100%", "A wider range"],
    );
}

#[test]
fn tune_for_each_level_stands_beside_the_official_table() {
    let rows = Desk::with_examples().csv("tune magic-circle.toml --vary ritual.dc=5..45 --target success=0.7 --for caster.level=1..30");
    assert_eq!(rows[0]["allowed"], "false");
    // At level 30 the skill is 15 + 5 + 8, and a pass on 4 or more is wanted.
    assert_eq!([&rows[29]["ritual.dc"], &rows[29]["as_written"]], ["32", "42"]);
}

#[test]
fn the_light_globes_rework_pays() {
    let desk = Desk::with_examples();
    let compare = "compare light-globe.toml light-globe-reworked.toml";
    assert_says(&desk.prints(compare), &["54.2% against 17.5%", "56,409 sp against 173,389 sp"]);
    let rows = desk.csv(compare);
    let row = |metric| find(&rows, &[("scenario", "light-globe-reworked"), ("metric", metric)]);
    assert_close(
        figure(row("silver_per_success"), "difference"),
        30_555.0 * 120.0 / 65.0 - 30_343.0 / 0.175,
    );
    // Three failures in a row have a chance of (55/120)³ = 9.6%.
    assert_close(figure(row("silver_budget"), "value"), 3.0 * 30_555.0);
}

#[test]
fn a_scenario_compared_with_itself_differs_by_exactly_0() {
    for flags in ["", "--no-exact"] {
        let rows = Desk::with_examples()
            .csv(&format!("compare workloads/true20.toml workloads/true20.toml {flags}"));
        assert_eq!(
            Vec::from_iter(rows[10..].iter().map(|row| row["difference"].as_str())),
            ["0"; 10]
        );
    }
}

#[test]
fn a_small_sampled_difference_is_said_to_be_noise() {
    let desk = Desk::with_examples();
    desk.write("reseeded.toml", "extends = 'armor-3.toml'\nseed = 2");
    assert_says(
        &desk.prints("compare armor-3.toml reseeded.toml --no-exact --format markdown"),
        &["(within the noise)", "None is clearly ahead"],
    );
}

#[test]
fn units_are_never_mixed_and_the_verdict_flips_where_it_is_said_to() {
    let desk = Desk::with_examples();
    let rows = desk.csv("compare imbue-short.toml workloads/tier.toml");
    assert_eq!(
        find(&rows, &[("system", "tier"), ("metric", "cost_per_success")])["difference"],
        ""
    );

    // A success costs 60 / 0.6 sp in True20, and 343 × 120 / 65 sp in the tier system.
    let compare = "compare true20-moderate.toml workloads/tier.toml";
    let rows = desk.csv(compare);
    assert_close(
        figure(find(&rows, &[("system", "tier"), ("metric", "silver_per_success")]), "flips_at"),
        0.6 * 343.0 * 120.0 / 65.0,
    );
    assert_says(&desk.prints(compare), &["exchange rate of 60 sp", "flip at about 380 sp"]);
    for (rate, sign) in [(379, 1.0), (381, -1.0)] {
        desk.write(
            "rated.toml",
            format!("extends = 'true20-moderate.toml'\nrules.silver_at_cost_10 = {rate}"),
        );
        let rows = desk.csv("compare rated.toml workloads/tier.toml");
        assert!(
            sign * figure(
                find(&rows, &[("system", "tier"), ("metric", "silver_per_success")]),
                "difference"
            ) > 0.0
        );
    }
}

#[test]
fn sweeps_of_equal_length_are_compared_step_by_step() {
    let desk = Desk::with_examples();
    desk.write(
        "a.toml",
        "extends = 'true20-simple.toml'\nsweep.ritual.complexity = 'simple..advanced'",
    );
    desk.write("b.toml", "system = 'tier'\ncaster = { skill_die = 12, attribute_die = 10, bonus = 2 }\nritual.tier = 1\nsweep.ritual.tier = '1..4'");
    let rows = desk.csv("compare a.toml b.toml");
    // Difficulty 20 needs 18 on d12 + d10: 15 ways in 120, against 10% for an advanced ritual.
    assert_close(
        figure(find(&rows, &[("settings", "ritual.tier=4"), ("metric", "success")]), "difference"),
        0.025,
    );
    assert_says(
        &desk.prints("compare a.toml b.toml"),
        &["cheaper at tier 1 and tier 2", "cheaper at complex and advanced"],
    );
}

#[test]
fn levers_are_ranked_and_rulings_stand_apart() {
    let desk = Desk::with_examples();
    let rows = desk.csv("levers true20-moderate.toml");
    assert_close(figure(find(&rows, &[("key", "caster.rank"), ("to", "9")]), "change"), 0.05);
    assert_close(figure(find(&rows, &[("key", "ritual.challenges.fast")]), "change"), -0.5);
    // One distraction is passed only on a 20, which leaves 3% of the 60%.
    assert_eq!([&rows[0]["key"], &rows[0]["change"]], ["situation.distractions", "-0.57"]);
    assert_eq!(find(&desk.csv("levers armor-3.toml"), &[("group", "ruling")])["key"], "rules.awry");
    assert_close(
        figure(
            find(&desk.csv("levers magic-circle.toml"), &[("key", "caster.skill"), ("to", "12")]),
            "value",
        ),
        0.55 * 0.55,
    );
}

#[test]
fn masterwork_with_efficient_is_never_better_than_neither() {
    let desk = Desk::with_examples();
    for file in ["true20-moderate", "true20-complex", "workloads/true20"] {
        let said =
            desk.prints(&format!("best {file}.toml --minimize silver_per_success --no-report"));
        assert_says(&said, &["Masterwork with Efficient is never better than neither"]);
    }
}

#[test]
fn best_meets_the_demands_or_says_how_near_it_comes() {
    let desk = Desk::with_examples();
    // Taking 10 makes 21, which passes DC 20, but not Efficient's 25 even with Careful.
    let best =
        &desk.json("best true20-moderate.toml --minimize silver --require 'success>=0.9'")["best"];
    assert_eq!((&best["choices"], &best["value"]), (&"Take 10".into(), &60.into()));
    assert_says(&desk.exits(1, "best imbue-long.toml --maximize success --require 'success>=0.9' --require 'fatigue<=1'"), &["No legal choice gives"]);
    assert_eq!(desk.json("best knock.toml --maximize success")["best"]["choices"], "Support: self");
    assert_says(
        &desk.prints("best light-globe.toml --minimize silver_per_success"),
        &["boosts + prolonged preparation + prolonged casting"],
    );
    assert_says(
        &desk.prints("best armor-3.toml --set caster.wizardry=true --maximize success"),
        &["charges a page"],
    );
}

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
        ("run magic-circle.toml", "4 min for each success, plus a wait of 24 h after each failure"),
        ("run magic-circle.toml --set plan.tries=100", "72 h 4 min for each success."),
        ("compare magic-circle.toml light-globe.toml", "waits between tries aside"),
        ("run light-globe.toml --set rules.materials_lost=0", "buy the materials again"),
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
fn a_large_sweep_is_printed_as_a_grid() {
    let said = Desk::with_examples().prints("sweep knock.toml --vary caster.level=1..30 --vary ritual.dc=10..39 --trials 100 --no-report");
    assert_says(&said, &["Level 10 15 20 25 30 35", "Only some cells are shown"]);
    assert!(said.lines().count() < 60, "{said}");
}

#[test]
fn a_budget_over_wide_distributions_is_no_more_than_a_sure_plan_takes() {
    // The plan is won 9 times in 10, and its 200 tries take under 201 hours.
    let plan = "--set ritual.duration_hours=1 --set plan.tries=200 --set plan.successes=145";
    let rows = Desk::with_examples().csv(&format!("compare armor-3.toml armor-3.toml {plan}"));
    assert!(figure(find(&rows, &[("metric", "success")]), "value") > 0.9);
    let hours = figure(find(&rows, &[("metric", "minutes_budget")]), "value") / 60.0;
    assert!((195.0..201.0).contains(&hours), "{hours}");
}

#[test]
fn noise_makes_no_trap() {
    let desk = Desk::with_examples();
    let best = "best true20-moderate.toml --set situation.distractions=1 --set caster.concentration=9 --minimize silver_per_success";
    let traps =
        |flags: &str| desk.json(&format!("{best} {flags}"))["traps"].as_array().unwrap().clone();
    let exact = traps("");
    for seed in 1..=5 {
        let sampled = traps(&format!("--no-exact --trials 200 --seed {seed}"));
        assert!(sampled.iter().all(|trap| exact.contains(trap)), "{sampled:?}");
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
            "run armor-3.toml {safe} --set situation.attack_chance={chance} --exact --no-report"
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
fn a_strict_demand_leaves_its_bound_out() {
    let (desk, best) = (Desk::with_examples(), "best true20-moderate.toml --minimize cost");
    desk.prints(&format!("{best} --require 'success>=1'"));
    assert_says(&desk.exits(1, &format!("{best} --require 'success>1'")), &["success above 100%"]);
}
