//! Several casters share a campaign, each with their own purse and body.

use crate::conformance::assert_conforms;
use crate::support::{
    Desk, SYSTEMS, assert_close, assert_says, attempt, figure, find, root, rows, scenario, solved,
};
use augury::{Method, Options, Results, Scenario};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;
use toml::{Table, Value};

/// Each member is a mixed scenario's caster, and casts that scenario's ritual.
struct Party {
    system: &'static str,
    members: Vec<Table>,
    /// Each step has its caster's place.
    casters: Vec<usize>,
}

impl Party {
    fn random(system: &'static str, size: usize, steps: usize, random: &mut Generator) -> Self {
        let member = |_| {
            let path =
                format!("tests/reference/mixed/{system}-{:02}.toml", random.random_range(1..=60));
            std::fs::read_to_string(root().join(path)).unwrap().parse().unwrap()
        };
        let members = (0..size).map(member).collect();
        let casters =
            (0..steps).map(|at| if at < size { at } else { random.random_range(0..size) });
        Self { system, members, casters: casters.collect() }
    }

    /// With `alone`, it has only that member's steps, and no party. `more` adds keys to a step.
    fn text(&self, alone: Option<usize>, more: impl Fn(usize) -> &'static str) -> String {
        let caster = |member: usize| {
            self.members[member].get("caster").cloned().unwrap_or(Table::new().into())
        };
        let own = self
            .casters
            .iter()
            .enumerate()
            .filter(|(_, it)| alone.is_none_or(|alone| alone == **it));
        let steps = own.map(|(at, &member)| {
            let mut step: Table = more(at).parse().unwrap();
            step.extend(
                ["ritual", "situation"]
                    .iter()
                    .filter_map(|&it| Some((it.into(), self.members[member].get(it)?.clone()))),
            );
            step.extend(alone.is_none().then(|| ("caster".into(), format!("m{member}").into())));
            step
        });
        let mut file = Table::from_iter([
            ("system".into(), self.system.into()),
            ("step".into(), Value::from(Vec::from_iter(steps))),
        ]);
        match alone {
            Some(member) => file.insert("caster".into(), caster(member)),
            None => file.insert(
                "party".into(),
                Table::from_iter((0..self.members.len()).map(|it| (format!("m{it}"), caster(it))))
                    .into(),
            ),
        };
        file.to_string()
    }
}

fn quickly(text: &str) -> Option<Results> {
    let results = Scenario::parse("it", text)
        .ok()?
        .analyze(Options::default().method(Method::ExactOrSampled).trials(1));
    results.ok().filter(|it| it.trials().is_none())
}

fn exact(results: &Results, metric: &str) -> f64 {
    results.estimate(metric).map_or(0.0, |it| it.exact().unwrap_or(0.0))
}

#[track_caller]
fn assert_near(found: f64, wanted: f64, context: &str) {
    assert!(
        (found - wanted).abs() <= 1e-8 * wanted.abs() + 1e-11,
        "{found} is not {wanted}: {context}"
    );
}

#[test]
fn a_party_of_one_equals_its_campaign() {
    let (mut random, mut compared) = (Generator::seed_from_u64(1), 0);
    for system in SYSTEMS.repeat(4) {
        let party = Party::random(system, 1, 3, &mut random);
        let [with, without] = [None, Some(0)].map(|alone| {
            quickly(&party.text(alone, |at| ["", "rest_before = true", "required = true"][at]))
        });
        if let (Some(with), Some(without)) = (with, without) {
            assert!(
                with.summary().equals_missing(&without.summary()),
                "{}",
                party.text(None, |_| "")
            );
            compared += 1;
        }
    }
    assert!(compared >= 12, "{compared}");
}

#[test]
fn independent_members_multiply_their_successes_and_add_their_totals() {
    let (mut random, mut compared) = (Generator::seed_from_u64(2), 0);
    for system in SYSTEMS.repeat(6) {
        let mut party = Party::random(system, 3, 5, &mut random);
        // These two systems have waits, which no other member's step may then stand in.
        if ["bash", "skill-ritual"].contains(&system) {
            party.casters.sort();
        }
        let text = party.text(None, |_| "");
        let each: Option<Vec<_>> =
            (0..3).map(|member| quickly(&party.text(Some(member), |_| ""))).collect();
        let Some((all, each)) = quickly(&text).zip(each) else { continue };
        assert_near(
            exact(&all, "success"),
            each.iter().map(|it| exact(it, "success")).product(),
            &text,
        );
        for metric in scenario(&text).ritual().sheet().metrics().iter().map(|it| it.name()) {
            assert_near(
                exact(&all, metric),
                each.iter().map(|it| exact(it, metric)).sum(),
                &format!("{metric}\n{text}"),
            );
            let variance = |it: &Results| exact(it, &format!("{metric}.sd")).powi(2);
            assert_near(
                variance(&all),
                each.iter().map(variance).sum(),
                &format!("{metric}.sd\n{text}"),
            );
        }
        compared += 1;
    }
    assert!(compared >= 20, "{compared}");
}

#[test]
fn the_sampler_agrees_with_the_solver_with_rests_waits_and_required_steps() {
    let (mut random, mut compared) = (Generator::seed_from_u64(3), 0);
    for (round, system) in SYSTEMS.repeat(4).into_iter().enumerate() {
        let more = |at| match (at, round % 2) {
            (1, 0) => "required = true",
            (2, _) => "rest_before = true",
            _ => "",
        };
        let text = Party::random(system, 2, 4, &mut random).text(None, more);
        if quickly(&text).is_some() {
            compared += usize::from(assert_conforms(&scenario(&text), 20_000, &text).is_some());
        }
    }
    assert!(compared >= 12, "{compared}");
}

/// A caster is down after `stamina` tries until they rest, and a d4 must reach `ritual.hard` less their skill.
fn camp(tables: &str) -> Desk {
    let top = "caster.skill = key(0, 'Skill.')\ncaster.stamina = key(9, 'Tries.')\nritual.hard = key(1, 'Target.')\nritual.daily = key(False, 'Daily.')
forbid(ritual.hard > caster.skill + 4, 'it is too hard', key='ritual.hard')\nstate.tired = 0
def can_go_on(resting):\n    return caster.stamina > 0 and (resting or state.tired < caster.stamina)
def rest():\n    state.tired = 0
def between_tries():\n    wait(1440 if ritual.daily else 0)";
    let desk = Desk::new();
    desk.write("it.rules", attempt(top, "state.tired += 1\nadd(minutes, 60)\nreturn won if d(4) + caster.skill >= ritual.hard else lost"));
    desk.write("it.toml", format!("system = 'it.rules'\n{tables}"));
    desk
}

fn figures<const N: usize>(tables: &str, metrics: [&str; N]) -> [f64; N] {
    let scenario = Scenario::read(camp(tables).path("it.toml")).unwrap_or_else(|it| panic!("{it}"));
    assert_conforms(&scenario, 10_000, tables).unwrap();
    metrics.map(|metric| solved(&scenario, metric))
}

#[test]
fn one_who_is_down_loses_only_their_own_steps_and_a_rest_is_for_everybody_once() {
    let party = "party = { zed.stamina = 1, amy.stamina = 1 }\n";
    let steps = "step = [{}, {}, { caster = 'Amy' }, { caster = 'amy', rest_before = true }, { caster = 'zed' }]";
    assert_eq!(
        figures(&format!("{party}{steps}"), ["steps_won", "minutes", "outcome.skipped"]),
        [4.0, 4.0 * 60.0 + 480.0, 1.0]
    );
    // Amy can take no rest before her second step, but the night passes, and Zed has his.
    let party = "party = { zed.stamina = 1, amy.stamina = 0 }\n";
    assert_eq!(
        figures(&format!("{party}{steps}"), ["steps_won", "minutes"]),
        [3.0, 3.0 * 60.0 + 480.0]
    );
}

#[test]
fn the_others_steps_count_toward_a_wait_that_is_each_members_own() {
    let tables = "party = { ana = {}, bo = {} }
step = [{ ritual.daily = true }, { caster = 'bo', ritual.daily = true }, { caster = 'bo' }, { ritual.daily = true }]";
    assert_eq!(figures(tables, ["minutes"]), [60.0 + 1440.0 + 60.0]);
}

#[test]
fn a_campaign_ends_in_the_first_loss_of_anybody_and_a_required_loss_ends_it() {
    let tables = |more: &str| {
        format!(
            "party = {{ ana.stamina = 1, bo = {{}} }}\nstep = [{{}}, {{ caster = 'bo', ritual.hard = 2{more} }}, {{}}, {{ caster = 'bo', ritual.hard = 3 }}]"
        )
    };
    let metrics = ["outcome.lost", "outcome.skipped", "steps_won"];
    assert_eq!(figures(&tables(""), metrics), [0.25, 0.75, 2.25]);
    assert_eq!(figures(&tables(", required = true"), metrics), [0.25, 0.75, 1.0 + 0.75 * 1.5]);
    let desk = camp(&tables(""));
    let share =
        desk.csv("run it.toml --exact --figure 'x=share(outcome == \"lost\" and steps_won == 2)'");
    assert_close(figure(find(&share, &[("metric", "x")]), "exact"), 0.125);
    desk.prints("run it.toml --exact --out report");
    let steps = rows(&desk.read("report/steps.csv"));
    assert_close(
        figure(
            find(&steps, &[("step", "4"), ("caster", "bo"), ("metric", "after.tired")]),
            "value",
        ),
        2.0,
    );
    assert_close(figure(find(&steps, &[("step", "2"), ("metric", "won")]), "value"), 0.75);
    assert_says(&desk.prints("trace it.toml"), &["Step 2 of 4: Step 2, cast by Bo"]);
}

const TWO: &str = "party = { ana = { skill = 2, stamina = 1 }, bo = { skill = 1, stamina = 2 } }\n";

#[test]
fn best_prints_the_rota_and_what_it_gains() {
    let desk = camp(&format!(
        "{TWO}step = [{{ ritual.hard = 3 }}, {{ ritual.hard = 6 }}, {{ ritual.hard = 2 }}]"
    ));
    let answer = desk.json("best it.toml --maximize steps_won");
    assert_eq!(answer["rota"]["casters"], serde_json::json!(["bo", "ana", "bo"]));
    assert_eq!((&answer["best"]["value"], &answer["rota"]["is_proven"]), (&2.into(), &true.into()));
    desk.edit("it.toml", "hard = 6", "hard = 5");
    assert_says(
        &desk.prints("best it.toml --maximize steps_won --no-report"),
        &["2.25", "1.25 steps more", "Ana, the strongest"],
    );
}

#[test]
fn past_its_budget_best_says_that_its_rota_is_not_proven() {
    let steps = Vec::from_iter((0..14).map(|at| format!("{{ ritual.hard = {} }}", 2 + at % 2)));
    let desk = camp(&format!(
        "party = {{ ana = {{ skill = 2, stamina = 7 }}, bo = {{ skill = 1, stamina = 7 }} }}\nstep = [{}]",
        steps.join(", ")
    ));
    let answer = desk.json("best it.toml --maximize success");
    assert_says(answer["answer"].as_str().unwrap(), &["not proven best"]);
    assert_eq!(answer["best"]["value"], 1);
}

#[test]
fn a_members_keys_are_keys_like_any_other() {
    let desk =
        camp(&format!("{TWO}step = [{{ ritual.hard = 4 }}, {{ caster = 'bo', ritual.hard = 4 }}]"));
    let sweep =
        desk.csv("sweep it.toml --vary step.2.caster=ana,bo --vary party.ana.stamina=2 --exact");
    let success =
        |caster| figure(find(&sweep, &[("step.2.caster", caster), ("metric", "success")]), "exact");
    assert_eq!([success("ana"), success("bo")], [0.5625, 0.375]);
    assert_says(&desk.prints("levers it.toml --no-report"), &["party.bo.skill"]);
    desk.prints("tune it.toml --vary party.bo.skill=0..5 --target success=75% --save tuned.toml --no-report");
    assert_close(solved(&Scenario::read(desk.path("tuned.toml")).unwrap(), "success"), 0.75);
    desk.prints("check it.toml --accept");
    desk.edit("it.toml", "skill = 1", "skill = 0");
    assert_says(&desk.exits(1, "check it.toml"), &["party.bo.skill"]);
}

#[test]
fn an_unknown_member_is_an_error_at_its_line() {
    let desk = camp(&format!("{TWO}[[step]]\ncaster = 'anna'"));
    assert_says(
        &desk.exits(2, "run it.toml"),
        &["no member `anna`", "did you mean `ana`?", "it.toml:4"],
    );
    desk.edit("it.toml", "anna", "ana");
    for arguments in ["run --set party.anna.skill=1", "sweep --vary party.anna.skill=1..2"] {
        assert_says(&desk.exits(2, &format!("{arguments} it.toml")), &["no member `anna`"]);
    }
}

#[test]
fn best_play_and_advice_agree_and_advice_by_step_is_a_table() {
    let desk = Desk::new();
    let steps = "[[step]]\nritual.kind = 'identify'\n[[step]]\ncaster = 'bo'\nritual.kind = 'identify'\nrepeat = 2\n[[step]]\nritual.kind = 'magic-circle'";
    desk.write("it.toml", format!("system = 'true20'\ncaster = {{ rank = 8, conviction = 1, wealth = 20 }}\nparty = {{ ana.rank = 9, bo.fortitude = -2 }}\nplan.tries = 2\n{steps}"));
    let best = Scenario::read(desk.path("it.toml")).unwrap().with("plan.play", "best").unwrap();
    assert_conforms(&best, 50_000, "best play").unwrap();
    assert_close(figure(&desk.csv("advise it.toml")[0], "best"), solved(&best, "success"));
    let required = best.with("step.1.required", "true").unwrap();
    assert_close(solved(&required, "success"), solved(&best, "success"));
    assert_close(
        figure(&desk.csv("advise it.toml --set step.1.required=true")[0], "best"),
        solved(&best, "success"),
    );

    let top = "state.charms = 1\nritual.hard = key(1, 'Target.')";
    let spends = "if state.charms and choose('Use the charm?'):\n    state.charms = 0\n    return won\nreturn won if d(4) >= ritual.hard else lost";
    desk.write("it.rules", attempt(top, spends));
    desk.write(
        "it.toml",
        "system = 'it.rules'\nstep = [{ ritual.hard = 2, repeat = 3 }, { ritual.hard = 4 }]",
    );
    assert_says(
        &desk.prints("advise it.toml --no-report"),
        &["Use the charm? 1 to 3 Never.", "Use the charm? 4 Always."],
    );
}
