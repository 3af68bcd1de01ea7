//! What keeps a stranger's file from hanging the program, or exhausting its memory or its stack.
//! `docs/rule-files.md` states each.

/// Brackets inside brackets, blocks inside blocks, lists inside lists, and calls inside calls.
pub(super) const DEEPEST: usize = 50;
/// Operators in one expression.
pub(super) const MOST_OPERATORS: usize = 200;
/// Functions and top-level names together.
pub(super) const MOST_NAMES: usize = 2000;
pub(super) const LONGEST_NAME: usize = 60;
/// Variables of one function, with the parts of its longest expression.
pub(super) const MOST_VARIABLES: usize = 256;
/// Names under `state` and `progress` together.
pub(super) const MOST_CARRIED: usize = 64;
/// Items of a list, with those of the lists in it; or bytes of a text.
pub(super) const MOST_ITEMS: usize = 10_000;
/// Of a dict.
pub(super) const MOST_ENTRIES: usize = 1000;
/// Items in all variables at once.
pub(super) const MOST_ITEMS_HELD: usize = 2_000_000;
pub(super) const MOST_DICE: i64 = 10_000;
pub(super) const MOST_SIDES: i64 = 1_000_000;
/// In one `add`.
pub(super) const GREATEST_AMOUNT: f64 = 1e11;
/// Operations between two rolls, or in all of the top level.
pub(super) const MOST_WORK_UNROLLED: u64 = 10_000_000;
pub(super) const MOST_WORK_IN_A_TRY: u64 = 100_000_000;
