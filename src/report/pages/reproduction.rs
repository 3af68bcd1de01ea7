//! The command that gives a page's figures again.

use crate::report::Invocation;
use crate::report::document::Block;
use crate::scenario::Scenario;
use crate::words::list;

pub(super) fn reproduction<'a>(
    invocation: &Invocation,
    scenarios: impl Iterator<Item = &'a Scenario>,
) -> Block {
    let (files, seeds): (Vec<&str>, std::collections::BTreeSet<u64>) = scenarios
        .map(|scenario| {
            (scenario.draft.path(), invocation.analyst.options.seed.unwrap_or(scenario.seed))
        })
        .unzip();
    let said = format!("Augury {}, seed {}:", env!("CARGO_PKG_VERSION"), list(seeds, "and"));
    Block::Fold(
        "Reproduce this".into(),
        vec![
            Block::Text(said),
            Block::Code(invocation.line(files)),
            Block::Note(
                "For a report too, put --out and a new folder's name in place of --no-report."
                    .into(),
            ),
        ],
    )
}
