//! Finds the lines of the user's rule files that no trial reaches.

use super::run::PlayedScenario;
use crate::error::Error;
use crate::words::{printable, shortened};
use std::collections::BTreeMap;

pub(crate) struct Coverage {
    pub(crate) unreached: Vec<UnreachedLine>,
    /// The user's files have so many statements in their functions.
    pub(crate) statements: usize,
    /// If some scenario was only sampled, it was played so many times for this.
    pub(crate) trials: Option<u64>,
}

#[derive(serde::Serialize)]
pub(crate) struct UnreachedLine {
    pub(crate) file: String,
    pub(crate) line: usize,
    pub(crate) text: String,
}

/// A statement counts as reached if any of the scenarios reaches it.
pub(crate) fn find(all: &[PlayedScenario]) -> Result<Coverage, Error> {
    let (mut statements, mut fewest_trials) = (BTreeMap::new(), None::<u64>);
    for PlayedScenario { scenario, results, .. } in
        all.iter().filter(|it| !it.scenario.rule_set().own_files.is_empty())
    {
        let (rule_set, sampled) =
            (scenario.rule_set(), results.solved().is_none().then(|| results.trials()).flatten());
        let each = scenario.each_played();
        let share = sampled.map(|trials| (trials / each.len() as u64).max(1));
        let trials =
            Error::gather(each.iter().map(|(ritual, _)| ritual.cover(share, results.seed)))?;
        fewest_trials = fewest_trials
            .into_iter()
            .chain(trials.into_iter().flatten().reduce(|a, b| a + b))
            .min();
        let built_in = rule_set.rulebook.sources.len() - rule_set.own_files.len();
        let scripts = each.into_iter().flat_map(|(_, campaign)| campaign.scripts());
        for covered in scripts.flat_map(|script| script.coverage()).filter(|it| it.file >= built_in)
        {
            let (is_reached, _) = statements
                .entry((&covered.source.name, covered.start))
                .or_insert((false, covered.source));
            *is_reached |= covered.is_reached;
        }
    }
    let unreached = statements.iter().filter(|(_, (is_reached, _))| !is_reached).map(
        |(&(file, start), (_, source))| {
            let text = source.text[start..].lines().next().unwrap_or_default();
            UnreachedLine {
                file: printable(file),
                line: source.line_number(start),
                text: printable(&shortened(text.trim_end(), 80)),
            }
        },
    );
    Ok(Coverage {
        unreached: unreached.collect(),
        statements: statements.len(),
        trials: fewest_trials,
    })
}
