//! Partial evaluation follows the paths through a function that this scenario can take, and inlines
//! its calls.
//!
//! The evaluator makes one forward pass. It assumes that a loop keeps the types of its variables,
//! and evaluates the loop again if it does not.

use super::ProgramBuilder;
use super::lattice::Known;
use crate::language::bytecode::{InlinedCall, Origin, Purpose};
use crate::language::ir::{
    CodeAddress, FIRST_CARRIED, FIRST_STATIC, Function, Looking, LoopInfo, Op, OpInfo, Slot,
    Variables,
};
use crate::language::limits::MOST_VARIABLES;
use crate::language::values::{Builtin, Comparator, Operator, Word, is_short_of};

/// Past this many operations in one function, or in the whole program, no more calls are inlined.
const MOST_WORK_IN_A_BODY: usize = 10_000;
const MOST_WORK: usize = 300_000;
const MOST_INLINED_DEEP: usize = 24;
/// Where each die is thrown, a loop of up to this many iterations is unrolled. Elsewhere the limit
/// is one.
const MOST_ITERATIONS_UNROLLED: usize = 8;

/// The residual code is what partial evaluation leaves of one function. Its jumps name labels
/// during evaluation, and addresses afterwards.
#[derive(Default)]
pub(super) struct Residual {
    pub(super) ops: Vec<Op>,
    pub(super) origins: Vec<Origin>,
    /// A removable operation can be dropped if its result is dead, or if both its edges lead to one
    /// place.
    pub(super) is_removable: Vec<bool>,
    /// Each label maps to its address.
    labels: Vec<CodeAddress>,
    /// `known` and `spare_states` keep their allocations from one function to the next.
    known: Vec<Known>,
    spare_states: Vec<Vec<Known>>,
}

impl Residual {
    #[inline]
    pub(super) fn push(&mut self, op: Op, origin: Origin, is_removable: bool) {
        self.ops.push(op);
        self.origins.push(origin);
        self.is_removable.push(is_removable);
    }

    pub(super) fn truncate(&mut self, length: usize) {
        self.ops.truncate(length);
        self.origins.truncate(length);
        self.is_removable.truncate(length);
    }
}

/// Forward jumps to one target share a label, and the join of what is known on each.
struct PendingJumps {
    target: usize,
    label: u32,
    known: Vec<Known>,
}

struct OpenLoop {
    start: usize,
    label: u32,
    /// The evaluator assumes this of the registers at the loop's header.
    known: Vec<Known>,
}

/// The evaluator has one frame for the function and one for each call that it is inlining.
pub(super) struct InlineFrame {
    /// `call` is an index into the program's inlined calls.
    call: u32,
    /// The frame's registers start at `base`, and its entries in the program's `variables` at
    /// `first_variable`.
    base: usize,
    first_variable: usize,
    at: usize,
    pending: Vec<PendingJumps>,
    loops: Vec<OpenLoop>,
    /// The loops that are being unrolled start at these addresses.
    unrolled: Vec<usize>,
    /// An inlined function puts its result here, and then jumps to the label.
    result: Option<(Slot, u32)>,
    returned: Option<Known>,
}

pub(super) struct PartialEvaluator<'b, 'a> {
    pub(super) builder: &'b mut ProgramBuilder<'a>,
    body: &'b mut Residual,
    /// Other registers may be known as copies of these registers.
    copied: Variables,
    work_at_the_start: usize,
}

pub(super) fn evaluate(builder: &mut ProgramBuilder, function: usize, body: &mut Residual) {
    body.labels.clear();
    let work_at_the_start = builder.work;
    PartialEvaluator { builder, body, copied: Variables::default(), work_at_the_start }.follow(
        function,
        None,
        &[],
        None,
    );
    let targets = body.ops.iter_mut().filter_map(Op::target_mut);
    targets.for_each(|label| *label = body.labels[*label as usize]);
}

impl PartialEvaluator<'_, '_> {
    fn is_over_budget(&self) -> bool {
        self.builder.work > MOST_WORK
            || self.builder.work - self.work_at_the_start > MOST_WORK_IN_A_BODY
    }

    pub(super) fn info(&self, frame: &InlineFrame) -> OpInfo {
        self.builder.specialisation.code.info[frame.at]
    }

    #[inline]
    pub(super) fn register(&self, frame: &InlineFrame, slot: Slot) -> Slot {
        if slot < FIRST_CARRIED {
            self.builder.program.variables[frame.first_variable + slot as usize]
        } else {
            slot
        }
    }

    #[inline]
    pub(super) fn known(&self, frame: &InlineFrame, slot: Slot) -> Known {
        let specialisation = &self.builder.specialisation;
        match slot {
            ..FIRST_CARRIED => self.body.known[self.register(frame, slot) as usize],
            FIRST_STATIC..
                if specialisation.purpose != Purpose::TopLevel
                    || !specialisation.code.is_global(slot) =>
            {
                Known::Constant(specialisation.statics[(slot - FIRST_STATIC) as usize])
            }
            _ => specialisation
                .carried
                .get((slot - FIRST_CARRIED) as usize)
                .copied()
                .flatten()
                .map_or(Known::NOTHING, Known::Constant),
        }
    }

    /// Returns the register from which to read a slot.
    #[inline]
    pub(super) fn operand(&mut self, frame: &InlineFrame, slot: Slot) -> Slot {
        match self.known(frame, slot) {
            Known::Constant(word) => self.builder.constant(word),
            Known::Copy(register, _) => register,
            Known::Typed(_) => self.register(frame, slot),
        }
    }

    /// Notes that a register has been given a new value.
    #[inline]
    pub(super) fn learn(&mut self, register: Slot, known: Known) {
        if self.copied.contains(register) {
            let copies = self
                .body
                .known
                .iter_mut()
                .filter(|it| matches!(it, Known::Copy(of, _) if *of == register));
            copies.for_each(|copy| *copy = copy.only_the_type());
        }
        if register < FIRST_CARRIED {
            self.body.known[register as usize] = known;
        }
    }

    #[inline]
    pub(super) fn emit(&mut self, frame: &InlineFrame, op: Op, is_removable: bool) {
        self.body.push(
            op,
            Origin { address: frame.at as CodeAddress, call: frame.call },
            is_removable,
        );
    }

    /// Emits the current operation on its registers, with the reveals that it needs. `result` is
    /// what is known of its results.
    pub(super) fn residualise(
        &mut self,
        frame: &InlineFrame,
        op: &Op,
        result: Known,
        is_removable: bool,
    ) {
        let (mut kept, info) = (op.clone(), self.info(frame));
        kept.map_reads(|slot| self.operand(frame, slot));
        if let (
            Op::Count { next, .. } | Op::Next { next, .. },
            Op::Count { next: own, .. } | Op::Next { next: own, .. },
        ) = (&mut kept, op)
        {
            *next = self.register(frame, *own);
        }
        kept.results_mut().iter_mut().for_each(|slot| *slot = self.register(frame, *slot));
        if info.looks_at_cards && !self.compares_with_nothing(&kept) {
            // Adding up lists or texts joins them, and so a sum ignores their order only if it
            // starts from a number.
            let joins = matches!(*op, Op::Apply { function: Builtin::Reduce(Operator::Plus), ref arguments, .. } if !self.known(frame, arguments[1]).is_a_number());
            let counted = kept.ignores_the_order_of(info.detail).filter(|_| !joins);
            for register in kept.reads().into_iter().filter(|&register| register < FIRST_STATIC) {
                let is_only_counted = counted == Some(register)
                    && kept.reads().iter().filter(|&&it| it == register).count() == 1;
                let looking =
                    if is_only_counted { Looking::AtTheContents } else { Looking::AtAllInside };
                self.emit(frame, Op::Reveal(register, looking), false);
            }
        }
        let drawn = if info.draws_a_card { kept.results().to_vec() } else { Vec::new() };
        kept.results().iter().for_each(|&register| self.learn(register, result));
        self.emit(frame, kept, is_removable);
        drawn
            .into_iter()
            .for_each(|register| self.emit(frame, Op::Reveal(register, Looking::AtTheCard), true));
    }

    /// Returns whether an operation only asks if a list equals one that is empty.
    fn compares_with_nothing(&self, op: &Op) -> bool {
        let (Op::Test { comparison, right, .. }
        | Op::Combine { operator: Operator::Compare(comparison), right, .. }) = *op
        else {
            return false;
        };
        let constant = right
            .checked_sub(FIRST_STATIC)
            .map(|place| self.builder.program.constants[place as usize]);
        matches!(comparison, Comparator::Equal | Comparator::Unequal)
            && constant
                .and_then(|word| self.builder.heap.sequence(word))
                .is_some_and(<[Word]>::is_empty)
    }

    pub(super) fn set_constant(&mut self, frame: &InlineFrame, to: Slot, word: Word) {
        let (to, from) = (self.register(frame, to), self.builder.constant(word));
        self.emit(frame, Op::Move { to, from }, true);
        self.learn(to, Known::Constant(word));
    }

    pub(super) fn set_copy(&mut self, frame: &InlineFrame, to: Slot, from: Slot) {
        let known = self.known(frame, from);
        let (to, from) = (self.register(frame, to), self.operand(frame, from));
        self.move_register(frame, to, from, known);
    }

    fn move_register(&mut self, frame: &InlineFrame, to: Slot, from: Slot, known: Known) {
        if to != from {
            self.emit(frame, Op::Move { to, from }, true);
            self.copied.insert(from);
            self.learn(
                to,
                if from < FIRST_CARRIED { Known::Copy(from, known.type_of()) } else { known },
            );
        }
    }

    fn new_label(&mut self) -> u32 {
        self.body.labels.push(0);
        self.body.labels.len() as u32 - 1
    }

    fn place(&mut self, label: u32) {
        self.body.labels[label as usize] = self.body.ops.len() as CodeAddress;
    }

    fn state(&mut self, frame: &InlineFrame) -> Vec<Known> {
        let mut state = self.body.spare_states.pop().unwrap_or_default();
        self.body.known[frame.base..].clone_into(&mut state);
        state
    }

    /// Returns the label for a jump from here to a later operation.
    pub(super) fn label_for(&mut self, frame: &mut InlineFrame, target: CodeAddress) -> u32 {
        let target = target as usize;
        if let Some(pending) = frame.pending.iter_mut().find(|it| it.target == target) {
            let now = &self.body.known[frame.base..];
            pending.known.iter_mut().zip(now).for_each(|(known, now)| *known = known.or(*now));
            return pending.label;
        }
        let (label, known) = (self.new_label(), self.state(frame));
        frame.pending.push(PendingJumps { target, label, known });
        label
    }

    /// Returns the next operation to follow, unless the path ends here.
    pub(super) fn jump(&mut self, frame: &mut InlineFrame, target: CodeAddress) -> Option<usize> {
        if frame.pending.iter().all(|it| it.target >= target as usize) {
            return Some(target as usize);
        }
        let label = self.label_for(frame, target);
        self.emit(frame, Op::Jump(label), false);
        None
    }

    /// Moves to the next reachable operation, and merges the jumps to it. Returns whether there is
    /// one.
    fn arrive(&mut self, frame: &mut InlineFrame, next: Option<usize>) -> bool {
        let Some(at) = next.or_else(|| frame.pending.iter().map(|it| it.target).min()) else {
            return false;
        };
        frame.at = at;
        if let Some(place) = frame.pending.iter().position(|it| it.target == at) {
            let PendingJumps { label, known, .. } = frame.pending.swap_remove(place);
            for (now, known) in self.body.known[frame.base..].iter_mut().zip(&known) {
                *now = if next.is_some() { now.or(*known) } else { *known };
            }
            self.body.spare_states.push(known);
            self.place(label);
        }
        true
    }

    /// Follows a function, which is inlined if it has a `caller`. Returns what is known of its
    /// result, if it can return.
    fn follow(
        &mut self,
        function: usize,
        caller: Option<&InlineFrame>,
        arguments: &[Slot],
        to: Option<Slot>,
    ) -> Option<Known> {
        let code = self.builder.specialisation.code;
        let it @ Function { variables, maybe_unset, .. } = &code.functions[function];
        let (base, first_variable) = (self.body.known.len(), self.builder.program.variables.len());
        let program = &mut self.builder.program;
        let depth = caller.map_or(0, |caller| program.calls[caller.call as usize].depth + 1);
        let caller_origin =
            caller.map(|caller| Origin { address: caller.at as CodeAddress, call: caller.call });
        program.calls.push(InlinedCall { function, caller: caller_origin, first_variable, depth });
        program.variables.extend(base as Slot..(base + variables) as Slot);
        program.frame_size = program.frame_size.max(base + variables);
        self.body.known.resize(base + variables, Known::NOTHING);
        let (call, result) = (program.calls.len() as u32 - 1, to.map(|to| (to, self.new_label())));
        let (at, pending, loops) = (it.ops.start as usize, Vec::new(), Vec::new());
        let mut frame = InlineFrame {
            call,
            base,
            first_variable,
            at,
            pending,
            loops,
            unrolled: Vec::new(),
            result,
            returned: None,
        };

        for ((parameter, &argument), caller) in
            (0..).zip(arguments).zip(std::iter::repeat(caller).map_while(|it| it))
        {
            self.pass(caller, argument, &frame, parameter, it.assigned.contains(parameter));
        }
        let locals = maybe_unset.slots().filter(|&slot| slot as usize >= it.parameters.len());
        locals.for_each(|slot| self.set_constant(&frame, slot, Word::UNSET));
        loop {
            self.builder.work += 1;
            let next = self.step(&mut frame);
            if !self.arrive(&mut frame, next) {
                break;
            }
        }
        self.body.spare_states.extend(frame.loops.into_iter().map(|open| open.known));
        self.body.known.truncate(base);
        frame.result.into_iter().for_each(|(_, label)| self.place(label));
        frame.returned
    }

    /// A parameter that is never assigned needs no register of its own.
    fn pass(
        &mut self,
        caller: &InlineFrame,
        argument: Slot,
        callee: &InlineFrame,
        parameter: Slot,
        is_assigned: bool,
    ) {
        let (known, to) = (self.known(caller, argument), self.register(callee, parameter));
        if known.constant().is_some() && !is_assigned {
            return self.learn(to, known);
        }
        match self.operand(caller, argument) {
            from @ ..FIRST_CARRIED if !is_assigned => {
                self.builder.program.variables[callee.first_variable + parameter as usize] = from
            }
            from => self.move_register(callee, to, from, known),
        }
    }

    /// Follows one operation, and returns the next unless the path ends here.
    #[inline]
    fn step(&mut self, frame: &mut InlineFrame) -> Option<usize> {
        let (specialisation, at) = (self.builder.specialisation, frame.at);
        let (op, info) = (&specialisation.code.ops[at], &specialisation.code.info[at]);
        if specialisation.purpose == Purpose::Covering && info.starts.is_some() {
            self.emit(frame, Op::Reach, false);
        }
        match *op {
            Op::Jump(target) => return self.jump(frame, target),
            Op::Narration(end) if specialisation.purpose != Purpose::Narrating => {
                return self.jump(frame, end);
            }
            Op::Narration(end) => {
                let label = self.label_for(frame, end);
                self.emit(frame, Op::Narration(label), false);
            }
            Op::Branch { target, .. } | Op::Test { target, .. } => match self.is_taken(frame, op) {
                Some(true) => return self.jump(frame, target),
                Some(false) => {}
                None => self.residualise_jump(frame, op, target, Known::NOTHING),
            },
            Op::Count { to, next, target, .. } | Op::Next { to, next, target, .. }
                if frame.unrolled.contains(&at) =>
            {
                let Some((item, after)) =
                    self.iterations(frame, at).and_then(|iterations| iterations.first().copied())
                else {
                    return self.jump(frame, target);
                };
                self.set_constant(frame, to, item);
                self.set_constant(frame, next, after);
            }
            Op::Count { target, .. } => self.residualise_jump(
                frame,
                op,
                target,
                Known::Constant(Word::ZERO).only_the_type(),
            ),
            Op::Next { target, .. } | Op::Take { target, .. } => {
                self.residualise_jump(frame, op, target, Known::NOTHING)
            }
            Op::Loop(_) => {
                frame.unrolled.retain(|&first| first != at + 1);
                match self.iterations(frame, at + 1) {
                    Some(iterations) if iterations.is_empty() || !self.is_over_budget() => {
                        frame.unrolled.push(at + 1)
                    }
                    _ => self.open_a_loop(frame, specialisation.code.loops[info.label as usize]),
                }
            }
            Op::Repeat(first) if frame.unrolled.contains(&(first as usize)) => {
                return Some(first as usize);
            }
            Op::Repeat(first) => return self.close_a_loop(frame, first as usize - 1),
            Op::Call { to, function, ref arguments }
                if self.may_inline(frame, function as usize) =>
            {
                let to = self.register(frame, to);
                let result = self.follow(function as usize, Some(frame), arguments, Some(to))?;
                self.learn(to, result);
            }
            Op::Return(value) if let Some((to, label)) = frame.result => {
                let (known, from) = (self.known(frame, value), self.operand(frame, value));
                let known = known.constant().map_or(known.only_the_type(), Known::Constant);
                frame.returned = Some(frame.returned.map_or(known, |before| before.or(known)));
                self.emit(frame, Op::Move { to, from }, true);
                if !frame.pending.is_empty() {
                    self.emit(frame, Op::Jump(label), false);
                }
            }
            _ => self.fold(frame, op),
        }
        op.falls_through().then_some(at + 1)
    }

    fn residualise_jump(
        &mut self,
        frame: &mut InlineFrame,
        op: &Op,
        target: CodeAddress,
        result: Known,
    ) {
        if let Op::Count { next, .. } | Op::Next { next, .. } = *op {
            self.learn(self.register(frame, next), Known::NOTHING);
        }
        let (label, first) = (self.label_for(frame, target), self.body.ops.len());
        let is_a_number = |slot: Slot| self.known(frame, slot).is_a_number();
        let cannot_fail = match *op {
            Op::Test {
                left, comparison: Comparator::Equal | Comparator::Unequal, right, ..
            } => is_a_number(left) || is_a_number(right),
            Op::Test { left, comparison, right, .. } => {
                is_a_number(left)
                    && is_a_number(right)
                    && !matches!(comparison, Comparator::In | Comparator::NotIn)
            }
            _ => matches!(op, Op::Branch { .. }),
        };
        self.residualise(frame, op, result, cannot_fail);
        self.body.ops[first..]
            .iter_mut()
            .filter_map(Op::target_mut)
            .for_each(|target| *target = label);
    }

    fn may_inline(&self, frame: &InlineFrame, function: usize) -> bool {
        let Function { effects, variables, .. } =
            &self.builder.specialisation.code.functions[function];
        let stays_a_roll = effects.folds && self.builder.specialisation.purpose.folds();
        !(stays_a_roll || effects.is_recursive || self.is_over_budget())
            && self.body.known.len() + variables <= MOST_VARIABLES
            && self.builder.program.calls[frame.call as usize].depth < MOST_INLINED_DEEP
    }

    /// Returns the remaining items of the loop that starts at `first`, each with the counter after
    /// it, if they are known and few.
    fn iterations(&self, frame: &InlineFrame, first: usize) -> Option<Vec<(Word, Word)>> {
        let (constant, heap) =
            (|slot: Slot| self.known(frame, slot).constant(), &self.builder.heap);
        let most = if self.builder.specialisation.purpose == Purpose::Throwing {
            MOST_ITERATIONS_UNROLLED
        } else {
            1
        };
        let iterations = match self.builder.specialisation.code.ops[first] {
            Op::Count { next, stop, step, .. } => {
                let (next, stop, step) = (
                    constant(next)?.number()?,
                    constant(stop)?.number()?,
                    constant(step)?.number()?,
                );
                is_short_of(next, stop, step).ok()?;
                let numbers = (0..=most as i64)
                    .map_while(|iteration| next.checked_add(step.checked_mul(iteration)?));
                let numbers = numbers
                    .take_while(|&number| matches!(is_short_of(number, stop, step), Ok(true)));
                numbers
                    .map(|number| Word::whole(number).zip(Word::whole(number + step)))
                    .collect::<Option<Vec<_>>>()?
            }
            Op::Next { next, items, backwards: false, .. } => {
                let (next, items) =
                    (constant(next)?.number()? as usize, heap.sequence(constant(items)?)?);
                (next..items.len())
                    .take(most + 1)
                    .map(|place| (items[place], Word::small(place + 1)))
                    .collect()
            }
            _ => return None,
        };
        Some(iterations).filter(|iterations| iterations.len() <= most)
    }

    fn open_a_loop(
        &mut self,
        frame: &mut InlineFrame,
        LoopInfo { assigned, loop_carried }: LoopInfo,
    ) {
        let keeps_types = !self.is_over_budget();
        for slot in assigned.slots() {
            let is_kept = keeps_types && loop_carried.contains(slot);
            let known = match self.known(frame, slot) {
                // Most loops must then be followed twice, which only a long run repays.
                constant @ Known::Constant(_)
                    if is_kept && self.builder.specialisation.purpose.runs_long() =>
                {
                    constant
                }
                known if is_kept => known.only_the_type(),
                _ => Known::NOTHING,
            };
            self.learn(self.register(frame, slot), known);
        }
        if let Op::Count { next, .. } | Op::Next { next, .. } =
            self.builder.specialisation.code.ops[frame.at + 1]
        {
            self.learn(self.register(frame, next), Known::NOTHING);
        }
        let (label, known) = (self.new_label(), self.state(frame));
        self.place(label);
        frame.loops.retain(|open| open.start != frame.at);
        frame.loops.push(OpenLoop { start: frame.at, label, known });
    }

    /// Emits a loop's back edge. If a variable has changed its type, the loop is discarded and
    /// evaluated again.
    fn close_a_loop(&mut self, frame: &mut InlineFrame, start: usize) -> Option<usize> {
        let place = frame.loops.iter().rposition(|open| open.start == start)?;
        let OpenLoop { label, known: taken, .. } = &mut frame.loops[place];
        let (label, gives_up, mut has_changed) = (*label, self.is_over_budget(), false);
        let assigned = self.builder.specialisation.code.loops
            [self.builder.specialisation.code.info[start].label as usize]
            .assigned;
        for slot in assigned.slots().map(|slot| slot as usize) {
            let both = taken[slot].or(self.body.known[frame.base + slot]);
            has_changed |= both != taken[slot];
            taken[slot] = both;
        }
        if !has_changed {
            self.emit(frame, Op::Repeat(label), false);
            return None;
        }
        assigned
            .slots()
            .filter(|_| gives_up)
            .for_each(|slot| taken[slot as usize] = Known::NOTHING);
        self.body.known[frame.base..].copy_from_slice(taken);
        self.body.truncate(self.body.labels[label as usize] as usize);
        Some(start + 1)
    }
}
