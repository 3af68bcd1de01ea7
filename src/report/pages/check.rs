//! `check`: one table of what moved, the first few in full, and how to accept it.

use crate::analysis::check::{CellFinding, ChangedKey, Finding, Moved, Standing, Verdicts};
use crate::analysis::frame::{Columns, Rows};
use crate::engine::Unit;
use crate::error::Error;
use crate::report::document::{Block, Page, TextTable};
use crate::report::formats::json::Json;
use crate::report::formats::{junit, terminal};
use crate::report::{Invocation, Report, figures};
use crate::words::{count, list, printable, shortened, significant, trimmed};
use serde_json::json;

/// The message lists so many scenarios, and gives so many in full; the other formats have them all.
const MOST_LISTED: usize = 100;
const MOST_TOLD: usize = 3;

pub(crate) struct Checked {
    pub(crate) verdicts: Verdicts,
    pub(crate) accept_command: String,
    /// The baseline's path, if today's figures go into it.
    pub(crate) accepted: Option<String>,
    /// Whether there was no baseline before.
    pub(crate) is_first: bool,
}

fn name(finding: &Finding, cell: &CellFinding) -> String {
    printable(&if cell.settings.is_empty() {
        finding.name.clone()
    } else {
        format!("{} at {}", finding.name, cell.settings)
    })
}

fn headline(standing: Standing) -> &'static str {
    match standing {
        Standing::Changed => "its figures have changed",
        Standing::New => "it is new, and not in the baseline",
        Standing::Missing => "it is in the baseline, but missing from this run",
        Standing::Unchanged => "it breaks what it expects",
    }
}

fn changed_key(ChangedKey { key, old, new }: &ChangedKey) -> String {
    let [old, new] = [old, new]
        .map(|value| value.as_deref().map_or("not set".into(), |value| shortened(value, 200)));
    format!("{key}: {old} → {new}")
}

/// With digits enough to tell the old from the new.
fn row(moved: &Moved) -> Vec<String> {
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
    vec![moved.name.clone(), said(moved.old), said(moved.new), gap.unwrap_or_default()]
}

fn details(finding: &Finding, cell: &CellFinding) -> Vec<Block> {
    let mut blocks = Vec::new();
    if cell.standing == Standing::Changed {
        blocks.push(Block::Text(
            match Vec::from_iter(finding.changed_keys.iter().map(changed_key)).join("; ").as_str() {
                "" => "None of its keys changed.".into(),
                keys => format!("Keys that changed: {keys}."),
            },
        ));
        blocks.push(
            TextTable::new(&["Figure"], &["Old", "New", "Difference"])
                .block(cell.moves.iter().map(row)),
        );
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

impl Checked {
    /// The scenarios that there is something to say of, the failures first.
    fn news(&self) -> Vec<&Finding> {
        let has_moved = |finding: &Finding| {
            !self.is_first
                && (finding.standing() != Standing::Unchanged || finding.renamed_from.is_some())
        };
        let mut news = Vec::from_iter(
            self.verdicts
                .findings
                .iter()
                .filter(|finding| has_moved(finding) || !finding.broken.is_empty()),
        );
        news.sort_by_key(|finding| {
            (finding.broken.is_empty(), finding.standing() == Standing::Unchanged)
        });
        news
    }

    fn fails(&self, finding: &Finding, cell: &CellFinding) -> bool {
        self.accepted.is_none() && cell.standing != Standing::Unchanged
            || cell.settings.is_empty() && !finding.broken.is_empty()
    }

    fn cells(&self) -> impl Iterator<Item = (&Finding, &CellFinding)> + Clone {
        self.verdicts
            .findings
            .iter()
            .flat_map(|finding| finding.cells.iter().map(move |cell| (finding, cell)))
    }

    fn status(&self, standing: Standing) -> &'static str {
        if standing == Standing::Missing && self.accepted.is_some() {
            "removed"
        } else {
            standing.name()
        }
    }

    fn overview(&self, news: &[&Finding]) -> Block {
        let line = |finding: &&Finding| {
            let standing = finding.standing();
            let mut status = Vec::from_iter(
                (standing != Standing::Unchanged).then(|| self.status(standing).to_string()),
            );
            status.extend(
                finding
                    .renamed_from
                    .iter()
                    .map(|old| format!("renamed from {}", shortened(old, 60))),
            );
            status
                .extend((!finding.broken.is_empty()).then(|| "breaks what it expects".to_string()));
            let mut keys = Vec::from_iter(
                finding.changed_keys.iter().take(2).map(|key| shortened(&changed_key(key), 80)),
            );
            keys.extend(
                (finding.changed_keys.len() > 2)
                    .then(|| format!("{} more", finding.changed_keys.len() - 2)),
            );
            let first_move = finding.cells.first().and_then(|itself| itself.moves.first()).map(row);
            let cells = finding.moved_cells().count();
            vec![
                finding.name.clone(),
                status.join(", "),
                first_move
                    .map(|moved| format!("{} {} → {}", moved[0], moved[1], moved[2]))
                    .unwrap_or_default(),
                keys.join("; "),
                if cells > 0 {
                    format!("{cells} of {}", finding.cells.len() - 1)
                } else {
                    String::new()
                },
            ]
        };
        TextTable::new(&["Scenario", "Status", "First figure that moved", "Keys"], &["Cells"])
            .block(news.iter().take(MOST_LISTED).map(line))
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
            let accept = (cell.standing != Standing::Unchanged)
                .then(|| Block::Code(self.accept_command.clone()));
            let told = || {
                terminal::write(&Vec::from_iter(details(finding, cell).into_iter().chain(accept)))
            };
            junit::Case {
                name: name(finding, cell),
                failure: self
                    .fails(finding, cell)
                    .then(|| (headline(cell.standing).to_string(), told())),
            }
        };
        junit::write(&Vec::from_iter(self.cells().map(case)))
    }
}

/// A row of `--format csv`.
struct Row<'a> {
    finding: &'a Finding,
    cell: &'a CellFinding,
    status: &'static str,
    figure: Option<String>,
    old: Option<f64>,
    new: Option<f64>,
}

impl Report for Checked {
    fn scenarios(&self) -> Vec<&crate::Scenario> {
        Vec::new()
    }

    fn sentence(&self) -> String {
        let checked = self
            .cells()
            .filter(|(_, cell)| self.accepted.is_none() || cell.standing != Standing::Missing);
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
        let moved = [Standing::Changed, Standing::New, Standing::Missing]
            .into_iter()
            .filter(|_| !self.is_first);
        let mut counts = Vec::from_iter(moved.filter_map(|standing| {
            those(self.status(standing), &|finding| finding.standing() == standing)
        }));
        counts.extend(those("renamed", &|finding| finding.renamed_from.is_some()));
        counts.extend(those("with a broken expectation", &|finding| !finding.broken.is_empty()));
        let counts = list(counts, "and");
        let others = match (self.verdicts.left_alone.len(), &self.accepted) {
            (0, _) => String::new(),
            (others, None) => format!(
                " Not checked: {} of the baseline.",
                count(others as f64, "other scenarios")
            ),
            (others, Some(_)) => {
                format!(" Left as before: {}.", count(others as f64, "other scenarios"))
            }
        };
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

    fn brief(&self) -> Vec<Block> {
        let (mut blocks, news) = (vec![Block::Lead(self.sentence())], self.news());
        blocks.extend((!news.is_empty()).then(|| self.overview(&news)));
        let first_failures = news.iter().filter_map(|&finding| {
            Some((finding, finding.cells.iter().find(|cell| self.fails(finding, cell))?))
        });
        for (finding, cell) in first_failures.take(MOST_TOLD) {
            let standing =
                if self.accepted.is_some() { Standing::Unchanged } else { cell.standing };
            blocks.push(Block::Heading(format!("{}: {}", name(finding, cell), headline(standing))));
            blocks.extend(details(finding, cell));
        }
        let failures = self.cells().filter(|(finding, cell)| self.fails(finding, cell)).count();
        if failures > MOST_TOLD.min(news.len()) || news.len() > MOST_LISTED {
            blocks.push(Block::Note(
                "--format csv lists every figure that moved, in every scenario and cell.".into(),
            ));
        }
        blocks.extend(self.notes());
        if self.accepted.is_none()
            && news.iter().any(|finding| {
                finding.standing() != Standing::Unchanged || finding.renamed_from.is_some()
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

    /// A row for each figure that moved or broke, and one for each other scenario and cell.
    fn rows(&self) -> Rows<'_> {
        let mut rows = Vec::new();
        for (finding, cell) in self.cells() {
            let row = |status, figure, old, new| Row { finding, cell, status, figure, old, new };
            let status = cell.standing.name();
            rows.extend(
                cell.moves
                    .iter()
                    .map(|moved| row(status, Some(moved.name.clone()), moved.old, moved.new)),
            );
            rows.extend(cell.moves.is_empty().then(|| row(status, None, None, None)));
            let broken = finding.broken.iter().filter(|_| cell.settings.is_empty());
            rows.extend(broken.map(|(demand, found)| {
                row("broken", Some(demand.measure.to_string()), None, found.value())
            }));
        }
        Columns::of(&rows)
            .text("scenario", |row| &row.finding.name)
            .maybe_text("cell", |row| {
                Some(&row.cell.settings).filter(|settings| !settings.is_empty())
            })
            .text("status", |row| row.status)
            .maybe_text("figure", |row| row.figure.as_ref())
            .figure("old", |row| row.old)
            .figure("new", |row| row.new)
            .figure("difference", |row| Some(row.new? - row.old?))
            .text("changed_keys", |row| {
                Vec::from_iter(row.finding.changed_keys.iter().map(|changed| changed.key.as_str()))
                    .join(" ")
            })
            .figure("smallest_visible_change", |row| row.cell.blind_below)
            .maybe_text("renamed_from", |row| row.finding.renamed_from.as_ref())
            .frame()
            .into()
    }

    fn json(&self) -> Json<'_> {
        let fields = json!({ "answer": self.sentence(), "passed": self.is_met(), "accept": self.accept_command });
        Json::with_rows(fields, self.rows())
    }

    fn page(&self, _: &Invocation) -> Result<Page, Error> {
        Ok(Page { title: "Balance check".into(), blocks: self.brief() })
    }
}
