//! `run --coverage`: the lines that no trial reaches.

use super::MOST_ROWS;
use crate::analysis::coverage::{Coverage, Line};
use crate::report::document::{Block, TextTable};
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
        let row = |Line { file, line, text }: &Line| vec![format!("{file}:{line}"), text.clone()];
        let table = TextTable::new(&["Line", "Not reached"], &[])
            .block(self.unreached.iter().take(MOST_ROWS).map(row));
        let table = Some(table).filter(|_| !self.unreached.is_empty());
        [Block::Heading("Coverage".into()), Block::Text(self.sentence())]
            .into_iter()
            .chain(table)
            .collect()
    }
}
