//! Reads scenario files, overrides their keys, and checks them against the rules.
//!
//! A file becomes a [`Draft`], whose values each suit their key. Overrides make further drafts.
//! A draft that the rules allow becomes a [`Scenario`], which is ready to play.

mod address;
mod axis;
mod binding;
mod building;
mod checking;
mod contents;
mod decisions;
mod demand;
mod discover;
mod draft;
mod extends;
mod field_rows;
mod fields;
mod figures;
mod filter;
mod list;
mod look;
mod measure;
mod party;
mod population;
mod row_origin;
mod saving;
mod separation;
mod setting;
mod settings;
mod steps;
mod syntax;
mod traces;
mod values;

pub(crate) use address::Address;
pub(crate) use axis::{Across, Axis, Grid};
pub(crate) use binding::{BoundFormula, Meaning};
pub(crate) use decisions::UpfrontDecision;
pub(crate) use demand::{Condition, Demand, Sign};
pub(crate) use discover::{cells_of, discover, names_in, read_each};
pub use draft::Draft;
pub use fields::{Field, Input, RowColumn};
pub(crate) use figures::WrittenFigure;
pub(crate) use filter::TrialFilter;
pub use list::ListCells;
pub(crate) use list::{ListOptions, is_a_list};
pub use look::Look;
pub(crate) use measure::{Measure, Statistic};
pub(crate) use population::{Draw, Member, Population};
use row_origin::RowOrigin;
pub(crate) use saving::{SavedBook, SavedRow};
pub(crate) use setting::Setting;
pub(crate) use settings::Settings;

use crate::campaign::Campaign;
use crate::engine::Ritual;
use crate::error::Error;
use crate::keys::Key;
use crate::systems::RuleSet;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// A scenario is one caster, ritual and plan, checked against the rules.
///
/// ```
/// let armor = augury::Scenario::parse("armor", "
///     system = 'bash'
///     caster.multiplier = 3
///     ritual.rank = 3
/// ")?;
/// let harder = armor.with("ritual.complications", "2")?;
/// assert_eq!(harder.ritual().sheet().facts()[0].value(), "150 = 90 for Rank 3 + 60 for complications");
/// assert!(armor.with("ritual.extended", "true").is_err());
/// # Ok::<(), augury::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) draft: Draft,
    pub(crate) settings: Settings,
    pub(crate) ritual: Ritual,
    /// A plain scenario is played as a campaign of one step.
    pub(crate) campaign: Campaign,
    /// With a population, `ritual` has the sheet and the plan of all its members. Its rules, the
    /// campaign and the full settings are those of the first member.
    pub(crate) population: Option<Arc<Population>>,
    /// Each of a campaign's steps, as written, has its settings here.
    pub(crate) steps: Vec<Settings>,
    /// Each of the sheet's own figures has its formula here.
    pub(crate) figures: Arc<[BoundFormula]>,
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) trials: u64,
    pub(crate) seed: u64,
}

impl Scenario {
    /// Reads a scenario file, and the files that it extends.
    ///
    /// # Errors
    /// With every problem in the file, each with its line and its fix.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Draft::read_from(crate::files::usual(), path)?.scenario()
    }

    /// Reads a scenario from TOML. `name` stands in for the file's stem.
    ///
    /// # Errors
    /// As [`Self::read`].
    pub fn parse(name: &str, toml: &str) -> Result<Self, Error> {
        Draft::parse(name, toml)?.scenario()
    }

    /// Gives the same scenario with one key changed, as `--set KEY=VALUE` changes it.
    ///
    /// # Errors
    /// If the key or the value is wrong, or the rules forbid the result.
    pub fn with(&self, key: &str, value: &str) -> Result<Self, Error> {
        self.draft.with([&Setting::new(self.rule_set(), key, value)?]).scenario()
    }

    /// Gives the draft that it was made from, to ask a [`Study`](crate::Study) about.
    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    /// Gives the name that reports use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Gives the ritual, ready to play. For a population, it has the sheet of all and plays the first member.
    pub fn ritual(&self) -> &Ritual {
        &self.ritual
    }

    pub(crate) fn rule_set(&self) -> &RuleSet {
        &self.draft.rule_set
    }

    /// Gives the rate at which its prices are turned into silver, if they are not coins.
    pub(crate) fn exchange_rate(&self) -> Option<f64> {
        self.settings.value(&self.rule_set().exchange_rate()?.key)?.as_f64()
    }

    /// Gives what a key comes to here: as set, by default, or as the rules work it out. One
    /// that is drawn has no value.
    pub(crate) fn value(&self, address: &Address) -> Option<Value> {
        if self.is_drawn(address) {
            return None;
        }
        let key = address.to_string();
        let implied = self.ritual.sheet.implied.iter().find(|implied| implied.0 == key);
        address.value_in(&self.settings.full).or(implied.map(|implied| implied.1.clone()))
    }

    fn is_drawn(&self, address: &Address) -> bool {
        let mut drawn = self.population.iter().flat_map(|it| it.grid.keys());
        drawn.any(|key| address.is_at_or_below(&key))
    }

    /// Gives each key that the file or an override sets in a table, by its path, in order of name.
    pub(crate) fn given_keys(&self) -> BTreeMap<String, &Value> {
        settings::given_keys(&self.settings.given)
    }

    /// Gives each key under `[rules]` with its value, and whether that is a house rule.
    pub(crate) fn rules(&self) -> impl Iterator<Item = (&Key, &Value, bool)> {
        let is_fixed = |key: &&Key| {
            self.population
                .as_ref()
                .is_none_or(|it| !it.grid.overlaps(&format!("rules.{}", key.name)))
        };
        self.rule_set().section("rules").iter().filter(is_fixed).map(|key| {
            let value = &self.settings.full["rules"][&key.name];
            (
                key,
                value,
                key.default()
                    .is_none_or(|usual| crate::keys::written(usual) != crate::keys::written(value)),
            )
        })
    }
}
