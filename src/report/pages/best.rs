//! `best`: the best choices, the frontier and the traps.

use super::{
    caption, caveats, exchange_rates, method, none_succeeds, other_reading, question_page,
};
use crate::analysis::Estimate;
use crate::analysis::best::{Build, Search, Trap};
use crate::analysis::frame::Rows;
use crate::engine::{Metric, Unit};
use crate::error::Error;
use crate::report::charts::plot::{Plot, Series};
use crate::report::charts::{Chart, palette};
use crate::report::document::{Block, Page, TextTable};
use crate::report::formats::json::{self, Json};
use crate::report::{Invocation, Report, figures, shell_line};
use crate::scenario::Measure;
use crate::words::{capitalised, count, list};
use serde_json::{Value, json};

const MOST_LISTED: usize = 25;

impl Search {
    fn said(&self, build: &Build, measure: Measure) -> String {
        figures::figure(&self.figure(build, measure), measure.unit())
    }

    fn frontier(&self) -> impl Iterator<Item = &Build> + Clone {
        self.builds.iter().filter(|build| build.on_frontier)
    }

    /// What the winner spends that its figure does not count, and who is level with it.
    fn qualifications(&self, best: &Build) -> String {
        let own_tolls =
            self.scenario.ritual.sheet.own_tolls.iter().map(|&toll| Measure::PerSuccess(toll));
        let spent = own_tolls.filter(|&toll| {
            toll != self.goals[0].measure && self.figure(best, toll).is_something()
        });
        let spent = list(
            spent.filter_map(|toll| {
                Some(format!("{} of {}", self.said(best, toll), toll.metric()?.noun()))
            }),
            "and",
        );
        let spent = (!spent.is_empty()).then(|| format!(" It takes {spent} for each success."));
        let level = match self.rivals().count() {
            0 => None,
            rivals
                if self
                    .rivals()
                    .any(|rival| self.figure(rival, self.goals[0].measure).margin() > 0.0) =>
            {
                Some(format!(
                    " Its lead is within the noise over {}.",
                    count(rivals as f64, "other choices")
                ))
            }
            rivals => Some(format!(
                " It ties on that with {}, and is put first on the other figures.",
                count(rivals as f64, "other choices")
            )),
        };
        spent.into_iter().chain(level).collect()
    }

    fn finding(&self) -> String {
        let goal = self.goals[0];
        if let Some(best) = self.best() {
            let extreme = if goal.is_maximised { "highest" } else { "lowest" };
            let within = if self.demands.is_empty() {
                String::new()
            } else {
                format!(" with {}", list(self.demands.iter().map(figures::demand), "and"))
            };
            let success = if goal.measure == Measure::Success {
                String::new()
            } else {
                format!(", at {} success", self.said(best, Measure::Success))
            };
            let measure = goal.measure.in_words();
            return format!(
                "{} gives the {extreme} {}{within}: {}{success}.{}",
                capitalised(&best.label),
                measure.trim_start_matches("the "),
                self.said(best, goal.measure),
                self.qualifications(best),
            );
        }
        let reach = self.demands.iter().filter_map(|demand| {
            let able = self.builds.iter().filter(|build| build.can_succeed);
            let [least, most] =
                Estimate::extremes(able.map(|build| (build, self.figure(build, demand.measure))))?;
            let (extreme, build) =
                if demand.min.is_some() { ("highest", most.0) } else { ("lowest", least.0) };
            Some(format!(
                "the {extreme} {} is {} ({})",
                demand.measure.in_words().trim_start_matches("the "),
                self.said(build, demand.measure),
                build.label
            ))
        });
        match list(reach, "and").as_str() {
            "" => {
                let successes =
                    self.builds.iter().map(|build| self.figure(build, Measure::Success));
                capitalised(&none_succeeds("legal choice", successes)) + "."
            }
            reach => format!(
                "No legal choice gives {}: {reach}.",
                list(self.demands.iter().map(figures::demand), "and")
            ),
        }
    }

    /// The user's own figure, success, and every other that the builds are judged on and differ in.
    fn shown(&self) -> Vec<Measure> {
        let sheet = &self.scenario.ritual.sheet;
        let able = self.builds.iter().filter(|build| build.can_succeed);
        let differs = |measure: Measure| {
            Estimate::extremes(able.clone().map(|build| ((), self.figure(build, measure))))
                .is_some_and(|[(_, least), (_, most)]| least != most)
        };
        // Coins are counted twice: in the system's own, and in silver.
        let has_coins =
            self.scenario.exchange_rate().is_none() && sheet.metric(Metric::SILVER).is_some();
        let goal = self.goals[0].measure;
        let repeats_the_price = |metric: Metric| {
            let is_money = |metric: Metric| {
                [Metric::COST, Metric::SILVER].iter().any(|money| money.name() == metric.name())
            };
            let shown = goal
                .metric()
                .filter(|&own| is_money(own) && matches!(goal, Measure::PerSuccess(_)))
                .unwrap_or(sheet.price());
            has_coins && is_money(metric) && metric != shown
        };
        let is_shown = |&measure: &Measure| match measure {
            _ if measure == goal || self.demands.iter().any(|demand| demand.measure == measure) => {
                true
            }
            Measure::PerSuccess(metric) => differs(measure) && !repeats_the_price(metric),
            _ => true,
        };
        self.measures().into_iter().filter(is_shown).collect()
    }

    fn chart(&self, price: Measure) -> Option<Chart> {
        let place = |build: &Build| {
            Some((
                self.figure(build, price).value()?,
                self.figure(build, Measure::Success).value()?,
            ))
        };
        let dots = |name, colour, on_frontier: bool| {
            let places = self
                .builds
                .iter()
                .filter(|build| build.on_frontier == on_frontier)
                .filter_map(place);
            Series {
                is_joined: false,
                ..Series::curve(name, colour, places.map(|(x, y)| (x, Some(y))))
            }
        };
        let [(cheapest, _), _] =
            Estimate::extremes(self.builds.iter().map(|build| (build, self.figure(build, price))))?;
        let (named, title) = match self.best() {
            Some(best) if price == self.goals[0].measure => {
                (best, self.finding().trim_end_matches('.').to_string())
            }
            _ => (
                cheapest,
                format!(
                    "{} has the lowest {}: {}",
                    capitalised(&cheapest.label),
                    price.in_words(),
                    self.said(cheapest, price)
                ),
            ),
        };
        let series = [
            dots("Beaten by another choice", palette::MUTED, false),
            dots("On the frontier", palette::SUCCESS, true),
        ];
        let others = self.frontier().filter(|build| !std::ptr::eq(named, *build)).take(8);
        let callouts =
            others.filter_map(|build| Some((place(build)?, build.label.clone()))).collect();
        let name = format!("best-{}", price.to_string().replace('_', "-"));
        let shows = format!("success against {} for every legal choice", price.in_words());
        let mut caption = caption(name, title, &self.scenario.name, &shows, Search::frame(self));
        if price.unit() == Metric::SILVER.unit() {
            caption.subtitle += &exchange_rates(std::iter::once(&self.scenario));
        }
        let plot = Plot {
            across: (capitalised(&price.in_words()), Some(price.unit())),
            up: ("Success".into(), Some(Unit::Chance)),
            series: series.into_iter().filter(|series| !series.points.is_empty()).collect(),
            ringed: Some((place(named)?, capitalised(&named.label))),
            callouts,
            ..Plot::default()
        };
        Some(plot.chart(caption))
    }
}

impl Report for Search {
    fn scenarios(&self) -> Vec<&crate::Scenario> {
        vec![&self.scenario]
    }

    fn sentence(&self) -> String {
        self.finding()
    }

    fn is_met(&self) -> bool {
        self.best().is_some()
    }

    fn brief(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Lead(self.finding())];
        if let Some(best) = self.best().filter(|best| !best.settings.is_empty()) {
            let flags =
                best.settings.iter().flat_map(|setting| ["--set".into(), setting.to_string()]);
            blocks.extend([Block::Text("To play it, add:".into()), Block::Code(shell_line(flags))]);
            blocks.extend(self.scenario.ritual.sheet.rework_note.clone().map(Block::Text));
        }
        let (shown, frontier) = (self.shown(), self.frontier().count());
        let row = |build: &Build| {
            let unmet = if build.meets_demands { "" } else { " *" };
            [format!("{}{unmet}", build.label)]
                .into_iter()
                .chain(shown.iter().map(|&measure| self.said(build, measure)))
                .collect()
        };
        if frontier > 0 {
            let heads: Vec<String> =
                shown.iter().map(|measure| capitalised(&measure.in_words())).collect();
            blocks.push(
                TextTable::new(&["The frontier".to_string()], &heads)
                    .block(self.frontier().take(MOST_LISTED).map(row)),
            );
            let listed = if frontier > MOST_LISTED {
                format!(" The best {MOST_LISTED} are listed.")
            } else {
                String::new()
            };
            let unmet = if self.frontier().take(MOST_LISTED).any(|build| !build.meets_demands) {
                " * Does not meet the demands."
            } else {
                ""
            };
            blocks.push(Block::Note(format!(
                "The frontier holds {frontier} of {}: no other is certainly as good in every column.{listed}{unmet}",
                count(self.builds.len() as f64, "legal choices"),
            )));
        }
        if self.builds.len() == 1 {
            blocks.push(Block::Note("This scenario leaves the player nothing to choose.".into()));
        }
        if !self.traps.is_empty() {
            blocks.push(Block::Text(
                "Never worth taking here on any of those figures, whatever else is chosen:".into(),
            ));
            blocks.push(Block::List(
                self.traps
                    .iter()
                    .take(MOST_LISTED)
                    .map(|trap| match trap {
                        Trap::Alone(choice) => format!(
                            "{}: leaving it out is always at least as good.",
                            capitalised(choice)
                        ),
                        Trap::Together(first, second) => format!(
                            "{} with {second}: leaving both out is always at least as good.",
                            capitalised(first)
                        ),
                    })
                    .collect(),
            ));
        }
        blocks.push(Block::Note(method(
            self.builds.iter().map(|build| self.figure(build, Measure::Success)),
        )));
        let sheet = &self.scenario.ritual.sheet;
        blocks.extend(caveats(sheet, Measure::PerSuccess(sheet.price())));
        blocks.extend(sheet.alternative.iter().map(other_reading));
        blocks
    }

    fn rows(&self) -> Rows<'_> {
        Search::frame(self).into()
    }

    fn json(&self) -> Json<'_> {
        let best = self.best().map(|best| {
            let settings: Value = best.settings.iter().map(|setting| (setting.address.to_string(), setting.value.clone())).collect();
            json!({ "choices": best.label, "settings": settings, "value": json::figure(self.figure(best, self.goals[0].measure).value()) })
        });
        let traps = Vec::from_iter(
            self.traps
                .iter()
                .map(|trap| match trap {
                    Trap::Alone(choice) => json!({ "choice": choice, "never_better_than": "leaving it out" }),
                    Trap::Together(first, second) => json!({ "choice": format!("{first} with {second}"), "never_better_than": "neither" }),
                }),
        );
        let fields = json!({ "answer": self.finding(), "metric": self.goals[0].measure.to_string(), "best": best, "traps": traps });
        Json::with_rows(fields, self.rows())
    }

    fn page(&self, invocation: &Invocation) -> Result<Page, Error> {
        let prices =
            self.shown().into_iter().filter(|measure| matches!(measure, Measure::PerSuccess(_)));
        let charts = prices.take(2).filter_map(|price| self.chart(price)).collect();
        question_page(
            format!("The best choices for {}", self.scenario.name),
            self.brief(),
            vec![Block::Charts(charts)],
            self,
            invocation,
        )
    }
}
