//! Makes the part of `run --coverage` that lists the lines which no trial reaches.

use super::MOST_ROWS;
use crate::analysis::coverage::{Coverage, UnreachedLine};
use crate::report::document::Block;
use crate::report::table::Table;
use crate::words::count;

impl Coverage {
    fn sentence(&self) -> String {
        let (all, unreached) = (count(self.statements as f64, "statements"), self.unreached.len());
        match (self.statements, unreached, self.trials.map(|trials| count(trials as f64, "trials"))) {
            (0, ..) => "No scenario here has a function in a rule file of your own, so there is nothing to cover.".into(),
            (_, 0, _) => format!("Trials reach every line of your functions, which have {all}."),
            (.., None) => format!("No trial can reach {unreached} of the {all} in your functions."),
            (.., Some(trials)) => {
                format!("In {trials}, none reached {unreached} of the {all} in your functions. A rarer trial may yet do so.")
            }
        }
    }

    pub(crate) fn blocks(&self) -> Vec<Block> {
        let table = Table::of(self.unreached.iter().take(MOST_ROWS))
            .show_text("Line", |UnreachedLine { file, line, .. }| format!("{file}:{line}"))
            .show_text("Not reached", |line| &line.text);
        let mut blocks = vec![Block::Heading("Coverage".into()), Block::Text(self.sentence())];
        blocks.extend((!self.unreached.is_empty()).then(|| table.block()));
        blocks
    }
}
