//! Defines the command `publish`, which fills a post with today's figures.

use super::flags::{Bases, Playing, start_threads};
use super::output::outlast_interrupts;
use super::progress::with_a_display;
use super::question::Question;
use super::{Exit, trace};
use crate::analysis::{Options, Progress};
use crate::error::Error;
use crate::files::{Disk, Files, Within, has_ending};
use crate::keys::spelling::{folded, suggestion};
use crate::report::post::{Post, PostSlot, ShownPart, SlotForm};
use crate::report::publish::{FolderLock, publish};
use crate::scenario::{Draft, Measure, is_a_list};
use crate::study::Study;
use clap::Parser;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

/// Fill a post of your own, in Markdown, with today's figures, charts and tables
#[derive(clap::Args)]
#[command(after_help = "Example:\n  augury publish post.md --out site")]
pub(super) struct PublishCommand {
    /// The post. It names files by their paths from its own folder
    file: PathBuf,
    /// The folder for index.html and README.md
    #[arg(long, value_name = "DIR", default_value = "reports/publish")]
    out: PathBuf,
    /// Write each chart as PNG too
    #[arg(long)]
    png: bool,
    /// Print only errors
    #[arg(long, short)]
    quiet: bool,
}

/// What a fenced block may hold.
#[derive(Parser)]
#[command(name = "augury", disable_help_flag = true, disable_help_subcommand = true)]
struct BlockArguments {
    #[command(subcommand)]
    asked: BlockCommand,
    #[arg(long, global = true, value_delimiter = ',', ignore_case = true)]
    show: Vec<ShownPart>,
}

#[derive(clap::Subcommand)]
enum BlockCommand {
    #[command(flatten)]
    Question(Box<Question>),
    Trace(trace::TraceCommand),
}

/// What double braces may hold.
#[derive(Parser)]
#[command(name = "augury", disable_help_flag = true)]
struct InlineArguments {
    file: PathBuf,
    metric: String,
    /// Which scenario of a list.
    #[arg(long)]
    row: Option<String>,
    #[command(flatten)]
    bases: Bases,
    #[command(flatten)]
    playing: Playing,
}

/// Splits a question as a shell would, except that `#1` and the backslashes of a Windows path stay as they are.
fn words(asks: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut rest = asks;
    while let Some(letter) = rest.chars().next() {
        rest = &rest[letter.len_utf8()..];
        let line = rest.lines().next().unwrap_or_default();
        let starts_its_line =
            || asks[..asks.len() - rest.len()].rsplit('\n').next().map(str::trim) == Some("#");
        let is_a_comment =
            letter == '#' && (starts_its_line() || line.starts_with(' ') && !line.contains(" --"));
        match (quote, letter) {
            (Some(end), _) if letter == end => quote = None,
            (None, '"' | '\'' | '“') => {
                quote = Some(if letter == '“' { '”' } else { letter });
                word.get_or_insert_default();
            }
            (None, '#') if word.is_none() && is_a_comment => rest = &rest[line.len()..],
            (None | Some('"'), '\\') if line.trim().is_empty() => rest = &rest[line.len()..],
            (None, '\\') | (Some('"'), '\\')
                if rest.starts_with(['"', '\\'])
                    || quote.is_none()
                        && rest.starts_with([' ', '\'', '#', '<', '>', '(', ')']) =>
            {
                word.get_or_insert_default().push_str(&rest[..1]);
                rest = &rest[1..];
            }
            (None, _) if letter.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    quote.is_none().then(|| words.into_iter().chain(word).collect())
}

fn parsed<T: Parser>(asks: &str, fix: &str) -> Result<T, Error> {
    let words = words(asks)
        .ok_or_else(|| Error::with_help("a quotation mark is never closed", "close it"))?;
    // A post that was written on Windows names the same files everywhere.
    let is_a_file = |word: &str| is_a_list(word) || has_ending(word.as_ref(), &["toml", "rules"]);
    let words = words.into_iter().map(|it| if is_a_file(&it) { it.replace('\\', "/") } else { it });
    let words = Vec::from_iter(words);
    let words = words.iter().map(String::as_str).skip_while(|word| ["$", "augury"].contains(word));
    T::try_parse_from(["augury"].into_iter().chain(words)).map_err(|error| {
        let said = error.to_string();
        let said = said
            .strip_prefix("error: ")
            .and_then(|said| said.split("\n\n").next())
            .unwrap_or("there is no question here");
        Error::with_help(Vec::from_iter(said.split_whitespace()).join(" "), fix)
    })
}

impl InlineArguments {
    fn draft(&self, study: &Study) -> Result<Draft, Error> {
        let drafts = study.read_each(std::slice::from_ref(&self.file))?;
        let names = Vec::from_iter(drafts.iter().map(Draft::name));
        match self.row.as_ref().map(|row| {
            (
                row,
                names
                    .iter()
                    .position(|name| name == row)
                    .or_else(|| names.iter().position(|name| folded(name) == folded(row))),
            )
        }) {
            None if drafts.len() == 1 => Ok(drafts[0].clone()),
            None => Err(Error::with_help(
                "this list has several scenarios",
                format!("name one, as in --row {:?}", names[0]),
            )),
            Some((_, Some(place))) => Ok(drafts[place].clone()),
            Some((row, None)) => Err(Error::with_help(
                "the list has no such row",
                suggestion(row, names.iter().map(String::as_str).take(30)),
            )),
        }
    }
}

fn figure(post: &mut Post, asks: &str, study: Study) -> Result<String, Error> {
    let fix = "write {{ FILE METRIC }}, as in {{ circle.toml success --set caster.level=9 }}";
    let asked: InlineArguments = parsed(asks, fix)?;
    let study = asked.bases.laid_on(asked.playing.laid_on(study));
    let scenario = study.apply(&asked.draft(&study)?)?.scenario()?;
    let measure = Measure::parse(&asked.metric, &scenario.ritual.sheet)?;
    study.analyst.progress.expect(1);
    Ok(post.figure(&scenario, &study.analyst.deciding().analyze(&scenario)?, &measure))
}

/// Fills in the figures within a block's question, as in its `--title`.
fn with_figures(post: &mut Post, mut asks: &str, study: &Study) -> Result<String, Error> {
    let mut filled = String::new();
    while let Some((before, (inside, after))) =
        asks.split_once("{{").and_then(|(before, rest)| Some((before, rest.split_once("}}")?)))
    {
        filled += &match before.strip_suffix('\\') {
            Some(before) => format!("{before}{{{{{inside}}}}}"),
            None => before.to_string() + &figure(post, inside, study.clone())?,
        };
        asks = after;
    }
    Ok(filled + asks)
}

fn fill(post: &mut Post, slot: &PostSlot, study: Study) -> Result<(), Error> {
    if slot.form == SlotForm::Figure {
        return figure(post, &slot.asks, study).map(|said| post.add_figure(said));
    }
    let fix = "a block holds one question: run, sweep, tune, convert, diff, compare, levers, best, advise, roll or trace";
    match parsed(&with_figures(post, &slot.asks, &study)?, fix)? {
        BlockArguments { asked: BlockCommand::Trace(trace), .. } => {
            let mut told = String::new();
            trace.tell(study, |text| (told += &text, ControlFlow::Continue(())).1)?;
            post.add_trace(told);
            Ok(())
        }
        BlockArguments { asked: BlockCommand::Question(question), show } => {
            let asking = question.command().flags();
            if asking.reporting.asks_for_files()
                || question.command().saving().is_some_and(|it| it.save.is_some())
                || matches!(&*question, Question::Run(run) if run.endings)
            {
                return Err(Error::with_help(
                    "a block writes no file of its own",
                    "leave out --out, --png, --xlsx, --endings and --save",
                ));
            }
            let answer = question
                .command()
                .ask(asking.playing.laid_on(study).styled(asking.styling.look())?)?;
            post.add_answer(&answer.report(), &answer.invocation, &show)
        }
    }
}

impl PublishCommand {
    pub(super) fn execute(self) -> Result<Exit, Error> {
        start_threads(None)?;
        with_a_display(self.quiet, |display| {
            let mut post = Post::read(&Disk, &self.file)?;
            let beside =
                Within { files: &Disk, folder: self.file.parent().unwrap_or(Path::new("")) };
            let study = Study::new(Options::default()).watched_by(display).reading(&beside);
            let slots = post.slots.clone();
            Error::gather(slots.iter().map(|slot| {
                fill(&mut post, slot, study.clone()).map_err(|error| post.blaming(slot, error))
            }))
            .map_err(Error::cut_short)?;
            let pictures =
                Vec::from_iter(post.picture_paths().iter().map(|it| beside.identity(it)));
            let is_the_authors =
                |path: &str| pictures.contains(&Disk.identity(&self.out.join(path)));
            let files = post.files(&beside, &Disk.identity(&self.out), self.png, display)?;
            if files
                .iter()
                .any(|(path, _)| Disk.identity(&self.out.join(path)) == Disk.identity(&self.file))
            {
                return Err(Error::with_help(
                    "the post would be written over itself",
                    "give --out another folder, or rename the post",
                ));
            }
            publish(&self.out, &files, is_the_authors, || {
                let turn = FolderLock::at(&self.out, |waiting| display.note(&waiting));
                outlast_interrupts();
                turn
            })?;
            display.note(&format!("the post is in {}", self.out.join("index.html").display()));
            Ok(Exit::Done)
        })
    }
}
