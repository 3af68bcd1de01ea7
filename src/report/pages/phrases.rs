//! Words pieces of sentences that many answers share.

use crate::analysis::Estimate;
use crate::words::count;

/// Gives the text if the condition holds, and otherwise nothing.
pub(super) fn only_if(condition: bool, text: impl Into<String>) -> String {
    if condition { text.into() } else { String::new() }
}

/// Turns a sentence into a chart's title.
pub(super) fn as_title(sentence: String) -> String {
    sentence.trim_end_matches('.').into()
}

/// Says that `no cell can succeed` if the solver says so, and otherwise that none was seen to.
pub(super) fn none_succeeds(what: &str, estimates: impl Iterator<Item = Estimate>) -> String {
    match estimates.filter_map(|estimate| estimate.trials_if_unsolved()).min() {
        Some(trials) => {
            format!("no {what} was seen to succeed in {}", count(trials as f64, "trials"))
        }
        None => format!("no {what} can succeed"),
    }
}
