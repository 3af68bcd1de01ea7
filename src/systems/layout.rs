//! Defines the keys that every scenario has, and how a system's tables sit among them.

use crate::engine::Plan;
use crate::keys::{Key, Shape};
use crate::language::OwnKey;
use serde::Deserialize;
use serde_json::json;

pub(crate) const MOST_TRIALS: u64 = 1_000_000_000_000;
pub(crate) const USUAL_TRIALS: u64 = 1_000_000;
pub(crate) const USUAL_SEED: u64 = 1;

/// A campaign may have so many steps as they are written, and so many with their repeats.
pub(crate) const MOST_STEPS_WRITTEN: usize = 100;
pub(crate) const MOST_STEPS_PLAYED: usize = 1000;
const MOST_IN_A_PARTY: usize = 8;

/// These keys stand at the top of a scenario, before any table.
#[derive(Deserialize)]
pub(crate) struct TopKeys {
    pub(crate) name: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) trials: u64,
    pub(crate) seed: u64,
}

impl TopKeys {
    fn keys() -> Vec<Key> {
        vec![
            key(
                "name",
                "The name in reports. By default, the file's name without `.toml`.",
                Shape::Text(200),
            )
            .example("A ritual of my own"),
            key("description", "Shown in the report.", Shape::Text(5000))
                .example("What this scenario is for."),
            key("trials", "How many trials to play.", Shape::Count(1..=MOST_TRIALS.into()))
                .or(USUAL_TRIALS),
            key("seed", "The same seed gives the same figures.", Shape::Whole(0..=u64::MAX.into()))
                .or(USUAL_SEED),
        ]
    }
}

/// A style says how a player's decisions are made.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PlayStyle {
    Usual,
    Best,
}

/// Every system has these keys under `[plan]`.
#[derive(Deserialize)]
pub(crate) struct PlanKeys {
    pub(crate) tries: u32,
    pub(crate) successes: u32,
    pub(crate) rest: bool,
    pub(crate) rest_minutes: f64,
    pub(crate) play: PlayStyle,
}

impl PlanKeys {
    fn keys() -> Vec<Key> {
        let (tries, minutes) = (
            Shape::Whole(1..=Plan::MOST_TRIES.into()),
            Shape::Number { range: 0.0..=1e6, step: 60.0 },
        );
        let play = key(
            "play",
            "How a player's decisions are made: as usual, or for the best chance of success.",
            Shape::Choice(["usual".into(), "best".into()].into()),
        );
        vec![
            key("tries", "The most attempts at the ritual in one trial.", tries.clone()).or(1),
            key("successes", "The trial stops, won, at this many successes.", tries).or(1),
            key(
                "rest",
                "Whether the caster recovers before each further try. Money never comes back.",
                Shape::Switch,
            )
            .or(false),
            key(
                "rest_minutes",
                "The minutes that a rest takes, in the systems where it restores something.",
                minutes,
            )
            .or(Plan::NIGHT),
            Key { is_no_lever: true, ..play.or("usual") },
        ]
    }
}

/// A campaign's step has these keys beside its tables.
#[derive(Deserialize)]
pub(crate) struct StepKeys {
    pub(crate) name: Option<String>,
    pub(crate) caster: Option<String>,
    pub(crate) repeat: usize,
    pub(crate) required: bool,
    pub(crate) rest_before: bool,
}

impl StepKeys {
    pub(crate) fn keys() -> Vec<Key> {
        vec![
            key("name", "The step's name in reports.", Shape::Text(200)),
            key(
                "caster",
                "The member of the party who casts it. By default, the first.",
                Shape::Text(60),
            ),
            key(
                "repeat",
                "How many such steps it stands for.",
                Shape::Whole(1..=MOST_STEPS_PLAYED as i128),
            )
            .or(1),
            key("required", "Whether losing it ends the trial.", Shape::Switch).or(false),
            key(
                "rest_before",
                "Whether everybody rests first, unless it is the very first step.",
                Shape::Switch,
            )
            .or(false),
        ]
    }
}

fn key(name: &str, meaning: &str, shape: Shape) -> Key {
    Key::from(shape).named(name, meaning)
}

pub(crate) const STEP: &str = "step";
pub(crate) const PARTY: &str = "party";
pub(crate) const POPULATION: &str = "population";

/// These keys and tables are read by themselves, and are no settings of the ritual.
pub(crate) const SPECIAL: [&str; 6] =
    ["system", "extends", "sweep", "expect", "figures", POPULATION];

/// Gives every key of a scenario file: the top keys, the five tables with a system's own keys, the steps and the party.
pub(super) fn file_keys(own: &[OwnKey]) -> Vec<Key> {
    let sections = [
        ("caster", "Who casts.", Vec::new()),
        ("ritual", "What is cast.", Vec::new()),
        ("situation", "Helpers, hazards and surroundings.", Vec::new()),
        ("plan", "Retries, rest and learning.", PlanKeys::keys()),
        ("rules", "Rulings and house rules.", Vec::new()),
    ];
    let sections = sections.map(|(name, meaning, mut keys)| {
        keys.extend(own.iter().filter(|own| own.table == name).map(|own| own.key.clone()));
        key(name, meaning, Shape::Table(keys)).or(json!({}))
    });
    let step = Shape::Table([&StepKeys::keys(), &sections[1..4]].concat());
    let steps = key(
        STEP,
        "A campaign's rituals, in place of [ritual]. A step's tables are laid over the file's.",
        Shape::List(step.into(), 0..=MOST_STEPS_WRITTEN),
    );
    let party = key(
        PARTY,
        "The members of a party, each with keys of their own that are laid over [caster].",
        Shape::Named(sections[0].shape.clone().into(), MOST_IN_A_PARTY),
    );
    [TopKeys::keys(), sections.into(), vec![steps, party]].concat()
}
