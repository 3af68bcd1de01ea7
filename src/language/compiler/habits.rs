//! What each function does, with all that it calls.

use crate::language::code::{Address, Code, Habits, Op, Role};
use crate::language::limits::DEEPEST;
use crate::language::mistake::Checked;

/// Gives the functions, each after those that it calls.
pub(super) fn find(code: &mut Code) -> Checked<Vec<usize>> {
    let mut search = Search {
        depths: vec![None; code.functions.len()],
        path: Vec::new(),
        done: Vec::new(),
        code,
    };
    (0..search.depths.len()).try_for_each(|function| search.visit(function).map(drop))?;
    Ok(search.done)
}

struct Search<'a> {
    code: &'a mut Code,
    /// For each function that is done, its longest chain of calls.
    depths: Vec<Option<usize>>,
    path: Vec<usize>,
    done: Vec<usize>,
}

impl Search<'_> {
    fn visit(&mut self, function: usize) -> Checked<usize> {
        if let Some(depth) = self.depths[function] {
            return Ok(depth);
        }
        let mut depth = 0;
        self.path.push(function);
        for at in self.code.functions[function].ops.clone() {
            let Op::Call { function: callee, .. } = self.code.ops[at as usize] else { continue };
            let (callee, span) = (callee as usize, self.code.spans[at as usize]);
            if self.path.contains(&callee) {
                let name = &self.code.functions[callee].name;
                let to_base = if span.file > 0 {
                    format!("; for the function that it replaces, write base.{name}()")
                } else {
                    String::new()
                };
                return span.refuse(
                    format!("`{name}` comes to call itself"),
                    format!("repeat with `while`{to_base}"),
                );
            }
            depth = depth.max(if self.path.len() > DEEPEST {
                self.path.len()
            } else {
                1 + self.visit(callee)?
            });
            if depth > DEEPEST {
                return span.refuse(
                    format!("calls are nested over {DEEPEST} deep"),
                    "merge some of the functions",
                );
            }
        }
        self.path.pop();
        self.code.functions[function].habits = self.habits(function)?;
        self.depths[function] = Some(depth);
        self.done.push(function);
        Ok(depth)
    }

    fn reaches_the_table(&self, at: Address) -> bool {
        match &self.code.ops[at as usize] {
            Op::Call { function, .. } => {
                let habits = &self.code.functions[*function as usize].habits;
                habits.rolls || habits.acts
            }
            op => matches!(op, Op::Roll { .. } | Op::Choose { .. } | Op::Add { .. } | Op::Wait(_)),
        }
    }

    fn habits(&mut self, function: usize) -> Checked<Habits> {
        let (mut habits, ops) = (Habits::default(), self.code.functions[function].ops.clone());
        let (is_top_level, mut at) = (self.code.functions[function].name.is_empty(), ops.start);
        while at < ops.end {
            if let Op::Talk(end) = self.code.ops[at as usize] {
                // A trial must play alike whether or not it is told.
                if (at..end).any(|at| self.reaches_the_table(at)) {
                    self.code.ops[at as usize] = Op::Jump(at + 1);
                } else {
                    at = end;
                    continue;
                }
            }
            if is_top_level && self.reaches_the_table(at) {
                let fix = "move it into prepare() or attempt(), and keep its result in state.NAME";
                return self.code.spans[at as usize]
                    .refuse("the top level cannot roll, add, wait or choose", fix);
            }
            let op = &self.code.ops[at as usize];
            habits.globals.extend(
                op.reads()
                    .into_iter()
                    .filter(|&slot| self.code.roles[slot as usize] == Role::Global),
            );
            match *op {
                Op::Roll { .. } => habits.rolls = true,
                Op::Add { .. } | Op::Choose { .. } | Op::Store { .. } => habits.acts = true,
                Op::Wait(minutes) => {
                    habits.acts = true;
                    habits.waits.insert(minutes);
                }
                Op::Load { carried, is_read, .. } => {
                    habits.carried |= 1 << carried;
                    self.code.carried_read |= u64::from(is_read) << carried;
                }
                Op::Call { function, .. } => {
                    habits.take_on(&self.code.functions[function as usize].habits)
                }
                _ => {}
            }
            at += 1;
        }
        let function = &self.code.functions[function];
        let only_hands_on = !function.has_a_while
            && ops.filter(|&at| self.reaches_the_table(at)).all(|at| self.is_returned(at));
        habits.loops |= function.has_a_while && habits.rolls;
        habits.loops_unfolded |= function.has_a_while && habits.rolls;
        // Each trial takes its own draw for each step of a try.
        habits.folds = habits.rolls && !habits.acts && function.name != "attempt" && !only_hands_on;
        Ok(habits)
    }

    /// Whether an operation's result is returned as it is, which makes a function one roll already.
    fn is_returned(&self, mut at: Address) -> bool {
        let Some(mut result) = self.code.ops[at as usize].writes().first() else { return false };
        at += 1;
        loop {
            match &self.code.ops[at as usize] {
                Op::Return { value, .. } => return value == result,
                Op::Copy { to, from } if from == result => (result, at) = (to, at + 1),
                Op::Jump(target) if *target > at => at = *target,
                _ => return false,
            }
        }
    }
}

impl Habits {
    fn take_on(&mut self, callee: &Self) {
        self.rolls |= callee.rolls;
        self.acts |= callee.acts;
        self.loops |= callee.loops;
        self.loops_unfolded |= callee.loops_unfolded && !callee.folds;
        self.carried |= callee.carried;
        self.globals.extend(&callee.globals);
        self.waits.extend(&callee.waits);
    }
}
