//! Defines the public [`BuiltIn`], which describes the systems that come with Augury.

use crate::report::manual::starter;
use crate::systems::{RuleSet, registry};

/// This is one of the systems that come with Augury.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn(&'static RuleSet);

impl BuiltIn {
    /// Gives every built-in system.
    pub fn all() -> impl Iterator<Item = Self> {
        registry::all().map(Self)
    }

    /// Gives its name, as a scenario's `system` has it.
    pub fn name(self) -> &'static str {
        &self.0.name
    }

    /// Gives its title, for a reader.
    pub fn title(self) -> &'static str {
        &self.0.title
    }

    /// Gives a scenario to start from, as `augury new` prints it.
    pub fn starter(self) -> String {
        starter::short(self.0)
    }

    /// Gives its rule file, as `augury new --rules` prints it.
    pub fn rule_file(self) -> String {
        self.0.text()
    }
}
