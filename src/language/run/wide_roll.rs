//! This file merges the results of a wide roll that end a hook alike, as all do that reach a goal.
//!
//! Each result is played, but the solver follows only the first of them through the rest of the
//! trial.

use super::branches::Branches;
use super::interpreter::{Event, Interpreter};
use super::procedure::ScriptProcedure;
use super::rolls::Die;
use crate::engine::{Context, Ledger, RollMode};
use crate::language::ir::CodeAddress;
use crate::language::values::Word;

/// A result that takes more operations than this gains little here, and is left to the solver's
/// budget.
const MOST_WORK: u64 = 500;

/// This snapshot of the registers lets the interpreter go back to a roll of many results.
#[derive(Default)]
pub(super) struct WideRoll {
    at: CodeAddress,
    branches: Option<Branches>,
    /// Only the variables that are live at the roll are kept, each with its register.
    variables: Vec<(u8, Word)>,
    carried: Vec<Word>,
    totals: Ledger,
    collections: u32,
    /// The last result left these carried values.
    carried_after: Vec<Word>,
}

impl WideRoll {
    /// Takes a snapshot at the current roll. Returns false if the registers alone cannot bring that
    /// state back.
    #[inline(always)]
    pub(super) fn begin(
        &mut self,
        interpreter: &mut Interpreter,
        branches: Branches,
        totals: &Ledger,
    ) -> bool {
        let is_plain = matches!(branches, Branches::Odds(_) | Branches::Die(Die::Numbers { .. }));
        if !is_plain || interpreter.heap.has_containers() || !interpreter.calls.is_empty() {
            return false;
        }
        let program = interpreter.program;
        let (live, type_only) = program.registers(program.saved[interpreter.at as usize][0]);
        let held = live.iter().chain(type_only).map(|&it| (it, interpreter.get(it.into())));
        self.variables.clear();
        self.variables.extend(held);
        interpreter.carried().clone_into(&mut self.carried);
        (self.at, self.branches, self.totals, self.collections) =
            (interpreter.at, Some(branches), *totals, interpreter.collections);
        true
    }
}

impl ScriptProcedure<'_> {
    /// Plays the roll's next results for as long as they end just as the one that has `returned`.
    #[inline(never)]
    pub(super) fn merge_equal_results(&mut self, returned: Word, context: &mut impl Context) {
        let (Self { interpreter, odds, wide_roll: roll, .. }, totals_after) =
            (self, *context.totals());
        let (RollMode::Enumerated(paths), Some(branches), ended_at) =
            (context.roll_mode(), roll.branches, interpreter.at)
        else {
            return;
        };
        interpreter.carried().clone_into(&mut roll.carried_after);
        // Words can be compared as they are only while no list is in play, and the heap has not
        // been collected.
        let can_compare =
            |it: &Interpreter| !it.heap.has_containers() && it.collections == roll.collections;
        while let Some(branch) = paths.next_branch().filter(|_| can_compare(interpreter)) {
            roll.variables.iter().for_each(|&(at, word)| interpreter.set(at.into(), word));
            interpreter.carried().copy_from_slice(&roll.carried);
            interpreter.at = roll.at;
            interpreter.work.start_a_try();
            let (mut totals, work) = (roll.totals, interpreter.work.done);
            let event = odds
                .take(interpreter, branches, branch, true)
                .and_then(|()| interpreter.run(&mut totals));
            let is_the_same = matches!(event, Ok(Event::Returned(value)) if value == returned)
                && totals == totals_after
                && interpreter.carried().iter().eq(&roll.carried_after);
            if !is_the_same || !can_compare(interpreter) || interpreter.work.done > work + MOST_WORK
            {
                break;
            }
            paths.merge_next_path(odds.chance(&interpreter.heap, branches, branch));
        }
        interpreter.at = ended_at;
    }
}
