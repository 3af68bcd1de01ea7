//! `check`: what moved, which keys changed, and how to accept it.

use crate::analysis::check::{Finding, Moved, Standing};
use crate::analysis::frame::{Columns, Frame};
use crate::engine::Unit;
use crate::report::Answer;
use crate::report::document::{Block, TextTable};
use crate::report::figures;
use crate::report::formats::json::Json;
use crate::report::formats::{junit, terminal};
use crate::words::{count, list, printable, shortened, significant, trimmed};
use serde_json::json;

/// The message gives so many findings in full; the other formats have them all.
const MOST_TOLD: usize = 30;

pub(crate) struct Checked {
    pub(crate) findings: Vec<Finding>,
    pub(crate) accept_command: String,
    /// The baseline's path, if it has just been written.
    pub(crate) accepted: Option<String>,
}

fn name(finding: &Finding) -> String {
    let subject = &finding.subject;
    printable(&if subject.cell.is_empty() {
        subject.scenario.clone()
    } else {
        format!("{} at {}", subject.scenario, subject.cell)
    })
}

fn headline(finding: &Finding) -> &'static str {
    match finding.standing {
        Standing::Changed => "its figures have changed",
        Standing::New => "it is new, and not in the baseline",
        Standing::Missing => "it is in the baseline, but missing from this run",
        Standing::Unchanged => "it breaks what it expects",
    }
}

/// With digits enough to tell the old from the new.
fn row(moved: &Moved) -> Vec<String> {
    let (scale, sign, gap_unit) =
        if moved.is_chance { (100.0, "%", " points") } else { (1.0, "", "") };
    let gap = moved.old.zip(moved.new).map(|(old, new)| (new - old) * scale);
    let decimals =
        gap.map_or(4.0, |gap| (1.0 - gap.abs().log10().floor()).clamp(2.0, 12.0)) as usize;
    let said = |value: Option<f64>| match value {
        None => "none".to_string(),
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

fn details(finding: &Finding) -> Vec<Block> {
    let mut blocks = Vec::new();
    if finding.standing == Standing::Changed {
        let value = |value: &Option<String>| {
            value.as_deref().map_or("not set".into(), |value| shortened(value, 200))
        };
        let keys = finding
            .changed_keys
            .iter()
            .map(|(key, old, new)| format!("{key}: {} → {}", value(old), value(new)));
        match Vec::from_iter(keys).join("; ").as_str() {
            "" if finding.subject.cell.is_empty() => {
                blocks.push(Block::Text("None of its keys changed.".into()))
            }
            "" => {}
            keys => blocks.push(Block::Text(format!("Keys that changed: {keys}."))),
        }
        blocks.push(
            TextTable::new(&["Figure"], &["Old", "New", "Difference"])
                .block(finding.moves.iter().map(row)),
        );
    }
    let broken = finding.broken.iter().map(|(demand, found)| {
        let unit = demand.measure.unit();
        let found = found.exact().map_or(figures::figure(found, unit), |exact| {
            figures::as_typed(significant(exact, 6), unit)
        });
        format!(
            "[expect] {} asks for {}, but it is {found}.",
            demand.measure,
            figures::demand(demand)
        )
    });
    blocks.extend(broken.map(Block::Text));
    blocks
}

impl Checked {
    fn failures(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().filter(|finding| !finding.passes())
    }

    pub(crate) fn passes(&self) -> bool {
        self.failures().next().is_none()
    }

    fn finding(&self) -> String {
        let cells = self.findings.iter().filter(|finding| !finding.subject.cell.is_empty()).count();
        let mut all = count((self.findings.len() - cells) as f64, "scenarios");
        if cells > 0 {
            all += &format!(" and {}", count(cells as f64, "sweep cells"));
        }
        let moved = [Standing::Changed, Standing::New, Standing::Missing].into_iter();
        let moved = moved.map(|standing| {
            (
                self.findings.iter().filter(|finding| finding.standing == standing).count(),
                standing.name(),
            )
        });
        let broken = (
            self.findings.iter().filter(|finding| !finding.broken.is_empty()).count(),
            "with a broken expectation",
        );
        let counts = list(
            moved
                .chain([broken])
                .filter(|count| count.0 > 0)
                .map(|(count, what)| format!("{count} {what}")),
            "and",
        );
        match (&self.accepted, self.passes()) {
            (Some(path), true) => format!("Accepted the figures of {all} into {path}."),
            (Some(path), false) => {
                format!("Accepted the figures of {all} into {path}, but the check fails: {counts}.")
            }
            (None, true) => format!("The balance holds: no change in {all}."),
            (None, false) => format!("The check fails. Of {all}: {counts}."),
        }
    }

    pub(crate) fn junit(&self) -> String {
        let case = |finding: &Finding| {
            let accept = (finding.standing != Standing::Unchanged)
                .then(|| Block::Code(self.accept_command.clone()));
            let told =
                || terminal::write(&details(finding).into_iter().chain(accept).collect::<Vec<_>>());
            junit::Case {
                name: name(finding),
                failure: (!finding.passes()).then(|| (headline(finding).to_string(), told())),
            }
        };
        junit::write(&self.findings.iter().map(case).collect::<Vec<_>>())
    }
}

impl Answer for Checked {
    fn brief(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Lead(self.finding())];
        let mut failures: Vec<&Finding> = self.failures().collect();
        failures.sort_by_key(|finding| !finding.subject.cell.is_empty());
        for finding in failures.iter().take(MOST_TOLD) {
            blocks.push(Block::Heading(format!("{}: {}", name(finding), headline(finding)), None));
            blocks.extend(details(finding));
        }
        if failures.len() > MOST_TOLD {
            blocks.push(Block::Note(format!(
                "And {} more; --format csv lists them all.",
                failures.len() - MOST_TOLD
            )));
        }
        let sampled = self.findings.iter().filter_map(|finding| finding.blind_below);
        if let Some(blind) = sampled.clone().reduce(f64::max).filter(|_| self.accepted.is_none()) {
            blocks.push(Block::Note(format!(
                "{} of these could only be compared by sampling, with one false alarm in a million runs. The smallest change in success that could have been seen in all of them is {}; more --trials make that smaller.",
                sampled.count(),
                figures::gap(blind, Unit::Chance),
            )));
        }
        if failures.iter().any(|finding| finding.standing != Standing::Unchanged) {
            blocks.extend([
                Block::Text("If the change is meant, accept it with:".into()),
                Block::Code(self.accept_command.clone()),
            ]);
        }
        if failures.iter().any(|finding| !finding.broken.is_empty()) {
            blocks.push(Block::Text("--accept does not excuse a broken expectation: change the scenario, or its [expect] table.".into()));
        }
        blocks
    }

    /// A row for each figure that moved or broke, and one for each other scenario and cell.
    fn frame(&self) -> Frame {
        let mut rows = Vec::new();
        for finding in &self.findings {
            let status = finding.standing.name();
            rows.extend(
                finding
                    .moves
                    .iter()
                    .map(|moved| (finding, status, Some(moved.name.clone()), moved.old, moved.new)),
            );
            rows.extend(finding.moves.is_empty().then_some((finding, status, None, None, None)));
            rows.extend(finding.broken.iter().map(|(demand, found)| {
                (finding, "broken", Some(demand.measure.to_string()), None, found.value())
            }));
        }
        Columns::of(&rows)
            .text("scenario", |row| &row.0.subject.scenario)
            .maybe_text("cell", |row| Some(&row.0.subject.cell).filter(|cell| !cell.is_empty()))
            .text("status", |row| row.1)
            .maybe_text("figure", |row| row.2.as_ref())
            .figure("old", |row| row.3)
            .figure("new", |row| row.4)
            .figure("difference", |row| Some(row.4? - row.3?))
            .text("changed_keys", |row| {
                row.0.changed_keys.iter().map(|key| key.0.as_str()).collect::<Vec<_>>().join(" ")
            })
            .figure("smallest_visible_change", |row| row.0.blind_below)
            .frame()
    }

    fn json(&self) -> Json {
        let fields = json!({ "answer": self.finding(), "passed": self.passes(), "accept": self.accept_command });
        Json::with_rows(fields, self.frame())
    }
}
