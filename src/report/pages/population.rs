//! Describes how a population's members differ: the weakest and the strongest, and who cannot succeed.

use super::headline;
use super::phrases::only_if;
use crate::analysis::population::{Spread, Unable};
use crate::analysis::run::PlayedScenario;
use crate::engine::Unit;
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::data::DataTable;
use crate::report::document::Block;
use crate::report::figures::{self, percent};
use crate::report::formats::json;
use crate::report::table::Table;
use crate::scenario::Population;
use crate::words::{capitalised, first_few, list};
use serde_json::{Value, json};

/// A sentence names up to this many members.
const MOST_NAMED: usize = 3;

pub(super) struct PopulationPage<'a> {
    name: &'a str,
    population: &'a Population,
    spread: &'a Spread,
}

impl<'a> PopulationPage<'a> {
    pub(super) fn of(PlayedScenario { scenario, spread, .. }: &'a PlayedScenario) -> Option<Self> {
        Some(Self {
            name: &scenario.name,
            population: scenario.population.as_ref()?,
            spread: spread.as_ref()?,
        })
    }

    /// Gives the first of the draws that explain the most.
    fn leading_draw(&self) -> Option<usize> {
        let explained = &self.spread.explained;
        (0..explained.len())
            .reduce(|best, it| if explained[it] > explained[best] + 1e-9 { it } else { best })
    }

    pub(super) fn sentence(&self) -> String {
        let [weakest, strongest] =
            self.spread.tenths.map(|it| figures::in_a_sentence(&it, Unit::Chance));
        let is_exact = self.spread.tenths.iter().all(|it| it.exact.is_some());
        let Some(draw) = self.leading_draw() else {
            return match is_exact {
                _ if weakest != strongest && is_exact => format!(
                    "Success runs from {weakest} for the weakest tenth to {strongest} for the strongest."
                ),
                true => {
                    format!("The weakest and the strongest tenth have the same success, {weakest}.")
                }
                false => "The samples cannot tell the weakest tenth from the strongest.".into(),
            };
        };
        let (explained, draws) = (&self.spread.explained, &self.population.draws);
        let equals = (0..draws.len()).filter(|&it| explained[it] >= explained[draw] - 1e-9);
        let (keys, is_one) =
            (list(equals.clone().map(|it| &draws[it].words), "and"), equals.count() == 1);
        let key = format!(
            " {} {} the most of that spread: {}{} of the variance between members.",
            capitalised(&keys),
            if is_one { "explains" } else { "each explain" },
            only_if(!is_exact, "about "),
            percent(explained[draw], 0),
        );
        format!(
            "Success is {weakest} for the weakest tenth, and {strongest} for the strongest.{}",
            only_if(draws.len() > 1, key)
        )
    }

    /// Names some members by one key if that tells them from all others, and else one by one.
    fn who(&self, members: &[usize]) -> String {
        let grid = &self.population.grid;
        let by_one_key = grid.axes.iter().enumerate().find_map(|(at, axis)| {
            let mut steps = axis.rising_steps();
            steps.retain(|&step| members.iter().any(|&member| grid.step(member, at) == step));
            (steps.len() * grid.len() == members.len() * axis.values.len()).then(|| {
                match &steps[..] {
                    [only] => axis.step_in_words(*only),
                    _ => format!(
                        "{} {}",
                        axis.in_words(),
                        first_few(steps.iter().map(|&it| axis.value_in_words(it)), 3 * MOST_NAMED)
                    ),
                }
            })
        });
        by_one_key.unwrap_or_else(|| {
            first_few(members.iter().map(|&it| format!("({})", grid.in_words(it))), MOST_NAMED)
        })
    }

    fn share_of(&self, members: &[usize]) -> String {
        let share: f64 = members.iter().map(|&at| self.population.members[at].share).sum();
        figures::briefly(&crate::Estimate::exactly(share.min(1.0)), Unit::Chance)
    }

    pub(super) fn notes(&self) -> Vec<Block> {
        let members = &self.population.members;
        let forbidden =
            Vec::from_iter((0..members.len()).filter(|&at| members[at].played.is_err()));
        let rule = members.iter().find_map(|member| member.played.as_ref().err());
        let forbidden = rule.map(|rule| {
            let (share, who) = (self.share_of(&forbidden), self.who(&forbidden));
            format!("The rules forbid it to {share} of the population: {who}. For the first of them, {}.", rule.replace('`', ""))
        });
        let unable = self.spread.unable.as_ref().map(|Unable { members, others }| {
            let prices = headline::prices(others);
            let aside = format!(" As an aside, the others can expect {prices} until the first success.");
            let (share, who) = (self.share_of(members), self.who(members));
            format!("The figures until success are “never”, since {share} of the population cannot succeed: {who}.{}", only_if(!prices.is_empty(), aside))
        });
        forbidden.into_iter().chain(unable).map(Block::Note).collect()
    }

    pub(super) fn chart(&self, stem: &str) -> Option<Chart> {
        let draw = self.leading_draw()?;
        let (axis, successes) = (&self.population.draws[draw].axis, &self.spread.by_value[draw]);
        let bars = axis.rising_steps().into_iter().map(|step| Bar {
            label: capitalised(&axis.step_in_words(step)),
            figure: Ok(successes[step]),
            colour: palette::SUCCESS,
        });
        let data = Table::of(axis.rising_steps())
            .setting(&axis.name(), |step| Some(&axis.values[step]))
            .estimate("success", |step| Some(successes[step]))
            .data();
        let (title, shows) =
            (format!("Success by {}", axis.in_words()), "over all the members who have each value");
        let caption = Caption::new(format!("{stem}--population"), title, self.name, shows, data);
        Some(bars::chart(caption, &Vec::from_iter(bars), Unit::Chance))
    }

    pub(super) fn json(&self) -> Value {
        let Spread { tenths, explained, unable, .. } = self.spread;
        let explained = self
            .population
            .draws
            .iter()
            .zip(explained)
            .map(|(it, share)| (it.axis.name(), json::figure(Some(*share))));
        let unable =
            unable.iter().flat_map(|it| &it.members).map(|&at| self.population.grid.label(at));
        json!({
            "members": self.population.members.len(),
            "sentence": self.sentence(),
            "weakest_tenth": json::figure(tenths[0].value()),
            "strongest_tenth": json::figure(tenths[1].value()),
            "variance_explained": Value::from_iter(explained),
            "cannot_succeed": Vec::from_iter(unable),
        })
    }
}

/// Gives `members.csv`, which has a row for each member of each population.
pub(super) fn members(pages: &[PopulationPage]) -> DataTable {
    Table::of(
        pages.iter().flat_map(|page| (0..page.population.members.len()).map(move |at| (page, at))),
    )
    .text("scenario", |(page, _)| page.name)
    .text("member", |(page, at)| page.population.grid.label(at))
    .number("share", |(page, at)| page.population.members[at].share)
    .estimate("success", |(page, at)| Some(page.spread.successes[at]))
    .optional_text("not_allowed", |(page, at)| page.population.members[at].played.as_ref().err())
    .data()
}
