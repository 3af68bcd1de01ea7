//! The rule sets that a scenario can name.

use super::{RuleSet, bash, immu, skill_ritual, tier, true20};
use crate::error::Fix;
use crate::keys::spelling;

#[derive(Clone, Copy)]
pub(crate) struct Registry(pub(crate) &'static [&'static RuleSet]);

static BUILT_IN: [&RuleSet; 5] =
    [&true20::RULE_SET, &tier::RULE_SET, &bash::RULE_SET, &immu::RULE_SET, &skill_ritual::RULE_SET];

impl Registry {
    pub(crate) fn built_in() -> Self {
        Self(&BUILT_IN)
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.iter().map(|rule_set| rule_set.name)
    }

    /// By its name or its title.
    pub(crate) fn named(self, name: &str) -> Result<&'static RuleSet, Fix> {
        let titles = self.0.iter().map(|rule_set| rule_set.title);
        let known = spelling::position(name, self.names()).or(spelling::position(name, titles));
        known.map(|known| self.0[known]).ok_or_else(|| spelling::suggestion(name, self.names()))
    }

    /// For listing rule sets: its own in their order, and then any others.
    pub(crate) fn rank(self, rule_set: &RuleSet) -> usize {
        self.0.iter().position(|known| std::ptr::eq(*known, rule_set)).unwrap_or(self.0.len())
    }
}
