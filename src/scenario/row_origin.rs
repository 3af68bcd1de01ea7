//! Records which row of a book a scenario comes from, so that names and messages can say so.

use super::list::Layout;
use crate::error::{Diagnostic, Location};
use crate::words::quoted;
use std::path::PathBuf;
use std::sync::Arc;

/// This says where in a list a scenario comes from, or which caster a scenario file is played for.
#[derive(Clone, Debug)]
pub(crate) struct RowOrigin {
    pub(crate) ritual: String,
    /// The row is laid over the scenario of this name, which is empty if there is none.
    pub(crate) caster: String,
    /// This is that scenario's file, if it was given beside the list.
    pub(crate) caster_file: Option<PathBuf>,
    /// A scenario file is no row of a list.
    pub(super) row: Option<ListRow>,
    pub(super) place: Location,
    /// The row sets these keys itself, where its caster may set others.
    pub(super) own_keys: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) struct ListRow {
    pub(super) number: usize,
    pub(super) layout: Arc<Layout>,
    pub(super) cells: Arc<[String]>,
    /// Each key that the row sets is here with its column's heading.
    pub(super) headings: Vec<(String, String)>,
    /// Each of the row's own targets is written as after `--target`, with its cell.
    pub(super) targets: Vec<(String, Location)>,
}

impl RowOrigin {
    /// Gives the row's name among several casters.
    pub(crate) fn full_name(&self) -> String {
        let Self { ritual, caster, .. } = self;
        if caster.is_empty() { ritual.clone() } else { format!("{ritual} ({caster})") }
    }

    /// Rewords a problem that the rules found as a problem of this row.
    pub(super) fn owning(&self, problem: Diagnostic) -> Diagnostic {
        let Some(ListRow { number: row, headings, .. }) = &self.row else { return problem };
        let is_here = |place: &Location| Arc::ptr_eq(&place.source, &self.place.source);
        let column = headings
            .iter()
            .find(|(key, _)| *key == problem.key)
            .map(|(_, heading)| format!(", column {}", quoted(heading)));
        let list = if problem.location.as_ref().is_none_or(is_here) {
            String::new()
        } else {
            format!(" of {}", self.place.source.name)
        };
        let (key, message) = match column {
            Some(column) => (String::new(), format!("row {row}{column}: {}", problem.message)),
            None => (problem.key.clone(), format!("in row {row}{list}: {}", problem.message)),
        };
        let cause = format!("{} {} {}", self.place.source.name, problem.key, problem.message);
        Diagnostic { key, message, ..problem }.in_row(*row, cause)
    }
}
