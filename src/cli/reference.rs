//! The commands that print something about Augury itself.

use super::output::print;
use super::{Cli, Exit};
use crate::Error;
use crate::report::manual::{reference, schema, starter};
use crate::systems::{RULE_SETS, RuleSet};
use clap::CommandFactory;

/// Print a commented scenario that runs as it stands
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury new true20 > first.toml")]
pub(super) struct New {
    /// true20, tier, bash, immu or skill-ritual
    #[arg(value_parser = RuleSet::named)]
    system: &'static RuleSet,
}

/// Print a system's rulings and keys, as Markdown
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury keys bash")]
pub(super) struct Keys {
    /// true20, tier, bash, immu or skill-ritual
    #[arg(value_parser = RuleSet::named)]
    system: &'static RuleSet,
}

/// Print a JSON Schema, which gives editors completion and hover text
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury schema > augury.schema.json")]
pub(super) struct Schema {
    /// One system's schema, for files that get their system from another [default: all five]
    #[arg(value_parser = RuleSet::named)]
    system: Option<&'static RuleSet>,
}

/// Print shell completions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury completions bash > augury.bash")]
pub(super) struct Completions {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl New {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        print(starter::write(self.system)).map(|()| Exit::Done)
    }
}

impl Keys {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        print(reference::write(self.system)).map(|()| Exit::Done)
    }
}

impl Schema {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let rule_sets = self.system.map_or(RULE_SETS.to_vec(), |system| vec![system]);
        print(format!("{:#}\n", schema::write(&rule_sets))).map(|()| Exit::Done)
    }
}

impl Completions {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "augury", &mut script);
        print(script).map(|()| Exit::Done)
    }
}
