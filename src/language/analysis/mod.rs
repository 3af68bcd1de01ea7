//! These static analyses of the intermediate code hold for every scenario. They find which
//! containers are shared, each function's effects, the live variables, and the lists whose order
//! never matters.

mod commuting;
mod effects;
mod liveness;
mod order;
mod points_to;
mod sites;
mod transfer;

pub(super) use liveness::{LiveSet, Liveness};

use super::ir::{Code, KeyInput, LoopInfo, Op};
use super::values::Heap;
use crate::engine::components;

/// Fills in each function's effects and parameters, and each operation's info.
pub(super) fn analyse(
    code: &mut Code,
    hooks: impl Iterator<Item = usize>,
    inputs: &[KeyInput],
    heap: &Heap,
) {
    let callees = |function: usize| {
        code.ops[code.functions[function].addresses()].iter().filter_map(|op| match op {
            Op::Call { function, .. } => Some(*function as usize),
            _ => None,
        })
    };
    let count = code.functions.len();
    let callees_first = components(count, 0..count, callees);
    let points_to = points_to::find(code, &callees_first.concat(), inputs, heap);
    effects::find(code, &callees_first, &points_to);
    order::find(code, hooks, &points_to);
    liveness::find(code, &callees_first.concat());
    for (start, op) in code.ops.iter().enumerate() {
        if let Op::Loop(end) = *op {
            let assigned = code.ops[start..end as usize].iter().flat_map(Op::writes).collect();
            code.info[start].label = code.loops.len() as u32;
            code.loops
                .push(LoopInfo { assigned, loop_carried: points_to.operations[start].read_after });
        }
    }
}
