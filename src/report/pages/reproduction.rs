//! The command that gives a page's figures again.

use crate::report::Invocation;
use crate::report::document::Block;
use crate::scenario::Scenario;
use crate::systems::layout::USUAL_SEED;
use crate::words::list;
use std::collections::BTreeSet;

pub(super) fn reproduction<'a>(
    invocation: &Invocation,
    scenarios: impl Iterator<Item = &'a Scenario>,
) -> Block {
    let scenarios = Vec::from_iter(scenarios);
    let mut seeds = BTreeSet::from_iter(
        scenarios.iter().map(|scenario| invocation.analyst.options.seed.unwrap_or(scenario.seed)),
    );
    seeds.extend(
        scenarios.is_empty().then(|| invocation.analyst.options.seed.unwrap_or(USUAL_SEED)),
    );
    let said = format!("Augury {}, seed {}:", env!("CARGO_PKG_VERSION"), list(seeds, "and"));
    Block::Fold(
        "Reproduce this".into(),
        vec![
            Block::Text(said),
            Block::Code(invocation.line(&scenarios)),
            Block::Note(
                "For a report too, put --out and a new folder's name in place of --no-report."
                    .into(),
            ),
        ],
    )
}
