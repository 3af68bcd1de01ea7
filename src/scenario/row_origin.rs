//! Records which row of a list a scenario comes from, so that names and messages can say so.

use crate::error::{Diagnostic, Location};
use crate::words::quoted;
use std::path::PathBuf;
use std::sync::Arc;

/// This says where in a list a scenario comes from.
#[derive(Debug)]
pub(crate) struct RowOrigin {
    pub(crate) ritual: String,
    /// The row is laid over the scenario of this name, which is empty if there is none.
    pub(crate) caster: String,
    /// This is that scenario's file, if it was given beside the list.
    pub(crate) caster_file: Option<PathBuf>,
    pub(crate) row: usize,
    pub(super) place: Location,
    /// Each key that the row sets is here with its column's heading.
    pub(super) headings: Vec<(String, String)>,
}

impl RowOrigin {
    /// Gives the row's name among several casters.
    pub(crate) fn full_name(&self) -> String {
        let Self { ritual, caster, .. } = self;
        if caster.is_empty() { ritual.clone() } else { format!("{ritual} ({caster})") }
    }

    /// Rewords a problem that the rules found as a problem of this row.
    pub(super) fn owning(&self, problem: Diagnostic) -> Diagnostic {
        let is_here = |place: &Location| Arc::ptr_eq(&place.source, &self.place.source);
        let column = self
            .headings
            .iter()
            .find(|(key, _)| *key == problem.key)
            .map(|(_, heading)| format!(", column {}", quoted(heading)));
        let list = if problem.location.as_ref().is_none_or(is_here) {
            String::new()
        } else {
            format!(" of {}", self.place.source.name)
        };
        let (key, message) = match column {
            Some(column) => {
                (String::new(), format!("row {}{column}: {}", self.row, problem.message))
            }
            None => {
                (problem.key.clone(), format!("in row {}{list}: {}", self.row, problem.message))
            }
        };
        Diagnostic { key, message, ..problem }
    }
}
