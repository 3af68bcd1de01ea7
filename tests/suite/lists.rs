//! A spreadsheet of rituals.

use crate::support::{Desk, assert_close, assert_says, figure, find, rows};

const ALL: &str = "spells.csv --with novice.toml --with adept.toml --with master.toml";
const CLEAN: &str = "name,ritual.kind,ritual.challenges,situation.distraction_chance,situation.distractions,caster.take_10\n\
                     Ward,magic-circle,fast+careful,0.25,1,\nPeek,identify,,,,true\n";

fn desk() -> Desk {
    Desk::new().copying("docs/examples/list", "")
}

fn summary(list: impl AsRef<[u8]>) -> String {
    let desk = desk();
    desk.write("it.csv", list);
    desk.prints("run it.csv --with adept.toml --exact --no-report --format csv")
}

#[test]
fn a_row_is_the_scenario_that_sets_its_cells() {
    let desk = desk();
    desk.write("ward.toml", "extends = 'adept.toml'\nname = 'Ward'\nritual = { kind = 'magic-circle', challenges = ['fast', 'careful'] }\nsituation = { distraction_chance = 0.25, distractions = 1 }");
    desk.write(
        "peek.toml",
        "extends = 'adept.toml'\nname = 'Peek'\nritual.kind = 'identify'\ncaster.take_10 = true",
    );
    assert_eq!(
        summary(CLEAN),
        desk.prints("run ward.toml peek.toml --exact --no-report --format csv")
    );
}

#[test]
fn a_list_as_spreadsheets_save_it_reads_like_a_clean_one() {
    let german = "\u{feff}Meine Rituale;;;\r\n;;;\r\nNAME;Kind;Challenges;Distraction chance;Distractions;Take 10;Notes;;\r\n\r\n\
                  Ward;Magic Circle;Fast, Careful;0,25;1;;\"two\r\nlines; and more\"\r\n;;;;\r\n Peek ;IDENTIFY;;;;WAHR\r\n";
    let tabs = "My spells, second draft\nName\t# Page\tRitual kind\tchallenges\tdistraction_chance\tdistractions\ttake_10\nWard\t12\tmagic-circle\tcareful + fast\t25%\t1.0\nPeek\t13\tidentify\t\t\t\tx";
    let utf16 = Vec::from_iter(
        "\u{feff}".encode_utf16().chain(tabs.encode_utf16()).flat_map(u16::to_le_bytes),
    );
    for saved in [
        german.as_bytes(),
        tabs.as_bytes(),
        &utf16,
        format!("sep=,\n{CLEAN}").as_bytes(),
        CLEAN.replace('\n', "\r").as_bytes(),
    ] {
        assert_eq!(summary(saved), summary(CLEAN));
    }
}

#[test]
fn an_error_names_the_row_and_the_column() {
    let desk = desk();
    for (list, says) in [
        (
            "Title\n\nname,kind,notes\nA,identify,\"x\ny\"\n\nB,identfy",
            &["row 6, column `kind`", "did you mean `identify`", "it.csv:7:3"][..],
        ),
        (
            "name,kind,Challenge\nA,identify,fast\nB,identify,",
            &["row 1, column `Challenge`", "did you mean `ritual.challenges`", "Challenge=none"],
        ),
        ("name,kind,ritual.colour\nA,identify,red", &["row 1", "has no such key"]),
        (
            "name,kind,minutes\nA,identify,3.125\nB,identify,\"0,5\"",
            &["row 2", "set off thousands"],
        ),
        ("name,kind,dc\nA,identify,\"10,15\"", &["10,15"]),
        ("name,kind,take_10\nA,identify,VERDADEIRO", &["name the workbook"]),
        ("name,kind,charges\nA,identify,3", &["row 2, column `charges`", "belongs to charge-item"]),
        ("name,kind\nA,custom", &["row 2", "complexity"]),
        (
            "name,kind,ritual.kind\nA,identify,symbol",
            &["row 2", "another column sets `ritual.kind`"],
        ),
        ("name,kind\nA,identify,7", &["row 2, column C", "no heading"]),
        (
            "name;kind;minutes\nA;identify;1.500",
            &["row 2, column `minutes`", "decimal point or set off thousands"],
        ),
        (
            "name,kind,minutes\nA,identify,\"1,500\"",
            &["row 2, column `minutes`", "decimal comma or set off thousands"],
        ),
        ("name;kind;caster.ability\nA;identify;−1.000", &["decimal point or set off thousands"]),
        ("name,kind,notes\nA,identify,\"open\nB,symbol,", &["row 2", "never closed"]),
        ("Peek,identify", &["no row of headings"]),
        ("name,kind", &["no ritual"]),
    ] {
        desk.write("it.csv", list);
        let said = desk.exits(2, "run it.csv --with adept.toml");
        assert_says(&said, says);
        assert_eq!(said.matches("error:").count(), 1, "{said}");
    }
    desk.write("it.csv", "system,level,kind,successes\nskill-ritual,5,knock,3");
    assert_says(&desk.exits(2, "run it.csv"), &["could mean ritual.successes or plan.successes"]);
    desk.write("it.csv", format!("kind\n{}", "identify\n".repeat(10_001)));
    assert_says(&desk.exits(2, "run it.csv --with adept.toml"), &["more than 10,000 scenarios"]);
}

#[test]
fn the_system_or_the_caster_may_be_a_column() {
    let desk = desk();
    desk.write("lists/it.csv", "name,system,extends,kind,multiplier,ritual.rank\nArmor,BASH!,,,3,3\nPeek,,../novice.toml,identify\nPeek,,../adept.toml,identify");
    let summary = desk.csv("run lists/it.csv --exact");
    let success =
        |name| figure(find(&summary, &[("scenario", name), ("metric", "success")]), "exact");
    assert_eq!(["Peek (Novice)", "Peek (Adept)"].map(success), [0.6, 0.85]);
    assert_eq!((success("Armor") * 1e3).round(), 763.0);
}

#[test]
fn a_cell_goes_to_the_casters_whose_system_has_its_key() {
    let desk = desk();
    desk.write("mage.toml", "system = 'tier'\ncaster = { skill_die = 10, attribute_die = 10 }");
    desk.write("it.csv", "name,kind,tier\nPeek,identify,1\nWard,magic-circle,3");
    assert_says(
        &desk.prints("compare it.csv --with adept.toml --with mage.toml"),
        &["Ward mage 21.0%", "Ward Adept 60.0%"],
    );
}

#[test]
fn the_table_has_a_row_for_each_ritual_and_caster() {
    let desk = desk();
    let said = desk.prints(&format!("run {ALL} --exact"));
    assert_says(
        &said,
        &[
            "Of 30 rituals for 3 casters",
            "Ward the camp 35.0% 60.0% 100%",
            "Wish 0% 0% 0% out of reach",
        ],
    );
    let (table, summary) =
        (rows(&desk.read("reports/table.csv")), rows(&desk.read("reports/summary.csv")));
    assert_eq!(table.len(), 90);
    for row in &summary {
        assert_eq!(
            find(&table, &[("scenario", &row["scenario"])])[&row["metric"]],
            row["exact"],
            "{row:?}"
        );
    }
    let ward = find(&table, &[("ritual", "Ward in a hurry"), ("caster", "Adept")]);
    assert_eq!(["dc", "price", "time"].map(|fact| figure(ward, fact)), [30.0, 60.0, 10.0]);
}

#[test]
fn the_outliers_are_those_that_the_page_defines() {
    let desk = desk();
    desk.write("it.csv", "name,complexity,dc,cost\nSure,simple,13,10\nA,simple,14,10\nB,simple,15,10\nC,simple,16,10\nCheap,simple,16,2\nBarely,simple,31,10\nLost,simple,32,10");
    let said = desk.prints("run it.csv --with adept.toml --exact");
    assert_says(
        &said,
        &[
            "1 looks too sure, 1 looks too cheap and 1 looks out of reach",
            "): Sure.",
            "): Cheap.",
            "): Lost.",
        ],
    );
}

#[test]
fn a_list_can_be_swept_and_compared() {
    let desk = desk();
    let swept = desk.csv("sweep spells.csv --with adept.toml --vary caster.rank=4,8 --exact");
    assert_close(
        figure(
            find(
                &swept,
                &[("scenario", "Ward the camp"), ("caster.rank", "4"), ("metric", "success")],
            ),
            "exact",
        ),
        0.4,
    );
    desk.write("old.csv", "name,kind\nPeek,identify\nWard,magic-circle\nGone,symbol");
    desk.write("new.csv", "name,kind,dc\nWard,magic-circle,18\nPeek,identify");
    let compared = desk.csv("compare old.csv new.csv --with adept.toml");
    assert_close(
        figure(
            find(&compared, &[("scenario", "new"), ("step_name", "Ward"), ("metric", "success")]),
            "difference",
        ),
        0.1,
    );
    assert_says(
        &desk.prints("compare old.csv new.csv --with adept.toml"),
        &["Left out, since not all have them: \"Gone\""],
    );
}

#[test]
fn check_guards_a_list_and_a_folder_leaves_it_alone() {
    let desk = desk();
    desk.write("scenarios/it.csv", CLEAN);
    desk.write("scenarios/own.toml", "extends = '../adept.toml'\nritual.kind = 'symbol'");
    desk.prints("check scenarios scenarios/it.csv --with adept.toml --accept");
    desk.prints("check --accept");
    desk.prints("check scenarios/it.csv --with adept.toml");
    desk.edit("scenarios/it.csv", "0.25", "0.5");
    assert_says(
        &desk.exits(1, "check scenarios/it.csv --with adept.toml"),
        &["Ward", "--with adept.toml --accept"],
    );
    assert!(desk.csv("run scenarios --exact").iter().all(|row| row["scenario"] == "own"));
}

#[test]
fn the_workbook_has_numbers_and_names_that_stay_text() {
    use calamine::{Data, Reader};
    let desk = desk();
    desk.write("it.csv", "name,kind\n=1+1,identify\n007,symbol");
    desk.prints("run it.csv --with adept.toml --exact --xlsx");
    let first = std::fs::read(desk.path("reports/tables.xlsx")).unwrap();
    let mut workbook: calamine::Xlsx<_> =
        calamine::open_workbook(desk.path("reports/tables.xlsx")).unwrap();
    let table = workbook.worksheet_range("table").unwrap();
    assert_eq!(
        [&table[(1, 0)], &table[(2, 0)]],
        [&Data::String("=1+1".into()), &Data::String("007".into())]
    );
    assert_eq!(
        [&table[(0, 7)], &table[(1, 7)]],
        [&Data::String("success".into()), &Data::Float(0.85)]
    );
    assert!(workbook.worksheet_formula("table").unwrap().is_empty());
    desk.prints("run it.csv --with adept.toml --exact --xlsx --out again");
    assert!(std::fs::read(desk.path("again/tables.xlsx")).unwrap() == first);
}

#[test]
fn a_stray_quotation_mark_hides_no_ritual() {
    let desk = Desk::with_cases();
    let chances = |file: &str| {
        let rows = desk.csv(&format!("run {file} --with level.toml --exact"));
        Vec::from_iter(
            rows.iter().filter(|row| row["metric"] == "success").map(|row| row["exact"].clone()),
        )
    };
    assert_eq!(chances("stray-quotes.tsv"), ["0.8", "0.3", "0.5", "0.9"]);
    for (list, says) in [
        ("name,level,notes\nA,6,\"too hard\nB,4,a 6\" wand\nC,0,", "never closed"),
        ("name;level;notes\nA;6;\"too hard\nB;4;a wand of 6\"\nC;0;", "reads like a ritual's row"),
        ("name\tnotes\tlevel\nA\t\"too hard\t6\nB\ta wand of 6\"\t4", "reads like a ritual's row"),
        ("name,level,notes\rA,6,\"too hard\rB,4,a \"\"wand\"\rC,0,", "reads like a ritual's row"),
        ("name,level,notes\nA,6,\"too hard\nB,four,needs 6\"\nC,0,", "reads like a ritual's row"),
        ("name\tlevel\tnotes\nZ\t1\t\"a\nb\"\nA\t6\t\"too hard\nB\t4\ta 6\" wand", "never closed"),
        ("name,level,notes\n\"A,6,says \"hi\nB,4,", "never closed"),
        ("name,level,\"notes\nA,6,a 6\" wand\nB,4,", "never closed"),
    ] {
        desk.write("it.csv", list);
        assert_says(&desk.exits(2, "run it.csv --with level.toml"), &[says]);
    }
    let notes = "name,level,notes\nA,6,\"Two lines:\nsalt, iron, and \"\"silver\"\"\"\n\"B\" ward,4,6\" wand";
    desk.write("it.csv", notes);
    assert_eq!(chances("it.csv"), ["0.3", "0.5"]);
    for notes in [
        "name,notes,level\nA,\"A small flame.\nIt lights candles.\",6\nB,,4",
        "name,notes,level\nA,\"A small flame.\nIt lights candles, too.\",6\nB,,4",
        "notes,name,level\n\"Two\nlines\",A,6\n,B,4",
    ] {
        desk.write("it.csv", notes);
        assert_eq!(chances("it.csv"), ["0.3", "0.5"], "{notes}");
    }
}
