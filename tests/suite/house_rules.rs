//! House rules, `extends`, and the rules that the reference scenarios leave out. Each figure is
//! worked out beside its case.

use crate::support::{Desk, assert_close, assert_says, root, solved};
use augury::Scenario;

/// `case` is a worked example's name, and then settings.
fn exact(case: &str, metric: &str) -> f64 {
    let mut words = case.split(' ');
    let scenario = Scenario::read(
        root().join(format!("tests/reference/worked/{}.toml", words.next().unwrap())),
    )
    .unwrap();
    let scenario = words
        .filter_map(|setting| setting.split_once('='))
        .fold(scenario, |scenario, (key, value)| scenario.with(key, value).unwrap());
    solved(&scenario, metric)
}

#[test]
fn constants_and_rulings_can_be_changed() {
    for (case, metric, expected) in [
        // +11 against 22 passes on 11 to 20.
        ("true20-moderate rules.dc.moderate=22", "success", 0.5),
        ("true20-moderate rules.cost.moderate=18", "silver", 600.0),
        ("true20-moderate rules.silver_at_cost_10=25", "silver", 25.0),
        ("true20-moderate rules.perform_minutes.simple=7 ritual.challenges=fast", "minutes", 7.0),
        // Concentration +0 passes DC 20 once in 20; the other tries take half of 60 minutes.
        (
            "true20-moderate situation.distractions=1 rules.broken_off_time=0.5",
            "minutes",
            0.05 * 60.0 + 0.95 * 30.0,
        ),
        // Fortitude +3 misses DC 20 on 1 to 16, whether or not the try is wound down.
        (
            "true20-moderate situation.wind_down_chance=1 caster.concentration=30 rules.broken_off_fatigue=true",
            "fatigue",
            0.8,
        ),
        (
            "true20-simple ritual.action=research caster.wealth=40 caster.take_20=true rules.take_20_purchases=20",
            "silver",
            20.0 * 253.0,
        ),
        // Three estimates of 10³ / 3, and the diamond.
        ("light-globe rules.price_base=10", "cost", 31_000.0),
        ("light-globe rules.price_shared=false", "cost", 31_029.0),
        ("light-globe situation.materials_discount=0.5", "cost", 15_172.0),
        // 3 × 6 + 4 = 22 needs 20 on d12 + d10: 6 ways in 120.
        ("light-globe rules.difficulty_per_tier=6", "success", 0.05),
        ("light-globe rules.shortfall_minutes=4", "minutes", 10.4),
        // Any roll but a 3 reaches a Goal of 3 at once.
        ("armor-3 rules.goal_per_rank=1", "success", 17.0 / 18.0),
        ("armor-3 rules.goal_per_rank=1 rules.page_seconds=7", "minutes", 7.0 / 60.0),
        ("armor-3 rules.awry_roll=0", "backlash", 0.0),
        ("imbue-long rules.threshold_factor.long=1", "success", 0.9573231673),
        ("imbue-short rules.early_finish=true", "minutes", 16.167914266),
        ("flame-bolt rules.strike_waka=2", "cost", 2.0),
        (
            "imbue-short ritual.keyword=ward ritual.extra_willpower=10",
            "fatigue",
            10.0 * 0.9573231673,
        ),
        // +11 against 12 always passes.
        ("magic-circle rules.compendium.hard.5=12", "success", 1.0),
        ("magic-circle rules.magic_circle.check=moderate", "success", 0.85 * 0.85),
        ("imbue-moderate ritual.duration=default", "success", 0.9573231673),
        ("brew-potion rules.brew_always_succeeds=false", "success", 1.0 / 64.0),
        // Only the sixth pass wins, so every other brew is lost: 31 in 64 after a pass.
        ("brew-potion rules.brew_always_succeeds=false", "outcome.partial", 31.0 / 64.0),
        // A cost of 10 is 1 above Wealth 9.
        ("true20-moderate caster.wealth=9 rules.wealth_loss.1=4", "cost", 4.0),
        ("true20-moderate caster.wealth=9 rules.costly_from=10 rules.costly_loss=2", "cost", 3.0),
        ("true20-simple rules.fixed_complexity=false ritual.kind=symbol", "success", 0.85),
        // The backlash kills, and the dead make no Fortitude save.
        (
            "true20-moderate situation.distractions=1 caster.concentration=-9 caster.toughness=-30 rules.broken_off_fatigue=true",
            "fatigue",
            0.0,
        ),
        // One roll, with three successes bought, reaches a threshold of 3.
        ("imbue-short ritual.willpower_successes=1 rules.successes_per_willpower=3", "rolls", 1.0),
        // The first row of the table that fits applies, whatever the duration.
        ("imbue-long ritual.keyword=ward", "success", 0.9573231673),
        ("magic-circle rules.minutes_per_check=true", "minutes", 1.5),
        ("magic-circle plan.tries=2 rules.wait_minutes.daily=60", "minutes", 1.0 + 0.75 * 61.0),
    ] {
        let found = exact(case, metric);
        assert!(
            (found - expected).abs() <= 1e-9 * expected,
            "{case}: {metric} is {found}, not {expected}"
        );
    }
}

#[test]
fn a_whole_dc_table_can_be_replaced_and_the_report_says_so() {
    let desk = Desk::with_examples();
    desk.write(
        "flat.toml",
        format!("extends = 'magic-circle.toml'\n[rules.compendium]\nhard = {:?}", [17; 30]),
    );
    // +11 passes 17 three times in four, twice over.
    assert_eq!(desk.csv("run flat.toml --exact")[0]["exact"], "0.5625");
    desk.prints("run flat.toml --set rules.support_bonus=3");
    assert_says(
        &desk.read("reports/index.html"),
        &[
            "House rules:",
            "support_bonus = 3.",
            "Usually 2.",
            "hard = [17, 17,",
            "Our rulings",
            "From the host game",
        ],
    );
}

#[test]
fn scenarios_share_a_caster_and_house_rules() {
    let desk = Desk::new();
    desk.write("set/shared/house.toml", "[rules]\ndc = { simple = 10 }");
    desk.write(
        "set/shared/mage.toml",
        "extends = 'house.toml'\nsystem = 'true20'\nname = 'Mage'\n[caster]\nrank = 4\nability = 2",
    );
    desk.write(
        "set/easy.toml",
        "extends = 'shared/mage.toml'\ncaster.ability = 0\nritual.complexity = 'simple'",
    );
    desk.write("set/hard.toml", "extends = 'easy.toml'\nritual.complexity = 'moderate'");
    let successes: Vec<_> =
        desk.csv("run set --exact").into_iter().filter(|row| row["metric"] == "success").collect();
    assert_eq!(Vec::from_iter(successes.iter().map(|row| &row["scenario"])), ["easy", "hard"]);
    assert_close(successes[0]["exact"].parse().unwrap(), 0.75);
    assert_close(successes[1]["exact"].parse().unwrap(), 0.25);
}

#[test]
fn a_cycle_or_a_missing_parent_is_an_error() {
    let desk = Desk::new();
    desk.write("a.toml", "extends = 'b.toml'");
    desk.write("b.toml", "extends = './a.toml'");
    desk.write("c.toml", "extends = 'gone.toml'");
    assert_says(&desk.exits(2, "run a.toml"), &["cycle", "a.toml → b.toml"]);
    assert_says(&desk.exits(2, "run ."), &["cycle", "gone.toml"]);
}

#[test]
fn the_catalogue_knows_the_sources_materials() {
    let desk = Desk::with_examples();
    let run = |changes: &str, names: &str| {
        let materials = names
            .split(',')
            .map(|name| format!("{{name=\"{name}\"}}"))
            .collect::<Vec<_>>()
            .join(",");
        desk.augury(&format!("run workloads/tier.toml --exact --all --no-report {changes} --set 'ritual.materials=[{materials}]'"))
    };
    // 343 / 3 + 2401 / 4.
    assert_says(
        &run("--set ritual.upgrades=1", "Gold,garnets").out,
        &["Gold (metal 3) and garnets (gem 4)", "715 sp"],
    );
    assert_eq!(run("--set ritual.downgrades=2", "Gold,Amber,Jade,Bull-rush,Blackroot").err, "");
    assert_says(&run("", "Gold,Steel,Onyx").err, &["warning", "group metal"]);
    assert_says(
        &run("", "Gold,Onyx,Dragon").err,
        &["creature-part and life-essence", "give it a `group`"],
    );
    assert_says(&run("", "Gold,Onyx,Tamarisk").err, &["did you mean `Tamariske`?"]);
    assert_says(&run("", "Gold,Onyx,Garnet").err, &["needs potencies 3, 3 and 3", "3, 3 and 4"]);
}
