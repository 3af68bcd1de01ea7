//! `tune` over several keys, several targets and a whole book, against brute force.

use crate::support::{
    Desk, assert_close, assert_says, attempt, figure, find, root, rows, scenario,
};
use augury::{Method, Options, Progress, Scenario, Study};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

fn exactly(scenario: &Scenario, metric: &str) -> Option<f64> {
    scenario
        .analyze(Options::default().method(Method::Exact))
        .unwrap()
        .estimate(metric)
        .unwrap()
        .exact()
}

/// The bounds that are broken, and the sum of squared misses, as the manual defines them.
fn penalty(
    figures: impl Iterator<Item = [Option<f64>; 2]>,
    chance: f64,
    most: f64,
) -> (usize, f64) {
    figures.fold((0, 0.0), |(broken, squares), [success, silver]| {
        let over = silver.filter(|&silver| silver > most * (1.0 + 1e-9));
        let miss = over.map_or(0.0, |silver| (silver / most).ln() / 1.25f64.ln());
        (
            broken + usize::from(silver.is_none() || over.is_some()),
            squares + miss * miss + ((success.unwrap() - chance) / 0.05).powi(2),
        )
    })
}

#[test]
fn on_small_spaces_the_search_equals_brute_force() {
    let mut random = Generator::seed_from_u64(25);
    for _ in 0..6 {
        let kinds = ["simple", "moderate", "moderate"];
        let ranks = [random.random_range(2..8), random.random_range(8..14)];
        let (chance, most) =
            (f64::from(random.random_range(6..18)) / 20.0, f64::from(random.random_range(20..200)));
        let first: i32 = random.random_range(10..20);
        let caster = |rank| format!("system = 'true20'\ncaster = {{ rank = {rank}, ability = 2 }}");
        let list = "name,complexity,challenges\nA,simple,\nB,moderate,\nC,moderate,efficient";
        let files = BTreeMap::from(
            [("a.toml", caster(ranks[0])), ("b.toml", caster(ranks[1])), ("it.csv", list.into())]
                .map(|(name, text)| (PathBuf::from(name), text)),
        );
        let study = Study::new(Options::default()).reading(&files).with("a.toml").with("b.toml");
        let dcs = format!("{first}..{}:3", first + 6);
        let vary = [
            format!("rules.dc.simple={dcs}"),
            format!("rules.dc.moderate={dcs}"),
            "ritual.cost=4,12".into(),
        ];
        let targets = [format!("success={chance}"), format!("silver_until_success<={most}")];
        let answer = study
            .tune_book(
                &study.find(&["it.csv".into()]).unwrap(),
                &vary.each_ref().map(String::as_str),
                &targets.each_ref().map(String::as_str),
                &[],
            )
            .unwrap();
        assert_says(&answer.sentence(), &["This is proven"]);
        let found = rows(&String::from_utf8(answer.csv()).unwrap());
        let found = penalty(
            found.chunks(2).map(|pair| [0, 1].map(|at| pair[at]["after"].parse().ok())),
            chance,
            most,
        );

        let dcs = [first, first + 3, first + 6].map(|dc| dc.to_string());
        let dcs = Vec::from_iter(dcs.iter().map(String::as_str).chain(["default"]));
        let order = |a: &(usize, f64), b: &(usize, f64)| a.partial_cmp(b).unwrap();
        let of_a_row = |row: usize, simple: &str, moderate: &str| {
            let with_a_cost = ["default", "4", "12"].map(|cost| {
                let figures = ranks.iter().map(|&rank| {
                    let settings = [
                        ("rules.dc.simple", simple),
                        ("rules.dc.moderate", moderate),
                        ("ritual.cost", cost),
                        ("ritual.challenges", ["none", "none", "efficient"][row]),
                    ];
                    let plain = scenario(&format!(
                        "{}\nritual.complexity = '{}'",
                        caster(rank),
                        kinds[row]
                    ));
                    let played = settings
                        .iter()
                        .fold(plain, |it, (key, value)| it.with(key, value).unwrap());
                    ["success", "silver_until_success"].map(|metric| exactly(&played, metric))
                });
                penalty(figures, chance, most)
            });
            with_a_cost.into_iter().min_by(order).unwrap()
        };
        let pairs =
            dcs.iter().flat_map(|simple| dcs.iter().map(move |moderate| (simple, moderate)));
        let each = pairs.map(|(simple, moderate)| {
            (0..3)
                .map(|row| of_a_row(row, simple, moderate))
                .fold((0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1))
        });
        let best = each.min_by(order).unwrap();
        assert!(found.0 == best.0 && (found.1 - best.1).abs() < 1e-6, "{found:?} is not {best:?}");
    }
}

#[test]
fn the_study_writes_patch_notes_for_the_values_that_it_tunes() {
    let read = |name: &str| {
        std::fs::read_to_string(root().join("docs/studies/rebalanced").join(name)).unwrap()
    };
    let (published, post) = (read("README.md"), read("post.md"));
    let keys = Vec::from_iter(published.lines().filter(|line| line.starts_with("| rules.")));
    assert_eq!(keys.len(), 8);
    for line in keys {
        let [_, key, before, after, _] = Vec::from_iter(line.split('|').map(str::trim))[..] else {
            panic!("{line}")
        };
        assert_eq!(post.contains(&format!("--change {key}={after}")), before != after, "{line}");
    }
}

#[test]
fn an_entry_that_is_read_only_at_some_values_is_still_found() {
    let desk = Desk::new();
    let top = "rules.dc = key({'near': 3, 'far': 3}, 'DCs.')\nritual.far = key(False, 'Far.')\nfact.dc = rules.dc['far' if ritual.far else 'near']";
    desk.write(
        "it.rules",
        attempt(top, "add(cost, 1 + ritual.far)\nreturn won if d(20) >= fact.dc else lost"),
    );
    let answer = desk.json("tune it.rules --vary rules.dc.far=1..20 --vary ritual.far=false,true --target success=25% --target cost=2");
    assert_eq!(
        (&answer["values"]["rules.dc.far"], &answer["is_proven"]),
        (&16.into(), &true.into())
    );
}

#[test]
fn a_saved_list_gives_the_figures_that_were_printed_and_keeps_the_rest() {
    let desk = Desk::with_a_book();
    let list = "Mein Buch\n\nName;Kind;Complexity;Cost;target.success;# Quelle\n=Tür;identify;;;0,5;\"a; b\"\n\nWard;magic-circle;;9;>=80%;\nRain;custom;complex;;;x";
    desk.write("list.csv", list);
    let casters = "--with novice.toml --with adept.toml";
    let tune = format!(
        "tune list.csv {casters} --vary ritual.dc=5..30 --vary rules.silver_at_cost_10=1.125,50.5 --target success=70% --target 'silver<=60' --set plan.tries=2 --save out/tuned.csv"
    );
    let printed = rows(&desk.augury(&format!("{tune} --format csv")).out);
    let played = desk.csv(&format!("run out/tuned.csv {casters} --exact"));
    assert_eq!(printed.len(), 12);
    for row in &printed {
        let again = find(&played, &[("scenario", &row["scenario"]), ("metric", &row["metric"])]);
        assert_close(figure(again, "exact"), figure(row, "after"));
    }
    let target =
        |ritual| figure(find(&printed, &[("ritual", ritual), ("metric", "success")]), "target");
    assert_eq!(["'=Tür", "Ward", "Rain"].map(target), [0.5, 0.8, 0.7]);
    let saved = desk.read("out/tuned.csv");
    assert_says(
        &saved,
        &["Mein Buch;", "'=Tür;identify;;;0,5;\"a; b\";2;", "Ward;magic-circle;;9;>=80%;;2;"],
    );

    assert_says(&desk.exits(2, &tune), &["is there already", "--force"]);
    assert_eq!(desk.read("out/tuned.csv"), saved);
    assert_eq!(desk.augury(&format!("{tune} --force")).code, 0);
}

#[test]
fn a_scenario_and_a_folder_are_saved_too() {
    let desk = Desk::new().copying("scenarios", "scenarios").copying("docs/examples/list", "");
    let success = |path: &str| {
        Vec::from_iter(
            desk.csv(&format!("run {path} --exact"))
                .iter()
                .filter(|it| it["metric"] == "success")
                .map(|it| figure(it, "exact")),
        )
    };
    desk.prints("tune scenarios/true20/identify.toml --set plan.tries=1 --vary ritual.dc=5..40 --target success=40% --save mine/one.toml");
    assert_close(success("mine/one.toml")[0], 0.4);
    desk.prints("tune scenarios/true20/identify.toml --set plan.tries=1 --vary ritual.dc=5..40 --target success=40% --for caster.rank=4,9 --save mine/table.csv");
    success("mine/table.csv").into_iter().for_each(|it| assert_close(it, 0.4));

    let printed = desk.csv("tune scenarios/true20/identify.toml scenarios/true20/symbol.toml --with novice.toml --vary ritual.dc=5..40 --target success=55% --save mine/two.csv");
    assert_eq!(
        success("mine/two.csv --with novice.toml"),
        Vec::from_iter(printed.iter().map(|it| figure(it, "after")))
    );
    assert_says(
        &desk.exits(
            2,
            "tune scenarios/true20 --vary ritual.dc=5..9 --target success=1 --save it.toml",
        ),
        &["saved as a list"],
    );
}

#[test]
fn what_is_written_wins_a_tie_and_no_legal_row_is_made_illegal() {
    let desk = Desk::with_a_book();
    desk.write("list.csv", "name,kind,charges\nWand,charge-item,3\nWard,magic-circle,");
    let tuned = desk.csv("tune list.csv --with adept.toml --vary caster.rank=1..8 --vary caster.fortitude=0..9 --target 'success<=40%'");
    // Three charges need rank 6, and success does not rest on Fortitude.
    let row = find(&tuned, &[("ritual", "Wand")]);
    assert_eq!(
        [&row["caster.rank"], &row["caster.fortitude"], &row["allowed"]],
        ["8", "3", "true"]
    );
    let text = desk.exits(1, "tune list.csv --with adept.toml --vary caster.rank=1..8 --target 'success<=10%' --save broken.csv");
    assert_says(
        &text,
        &[
            "Success of at most 10% is not met by Wand (Adept) and Ward (Adept).",
            "25.0%, for a target of at most 10%",
        ],
    );
    assert_says(&desk.read("broken.csv"), &["Wand,charge-item,3,6"]);
}

#[test]
fn a_large_search_says_that_it_is_not_proven_and_a_vast_one_is_refused() {
    let desk = Desk::with_a_book();
    let tune = "tune spells.csv --with adept.toml --target success=60% --no-report";
    desk.write("one.csv", "name,kind\nWard,magic-circle");
    let wide = "--vary ritual.dc=0..200 --vary ritual.cost=0..40 --vary caster.rank=1..30 --target silver=61";
    assert_says(
        &desk.prints(&format!("{} {wide}", tune.replace("spells", "one"))),
        &["2 of 2 targets are met", "is not proven"],
    );
    let vast =
        format!("{tune} --vary ritual.minutes=1..90000 --vary rules.silver_at_cost_10=1..90000");
    assert_says(&desk.exits(2, &vast), &["the limit is 3,000,000", "narrow `r"]);
    desk.write("bad.csv", "name,kind,target.sucess\nWard,magic-circle,50%");
    assert_says(
        &desk.exits(2, "tune bad.csv --with adept.toml --vary ritual.dc=1..9"),
        &["bad.csv:2", "`success`"],
    );
}

#[test]
fn a_search_shows_its_progress_and_can_be_cancelled() {
    struct Impatient(AtomicUsize);
    impl Progress for Impatient {
        fn advance(&self, _: f64) {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
        fn is_cancelled(&self) -> bool {
            self.0.load(Ordering::Relaxed) > 50
        }
    }
    let (desk, listener) = (Desk::with_a_book(), Impatient(0.into()));
    let study = Study::new(Options::default()).watched_by(&listener).with(desk.path("adept.toml"));
    let book = study.find(&[desk.path("spells.csv")]).unwrap();
    let error = study.tune_book(&book, &["ritual.dc=0..200"], &["success=60%"], &[]).err().unwrap();
    assert_eq!(error.diagnostics()[0].kind(), augury::DiagnosticKind::Cancelled);
    assert!(listener.0.into_inner() < 500);
}

#[test]
fn a_larger_loss_is_a_larger_miss_and_the_least_miss_of_zero_wins() {
    let desk = Desk::new();
    desk.write(
        "it.rules",
        attempt("ritual.fee = key(500, 'Paid.')", "add(cost, ritual.fee)\nreturn won"),
    );
    desk.write("list.csv", "name,system\nOne,it.rules\nTwo,it.rules");
    for (target, fee) in [("gain=10", "20"), ("gain=0", "20"), ("gain>=10", "20")] {
        let flags = "--figure gain=10-cost --vary ritual.fee=20,50,500 --no-report --format csv";
        let ran = desk.augury(&format!("tune list.csv {flags} --target {target}"));
        assert_eq!(rows(&ran.out)[0]["ritual.fee"], fee, "{target}");
    }
}

#[test]
fn an_exit_code_of_1_has_its_reason_in_the_answer() {
    let desk = Desk::with_a_book();
    desk.write("two.csv", "name,kind\nWard,magic-circle\nLoot,identify");
    let tune = "tune two.csv --with adept.toml --target success=62% --vary ritual.dc=20..40";
    assert_says(&desk.exits(1, tune), &["lies beyond every value that was tried for"]);
    assert_says(
        &desk.exits(2, &format!("{tune} --out it --save it/tune.csv")),
        &["where the report puts its own table"],
    );
}

#[test]
fn values_can_grow_from_zero() {
    let desk = Desk::with_a_book();
    let values = |range: &str| {
        let rows = desk.csv(&format!(
            "sweep tier-adept.toml --set ritual.tier=1 --metric success --vary ritual.price={range}"
        ));
        let mut values = Vec::from_iter(rows.iter().map(|row| figure(row, "ritual.price")));
        values.dedup();
        values
    };
    assert_eq!(values("0..100:200%"), Vec::from_iter((0..=50).map(|it| f64::from(2 * it))));
    assert_eq!(values("0..1000:200%"), [0.0, 1.0, 3.0, 9.0, 27.0, 81.0, 240.0, 730.0, 1000.0]);
}
