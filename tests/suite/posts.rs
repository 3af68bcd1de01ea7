//! `augury publish`.

use crate::support::{Desk, assert_says, files_in, root};

/// With `AUGURY_ACCEPT=1`, it publishes them where they stand.
#[test]
fn the_studies_are_current() {
    let (desk, studies) = (Desk::new(), root().join("docs/studies"));
    let posts = Vec::from_iter(
        files_in(&studies)
            .into_keys()
            .filter_map(|file| Some(file.strip_suffix("/post.md")?.to_string())),
    );
    assert_eq!(posts.len(), 10);
    for study in posts {
        let kept = studies.join(&study);
        let out = if std::env::var_os("AUGURY_ACCEPT").is_some() {
            kept.clone()
        } else {
            desk.path(&study)
        };
        desk.prints(&format!("publish '{0}/post.md' --out '{1}'", kept.display(), out.display()));
        for (file, bytes) in files_in(&out).into_iter().filter(|(file, _)| file != "index.html") {
            assert!(
                std::fs::read(kept.join(&file)).is_ok_and(|old| old == bytes),
                "{study}/{file} is out of date; AUGURY_ACCEPT=1 cargo test studies"
            );
        }
    }
}

fn desk(post: &str) -> Desk {
    let desk =
        Desk::new().copying("tests/reference/worked", "blog").copying("docs/examples/list", "blog");
    desk.write("blog/post.md", post);
    desk
}

fn published(desk: &Desk) -> [String; 2] {
    desk.prints("publish blog/post.md --out site");
    ["site/README.md", "site/index.html"].map(|file| desk.read(file))
}

#[test]
fn one_command_brings_every_figure_up_to_date() {
    let desk = desk(
        "# Odds\n\nIt works **{{ true20-moderate.toml success }}** of the time.\n\n```augury\nsweep true20-moderate.toml\n  --vary caster.ability=0..3 --exact --show table,chart,explorer\n```\n",
    );
    let [readme, page] = published(&desk);
    assert_says(
        &readme,
        &["It works **60.0%** of", "| 0 | 45.0% |", "](charts/1-sweep.svg)", "](explorers/1.html)"],
    );
    assert_says(
        &page,
        &["<title>Odds</title>", "<strong>60.0%</strong>", "<svg", "class=\"explorer\""],
    );
    desk.edit("blog/true20-moderate.toml", "[ritual]", "[rules]\ndc.moderate = 19\n[ritual]");
    let [readme, _] = published(&desk);
    assert_says(&readme, &["It works **65.0%** of", "| 0 | 50.0% |", "moderate = 19"]);
}

#[test]
fn the_assumptions_stand_once_at_the_end() {
    let block = "```augury\nrun true20-moderate.toml --exact\n```\n\n";
    for text in published(&desk(&format!(
        "{block}{block}{{{{ spells.csv silver --with adept.toml --row 'ward the camp' }}}}. Last words."
    ))) {
        assert_eq!(text.matches("True20 prices are Wealth difficulties").count(), 1);
        assert_says(
            text.split_once("60 sp. Last words.").unwrap().1,
            &["Assumptions", "True20 prices are", "elf23"],
        );
    }
}

#[test]
fn code_and_escaped_braces_are_left_alone() {
    let post = "`{{ a b }}` \\{{ c d }}\n\n```text\n{{ e f }}\n```\n\n<!-- {{ g h }} -->\n";
    assert_eq!(published(&desk(post))[0], post);
}

#[test]
fn a_block_in_a_list_stays_in_it() {
    let [readme, page] = published(&desk(
        "- First:\n\n  ```augury\n  run knock.toml --exact --show table\n  ```\n- Second\n",
    ));
    assert!(readme.contains("\n  | Outcome |"), "{readme}");
    assert!(page.find("<table").unwrap() < page.find("</li>").unwrap());
}

#[test]
fn an_error_names_the_posts_line_and_nothing_is_written() {
    for (asks, says) in [
        ("{{ knock.toml sucess }}", "did you mean `success`"),
        ("{{ missing.toml success }}", "cannot read"),
        ("{{ knock.toml success --set plan.successes=2 }}", "cannot have 2 successes"),
        ("{{ knock.toml }}", "METRIC"),
        ("{{ knock.toml success", "never closed"),
        ("![A map](map.png)", "cannot use the picture"),
        ("```augury\ncheck knock.toml --accept\n```", "a block holds one question"),
        ("```augury\npublish post.md\n```", "a block holds one question"),
        ("```augury\nrun knock.toml --out elsewhere\n```", "writes no file"),
        ("```augury\nrun knock.toml --exact > stolen.txt\n```", "cannot read >"),
        ("```augury\nlevers knock.toml --show explorer\n```", "has an explorer"),
    ] {
        let desk = desk(&format!("# Title\n\n{asks}\n"));
        let before = files_in(&desk.path(""));
        assert_says(
            &desk.exits(2, "publish blog/post.md"),
            &[says, if asks.starts_with('`') { "post.md:4" } else { "post.md:3" }],
        );
        assert!(files_in(&desk.path("")) == before, "{asks}");
    }
}

#[test]
fn a_post_never_replaces_itself() {
    let desk = desk("");
    desk.write("blog/README.md", "{{ knock.toml success }}");
    desk.exits(2, "publish blog/README.md --out blog");
    assert_eq!(desk.read("blog/README.md"), "{{ knock.toml success }}");
}

#[test]
fn names_and_the_authors_html_stay_text_and_the_page_needs_no_other_file() {
    let desk = desk(
        "<script>alert(1)</script>\n\n[Go](javascript:alert(2)) ![Dot](dot.svg)\n\n```augury\nrun wicked.csv --with adept.toml --exact\n```",
    );
    desk.write("blog/wicked.csv", "name,kind\n<img src=x onerror=alert(3)> | *{{ a b }}*,identify");
    desk.write("blog/dot.svg", "<svg/>");
    let [readme, page] = published(&desk);
    assert!(
        !page.contains("<script>alert")
            && !page.contains("javascript:")
            && !page.contains("<img src=x")
            && !readme.contains("<img")
    );
    assert_says(&page, &["src=\"data:image/svg+xml;base64,PHN2Zy8+\""]);
    assert_says(&readme, &["![Dot](pictures/1.svg)", r"\| \*{{ a b }}\*"]);
}

fn pages_of(desk: &Desk, post: &str) -> [String; 2] {
    desk.write("post.md", post);
    desk.prints("publish post.md --out site");
    ["README.md", "index.html"].map(|file| desk.read(&format!("site/{file}")))
}

#[test]
fn a_figure_that_does_not_exist_is_no_number() {
    let post = "A {{ purse.toml fatigue }}, B {{ purse.toml backlash_per_success }}, \
                C {{ purse.toml silver_until_success --set ritual.dc=30 }}.";
    for page in pages_of(&Desk::with_cases(), post) {
        assert_says(&page, &["A no such rule, B no such rule, C never."]);
    }
}

#[test]
fn front_matter_is_only_at_the_very_start() {
    let body =
        "One.\n\n---\nTwo is {{ purse.toml success }}.\n\n---\n\nThree.\n\n---\nfour: 4\n...\n";
    for start in [
        "",
        "---\ntags: [hidden]\n---\n",
        "\n---\nShown\n\n---\n",
        "---\n# A title\nShown too.\n\n---\n",
    ] {
        let [readme, page] = pages_of(&Desk::with_cases(), &format!("{start}{body}"));
        for text in [&readme, &page] {
            assert_says(text, &["One.", "Two is 26.3%.", "Three.", "four: 4"]);
            assert_eq!(text.contains("Shown"), start.contains("Shown"));
        }
        assert!(readme.starts_with(start) && !page.contains("[hidden]"));
    }
}
