//! Describes the answer of `best`: the winning choices, the frontier of those that nothing beats, and the traps.

use super::notes::{self, rates_for};
use super::phrases::{as_title, none_succeeds, only_if};
use crate::analysis::Estimate;
use crate::analysis::best::{Combination, Rota, Search, Trap};
use crate::engine::{Metric, Unit};
use crate::report::answer::{Findings, Report, joined, lazy, listed};
use crate::report::charts::plot::{Plot, Series};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::Block;
use crate::report::figures::{self, heading};
use crate::report::formats::json;
use crate::report::shell_line;
use crate::report::table::{Style, Table};
use crate::scenario::{Measure, Setting};
use crate::words::{capitalised, count, list};
use serde_json::{Value, json};

const MOST_LISTED: usize = 25;

impl Search {
    fn said(&self, build: &Combination, measure: &Measure) -> String {
        figures::figure(&self.figure(build, measure), measure.unit())
    }

    fn frontier(&self) -> impl Iterator<Item = &Combination> + Clone {
        self.builds.iter().filter(|build| build.on_frontier)
    }

    /// Says what the winner spends that its figure does not count, and who is level with it.
    fn qualifications(&self, best: &Combination) -> String {
        let own_tolls = self.scenario.ritual.sheet.own_tolls.iter().map(Measure::per_success);
        let spent = own_tolls
            .filter(|toll| *toll != self.goals[0].measure && self.figure(best, toll).is_nonzero());
        let spent = list(
            spent.filter_map(|toll| {
                Some(format!("{} of {}", self.said(best, &toll), toll.metric()?.noun()))
            }),
            "and",
        );
        let spent = (!spent.is_empty()).then(|| format!(" It takes {spent} for each success."));
        let is_sampled =
            self.rivals().any(|rival| self.figure(rival, &self.goals[0].measure).margin() > 0.0);
        let rivals = count(self.rivals().count() as f64, "other choices");
        let level = self.rivals().next().map(|_| match is_sampled {
            true => format!(" Its lead is within the noise over {rivals}."),
            false => {
                format!(" It ties on that with {rivals}, and is put first on the other figures.")
            }
        });
        spent.into_iter().chain(level).collect()
    }

    fn sentence(&self) -> String {
        let (goal, demands) =
            (&self.goals[0], list(self.demands.iter().map(figures::demand), "and"));
        if let Some((rota, best)) = self.rota.as_ref().zip(self.best()) {
            return rota.sentence(self, best);
        } else if let Some(best) = self.best() {
            let extreme = if goal.is_maximised { "highest" } else { "lowest" };
            let within = only_if(!self.demands.is_empty(), format!(" with {demands}"));
            let success = format!(", at {} success", self.said(best, &Measure::Success));
            let success = only_if(goal.measure != Measure::Success, success);
            let measure = goal.measure.in_words();
            return format!(
                "{} gives the {extreme} {}{within}: {}{success}.{}",
                capitalised(&best.label),
                measure.trim_start_matches("the "),
                self.said(best, &goal.measure),
                self.qualifications(best),
            );
        }
        let reach = self.demands.iter().filter_map(|demand| {
            let able = self.builds.iter().filter(|build| build.can_succeed);
            let [least, most] =
                Estimate::extremes(able.map(|build| (build, self.figure(build, &demand.measure))))?;
            let (extreme, build) =
                if demand.min.is_some() { ("highest", most.0) } else { ("lowest", least.0) };
            Some(format!(
                "the {extreme} {} is {} ({})",
                demand.measure.in_words().trim_start_matches("the "),
                self.said(build, &demand.measure),
                build.label
            ))
        });
        let choice = self
            .rota
            .as_ref()
            .map_or("legal choice", |it| if it.is_proven { "rota" } else { "rota that was tried" });
        let none = match list(reach, "and").as_str() {
            "" => {
                let successes =
                    self.builds.iter().map(|build| self.figure(build, &Measure::Success));
                capitalised(&none_succeeds(choice, successes)) + "."
            }
            reach => format!("No {choice} gives {demands}: {reach}."),
        };
        none + &self.rota.as_ref().map(Rota::caveat).unwrap_or_default()
    }

    /// Gives the user's own figure, success, and every other that the builds are judged on and differ in.
    pub(super) fn shown(&self) -> Vec<Measure> {
        let sheet = &self.scenario.ritual.sheet;
        let able = self.builds.iter().filter(|build| build.can_succeed);
        let differs = |measure: &Measure| {
            Estimate::extremes(able.clone().map(|build| ((), self.figure(build, measure))))
                .is_some_and(|[(_, least), (_, most)]| least != most)
        };
        // Coins are counted twice: in the system's own, and in silver.
        let has_coins =
            self.scenario.exchange_rate().is_none() && sheet.metric(Metric::SILVER).is_some();
        let goal = &self.goals[0].measure;
        let repeats_the_price = |metric: &Metric| {
            let is_money = |metric: &Metric| {
                [Metric::COST, Metric::SILVER].iter().any(|money| money.name() == metric.name())
            };
            let shown = goal
                .metric()
                .filter(|&own| is_money(own) && matches!(goal, Measure::PerSuccess(_)))
                .unwrap_or(sheet.price());
            has_coins && is_money(metric) && metric != shown
        };
        let is_shown = |measure: &Measure| match measure {
            _ if measure == goal
                || self.demands.iter().any(|demand| demand.measure == *measure) =>
            {
                true
            }
            Measure::PerSuccess(metric) => differs(measure) && !repeats_the_price(metric),
            _ => true,
        };
        self.measures().into_iter().filter(|measure| is_shown(measure)).cloned().collect()
    }

    fn chart(&self, price: &Measure) -> Option<Chart> {
        let place = |build: &Combination| {
            self.figure(build, price).value().zip(self.figure(build, &Measure::Success).value())
        };
        let dots = |name, colour, on_frontier: bool| {
            let builds = self.builds.iter().filter(|build| build.on_frontier == on_frontier);
            let points = builds.filter_map(place).map(|(x, y)| (x, Some(y)));
            Series { is_joined: false, ..Series::curve(name, colour, points) }
        };
        let [(cheapest, _), _] =
            Estimate::extremes(self.builds.iter().map(|build| (build, self.figure(build, price))))?;
        let (named, title) = match self.best() {
            Some(best) if *price == self.goals[0].measure => (best, as_title(self.sentence())),
            _ => {
                let (name, figure) = (capitalised(&cheapest.label), self.said(cheapest, price));
                (cheapest, format!("{name} has the lowest {}: {figure}", price.in_words()))
            }
        };
        let series = [
            dots("Beaten by another choice", palette::MUTED, false),
            dots("On the frontier", palette::SUCCESS, true),
        ];
        // A rota's name is too long for a chart.
        let (title, label) = match self.rota {
            Some(_) => (
                "What the rotas cost, against their success".into(),
                format!("The lowest {}", price.in_words()),
            ),
            None => (title, capitalised(&named.label)),
        };
        let named = if self.rota.is_some() { cheapest } else { named };
        let others = self
            .frontier()
            .filter(|build| self.rota.is_none() && !std::ptr::eq(named, *build))
            .take(8);
        let callouts =
            others.filter_map(|build| Some((place(build)?, build.label.clone()))).collect();
        let name = format!("best-{}", price.to_string().replace('_', "-"));
        let all = if self.rota.is_some() { "rota that was tried" } else { "legal choice" };
        let shows = format!("success against {} for every {all}", price.in_words());
        let mut caption =
            Caption::new(name, title, &self.scenario.name, &shows, self.table(&self.builds).data());
        caption.subtitle += &rates_for(price.unit(), [&self.scenario]);
        let plot = Plot {
            across: (heading(price), Some(price.unit().into())),
            up: ("Success".into(), Some(Unit::Chance.into())),
            series: series.into_iter().filter(|series| !series.points.is_empty()).collect(),
            ringed: Some((place(named)?, label)),
            callouts,
            ..Plot::default()
        };
        Some(plot.chart(caption))
    }

    fn table<'a>(
        &'a self,
        builds: impl IntoIterator<Item = &'a Combination>,
    ) -> Table<'a, &'a Combination> {
        let shown = self.shown();
        Table::of(builds)
            .text("choices", |build| &build.label)
            .show_text("The frontier", |build| {
                build.label.clone() + &only_if(!build.meets_demands, " *")
            })
            .text("settings", |build| {
                Vec::from_iter(build.settings.iter().map(Setting::to_string)).join(" ")
            })
            .flag("meets_demands", |build| build.meets_demands)
            .flag("on_frontier", |build| build.on_frontier)
            .each(self.measures(), |table, measure| {
                let figure = move |build| Some(self.figure(build, measure));
                match shown.contains(measure) {
                    true => table.measure(measure, Style::of(measure), figure),
                    false => table.estimate(measure, figure),
                }
            })
    }

    fn how_to_play(&self) -> Vec<Block> {
        let Some(best) = self.best().filter(|best| !best.settings.is_empty()) else {
            return Vec::new();
        };
        let flags = best.settings.iter().flat_map(|setting| ["--set".into(), setting.to_string()]);
        let mut blocks =
            vec![Block::Text("To play it, add:".into()), Block::Code(shell_line(flags))];
        blocks.extend(self.scenario.ritual.sheet.rework_note.clone().map(Block::Text));
        blocks
    }

    fn frontier_table(&self) -> Vec<Block> {
        let (listed, all) = (self.frontier().take(MOST_LISTED), self.frontier().count());
        let mut blocks = Vec::new();
        if all > 0 {
            let note = format!(
                "The frontier holds {all} of {}: no other is certainly as good in every column.{}{}",
                count(self.builds.len() as f64, "legal choices"),
                only_if(all > MOST_LISTED, format!(" The best {MOST_LISTED} are listed.")),
                only_if(
                    listed.clone().any(|it| !it.meets_demands),
                    " * Does not meet the demands."
                ),
            );
            blocks.extend([self.table(listed).block(), Block::Note(note)]);
        }
        if self.builds.len() == 1 {
            blocks.push(Block::Note("This scenario leaves the player nothing to choose.".into()));
        }
        blocks
    }

    fn trap_list(&self) -> Vec<Block> {
        let line = |trap: &Trap| {
            let them = if let Trap::Alone(_) = trap { "it" } else { "both" };
            format!(
                "{}: leaving {them} out is always at least as good.",
                capitalised(&trap.label())
            )
        };
        let title = "Never worth taking here on any of those figures, whatever else is chosen:";
        let lines = Vec::from_iter(self.traps.iter().take(MOST_LISTED).map(line));
        if lines.is_empty() {
            Vec::new()
        } else {
            vec![Block::Text(title.into()), Block::List(lines)]
        }
    }

    fn fields(&self) -> Value {
        let measure = &self.goals[0].measure;
        let best = self.best().map(|best| {
            let settings =
                best.settings.iter().map(|it| (it.address.to_string(), it.value.clone()));
            let value = json::figure(self.figure(best, measure).value());
            json!({ "choices": best.label, "settings": Value::from_iter(settings), "value": value })
        });
        let traps = self.traps.iter().map(|trap| {
            let other = if let Trap::Alone(_) = trap { "leaving it out" } else { "neither" };
            json!({ "choice": trap.label(), "never_better_than": other })
        });
        json!({ "metric": measure.to_string(), "best": best, "traps": Vec::from_iter(traps), "exploit": self.exploit().map(|it| it.fields()), "rota": self.rota.as_ref().map(|it| it.json(self)) })
    }
}

impl Trap {
    fn label(&self) -> String {
        match self {
            Self::Alone(choice) => choice.clone(),
            Self::Together(first, second) => format!("{first} with {second}"),
        }
    }
}

impl Findings for Search {
    fn report(&self) -> Report<'_> {
        let sheet = &self.scenario.ritual.sheet;
        let successes = || self.builds.iter().map(|build| self.figure(build, &Measure::Success));
        Report {
            title: format!("The best choices for {}", self.scenario.name),
            scenarios: vec![&self.scenario],
            is_unmet: self.best().is_none(),
            sentence: lazy(|| self.sentence()),
            points: lazy(|| {
                listed(self.exploit().map(|it| format!("An exploit: {}", it.in_words())))
            }),
            tables: lazy(|| match self.rota.as_ref().zip(self.best()) {
                Some((rota, best)) => joined([rota.tables(self, best), self.how_to_play()]),
                None => joined([self.how_to_play(), self.frontier_table(), self.trap_list()]),
            }),
            notes: lazy(move || {
                let (goal, price) = (&self.goals[0].measure, Measure::per_success(sheet.price()));
                let is_a_price = goal.unit() != Unit::Chance;
                notes::of_a_search(sheet, if is_a_price { goal } else { &price }, successes())
            }),
            charts: lazy(|| {
                let prices =
                    self.shown().into_iter().filter(|it| matches!(it, Measure::PerSuccess(_)));
                prices.take(2).filter_map(|price| self.chart(&price)).collect()
            }),
            rows: lazy(|| self.table(&self.builds).data().into()),
            fields: lazy(|| self.fields()),
            ..Report::default()
        }
    }
}
