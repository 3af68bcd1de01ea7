//! Lists what a player settles before a ritual, for `best` to search.

use super::{Address, Scenario, Setting};
use crate::campaign::Campaign;
use crate::error::Error;
use crate::keys::{Shape, label, number_value, written};
use crate::language::{Offer, OwnKey};
use crate::systems::layout::{PARTY, STEP};
use crate::words::person;
use serde_json::Value;

const MOST_BUILDS: usize = 100_000;

/// This is one thing that a player decides before the ritual. The first option is to do nothing
/// special.
#[derive(Clone, Debug)]
pub(crate) struct UpfrontDecision(pub(crate) Vec<Pick>);

/// A pick is one option of a decision.
#[derive(Clone, Debug)]
pub(crate) struct Pick {
    pub(crate) label: String,
    pub(crate) settings: Vec<Setting>,
}

/// This says what a decision is for, if not for the whole scenario.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Whose<'a> {
    Step(usize),
    Member(&'a str),
}

impl Scenario {
    /// Gives the numbers of the steps, as written, whose casters are still to be chosen from a party.
    pub(crate) fn open_steps(&self) -> Vec<usize> {
        let is_drawn = |number: usize| {
            self.population
                .as_ref()
                .is_some_and(|it| it.grid.overlaps(&format!("{STEP}.{number}.caster")))
        };
        let steps = (1..).zip(self.settings.given[STEP].as_array().into_iter().flatten());
        let open =
            steps.filter(|&(number, step)| step.get("caster").is_none() && !is_drawn(number));
        open.map(|(number, _)| number).filter(|_| self.campaign.party.len() > 1).collect()
    }

    /// Gives the setting that has a member cast the step of this number.
    pub(crate) fn casting(&self, step: usize, member: usize) -> Setting {
        let address = Address::resolve(self.rule_set(), &format!("{STEP}.{step}.caster"));
        address.expect("every step has a caster").to(self.campaign.party[member].as_str().into())
    }

    /// Each of a campaign's steps decides on its own tables, and each caster's keys are decided once.
    pub(crate) fn decisions(&self) -> Result<Vec<UpfrontDecision>, Error> {
        let keys = self.rule_set().rulebook.keys.iter().filter(|own| own.is_the_players);
        let (of_keys, steps) = (Error::gather(keys.map(offer))?, &self.steps);
        let (mut all, mut shared) = (Vec::new(), Vec::new());
        // In a population, the rules may offer some members more than others.
        let options =
            |it: &Campaign| it.scripts().flat_map(|it| &it.offers).map(Vec::len).sum::<usize>();
        let campaigns = self.each_played().into_iter().rev().map(|(_, campaign)| campaign);
        let campaign = campaigns.max_by_key(|it| options(it)).unwrap_or(&self.campaign);
        let first_member = self.draft.file.contents.party.0.first();
        for (number, (script, member)) in
            (1..).zip(campaign.scripts().zip(campaign.casters_as_written()))
        {
            let member = member.or(first_member).map(String::as_str);
            for offer in script.offers.iter().chain(&of_keys) {
                let (key, _) = &offer[0].1[0];
                let whose = member.filter(|_| key.starts_with("caster.")).map(Whose::Member);
                if !steps.is_empty() && !key.starts_with("caster.") && !key.starts_with("rules.") {
                    all.push(self.decision(offer, Some(Whose::Step(number)))?);
                } else if number == 1 || !shared.contains(&(key, whose)) {
                    shared.push((key, whose));
                    all.push(self.decision(offer, whose)?);
                }
            }
        }
        if all.iter().fold(1usize, |builds, decision| builds.saturating_mul(decision.0.len()))
            > MOST_BUILDS / steps.len().max(1).pow(2)
        {
            let fix = match self.campaign.party.len() {
                0 | 1 => {
                    "ask about one ritual or a shorter campaign, or narrow the keys that have player=True"
                }
                _ => {
                    "to find who should cast a step, take out its `caster`; for the other choices, ask about one ritual"
                }
            };
            return Err(Error::with_help(
                "the player's choices make too many builds: the limit is 100,000, divided by the square of the steps",
                fix,
            ));
        }
        Ok(all)
    }

    /// Where only a ritual that was changed must be learned, gives the picks that leave it as written,
    /// and the setting that takes its learning out.
    pub(crate) fn already_known(
        &self,
        decisions: &[UpfrontDecision],
    ) -> Option<(Vec<usize>, Setting)> {
        let sheet = &self.ritual.sheet;
        let (key, value) = sheet.once_learned.as_ref().filter(|_| sheet.is_known_as_written)?;
        let as_written = |UpfrontDecision(options): &UpfrontDecision| {
            // A key that every option sets alike is no part of the decision.
            let is_in_all = |it: &Setting| {
                options
                    .iter()
                    .all(|pick| pick.settings.iter().any(|own| own.to_string() == it.to_string()))
            };
            let holds =
                |it: &Setting| is_in_all(it) || self.value(&it.address).as_ref() == Some(&it.value);
            options.iter().position(|pick| pick.settings.iter().all(holds))
        };
        Some((
            decisions.iter().map(as_written).collect::<Option<_>>()?,
            Setting::new(self.rule_set(), key, value).ok()?,
        ))
    }

    fn decision(&self, offer: &Offer, whose: Option<Whose>) -> Result<UpfrontDecision, Error> {
        let setting = |(key, value): &(String, Value)| {
            let path = match (whose, key.strip_prefix("caster.")) {
                (Some(Whose::Step(number)), _) => format!("{STEP}.{number}.{key}"),
                (Some(Whose::Member(name)), Some(key)) => format!("{PARTY}.{name}.{key}"),
                _ => key.clone(),
            };
            let address = Address::resolve(self.rule_set(), &path).map_err(|(why, fix)| {
                Error::with_help(format!("the rules' offer() sets `{key}`: {why}"), fix)
            })?;
            match address.shape().admitted(value.clone()) {
                Some(value) => Ok(address.to(value)),
                None => Err(Error::with_help(
                    format!(
                        "the rules offer {} for `{key}`, which it does not take",
                        written(value)
                    ),
                    format!("in offer(), give {}", address.shape().described()),
                )),
            }
        };
        let pick = |(label, settings): &(String, Vec<_>)| {
            let label = match whose {
                Some(Whose::Step(number)) => format!("{label} in step {number}"),
                Some(Whose::Member(name)) => format!("{label} for {}", person(name)),
                None => label.clone(),
            };
            Ok(Pick {
                label,
                settings: settings.iter().map(setting).collect::<Result<_, Error>>()?,
            })
        };
        offer.iter().map(pick).collect::<Result<_, Error>>().map(UpfrontDecision)
    }
}

/// Offers each value of a key. Its default stands for doing nothing special.
fn offer(OwnKey { table, key, .. }: &OwnKey) -> Result<Offer, Error> {
    let (path, words) = (format!("{table}.{}", key.name), key.name.replace('_', " "));
    let tenths = |low: f64, high: f64| {
        Vec::from_iter((0..=10).map(|tenth| {
            number_value(crate::words::significant(
                low + (high - low) * f64::from(tenth) / 10.0,
                12,
            ))
        }))
    };
    let mut values = match &key.shape {
        Shape::Whole(range) if range.end() - range.start() < 1000 => {
            range.clone().map(|whole| (whole as i64).into()).collect()
        }
        Shape::Number { range, .. } if range.end() - range.start() < 1e15 => {
            tenths(*range.start(), *range.end())
        }
        Shape::Chance => tenths(0.0, 1.0),
        Shape::Switch | Shape::Die | Shape::Choice(_) | Shape::OneOf(_) => key.shape.extremes(),
        _ => {
            let fix =
                "in the rule file, give it `choices`, or a `min` and a `max` under 1,000 apart";
            return Err(Error::with_help(
                format!("`{path}` is the player's, but has too many values to try"),
                fix,
            ));
        }
    };
    values.retain(|value| Some(value) != key.default());
    let option = |value: Value| {
        let label = match value {
            Value::Bool(true) => words.clone(),
            Value::Bool(false) => format!("no {words}"),
            _ => format!("{words} {}", label(&value)),
        };
        (label, vec![(path.clone(), value)])
    };
    Ok(key.default().cloned().into_iter().chain(values).map(option).collect())
}
