//! Effect analysis finds what each function, with its callees, rolls, reads and changes.

use super::points_to::PointsTo;
use super::sites::SiteSet;
use crate::language::ir::{Code, Effects, FIRST_CARRIED, FIRST_STATIC, Op, carried_bit};

/// `callees_first` has the call graph's strongly connected components, in reverse topological
/// order.
pub(super) fn find(code: &mut Code, callees_first: &[Vec<usize>], points_to: &PointsTo) {
    let outside = points_to.deep(points_to.statics.iter().copied().collect());
    let (carried, mut changes) = (points_to.carried(), vec![SiteSet::NONE; code.functions.len()]);
    let of_statics = &points_to.statics[(FIRST_STATIC - FIRST_CARRIED) as usize..];
    for (name, &sites) in code.statics.iter_mut().zip(of_statics).filter(|(it, _)| it.is_global) {
        name.sites = points_to.deep(sites).changeable().mask();
    }
    for group in callees_first {
        let addresses = || group.iter().flat_map(|&function| code.functions[function].addresses());
        let changed = SiteSet::from_iter(addresses().map(|at| match code.ops[at] {
            Op::Call { function, .. } => changes[function as usize],
            _ => shared_changes(points_to, at),
        }));
        let parameters = points_to
            .deep(group.iter().flat_map(|&it| &points_to.parameters[it]).copied().collect());
        let mut effects = Effects {
            changes_shared: changed.intersects((parameters | outside).containers()),
            changed_sites: changed.mask(),
            is_recursive: addresses().any(|at| matches!(code.ops[at], Op::Call { function, .. } if group.contains(&(function as usize)))),
            ..Effects::default()
        };
        addresses().for_each(|at| effects.add_side_effects(code, at));
        for &function in group {
            changes[function] = changed;
            code.functions[function].effects = effects.clone();
        }
        group
            .iter()
            .for_each(|&function| unguard_narration_with_effects(code, function, points_to));

        let has_no_end = effects.is_recursive
            || group.iter().any(|&it| has_an_endless_loop(code, it, points_to));
        (effects.loops, effects.loops_unfolded) =
            (has_no_end && effects.rolls, has_no_end && effects.rolls);
        for &function in group {
            code.outside_narration(code.functions[function].addresses())
                .for_each(|at| effects.add_reads(code, at));
        }
        // A folded call gets copies of its inputs, so its result must share no container with them.
        let inputs = parameters | carried.only_if(effects.carried != 0);
        for &function in group {
            let result = points_to.results[function];
            let held =
                if result.intersects(SiteSet::SHARED) { result } else { points_to.inside(result) };
            let shares_an_input =
                points_to.deep(held).intersects(inputs.changeable() - points_to.tuples);
            // `attempt` is never folded, since each trial takes its own draw for each step of a
            // try.
            let is_a_step = code.functions[function].name != "attempt"
                && (has_no_end || !only_forwards_rolls(code, function));
            let only_rolls =
                effects.rolls && !(effects.adds || effects.acts || effects.changes_shared);
            let folds =
                only_rolls && is_a_step && !shares_an_input && !inputs.intersects(SiteSet::HIDDEN);
            code.functions[function].effects = Effects { folds, ..effects.clone() };
        }
    }
}

fn shared_changes(points_to: &PointsTo, at: usize) -> SiteSet {
    let changes = points_to.operations[at].changes;
    changes.containers().only_if(changes.intersects(SiteSet::SHARED))
}

impl Effects {
    /// Adds an operation's rolls, totals and actions, which affect play even inside narration.
    pub(super) fn add_side_effects(&mut self, code: &Code, at: usize) {
        let op = &code.ops[at];
        self.acts |= op.results().iter().any(|&slot| carried_bit(slot) != 0);
        match *op {
            Op::Roll { .. } | Op::Shuffle { .. } => self.rolls = true,
            Op::Add { .. } => self.adds = true,
            Op::Choose { .. } | Op::Wait(_) => self.acts = true,
            Op::Call { function, .. } => {
                let callee = &code.functions[function as usize].effects;
                self.rolls |= callee.rolls;
                self.adds |= callee.adds;
                self.acts |= callee.acts;
            }
            _ => {}
        }
    }

    /// Adds the slots that an operation reads, and the loops of the function that it calls.
    fn add_reads(&mut self, code: &Code, at: usize) {
        code.ops[at].each_read(|slot| {
            self.carried |= carried_bit(slot);
            self.globals.extend(code.is_global(slot).then_some(slot));
        });
        match code.ops[at] {
            Op::Wait(minutes) => drop(self.waits.insert(minutes)),
            Op::Call { function, .. } => {
                let callee = &code.functions[function as usize].effects;
                self.loops |= callee.loops;
                self.loops_unfolded |= callee.loops_unfolded && !callee.folds;
                self.carried |= callee.carried;
                self.globals.extend(&callee.globals);
                self.waits.extend(&callee.waits);
            }
            _ => {}
        }
    }
}

/// Returns whether an operation may change a container that something else holds.
pub(super) fn changes_shared(code: &Code, points_to: &PointsTo, at: usize) -> bool {
    match code.ops[at] {
        Op::Call { function, .. } => code.functions[function as usize].effects.changes_shared,
        _ => shared_changes(points_to, at).has_containers(),
    }
}

/// A trial must play alike with and without a trace, so narration with side effects always runs.
fn unguard_narration_with_effects(code: &mut Code, function: usize, points_to: &PointsTo) {
    let named = code.functions[function].names.len();
    let is_named = |slot: u32| (slot as usize) < named || slot >= FIRST_CARRIED;
    for start in code.functions[function].addresses() {
        let Op::Narration(end) = code.ops[start] else { continue };
        let mut effects = Effects::default();
        let changes_anything = (start..end as usize).any(|at| {
            let (op, changes) = (&code.ops[at], points_to.operations[at].changes);
            effects.add_side_effects(code, at);
            changes_shared(code, points_to, at)
                || op.writes().any(is_named)
                || changes.has_containers() && is_named(op.reads()[0])
        });
        if changes_anything || effects.rolls || effects.adds || effects.acts {
            code.ops[start] = Op::Jump(start as u32 + 1);
        }
    }
}

/// Finds a `while`, or a `for` that may make its own list longer.
fn has_an_endless_loop(code: &Code, function: usize, points_to: &PointsTo) -> bool {
    code.functions[function].addresses().any(|start| {
        match (&code.ops[start], code.ops.get(start + 1)) {
            (Op::Loop(_), Some(Op::Count { .. })) => false,
            (&Op::Loop(end), Some(Op::Next { .. })) => {
                let items = points_to.operations[start + 1].operands[1].changeable();
                (start..end as usize).any(|at| match code.ops[at] {
                    Op::Call { .. } => {
                        items.has_containers() && changes_shared(code, points_to, at)
                    }
                    _ => shared_changes(points_to, at).intersects(items),
                })
            }
            (op, _) => matches!(op, Op::Loop(_)),
        }
    })
}

/// Returns whether a function returns each roll as it is, which makes it one roll already.
fn only_forwards_rolls(code: &Code, function: usize) -> bool {
    let rolls = |&at: &usize| {
        let mut effects = Effects::default();
        effects.add_side_effects(code, at);
        effects.rolls
    };
    code.functions[function].addresses().filter(rolls).all(|mut at| {
        let Some(mut result) = code.ops[at].results().first() else { return false };
        at += 1;
        loop {
            match &code.ops[at] {
                Op::Return(value) => return value == result,
                Op::Move { to, from } if from == result => (result, at) = (to, at + 1),
                Op::Jump(target) => at = *target as usize,
                _ => return false,
            }
        }
    })
}
