//! `best`, on figures that were worked out by other means.

use crate::support::{Desk, assert_says};

#[test]
fn masterwork_with_efficient_is_never_worth_it() {
    let desk = Desk::with_examples();
    for file in ["true20-moderate", "true20-complex", "workloads/true20"] {
        let said =
            desk.prints(&format!("best {file}.toml --minimize silver_per_success --no-report"));
        assert_says(
            &said,
            &["Masterwork with Efficient: leaving both out is always at least as good"],
        );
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
fn a_strict_demand_leaves_its_bound_out() {
    let (desk, best) = (Desk::with_examples(), "best true20-moderate.toml --minimize cost");
    desk.prints(&format!("{best} --require 'success>=1'"));
    assert_says(&desk.exits(1, &format!("{best} --require 'success>1'")), &["success above 100%"]);
}

#[test]
fn conviction_is_not_free_and_every_figure_that_is_judged_is_shown() {
    let said = Desk::with_cases().prints("best imbuer.toml --set ritual.kind=symbol --set caster.conviction=1 --maximize success --format markdown");
    assert_says(
        &said,
        &["Take 10 gives the highest success: 100%", "Conviction for each success", "2 Wealth"],
    );
    assert!(!said.contains("- Take 10:"), "{said}");
}
