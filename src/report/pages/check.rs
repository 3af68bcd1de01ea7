//! Describes the answer of `check`: patch notes of the scenarios that moved, the first few in full, and how to accept them.

use super::patch_notes::changed_key;
use super::phrases::only_if;
use crate::analysis::check::{CellFinding, CheckStatus, Finding, MovedFigure, Verdicts};
use crate::engine::Unit;
use crate::report::answer::{Findings, PageLayout, Report, joined, lazy};
use crate::report::data::DataTable;
use crate::report::document::Block;
use crate::report::figures;
use crate::report::formats::{junit, terminal};
use crate::report::table::Table;
use crate::words::{count, list, printable, significant, trimmed};
use serde_json::json;

/// A note lists so many expectations, and the message gives so many scenarios in full; the other formats have them all.
const MOST_LISTED: usize = 100;
const MOST_TOLD: usize = 3;

pub(crate) struct CheckFindings {
    pub(crate) verdicts: Verdicts,
    pub(crate) accept_command: String,
    /// This is the baseline's path, if today's figures go into it.
    pub(crate) accepted: Option<String>,
    /// This says whether there was no baseline before.
    pub(crate) is_first: bool,
}

fn name(finding: &Finding, cell: &CellFinding) -> String {
    printable(&if cell.settings.is_empty() {
        finding.name.clone()
    } else {
        format!("{} at {}", finding.name, cell.settings)
    })
}

fn headline(standing: CheckStatus) -> &'static str {
    match standing {
        CheckStatus::Changed => "its figures have changed",
        CheckStatus::New => "it is new, and not in the baseline",
        CheckStatus::Missing => "it is in the baseline, but missing from this run",
        CheckStatus::Unchanged => "it breaks what it expects",
    }
}

/// Words the old figure, the new one and their difference, with digits enough to tell them apart.
fn in_words(moved: &MovedFigure) -> [String; 3] {
    let (scale, sign, gap_unit) =
        if moved.is_chance { (100.0, "%", " points") } else { (1.0, "", "") };
    let gap = moved
        .old
        .zip(moved.new)
        .map(|(old, new)| (new - old) * scale)
        .filter(|gap| gap.is_finite());
    let decimals =
        gap.map_or(4.0, |gap| (1.0 - gap.abs().log10().floor()).clamp(2.0, 12.0)) as usize;
    let said = |value: Option<f64>| match value {
        None => "none".to_string(),
        Some(f64::INFINITY) => figures::NEVER.to_string(),
        Some(chance) if moved.is_chance && chance != 0.0 => {
            figures::percent(chance, decimals as i32)
        }
        Some(value) => trimmed(value * scale, decimals) + sign,
    };
    let gap = gap.map(|gap| {
        format!("{}{}{gap_unit}", if gap > 0.0 { "+" } else { "" }, trimmed(gap, decimals))
    });
    [said(moved.old), said(moved.new), gap.unwrap_or_default()]
}

fn details(finding: &Finding, cell: &CellFinding) -> Vec<Block> {
    let mut blocks = Vec::new();
    if cell.standing == CheckStatus::Changed {
        blocks.push(Block::Text(
            match Vec::from_iter(finding.changed_keys.iter().map(changed_key)).join("; ").as_str() {
                "" => "None of its keys changed.".into(),
                keys => format!("Keys that changed: {keys}."),
            },
        ));
        let moves = Table::of(&cell.moves)
            .show_text("Figure", |moved| &moved.name)
            .each(["Old", "New", "Difference"].into_iter().enumerate(), |table, (at, heading)| {
                table.show_figure(heading, move |it| in_words(it)[at].clone())
            });
        blocks.push(moves.block());
    }
    for (demand, found) in finding.broken.iter().filter(|_| cell.settings.is_empty()) {
        let unit = demand.measure.unit();
        let found = found.exact().map_or(figures::figure(found, unit), |exact| {
            figures::as_typed(significant(exact, 6), unit)
        });
        blocks.push(Block::Text(format!(
            "[expect] {} asks for {}, but it is {found}.",
            demand.measure,
            figures::demand(demand)
        )));
    }
    blocks
}

impl CheckFindings {
    /// Gives the scenarios that there is something to say of, the failures first.
    fn news(&self) -> Vec<&Finding> {
        let has_moved = |finding: &Finding| {
            !self.is_first
                && (finding.standing() != CheckStatus::Unchanged || finding.renamed_from.is_some())
        };
        let mut news = Vec::from_iter(
            self.verdicts
                .findings
                .iter()
                .filter(|finding| has_moved(finding) || !finding.broken.is_empty()),
        );
        news.sort_by_key(|finding| {
            (finding.broken.is_empty(), finding.standing() == CheckStatus::Unchanged)
        });
        news
    }

    fn fails(&self, finding: &Finding, cell: &CellFinding) -> bool {
        self.accepted.is_none() && cell.standing != CheckStatus::Unchanged
            || cell.settings.is_empty() && !finding.broken.is_empty()
    }

    fn cells(&self) -> impl Iterator<Item = (&Finding, &CellFinding)> + Clone {
        self.verdicts
            .findings
            .iter()
            .flat_map(|finding| finding.cells.iter().map(move |cell| (finding, cell)))
    }

    fn status(&self, standing: CheckStatus) -> &'static str {
        if standing == CheckStatus::Missing && self.accepted.is_some() {
            "removed"
        } else {
            standing.name()
        }
    }

    fn notes(&self) -> Vec<Block> {
        let mut notes = Vec::new();
        let sampled = self.cells().filter_map(|(_, cell)| cell.blind_below);
        if let Some(blind) = sampled.clone().reduce(f64::max).filter(|_| self.accepted.is_none()) {
            notes.push(format!(
                "{} of these could only be compared by sampling, with one false alarm in a million runs. The smallest change in success that could have been seen in all of them is {}; more --trials make that smaller.",
                sampled.count(),
                figures::gap(blind, Unit::Chance),
            ));
        }
        let unjudged = self.verdicts.findings.iter().flat_map(|finding| {
            finding
                .unjudged
                .iter()
                .map(|demand| format!("{} ({})", figures::demand(demand), finding.name))
        });
        let unjudged = list(unjudged.take(MOST_LISTED), "and");
        notes.extend((!unjudged.is_empty()).then(|| format!("A sample cannot rule out a rare, large total, so this was not fully judged: {unjudged}.")));
        let unguarded =
            self.verdicts.findings.iter().filter(|it| it.predates_until_success).count();
        notes.extend((unguarded > 0 && self.accepted.is_none()).then(|| {
            format!(
                "The baseline has no figures until success for {}. Accept once more to guard those too.",
                count(unguarded as f64, "scenarios")
            )
        }));
        notes.into_iter().map(Block::Note).collect()
    }

    pub(crate) fn junit(&self) -> String {
        let case = |(finding, cell): (&Finding, &CellFinding)| {
            let accept = (cell.standing != CheckStatus::Unchanged)
                .then(|| Block::Code(self.accept_command.clone()));
            let told = || {
                terminal::write(&Vec::from_iter(details(finding, cell).into_iter().chain(accept)))
            };
            junit::TestCase {
                name: name(finding, cell),
                failure: self
                    .fails(finding, cell)
                    .then(|| (headline(cell.standing).to_string(), told())),
            }
        };
        junit::write(&Vec::from_iter(self.cells().map(case)))
    }

    fn sentence(&self) -> String {
        let checked = self
            .cells()
            .filter(|(_, cell)| self.accepted.is_none() || cell.standing != CheckStatus::Missing);
        let cells = checked.clone().filter(|(_, cell)| !cell.settings.is_empty()).count();
        let mut all = count((checked.count() - cells) as f64, "scenarios");
        if cells > 0 {
            all += &format!(" and {}", count(cells as f64, "sweep cells"));
        }
        let news = self.news();
        let those = |what: &str, is_one: &dyn Fn(&Finding) -> bool| {
            Some(news.iter().filter(|finding| is_one(finding)).count())
                .filter(|&some| some > 0)
                .map(|some| format!("{some} {what}"))
        };
        let moved = [CheckStatus::Changed, CheckStatus::New, CheckStatus::Missing]
            .into_iter()
            .filter(|_| !self.is_first);
        let mut counts = Vec::from_iter(moved.filter_map(|standing| {
            those(self.status(standing), &|finding| finding.standing() == standing)
        }));
        counts.extend(those("renamed", &|finding| finding.renamed_from.is_some()));
        counts.extend(those("with a broken expectation", &|finding| !finding.broken.is_empty()));
        let counts = list(counts, "and");
        let others = count(self.verdicts.left_alone.len() as f64, "other scenarios");
        let others = match self.accepted {
            None => format!(" Not checked: {others} of the baseline."),
            Some(_) => format!(" Left as before: {others}."),
        };
        let others = only_if(!self.verdicts.left_alone.is_empty(), others);
        match (&self.accepted, self.is_met()) {
            (Some(path), true) if self.is_first => {
                format!("Accepted the figures of {all} into {path}.")
            }
            (Some(path), true) if counts.is_empty() => {
                format!("Accepted the figures of {all} into {path}: none changed.{others}")
            }
            (Some(path), true) => {
                format!("Accepted the figures of {all} into {path}: {counts}.{others}")
            }
            (Some(path), false) => format!(
                "Accepted the figures of {all} into {path}, but the check fails: {counts}.{others}"
            ),
            (None, true) if counts.is_empty() => {
                format!("The balance holds: no change in {all}.{others}")
            }
            (None, true) => {
                format!("The balance holds: no change in {all}, with {counts}.{others}")
            }
            (None, false) => format!("The check fails. Of {all}: {counts}.{others}"),
        }
    }

    fn is_met(&self) -> bool {
        !self.cells().any(|(finding, cell)| self.fails(finding, cell))
    }

    fn tables(&self) -> Vec<Block> {
        let news = self.news();
        let mut blocks =
            if news.is_empty() { Vec::new() } else { self.verdicts.patch_notes.blocks() };
        let first_failures = news.iter().filter_map(|&finding| {
            Some((finding, finding.cells.iter().find(|cell| self.fails(finding, cell))?))
        });
        // Where many fail, the table tells of them, and one in full is enough.
        let told = if first_failures.clone().count() > MOST_TOLD { 1 } else { MOST_TOLD };
        for (finding, cell) in first_failures.take(told) {
            let standing =
                if self.accepted.is_some() { CheckStatus::Unchanged } else { cell.standing };
            blocks.push(Block::Heading(format!("{}: {}", name(finding, cell), headline(standing))));
            blocks.extend(details(finding, cell));
        }
        let failures = self.cells().filter(|(finding, cell)| self.fails(finding, cell)).count();
        if failures > told.min(news.len()) || news.len() > super::MOST_ROWS {
            blocks.push(Block::Note(
                "--format csv lists every figure that moved, in every scenario and cell.".into(),
            ));
        }
        blocks
    }

    fn what_to_do(&self) -> Vec<Block> {
        let (mut blocks, news) = (Vec::new(), self.news());
        if self.accepted.is_none()
            && news.iter().any(|finding| {
                finding.standing() != CheckStatus::Unchanged || finding.renamed_from.is_some()
            })
        {
            blocks.extend([
                Block::Text("If the change is meant, accept it with:".into()),
                Block::Code(self.accept_command.clone()),
            ]);
        }
        if news.iter().any(|finding| !finding.broken.is_empty()) {
            blocks.push(Block::Text("--accept does not excuse a broken expectation: change the scenario, or its [expect] table.".into()));
        }
        blocks
    }

    /// Gives a row for each figure that moved or broke, and one for each other scenario and cell.
    fn data(&self) -> DataTable {
        let mut rows = Vec::new();
        for (finding, cell) in self.cells() {
            let row = |status, figure, old, new| CheckedFigure {
                finding,
                cell,
                status,
                figure,
                old,
                new,
            };
            let status = cell.standing.name();
            rows.extend(
                cell.moves.iter().map(|it| row(status, Some(it.name.clone()), it.old, it.new)),
            );
            rows.extend(cell.moves.is_empty().then(|| row(status, None, None, None)));
            let broken = finding.broken.iter().filter(|_| cell.settings.is_empty());
            rows.extend(broken.map(|(demand, found)| {
                row("broken", Some(demand.measure.to_string()), None, found.value())
            }));
        }
        Table::of(&rows)
            .text("scenario", |row| &row.finding.name)
            .optional_text("cell", |row| Some(&row.cell.settings).filter(|it| !it.is_empty()))
            .text("status", |row| row.status)
            .optional_text("figure", |row| row.figure.as_ref())
            .number("old", |row| row.old)
            .number("new", |row| row.new)
            .number("difference", |row| Some(row.new? - row.old?))
            .text("changed_keys", |row| {
                Vec::from_iter(row.finding.changed_keys.iter().map(|it| it.key.as_str())).join(" ")
            })
            .number("smallest_visible_change", |row| row.cell.blind_below)
            .optional_text("renamed_from", |row| row.finding.renamed_from.as_ref())
            .data()
    }
}

struct CheckedFigure<'a> {
    finding: &'a Finding,
    cell: &'a CellFinding,
    status: &'static str,
    figure: Option<String>,
    old: Option<f64>,
    new: Option<f64>,
}

impl Findings for CheckFindings {
    fn report(&self) -> Report<'_> {
        Report {
            title: "Balance check".into(),
            is_unmet: !self.is_met(),
            sentence: lazy(|| self.sentence()),
            tables: lazy(|| self.tables()),
            notes: lazy(|| joined([self.notes(), self.what_to_do()])),
            rows: lazy(|| self.data().into()),
            fields: lazy(|| json!({ "passed": self.is_met(), "accept": self.accept_command })),
            layout: PageLayout::Custom(Box::new(|_| Ok(self.report().brief()))),
            ..Report::default()
        }
    }
}
