//! The systems that come with Augury.

use crate::report::manual::starter;
use crate::systems::{RuleSet, registry};

/// One of the five systems.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn(&'static RuleSet);

impl BuiltIn {
    /// All five.
    pub fn all() -> impl Iterator<Item = Self> {
        registry::all().map(Self)
    }

    /// As a scenario's `system` has it.
    pub fn name(self) -> &'static str {
        &self.0.name
    }

    /// For a reader.
    pub fn title(self) -> &'static str {
        &self.0.title
    }

    /// A scenario to start from, as `augury new` prints it.
    pub fn starter(self) -> String {
        starter::short(self.0)
    }

    /// Its rule file, as `augury new --rules` prints it.
    pub fn rule_file(self) -> String {
        self.0.text()
    }
}
