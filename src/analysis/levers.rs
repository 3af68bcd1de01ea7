//! Works out `levers`, a sensitivity analysis: moves each key by one step, and ranks the changes in a figure.

use super::cells::IfAllowed;
use super::estimate::Difference;
use super::{Analyst, Estimate};
use crate::engine::Metric;
use crate::error::Error;
use crate::keys::DIE_SIDES;
use crate::keys::{Mark, Shape, label};
use crate::scenario::{Address, Measure, Scenario, Setting};
use crate::systems::layout::{PARTY, STEP};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LeverGroup {
    /// These keys describe the caster, the ritual, the situation and the plan.
    Scenario,
    /// These keys are our readings of the text.
    Ruling,
    /// These keys are the constants of the source and the host game.
    Rule,
}

impl LeverGroup {
    pub(crate) fn name(self) -> &'static str {
        ["scenario", "ruling", "rule"][self as usize]
    }
}

pub(crate) struct Lever {
    pub(crate) key: Address,
    pub(crate) group: LeverGroup,
    pub(crate) from: Value,
    /// A number has a step down and a step up; anything else has one move.
    pub(crate) moves: Vec<LeverMove>,
}

pub(crate) struct LeverMove {
    pub(crate) to: Value,
    pub(crate) found: IfAllowed<Estimate>,
    pub(crate) change: Option<Difference>,
}

impl LeverMove {
    /// Making a figure exist or vanish is the largest change of all. Sizes are in single precision, so that
    /// rounding breaks no ties.
    pub(crate) fn size(&self, base: &Estimate) -> f32 {
        match (&self.found, self.change) {
            (_, Some(change)) => change.amount.abs() as f32,
            (Ok(found), None) if found.differs_significantly(base) => f32::INFINITY,
            _ => 0.0,
        }
    }
}

impl Lever {
    pub(crate) fn size(&self, base: &Estimate) -> f32 {
        self.moves.iter().map(|step| step.size(base)).fold(0.0, f32::max)
    }
}

pub(crate) struct Largest<'a> {
    pub(crate) lever: &'a Lever,
    pub(crate) step: &'a LeverMove,
    /// So many other levers are as large, or too nearly so for the samples to tell.
    pub(crate) equals: usize,
}

pub(crate) struct Levers {
    pub(crate) scenario: Scenario,
    pub(crate) measure: Measure,
    pub(crate) base: Estimate,
    /// The levers are sorted by group, and then the largest first.
    pub(crate) levers: Vec<Lever>,
}

impl Analyst<'_> {
    pub(crate) fn levers(&self, scenario: Scenario, metric: &str) -> Result<Levers, Error> {
        let analyst = self.deciding();
        let measure = Measure::parse(metric, &scenario.ritual.sheet)?;
        let mut levers = Vec::new();
        for section in scenario.rule_set().sections() {
            for key in section.children().iter().filter(|key| !key.is_no_lever) {
                let group = match key.mark {
                    _ if section.name != "rules" => LeverGroup::Scenario,
                    Mark::Ruling(_) => LeverGroup::Ruling,
                    Mark::Source | Mark::Host => LeverGroup::Rule,
                };
                list(&scenario, &format!("{}.{}", section.name, key.name), group, &mut levers);
            }
        }

        for path in scenario.given_keys().into_keys().filter(|path| path.starts_with(STEP)) {
            if Address::new(scenario.rule_set(), &path)
                .is_ok_and(|address| !address.key().is_no_lever && address.key().name != "repeat")
            {
                list(&scenario, &path, LeverGroup::Scenario, &mut levers);
            }
        }

        for member in scenario.settings.full[PARTY].as_object().into_iter().flat_map(|it| it.keys())
        {
            for key in scenario.rule_set().section("caster").iter().filter(|key| !key.is_no_lever) {
                list(
                    &scenario,
                    &format!("{PARTY}.{member}.{}", key.name),
                    LeverGroup::Scenario,
                    &mut levers,
                );
            }
        }

        let moves: Vec<Setting> = levers
            .iter()
            .flat_map(|lever| lever.moves.iter().map(|step| lever.key.to(step.to.clone())))
            .collect();
        analyst.progress.expect(1);
        let base = analyst.analyze(&scenario)?.measure(&measure);
        let found = analyst.cells(
            &scenario.draft,
            moves.len(),
            |cell| vec![moves[cell].clone()],
            |_, results| {
                (
                    results.measure(&measure),
                    results.measure(&Measure::mean(Metric::TRIES)).value() > Some(0.0),
                )
            },
        )?;
        let steps = levers.iter_mut().flat_map(|lever| {
            let is_a_switch = matches!(lever.key.shape(), Shape::Switch);
            lever.moves.iter_mut().map(move |step| (step, is_a_switch))
        });
        for ((step, is_a_switch), found) in steps.zip(found) {
            // A switch that the caster cannot pay for, such as a Power Trick with no Hero Point, is no lever.
            step.found = found.and_then(|(figure, is_begun)| {
                if is_begun || !is_a_switch { Ok(figure) } else { Err("unaffordable".into()) }
            });
            step.change = step.found.as_ref().ok().and_then(|found| found.minus(&base));
        }
        levers.retain(|lever| lever.moves.iter().any(|step| step.found.is_ok()));
        levers.sort_by(|a, b| a.group.cmp(&b.group).then(b.size(&base).total_cmp(&a.size(&base))));
        Ok(Levers { scenario, measure, base, levers })
    }
}

/// Gives each other reading of each ruling: one step from ours, in every way that there is.
pub(crate) fn other_readings(scenario: &Scenario) -> Vec<Setting> {
    let mut levers = Vec::new();
    for (key, ..) in scenario.rules().filter(|(key, ..)| matches!(key.mark, Mark::Ruling(_))) {
        list(scenario, &format!("rules.{}", key.name), LeverGroup::Ruling, &mut levers);
    }
    let settings = |lever: Lever| lever.moves.into_iter().map(move |step| lever.key.to(step.to));
    levers.into_iter().flat_map(settings).collect()
}

/// Adds the levers at and below a key.
fn list(scenario: &Scenario, path: &str, group: LeverGroup, levers: &mut Vec<Lever>) {
    let Ok(key) = Address::new(scenario.rule_set(), path) else { return };
    let Some(from) = scenario.value(&key) else { return };
    let number = from.as_f64().unwrap_or_default();
    let either_side = |step: f64, range: &std::ops::RangeInclusive<f64>| {
        [(number - step).max(*range.start()), (number + step).min(*range.end())]
            .map(|to| format!("{to:.9}"))
            .to_vec()
    };
    let neighbours = |ladder: &[i64]| {
        let (below, above) = (
            ladder.iter().rfind(|&&rung| (rung as f64) < number),
            ladder.iter().find(|&&rung| rung as f64 > number),
        );
        below.into_iter().chain(above).map(i64::to_string).collect()
    };
    let mut inside = |names: Vec<String>| {
        names.iter().for_each(|name| list(scenario, &format!("{path}.{name}"), group, levers))
    };
    let ways: Vec<Vec<String>> = match key.shape() {
        Shape::Whole(_) | Shape::Count(_) => {
            vec![vec![(number - 1.0).to_string(), (number + 1.0).to_string()]]
        }
        Shape::Number { step, range } => vec![either_side(*step, range)],
        Shape::Chance => vec![either_side(0.1, &(0.0..=1.0))],
        Shape::Die => vec![neighbours(&DIE_SIDES)],
        Shape::OneOf(ladder) => vec![neighbours(ladder)],
        Shape::Switch => vec![vec![(from != true).to_string()]],
        Shape::Choice(names) => names.iter().map(|name| vec![name.to_string()]).collect(),
        Shape::Set(names) => return inside(names.iter().map(|name| name.to_string()).collect()),
        Shape::Table(_) | Shape::Named(..) => {
            return inside(
                from.as_object().into_iter().flat_map(|table| table.keys().cloned()).collect(),
            );
        }
        Shape::List(_, length) if length.start() == length.end() => {
            return inside((1..=*length.end()).map(|entry| entry.to_string()).collect());
        }
        Shape::List(..) | Shape::Text(_) => return,
    };
    for way in ways {
        let in_range = way.iter().filter_map(|to| Setting::new(scenario.rule_set(), path, to).ok());
        let moved = in_range.filter(|setting| label(&setting.value) != label(&from));
        let moves = moved
            .map(|setting| LeverMove { to: setting.value, found: Err(String::new()), change: None })
            .collect();
        levers.push(Lever { key: key.clone(), group, from: from.clone(), moves });
    }
}

impl Levers {
    /// Gives the largest move in one group or in all, unless none changes the figure.
    pub(crate) fn largest(&self, group: Option<LeverGroup>) -> Option<Largest<'_>> {
        let levers =
            self.levers.iter().filter(|lever| group.is_none_or(|group| lever.group == group));
        let lever = levers.clone().reduce(|best, next| {
            if next.size(&self.base) > best.size(&self.base) { next } else { best }
        })?;
        let size = Some(lever.size(&self.base)).filter(|&size| size > 0.0)?;
        let step = lever.moves.iter().rfind(|step| step.size(&self.base) == size)?;
        let noise = step.change.map_or(0.0, |change| change.margin) as f32;
        let equals = levers
            .filter(|other| other.size(&self.base) >= size - noise && other.size(&self.base) > 0.0)
            .count()
            - 1;
        Some(Largest { lever, step, equals })
    }
}
