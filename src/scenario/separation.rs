//! Proves that a ritual does not read some entries of a table of rules, so that a search can leave
//! them out.
//!
//! Where the rules only ever look entries up in that table, reading one that is missing is a fault.
//! So a top level that runs without some entries runs alike whatever they hold.

use super::address::AddressSegment;
use super::{Address, Draft};
use crate::error::DiagnosticKind::Forbidden;
use crate::keys::Problems;
use crate::language::Extent;
use crate::systems::layout::STEP;
use serde_json::json;

impl Draft {
    /// Says whether its figures may change with any of these keys. It says `false` only if they
    /// cannot. `reads_facts` counts the facts that only reports show.
    pub(crate) fn may_read(&self, keys: &[&Address], reads_facts: bool) -> bool {
        let (rulebook, mut given, mut problems) =
            (&self.rule_set.rulebook, self.with_its_overrides(), Problems::default());
        let has_a_formula_on_them = self.figures.iter().any(|it| it.formula.text.contains("rules"));
        if has_a_formula_on_them || given.get(STEP).is_some() {
            return true;
        }
        let mut full = given.clone();
        self.rule_set.fill(&mut full, &mut problems);
        for address in keys {
            use AddressSegment::Key;
            let [Key(table), Key(key), Key(entry), ..] = address.segments() else { return true };
            let entries = full[table][key].as_object_mut();
            if !rulebook.only_looks_up([table, key], entry)
                || entries.map(|it| it.remove(entry)).is_none()
            {
                return true;
            }
            given[table][key] = json!({});
        }
        let extent = if reads_facts { Extent::Whole } else { Extent::Figures };
        // A ritual that was forbidden before any fault is forbidden whatever the entries hold.
        problems.0.is_empty()
            && rulebook
                .script(&self.rule_set.name, [&given, &full], extent, &mut problems)
                .is_none()
            && problems.0.iter().any(|problem| problem.kind != Forbidden)
    }
}
