//! Lists as people really keep them: with their own columns, headings between the rows, and in workbooks.

use crate::support::{Desk, assert_says, figure, rows};
use std::io::Write;

fn chances(desk: &Desk, arguments: &str) -> Vec<(String, f64)> {
    let all = desk.csv(&format!("run {arguments} --with level.toml --exact"));
    let successes = all.iter().filter(|row| row["metric"] == "success");
    successes.map(|row| (row["scenario"].clone(), figure(row, "exact"))).collect()
}

fn named<const N: usize>(chances: [(&str, f64); N]) -> Vec<(String, f64)> {
    chances.map(|(name, chance)| (name.into(), chance)).into()
}

const BOTH: [(&str, f64); 2] = [("Ember", 0.8), ("Long Sleep", 0.3)];

#[test]
fn a_column_that_is_no_key_is_kept_shown_and_saved() {
    let desk = Desk::with_cases();
    assert_eq!(chances(&desk, "own-columns.csv"), named(BOTH));
    let ran = desk.augury(
        "run own-columns.csv --with level.toml --exact --columns name,School,success --sort=-range",
    );
    assert_says(&ran.out, &["Ember Fire 80.0% Long Sleep Mind 30.0%"]);
    assert_says(
        &ran.err,
        &[
            "`level` as `ritual.level`",
            "your own, with no effect on the odds: `school`, `range` and `ritual`",
        ],
    );
    assert_eq!(ran.err.matches("read as keys").count(), 1);
    desk.prints("tune own-columns.csv --with level.toml --vary ritual.level=0..10 --target success=50% --save tuned.csv");
    assert_eq!(
        desk.read("tuned.csv"),
        "name;level;school;range;ritual\nEmber;4;Fire;near;FALSE\nLong Sleep;4;Mind;far;TRUE\n"
    );
}

#[test]
fn a_heading_can_be_mapped_to_a_key_or_kept() {
    let desk = Desk::with_cases();
    desk.write("it.csv", ",Spell,Spell level,Bonus\n0,Ember,1,fire\n1,Long Sleep,6,none");
    let flags = "--column Spell=name --column 'spell level=ritual.level' --column Bonus=none";
    assert_eq!(chances(&desk, &format!("it.csv {flags}")), named(BOTH));
    desk.prints(&format!("tune it.csv --with level.toml {flags} --vary ritual.level=0..10 --target success=50% --save tuned.csv"));
    assert_eq!(
        desk.read("tuned.csv"),
        ",Spell,Spell level,Bonus\n0,Ember,4,fire\n1,Long Sleep,4,none\n"
    );
    assert_says(&desk.read("reports/tune/README.md"), &["--column Spell=name"]);
    for (flag, says) in [
        ("--column Spel=name", "did you mean `Spell`"),
        ("--column Spell=ritual.levle", "did you mean `ritual.level`"),
        ("--column Spell", "has no `=`"),
        ("--sheet Spells", "there is none here"),
        ("", "--column \"Bonus=none\""),
    ] {
        assert_says(&desk.exits(2, &format!("run it.csv --with level.toml {flag}")), &[says]);
    }
}

#[test]
fn a_near_miss_is_an_error_only_if_its_cells_fit_a_key_that_is_not_set() {
    let desk = Desk::with_cases();
    for heading in ["levle", "Levels", "leve", "ritual.lavel"] {
        desk.write("it.csv", format!("name,{heading}\nEmber,1\nLong Sleep,6"));
        assert_says(
            &desk.exits(2, "run it.csv --with level.toml"),
            &["did you mean `ritual.level`"],
        );
    }
    for list in [
        "name,level,lever\nEmber,1,3\nLong Sleep,6,2",
        "name,level,bones\nEmber,1,rat\nLong Sleep,6,owl",
    ] {
        desk.write("it.csv", list);
        assert_eq!(chances(&desk, "it.csv"), named(BOTH));
    }
}

#[test]
fn a_row_with_only_a_name_is_a_heading_or_plays_its_base_and_the_answer_says_which() {
    let desk = Desk::with_cases();
    assert_eq!(chances(&desk, "section-rows.csv").len(), 5);
    let said = desk.prints("run section-rows.csv --with level.toml --exact");
    assert_says(
        &said,
        &[
            "sets no key, in section-rows.csv: First circle (row 2), Sixth circle (row 4) and Deep Ward (row 6).",
        ],
    );
    desk.write(
        "it.csv",
        "name,level,school\nFirst circle,,\nEmber,1,Fire\nSixth circle\nLong Sleep,6,\nWard,,Earth",
    );
    assert_eq!(chances(&desk, "it.csv"), named([BOTH[0], BOTH[1], ("Ward", 0.8)]));
    let said = desk.prints("run it.csv --with level.toml --exact");
    assert_says(
        &said,
        &["headings, in it.csv: First circle (row 2) and Sixth circle (row 4).", "Ward (row 6)"],
    );
    desk.write("it.csv", "name,level,notes\nEmber,,\nLong Sleep,6,Too hard?");
    assert_eq!(chances(&desk, "it.csv"), named(BOTH));

    let desk = Desk::with_a_book();
    desk.write("it.csv", "name,kind\nDivinations\nPeek,identify");
    assert_says(
        &desk.prints("run it.csv --with adept.toml --exact"),
        &["Of 1 ritual,", "Divinations (row 2)"],
    );
}

#[test]
fn rows_that_share_a_name_are_told_apart() {
    let desk = Desk::with_cases();
    desk.write("it.csv", "name,level\nEmber,1\nEmber,6\nEmber (2),4");
    assert_eq!(
        chances(&desk, "it.csv"),
        named([("Ember", 0.8), ("Ember (3)", 0.3), ("Ember (2)", 0.5)])
    );
}

#[test]
fn one_cause_gives_one_error_with_its_rows() {
    let desk = Desk::with_cases().copying("docs/examples/list", "");
    desk.write("it.csv", format!("name,kind\n{}", "A,custom\n".repeat(900)));
    desk.write("latin.csv", b"name,level\nA,1\nF\xe9e,2");
    for (arguments, says) in [
        ("level-words.csv --with level.toml", "rows 2 and 3"),
        ("it.csv --with adept.toml --with novice.toml", "21 and 880 more"),
        ("latin.csv --with level.toml", "line 3"),
    ] {
        let said = desk.exits(2, &format!("run {arguments}"));
        assert_says(&said, &[says]);
        assert_eq!(said.matches("error:").count(), 1, "{said}");
    }
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:body><office:spreadsheet><table:table table:name=\"Spells\">{rows}</table:table></office:spreadsheet></office:body></office:document-content>"
    );
    zipped(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ])
}

#[test]
fn a_workbook_gives_the_table_of_its_csv() {
    let desk = Desk::with_a_book();
    desk.write(
        "it.csv",
        "Name,Kind,Minutes,Take 10,Page\nWard,magic-circle,3.125,,7\nPeek,identify,,TRUE,8\n",
    );
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().set_name("Read me").unwrap().write(0, 0, "My spells").unwrap();
    let sheet = book.add_worksheet().set_name("Spells").unwrap();
    sheet.write_row(2, 1, ["Name", "Kind", "Minutes", "Take 10", "Page"]).unwrap();
    sheet.write_row_matrix(3, 1, [["Ward", "magic-circle"], ["Peek", "identify"]]).unwrap();
    sheet
        .write(3, 3, 3.125)
        .unwrap()
        .write(4, 4, true)
        .unwrap()
        .write_column(3, 5, [7, 8])
        .unwrap();
    let old = book.add_worksheet().set_name("Old").unwrap();
    old.write_row_matrix(0, 0, [["Name", "Kind"], ["A", ""], ["B", ""]]).unwrap();
    old.merge_range(1, 1, 2, 1, "symbol", &Default::default()).unwrap();
    desk.write("it.xlsx", book.save_to_buffer().unwrap());
    let cell = |text: &str| {
        match text {
        "" => "<table:table-cell/>".into(),
        "TRUE" => "<table:table-cell office:value-type=\"boolean\" office:boolean-value=\"true\"><text:p>VERDADEIRO</text:p></table:table-cell>".into(),
        _ if text.parse::<f64>().is_ok() => format!("<table:table-cell office:value-type=\"float\" office:value=\"{text}\"/>"),
        _ => format!("<table:table-cell office:value-type=\"string\"><text:p>{text}</text:p></table:table-cell>"),
    }
    };
    let row = |line: &str| {
        format!(
            "<table:table-row>{}</table:table-row>",
            String::from_iter(line.split(',').map(cell))
        )
    };
    let rest = "<table:table-row table:number-rows-repeated=\"1048000\"><table:table-cell table:number-columns-repeated=\"1024\"/></table:table-row>";
    desk.write("it.ods", ods(&(String::from_iter(desk.read("it.csv").lines().map(row)) + rest)));

    let table = |file: &str| {
        desk.prints(&format!(
            "run {file} --with adept.toml --exact --columns name,Page,success,minutes --no-report"
        ))
    };
    assert_says(&table("it.csv"), &["Peek 8 100%"]);
    for file in ["it.xlsx", "it.xlsx --sheet spells", "it.xlsx --sheet 2", "it.ods"] {
        assert_eq!(table(file), table("it.csv"), "{file}");
    }
    assert_says(
        &desk.prints("run it.xlsx --sheet Old --with adept.toml --exact --columns name,success"),
        &["A 35.0% B 35.0%"],
    );
    assert_says(
        &desk.exits(2, "run it.xlsx --sheet Spels --with adept.toml"),
        &["did you mean `Spells`"],
    );
    desk.prints("tune it.xlsx --with adept.toml --vary ritual.dc=5..40 --target success=50% --save tuned.csv");
    assert_says(&desk.read("tuned.csv"), &["Page,ritual.dc", "Ward,magic-circle,3.125,,7,22"]);
}

#[test]
fn a_workbook_that_is_damaged_or_unpacks_too_far_is_refused() {
    let desk = Desk::with_cases();
    let mut vast = zipped(&[("xl/workbook.xml", b"<workbook/>")]);
    let entry = vast.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    vast[entry + 24..entry + 28].copy_from_slice(&(1u32 << 30).to_le_bytes());
    desk.write("vast.xlsx", vast);
    desk.write("repeated.ods", ods("<table:table-row table:number-rows-repeated=\"99999\"><table:table-cell table:number-columns-repeated=\"999\" office:value-type=\"float\" office:value=\"1\"/></table:table-row>"));
    desk.write("text.xlsx", "name,level");
    desk.write("old.xls", "");
    for (file, says) in [
        ("vast.xlsx", "more than 100 MB"),
        ("repeated.ods", "4,000,000 cells"),
        ("text.xlsx", "is no workbook"),
        ("old.xls", "save it as .xlsx"),
    ] {
        assert_says(&desk.exits(2, &format!("run {file} --with level.toml")), &[says]);
    }
}

#[test]
fn a_list_may_have_20_mb() {
    let desk = Desk::with_cases();
    let list = |bytes: usize| {
        format!("name,level,description\nEmber,1,{}\nLong Sleep,6", "a".repeat(bytes))
    };
    desk.write("it.csv", list(4 << 20));
    assert_eq!(chances(&desk, "it.csv"), named(BOTH));
    desk.write("it.csv", list(20 << 20));
    assert_says(&desk.exits(2, "run it.csv --with level.toml"), &["larger than 20 MB"]);
}

#[test]
fn lists_of_two_systems_each_go_to_their_own_casters() {
    let desk = Desk::with_a_book();
    desk.write("mage.toml", "system = 'tier'\ncaster = { skill_die = 10, attribute_die = 10 }");
    desk.write("a.csv", "name,kind\nPeek,identify\nWard,magic-circle");
    desk.write("b.csv", "name,tier\nPeek,1\nWard,3");
    let said = desk.prints("compare a.csv b.csv --with adept.toml --with mage.toml");
    assert_says(
        &said,
        &["Ritual Scenario Success Difference", "Ward a 60.0%", "Ward b 21.0% −39 points"],
    );
    assert!(!said.contains("step"), "{said}");
    for command in ["run", "compare"] {
        let said = desk.prints(&format!(
            "{command} a.csv --with adept.toml --with novice.toml --label novice=Pupil"
        ));
        assert!(said.contains("Pupil") && !said.contains("Novice"), "{said}");
    }
}

#[test]
fn a_slip_among_the_hard_rituals_is_marked_and_a_low_chart_keeps_it() {
    let desk = Desk::with_a_book();
    let said = desk.prints("run spells.csv --with novice.toml --with adept.toml --with master.toml --exact --height 400");
    let cheap = said.split("Too cheap").nth(1).unwrap().split("\n-").next().unwrap();
    assert_says(cheap, &["Raise the tower"]);
    assert_says(
        &desk.read("reports/charts/success.svg"),
        &["Of 30 rows", "Raise the tower", "Wish"],
    );
}

#[test]
fn only_a_file_with_accents_has_a_byte_order_mark() {
    let desk = Desk::with_cases();
    for name in ["Fée", "Fee"] {
        desk.write("it.csv", format!("name,level\n{name},1\nB,2"));
        assert!(
            desk.prints("run it.csv --with level.toml --exact --format csv")
                .starts_with("scenario")
        );
        for file in ["summary", "table", "charts/success"] {
            let text = desk.read(&format!("reports/{file}.csv"));
            assert_eq!(text.starts_with('\u{feff}'), name == "Fée");
            assert_eq!(rows(&text)[0]["scenario"], name);
        }
    }
}
