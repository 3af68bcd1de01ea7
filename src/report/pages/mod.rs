//! Holds each question's answer in words, tables and charts, and the pieces that the answers share.

mod advise;
mod best;
mod best_of_book;
mod book;
mod book_levers;
mod book_table;
pub(crate) mod check;
mod compare;
mod compare_verdict;
mod convert;
mod coverage;
mod diff;
mod exploit;
mod explorer;
mod fitted;
mod headline;
pub(crate) mod layout;
mod levers;
pub(super) mod notes;
mod overview;
mod patch_notes;
mod phrases;
mod population;
mod roll;
mod roster;
mod rota;
pub(super) mod rulings;
pub(crate) mod run;
mod scenario;
mod scenario_charts;
mod short_answer;
mod steps;
mod sweep;
mod sweep_charts;
mod sweep_data;
mod sweep_sentence;
pub(crate) mod sweeps;
mod tune;
mod tuned_book;

/// The terminal and the pages show no more rows than this; the CSV files have them all.
const MOST_ROWS: usize = 1000;
