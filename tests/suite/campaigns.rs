//! Several rituals on one purse and one body.

use crate::conformance::{assert_conforms, workload};
use crate::support::{
    Desk, assert_close, assert_says, attempt, figure, find, root, rows, scenario, solved,
};
use augury::{Method, Options, Scenario};

#[test]
fn the_reference_campaigns_have_their_answers() {
    crate::reference::assert_answers("campaigns", 9);
}

#[test]
fn a_campaign_of_one_step_equals_its_scenario() {
    let exact = Options::default().method(Method::Exact);
    for (name, bytes) in crate::support::files_in(&root().join("tests/reference/mixed")) {
        let mut file: toml::Table = String::from_utf8(bytes).unwrap().parse().unwrap();
        let alone = scenario(&file.to_string());
        let step = ["ritual", "plan"].into_iter().filter_map(|table| file.remove_entry(table));
        let steps = vec![toml::Table::from_iter(step)];
        file.insert("step".into(), steps.into());
        let [as_a_step, by_itself] =
            [&scenario(&file.to_string()), &alone].map(|it| it.analyze(exact).unwrap());
        for metric in
            alone.ritual().sheet().metrics().iter().map(|metric| metric.name()).chain(["success"])
        {
            for figure in [metric.to_string(), format!("{metric}.sd")]
                .iter()
                .take(if metric == "success" { 1 } else { 2 })
            {
                let [found, wanted] = [&as_a_step, &by_itself]
                    .map(|results| results.estimate(figure).unwrap().exact().unwrap());
                assert!(
                    (found - wanted).abs() <= 1e-7 * wanted.max(1.0),
                    "{name}: {figure} is {found}, not {wanted}"
                );
            }
        }
    }
}

const SURE: &str =
    "system = 'tier'\ncaster = { skill_die = 4, attribute_die = 4, bonus = 20, silver = 360 }\n";

#[test]
fn a_step_that_cannot_be_paid_for_is_lost_and_the_campaign_goes_on() {
    let week = scenario(&format!(
        "{SURE}[[step]]\nritual.tier = 3\nrepeat = 2\n[[step]]\nritual.tier = 1\nrepeat = 3"
    ));
    assert_eq!(
        ["steps_won", "silver", "outcome.unaffordable"].map(|metric| solved(&week, metric)),
        [3.0, 357.0, 1.0]
    );
    assert_eq!(solved(&week.with("step.1.required", "true").unwrap(), "steps_won"), 1.0);
}

#[test]
fn equal_rituals_are_learned_once() {
    let steps = "plan.learn = 'research'\n[[step]]\nritual = { tier = 1, schools.fire = 1 }\n[[step]]\nritual = { tier = 1, schools.air = 1 }\n[[step]]\nritual = { tier = 1, schools.fire = 1 }";
    let week = scenario(&format!("{SURE}{steps}")).with("caster.silver", "default").unwrap();
    assert_close(solved(&week, "silver"), 2.0 * 600.0 + 3.0 * 7.0);
}

#[test]
fn a_daily_ritual_is_waited_for_whatever_stands_between() {
    let desk = Desk::with_cases();
    let minutes = |file: &str| {
        ["--exact", "--no-exact --trials 100 --sampler direct"].map(|flags| {
            let rows = desk.csv(&format!("run {file} {flags}"));
            figure(find(&rows, &[("metric", "minutes")]), "mean")
        })
    };
    // The other step's minute counts toward the day.
    assert_eq!(minutes("daily-twice.toml"), [1442.0; 2]);
    let step = |(kind, minutes): &(&str, u32)| {
        format!("[[step]]\nritual = {{ kind = '{kind}', usage = 'daily', minutes = {minutes} }}\n")
    };
    let (knock, sending, long) = (("knock", 1), ("sending", 10), ("tongues", 1440));
    for (steps, expected) in [
        (&[knock, knock, sending, knock][..], 3.0 + 2.0 * 1440.0),
        (&[knock, sending, knock, sending], 1.0 + 1440.0 + 1.0 + 9.0 + 10.0),
        (&[knock, long, sending, knock], 1452.0),
    ] {
        let steps = String::from_iter(steps.iter().map(step));
        desk.write("it.toml", format!("system = 'skill-ritual'\ncaster.level = 9\n{steps}"));
        assert_eq!(minutes("it.toml"), [expected; 2], "{steps}");
    }
}

#[test]
fn a_wait_counts_rests_and_rolled_times_from_the_last_try() {
    let desk = Desk::new();
    let top = "ritual.hours = key(0, 'The wait.', min=0, max=99)\ndef rest():\n    pass\n";
    let hook = format!("{top}def between_tries():\n    wait(ritual.hours * 60)\n");
    let tries = "add(minutes, 10 * d(6))\nreturn lost";
    for file in [attempt(&hook, tries), attempt(top, &format!("wait(ritual.hours * 60)\n{tries}"))]
    {
        desk.write("it.rules", file);
        let step = |hours| format!("[[step]]\nritual.hours = {hours}\n");
        for (scenario, expected) in [
            ("ritual.hours = 10\nplan.tries = 2".to_string(), 70.0 + 600.0),
            ("ritual.hours = 10\nplan = { tries = 2, rest = true }".into(), 70.0 + 600.0),
            ("ritual.hours = 1\nplan = { tries = 2, rest = true }".into(), 70.0 + 480.0),
            // Whatever the step between takes, the hour is made full.
            ([1, 0, 1].map(step).concat(), 70.0 + 60.0),
        ] {
            desk.write("it.toml", format!("system = 'it.rules'\n{scenario}"));
            let read = Scenario::read(desk.path("it.toml")).unwrap();
            assert_close(solved(&read, "minutes"), expected);
            assert_conforms(&read, 20_000, &scenario);
        }
    }
}

#[test]
fn a_long_campaign_is_solved_and_sampled_alike() {
    assert_conforms(&workload("campaign"), 5_000, "campaign").expect("it is solved");
}

fn desk() -> Desk {
    Desk::new().copying("tests/reference/campaigns", "").copying("scenarios", "")
}

#[test]
fn the_steps_add_up_to_the_campaign_whether_solved_or_sampled() {
    let desk = desk();
    desk.prints("run campaign-1.toml --exact --out exact");
    desk.prints("run campaign-1.toml --no-exact --trials 20000 --out listed");
    desk.prints("run campaign-1.toml --no-exact --trials 20000 --sampler direct --out thrown");
    let [summary, exact, listed, thrown] =
        ["exact/summary", "exact/steps", "listed/steps", "thrown/steps"]
            .map(|file| rows(&desk.read(&format!("{file}.csv"))));
    for (of_steps, of_all) in [("won", "steps_won"), ("silver", "silver"), ("fatigue", "fatigue")] {
        let sum = exact
            .iter()
            .filter(|row| row["metric"] == of_steps)
            .map(|row| figure(row, "value"))
            .sum();
        assert_close(sum, figure(find(&summary, &[("metric", of_all)]), "exact"));
    }
    // By Hoeffding, a mean strays by 2% of its range less than once in a million.
    for sampled in [listed, thrown] {
        assert_eq!(sampled.len(), exact.len());
        for (exact, sampled) in exact.iter().zip(&sampled) {
            let range = match exact["metric"].as_str() {
                "reached" | "won" => 1.0,
                "fatigue" | "after.fatigue" => 4.0,
                _ => continue,
            };
            let gap = figure(exact, "value") - figure(sampled, "value");
            assert!(gap.abs() < 0.02 * range, "{exact:?} {sampled:?}");
        }
    }
}

#[test]
fn every_command_answers_for_a_campaign() {
    let desk = desk();
    for (command, phrase) in [
        ("run campaign-1.toml", "Wealth after"),
        ("trace campaign-1.toml --outcome completed", "Step 3 of 3"),
        ("sweep campaign-1.toml --vary step.2.ritual.dc=10..12", "step 2's DC 10"),
        ("tune campaign-1.toml --vary caster.rank=1..30 --target steps_won=2", "Rank"),
        ("levers campaign-1.toml", "step.3.plan.tries"),
        ("best campaign-3.toml --maximize success", "--set"),
        ("advise campaign-3.toml", "spend Conviction?"),
        ("compare campaigns/true20-week.toml campaigns/tier-week.toml", "3. Ward the camp"),
        ("check campaign-1.toml --accept", "baseline"),
    ] {
        assert_says(&desk.prints(command), &[phrase]);
    }
    desk.edit("campaign-1.toml", "required = true", "");
    assert_says(&desk.exits(1, "check campaign-1.toml"), &["steps_won"]);
}

#[test]
fn a_wrong_step_is_an_error_at_its_line_that_names_it() {
    for (wrong, at, says) in [
        ("ritual.tier = 9", "9", "from 1 to 7"),
        ("ritual.teir = 1", "teir", "did you mean `tier`"),
        ("ritual = { tier = 1, upgrades = 3 }", "3", "upgrade"),
        ("ritual.tier = 1\nplan.successes = 2", "2", "cannot have 2 successes"),
        ("ritual.tier = 1\nplan.play = 'best'", "'best'", "played in one way"),
    ] {
        let text = format!("{SURE}[[step]]\nritual.tier = 1\n[[step]]\nname = 'Ward'\n{wrong}");
        let error = Scenario::parse("it", &text).unwrap_err();
        assert_says(&error.to_string(), &["in step 2, `Ward`", says]);
        let span = error.diagnostics()[0].span().unwrap();
        assert!(span.start > text.find("Ward").unwrap() && text[span].contains(at), "{error}");
    }
    let too_many = Scenario::parse(
        "it",
        &format!("{SURE}{}", "[[step]]\nritual.tier = 1\nrepeat = 600\n".repeat(2)),
    );
    assert_says(&too_many.unwrap_err().to_string(), &["1200 steps", "the limit is 1,000"]);
}
