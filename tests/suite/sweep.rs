//! `sweep`, on figures that were worked out by other means.

use crate::support::{Desk, assert_close, assert_says, figure, find};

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
    assert_says(
        &desk.prints(&format!("{sweep} --format markdown")),
        &["advanced | not allowed", "Careful cannot be taken"],
    );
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
fn a_large_sweep_is_printed_as_a_grid() {
    let said = Desk::with_examples().prints("sweep knock.toml --vary caster.level=1..30 --vary ritual.dc=10..39 --trials 100 --no-report");
    assert_says(&said, &["Level 10 15 20 25 30 35", "Only some cells are shown"]);
    assert!(said.lines().count() < 60, "{said}");
}
