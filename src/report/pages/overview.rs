//! Makes the opening of a `run` of many scenarios: a table for each system, and charts of success and silver.

use super::MOST_ROWS;
use super::headline::FEW_CASTERS;
use super::notes::{self, Agreement, exchange_rates};
use super::phrases::only_if;
use crate::analysis::Estimate;
use crate::analysis::run::PlayedScenario;
use crate::engine::{Metric, Unit};
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::strips::{self, Strip};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::Block;
use crate::report::figures::{self, NO_SUCH_RULE, heading};
use crate::report::table::{Style, Table};
use crate::scenario::Measure;
use crate::systems::registry;
use crate::words::{abridged, capitalised, count, list, significant};

/// More bars than this do not fit a first screen.
const MOST_BARS_FIRST: usize = 12;

pub(super) struct Overview<'a>(pub(super) &'a [PlayedScenario]);

/// Picks the measure to quote for a metric: the mean if all are campaigns, and otherwise as
/// [`Measure::headline_among`] does.
fn leading<'a>(all: impl Iterator<Item = &'a PlayedScenario> + Clone, metric: &Metric) -> Measure {
    let is_a_campaign = |played: &PlayedScenario| played.results.sheet.is_a_campaign();
    if all.clone().all(is_a_campaign) {
        return Measure::mean(metric);
    }
    Measure::headline_among(metric, all.map(|played| |measure: &Measure| played.figure(measure)))
}

impl Overview<'_> {
    /// Under `--where`, what matters first is how many trials match.
    fn chance(&self) -> (Measure, String) {
        match &self.0[0].results.matching {
            None => (Measure::Success, "success".into()),
            Some(matching) => {
                let conditions = list(matching.filters.iter().map(figures::condition), "and");
                (Measure::Matching, format!("the share of trials with {conditions}"))
            }
        }
    }

    pub(super) fn sentence(&self) -> String {
        let ((measure, name), scenarios) = (self.chance(), count(self.0.len() as f64, "scenarios"));
        let said = |(name, chance): (&String, Estimate)| {
            format!("{} ({})", figures::in_a_range(&chance, Unit::Chance), abridged(name, 60))
        };
        let only = " Every other figure here describes only those trials.";
        let only = only_if(measure == Measure::Matching, only);
        match Estimate::extremes(
            self.0.iter().map(|played| (&played.results.name, played.figure(&measure))),
        ) {
            Some([least, most]) if least.0 != most.0 => format!(
                "Across {scenarios}, {name} runs from {} to {}.{only}",
                said(least),
                said(most)
            ),
            _ => format!(
                "In all {scenarios}, {name} is {}.{only}",
                figures::in_a_range(&self.0[0].figure(&measure), Unit::Chance)
            ),
        }
    }

    /// Gives the scenarios of each system, as indices.
    fn by_system(&self) -> Vec<Vec<usize>> {
        let rule_set = |place: usize| self.0[place].scenario.rule_set();
        let is_a_campaign = |place: usize| self.0[place].results.sheet.is_a_campaign();
        let mut places = Vec::from_iter(0..self.0.len());
        places.sort_by_key(|&place| {
            let rules = rule_set(place);
            (is_a_campaign(place), registry::rank(rules), &rules.name, rules.checksum())
        });
        places
            .chunk_by(|&a, &b| rule_set(a) == rule_set(b) && is_a_campaign(a) == is_a_campaign(b))
            .map(Vec::from)
            .collect()
    }

    /// Builds one system's table. `stems` names each scenario's page. Without it the table is for the
    /// terminal, which moves margins, units and "no such rule" to notes.
    fn table(&self, places: &[usize], stems: Option<&[String]>) -> Block {
        let (played, is_roomy) =
            (places.iter().take(MOST_ROWS).map(|&place| &self.0[place]), stems.is_some());
        let first = &self.0[places[0]];
        let sheet = &first.results.sheet;
        let chance = self.chance().0;
        let some_stop = played
            .clone()
            .any(|played| played.figure(&Measure::NeverSucceeds).value() >= Some(FEW_CASTERS));

        let wording = if is_roomy { figures::figure } else { figures::briefly };
        let chance_heading =
            if chance == Measure::Matching { "Trials that match".into() } else { heading(&chance) };
        let mut columns = vec![(chance, Style::new(chance_heading, Unit::Chance).worded(wording))];
        for metric in [Metric::FATIGUE, Metric::BACKLASH].map(|it| sheet.metric(it).unwrap_or(it)) {
            let unit = metric.unit().name();
            let heading = capitalised(metric.name())
                + &only_if(is_roomy && !unit.is_empty(), format!(", {unit}"));
            columns
                .push((Measure::mean(metric), Style::new(heading, Unit::Of("")).worded(wording)));
        }
        for price in [sheet.price(), Metric::MINUTES].map(|metric| leading(played.clone(), metric))
        {
            let style = Style::of(&price).worded(wording);
            columns.push((price, style));
        }
        if some_stop && is_roomy {
            let style = Style::new("Never succeed", Unit::Chance).worded(figures::in_a_range);
            columns.push((Measure::NeverSucceeds, style));
        }
        let figure = |place: usize, measure: &Measure| match measure {
            Measure::Total(metric, _) if self.0[place].results.sheet.metric(metric).is_none() => {
                None
            }
            _ => Some(self.0[place].figure(measure)),
        };
        let title = first.scenario.rule_set().title.to_string()
            + &only_if(sheet.is_a_campaign(), " campaigns");
        let (measures, styles): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        Table::of(places.iter().copied().take(MOST_ROWS))
            .show_text(title, |place| &self.0[place].results.name)
            .each(stems, |table, stems| table.linked(|place| stems[place].clone()))
            .each(measures.iter().zip(styles), |table, (measure, style)| {
                let style = style.or(if is_roomy { NO_SUCH_RULE } else { "-" });
                table
                    .show_estimate(style, move |place| figure(place, measure))
                    .sorted_by(move |place| self.0[place].figure(measure).value())
            })
            .block()
    }

    /// Gives a table for each system, since their units differ.
    pub(super) fn tables(&self, stems: Option<&[String]>) -> Vec<Block> {
        let mut blocks = Vec::new();
        for places in self.by_system() {
            let units = [Metric::FATIGUE, Metric::BACKLASH].map(|metric| {
                match self.0[places[0]].results.sheet.metric(metric) {
                    Some(metric) => format!("{} in {}", metric.name(), metric.unit().name()),
                    None => format!("{}: {NO_SUCH_RULE}", metric.name()),
                }
            });
            blocks.push(self.table(&places, stems));
            blocks.extend(stems.is_none().then(|| Block::Note(format!("({})", units.join("; ")))));
            blocks.extend((places.len() > MOST_ROWS).then(|| {
                Block::Note(format!("The first {MOST_ROWS} are shown; summary.csv has them all."))
            }));
        }
        blocks.push(Block::Note(self.reading_note(stems.is_some())));
        blocks.extend(notes::of_sheets(self.0.iter().map(|played| &*played.results.sheet)));
        blocks
    }

    fn reading_note(&self, is_roomy: bool) -> String {
        let mut note = "Fatigue and backlash are means for one trial. Cost and time include failed tries; until success, they are what it takes to get the ritual done.".to_string();
        let chances = self.0.iter().map(|played| played.figure(&self.chance().0));
        note += &format!(" {}", notes::method(chances.clone()));
        let widest = chances.clone().map(|chance| chance.margin()).fold(0.0, f64::max);
        if !is_roomy && widest > 0.0 {
            let margin = figures::gap(significant(widest, 1), Unit::Chance);
            note += &format!(" A sampled chance here is within ± {margin}.");
        }
        let checks = Vec::from_iter(chances.filter_map(|chance| Agreement::of(&chance)));
        if !checks.is_empty() {
            let agreeing = checks.iter().filter(|it| **it == Agreement::Within).count();
            note += &format!(
                " As a check, {} of {} had the exact chance within their 95% interval.",
                agreeing,
                count(checks.len() as f64, "samples")
            );
        }
        note
    }

    /// Gives the charts to open the page with, and those for further down.
    pub(super) fn charts(&self) -> (Vec<Chart>, Vec<Chart>) {
        let pays =
            |played: &PlayedScenario| played.figure(&Measure::mean(Metric::SILVER)).is_nonzero();
        let rates = exchange_rates(self.0.iter().map(|played| &played.scenario));
        let (chance, chance_name) = self.chance();
        let silver = leading(self.0.iter().filter(|played| pays(played)), Metric::SILVER);
        let of_chance = if chance == Measure::Success {
            "The chance that each scenario's plan succeeds, with the tries that it has.".into()
        } else {
            capitalised(&chance_name) + "."
        };
        let of_silver = format!("Failed tries included, for the scenarios that cost money.{rates}");
        let charts = [
            self.chart("success", &chance, &|_| true, &of_chance),
            self.chart("silver", &silver, &pays, &of_silver),
        ];
        let (strips, bars): (Vec<_>, Vec<_>) = charts.into_iter().flatten().unzip();
        if self.0.len() > MOST_BARS_FIRST { (strips, bars) } else { (bars, Vec::new()) }
    }

    /// Draws a measure twice: as dots by system, and as a bar for each scenario.
    fn chart(
        &self,
        name: &str,
        measure: &Measure,
        is_shown: &dyn Fn(&PlayedScenario) -> bool,
        shows: &str,
    ) -> Option<(Chart, Chart)> {
        let (unit, colour) = (measure.unit(), palette::of_measure(measure));
        let shown = self.0.iter().filter(|played| is_shown(played));
        let rows =
            Vec::from_iter(shown.map(|played| (&played.results.name, played.figure(measure))));
        let [least, most] = Estimate::extremes(rows.iter().copied())?
            .map(|(_, end)| figures::in_a_range(&end, unit));
        let what = heading(measure);
        let title = (least != most).then(|| format!("{what} runs from {least} to {most}"))?;
        let caption = |name: String, subtitle: String| {
            let table = Table::of(&rows)
                .text("scenario", |(name, _)| name)
                .estimate(measure, |&(_, figure)| Some(figure));
            Caption { name, title: title.clone(), subtitle, data: table.data() }
        };
        let strip = |places: Vec<usize>| {
            let shown =
                places.iter().map(|&place| &self.0[place]).filter(|played| is_shown(played));
            Strip {
                label: self.0[places[0]].scenario.rule_set().title.clone(),
                values: shown.filter_map(|played| played.figure(measure).value()).collect(),
            }
        };
        let strips = Vec::from_iter(
            self.by_system().into_iter().map(strip).filter(|strip| !strip.values.is_empty()),
        );
        let mut bars = Vec::from_iter(rows.iter().map(|&(name, figure)| Bar {
            label: name.clone(),
            figure: Ok(figure),
            colour,
        }));
        let size = |bar: &Bar| {
            bar.figure.ok().and_then(|figure| figure.value()).unwrap_or(f64::INFINITY) as f32
        };
        bars.sort_by(|a, b| size(b).total_cmp(&size(a)));
        let by_system =
            caption(format!("{name}-by-system"), format!("A dot for each scenario. {shows}"));
        let ranked = bars::chart(caption(name.into(), shows.into()), &bars, unit);
        Some((strips::chart(by_system, strips, what, unit, colour), ranked))
    }
}
