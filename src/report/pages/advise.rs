//! `advise`: what best play gains, and how to play so.

use super::{caption, caveats, question_page};
use crate::analysis::Estimate;
use crate::analysis::advice::{Advice, Bound, Feature, Question, Rule};
use crate::analysis::frame::Rows;
use crate::engine::Unit;
use crate::error::Error;
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::palette;
use crate::report::document::{Block, Page, TextTable};
use crate::report::formats::json::{self, Json};
use crate::report::{Invocation, Report, figures};
use crate::words::{capitalised, list, number, with_unit};
use serde_json::json;

const WAYS: [&str; 3] = ["Usual play", "This advice", "Best play"];

fn said(figure: Option<f64>, unit: Unit) -> String {
    figure
        .map_or(figures::NEVER.into(), |figure| figures::briefly(&Estimate::exactly(figure), unit))
}

/// `with 1 roll left`, `before the last try`, `when gathered is at most 3`.
fn bound(&Bound { on, least, most, .. }: &Bound) -> String {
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

fn when(bounds: &[Bound]) -> String {
    list(bounds.iter().map(bound), "and")
}

/// `Spend Willpower? Yes, with 1 roll left and with at most 3 successes short. Otherwise no.`
fn line(Question { text, rules, may_be_out_of_reach }: &Question) -> String {
    if let [Rule { answer, mistake: Some((_, loss)), .. }] = rules.as_slice()
        && loss.abs() < 1e-11
        && ["yes", "no"].contains(&answer.as_str())
    {
        return format!("{text} Always and never come to the same.");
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
    format!("{text} {}{reach}", Vec::from_iter(sentences).join(" "))
}

impl Advice {
    fn kept(&self) -> Option<String> {
        let [_, short, best] = self.figures[0].1;
        let unit = self.goal.measure.unit();
        Some(match self.gain() {
            _ if self.questions.is_empty() => return None,
            Some((_, 0.9995..)) => "The advice below keeps all of that gain.".into(),
            // Rounded down, so that it never claims more than it keeps.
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

    fn mistakes(&self) -> Block {
        let unit = self.goal.measure.unit();
        let rows = self.questions.iter().flat_map(|question| {
            question.rules.iter().filter_map(move |Rule { answer, bounds, mistake }| {
                let (instead, loss) = mistake.as_ref()?;
                let when = match bounds.as_slice() {
                    [] if question.rules.len() == 1 => "always".into(),
                    [] => "otherwise".into(),
                    bounds => self::when(bounds),
                };
                let loss = if *loss > 1e-11 { figures::gap(*loss, unit) } else { "nothing".into() };
                Some(vec![question.text.clone(), when, format!("{instead}, not {answer}"), loss])
            })
        });
        TextTable::new(&["Decision", "Where", "Mistake"], &["It costs"]).block(rows)
    }
}

impl Report for Advice {
    fn scenarios(&self) -> Vec<&crate::Scenario> {
        vec![&self.scenario]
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

    fn brief(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Lead(self.sentence())];
        if self.questions.is_empty() {
            let why = "Give the caster something to spend, such as Conviction, Willpower, Hero Dice or Support. A rule file marks a decision with choose().";
            return blocks.into_iter().chain([Block::Note(why.into())]).collect();
        }
        let spent = self.figures.iter().enumerate().filter(|(place, (_, all))| {
            *place < 2 || all.iter().any(|figure| figure.is_some_and(|figure| figure != 0.0))
        });
        let rows = spent.map(|(_, (measure, all))| {
            [capitalised(&measure.in_words())]
                .into_iter()
                .chain(all.map(|figure| said(figure, measure.unit())))
                .collect()
        });
        blocks.extend([
            Block::List(self.questions.iter().map(line).collect()),
            TextTable::new(&["Figure"], &WAYS).block(rows),
            self.mistakes(),
            Block::Note(format!(
                "The figures are exact, and hold for this caster and this plan. A mistake's cost is in {}, for a player who makes it every time and keeps to the rest. \
                 Nothing is saved for after the plan.",
                self.goal.measure.in_words()
            )),
        ]);
        blocks.extend(caveats(&self.scenario.ritual.sheet, self.goal.measure));
        blocks
    }

    fn rows(&self) -> Rows<'_> {
        Advice::frame(self).into()
    }

    fn json(&self) -> Json<'_> {
        let fields = json!({
            "answer": self.sentence(),
            "advice": Vec::from_iter(self.questions.iter().map(line)),
            "share_of_gain_kept": json::figure(self.gain().map(|(_, kept)| kept)),
        });
        Json::with_rows(fields, self.rows())
    }

    fn page(&self, invocation: &Invocation) -> Result<Page, Error> {
        let (measure, all) = self.figures[0];
        let colours = [palette::MUTED, palette::of_measure(measure), palette::of_measure(measure)];
        let bars = (0..3).map(|way| Bar {
            label: WAYS[way].into(),
            figure: all[way].map(Estimate::exactly).ok_or(figures::NEVER),
            colour: colours[way],
        });
        let title = if self.gain().is_some() {
            "What best play gains"
        } else {
            "Usual play is already the best"
        };
        let caption = caption(
            "advise".into(),
            title.into(),
            &self.scenario.name,
            &measure.in_words(),
            self.rows().whole(),
        );
        let chart = (!self.questions.is_empty())
            .then(|| bars::chart(caption, &Vec::from_iter(bars), measure.unit()));
        question_page(
            format!("{}: when to spend", self.scenario.name),
            self.brief(),
            vec![Block::Charts(chart.into_iter().collect())],
            self,
            invocation,
        )
    }
}
