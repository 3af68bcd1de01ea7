//! Describes the answer of `best` over a book: each row's winner, how often each choice wins, and the exploits.

use super::MOST_ROWS;
use super::book::{self, cut_short, who};
use super::notes::{self, method};
use super::phrases::{as_title, only_if};
use crate::analysis::Estimate;
use crate::analysis::best::{BestOfBook, ChoiceTally, Exploit, RowWinner, Winner};
use crate::analysis::book::EntryNames;
use crate::engine::Unit;
use crate::report::answer::{Findings, Report, joined, lazy, listed};
use crate::report::charts::bars::{self, Bar};
use crate::report::charts::{Caption, Chart, palette};
use crate::report::document::Block;
use crate::report::figures::{self, NOT_ALLOWED, heading};
use crate::report::table::{Style, Table};
use crate::scenario::{Measure, Setting};
use crate::words::{capitalised, count, first_few, list};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const MOST_NAMED: usize = 5;
const MOST_EXPLOITS: usize = 3;

type Row<'a> = &'a (EntryNames, Result<RowWinner, String>);

fn winner((_, row): Row<'_>) -> Option<&Winner> {
    row.as_ref().ok()?.winner.as_ref()
}

fn exploit((_, row): Row<'_>) -> Option<&Exploit> {
    row.as_ref().ok()?.exploit.as_ref()
}

impl ChoiceTally {
    fn verdict(&self) -> &'static str {
        match self.wins {
            0 if self.traps == self.offered => "never worth taking",
            0 => "never taken",
            wins if wins == self.offered => "always taken",
            _ => "",
        }
    }
}

impl BestOfBook {
    fn allowed(&self) -> impl Iterator<Item = &RowWinner> + Clone {
        self.rows.iter().flat_map(|(_, row)| row)
    }

    fn aim(&self) -> String {
        let demands = list(self.demands.iter().map(figures::demand), "and");
        format!(
            "the {} {}{}",
            if self.goal.is_maximised { "highest" } else { "lowest" },
            self.goal.measure.in_words().trim_start_matches("the "),
            only_if(!demands.is_empty(), format!(" with {demands}"))
        )
    }

    /// Says which choices are in every winner that could have them, and which in none.
    fn finding(&self) -> String {
        let those = |is_one: fn(&ChoiceTally) -> bool, what: &str| {
            let labels = Vec::from_iter(
                self.choices.iter().filter(|it| is_one(it)).map(|it| it.label.clone()),
            );
            let verb = if labels.len() == 1 { "is" } else { "are" };
            (!labels.is_empty())
                .then(|| format!("{} {verb} {what}", first_few(labels.into_iter(), MOST_NAMED)))
        };
        let found = [
            those(|it| it.wins == it.offered, "always taken where allowed"),
            those(|it| it.wins == 0, "never taken"),
        ];
        match Vec::from_iter(found.into_iter().flatten()).join("; ") {
            _ if self.rows.iter().all(|row| winner(row).is_none()) => {
                "no legal choice can succeed and meet that".into()
            }
            _ if self.choices.is_empty() => "the player has nothing to choose".into(),
            none if none.is_empty() => "no choice is always taken, and none never".into(),
            found => found,
        }
    }

    fn sentence(&self) -> String {
        let size = book::size(self.rows.iter().map(|(names, _)| names));
        let exploited = BTreeSet::from_iter(
            self.rows.iter().filter(|row| exploit(row).is_some()).map(|row| &row.0.ritual),
        );
        let exploits =
            format!(" There is an exploit in {}.", count(exploited.len() as f64, "rituals"));
        let lost = self.rows.iter().filter(|row| winner(row).is_none()).count();
        let lost = only_if(
            0 < lost && lost < self.rows.len(),
            format!(" That leaves out {} with no winner.", count(lost as f64, "rows")),
        );
        format!(
            "For {} over {size}, {}.{lost}{}",
            self.aim(),
            self.finding(),
            only_if(!exploited.is_empty(), exploits)
        )
    }

    /// Tells of the exploits that save the largest share.
    fn exploits(&self) -> Vec<String> {
        let mut all =
            Vec::from_iter(self.rows.iter().filter_map(|row| Some((&row.0, exploit(row)?))));
        let share = |it: &Exploit| {
            it.prices[1]
                .value()
                .zip(it.prices[0].value())
                .map_or(1.0, |(own, plain)| (own / plain) as f32)
        };
        all.sort_by(|a, b| share(a.1).total_cmp(&share(b.1)));
        let lines = all
            .iter()
            .take(MOST_EXPLOITS)
            .map(|(names, it)| format!("{}: {}", who(names), it.in_words()));
        let more = (all.len() > MOST_EXPLOITS)
            .then(|| format!("The table marks {} more.", all.len() - MOST_EXPLOITS));
        lines.chain(more).collect()
    }

    fn choice_table(&self) -> Table<'_, &ChoiceTally> {
        Table::of(&self.choices)
            .text("choice", |it| &it.label)
            .show_text("Choice", |it| capitalised(&it.label))
            .count("offered", |it| Some(it.offered as u64))
            .count("wins", |it| Some(it.wins as u64))
            .show_figure("In the winner", |it| format!("{} of {}", it.wins, it.offered))
            .count("is_a_trap_in", |it| Some(it.traps as u64))
            .show_text("", ChoiceTally::verdict)
    }

    fn winners(&self, most: usize) -> Table<'_, Row<'_>> {
        let (goal, style) = (&self.goal.measure, |heading: String, unit| {
            Style::new(heading, unit).worded(figures::in_a_sentence).or("")
        });
        let remark = |row: Row| match &row.1 {
            Err(rule) => format!("{NOT_ALLOWED}: {rule}"),
            Ok(_) => {
                let marks = [
                    winner(row).filter(|it| it.is_tied).map(|_| "tied"),
                    exploit(row).map(|_| "exploit"),
                ];
                Vec::from_iter(marks.into_iter().flatten()).join(", ")
            }
        };
        Table::of(self.rows.iter().take(most))
            .names(|(names, _)| names)
            .show_text("Ritual", |(names, _)| &names.ritual)
            .show_text("Caster", |(names, _)| &names.caster)
            .flag("allowed", |(_, row)| row.is_ok())
            .optional_text("choices", |row| Some(&winner(row)?.label))
            .show_text("The winner", |row| {
                winner(row).map_or(only_if(row.1.is_ok(), "none"), |it| capitalised(&it.label))
            })
            .optional_text("settings", |row| {
                Some(Vec::from_iter(winner(row)?.settings.iter().map(Setting::to_string)).join(" "))
            })
            .measure(goal, style(heading(goal), goal.unit()), |row| Some(winner(row)?.figure))
            .measure(
                format!("plain_{goal}"),
                style("Cast plainly".into(), goal.unit()),
                |(_, row)| row.as_ref().ok()?.plain,
            )
            .each((*goal != Measure::Success).then_some(()), |table, ()| {
                table.measure("success", style("Success".into(), Unit::Chance), |row| {
                    Some(winner(row)?.success)
                })
            })
            .flag("is_tied", |row| winner(row).is_some_and(|it| it.is_tied))
            .optional_text("exploit", |row| Some(&exploit(row)?.label))
            .number("exploit_price", |row| exploit(row)?.prices[1].value())
            .number("exploit_plain_price", |row| exploit(row)?.prices[0].value())
            .number("exploit_more_minutes", |row| {
                Some(exploit(row)?.times[1].minus(&exploit(row)?.times[0])?.amount)
            })
            .show_text("", remark)
    }

    fn chart(&self) -> Option<Chart> {
        let bar = |it: &ChoiceTally| Bar {
            label: format!("{} ({} of {})", capitalised(&it.label), it.wins, it.offered),
            figure: Some(Estimate::exactly(it.wins as f64 / it.offered as f64))
                .filter(|_| it.wins > 0)
                .ok_or("never"),
            colour: palette::SUCCESS,
        };
        let caption = Caption {
            name: "best-choices".into(),
            title: as_title(capitalised(&self.finding())),
            subtitle: format!(
                "How often each choice is part of the build with {}, where it is allowed.",
                self.aim()
            ),
            data: self.choice_table().data(),
        };
        self.choices.first().map(|_| {
            bars::chart(caption, &Vec::from_iter(self.choices.iter().map(bar)), Unit::Chance)
        })
    }

    fn notes(&self) -> Vec<Block> {
        let sheets = self.allowed().map(|row| &*row.scenario.ritual.sheet);
        let counted = "Each ritual counts once for each caster, if some build of it wins. Of builds that tie, the one that is better on the other figures wins.";
        let own =
            [counted.into(), method(self.rows.iter().filter_map(|row| Some(winner(row)?.figure)))];
        // These notes quote each ritual's own figures, so one stands for all.
        let rework = self.allowed().find_map(|row| {
            Some((&row.scenario.name, row.scenario.ritual.sheet.rework_note.as_ref()?))
        });
        let own = own
            .into_iter()
            .chain(rework.map(|(name, note)| format!("For {name}, for example: {note}")))
            .map(Block::Note);
        joined([
            own.chain(cut_short(self.rows.len(), "best.csv")).collect(),
            notes::of_sheets(sheets),
        ])
    }

    fn fields(&self) -> Value {
        let choices = self
            .choices
            .iter()
            .map(|it| json!({ "choice": it.label, "offered": it.offered, "wins": it.wins }));
        let exploits = self.rows.iter().filter_map(|row| {
            let mut fields = exploit(row)?.fields();
            fields["scenario"] = row.0.scenario.as_str().into();
            Some(fields)
        });
        json!({ "metric": self.goal.measure.to_string(), "choices": Vec::from_iter(choices), "exploits": Vec::from_iter(exploits) })
    }
}

impl Findings for BestOfBook {
    fn report(&self) -> Report<'_> {
        let rows = || self.winners(usize::MAX).data().into();
        let choices = || self.choices.first().map(|_| self.choice_table().block());
        Report {
            title: "The best choices for a book".into(),
            scenarios: self.allowed().map(|row| &row.scenario).collect(),
            is_unmet: self.allowed().any(|row| row.winner.is_none() && !self.demands.is_empty())
                || self.allowed().all(|row| row.winner.is_none()),
            sentence: lazy(|| self.sentence()),
            points: lazy(|| listed(self.exploits())),
            tables: lazy(move || {
                choices().into_iter().chain([self.winners(MOST_ROWS).block()]).collect()
            }),
            notes: lazy(|| self.notes()),
            charts: lazy(|| Vec::from_iter(self.chart())),
            rows: lazy(rows),
            csv_files: Some(lazy(move || {
                vec![
                    ("best.csv".into(), rows()),
                    ("choices.csv".into(), self.choice_table().data().into()),
                ]
            })),
            fields: lazy(|| self.fields()),
            ..Report::default()
        }
    }
}
