//! Finds, reads and compiles the systems that scenarios name.
//!
//! A system is a rule file, with those that it extends and includes.

pub(crate) mod layout;
mod loader;
mod lookup;
pub(crate) mod registry;
mod rule_set;

pub(crate) use loader::is_a_rule_file;
pub(crate) use lookup::named;
pub(crate) use rule_set::RuleSet;
