//! Gathers the assumptions of all of a post's figures into one closing section.

use crate::report::document::Block;
use crate::report::figures::MARGIN_NOTE;
use crate::report::pages::notes::{ALL_EXACT, credits, other_reading};
use crate::report::pages::rulings;
use crate::scenario::Scenario;
use crate::words::first_few;
use std::collections::{BTreeMap, BTreeSet};

const MOST_NAMED: usize = 8;

#[derive(Default)]
pub(super) struct Assumptions {
    scenarios: Vec<Scenario>,
    /// Each figure and answer of the post has a label, and the systems that it is about.
    slots: Vec<(String, BTreeSet<String>)>,
    /// Each note has the systems that give it, and the slots that it holds for.
    notes: BTreeMap<String, (BTreeSet<String>, BTreeSet<usize>)>,
    /// These notes on other readings are left out below a table, since `notes` gives their reason.
    readings: BTreeSet<String>,
    is_sampled: bool,
}

impl Assumptions {
    pub(super) fn add(&mut self, label: String, scenarios: &[&Scenario], is_sampled: bool) {
        self.is_sampled |= is_sampled;
        for &scenario in scenarios {
            let sheet = &scenario.ritual.sheet;
            let warnings = sheet
                .warnings
                .iter()
                .map(|it| format!("{}: {}.", scenario.name, it.replace('`', "")));
            let reason = sheet.alternative.iter().map(|other| other.why.clone());
            for note in sheet.all_notes().cloned().chain(warnings).chain(reason) {
                let (systems, slots) = self.notes.entry(note).or_default();
                systems.insert(sheet.system.clone());
                slots.insert(self.slots.len());
            }
            self.readings.extend(sheet.alternative.iter().map(other_reading));
            self.scenarios.push(scenario.clone());
        }
        self.slots
            .push((label, scenarios.iter().map(|it| it.ritual.sheet.system.clone()).collect()));
    }

    pub(super) fn has(&self, note: &str) -> bool {
        self.notes.contains_key(note) || self.readings.contains(note) || note == ALL_EXACT
    }

    /// Gives each note, with the figures that it holds for unless they are all those of its system.
    fn tied_notes(&self) -> impl Iterator<Item = String> {
        self.notes.iter().map(|(note, (systems, slots))| {
            let of_its_systems =
                self.slots.iter().enumerate().filter(|(_, it)| !it.1.is_disjoint(systems));
            let (with, without): (Vec<_>, Vec<_>) =
                of_its_systems.partition(|(at, _)| slots.contains(at));
            let (lead, named) = match without.len() {
                0 => return note.clone(),
                others if others < with.len() => ("Except for", without),
                _ => ("Only for", with),
            };
            format!(
                "{lead} {}: {note}",
                first_few(named.iter().map(|(_, it)| it.0.clone()), MOST_NAMED)
            )
        })
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        if self.scenarios.is_empty() {
            return Vec::new();
        }
        let scenarios = Vec::from_iter(&self.scenarios);
        let method = if self.is_sampled {
            format!("Some figures are sampled. {MARGIN_NOTE}")
        } else {
            ALL_EXACT.into()
        };
        let mut blocks = vec![
            Block::Heading("Assumptions".into()),
            Block::List([method].into_iter().chain(self.tied_notes()).collect()),
        ];
        blocks.extend(rulings::house_rules_of(&scenarios));
        for scenario in rulings::one_of_each(&scenarios) {
            blocks.push(Block::Fold(
                format!("Augury's rulings for {}", scenario.rule_set().title),
                rulings::ours(scenario, None),
            ));
        }
        blocks.push(credits(&scenarios));
        blocks
    }
}
