//! The designer's own figures, the joint distribution that they rest on, and a book's chosen table.

use crate::generated::scenarios;
use crate::support::{Desk, SYSTEMS, assert_close, assert_says, attempt, figure, find, rows};
use augury::{Method, Options, Study};

/// A d6 is the cost and a second die, of as many sides, the damage. A damage of 1 loses.
fn dice(figures: &str) -> Desk {
    let desk = Desk::new();
    let top =
        "damage = metric('points')\ncaster.edge = key(2, 'An edge.')\nfact.dc = caster.edge * 5";
    let lines = "first = d(6)\nsecond = d(first)\nadd(cost, first)\nadd(damage, second)\nreturn won if second > 1 else lost";
    desk.write("it.rules", attempt(top, lines));
    desk.write("it.toml", format!("system = 'it.rules'\n[figures]\n{figures}"));
    desk
}

fn by_hand(of_a_trial: impl Fn(f64, f64) -> f64) -> f64 {
    let pairs = (1..=6)
        .flat_map(|first| (1..=first).map(move |second| (f64::from(first), f64::from(second))));
    pairs.map(|(cost, damage)| of_a_trial(cost, damage) / 6.0 / cost).sum()
}

#[test]
fn formulas_give_the_figures_worked_out_by_hand() {
    let desk = dice(
        "value = 'damage / cost'
each = 'mean(damage / cost)'
top = 'share(damage == cost and success)'
lost = 'share(outcome == \"Lost\")'
dear = 'share(cost > mean(cost))'
mixed = { formula = 'value + fact.dc + caster.edge + cost.p95 + outcome.lost', unit = 'hats', label = 'Mixed bag' }
listed = 'sum(share(cost == 1) * n for n in range(4))'
empty = 'cost / backlash'",
    );
    let (value, lost) =
        (by_hand(|_, damage| damage) / 3.5, by_hand(|_, damage| f64::from(damage == 1.0)));
    let summary = desk.csv("run it.toml");
    for (name, expected) in [
        ("value", value),
        ("each", by_hand(|cost, damage| damage / cost)),
        ("top", by_hand(|cost, damage| f64::from(cost == damage && damage > 1.0))),
        ("lost", lost),
        ("dear", 0.5),
        ("mixed", value + 10.0 + 2.0 + 6.0 + lost),
        ("listed", 1.0),
    ] {
        let row = find(&summary, &[("metric", name)]);
        assert_close(figure(row, "exact"), expected);
        assert!(
            figure(row, "ci_low") < figure(row, "mean")
                && figure(row, "mean") < figure(row, "ci_high"),
            "{row:?}"
        );
    }
    assert_eq!(find(&summary, &[("metric", "top")])["unit"], "probability");
    assert_eq!(["mean", "exact"].map(|it| &find(&summary, &[("metric", "empty")])[it]), ["", ""]);
    assert_says(&desk.prints("run it.toml --exact"), &["Mixed bag 19.1 hats", "Empty no value"]);
    assert_close(figure(&rows(&desk.read("reports/table.csv"))[0], "value"), value);
}

#[test]
fn a_wrong_formula_is_an_error_at_its_line() {
    for (figures, complaint) in [
        ("a = 'damge / cost'", "did you mean `damage`?"),
        ("a = 'cost +'", "figures.a"),
        ("a = 'a + 1'", "refers to itself"),
        ("a = 'b'\nb = 'a'", "refers to itself"),
        ("a = 'b'\nb = '1'", "not defined until later"),
        ("a = 'd(6) + cost'", "cannot roll"),
        ("a = 'cost + \"one\"'", "figures.a"),
        ("a = 'cost / 1,000'", "figures.a"),
        ("a = 'share(outcome == \"wun\")'", "is not an outcome"),
        ("a = 'outcome'", "inside share()"),
        ("a = 'caster.egde'", "did you mean `caster.edge`?"),
        ("a = 'fact.dcc'", "did you mean `fact.dc`?"),
        ("a = 'len([n for n in range(9000) if n % 2 + cost])'", "10,000 operations"),
        ("cost = '1'", "is a figure already"),
        ("a = { formula = '1', units = 'sp' }", "may have a `unit`"),
    ] {
        assert_says(&dice(figures).exits(2, "run it.toml"), &[complaint, "it.toml:3"]);
    }
    assert_says(&dice("").exits(2, "run it.toml --figure a=damge"), &["--figure a", "`damage`"]);
}

#[test]
fn figures_are_inherited_name_by_name() {
    let desk = dice("a = 'cost'\nb = '2 * a'");
    desk.write("child.toml", "extends = 'it.toml'\n[figures]\nthird = '7'\na = 'third + 1'");
    assert_close(
        figure(find(&desk.csv("run child.toml --exact"), &[("metric", "b")]), "exact"),
        16.0,
    );
    assert_close(
        figure(find(&desk.csv("run child.toml --exact --figure a=5"), &[("metric", "b")]), "exact"),
        10.0,
    );
}

#[test]
fn a_figure_or_a_fact_stands_wherever_a_metric_can() {
    let desk = dice("own = 'caster.edge * share(cost > 3)'");
    for metric in ["own", "fact.dc"] {
        let at_4 = if metric == "own" { 2.0 } else { 20.0 };
        let tuned =
            desk.json(&format!("tune it.toml --vary caster.edge=1..9 --target {metric}={at_4}"));
        assert_eq!(tuned["value"], 4);
        let swept = desk.prints(&format!(
            "sweep it.toml --vary caster.edge=1..4 --metric {metric} --exact --no-report"
        ));
        assert_says(&swept, &[&format!("to {at_4} (edge 4)")]);
        let levers = desk.csv(&format!("levers it.toml --metric {metric}"));
        assert_close(
            figure(find(&levers, &[("key", "caster.edge"), ("to", "3")]), "change"),
            at_4 / 4.0,
        );
        assert_eq!(
            desk.json(&format!("best it.toml --maximize {metric}"))["best"]["value"],
            at_4 / 2.0
        );
    }
    desk.write("other.toml", "extends = 'it.toml'\ncaster.edge = 6\n[expect]\nown = { max = 2.5 }");
    assert_close(
        figure(
            find(
                &desk.csv("compare it.toml other.toml"),
                &[("scenario", "other"), ("metric", "own")],
            ),
            "difference",
        ),
        2.0,
    );
    assert_says(
        &desk.exits(1, "check other.toml --accept"),
        &["asks for own of at most 2.5, but it is 3"],
    );
    desk.write("post.md", "It is {{ other.toml own }} at {{ other.toml fact.dc }}.");
    desk.prints("publish post.md --out site");
    assert_says(&desk.read("site/README.md"), &["It is 3 at 30."]);

    desk.prints("check it.toml --accept --baseline own.csv");
    desk.prints("check it.toml --baseline own.csv --no-exact");
    desk.edit("it.toml", "> 3", "> 4");
    assert_says(&desk.exits(1, "check it.toml --baseline own.csv"), &["figures.own", "1 → 0.667"]);
}

#[test]
fn where_is_exact_and_takes_any_formula() {
    let desk = dice("top = 'share(damage == cost)'");
    let summary =
        desk.csv("run it.toml --exact --where 'success and cost + damage <= 6' --where 'cost>2'");
    let kept =
        |cost: f64, damage: f64| f64::from(damage > 1.0 && cost + damage <= 6.0 && cost > 2.0);
    let exact = |metric| figure(find(&summary, &[("metric", metric)]), "exact");
    assert_close(exact("where"), by_hand(kept));
    assert_close(
        exact("damage"),
        by_hand(|cost, damage| kept(cost, damage) * damage) / by_hand(kept),
    );
    assert_close(
        exact("top"),
        by_hand(|cost, damage| kept(cost, damage) * f64::from(cost == damage)) / by_hand(kept),
    );
    assert_says(&desk.prints("run it.toml --exact --where 'damage > cost'"), &["is impossible"]);
}

/// The sample misses by five standard errors once in 1.7 million, so all 75 do under once in 20,000 seeds.
#[test]
fn an_exact_share_agrees_with_the_sample() {
    let study = Study::new(Options::default().method(Method::Both).trials(20_000))
        .figure("one=share(success and minutes + cost <= 1.01 * mean(minutes + cost))")
        .figure("two=share(fatigue + backlash + tries > 2)")
        .figure("three=share(cost.median < cost or not success)");
    let mut between = 0;
    for (scenario, changes) in SYSTEMS.into_iter().flat_map(|system| scenarios(system, 5, false)) {
        let answer = study.run(&[scenario.draft().clone()], &[]).unwrap();
        for share in ["one", "two", "three"].map(|name| answer.results()[0].estimate(name).unwrap())
        {
            let Some((exact, sampled)) = share.exact().zip(share.sampled()) else { continue };
            let error = (exact * (1.0 - exact) / 20_000.0).sqrt();
            assert!((exact - sampled).abs() <= 5.0 * error + 2e-4, "{share:?} in {changes}");
            between += usize::from((0.01..0.99).contains(&exact));
        }
    }
    assert!(between >= 12, "only {between} shares were in doubt");
}

#[test]
fn a_mean_that_rests_on_an_endless_tail_is_left_out() {
    let desk = Desk::new();
    let lines = "while d(2) == 1:\n    add(cost, 1)\nreturn won";
    desk.write("it.rules", attempt("", lines));
    let summary = desk.csv("run it.rules --exact --figure 'fine=mean(cost * cost)' --figure 'endless=mean(2.0 ** cost)'");
    assert_close(figure(find(&summary, &[("metric", "fine")]), "exact"), 3.0);
    assert_eq!(find(&summary, &[("metric", "endless")])["exact"], "");
}

#[test]
fn a_book_has_the_columns_and_the_order_that_were_chosen() {
    let desk = Desk::with_a_book();
    let run = "run spells.csv --with novice.toml --with adept.toml --exact --figure 'profit=100 * successes - silver'";
    let text =
        desk.prints(&format!("{run} --columns name,fact.dc,ritual.kind,profit --sort=-profit"));
    let book = rows(&desk.read("reports/book.csv"));
    assert!(
        desk.read("reports/book.csv")
            .starts_with("name,fact.dc,ritual.kind,profit Novice,profit Adept\n")
    );
    let means = Vec::from_iter(
        book.iter().map(|row| (figure(row, "profit Novice") + figure(row, "profit Adept")) as f32),
    );
    assert!(book.len() == 30 && means.iter().rev().is_sorted(), "{means:?}");
    assert_says(&text, &[&format!("({})", book[0]["name"]), &format!("({})", book[29]["name"])]);
    assert_says(&desk.read("reports/index.html"), &["Profit: Novice"]);

    desk.prints(&format!("{run} --columns name,caster,success --sort success"));
    let book = rows(&desk.read("reports/book.csv"));
    assert!(book.len() == 60 && book.iter().map(|row| figure(row, "success") as f32).is_sorted());
    assert_says(&desk.exits(2, &format!("{run} --sort proft")), &["did you mean `profit`?"]);
}
