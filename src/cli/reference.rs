//! Defines `new`, `keys`, `schema` and `completions`, which write text without playing a scenario.

use super::output::print;
use super::{Cli, Exit};
use crate::error::Error;
use crate::report::manual::{reference, schema, starter};
use crate::report::publish::write_file;
use crate::systems::{self, RuleSet, registry};
use clap::CommandFactory;
use std::path::PathBuf;
use std::sync::Arc;

fn load_rule_set(typed: &str) -> Result<Arc<RuleSet>, Error> {
    systems::named(typed, "".as_ref(), None, &crate::files::Disk)
}

/// Print a commented scenario that runs as it stands
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  augury new true20 --out first.toml\n  augury new tier --rules --out my-tier.rules"
)]
pub(super) struct NewCommand {
    /// true20, tier, bash, immu, skill-ritual, or a rule file
    system: String,
    /// Show every key, with its meaning
    #[arg(long, alias = "full")]
    all: bool,
    /// Print the system's rule file instead, to read, change or extend
    #[arg(long, conflicts_with = "all")]
    rules: bool,
    /// Write it to this new file, as UTF-8 whatever the shell
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// Print a system's rulings and keys, as Markdown
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury keys bash")]
pub(super) struct KeysCommand {
    /// true20, tier, bash, immu, skill-ritual, or a rule file
    system: String,
}

/// Print a JSON Schema, which gives editors completion and hover text
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury schema --out augury.schema.json")]
pub(super) struct SchemaCommand {
    /// One system's schema, or a rule file's, for files that get their system from another file [default: all five]
    system: Option<String>,
    /// Write it to this file, as UTF-8 whatever the shell. Only another schema is replaced
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// Print shell completions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury completions bash > augury.bash")]
pub(super) struct CompletionsCommand {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl NewCommand {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let rule_set = load_rule_set(&self.system)?;
        let text = match self.rules {
            true => rule_set.text(),
            _ if self.all => starter::in_full(&rule_set),
            _ => starter::short(&rule_set),
        };
        match self.out {
            None => print(text).map(|_| Exit::Done),
            Some(path) if path.symlink_metadata().is_ok() => Err(Error::with_help(
                format!("will not overwrite {}", path.display()),
                "choose another name, or move that file away",
            )),
            Some(path) => write_file(&path, text.as_bytes()).map(|()| Exit::Done),
        }
    }
}

impl KeysCommand {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        print(reference::write(load_rule_set(&self.system)?.as_ref())).map(|_| Exit::Done)
    }
}

impl SchemaCommand {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let named = self.system.as_deref().map(load_rule_set).transpose()?;
        let rule_sets = match named.as_deref() {
            Some(rule_set) => vec![rule_set],
            None => registry::all().collect(),
        };
        let text = format!("{:#}\n", schema::write(&rule_sets));
        let is_a_schema = |bytes: Vec<u8>| {
            bytes.is_empty() || encoding_rs::UTF_8.decode(&bytes).0.contains(schema::TITLE)
        };
        match self.out {
            None => return print(text).map(|_| Exit::Done),
            Some(path) if path.is_file() && !std::fs::read(&path).is_ok_and(is_a_schema) => {
                let refusal = format!(
                    "will not overwrite {}, which is not one of Augury's schemas",
                    path.display()
                );
                return Err(Error::with_help(
                    refusal,
                    "give it a file of its own, as in --out augury.schema.json",
                ));
            }
            Some(path) => write_file(&path, text.as_bytes())?,
        }
        Ok(Exit::Done)
    }
}

impl CompletionsCommand {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "augury", &mut script);
        print(script).map(|_| Exit::Done)
    }
}
