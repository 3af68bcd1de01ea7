//! Describes the answer of `advise`: what best play gains, and short rules for playing that way.

use super::notes::caveats;
use crate::analysis::Estimate;
use crate::analysis::advice::{Advice, DecisionList, Feature, FeatureBound, Rule};
use crate::engine::Unit;
use crate::report::answer::{Findings, Report, lazy, listed};
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::Block;
use crate::report::figures::{self, heading};
use crate::report::formats::json;
use crate::report::table::Table;
use crate::scenario::Measure;
use crate::words::{capitalised, list, number, with_unit};
use serde_json::json;

/// Each way of playing has a column, with this name and heading.
const WAYS: [(&str, &str); 3] =
    [("usual", "Usual play"), ("short_form", "This advice"), ("best", "Best play")];

fn said(figure: Option<f64>, unit: Unit) -> String {
    figure
        .map_or(figures::NEVER.into(), |figure| figures::briefly(&Estimate::exactly(figure), unit))
}

/// Words a bound, as in `with 1 roll left`, `before the last try` or `when gathered is at most 3`.
fn bound(&FeatureBound { ref on, least, most, .. }: &FeatureBound) -> String {
    let (amount, last) = match (least.map(number), most.map(number)) {
        (Some(least), Some(most)) if least == most => (least, most),
        (Some(least), Some(most)) => (format!("{least} to {most}"), most),
        (Some(least), None) => (format!("at least {least}"), least),
        (None, most) => {
            (format!("at most {}", most.clone().unwrap_or_default()), most.unwrap_or_default())
        }
    };
    let counted = |things: &str| {
        let (noun, rest) = things.split_at(things.find(' ').unwrap_or(things.len()));
        format!(
            "with {}{}{rest}",
            amount.strip_suffix(&last).unwrap_or_default(),
            with_unit(&last, noun)
        )
    };
    let is_a_count = |name: &str| {
        name.ends_with(" left") || name.split_once(' ').is_some_and(|(noun, _)| noun.ends_with('s'))
    };
    match (on, least, most) {
        (Feature::Truth(name), Some(1.0), _) => format!("if {name}"),
        (Feature::Truth(name), ..) => format!("unless {name}"),
        (Feature::TriesLeft, _, Some(0.0)) => "on the last try".into(),
        (Feature::TriesLeft, Some(1.0), None) => "before the last try".into(),
        (Feature::TriesLeft, ..) => counted("tries left after this one"),
        (Feature::Step, Some(_), None) => format!("from step {last} on"),
        (Feature::Step, None, _) => format!("up to step {last}"),
        (Feature::Step, ..) => format!("in step {amount}"),
        (Feature::Amount(name), ..) if is_a_count(name) => counted(name),
        (Feature::Amount(name), ..) => format!("when {name} is {amount}"),
    }
}

fn when(bounds: &[FeatureBound]) -> String {
    list(bounds.iter().map(bound), "and")
}

/// Words a question and its rules, as in `Spend Willpower? Yes, with 1 roll left. Otherwise no.`
fn line(question: &DecisionList) -> String {
    format!("{} {}", question.text, answer(question, &question.rules))
}

fn answer(DecisionList { may_be_out_of_reach, .. }: &DecisionList, rules: &[Rule]) -> String {
    if let [Rule { answer, mistake: Some((_, loss)), .. }] = rules
        && loss.abs() < 1e-11
        && ["yes", "no"].contains(&answer.as_str())
    {
        return "Always and never come to the same.".into();
    }
    let sentences = rules.iter().enumerate().map(|(place, Rule { answer, bounds, .. })| {
        match (place, answer.as_str()) {
            (0, "yes") if bounds.is_empty() => "Always.".into(),
            (0, "no") if bounds.is_empty() => "Never.".into(),
            (0, _) if bounds.is_empty() => format!("Always {answer}."),
            _ if bounds.is_empty() => format!("Otherwise {answer}."),
            (0, _) => format!("{}, {}.", capitalised(answer), when(bounds)),
            _ if rules[place - 1].answer == *answer => format!("Also {}.", when(bounds)),
            _ => format!("Else {answer}, {}.", when(bounds)),
        }
    });
    let reach = match *may_be_out_of_reach {
        true if rules.iter().all(|rule| rule.answer.parse::<u32>().is_ok()) => {
            " If you cannot, take the last number on offer."
        }
        true => " If you cannot, take the last option.",
        false => "",
    };
    Vec::from_iter(sentences).join(" ") + reach
}

/// Words some steps in rising order, as in `1 to 3, 7`.
fn step_numbers(steps: &[usize]) -> String {
    let runs = steps.chunk_by(|step, next| step + 1 == *next).map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => Vec::from_iter(run.iter().map(usize::to_string)).join(", "),
    });
    Vec::from_iter(runs).join(", ")
}

/// Shows the questions whose advice depends on the step, with a row for each different answer.
fn by_step(questions: &[DecisionList]) -> Option<Block> {
    let mut rows = Vec::<(&str, Vec<usize>, String)>::new();
    for question in questions.iter().filter(|it| it.depends_on_the_step()) {
        let first = rows.len();
        for &step in &question.steps {
            let answer = answer(question, &question.rules_in(step));
            match rows[first..].iter_mut().find(|row| row.2 == answer) {
                Some((_, steps, _)) => steps.push(step),
                None => rows.push((question.text.as_str(), vec![step], answer)),
            }
        }
    }
    let table = Table::of(&rows)
        .show_text("Decision", |row| row.0)
        .show_text("In step", |row| step_numbers(&row.1));
    (!rows.is_empty()).then(|| table.show_text("Advice", |row| &row.2).block())
}

impl Advice {
    fn kept(&self) -> Option<String> {
        let [_, short, best] = self.figures[0].1;
        let unit = self.goal.measure.unit();
        Some(match self.gain() {
            _ if self.questions.is_empty() => return None,
            Some((_, 0.9995..)) => "The advice below keeps all of that gain.".into(),
            // The share is rounded down, so that it never claims more than it keeps.
            Some((_, kept @ 0.0..)) => {
                format!("The advice below keeps {}% of that gain.", (kept * 100.0 + 1e-9).floor())
            }
            Some(_) => format!(
                "No short advice was found that keeps any of that gain: the one below gives {}.",
                said(short, unit)
            ),
            None if said(short, unit) == said(best, unit) => "So is the advice below.".into(),
            None => format!("The advice below gives {}.", said(short, unit)),
        })
    }

    fn sentence(&self) -> String {
        let (name, unit) = (self.goal.measure.in_words(), self.goal.measure.unit());
        let [usual, _, best] = self.figures[0].1.map(|figure| said(figure, unit));
        let finding = match self.gain() {
            _ if self.questions.is_empty() => {
                format!("There is nothing to decide in play here: {name} is {best}.")
            }
            Some((gain, _)) => {
                let moves = if self.goal.is_maximised { "raises" } else { "lowers" };
                let gain = figures::gap(gain.abs(), unit);
                match usual == best {
                    true => format!("Best play {moves} {name} by only {gain}, from {usual}."),
                    false => format!("Best play {moves} {name} by {gain}, from {usual} to {best}."),
                }
            }
            None if usual == best => {
                format!("Usual play is already the best for {name}, at {best}.")
            }
            None => format!("Best play brings {name} to {best}, where usual play gives no figure."),
        };
        Vec::from_iter([finding].into_iter().chain(self.kept())).join(" ")
    }

    fn table(&self, is_kept: impl Fn(usize) -> bool) -> Table<'_, &(Measure, [Option<f64>; 3])> {
        Table::of((0..self.figures.len()).filter(|&row| is_kept(row)).map(|row| &self.figures[row]))
            .text("scenario", |_| &self.scenario.name)
            .text("metric", |(measure, _)| measure)
            .show_text("Figure", |(measure, _)| heading(measure))
            .text("unit", |(measure, _)| measure.unit().name())
            .each(WAYS.into_iter().enumerate(), |table, (way, (name, heading))| {
                table
                    .number(name, move |(_, all)| all[way])
                    .show_figure(heading, move |(measure, all)| said(all[way], measure.unit()))
            })
            .number("gain", |(_, [usual, _, best])| Some((*best)? - (*usual)?))
    }

    fn mistakes(&self) -> Block {
        let rows = self.questions.iter().flat_map(|question| {
            question
                .rules
                .iter()
                .filter_map(move |rule| Some((question, rule, rule.mistake.as_ref()?)))
        });
        Table::of(rows)
            .show_text("Decision", |(question, ..)| &question.text)
            .show_text("Where", |(question, rule, _)| match rule.bounds.as_slice() {
                [] if question.rules.len() == 1 => "always".into(),
                [] => "otherwise".into(),
                bounds => when(bounds),
            })
            .show_text("Mistake", |(_, rule, (instead, _))| {
                format!("{instead}, not {}", rule.answer)
            })
            .show_figure("It costs", |(.., &(_, loss))| {
                if loss > 1e-11 {
                    figures::gap(loss, self.goal.measure.unit())
                } else {
                    "nothing".into()
                }
            })
            .block()
    }

    fn tables(&self) -> Vec<Block> {
        let is_spent =
            |row: usize| self.figures[row].1.iter().flatten().any(|&figure| figure != 0.0);
        vec![self.table(|row| row < 2 || is_spent(row)).block(), self.mistakes()]
    }

    fn notes(&self) -> Vec<Block> {
        let method = Block::Note(format!(
            "The figures are exact, and hold for {} and this plan. A mistake's cost is in {}, for a player who makes it every time and keeps to the rest. \
             Nothing is saved for after the plan.",
            match &self.scenario {
                it if it.population.is_some() => "this population",
                it if it.campaign.party.len() > 1 => "this party",
                _ => "this caster",
            },
            self.goal.measure.in_words()
        ));
        [method]
            .into_iter()
            .chain(caveats(&self.scenario.ritual.sheet, &self.goal.measure))
            .collect()
    }

    fn chart(&self) -> Chart {
        let (measure, all) = &self.figures[0];
        let bars = [0, 1, 2].map(|way| Bar {
            label: WAYS[way].1.into(),
            figure: all[way].map(Estimate::exactly).ok_or(figures::NEVER),
            colour: if way == 0 { palette::MUTED } else { palette::of_measure(measure) },
        });
        let title =
            self.gain().map_or("Usual play is already the best", |_| "What best play gains");
        let (name, data) = (&self.scenario.name, self.table(|_| true).data());
        let caption = Caption::new("advise".into(), title.into(), name, &measure.in_words(), data);
        bars::chart(caption, &bars, measure.unit())
    }
}

impl Findings for Advice {
    fn report(&self) -> Report<'_> {
        let advice = || Vec::from_iter(self.questions.iter().map(line));
        let kept = json::figure(self.gain().map(|(_, kept)| kept));
        let report = Report {
            title: format!("{}: when to spend", self.scenario.name),
            scenarios: vec![&self.scenario],
            sentence: lazy(|| self.sentence()),
            rows: lazy(|| self.table(|_| true).data().into()),
            fields: lazy(move || json!({ "advice": advice(), "share_of_gain_kept": kept })),
            ..Report::default()
        };
        if self.questions.is_empty() {
            let why = "Give the caster something to spend, such as Conviction, Willpower, Hero Dice or Support. A rule file marks a decision with choose().";
            return Report { notes: lazy(|| vec![Block::Note(why.into())]), ..report };
        }
        Report {
            points: lazy(|| {
                let plain = self.questions.iter().filter(|it| !it.depends_on_the_step());
                listed(plain.map(line)).into_iter().chain(by_step(&self.questions)).collect()
            }),
            tables: lazy(|| self.tables()),
            notes: lazy(|| self.notes()),
            charts: lazy(|| vec![self.chart()]),
            ..report
        }
    }
}
