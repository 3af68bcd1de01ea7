//! Describes the answer of `tune` over several keys, several targets or a whole book.

use super::book::{self, cut_short, from_and_to, who};
use super::fitted::WHAT_IS_NEAR;
use super::phrases::only_if;
use crate::analysis::fit::{Aim, FittedEntry, FittedRow, Varied, worst};
use crate::analysis::tune::TunedBook;
use crate::report::answer::{Findings, Report, joined, lazy, listed};
use crate::report::document::Block;
use crate::report::figures::{self, NOT_ALLOWED, heading};
use crate::report::table::Table;
use crate::scenario::Measure;
use crate::words::{capitalised, count, first_few, list};
use serde_json::Value;

const MOST_NAMED: usize = 5;

fn from_and_to_of_a_key(varied: &Varied, [before, after]: &[Option<Value>; 2]) -> String {
    let [before, after] = [before, after].map(|value| varied.said(value));
    if before == after { after } else { format!("{before} → {after}") }
}

impl TunedBook {
    /// Names the values that were found if they are few, and else counts the keys.
    fn subject(&self) -> String {
        let (fitted, first) = (&self.0, &self.0.rows[0].entries[0]);
        let value = |(key, varied): (usize, &Varied)| {
            let value = if varied.is_shared {
                fitted.shared_values(key)[1].clone()
            } else {
                first.values[key][1].clone()
            };
            Some(varied.axis.keys[0].setting_in_words(&varied.axis.in_words(), &value?))
        };
        let is_one_set = fitted.varied.len() <= 3
            && (fitted.rows.len() == 1 || fitted.keys(false).next().is_none());
        match fitted
            .varied
            .iter()
            .enumerate()
            .map(value)
            .collect::<Option<Vec<_>>>()
            .filter(|_| is_one_set)
        {
            Some(values) => list(values, "and"),
            None if fitted.varied.len() <= 3 => {
                list(fitted.varied.iter().map(|it| it.axis.in_words()), "and") + " tuned"
            }
            None => count(fitted.varied.len() as f64, "keys") + " tuned",
        }
    }

    fn sentence(&self) -> String {
        let (fitted, aims) = (&self.0, self.0.allowed_aims());
        let met = aims.clone().filter(|(_, aim)| aim.is_met()).count();
        let before = aims
            .clone()
            .filter(|(_, aim)| aim.target.is_met_by(aim.before.and_then(|it| it.value())))
            .count();
        let is_alone = fitted.entries().count() == 1;
        let worst = worst(aims.clone()).map(|(entry, aim)| {
            format!(
                " The worst miss is {}{}: {}, for a target of {}.",
                aim.target.measure.in_words(),
                only_if(!is_alone, format!(" for {}", who(&entry.names))),
                aim.after_in_words(),
                figures::target(&aim.target)
            )
        });
        format!(
            "With {}{}, {met} of {} {} met, against {before} as written.{} {}",
            self.subject(),
            only_if(
                !is_alone,
                format!(" for {}", book::size(fitted.entries().map(|it| &it.names)))
            ),
            count(aims.count() as f64, "targets"),
            if met == 1 { "is" } else { "are" },
            worst.unwrap_or_default(),
            fitted.proof()
        )
    }

    /// Names each target that is not met, with the rituals that miss it.
    fn unmet(&self) -> Vec<String> {
        let mut lines = Vec::<(String, Vec<&FittedEntry>)>::new();
        for (entry, aim) in self.0.allowed_aims().filter(|(_, aim)| !aim.is_met()) {
            let target =
                format!("{} of {}", heading(&aim.target.measure), figures::target(&aim.target));
            match lines.iter_mut().take(20).find(|(known, _)| *known == target) {
                Some((_, entries)) => entries.push(entry),
                None => lines.push((target, vec![entry])),
            }
        }
        let more = (lines.len() > 20).then(|| {
            format!("The table marks {}.", count((lines.len() - 20) as f64, "more targets"))
        });
        let line = |(target, entries): (String, Vec<&FittedEntry>)| {
            format!(
                "{target} is not met by {}.",
                first_few(entries.iter().map(|it| who(&it.names)), MOST_NAMED)
            )
        };
        let beyond = Vec::from_iter(self.out_of_reach().map(|it| who(&it.names)));
        let beyond = (!beyond.is_empty()).then(|| {
            let names = first_few(beyond.into_iter(), MOST_NAMED);
            format!("The target lies beyond every value that was tried for {names}.")
        });
        lines.into_iter().take(20).map(line).chain(more).chain(beyond).collect()
    }

    fn table(&self) -> Block {
        let has_targets_of_its_own = |measure: &Measure| {
            let mut targets = self
                .0
                .entries()
                .filter_map(|entry| entry.aim(measure))
                .map(|aim| aim.target.amount);
            targets.next().is_some_and(|first| targets.any(|other| other != first))
        };
        self.0
            .lines()
            .each(self.0.measures(), |table, measure| {
                let shows_the_target = has_targets_of_its_own(measure);
                table
                    .show_figure(heading(measure), move |(_, entry)| {
                        let aim =
                            entry.aim(measure).filter(|aim| aim.before.or(aim.after).is_some())?;
                        Some(match aim.before == aim.after {
                            true => aim.after_in_words(),
                            false => from_and_to(
                                [aim.before, aim.after],
                                aim.target.measure.unit(),
                                NOT_ALLOWED,
                            ),
                        })
                    })
                    .show_figure("Target", move |(_, entry)| {
                        Some(figures::target(&entry.aim(measure)?.target))
                            .filter(|_| shows_the_target)
                    })
                    .show_figure("Miss", move |(_, entry)| entry.aim(measure)?.miss_in_words())
            })
            .show_text("", |(_, entry)| {
                entry
                    .scenario
                    .as_ref()
                    .err()
                    .map(|rule| format!("{NOT_ALLOWED}: {rule}"))
                    .unwrap_or_default()
            })
            .block()
    }

    fn data<'a>(
        &'a self,
        aims: impl Iterator<Item = (&'a FittedEntry, &'a Aim)>,
    ) -> Table<'a, (&'a FittedEntry, &'a Aim)> {
        self.0
            .data(aims)
            .text("kind", |(_, aim)| {
                Some(aim.target.sign.in_words().trim())
                    .filter(|it| !it.is_empty())
                    .unwrap_or("nearest")
            })
            .number("target", |(_, aim)| aim.target.amount)
            .number("before", |(_, aim)| aim.before?.value())
            .estimate("after", |(_, aim)| aim.after)
            .number("miss", |(_, aim)| aim.miss())
            .number("scaled_miss", |(_, aim)| aim.scaled_miss())
            .flag("is_met", |(_, aim)| aim.is_met())
    }

    fn notes(&self) -> Vec<Block> {
        let has_an_exact_target = self.0.aims().any(|(_, aim)| !aim.target.is_a_bound());
        let near =
            only_if(has_an_exact_target, format!(" One that is no bound is met {WHAT_IS_NEAR}."));
        let near = Some(format!("A star marks a target that is not met.{near}"));
        let unread = self
            .0
            .keys(true)
            .filter(|&(key, _)| self.0.unread.contains(&key))
            .map(|(_, it)| it.axis.name());
        let unread = Some(list(unread, "or"))
            .filter(|it| !it.is_empty())
            .map(|it| capitalised(&format!("no ritual here reads {it}.")));
        let has_no_key = |row: &&FittedRow| {
            row.entries.iter().flat_map(|entry| &entry.values).flatten().all(Option::is_none)
        };
        let untouched = Vec::from_iter(self.0.rows.iter().filter(has_no_key));
        let untouched = (!untouched.is_empty()).then(|| {
            let names = first_few(untouched.iter().map(|row| row.name.clone()), MOST_NAMED);
            format!("None of the varied keys is set for {names}.")
        });
        let own = near
            .into_iter()
            .chain(unread)
            .chain(untouched)
            .map(Block::Note)
            .chain(cut_short(self.0.entries().count(), "tune.csv"));
        joined([own.collect(), self.0.notes()])
    }
}

impl Findings for TunedBook {
    fn report(&self) -> Report<'_> {
        let chart = |measure: &Measure| {
            let aims = self.0.entries().filter_map(|entry| Some((entry, entry.aim(measure)?)));
            self.0.chart(measure, "tune", true, self.data(aims))
        };
        Report {
            title: match &self.0.rows[..] {
                [only] => format!("Tuning {}", only.name),
                _ => "Tuning a book".into(),
            },
            scenarios: self.0.scenarios(),
            is_unmet: !self.is_met(),
            sentence: lazy(|| self.sentence()),
            points: lazy(|| listed(self.unmet())),
            tables: lazy(|| {
                let own = self
                    .0
                    .keys(false)
                    .next()
                    .map(|_| self.0.own_keys(from_and_to_of_a_key).block());
                self.0.shared_keys().into_iter().chain(own).chain([self.table()]).collect()
            }),
            notes: lazy(|| self.notes()),
            charts: lazy(move || self.0.measures().into_iter().take(4).filter_map(chart).collect()),
            rows: lazy(|| self.data(self.0.aims()).data().into()),
            fields: lazy(|| self.0.fields()),
            ..Report::default()
        }
    }
}
