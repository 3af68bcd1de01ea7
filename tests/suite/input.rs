//! Input that may not mean what it says, waiting, and outside tools.

use crate::support::{Desk, assert_says};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

#[test]
fn a_point_before_three_digits_is_refused_wherever_it_is_typed() {
    let desk = Desk::with_cases();
    desk.write(
        "pointed.toml",
        "extends = 'armor.toml'\nname = '2.000 runes'\n[ritual]\ngoal = 100.000",
    );
    desk.write("counted.toml", "extends = 'armor.toml'\ntrials = 100.000");
    desk.write("purses.csv", "name,caster.silver\nRich,100.000");
    for command in [
        "run armor.toml --trials 100.000",
        "run armor.toml --set ritual.goal=100.000",
        "trace armor.toml --seed 100.000",
        "run pointed.toml",
        "sweep armor.toml --vary ritual.goal=99..100.000",
        "sweep purse.toml --vary caster.silver=0..1000000:100.000",
        "run purse.toml --set caster.silver=100.000",
        "run purse.toml --where silver<=100.000",
        "run purse.toml --where minutes<=100.000min",
        "run counted.toml",
        "run purses.csv --with purse.toml",
    ] {
        let said = desk.exits(2, &format!("{command} --no-report -q"));
        assert_says(&said, &["the point in 100.000", "write 100000 or 100"]);
    }
    // No rank is 3,000, so this can be read in only one way.
    desk.prints("run armor.toml --set ritual.rank=3.000 --no-report");
}

#[test]
fn a_key_that_does_nothing_gets_a_note() {
    let desk = Desk::with_cases();
    let noted = |flags: &str| {
        desk.augury(&format!("{flags} --exact --no-report")).err.contains("no effect")
    };
    assert!(noted("run armor.toml --set caster.hero_points=3"));
    assert!(!noted("run armor.toml --set caster.hero_points=3 --set ritual.power_trick=true"));
    assert!(!noted(
        "sweep armor.toml --set caster.hero_points=3 --vary ritual.power_trick=false,true"
    ));
    // One try shows nothing of these, but a caster who keeps trying feels them.
    assert!(
        !noted("run tier-3.toml --set rules.materials_lost=0")
            && !noted("run circle.toml --set rules.wait_minutes.daily=60")
    );
    assert_says(
        &desk.prints("sweep armor.toml --vary caster.hero_points=0..3 --exact"),
        &["no use of caster.hero_points"],
    );
}

#[test]
fn a_misplaced_key_or_a_list_of_parents_is_told_the_way() {
    let desk = Desk::with_cases();
    assert_says(&desk.exits(2, "run stones.toml --set ritual.level=5"), &["`rules.custom.level`"]);
    desk.write("two.toml", "extends = ['armor.toml', 'circle.toml']");
    assert_says(&desk.exits(2, "run two.toml"), &["one name, not several"]);
}

/// The job would take hours, so this fails by hanging if nothing is said.
#[test]
fn a_long_job_says_that_the_solver_gave_up_and_how_long_is_left() {
    let desk = Desk::with_cases();
    let mut job = desk.command("run endless.toml").stderr(Stdio::piped()).spawn().unwrap();
    let said = BufReader::new(job.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut said = said.filter(|line| !line.contains("no estimate yet"));
    let (first, second) = (said.next().unwrap(), said.next().unwrap());
    job.kill().and_then(|()| job.wait()).unwrap();
    assert_says(&first, &["only sampled"]);
    assert_says(&second, &["% done, about", " h left"]);
}

/// A thousand of these trials would take many minutes to tell.
#[test]
fn trace_stops_when_nobody_reads() {
    let desk = Desk::with_cases();
    let mut job =
        desk.command("trace endless.toml --count 1000").stdout(Stdio::piped()).spawn().unwrap();
    assert!(BufReader::new(job.stdout.take().unwrap()).lines().next().is_some());
    assert!(job.wait().unwrap().success());
}

#[test]
fn the_schema_of_all_systems_has_every_key_outside_its_conditions() {
    let desk = Desk::with_cases();
    (0..2).for_each(|_| drop(desk.prints("schema --out augury.schema.json")));
    let schema: serde_json::Value = serde_json::from_str(&desk.read("augury.schema.json")).unwrap();
    for key in ["rank", "skill_die", "multiplier", "attribute", "level"] {
        assert!(
            schema["properties"]["caster"]["properties"][key]["description"].is_string(),
            "{key}"
        );
    }
    assert_says(&desk.exits(2, "schema --out armor.toml"), &["will not overwrite"]);
}

#[test]
fn printed_commands_and_seeds_survive_other_tools() {
    let desk = Desk::with_cases();
    desk.prints("tune circle.toml --vary ritual.dc=5..40 --target success=70%");
    assert_says(&desk.read("reports/tune/README.md"), &["--target \"success=70%\""]);
    let seed = u64::MAX;
    assert_eq!(
        desk.json(&format!("run circle.toml --seed {seed}"))["scenarios"][0]["seed_text"],
        seed.to_string()
    );
}

#[test]
fn a_sign_is_read_as_it_is_written_or_refused() {
    let desk = Desk::with_cases();
    for condition in [
        "fatigue=<1",
        "fatigue=>1",
        "fatigue<>1",
        "!success=1",
        "fatigue<<1",
        "0<fatigue<2",
        "-fatigue<1",
        "~success=1",
        "fatigue~=1",
        "fatigue/=1",
        "outcome=!failed",
        "outcome=-failed",
    ] {
        for flags in [
            "run --where",
            "tune --vary caster.rank=1..3 --target",
            "best --maximize success --require",
        ] {
            let is_a_formula =
                flags == "run --where" && ["0<fatigue<2", "-fatigue<1"].contains(&condition);
            desk.exits(
                if is_a_formula { 0 } else { 2 },
                &format!("{flags}='{condition}' glyph.toml --no-report"),
            );
        }
    }
    assert_says(&desk.exits(2, "run glyph.toml --where fatigue=<1"), &["write <="]);

    let shift =
        |choices: &str| format!("ritual.shift = key('+1', 'A shift.', choices=[{choices}])");
    let lines = "return won if ritual.shift == '+1' else lost";
    desk.write("up.rules", crate::support::attempt(&shift("'+1', '+2'"), lines));
    desk.write("both.rules", crate::support::attempt(&shift("'+1', '-1'"), lines));
    assert_says(&desk.exits(2, "run up.rules --set ritual.shift=-2"), &["not one of the choices"]);
    assert_says(
        &desk.prints("run both.rules --no-report --set ritual.shift=−1"),
        &["Cannot succeed"],
    );
}
