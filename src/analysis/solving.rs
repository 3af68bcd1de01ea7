//! Runs the solver on one ritual with the budget that the options allow, and says so if it gives up.

use super::{Analyst, Method};
use crate::engine::{Graphs, Growth, Histograms, Metric, Ritual, Sheet, WorkLimit};
use crate::error::Error;
use crate::words::{count, quoted};
use std::sync::Mutex;

impl<'a> Analyst<'a> {
    /// Gives the totals that the solver must find.
    pub(super) fn wanted(&self, sheet: &'a Sheet) -> Vec<&'a Metric> {
        match self.only {
            Some(only) => only.iter().flat_map(|it| it.required_metrics(sheet)).collect(),
            None => sheet.reported_metrics(),
        }
    }

    /// `states` are those that were found within the quick budget.
    pub(super) fn solve(
        &self,
        name: &str,
        ritual: &Ritual,
        states: Option<&Graphs>,
        wanted: &[&Metric],
    ) -> Result<Option<Histograms>, Error> {
        let exact = states.and_then(|states| ritual.solve_parts(states, WorkLimit::QUICK, wanted));
        let too_large = || format!("{} has too many states", quoted(name));
        let growth = || states.is_none().then(|| ritual.growth()).flatten().map(what_grows);
        match (exact, self.options.method) {
            (Some(exact), Method::Exact) if exact.lacks_a_histogram() => {
                Ok(solve_patiently(ritual, wanted)?.or(Some(exact)))
            }
            (Some(exact), _) => Ok(Some(exact)),
            (None, Method::Exact) => {
                self.progress.note(&format!(
                    "{} for a quick answer; the solver goes on for up to half a minute",
                    too_large()
                ));
                solve_patiently(ritual, wanted)?.map(Some).ok_or_else(|| {
                    let help = "leave out --exact to sample it, or shorten the plan or the ritual";
                    growth().into_iter().fold(
                        Error::with_help(too_large() + " to solve exactly", help),
                        Error::noting,
                    )
                })
            }
            (None, _) if self.in_depth => {
                let growth = growth().map(|growth| format!(". {}", growth.trim_end_matches('.')));
                self.progress.note(&format!(
                    "{} for the solver's budget, so it is only sampled; --exact tries for longer{}",
                    too_large(),
                    growth.unwrap_or_default()
                ));
                Ok(None)
            }
            (None, _) => Ok(None),
        }
    }
}

fn what_grows(Growth { variable, values, line, advice }: Growth) -> String {
    let variable =
        variable.map_or("the list that is being made".into(), |name| format!("`{name}`"));
    format!(
        "At the roll in {line}, {variable} has at least {}. {advice}",
        count(values as f64, "values")
    )
}

/// Solves with the large budget, one ritual at a time, so that its memory is not taken once for each core.
fn solve_patiently(ritual: &Ritual, wanted: &[&Metric]) -> Result<Option<Histograms>, Error> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    Ok(ritual
        .explore_parts(WorkLimit::PATIENT)?
        .and_then(|states| ritual.solve_parts(&states, WorkLimit::PATIENT, wanted)))
}
