//! `levers`: the ranked changes, with the rulings apart.

use super::{caption, caveats, exchange_rates, method, question_page};
use crate::analysis::frame::Rows;
use crate::analysis::levers::{Group, Largest, Lever, Levers, Move};
use crate::engine::{Metric, Unit};
use crate::error::Error;
use crate::report::charts::{Caption, palette, tornado};
use crate::report::document::{Block, Page, TextTable};
use crate::report::figures::{self, NOT_ALLOWED};
use crate::report::formats::json::{self, Json};
use crate::report::{Invocation, Report};
use crate::words::{capitalised, count};
use serde_json::json;

const MOST_CHARTED: usize = 16;
const GROUPS: [(Group, &str); 3] = [
    (Group::Scenario, "The scenario"),
    (Group::Ruling, "Our rulings"),
    (Group::Rule, "The rules' constants"),
];

impl Levers {
    /// A group's levers that change the figure at all.
    fn moving(&self, group: Group) -> impl Iterator<Item = &Lever> {
        self.levers.iter().filter(move |lever| lever.group == group && lever.size(&self.base) > 0.0)
    }

    /// `rank: 9 in place of 8 takes success from 60.0% to 65.0%`.
    fn said(&self, Largest { lever, step, equals }: Largest) -> String {
        let unit = self.measure.unit();
        let [from, to] = [self.base, step.found.clone().unwrap_or_default()]
            .map(|figure| figures::in_a_range(&figure, unit));
        let [old, new] = [&lever.from, &step.to].map(|value| lever.key.value_in_words(value));
        let noise = if step.change.is_some_and(|change| change.is_noise()) {
            ", which is within the noise"
        } else {
            ""
        };
        let level = if equals > 0 {
            format!(" (level with {})", count(equals as f64, "others"))
        } else {
            String::new()
        };
        format!(
            "{}{level}: {new} in place of {old} takes {} from {from} to {to}{noise}",
            lever.key.in_words(),
            self.measure.in_words()
        )
    }

    fn table(&self, group: Group, title: &str) -> Block {
        let unit = self.measure.unit();
        let rows = self.moving(group).flat_map(|lever| {
            lever.moves.iter().enumerate().map(move |(number, step)| {
                vec![
                    if number == 0 { lever.key.to_string() } else { String::new() },
                    format!(
                        "{} → {}",
                        lever.key.value_in_words(&lever.from),
                        lever.key.value_in_words(&step.to)
                    ),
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

    fn tornado(&self, group: Group, title: &str) -> Option<(Caption, Vec<tornado::Row>)> {
        let unit = self.measure.unit();
        let row = |lever: &Lever| {
            let bar = |step: &Move| {
                let value = format!(
                    "{} {}",
                    if step.to.is_number() { "at" } else { "if" },
                    lever.key.value_in_words(&step.to)
                );
                let change = step.change.map(|change| change.amount);
                let said = match change {
                    Some(change) => {
                        figures::signed(change, unit).replace(" points", "").replace(" point", "")
                    }
                    None => figures::briefly(&step.found.clone().unwrap_or_default(), unit),
                };
                let off_the_scale =
                    if self.base.value().is_some() { f64::INFINITY } else { f64::NEG_INFINITY };
                tornado::Bar {
                    change: change.unwrap_or(off_the_scale),
                    text: format!("{said} {value}"),
                }
            };
            let label = format!(
                "{} ({})",
                capitalised(&lever.key.in_words()),
                lever.key.value_in_words(&lever.from)
            );
            tornado::Row {
                label,
                bars: lever
                    .moves
                    .iter()
                    .filter(|step| step.size(&self.base) > 0.0)
                    .map(bar)
                    .collect(),
            }
        };
        let mut rows = Vec::from_iter(self.moving(group).map(row));
        let largest = if rows.len() > MOST_CHARTED {
            format!(", the largest {MOST_CHARTED} levers of {}", rows.len())
        } else {
            String::new()
        };
        rows.truncate(MOST_CHARTED);
        let points = if unit == Unit::Chance { ", in points," } else { "" };
        let shows = format!(
            "{}{largest}. The change in {}{points} at each new value, with the old one in brackets",
            title.to_lowercase(),
            self.measure.in_words()
        );
        let title = capitalised(&self.said(self.largest(Some(group))?));
        let mut caption = caption(
            format!("levers-{}", group.name()),
            title,
            &self.scenario.name,
            &shows,
            self.frame(self.moving(group)),
        );
        if unit == Metric::SILVER.unit() {
            caption.subtitle += &exchange_rates(std::iter::once(&self.scenario));
        }
        Some((caption, rows))
    }
}

impl Report for Levers {
    fn scenarios(&self) -> Vec<&crate::Scenario> {
        vec![&self.scenario]
    }

    fn sentence(&self) -> String {
        let unmoved = format!(
            "{} from {}",
            self.measure.in_words(),
            figures::briefly(&self.base, self.measure.unit())
        );
        let Some(largest) = self.largest(None) else {
            return format!("No single step moves {unmoved}.");
        };
        let among = match largest.lever.group {
            Group::Scenario => return format!("The largest lever is {}.", self.said(largest)),
            Group::Ruling => "one of our rulings",
            Group::Rule => "one of the rules' constants",
        };
        let own = match self.largest(Some(Group::Scenario)) {
            Some(own) => format!("Within the scenario it is {}.", self.said(own)),
            None => format!("No single step in the scenario moves {unmoved}."),
        };
        format!("The largest lever is {among}, {}. {own}", self.said(largest))
    }

    fn brief(&self) -> Vec<Block> {
        let is_sampled = self.base.only_trials().is_some();
        let changes = if is_sampled { "changed these samples" } else { "changes this figure" };
        let mut blocks = vec![Block::Lead(self.sentence())];
        for (group, title) in GROUPS {
            match (self.moving(group).next(), group) {
                (Some(_), _) => blocks.push(self.table(group, title)),
                (None, Group::Ruling) => {
                    blocks.push(Block::Text(format!("None of our rulings {changes}.")))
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
        let why = if is_sampled {
            "they left these samples as they were, which can hide a small change"
        } else {
            "they change nothing here"
        };
        blocks.push(Block::Note(format!(
            "Each lever is moved by itself. Left out, since {why}: {}.{retries}",
            count(idle as f64, "levers")
        )));
        blocks.push(Block::Note(method(
            self.levers
                .iter()
                .flat_map(|lever| &lever.moves)
                .filter_map(|step| step.found.clone().ok())
                .chain([self.base]),
        )));
        blocks.extend(caveats(&self.scenario.ritual.sheet, self.measure));
        blocks
    }

    fn rows(&self) -> Rows<'_> {
        Levers::frame(self, self.levers.iter()).into()
    }

    fn json(&self) -> Json<'_> {
        let (metric, base) = (self.measure.to_string(), json::figure(self.base.value()));
        let fields = json!({ "answer": self.sentence(), "metric": metric, "base": base });
        Json::with_rows(fields, self.rows())
    }

    fn page(&self, invocation: &Invocation) -> Result<Page, Error> {
        let groups =
            GROUPS.iter().filter_map(|&(group, title)| self.tornado(group, title)).collect();
        let charts = tornado::charts(
            groups,
            &figures::briefly(&self.base, self.measure.unit()),
            palette::of_measure(self.measure),
        );
        question_page(
            format!("The levers of {}", self.scenario.name),
            self.brief(),
            vec![Block::Charts(charts)],
            self,
            invocation,
        )
    }
}
