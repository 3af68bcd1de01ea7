//! The keys that every scenario has, and how a system's tables sit among them.

use crate::campaign::Campaign;
use crate::engine::Plan;
use crate::keys::shapes::*;
use crate::keys::{Key, Shape};

pub(crate) const MOST_TRIALS: u64 = 1_000_000_000_000;
pub(crate) const USUAL_TRIALS: u64 = 1_000_000;
pub(crate) const USUAL_SEED: u64 = 1;

choices! {
    enum Play { Usual = "usual", Best = "best" }
}

keys! {
    struct Top {
        /// The name in reports. By default, the file's name without `.toml`.
        name: Option<String> = Key::from(Shape::Text(200)).example("A ritual of my own"),
        /// Shown in the report.
        description: Option<String> = Key::from(Shape::Text(5000)).example("What this scenario is for."),
        /// How many trials to play.
        trials: u64 = Key::from(Shape::Count(1..=MOST_TRIALS.into())).or(USUAL_TRIALS),
        /// The same seed gives the same figures.
        seed: u64 = whole(0..=u64::MAX.into()).or(USUAL_SEED),
    }

    struct PlanKeys {
        /// The most attempts at the ritual in one trial.
        tries: u32 = whole(1..=Plan::MOST_TRIES.into()).or(1),
        /// The trial stops, won, at this many successes.
        successes: u32 = whole(1..=Plan::MOST_TRIES.into()).or(1),
        /// Whether the caster recovers before each further try. Money never comes back.
        rest: bool = switch(),
        /// The minutes that a rest takes, in the systems where it restores something.
        rest_minutes: f64 = number(0.0..=1e6, 60.0).or(Plan::NIGHT),
        /// How a player's decisions are made: as usual, or for the best chance of success.
        play: Play = choice::<Play>().or("usual").no_lever(),
    }

    struct StepKeys {
        /// The step's name in reports.
        name: Option<String> = Key::from(Shape::Text(200)),
        /// How many such steps it stands for.
        repeat: usize = whole(1..=Campaign::MOST_PLAYED as i128).or(1),
        /// Whether losing it ends the trial.
        required: bool = switch(),
        /// Whether the caster rests first, unless it is the very first step.
        rest_before: bool = switch(),
    }
}

pub(crate) const STEP: &str = "step";

/// The keys and tables that are read by themselves, and are no settings of the ritual.
pub(crate) const SPECIAL: [&str; 4] = ["system", "extends", "sweep", "expect"];

/// A system's own keys, by the table that they stand in.
#[derive(Default)]
pub(crate) struct Tables {
    pub(crate) caster: Vec<Key>,
    pub(crate) ritual: Vec<Key>,
    pub(crate) situation: Vec<Key>,
    /// Beyond the keys that every plan has.
    pub(crate) plan: Vec<Key>,
    pub(crate) rules: Vec<Key>,
}

impl Tables {
    pub(super) fn with(mut self, table: &str, key: Key) -> Self {
        match table {
            "caster" => self.caster.push(key),
            "ritual" => self.ritual.push(key),
            "situation" => self.situation.push(key),
            "plan" => self.plan.push(key),
            _ => self.rules.push(key),
        }
        self
    }

    /// Every setting of a file: the top keys, the five tables, and the steps.
    pub(crate) fn file_keys(self) -> Vec<Key> {
        let sections = [
            ("caster", "Who casts.", self.caster),
            ("ritual", "What is cast.", self.ritual),
            ("situation", "Helpers, hazards and surroundings.", self.situation),
            ("plan", "Retries, rest and learning.", [PlanKeys::keys(), self.plan].concat()),
            ("rules", "Rulings and house rules.", self.rules),
        ];
        let sections =
            sections.map(|(name, meaning, keys)| table(keys).or(json!({})).named(name, meaning));
        let step = table([&StepKeys::keys(), &sections[1..4]].concat());
        let steps = list(step, 0..=Campaign::MOST_WRITTEN).named(
            STEP,
            "A campaign's rituals, in place of [ritual]. A step's tables are laid over the file's.",
        );
        [Top::keys(), sections.into(), vec![steps]].concat()
    }
}
