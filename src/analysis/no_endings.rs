//! In WebAssembly there is no polars, and so nothing is told from the joint table of endings.

use super::estimate::MeanByOutcome;
use crate::engine::{Counts, Ending, Sheet};
use crate::error::Error;
use crate::scenario::TrialFilter;

pub(super) fn matching(_: &[Ending], _: &[TrialFilter]) -> Result<Counts, Error> {
    Err(Error::new("picking out trials needs the installed program"))
}

pub(super) fn by_outcome(_: &[Ending], _: &Sheet) -> Result<Vec<MeanByOutcome>, Error> {
    Ok(Vec::new())
}
