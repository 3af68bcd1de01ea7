//! Checks a [`Draft`] against the rules, which gives a [`Scenario`], or else each problem at its line.

use super::Draft;
use super::values::join;
use super::{Address, Demand, Measure, Scenario, Setting, Settings, steps};
use crate::campaign::Campaign;
use crate::error::DiagnosticKind::BadValue;
use crate::error::{Diagnostic, Error, Fix, Location};
use crate::keys::{Presence, Problems};
use crate::language::Extent;
use crate::systems::layout::{PARTY, POPULATION, PlanKeys, PlayStyle, STEP, TopKeys};
use crate::words::{list, person};
use serde::Deserialize;
use serde_json::Value;

impl Draft {
    /// Checks the draft against the rules.
    ///
    /// # Errors
    /// With everything that they do not allow.
    pub fn scenario(&self) -> Result<Scenario, Error> {
        let mut problems = Problems::default();
        let scenario = self.build(Extent::Whole, &mut problems);
        scenario.iter().for_each(|scenario| self.check_tables(scenario, &mut problems));
        scenario
            .filter(|_| problems.0.is_empty())
            .ok_or_else(|| Error::of_a_file(self.placed(problems)))
    }

    /// Gives the scenario, or else the first rule that forbids it.
    pub(crate) fn cell(&self) -> Result<Scenario, String> {
        self.allowed(Extent::Whole)
    }

    /// Does as [`Self::cell`] for one of many, whose facts and notes nobody will read.
    pub(crate) fn cell_for_figures(&self) -> Result<Scenario, String> {
        self.allowed(Extent::Figures)
    }

    fn allowed(&self, extent: Extent) -> Result<Scenario, String> {
        let mut problems = Problems::default();
        let scenario = self.build(extent, &mut problems).filter(|_| problems.0.is_empty());
        scenario.ok_or_else(|| problems.0.swap_remove(0).message)
    }

    /// Gives what the file's `[expect]` table demands.
    pub(crate) fn demands(&self, scenario: &Scenario) -> Vec<Demand> {
        let expectations = self.file.contents.expectations.iter();
        expectations
            .filter_map(|expectation| expectation.resolve(&scenario.ritual.sheet).ok())
            .collect()
    }

    fn check_tables(&self, scenario: &Scenario, problems: &mut Problems) {
        let sheet = &scenario.ritual.sheet;
        for expectation in &self.file.contents.expectations {
            if let Err(fault) = expectation.resolve(sheet) {
                problems.0.push(Diagnostic::of_key(
                    BadValue,
                    &join("expect", &expectation.measure),
                    fault,
                ));
            }
        }
        let other = sheet.alternative.iter().map(|it| ("other_reading", &it.key, &it.value));
        let learned = sheet.once_learned.iter().map(|(key, value)| ("once_learned", key, value));
        for (declaration, key, value) in other.chain(learned) {
            if let Err((why, fix)) =
                Address::resolve(&self.rule_set, key).and_then(|it| it.read(value))
            {
                problems.add(
                    "system",
                    format!("the rules' {declaration}() sets `{key}`: {why}"),
                    fix,
                );
            }
        }
        if let Some(Err(fault)) =
            self.sweep().and_then(|s| s.metric.as_ref()).map(|m| Measure::resolve(m, sheet))
        {
            problems.0.push(Diagnostic::of_key(BadValue, "sweep.metric", fault));
        }
    }

    /// Reports the bad values, and what the rules say whatever those were meant to be.
    pub(super) fn all_problems(&self) -> Error {
        let misread = &self.file.contents.problems;
        if misread.iter().any(|problem| problem.key.starts_with(STEP)) {
            let named = misread.iter().map(|problem| {
                match problem
                    .key
                    .strip_prefix("step.")
                    .and_then(|key| key.split('.').next()?.parse::<usize>().ok())
                {
                    Some(number) => steps::named(
                        problem.clone(),
                        number,
                        self.file.contents.given[STEP][number - 1]["name"].as_str(),
                    ),
                    None => problem.clone(),
                }
            });
            return Error::of_a_file(named.collect());
        }
        let unsure = Vec::from_iter(
            misread
                .iter()
                .flat_map(keys_meant)
                .filter_map(|path| Address::resolve(&self.rule_set, &path).ok()),
        );
        // An example stands in for a required value, so that the rest can be judged.
        let required = unsure.iter().filter(|address| address.key().presence == Presence::Required);
        let stand_ins = Vec::from_iter(
            required.filter_map(|address| Some(address.to(address.key().example.clone()?))),
        );
        let problems_with = |guess: Option<Setting>| {
            let mut problems = Problems::default();
            if let Some(scenario) =
                self.with(stand_ins.iter().chain(&guess)).build(Extent::Whole, &mut problems)
            {
                self.check_tables(&scenario, &mut problems);
            }
            problems
        };
        let mut problems = problems_with(None);
        problems
            .0
            .retain(|problem| unsure.iter().all(|address| !address.is_at_or_below(&problem.key)));
        for guess in unsure.iter().flat_map(|address| {
            address.shape().extremes().into_iter().map(|value| address.to(value))
        }) {
            let still = problems_with(Some(guess)).0;
            problems.0.retain(|problem| {
                still.iter().any(|other| (&other.key, &other.fix) == (&problem.key, &problem.fix))
            });
        }
        Error::of_a_file([misread.clone(), self.placed(problems)].concat())
    }

    /// Names the scenario, for a message that points into a rule file.
    pub(crate) fn whose(&self) -> String {
        let with = if self.overrides.is_empty() {
            String::new()
        } else {
            format!(", with {}", list(&self.overrides, "and"))
        };
        format!("The scenario is {}{with}.", self.origin())
    }

    fn placed(&self, problems: Problems) -> Vec<Diagnostic> {
        let place = |key: &str| {
            let is_overridden =
                self.overrides.iter().any(|setting| setting.address.to_string().starts_with(key));
            let written_at =
                |key: &str| self.file.contents.places.iter().rev().find(|(path, _)| path == key);
            // What a step or a member lacks is shown at its table.
            let step = key
                .match_indices('.')
                .nth(1)
                .map(|(end, _)| &key[..end])
                .filter(|_| key.starts_with(STEP) || key.starts_with(PARTY));
            let written = written_at(key).filter(|_| !is_overridden).or_else(|| written_at(step?));
            let whole = self.row_origin().and_then(|row_origin| row_origin.place.span.clone());
            written
                .map_or(Location { source: self.file.source.clone(), span: whole }, |(_, place)| {
                    place.clone()
                })
        };
        problems
            .0
            .into_iter()
            .map(|problem| {
                if problem.location.is_some() {
                    let is_in_the_rules = !problem.key.starts_with(POPULATION);
                    let notes =
                        is_in_the_rules.then(|| self.whose()).into_iter().chain(problem.notes);
                    return Diagnostic { notes: notes.collect(), ..problem };
                }
                let place = place(&problem.key);
                self.row_origin()
                    .into_iter()
                    .fold(problem.at(place), |problem, row_origin| row_origin.owning(problem))
            })
            .collect()
    }

    /// Applies the overrides and builds the scenario. If that gives `None`, `problems` says why.
    fn build(&self, extent: Extent, problems: &mut Problems) -> Option<Scenario> {
        // A formula may name a fact that only a report needs.
        let extent = if self.figures.is_empty() { extent } else { Extent::Whole };
        let mut scenario = match self.draws() {
            draws if draws.is_empty() => self.build_one(&[], extent, problems),
            draws => self.build_a_population(draws, extent, problems),
        }?;
        if !self.figures.is_empty() {
            scenario.bind_figures(&self.figures, problems);
        }
        Some(scenario)
    }

    /// Gives what its files set, with some keys that were `drawn` and then its overrides.
    fn given_with(&self, drawn: &[Setting], problems: &mut Problems) -> Option<Value> {
        let mut given = self.file.contents.given.clone();
        for setting in drawn.iter().chain(&self.overrides) {
            setting.apply(&mut given).unwrap_or_else(|fault| {
                problems.0.push(Diagnostic::of_key(BadValue, &setting.address.to_string(), fault))
            });
        }
        self.file.contents.party.refuse_strangers(&given, problems);
        problems.0.is_empty().then_some(given)
    }

    /// Gives its tables for a party's first member, without any steps.
    pub(crate) fn tables_of_a_caster(
        &self,
        drawn: &[Setting],
        problems: &mut Problems,
    ) -> Option<Value> {
        let mut given = self.file.contents.party.cast_by(0, self.given_with(drawn, problems)?);
        given.as_object_mut()?.remove(STEP);
        Some(given)
    }

    pub(super) fn build_one(
        &self,
        drawn: &[Setting],
        extent: Extent,
        problems: &mut Problems,
    ) -> Option<Scenario> {
        let (given, party) = (self.given_with(drawn, problems)?, &self.file.contents.party);
        let (mut settings, campaign, steps) = if given.get(STEP).is_some() {
            let casters = (party, self.default_caster);
            let (campaign, steps) =
                steps::campaign(&self.rule_set, &given, casters, extent, problems)?;
            (steps::settings(&self.rule_set, given, &steps), campaign, steps)
        } else if let Some(first) = party.0.first() {
            let mut found = Problems::default();
            let built = self.rule_set.build(party.cast_by(0, given.clone()), extent, &mut found);
            problems.0.extend(found.0.into_iter().map(|problem| party.owning(0, problem, &given)));
            let (_, script, mut sheet, plan) = built?;
            sheet.rule_notes.push(format!("{} casts, as the party's first member.", person(first)));
            let mut full = given.clone();
            self.rule_set.fill(&mut full, &mut Problems::default());
            (Settings { given, full }, Campaign::of_a_scenario(script, sheet, plan), Vec::new())
        } else {
            let (settings, script, sheet, plan) = self.rule_set.build(given, extent, problems)?;
            (settings, Campaign::of_a_scenario(script, sheet, plan), Vec::new())
        };
        party.fill(&mut settings.full);
        let top = TopKeys::deserialize(&settings.full)
            .expect("the values were checked against these keys");
        let ritual = campaign.ritual(settings.table::<PlanKeys>("plan").play == PlayStyle::Best);
        Some(Scenario {
            draft: self.clone(),
            population: None,
            figures: Default::default(),
            settings,
            ritual,
            campaign,
            steps,
            name: top
                .name
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| self.file.stem.clone()),
            description: top.description.unwrap_or_default(),
            trials: top.trials,
            seed: top.seed,
        })
    }
}

/// Gives the keys that a misread entry may have been meant to set.
fn keys_meant(misread: &Diagnostic) -> Vec<String> {
    let table = misread.key.rsplit_once('.').map_or("", |(table, _)| table);
    match &misread.fix {
        _ if misread.kind == BadValue => vec![misread.key.clone()],
        Some(Fix::Nearest(name)) => vec![join(table, name)],
        Some(Fix::Elsewhere(paths)) => paths.clone(),
        _ => Vec::new(),
    }
}
