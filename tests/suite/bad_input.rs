//! Bad input exits 2, with a message that names the file, the key and the fix.

use crate::support::{Desk, assert_says, files_in};

#[test]
fn a_misspelt_key_is_pointed_at_and_the_last_report_is_left() {
    let desk = Desk::with_examples();
    desk.prints("run armor-3.toml --trials 10");
    let report = files_in(&desk.path("reports"));
    desk.write("bad.toml", "system = 'bash'\n[caster]\nmultiplyer = 3\n[ritual]\nrank = 3\n");
    assert_says(
        &desk.exits(2, "run armor-3.toml bad.toml"),
        &["bad.toml:3:1", "multiplyer = 3", "did you mean `multiplier`?"],
    );
    assert!(report == files_in(&desk.path("reports")));
}

#[test]
fn all_of_a_files_problems_are_reported_at_once() {
    let desk = Desk::new();
    let text = "system = 'true20'\n[caster]\nrank = 5\nwelth = 3\nhelpers = 1\n[ritual]\ncomplexity = 'advanced'\nchallenges = ['careful']\ncharges = 1\n\
                [situation]\ndistractions = 1001\n[plan]\nsuccesses = 2\n";
    desk.write("bad.toml", text);
    let message = desk.exits(2, "run bad.toml");
    assert_says(
        &message,
        &[
            "did you mean `wealth`?",
            "it belongs under [situation]",
            "Careful cannot be taken on an Advanced ritual",
            "`charges` belongs to charge-item",
            "from 0 to 1,000",
            "2 successes in 1 try",
        ],
    );
    assert_eq!(message.matches("error:").count(), 6);

    desk.write("bad.toml", text.replace("rank = 5", "rank = 0"));
    let message = desk.exits(2, "run bad.toml");
    assert_says(&message, &["from 1 to 100", "Careful cannot be taken", "2 successes in 1 try"]);
}

#[test]
fn illegal_rituals_are_refused_in_the_games_words() {
    let desk = Desk::with_examples();
    for (case, rule) in [
        ("true20-simple caster.take_20=true", "Take 20 cannot be used to perform"),
        ("true20-simple ritual.challenges=subtle", "belongs to magic-circle"),
        ("true20-simple ritual.kind=symbol", "cannot be made simple"),
        ("true20-complex ritual.kind=charge-item ritual.charges=5", "at most 4 charges"),
        ("true20-simple situation.helpers=4", "at most 3 helpers"),
        ("true20-simple situation.synergy_check=8 situation.synergy_cost=5", "at most 12 points"),
        ("true20-simple ritual.action=recognize plan.tries=2", "cannot be retried"),
        ("true20-moderate ritual.kind=power-word plan.tries=2 plan.successes=2", "implanted once"),
        ("true20-simple ritual.cost=100 caster.wealth=100", "over a billion sp"),
        ("light-globe caster.schools.time=4", "shortfall of only 1 rank"),
        (
            "light-globe caster.schools.power-forces=1 caster.schools.primal-essence=3",
            "falls short in 3 schools",
        ),
        ("light-globe ritual.extras=1", "no shortfall"),
        ("light-globe ritual.schools.time=5", "permanent effect needs time 6"),
        ("workloads/tier ritual.upgrades=1 ritual.boosts=2", "use up 4 base components"),
        ("workloads/tier ritual.tier=7 ritual.boosts=1", "no potency to change to"),
        ("workloads/tier ritual.condense_extras=true", "two extras"),
        ("workloads/tier situation.crafter={skill_die=8,attribute_die=8}", "only a master"),
        ("armor-3 ritual.extended=true", "only a Power Trick"),
        ("armor-3 ritual.rank=999", "1001 pages"),
        ("imbue-short ritual.keyword=birth", "Birth needs 4 dots"),
        ("imbue-short ritual.immu.saudade=1", "neither the caster nor an assistant"),
        ("imbue-short ritual.keyword=purify ritual.speed=spell", "never be cast at spell speed"),
        ("imbue-moderate ritual.willpower_steps=2", "only one step"),
        ("imbue-short ritual.sustain_days=1", "level 3 or more"),
        ("imbue-short ritual.health_levels=2", "belongs to mend"),
        (
            "imbue-short ritual.keyword=mend ritual.health_levels=2 ritual.waka=1",
            "by the levels healed",
        ),
        ("imbue-short caster.attribute=98", "101 dice"),
        (
            "imbue-short ritual.stored=true caster.waka=1 plan.tries=2 plan.successes=2",
            "store no more",
        ),
        ("flame-bolt ritual.threshold=2", "neither has a threshold"),
        ("sending caster.level=4", "level 5 ritual"),
        ("tongues situation.combat=true", "cannot be cast in combat"),
        ("infiltration situation.support=ally", "allies cannot Support"),
    ] {
        let arguments =
            format!("run {}", case.replace(' ', " --set ").replacen(" --set", ".toml --set", 1));
        assert_says(&desk.exits(2, &arguments), &[rule, ".toml", "help:"]);
    }
}

#[test]
fn past_a_limit_there_is_a_short_refusal() {
    let desk = Desk::with_examples();
    desk.write("large.toml", "# padding\n".repeat(300_000));
    desk.write("deep.toml", format!("system = {}", "[".repeat(50_000)));
    desk.write("dotted.toml", format!("{}a = 1", "a.".repeat(50_000)));
    desk.write(
        "wide.toml",
        format!(
            "system = 'bash'\n{}",
            (0..60_000).map(|key| format!("k{key} = 1\n")).collect::<String>()
        ),
    );
    desk.write("long.toml", format!("system = '{}'", "é".repeat(400_000)));
    for (arguments, says) in [
        ("run large.toml", "1 MB"),
        ("run deep.toml", "nested too deeply"),
        ("run dotted.toml", "nested too deeply"),
        ("run wide.toml", "Only the first 30"),
        ("run long.toml", "is not a system"),
        ("run knock.toml --trials 1.1e12", "1e12"),
        ("run knock.toml --trials 0", "from 1"),
        ("run knock.toml --set plan.tries=1001", "from 1 to 1,000"),
        ("sweep knock.toml --vary plan.tries=1..1000 --vary ritual.dc=0..100", "101,000 cells"),
    ] {
        let message = desk.exits(2, arguments);
        assert_says(&message, &[says]);
        assert!(message.len() < 8_000, "{arguments}: {} bytes", message.len());
    }
}

#[test]
fn odd_folders_get_a_sensible_message() {
    let desk = Desk::with_examples();
    desk.write("other/Cargo.toml", "[package]\nname = 'x'");
    assert_says(&desk.exits(2, "run other"), &["no scenario in other", "Cargo.toml", "augury new"]);
    assert_says(&desk.exits(2, "run other/Cargo.toml"), &["not a scenario", "system ="]);
    desk.write("notepad/mine.toml.txt", desk.read("knock.toml"));
    assert_says(&desk.exits(2, "run notepad"), &["mine.toml.txt", "rename it"]);
    assert_says(&desk.exits(2, "run gone.toml"), &["cannot read gone.toml"]);
    assert_says(&desk.exits(2, "trace other"), &["is a folder"]);

    desk.write("other/knock.toml", desk.read("knock.toml"));
    assert_says(&desk.exits(2, "run knock.toml other"), &["two scenarios are named `knock`"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".", desk.path("other/again")).unwrap();
        for link in ["other/.#knock.toml", "other/old.toml"] {
            std::os::unix::fs::symlink("gone", desk.path(link)).unwrap();
        }
        let ran = desk.augury("run other --exact --no-report");
        assert_eq!(ran.code, 0);
        assert_says(
            &ran.err,
            &["skipped other/again", "loop", "skipped other/Cargo.toml", "skipped other/old.toml"],
        );
        assert!(!ran.err.contains("#knock"));
    }
}

#[test]
fn a_half_written_intent_or_sweep_is_refused() {
    let desk = Desk::with_examples();
    for (table, says) in [
        ("[expect]\nsuccess = {}", "a `min`, a `max` or both"),
        ("[expect]\nsuccess = { max = .5 }", "0.5 for .5"),
        ("[sweep]\nmetric = 'cost'", "no key to vary"),
    ] {
        desk.write("half.toml", format!("extends = 'knock.toml'\n{table}"));
        assert_says(&desk.exits(2, "run half.toml"), &[says]);
    }
}

#[test]
fn a_backslash_that_became_an_escape_is_named() {
    let desk = Desk::new();
    desk.write("it.toml", r#"extends = "..\base.toml""#);
    desk.write("own.toml", r#"system = "rules\tarot.rules""#);
    desk.write("house.rules", r#"extends("..\new.rules")"#);
    for (file, path) in [
        ("it.toml", r"..\base.toml"),
        ("own.toml", r"rules\tarot.rules"),
        ("house.rules", r"..\new.rules"),
    ] {
        assert_says(
            &desk.exits(2, &format!("trace {file}")),
            &[path, "a backslash in double quotes"],
        );
    }
}
