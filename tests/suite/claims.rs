//! Every claim of every command, held against the rows of its own CSV, over generated scenarios.

use crate::generated::scenarios;
use crate::support::{Row, SYSTEMS, figure, rows};
use augury::{Answer, Draft, Fit, Goal, Method, Options, Study};
use rayon::prelude::*;
use std::sync::LazyLock;

/// Each with the flags that make it, and a key whose values matter to it.
static DRAFTS: LazyLock<Vec<(Draft, String, &str)>> = LazyLock::new(|| {
    let keys =
        ["caster.ability", "caster.bonus", "caster.dice_bonus", "caster.attribute", "caster.skill"];
    let of_system = |(system, key)| {
        let named = scenarios(system, 8, false).into_iter().zip(0..);
        named.map(move |((scenario, changes), number)| {
            (
                scenario.with("name", &format!("<{system}{number}>")).unwrap().draft().clone(),
                changes,
                key,
            )
        })
    };
    SYSTEMS.into_iter().zip(keys).flat_map(of_system).collect()
});

fn study() -> Study<'static> {
    Study::new(Options::default().method(Method::ExactOrSampled).trials(200))
}

fn table(answer: &Answer) -> Vec<Row> {
    rows(&String::from_utf8(answer.csv()).unwrap())
}

fn are_level(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-6 * one.abs().max(other.abs())
}

fn extreme<'a>(
    rows: impl Iterator<Item = &'a Row>,
    column: &str,
    pick: fn(f64, f64) -> f64,
) -> f64 {
    rows.filter_map(|row| row[column].parse().ok()).reduce(pick).unwrap()
}

/// The last number in the brackets that follow a word.
fn number_after(sentence: &str, word: &str) -> String {
    let (_, rest) = sentence.split_once(word).unwrap();
    rest.split(['(', ')']).nth(1).unwrap().rsplit(' ').next().unwrap().to_string()
}

/// Runs a check on every draft, and demands that it found something to hold in enough of them.
fn for_all(least: usize, check: impl Fn(usize, &Draft, &str) -> bool + Sync) {
    let held = DRAFTS.par_iter().enumerate().filter(|(number, (draft, changes, key))| {
        let checked =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(*number, draft, key)));
        checked.unwrap_or_else(|_| panic!("in {changes}"))
    });
    let held = held.count();
    assert!(held >= least, "only {held} scenarios made such a claim");
}

#[test]
fn the_cheapest_is_the_cheapest_and_a_tie_is_a_tie() {
    for_all(25, |number, draft, _| {
        let other = |offset: usize| DRAFTS[(number + offset) % DRAFTS.len()].0.clone();
        let twin = draft.scenario().unwrap().with("name", "<twin>").unwrap().draft().clone();
        let answer = study()
            .compare(&[draft.clone(), other(1), if number % 3 == 0 { twin } else { other(11) }])
            .unwrap();
        let (rows, sentence) = (table(&answer), answer.sentence());
        if rows.iter().any(|row| !row["value_ci_low"].is_empty()) {
            return false;
        }
        let verdict = sentence.split(". ").next().unwrap();
        for (virtue, metrics) in [
            ("the most reliable", &["success"][..]),
            ("the cheapest", &["silver", "cost"]),
            ("the quickest", &["minutes"]),
        ] {
            let clause = verdict.split("; ").find(|clause| clause.contains(virtue));
            let detail = clause.map_or("", |clause| {
                clause.split(virtue).nth(1).unwrap().split(')').next().unwrap()
            });
            let ending =
                if detail.contains("until success") { "_until_success" } else { "_per_success" };
            let of = |metric: &&str| {
                let metric = if *metric == "success" {
                    metric.to_string()
                } else {
                    format!("{metric}{ending}")
                };
                Vec::from_iter(rows.iter().filter(|row| row["metric"] == metric))
            };
            let Some(mut contenders) = metrics.iter().map(of).find(|rows| {
                rows.iter().all(|row| row["unit"] == rows[0]["unit"] && !row["unit"].is_empty())
            }) else {
                assert!(clause.is_none(), "{sentence}");
                continue;
            };
            let is_hopeless = |name: &str| {
                rows.iter().any(|row| {
                    row["scenario"] == name
                        && row["metric"] == "never_succeeds"
                        && row["value"] == "1"
                })
            };
            contenders.retain(|row| {
                !(row["value"].is_empty()
                    || ending == "_until_success" && is_hopeless(&row["scenario"]))
            });
            let Some(clause) = clause else {
                let success = Vec::from_iter(contenders.iter().map(|row| figure(row, "value")));
                assert!(
                    metrics[0] != "success"
                        || success.iter().all(|&chance| are_level(chance, success[0])),
                    "{sentence}"
                );
                continue;
            };
            let best = extreme(
                contenders.iter().copied(),
                "value",
                if metrics[0] == "success" { f64::max } else { f64::min },
            );
            let named = clause.split(" is ").next().unwrap().split(" tie as ").next().unwrap();
            for row in contenders {
                let value = figure(row, "value");
                assert!(
                    if named.contains(&row["scenario"]) {
                        are_level(value, best)
                    } else {
                        value != best || best == 1.0
                    },
                    "{sentence}\n{row:?}"
                );
            }
        }
        true
    });
}

#[test]
fn a_sweeps_range_is_that_of_its_cells_and_exact_means_exact() {
    for_all(20, |_, draft, key| {
        let answer = study().sweep(draft, &[&format!("{key}=0..6")], None).unwrap();
        let (mut rows, sentence) = (table(&answer), answer.sentence());
        rows.retain(|row| row["metric"] == "success" && row["allowed"] == "true");
        let is_exact = rows.iter().all(|row| !row["exact"].is_empty());
        assert_eq!(answer.text().contains("The figures are exact"), is_exact);
        let [least, most] = [f64::min, f64::max].map(|pick| extreme(rows.iter(), "mean", pick));
        let at = |word| {
            figure(
                rows.iter().find(|row| row[key] == number_after(&sentence, word)).unwrap(),
                "mean",
            )
        };
        let chances = Vec::from_iter(rows.iter().map(|row| figure(row, "mean")));
        match sentence.split(' ').nth(1).unwrap() {
            _ if !is_exact => return false,
            "rises" => assert!(
                are_level(at("from"), least) && are_level(at(") to "), most) && chances.is_sorted(),
                "{sentence}"
            ),
            "falls" => assert!(
                are_level(at("from"), most)
                    && are_level(at(") to "), least)
                    && chances.iter().rev().is_sorted(),
                "{sentence}"
            ),
            _ if sentence.contains("in every cell") => {
                assert!(are_level(least, most), "{sentence}")
            }
            _ => assert!(!chances.is_sorted() && !chances.iter().rev().is_sorted(), "{sentence}"),
        }
        true
    });
}

#[test]
fn a_tuned_tables_range_is_that_of_its_rows() {
    for_all(10, |number, draft, key| {
        let fit = if number % 2 == 0 { Fit::Nearest } else { Fit::Monotone };
        let draft = draft.scenario().unwrap().with("plan.successes", "1").unwrap().draft().clone();
        let vary = format!("{key}={}..12:3", if key == "caster.attribute" { 0 } else { -12 });
        let answer =
            study().tune(&draft, &vary, "success=60%", &["plan.tries=2,1,4,3"], fit).unwrap();
        let (mut rows, sentence) = (table(&answer), answer.sentence());
        rows.sort_by_key(|row| row["plan.tries"].clone());
        let tuned = Vec::from_iter(rows.iter().filter_map(|row| row[key].parse::<i32>().ok()));
        assert!(
            fit == Fit::Nearest || tuned.is_sorted() || tuned.iter().rev().is_sorted(),
            "{tuned:?}"
        );
        rows.retain(|row| row["in_reach"] == "true");
        let Some((_, range)) = sentence.split_once("runs from ") else {
            assert!(rows.iter().all(|row| row[key] == rows[0][key]), "{sentence}");
            return false;
        };
        let [least, most] = [f64::min, f64::max].map(|pick| extreme(rows.iter(), key, pick));
        assert!(
            range.starts_with(&format!("{least} (")) && range.contains(&format!(") to {most} (")),
            "{sentence}"
        );
        true
    });
}

#[test]
fn no_lever_is_larger_than_the_largest() {
    for_all(20, |_, draft, _| {
        let answer = study().levers(draft, "success").unwrap();
        let (rows, sentence) = (table(&answer), answer.sentence());
        let size = |row: &Row| row["change"].parse::<f64>().map_or(0.0, f64::abs);
        let largest = rows.iter().map(size).fold(0.0, f64::max);
        let Some((named, _)) = sentence.split_once(':') else {
            assert_eq!(largest, 0.0, "{sentence}");
            return false;
        };
        let is_named = |row: &&Row| {
            named.to_lowercase().contains(
                &row["key"].rsplit('.').next().unwrap().replace('_', " ").replace("-", " "),
            ) || named.contains(row["key"].rsplit('.').next().unwrap())
        };
        assert!(
            rows.iter().filter(is_named).any(|row| are_level(size(row), largest)),
            "{sentence}"
        );
        true
    });
}

#[test]
fn the_best_is_the_best_and_a_trap_is_never_worth_it() {
    for_all(25, |_, draft, _| {
        let answer = study().best(draft, Goal::Maximize("success"), &[]).unwrap();
        let (rows, sentence) = (table(&answer), answer.sentence());
        if !answer.is_met() || rows.iter().any(|row| !row["success_ci_low"].is_empty()) {
            return false;
        }
        let best = extreme(rows.iter(), "success", f64::max);
        assert!(
            sentence.to_lowercase().starts_with(&rows[0]["choices"].to_lowercase())
                && are_level(figure(&rows[0], "success"), best),
            "{sentence}"
        );
        assert!(
            sentence.contains("It ties")
                || rows[1..].iter().all(|row| figure(row, "success") < best),
            "{sentence}"
        );

        let mut json = Vec::new();
        answer.write_json(&mut json).unwrap();
        for trap in
            serde_json::from_slice::<serde_json::Value>(&json).unwrap()["traps"].as_array().unwrap()
        {
            let trap = Vec::from_iter(trap["choice"].as_str().unwrap().split(" with "));
            for row in rows.iter().filter(|row| figure(row, "success") > 0.0) {
                let (taken, rest): (Vec<_>, Vec<_>) =
                    row["choices"].split(" + ").partition(|choice| trap.contains(choice));
                let rest = if rest.is_empty() { "Plain casting".into() } else { rest.join(" + ") };
                let Some(without) = rows
                    .iter()
                    .find(|other| other["choices"] == rest)
                    .filter(|_| taken.len() == trap.len())
                else {
                    continue;
                };
                for column in row.keys().filter(|column| column.ends_with("success")) {
                    let (with, without) = (figure(row, column), figure(without, column));
                    assert!(
                        are_level(with, without) || (with < without) == (column == "success"),
                        "{trap:?} in {row:?}"
                    );
                }
            }
        }
        true
    });
}

/// Three generated scenarios of one system.
fn book(number: usize) -> Vec<Draft> {
    (0..3).map(|offset| DRAFTS[number / 8 * 8 + (number + offset) % 8].0.clone()).collect()
}

fn scaled_gap(row: &Row, before: &str) -> f64 {
    match (row[before].parse::<f64>(), row["after"].parse::<f64>()) {
        (Ok(one), Ok(other)) if row["unit"] == "probability" => (one - other).abs() / 0.05,
        (Ok(one), Ok(other)) if one == other => 0.0,
        (Ok(one), Ok(other)) if one.min(other) > 0.0 => (one / other).ln().abs() / 1.25f64.ln(),
        (Ok(one), Ok(other)) => (one - other).abs() / (0.25 * one.abs().max(other.abs())),
        _ => f64::INFINITY,
    }
}

fn assert_the_worst_is_named(sentence: &str, rows: &[Row], target: &str) {
    let worst = rows.iter().map(|row| scaled_gap(row, target)).fold(0.0, f64::max);
    let named = sentence.split_once("worst miss").map_or("", |(_, named)| named);
    let is_it = |row: &Row| {
        named.contains(&row["ritual"])
            && (scaled_gap(row, target) == worst || are_level(scaled_gap(row, target), worst))
    };
    assert!(worst < 1e-5 || rows.iter().any(is_it), "{sentence}");
}

#[test]
fn a_tuned_book_meets_the_targets_that_it_says_it_does() {
    for_all(10, |number, _, key| {
        if number % 3 != 0 {
            return false;
        }
        let answer = study()
            .tune_book(&book(number), &[&format!("{key}=0..6:2")], &["success=60%"], &[])
            .unwrap();
        let (rows, sentence) = (table(&answer), answer.sentence());
        let met = |column: &str| {
            rows.iter().filter(|row| (figure(row, column) - 0.6).abs() < 0.05 + 1e-9).count()
        };
        assert!(sentence.contains(&format!(", {} of 3 targets ", met("after"))), "{sentence}");
        assert!(sentence.contains(&format!("against {} as written", met("before"))), "{sentence}");
        assert!(
            rows.iter().all(|row| (figure(row, "after") - 0.6).abs()
                <= (figure(row, "before") - 0.6).abs() + 1e-9)
        );
        assert_the_worst_is_named(&sentence, &rows, "target");
        true
    });
}

#[test]
fn a_converted_book_keeps_the_rituals_that_it_says_it_does() {
    let character = crate::support::scenario(
        "system = 'tier'\ncaster = { skill_die = 12, attribute_die = 10 }\nritual.tier = 2",
    );
    for_all(5, |number, _, _| {
        if number % 8 != 0 {
            return false;
        }
        let answer =
            study().convert(&book(number), &[character.draft().clone()], &[], &[]).unwrap();
        let (rows, sentence) = (table(&answer), answer.sentence());
        let rituals = rows.chunk_by(|a, b| a["ritual"] == b["ritual"]);
        let kept = rituals
            .filter(|rows| rows.iter().all(|row| scaled_gap(row, "before") <= 1.0 + 1e-9))
            .count();
        assert!(sentence.contains(&format!(", {kept} of 3 rituals ")), "{sentence}");
        assert_the_worst_is_named(&sentence, &rows, "before");
        true
    });
}

#[test]
fn patch_notes_count_what_moved_and_lead_with_the_largest_move() {
    for_all(15, |number, _, key| {
        let answer = study()
            .diff_of_changes(&book(number), &[&format!("{key}=1")], &["success", "minutes"])
            .unwrap();
        let (rows, sentence) = (table(&answer), answer.sentence());
        let rituals = rows.chunk_by(|a, b| a["ritual"] == b["ritual"]);
        let sizes = Vec::from_iter(rituals.map(|rows| {
            rows.iter().map(|row| scaled_gap(row, "before") as f32).fold(0.0, f32::max)
        }));
        assert!(sizes.windows(2).all(|pair| pair[0] >= pair[1] * 0.9999), "{sizes:?}");
        match rows.first() {
            Some(first) => assert!(
                sentence.contains(&format!(", {} moved.", sizes.len()))
                    && sentence.contains(&first["ritual"]),
                "{sentence}"
            ),
            None => assert!(sentence.starts_with("No figure"), "{sentence}"),
        }
        !rows.is_empty()
    });
}

#[test]
fn a_books_largest_lever_is_the_largest_and_moves_what_it_says() {
    for_all(4, |number, _, _| {
        if number % 8 != 0 {
            return false;
        }
        let answer = study().levers_of_book(&book(number), "success").unwrap();
        let (rows, sentence) = (table(&answer), answer.sentence());
        let Some(first) = rows.first() else { return false };
        assert!(are_level(figure(first, "mean_move"), extreme(rows.iter(), "mean_move", f64::max)));
        let (named, effect) = sentence.split_once(": ").unwrap();
        assert!(named.starts_with(&format!("The largest lever is {}", first["key"])), "{sentence}");
        let moved = format!("one step moves success in {} of 3 rituals", first["rituals_moved"]);
        assert!(effect.starts_with(&moved), "{sentence}");
        true
    });
}

#[test]
fn a_choice_that_is_never_taken_is_in_no_winner_and_the_exploits_are_counted() {
    for_all(3, |number, _, _| {
        if number % 4 != 0 {
            return false;
        }
        let answer = study().best_of_book(&book(number), Goal::Maximize("success"), &[], &[]);
        let answer = answer.unwrap();
        let (rows, sentence) = (table(&answer), answer.sentence().to_lowercase());
        match rows.iter().filter(|row| !row["exploit"].is_empty()).count() {
            0 => assert!(!sentence.contains("exploit"), "{sentence}"),
            some => assert!(sentence.contains(&format!("exploit in {some} ritual")), "{sentence}"),
        }
        let Some((before, _)) = sentence.split_once(" never taken") else { return false };
        let named = before.split_once("rituals, ").unwrap().1.rsplit("; ").next().unwrap();
        let named = named.rsplit_once(' ').unwrap().0.replace(" and ", ", ");
        for row in &rows {
            let taken = row["choices"].to_lowercase();
            let is_named = |choice| named.split(", ").any(|it| it == choice);
            assert!(!taken.split(" + ").any(is_named), "{taken}: {sentence}");
        }
        true
    });
}
