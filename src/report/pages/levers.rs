//! Describes the answer of `levers`: how much one step of each key changes the measure, ranked in a table and a chart for each group of keys.

use super::notes::{caveats, method, rates_for};
use super::phrases::only_if;
use crate::analysis::levers::{Largest, Lever, LeverGroup, LeverMove, Levers};
use crate::engine::Unit;
use crate::report::answer::{Findings, Report, lazy};
use crate::report::charts::tornado::{TornadoBar, TornadoRow};
use crate::report::charts::{Caption, Chart, palette, tornado};
use crate::report::document::Block;
use crate::report::figures;
use crate::report::formats::json;
use crate::report::table::{Style, Table};
use crate::words::{capitalised, count};
use serde_json::json;

const MOST_CHARTED: usize = 16;
const GROUPS: [(LeverGroup, &str); 3] = [
    (LeverGroup::Scenario, "The scenario"),
    (LeverGroup::Ruling, "Our rulings"),
    (LeverGroup::Rule, "The rules' constants"),
];

impl Levers {
    /// Gives a group's levers that change the figure at all.
    fn levers_with_effect(&self, group: LeverGroup) -> impl Iterator<Item = &Lever> {
        self.levers.iter().filter(move |lever| lever.group == group && lever.size(&self.base) > 0.0)
    }

    /// Words a move, as in `rank: 9 in place of 8 takes success from 60.0% to 65.0%`.
    fn describe_move(&self, Largest { lever, step, equals }: Largest) -> String {
        let unit = self.measure.unit();
        let [from, to] = [self.base, step.found.clone().unwrap_or_default()]
            .map(|figure| figures::in_a_range(&figure, unit));
        let [old, new] = [&lever.from, &step.to].map(|value| lever.key.value_in_words(value));
        let is_noise = step.change.is_some_and(|change| change.is_noise());
        let noise = only_if(is_noise, ", which is within the noise");
        let level =
            only_if(equals > 0, format!(" (level with {})", count(equals as f64, "others")));
        format!(
            "{}{level}: {new} in place of {old} takes {} from {from} to {to}{noise}",
            lever.key.in_words(),
            self.measure.in_words()
        )
    }

    /// Gives a row for each move of some levers. `title` heads the column of keys.
    fn table<'a>(
        &'a self,
        title: &str,
        levers: impl Iterator<Item = &'a Lever>,
    ) -> Table<'a, (&'a Lever, &'a LeverMove)> {
        let style = Style::of(&self.measure).worded(figures::briefly);
        Table::of(levers.flat_map(|lever| lever.moves.iter().map(move |step| (lever, step))))
            .text("group", |(lever, _)| lever.group.name())
            .text("key", |(lever, _)| &lever.key)
            .show_text(title, |(lever, step)| {
                only_if(step.to == lever.moves[0].to, lever.key.to_string())
            })
            .setting("from", |(lever, _)| Some(&lever.from))
            .setting("to", |(_, step)| Some(&step.to))
            .show_text("Step", |(Lever { key, from, .. }, step)| {
                format!("{} → {}", key.value_in_words(from), key.value_in_words(&step.to))
            })
            .flag("allowed", |(_, step)| step.found.is_ok())
            .text("metric", |_| &self.measure)
            .number("base", |_| self.base.value())
            .measure("value", style, |(_, step)| step.found.clone().ok())
            .number("change", |(_, step)| Some(step.change?.amount))
            .show_figure("Change", |(_, step)| {
                Some(figures::difference(step.change?, self.measure.unit()))
            })
            .flag("within_noise", |(_, step)| step.change.is_some_and(|change| change.is_noise()))
    }

    fn tornado(&self, group: LeverGroup, title: &str) -> Option<(Caption, Vec<TornadoRow>)> {
        let unit = self.measure.unit();
        let row = |lever: &Lever| {
            let bar = |step: &LeverMove| {
                let word = if step.to.is_number() { "at" } else { "if" };
                let value = format!("{word} {}", lever.key.value_in_words(&step.to));
                let change = step.change.map(|change| change.amount);
                let said = match change {
                    Some(change) => {
                        figures::signed(change, unit).replace(" points", "").replace(" point", "")
                    }
                    None => figures::briefly(&step.found.clone().unwrap_or_default(), unit),
                };
                let off_the_scale =
                    if self.base.value().is_some() { f64::INFINITY } else { f64::NEG_INFINITY };
                TornadoBar {
                    change: change.unwrap_or(off_the_scale),
                    text: format!("{said} {value}"),
                }
            };
            let (name, from) =
                (capitalised(&lever.key.in_words()), lever.key.value_in_words(&lever.from));
            let bars = lever.moves.iter().filter(|step| step.size(&self.base) > 0.0).map(bar);
            TornadoRow { label: format!("{name} ({from})"), bars: bars.collect() }
        };
        let mut rows = Vec::from_iter(self.levers_with_effect(group).map(row));
        let largest = format!(", the largest {MOST_CHARTED} levers of {}", rows.len());
        let largest = only_if(rows.len() > MOST_CHARTED, largest);
        rows.truncate(MOST_CHARTED);
        let points = if unit == Unit::Chance { ", in points," } else { "" };
        let shows = format!(
            "{}{largest}. The change in {}{points} at each new value, with the old one in brackets",
            title.to_lowercase(),
            self.measure.in_words()
        );
        let title = capitalised(&self.describe_move(self.largest(Some(group))?));
        let (name, data) = (
            format!("levers-{}", group.name()),
            self.table("", self.levers_with_effect(group)).data(),
        );
        let mut caption = Caption::new(name, title, &self.scenario.name, &shows, data);
        caption.subtitle += &rates_for(unit, [&self.scenario]);
        Some((caption, rows))
    }

    fn charts(&self) -> Vec<Chart> {
        let groups = GROUPS.iter().filter_map(|&(group, title)| self.tornado(group, title));
        let base = figures::briefly(&self.base, self.measure.unit());
        tornado::charts(groups.collect(), &base, palette::of_measure(&self.measure))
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
            LeverGroup::Scenario => {
                return format!("The largest lever is {}.", self.describe_move(largest));
            }
            LeverGroup::Ruling => "one of our rulings",
            LeverGroup::Rule => "one of the rules' constants",
        };
        let own = match self.largest(Some(LeverGroup::Scenario)) {
            Some(own) => format!("Within the scenario it is {}.", self.describe_move(own)),
            None => format!("No single step in the scenario moves {unmoved}."),
        };
        format!("The largest lever is {among}, {}. {own}", self.describe_move(largest))
    }

    fn tables(&self) -> Vec<Block> {
        let changes = self
            .base
            .trials_if_unsolved()
            .map_or("changes this figure", |_| "changed these samples");
        let block = |(group, title)| match (self.levers_with_effect(group).next(), group) {
            (Some(_), _) => Some(self.table(title, self.levers_with_effect(group)).block()),
            (None, LeverGroup::Ruling) => {
                Some(Block::Text(format!("None of our rulings {changes}.")))
            }
            (None, _) => None,
        };
        GROUPS.into_iter().filter_map(block).collect()
    }

    fn notes(&self) -> Vec<Block> {
        let idle = self.levers.iter().filter(|lever| lever.size(&self.base) == 0.0).count();
        let why = match self.base.trials_if_unsolved() {
            Some(_) => "they left these samples as they were, which can hide a small change",
            None => "they change nothing here",
        };
        let left_out = format!(
            "Each lever is moved by itself. Left out, since {why}: {}.{}",
            count(idle as f64, "levers"),
            only_if(
                self.scenario.ritual.plan.tries == 1,
                " Some matter only with more plan.tries."
            )
        );
        let moves = self.levers.iter().flat_map(|lever| &lever.moves);
        let method = method(moves.filter_map(|step| step.found.clone().ok()).chain([self.base]));
        let caveats = caveats(&self.scenario.ritual.sheet, &self.measure);
        [left_out, method].into_iter().map(Block::Note).chain(caveats).collect()
    }
}

impl Findings for Levers {
    fn report(&self) -> Report<'_> {
        let base = json::figure(self.base.value());
        Report {
            title: format!("The levers of {}", self.scenario.name),
            scenarios: vec![&self.scenario],
            sentence: lazy(|| self.sentence()),
            tables: lazy(|| self.tables()),
            notes: lazy(|| self.notes()),
            charts: lazy(|| self.charts()),
            rows: lazy(|| self.table("", self.levers.iter()).data().into()),
            fields: lazy(move || json!({ "metric": self.measure.to_string(), "base": base })),
            ..Report::default()
        }
    }
}
