//! Lets the rotas of one party share the figures of a member who has the same steps in both.

use crate::engine::{Histograms, Metric, WorkLimit, solver};
use crate::scenario::Scenario;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A member goes with the places of their steps.
type PartKey = (usize, Vec<usize>);

/// The scenarios that share this cache may differ only in who casts, and must want the same totals.
#[derive(Default)]
pub(super) struct SolvedParts(Mutex<HashMap<PartKey, Arc<OnceLock<Option<Histograms>>>>>);

impl SolvedParts {
    /// Gives `None` unless the members are independent, and each can be solved quickly.
    pub(super) fn solve(&self, scenario: &Scenario, wanted: &[&Metric]) -> Option<Histograms> {
        let (ritual, keys) =
            (&scenario.ritual, Vec::from_iter(scenario.campaign.steps_of_each_part()));
        (keys.len() > 1 && keys.len() == ritual.parts().len()).then_some(())?;
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entries =
            Vec::from_iter(keys.into_iter().map(|key| all.entry(key).or_default().clone()));
        drop(all);
        let each = entries.iter().zip(ritual.parts()).map(|(entry, part)| {
            let solve =
                || part.solve(&*part.explore(WorkLimit::QUICK).ok()??, WorkLimit::QUICK, wanted);
            entry.get_or_init(solve).as_ref()
        });
        Some(solver::convolved(&each.collect::<Option<Vec<_>>>()?, &ritual.sheet, WorkLimit::QUICK))
    }
}
