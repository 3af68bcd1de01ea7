//! Parses the command line and runs its command. Each command has a file of its own.

mod advise;
mod best;
mod book;
mod check;
mod compare;
mod convert;
mod diff;
mod flags;
mod levers;
mod output;
mod progress;
mod publish;
mod question;
mod question_command;
mod reference;
mod roll;
mod run;
mod sweep;
mod trace;
mod tune;

use crate::error::Error;
use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// A Monte Carlo balance analyzer for tabletop ritual magic.
#[derive(Parser)]
#[command(
    name = "augury",
    version,
    max_term_width = 100,
    after_help = "Example:\n  augury new true20 --out first.toml\n  augury run first.toml"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Question(question::Question),
    Trace(trace::TraceCommand),
    Publish(publish::PublishCommand),
    Check(check::CheckCommand),
    New(reference::NewCommand),
    Keys(reference::KeysCommand),
    Schema(reference::SchemaCommand),
    Completions(reference::CompletionsCommand),
}

/// This says how a command ends when its input was good.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    /// `check` found a change, or a demand cannot be met.
    Unmet = 1,
}

const BAD_INPUT: u8 = 2;

/// Runs the `augury` program on this process's arguments.
pub fn main(examples: &'static include_dir::Dir<'static>) -> ExitCode {
    // Once this signal is caught, a write past a file-size limit fails as any other does.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let exit: Result<Exit, Error> = match Cli::parse_from(wild::args_os()).command {
        Command::Question(question) => question.execute(examples),
        Command::Trace(command) => command.execute(),
        Command::Publish(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::New(command) => command.execute(),
        Command::Keys(command) => command.execute(),
        Command::Schema(command) => command.execute(),
        Command::Completions(command) => command.execute(),
    };
    ExitCode::from(exit.map_or_else(|error| (output::say(&error), BAD_INPUT).1, |exit| exit as u8))
}
