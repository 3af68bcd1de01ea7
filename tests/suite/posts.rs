//! `augury publish`.

use crate::support::{Desk, assert_says, files_in, root};

/// With `AUGURY_ACCEPT=1`, it publishes them where they stand.
#[test]
fn the_studies_are_current() {
    let desk = Desk::new().copying("docs", "docs").copying("scenarios", "scenarios");
    let studies = root().join("docs/studies");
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
            desk.path("docs/studies").join(&study)
        };
        desk.prints(&format!("publish '{0}/post.md' --out '{0}'", out.display()));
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
        &[
            "It works **60.0%** of",
            "| 0 | 45.0% |",
            "](charts/1-sweep.svg)",
            "-caster-ability.html)",
        ],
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
fn names_stay_text_and_the_page_needs_no_other_file() {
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

#[test]
fn each_picture_and_linked_file_is_rewritten_where_it_stands() {
    let desk = Desk::new();
    for name in ["pictures/1.svg", "pictures/2.svg", "café.svg", "a (1).svg"] {
        desk.write(format!("blog/{name}"), format!("<svg>{name}</svg>"));
    }
    desk.write("blog/My list.csv", "name");
    desk.write("private.txt", "A secret.");
    desk.write("blog/post.md", "![b](pictures/2.svg) ![a](pictures/1.svg) ![c](caf%C3%A9.svg?raw=true) ![y]( <a (1).svg> \"Y\" )\n\
        [![r][ref]](My%20list.csv) <img width=\"9\" src=\"pictures/2.svg\"> `](pictures/2.svg)` [up](../private.txt#top) [none](gone.html)\n\n[ref]: pictures/1.svg\n");
    desk.prints("publish blog/post.md --out out/site");
    assert_eq!(
        desk.read("out/site/README.md"),
        "![b](pictures/1.svg) ![a](pictures/2.svg) ![c](pictures/3.svg) ![y]( <pictures/4.svg> \"Y\" )\n\
        [![r][ref]](files/1-my-list.csv) <img width=\"9\" src=\"pictures/1.svg\"> `](pictures/2.svg)` [up](../../private.txt#top) [none](gone.html)\n\n[ref]: pictures/2.svg\n"
    );
    assert_eq!(desk.read("out/site/pictures/1.svg"), "<svg>pictures/2.svg</svg>");
    assert_eq!(files_in(&desk.path("out/site/files")).len(), 1);
    let page = desk.read("out/site/index.html");
    assert_eq!(page.matches("src=\"data:image/svg+xml;base64,").count(), 6);
    assert_says(&page, &["href=\"files/1-my-list.csv\"", "href=\"../../private.txt#top\""]);
}

#[test]
fn the_page_reads_markdown_as_github_does() {
    let post = "---\ntitle: \"Odds: a study\"\n---\n## Who wins?\n## Who wins?\n\n- [x] Done<br>twice\n\nSee https://example.com/a_b. or www.example.com, not purse.toml.\n\n\
                <details><summary>More</summary>\n\n```augury\nrun purse.toml --exact --show sentence\n```\n\n</details>\n\n| A |\n|--:|\n| 1 |\n";
    let [_, page] = pages_of(&Desk::with_cases(), post);
    assert_says(
        &page,
        &[
            "<title>Odds: a study</title>",
            "<h1>Odds: a study</h1>",
            "<h2 id=\"who-wins\">",
            "<h2 id=\"who-wins-1\">",
            "checked=\"\" type=\"checkbox\"> Done<br>twice",
            "<a href=\"https://example.com/a_b\">",
            "<a href=\"http://www.example.com\">",
            "not purse.toml.",
            "<summary>More</summary> <p class=\"lead\">",
            "text-align:right",
        ],
    );
}

#[test]
fn an_authors_script_never_reaches_the_page() {
    let block = "\n\n```augury\nrun purse.toml --exact --show sentence\n```\n\n";
    for html in [
        "<script>evil()</script>",
        "<script>evil()",
        "<img src=x onerror=evil()>",
        "<p onclick='evil()'>a</p>",
        "<a href=\"java\tscript:evil()\">a</a>",
        "[a](data:text/html,evil)",
        "<svg onload=evil()>",
        "<iframe src=evil></iframe>",
        "<style>evil{}</style>",
        "<div style='background:url(evil)' class=evil>",
        "<form action=evil><button>",
        "<div title=\"",
    ] {
        let [_, page] = pages_of(&Desk::with_cases(), &format!("{html}{block}<i x=\">\n"));
        assert!(!page.contains("evil"), "{html}");
        // An unclosed script takes in the rest of the post, as it does on GitHub.
        assert_eq!(page.contains("<p class=\"lead\">"), html != "<script>evil()", "{html}");
    }
}

#[test]
fn a_blocks_question_is_read_as_it_was_typed() {
    let desk = Desk::with_cases();
    desk.write("sub/c.toml", "extends = '../circle.toml'");
    let post = "```augury\n# The level matters.\nsweep sub\\c.toml --vary caster.level=5..7 \\\n  --title \"Ritual #1 works {{ purse.toml success }}\" --exact --show chart # Only this.\n```";
    assert_says(&pages_of(&desk, post)[0], &["![Ritual \\#1 works 26.3%."]);
    desk.write("post.md", "```augury\nrun purse.toml --title Ritual #1 --set plan.tries=9\n```");
    assert_says(&desk.exits(2, "publish post.md"), &["#1"]);
}

#[test]
fn an_answer_has_in_a_post_all_that_it_has_by_itself() {
    let desk = desk("");
    for asks in [
        "best true20-complex.toml --minimize silver_per_success",
        "run knock.toml true20-moderate.toml --exact",
        "roll 2d6 3d4",
        "diff spells.csv --with adept.toml --change rules.dc.moderate=18",
        "convert spells.csv --with adept.toml --as tier-adept.toml --vary ritual.tier=1..3",
    ] {
        desk.write("blog/post.md", format!("```augury\n{asks}\n```"));
        let [readme, _] = published(&desk);
        let alone = desk.augury(&format!(
            "{} --format markdown --no-report",
            asks.replace(" true20-", " blog/true20-")
                .replace(" knock", " blog/knock")
                .replace(" spells", " blog/spells")
                .replace(" adept", " blog/adept")
                .replace(" tier-", " blog/tier-")
        ));
        assert!(alone.out.lines().count() > 5, "{}", alone.err);
        for line in alone
            .out
            .lines()
            .filter(|line| line.starts_with(['#', '-', '*']) || line.contains("--set"))
        {
            assert!(
                readme.contains(line.trim_matches(['#', '*', ' '])),
                "no {line:?} in\n{readme}"
            );
        }
    }
    desk.write(
        "blog/post.md",
        "```augury\nrun spells.csv --with adept.toml --with novice.toml --exact\n```",
    );
    assert_says(&published(&desk)[0], &["| Ritual | DC | Price | Time |"]);
}

#[test]
fn an_assumption_is_tied_to_the_figures_that_it_holds_for() {
    let usual = "{{ true20-moderate.toml silver }}";
    let [readme, _] = published(&desk(&format!(
        "{usual} {usual} {{{{ true20-moderate.toml silver --set rules.silver_at_cost_10=600 }}}}"
    )));
    assert_says(&readme, &["- Except for the 600 sp of", "- Only for the 600 sp of"]);
}
