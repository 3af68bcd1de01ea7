//! Builds a campaign from its steps, each laid over the file's other tables.

use super::Settings;
use super::contents::merge;
use super::party::Party;
use crate::campaign::{Campaign, Step};
use crate::error::{Diagnostic, DiagnosticKind};
use crate::keys::Problems;
use crate::language::Extent;
use crate::systems::RuleSet;
use crate::systems::layout::{MOST_STEPS_PLAYED, STEP, StepKeys};
use crate::words::quoted;
use serde::Deserialize;
use serde_json::{Value, json};

const OWN_TABLES: [&str; 3] = ["ritual", "situation", "plan"];

/// This says who casts a step that names nobody.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DefaultCaster {
    First,
    /// A search for a rota needs a start that the rules allow.
    FirstWhoMay,
}

/// Builds the campaign, and gives each step's settings. If that gives `None`, `problems` says why.
pub(super) fn campaign(
    rule_set: &RuleSet,
    given: &Value,
    (party, default_caster): (&Party, DefaultCaster),
    extent: Extent,
    problems: &mut Problems,
) -> Option<(Campaign, Vec<Settings>)> {
    let mut shared = given.clone();
    let written = shared.as_object_mut()?.remove(STEP)?;
    let written = written.as_array()?;
    problems.forbid(
        written.is_empty(),
        "step",
        || "a campaign needs a step".into(),
        "add one, under [[step]]",
    );
    let in_place = || "a campaign has steps in place of [ritual]".into();
    problems.forbid(
        shared.get("ritual").is_some(),
        "ritual",
        in_place,
        "give each step its own, and name a key in one as step.2.ritual.KEY",
    );

    let (mut steps, mut all_settings) = (Vec::<Step>::new(), Vec::<Settings>::new());
    for (number, own) in (1..).zip(written) {
        let StepKeys { name, caster, repeat, required, rest_before } =
            StepKeys::deserialize(with_defaults(own))
                .expect("the values were checked against these keys");
        let (mut given, mut its_problems) = (shared.clone(), Problems::default());
        OWN_TABLES
            .iter()
            .filter_map(|table| Some((table, own.get(table)?)))
            .for_each(|(table, keys)| merge(&mut given[table], keys));
        its_problems.forbid(
            own["plan"].get("play").is_some(),
            "plan.play",
            || "the whole campaign is played in one way".into(),
            "set it in the file's own [plan]",
        );
        let casters = match caster.map(|typed| party.place_of(&typed)) {
            Some(Ok(named)) => named..named + 1,
            Some(Err(fault)) => {
                let key = format!("{STEP}.{number}.caster");
                problems.0.push(Diagnostic::of_key(DiagnosticKind::BadValue, &key, fault));
                continue;
            }
            None if default_caster == DefaultCaster::FirstWhoMay => 0..party.0.len().max(1),
            None => 0..1,
        };
        let mut each = casters.map(|caster| {
            let mut found = Problems::default();
            (
                caster,
                rule_set.build(party.cast_by(caster, given.clone()), extent, &mut found),
                found,
            )
        });
        let first = each.next()?;
        let other = (!first.2.0.is_empty()).then(|| each.find(|(.., found)| found.0.is_empty()));
        let (caster, built, found) = other.flatten().unwrap_or(first);
        its_problems.0.extend(found.0.into_iter().map(|it| party.owning(caster, it, &shared)));

        let name = name.filter(|name| !name.is_empty());
        for problem in its_problems.0 {
            let problem = in_step(problem, number, name.as_deref(), own, &shared);
            problems.0.extend((!problems.0.contains(&problem)).then_some(problem));
        }
        if let Some((settings, mut script, sheet, plan)) = built {
            script.shares_its_caster = true;
            let is_the_same = |(step, other): (&Step, &Settings)| {
                step.caster == caster && other.full["ritual"] == settings.full["ritual"]
            };
            let ritual =
                steps.iter().zip(&all_settings).position(is_the_same).unwrap_or(steps.len());
            let name = name.unwrap_or(format!("Step {number}"));
            steps.push(Step {
                name,
                script: script.into(),
                sheet,
                plan,
                repeat,
                caster,
                ritual,
                is_required: required,
                rests_before: rest_before,
            });
            all_settings.push(settings);
        }
    }
    let played: usize = steps.iter().map(|step| step.repeat).sum();
    let too_long =
        || format!("with their repeats there are {played} steps, and the limit is 1,000");
    problems.forbid(
        played > MOST_STEPS_PLAYED,
        "step",
        too_long,
        "lower `repeat`, or split the campaign",
    );
    problems.0.is_empty().then(|| (Campaign::new(steps, &party.0), all_settings))
}

fn with_defaults(step: &Value) -> Value {
    let mut full: Value = StepKeys::keys()
        .iter()
        .filter_map(|key| Some((&key.name, key.default()?.clone())))
        .collect();
    merge(&mut full, step);
    full
}

/// Places a problem at the step's own key if it has one, and else at the file's, or at the step.
fn in_step(
    problem: Diagnostic,
    number: usize,
    name: Option<&str>,
    own: &Value,
    shared: &Value,
) -> Diagnostic {
    let sets =
        |tables: &Value| tables.pointer(&format!("/{}", problem.key.replace('.', "/"))).is_some();
    let is_of_a_step = OWN_TABLES.iter().any(|table| problem.key.starts_with(table));
    if problem.kind == DiagnosticKind::MissingKey && !is_of_a_step {
        return problem;
    }
    let key = if is_of_a_step && (sets(own) || !sets(shared)) {
        format!("step.{number}.{}", problem.key)
    } else {
        problem.key.clone()
    };
    Diagnostic { key, ..named(problem, number, name) }
}

pub(super) fn named(problem: Diagnostic, number: usize, name: Option<&str>) -> Diagnostic {
    let name = name.map(|name| format!(", {}", quoted(name))).unwrap_or_default();
    Diagnostic { message: format!("in step {number}{name}: {}", problem.message), ..problem }
}

/// Gives the file's own tables with their defaults, and every step in full.
pub(super) fn settings(rule_set: &RuleSet, given: Value, steps: &[Settings]) -> Settings {
    let mut full = given.clone();
    let written = full["step"].take();
    rule_set.fill(&mut full, &mut Problems::default());
    full["ritual"] = json!({});
    let in_full = written.as_array().into_iter().flatten().zip(steps).map(|(own, settings)| {
        let mut own = with_defaults(own);
        OWN_TABLES.iter().for_each(|table| own[table] = settings.full[table].clone());
        own
    });
    full["step"] = in_full.collect();
    Settings { given, full }
}
