//! Gathers the assumptions of all of a post's figures into one closing section.

use crate::report::document::Block;
use crate::report::figures::MARGIN_NOTE;
use crate::report::pages::notes::{ALL_EXACT, credits, other_reading};
use crate::report::pages::rulings;
use crate::scenario::Scenario;
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Assumptions {
    scenarios: Vec<Scenario>,
    notes: BTreeSet<String>,
    /// These notes on other readings are left out below a table, since `notes` gives their reason.
    readings: BTreeSet<String>,
    is_sampled: bool,
}

impl Assumptions {
    pub(super) fn add(&mut self, scenarios: &[&Scenario], is_sampled: bool) {
        self.is_sampled |= is_sampled;
        for &scenario in scenarios {
            let sheet = &scenario.ritual.sheet;
            self.notes.extend(sheet.all_notes().cloned());
            self.notes.extend(
                sheet
                    .warnings
                    .iter()
                    .map(|warning| format!("{}: {}.", scenario.name, warning.replace('`', ""))),
            );
            if let Some(other) = &sheet.alternative {
                self.notes.insert(other.why.clone());
                self.readings.insert(other_reading(other));
            }
            self.scenarios.push(scenario.clone());
        }
    }

    pub(super) fn has(&self, note: &str) -> bool {
        self.notes.contains(note) || self.readings.contains(note) || note == ALL_EXACT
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
            Block::List([method].into_iter().chain(self.notes.iter().cloned()).collect()),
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
