//! An author's own title, size, labels and lines.

use crate::support::{Desk, assert_says, files_in};

struct Picture {
    size: [f64; 2],
    texts: Vec<String>,
}

fn picture(svg: &str) -> Picture {
    let svg = roxmltree::Document::parse(svg).unwrap();
    let texts = svg
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| Some(node.text()?.trim().into()));
    Picture {
        size: ["width", "height"]
            .map(|side| svg.root_element().attribute(side).unwrap().parse().unwrap()),
        texts: texts.collect(),
    }
}

fn charts(desk: &Desk, command: &str) -> Vec<Picture> {
    desk.prints(&format!("{command} --exact --out out"));
    let files = files_in(&desk.path("out")).into_iter().filter(|(name, _)| name.ends_with(".svg"));
    let charts = Vec::from_iter(files.map(|(_, svg)| picture(&String::from_utf8(svg).unwrap())));
    assert!(!charts.is_empty(), "{command}");
    charts
}

#[track_caller]
fn assert_shows(chart: &Picture, texts: &[&str]) {
    texts.iter().for_each(|text| {
        assert!(chart.texts.iter().any(|shown| shown == text), "no {text:?} in {:?}", chart.texts)
    });
}

const EVERY_KIND: [&str; 7] = [
    "run knock.toml",
    "run spells.csv --with adept.toml",
    "sweep knock.toml --vary caster.level=1..30 --vary caster.trained=true,false",
    "sweep knock.toml --vary caster.level=1..30 --vary ritual.dc=1..60 --vary plan.tries=1..3",
    "tune knock.toml --vary ritual.dc=5..40 --target success=0.7",
    "compare knock.toml sending.toml",
    "levers true20-moderate.toml",
];

fn desk() -> Desk {
    Desk::with_examples().copying("docs/examples/list", "")
}

#[test]
fn every_chart_takes_the_size_asked_for_and_by_default_fits_a_screen() {
    let desk = desk();
    desk.write(
        "long.csv",
        (1..=150).fold("name,complexity,dc".into(), |list: String, dc| {
            format!("{list}\nRitual {dc},simple,{dc}")
        }),
    );
    for command in EVERY_KIND
        .into_iter()
        .chain(["run long.csv --with adept.toml", "compare long.csv --with adept.toml"])
    {
        assert!(charts(&desk, command).iter().all(|chart| chart.size[1] <= 720.0), "{command}");
        for chart in charts(&desk, &format!("{command} --width 800 --height 450")) {
            assert_eq!(chart.size, [800.0, 450.0], "{command}");
        }
    }
    assert_says(&desk.exits(2, "run knock.toml --width 10"), &["320 to 2000"]);
}

#[test]
fn a_key_of_few_values_is_drawn_as_lines_with_the_authors_words() {
    let desk = desk();
    let flags = "--title '<b>Train</b> & win' --label caster.level=Rung --label caster.trained:yes=Trained --label 'caster.trained:false=Un=trained' --width 600";
    let typed = charts(&desk, &format!("{} {flags}", EVERY_KIND[2])).remove(0);
    assert_shows(&typed, &["<b>Train</b> & win", "Rung", "Trained", "Un=trained"]);
    desk.write("saved.toml", "extends = 'knock.toml'\nname = 'knock'\n[sweep]\nlabels = { caster.level = 'Rung', 'caster.trained:true' = 'Trained', 'caster.trained:false' = 'Un=trained' }\n\
        caster.level = '1..30'\ncaster.trained = [true, false]\ntitle = '<b>Train</b> & win'\nwidth = 600");
    let saved = charts(&desk, "sweep saved.toml").remove(0);
    assert_eq!((saved.size, saved.texts), (typed.size, typed.texts));
    assert_shows(&charts(&desk, "sweep saved.toml --heatmap")[0], &["Success, in percent"]);
    assert_says(&desk.exits(2, "sweep saved.toml --label ritual.dc=DC"), &["not varied here"]);
    assert_eq!(
        desk.csv("sweep saved.toml --exact"),
        desk.csv(&format!("{} --exact", EVERY_KIND[2]))
    );
}

#[test]
fn a_tuned_table_has_a_line_for_each_further_value_beside_the_official_one() {
    let command = "tune knock.toml --vary ritual.dc=5..45 --target success=0.7 --for plan.tries=1,2 --for caster.level=5..30:5";
    let by_level = command.replace("--for plan.tries=1,2", "") + " --for plan.tries=1,2";
    assert_shows(&charts(&desk(), &by_level)[0], &["As written", "1 try", "2 tries", "Level"]);
}

#[test]
fn files_are_compared_in_pairs_under_the_names_of_their_steps() {
    let desk = desk();
    let command = "compare --pairs true20-simple.toml knock.toml true20-complex.toml magic-circle.toml --step Open --step Protect";
    assert_shows(
        &charts(&desk, &format!("{command} --chart success"))[0],
        &["Open", "Protect", "True20", "Skill ritual"],
    );
    let alone = desk.csv("compare true20-complex.toml magic-circle.toml");
    let paired = desk.csv(command);
    let second = paired.iter().filter(|row| row["step_name"] == "Protect");
    assert!(second.map(|row| &row["difference"]).eq(alone.iter().map(|row| &row["difference"])));
    assert_says(
        &desk.exits(2, "compare --pairs knock.toml sending.toml tongues.toml"),
        &["do not make pairs"],
    );
    assert_says(&desk.exits(2, &format!("{command} --step Third")), &["3 names", "2 steps"]);
}

#[test]
fn html_is_a_fragment_whose_names_stay_text() {
    let desk = desk();
    desk.write("it.csv", "name,kind\n<i>Peek</i>,identify");
    let html = format!(
        "<div>{}</div>",
        desk.prints("run it.csv --with adept.toml --exact --format html --no-report")
    );
    let html = roxmltree::Document::parse(&html).unwrap();
    let cells = Vec::from_iter(
        html.descendants().filter(|node| node.has_tag_name("td")).filter_map(|node| node.text()),
    );
    assert_eq!(cells[..3], ["<i>Peek</i>", "15", "85.0%"]);
}
