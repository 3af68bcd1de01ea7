//! `levers`: the ranked changes, with the rulings apart.

use super::{caption, caveats, method, question_page};
use crate::analysis::frame::Frame;
use crate::analysis::levers::{Group, Lever, Levers, Move};
use crate::keys::label;
use crate::report::charts::{Chart, palette, tornado};
use crate::report::document::{Block, Page, TextTable};
use crate::report::figures::{self, NOT_ALLOWED};
use crate::report::formats::json::{self, Json};
use crate::report::{Answer, Invocation, Report};
use crate::words::{capitalised, count};
use serde_json::{Value, json};

const MOST_CHARTED: usize = 16;
const GROUPS: [(Group, &str); 3] = [
    (Group::Scenario, "The scenario"),
    (Group::Ruling, "Our rulings"),
    (Group::Rule, "The rules' constants"),
];

fn size(step: &Move) -> f32 {
    step.change.map_or(f64::INFINITY, |change| change.amount.abs()) as f32
}

fn setting(value: &Value) -> String {
    match value {
        Value::Bool(is_on) => if *is_on { "on" } else { "off" }.to_string(),
        other => label(other),
    }
}

impl Levers {
    /// A group's levers that change the figure at all.
    fn moving(&self, group: Group) -> impl Iterator<Item = &Lever> {
        self.levers.iter().filter(move |lever| lever.group == group && lever.size(&self.base) > 0.0)
    }

    fn largest(&self, group: Group) -> Option<String> {
        let lever = self.moving(group).next()?;
        let step = lever
            .moves
            .iter()
            .filter(|step| step.found.is_ok())
            .max_by(|a, b| size(a).total_cmp(&size(b)))?;
        let unit = self.measure.unit();
        let (from, to) = (
            figures::in_a_range(&self.base, unit),
            figures::in_a_range(step.found.as_ref().ok()?, unit),
        );
        let noise = if step.change.is_some_and(|change| change.is_noise()) {
            ", which is within the noise"
        } else {
            ""
        };
        Some(format!(
            "{}: {} in place of {} takes {} from {from} to {to}{noise}",
            lever.key.in_words(),
            setting(&step.to),
            setting(&lever.from),
            self.measure.in_words()
        ))
    }

    fn finding(&self) -> String {
        match self.largest(Group::Scenario) {
            Some(largest) => format!("The largest lever is {largest}."),
            None => format!(
                "No single step in the scenario moves {} from {}.",
                self.measure.in_words(),
                figures::briefly(&self.base, self.measure.unit())
            ),
        }
    }

    fn table(&self, group: Group, title: &str) -> Block {
        let unit = self.measure.unit();
        let rows = self.moving(group).flat_map(|lever| {
            lever.moves.iter().enumerate().map(move |(number, step)| {
                vec![
                    if number == 0 { lever.key.to_string() } else { String::new() },
                    format!("{} → {}", label(&lever.from), label(&step.to)),
                    step.found
                        .as_ref()
                        .map_or(NOT_ALLOWED.into(), |found| figures::briefly(found, unit)),
                    step.change.map(|change| figures::difference(change, unit)).unwrap_or_default(),
                ]
            })
        });
        TextTable::new(&[title, "Step"], &[&capitalised(&self.measure.in_words()), "Change"])
            .block(rows)
    }

    fn chart(&self, group: Group, title: &str) -> Option<Chart> {
        let unit = self.measure.unit();
        let row = |lever: &Lever| {
            let changes = lever.moves.iter().filter_map(|step| {
                Some((step, step.change.filter(|change| change.amount != 0.0)?.amount))
            });
            let moves = changes.map(|(step, change)| {
                let signed =
                    figures::signed(change, unit).replace(" points", "").replace(" point", "");
                let at = if step.to.is_number() { "at" } else { "if" };
                (change, format!("{signed} {at} {}", setting(&step.to)))
            });
            let label =
                format!("{} ({})", capitalised(&lever.key.in_words()), setting(&lever.from));
            Some(tornado::Row { label, moves: moves.collect() }).filter(|row| !row.moves.is_empty())
        };
        let mut rows: Vec<_> = self.moving(group).filter_map(row).collect();
        let largest = if rows.len() > MOST_CHARTED {
            format!(", the largest {MOST_CHARTED} levers of {}", rows.len())
        } else {
            String::new()
        };
        rows.truncate(MOST_CHARTED);
        let points = if unit == crate::engine::Unit::Chance { ", in points," } else { "" };
        let shows = format!(
            "{}{largest}. The change in {}{points} at each new value, with the old one in brackets",
            title.to_lowercase(),
            self.measure.in_words()
        );
        let caption = caption(
            format!("levers-{}", group.name()),
            capitalised(&self.largest(group)?),
            &self.scenario.name,
            &shows,
            self.frame(self.moving(group)),
        );
        (!rows.is_empty()).then(|| {
            tornado::chart(
                caption,
                &rows,
                &figures::briefly(&self.base, unit),
                palette::of_measure(self.measure),
            )
        })
    }
}

impl Answer for Levers {
    fn brief(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Lead(self.finding())];
        for (group, title) in GROUPS {
            match (self.moving(group).next(), group) {
                (Some(_), _) => blocks.push(self.table(group, title)),
                (None, Group::Ruling) => {
                    blocks.push(Block::Text("None of our rulings changes this figure.".into()))
                }
                (None, _) => {}
            }
        }
        let idle = self.levers.iter().filter(|lever| lever.size(&self.base) == 0.0).count();
        let retries = if self.scenario.ritual.plan.tries == 1 {
            " Some matter only with more plan.tries."
        } else {
            ""
        };
        blocks.push(Block::Note(format!(
            "Each lever is moved by itself. Left out, since they change nothing here: {}.{retries}",
            count(idle as f64, "levers")
        )));
        blocks.push(method(
            self.levers
                .iter()
                .flat_map(|lever| &lever.moves)
                .filter_map(|step| step.found.clone().ok())
                .chain([self.base]),
        ));
        blocks.extend(caveats(&self.scenario.ritual.sheet, self.measure));
        blocks
    }

    fn frame(&self) -> Frame {
        Levers::frame(self, self.levers.iter())
    }

    fn json(&self) -> Json {
        let (metric, base) = (self.measure.to_string(), json::figure(self.base.value()));
        let fields = json!({ "answer": self.finding(), "metric": metric, "base": base });
        Json::with_rows(fields, Answer::frame(self))
    }
}

impl Report for Levers {
    fn page(&self, invocation: &Invocation) -> Page {
        let charts = GROUPS.iter().filter_map(|&(group, title)| self.chart(group, title)).collect();
        question_page(
            format!("The levers of {}", self.scenario.name),
            self.brief(),
            vec![Block::Charts(charts)],
            &[&self.scenario],
            invocation,
        )
    }

    fn tables(&self) -> Vec<(String, Frame)> {
        vec![("levers.csv".into(), Answer::frame(self))]
    }
}
