//! `best` and `levers` over a book, and what a book can be made of.

use crate::support::{Desk, assert_close, assert_says, figure, find, rows};

fn short_book() -> Desk {
    let desk = Desk::with_a_book();
    desk.write("list.csv", "name,kind\nLoot,identify\nWard,magic-circle\nGlyph,symbol");
    for (name, kind) in [("Loot", "identify"), ("Ward", "magic-circle"), ("Glyph", "symbol")] {
        desk.write(
            format!("folder/{name}.toml"),
            format!("extends = '../adept.toml'\nritual.kind = '{kind}'"),
        );
    }
    desk
}

#[test]
fn a_folder_is_played_for_casters_as_a_list_is() {
    let desk = short_book();
    let sorted = |book: &str| {
        let mut rows =
            desk.csv(&format!("run {book} --with novice.toml --with master.toml --exact"));
        rows.sort();
        rows
    };
    assert_eq!(sorted("folder"), sorted("list.csv"));
    assert_says(&desk.exits(2, "run folder --with tier-adept.toml"), &["no --with file has"]);
}

#[test]
fn each_winner_is_that_of_its_own_search_and_the_tallies_count_them() {
    let desk = short_book();
    let goal = "--minimize silver_until_success";
    let text = desk.prints(&format!("best folder {goal} --for caster.rank=4,12"));
    let winners = rows(&desk.read("reports/best/best.csv"));
    assert_eq!(winners.len(), 6);
    for row in &winners {
        let (name, rank) = row["ritual"].split_once(", rank ").unwrap();
        assert_eq!(
            desk.csv(&format!("best folder/{name}.toml {goal} --set caster.rank={rank}"))[0]["choices"],
            row["choices"]
        );
    }
    for choice in rows(&desk.read("reports/best/choices.csv")) {
        let wins = winners
            .iter()
            .filter(|row| row["choices"].split(" + ").any(|it| it == choice["choice"]))
            .count();
        assert_eq!(figure(&choice, "wins"), wins as f64);
        let sentence = crate::support::unwrapped(text.split("\n\n").next().unwrap());
        assert_eq!(
            sentence.contains(&choice["choice"]),
            wins == 0 || choice["wins"] == choice["offered"],
            "{sentence}"
        );
    }
}

#[test]
fn downgrading_and_prolonging_is_an_exploit_of_tier() {
    let desk = Desk::new();
    desk.write("it.toml", "system = 'tier'\ncaster = { skill_die = 12, attribute_die = 10, bonus = 4 }\nritual.tier = 4");
    let plain = figure(
        find(&desk.csv("run it.toml --exact"), &[("metric", "silver_per_success")]),
        "exact",
    );
    let exploit = &desk.json("best it.toml --maximize success")["exploit"];
    assert_eq!(exploit["choices"], "4 downgrades + prolonged preparation + prolonged casting");
    assert!((exploit["price"].as_f64().unwrap() / plain - 2928.0 / 7683.0).abs() < 1e-4);
    assert_says(
        &desk.prints("best it.toml --maximize success --for ritual.tier=4 --no-report"),
        &["There is an exploit in 1 ritual", "at the same odds", "longer."],
    );

    let builds = desk.csv("best it.toml --maximize success --set plan.learn=research");
    assert_close(
        figure(find(&builds, &[("choices", "Plain casting")]), "silver_per_success"),
        plain,
    );
    assert!(builds.iter().filter(|it| it["settings"].contains("plan.learn=known")).count() == 1);
}

#[test]
fn a_books_levers_are_the_means_of_its_rituals_own() {
    let desk = short_book();
    let (book, own) = (
        desk.csv("levers folder"),
        ["Loot", "Ward", "Glyph"].map(|name| desk.csv(&format!("levers folder/{name}.toml"))),
    );
    assert!(
        book.len() > 5 && book.iter().rev().map(|row| figure(row, "mean_move") as f32).is_sorted()
    );
    for row in &book {
        let moves = own.each_ref().map(|levers| {
            let of_the_key = levers.iter().filter(|it| it["key"] == row["key"]);
            of_the_key.filter_map(|it| it["change"].parse().ok()).map(f64::abs).fold(0.0, f64::max)
        });
        assert_close(figure(row, "mean_move"), moves.iter().sum::<f64>() / 3.0);
        assert_eq!(
            figure(row, "rituals_moved"),
            moves.iter().filter(|&&it| it > 0.0).count() as f64
        );
    }
    assert_says(
        &desk.prints("levers folder --no-report"),
        &[&format!("The largest lever is {}", book[0]["key"])],
    );
}

#[test]
fn each_answer_about_a_book_has_a_chart_and_a_place_in_a_post() {
    let desk = short_book();
    let questions = [
        "tune list.csv --with adept.toml --vary ritual.dc=5..30 --target success=70%",
        "convert list.csv --with adept.toml --as tier-adept.toml",
        "diff list.csv --with adept.toml --change rules.dc.moderate=18",
        "best list.csv --with adept.toml --maximize success",
        "levers list.csv --with adept.toml",
        "run list.csv --with adept.toml --columns name,fact.dc,silver --sort=-silver --exact",
    ];
    desk.write(
        "post.md",
        String::from_iter(
            questions.map(|it| format!("```augury\n{it} --show sentence,chart,table\n```\n\n")),
        ),
    );
    desk.prints("publish post.md --out site");
    assert_eq!(desk.read("site/README.md").matches("![").count(), questions.len());
    for question in questions {
        desk.prints(&format!("{question} --out it"));
        let page = desk.read("it/README.md");
        let again = page.lines().find_map(|line| line.trim().strip_prefix("augury ")).unwrap();
        assert_eq!(desk.prints(again), desk.prints(&format!("{question} --no-report")), "{again}");
    }
    desk.write("post.md", format!("```augury\n{} --save it.csv\n```", questions[0]));
    assert_says(&desk.exits(2, "publish post.md --out site"), &["writes no file"]);
}

#[test]
fn a_ritual_file_with_no_system_is_of_its_casters() {
    let desk = short_book();
    desk.write("bare/Loot.toml", "[ritual]\nkind = 'identify'");
    let success = |book: &str| {
        let rows = desk.csv(&format!("run {book} --with novice.toml --exact"));
        figure(find(&rows, &[("metric", "success")]), "exact")
    };
    assert_close(success("bare"), success("folder/Loot.toml"));
    assert_close(success("bare/Loot.toml"), success("folder/Loot.toml"));
}

#[test]
fn a_ritual_that_one_caster_can_never_cast_is_not_sorted_as_cheap() {
    let desk = short_book();
    desk.write("two.csv", "name,kind,dc\nBeyond,identify,30\nGlyph,symbol,12");
    let casters = "--with novice.toml --with master.toml";
    let rows = desk.csv(&format!("run two.csv {casters} --sort minutes_until_success --exact"));
    assert_says(&rows[0]["scenario"], &["Glyph"]);
}
