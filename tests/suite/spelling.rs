//! Files as people save and type them give the clean file's result, or a message with the cause.

use crate::support::{Desk, assert_says};

const TRUE20: &str = "system = \"true20\"\nname = \"Été\"\n[caster]\nrank = 8\nability = 3\nconcentration = 9\n[ritual]\nkind = \"locate-creature\"\n\
                      challenges = [\"visualise\", \"fast\"]\n[situation]\ndistractions = 1\ndistraction_chance = 0.25\n";

fn summary(bytes: impl AsRef<[u8]>, flags: &str) -> String {
    let desk = Desk::new();
    desk.write("ritual.toml", bytes);
    desk.prints(&format!("run ritual.toml --trials 1000 --no-report --format csv {flags}"))
}

#[test]
fn encodings_and_line_endings_make_no_difference() {
    let (clean, windows) =
        (summary(TRUE20, ""), format!("\u{feff}{}", TRUE20.replace('\n', "\r\n")));
    assert!(clean.contains("Été"));
    assert_eq!(summary(&windows, ""), clean);
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(summary(Vec::from_iter(windows.encode_utf16().flat_map(order)), ""), clean);
    }
}

#[test]
fn names_and_numbers_may_be_typed_in_many_ways() {
    let clean = summary(TRUE20, "");
    for (usual, typed) in [
        ("true20", "True20"),
        ("locate-creature", "Locate Creature"),
        ("locate-creature", "LOCATE_CREATURE"),
        ("\"visualise\", \"fast\"", "'Fast', 'visualize'"),
        ("[caster]\nrank", "[Caster]\nRank"),
        ("distraction_chance", "distraction-chance"),
        ("= 8", "= 8.0"),
        ("= 8", "= \"8\""),
        ("= 3", "= +3"),
        ("0.25", "\"25%\""),
    ] {
        assert_eq!(summary(TRUE20.replace(usual, typed), ""), clean, "{typed}");
    }
    let flags = "--set Caster.Rank=8.0 --set caster.ability=+3 --set situation.distraction-chance=25% --set 'ritual.kind=Locate Creature'";
    assert_eq!(summary(TRUE20.replace("= 8", "= 1").replace("0.25", "1"), flags), clean);

    let tier = "system = 'tier'\ncaster = { skill_die = 12, attribute_die = 10, schools = { power-forces = 2 } }\nritual = { tier = 3, schools = { power-forces = 3 } }";
    assert_eq!(
        summary(
            tier.replace("12", "'D12'").replace("'tier'", "'Seven-tier'").replacen(
                "power-forces",
                "'Power/Forces'",
                1
            ),
            ""
        ),
        summary(tier, "")
    );
    let bash = "system = 'BASH!'\ncaster = { multiplier = 3, defense = 4, specialty = true }\nritual.rank = 2\nsituation.attack_chance = 1";
    assert_eq!(
        summary(
            bash.replace("defense", "defence").replace("specialty = true", "speciality = 'yes'"),
            ""
        ),
        summary(bash, "")
    );
}

#[test]
fn what_is_ambiguous_or_not_toml_is_named_with_its_fix() {
    let desk = Desk::new();
    for (usual, typed, cause, fix) in [
        ("\"true20\"", "“true20”", "curly quotes", "system = \"true20\""),
        ("\"true20\"", "true20", "bare word", "system = \"true20\""),
        ("\"visualise\", \"fast\"", "visualise, fast", "bare word", "[\"visualise\", \"fast\"]"),
        ("0.25", "0,25", "decimal comma", "= 0.25"),
        ("0.25", "\"0,25\"", "decimal comma", "0.25"),
        ("0.25", "25", "ambiguous", "0.25 or \"25%\""),
        ("0.25", "25%", "needs quotes", "= \"25%\""),
        ("0.25", ".25", "writes a number", "= 0.25"),
        ("0.25", "nan", "not allowed", "from 0 to 1"),
        ("= 8", "= 8 gp", "without its unit", "rank = 8,"),
        ("rank = 8", "rank: 8", "colon", "rank = 8"),
        ("rank = 8", "rank = 8\nRank = 9", "twice", "keep one"),
        ("= 8", "= 8.5", "not allowed", "a whole number"),
        ("= 3", "= −3", "minus sign", "ability = -3"),
        ("= 3", "= 3\ntake_10 = True", "lower case", "take_10 = true"),
        ("name", "trials = 1,000,000\nname", "comma", "trials = 1000000"),
    ] {
        desk.write("typed.toml", TRUE20.replace(usual, typed));
        assert_says(&desk.exits(2, "run typed.toml"), &["typed.toml:", cause, fix]);
    }
    desk.write("latin.toml", b"name = '\xc9t\xe9'");
    assert_says(&desk.exits(2, "run latin.toml"), &["not UTF-8"]);
}
