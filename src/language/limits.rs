//! These limits keep a stranger's file from hanging the program, or exhausting its memory or its
//! stack. `docs/rule-files.md` states each.

/// Brackets, blocks and containers may each be nested this deep.
pub(super) const DEEPEST: usize = 50;
pub(super) const MOST_CALLS_DEEP: usize = 200;
/// One expression may have this many operators.
pub(super) const MOST_OPERATORS: usize = 200;
/// Functions and top-level names count together.
pub(super) const MOST_NAMES: usize = 2000;
pub(super) const LONGEST_NAME: usize = 60;
/// A function's variables count together with the parts of its longest expression.
pub(super) const MOST_VARIABLES: usize = 256;
/// The names under `state` and `progress` count together.
pub(super) const MOST_CARRIED: usize = 64;
/// A list, a tuple or a set may have this many items, and a text this many bytes.
pub(super) const MOST_ITEMS: usize = 10_000;
/// A dict may have this many entries.
pub(super) const MOST_ENTRIES: usize = 1000;
/// All variables together may hold this many items.
pub(super) const MOST_ITEMS_HELD: usize = 2_000_000;
pub(super) const MOST_DICE: i64 = 10_000;
pub(super) const MOST_SIDES: i64 = 1_000_000;
/// One `add` may add this much.
pub(super) const GREATEST_AMOUNT: f64 = 1e11;
/// This many operations may lie between two rolls, or in all of the top level.
pub(super) const MOST_WORK_UNROLLED: u64 = 10_000_000;
pub(super) const MOST_WORK_IN_A_TRY: u64 = 100_000_000;
