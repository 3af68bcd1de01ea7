//! Jump threading sends a path that already knows the result of a later test straight to its
//! target.
//!
//! Inlining leaves much code such as `r = True`, a jump, and then `if r`, or a tuple that is made
//! only to be unpacked. The few operations after such a join are copied onto each path that gains
//! by it.

use super::ProgramBuilder;
use super::partial::Residual;
use crate::language::bytecode::Origin;
use crate::language::ir::{CodeAddress, FIRST_CARRIED, FIRST_STATIC, Op, Slot, Unpacking};
use crate::language::values::{Builtin, Kind, Word};

/// One path gets a copy of at most this many operations, and of this many in a row that gain
/// nothing.
const MOST_COPIED: usize = 24;
const MOST_WITHOUT_GAIN: usize = 4;
/// Only this many of the latest facts are kept.
const MOST_FACTS: usize = 24;
const MOST_FIELDS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum RegisterFact {
    /// The register has the value of this constant, or of this other register.
    Same(Slot),
    IsTrue(bool),
    /// The register holds a tuple of these fields, which the new operation at `made_at` makes.
    Tuple {
        fields: [Slot; MOST_FIELDS],
        length: usize,
        made_at: usize,
    },
}

#[derive(Clone, Default)]
struct RegisterFacts(Vec<(Slot, RegisterFact)>);

impl RegisterFacts {
    fn of(&self, register: Slot) -> Option<RegisterFact> {
        self.0.iter().find(|(known, _)| *known == register).map(|(_, fact)| *fact)
    }

    fn source(&self, register: Slot) -> Slot {
        if let Some(RegisterFact::Same(source)) = self.of(register) { source } else { register }
    }

    fn forget(&mut self, written: Slot) {
        self.0.retain(|(register, fact)| *register != written && !fact.required_metrics(written));
    }

    fn learn(&mut self, register: Slot, fact: RegisterFact) {
        if self.0.len() == MOST_FACTS {
            self.0.remove(0);
        }
        self.0.extend((!fact.required_metrics(register)).then_some((register, fact)));
    }

    /// Keeps only the facts that nothing but an assignment to a variable can invalidate.
    fn keep_the_constants(&mut self) {
        self.0.retain(|(register, fact)| {
            *register < FIRST_CARRIED && matches!(fact, RegisterFact::Same(FIRST_STATIC..))
        });
    }

    fn meet(&mut self, other: &Self) {
        self.0.retain(|fact| other.0.contains(fact));
    }
}

impl RegisterFact {
    fn required_metrics(&self, register: Slot) -> bool {
        match self {
            Self::Same(source) => *source == register,
            Self::IsTrue(_) => false,
            Self::Tuple { fields, length, .. } => fields[..*length].contains(&register),
        }
    }
}

enum Rewritten {
    /// The operation was emitted unchanged, but for its operands.
    Kept,
    /// The operation was simplified or dropped, and control goes to this address.
    Settled(usize),
}

struct Threader<'b, 'a> {
    builder: &'b mut ProgramBuilder<'a>,
    old: &'b Residual,
    new: Vec<(Op, Origin, bool)>,
    /// Each old operation has here the facts that hold on all jumps to it so far.
    entering: Vec<Option<RegisterFacts>>,
    is_a_join: Vec<bool>,
    /// The first operation of a loop has the address of its last here.
    loop_ends: Vec<Option<usize>>,
    /// The body uses no register from this one on.
    scratch: Slot,
}

/// The body's jumps must name addresses.
pub(super) fn thread(builder: &mut ProgramBuilder, body: &mut Residual) {
    let (mut is_a_join, mut loop_ends) =
        (vec![false; body.ops.len() + 1], vec![None; body.ops.len() + 1]);
    for (at, target) in
        body.ops.iter().enumerate().filter_map(|(at, op)| Some((at, op.target()? as usize)))
    {
        is_a_join[target] = true;
        if target <= at {
            loop_ends[target] = Some(at);
        }
    }
    let (scratch, entering) = (builder.program.frame_size as Slot, vec![None; body.ops.len() + 1]);
    let new = Vec::with_capacity(2 * body.ops.len());
    let mut threader =
        Threader { builder, old: body, new, entering, is_a_join, loop_ends, scratch };
    let (mut addresses, mut facts) =
        (Vec::with_capacity(body.ops.len() + 1), Some(RegisterFacts::default()));
    for at in 0..body.ops.len() {
        if let Some(falling) = facts.take_if(|_| threader.is_a_join[at]) {
            threader.jump(at, falling, at);
        }
        addresses.push(threader.new.len() as CodeAddress);
        facts = facts.or(threader.entering[at].take()).and_then(|facts| threader.follow(at, facts));
    }
    addresses.push(threader.new.len() as CodeAddress);

    let new = threader.new;
    body.truncate(0);
    for (mut op, origin, is_removable) in new {
        op.target_mut().into_iter().for_each(|target| *target = addresses[*target as usize]);
        body.push(op, origin, is_removable);
    }
}

impl Threader<'_, '_> {
    fn emit(&mut self, at: usize, op: Op, is_removable: bool) {
        self.new.push((op, self.old.origins[at], is_removable));
    }

    fn enter(&mut self, target: usize, facts: RegisterFacts) {
        match &mut self.entering[target] {
            Some(known) => known.meet(&facts),
            none => *none = Some(facts),
        }
    }

    /// Rewrites an operation in its own place. Returns what is known after it, if the next
    /// operation follows.
    fn follow(&mut self, at: usize, mut facts: RegisterFacts) -> Option<RegisterFacts> {
        if let Some(end) = self.loop_ends[at] {
            facts.keep_the_constants();
            self.old.ops[at..=end]
                .iter()
                .flat_map(Op::writes)
                .for_each(|register| facts.forget(register));
        }
        let op = &self.old.ops[at];
        match (self.rewrite(at, &mut facts), op.target()) {
            (Rewritten::Settled(next), _) if next == at + 1 => return Some(facts),
            (Rewritten::Settled(next), _) => self.jump(next, facts, at),
            (Rewritten::Kept, Some(target)) if op.falls_through() => {
                let mut taken = facts.clone();
                if let Some(&(Op::Branch { on, when, .. }, ..)) = self.new.last() {
                    taken.learn(on, RegisterFact::IsTrue(when));
                    facts.learn(on, RegisterFact::IsTrue(!when));
                }
                let target = self.past_what_is_known(target as usize, &taken);
                self.new
                    .last_mut()
                    .and_then(|(op, ..)| op.target_mut())
                    .into_iter()
                    .for_each(|it| *it = target as CodeAddress);
                self.enter(target, taken);
                return Some(facts);
            }
            (Rewritten::Kept, _) => return op.falls_through().then_some(facts),
        }
        None
    }

    /// Follows the jumps that these facts settle, as far as nothing else has to be done.
    fn past_what_is_known(&mut self, mut at: usize, facts: &RegisterFacts) -> usize {
        while let Some(next) = self
            .old
            .ops
            .get(at)
            .filter(|_| self.loop_ends[at].is_none())
            .and_then(|op| self.settled(at, op, facts))
        {
            at = next;
        }
        self.is_a_join[at] = true;
        at
    }

    /// Ends a path with a jump, after a copy of the operations at its target for as long as that
    /// gains something.
    fn jump(&mut self, mut at: usize, mut facts: RegisterFacts, from: usize) {
        let (first, mut best) = (self.new.len(), (self.new.len(), at, facts.clone()));
        while self.loop_ends[at].is_none()
            && self.new.len() < (first + MOST_COPIED).min(best.0 + MOST_WITHOUT_GAIN)
        {
            // A roll is never copied, since the solver tells states apart by where they pause.
            let op = &self.old.ops[at];
            let may_be_copied = !op.may_pause()
                && (op.target().is_none() || self.settled(at, op, &facts).is_some());
            match may_be_copied.then(|| self.rewrite(at, &mut facts)) {
                Some(Rewritten::Settled(next)) => {
                    (at, best) = (next, (self.new.len(), next, facts.clone()))
                }
                Some(Rewritten::Kept) if op.falls_through() => at += 1,
                Some(Rewritten::Kept) => return,
                None => break,
            }
        }
        let (length, target, facts) = best;
        self.new.truncate(length);
        self.emit(from, Op::Jump(target as CodeAddress), false);
        self.is_a_join[target] = true;
        self.enter(target, facts);
    }

    fn constant(&self, register: Slot) -> Option<Word> {
        Some(self.builder.program.constants[register.checked_sub(FIRST_STATIC)? as usize])
    }

    /// Returns both operands, if they are known numbers.
    fn numbers(&self, operands: [Slot; 2], facts: &RegisterFacts) -> Option<(Word, Word)> {
        let [left, right] = operands.map(|it| {
            self.constant(facts.source(it)).filter(|&word| self.builder.heap.amount(word).is_some())
        });
        left.zip(right)
    }

    fn is_true(&self, register: Slot, facts: &RegisterFacts) -> Option<bool> {
        match facts.of(facts.source(register)) {
            Some(RegisterFact::IsTrue(truth)) => Some(truth),
            _ => Some(self.builder.heap.is_true(self.constant(facts.source(register))?)),
        }
    }

    /// Returns where a jump or a test leads, if that is known.
    fn settled(&self, at: usize, op: &Op, facts: &RegisterFacts) -> Option<usize> {
        let is_taken = match *op {
            Op::Jump(_) => true,
            Op::Branch { on, when, .. } => self.is_true(on, facts)? == when,
            Op::Test { left, comparison, right, when, .. } => {
                let (left, right) = self.numbers([left, right], facts)?;
                self.builder.heap.holds(comparison, left, right).ok()? == when
            }
            _ => return None,
        };
        if is_taken { op.target().map(|target| target as usize) } else { Some(at + 1) }
    }

    fn set(&mut self, at: usize, to: Slot, from: Slot, facts: &mut RegisterFacts) {
        let from = facts.source(from);
        if to != from {
            let fact = facts
                .of(from)
                .filter(|it| matches!(it, RegisterFact::Tuple { .. }))
                .unwrap_or(RegisterFact::Same(from));
            self.emit(at, Op::Move { to, from }, true);
            facts.forget(to);
            facts.learn(to, fact);
        }
    }

    fn rewrite(&mut self, at: usize, facts: &mut RegisterFacts) -> Rewritten {
        let op = &self.old.ops[at];
        let result = match *op {
            _ if let Some(next) = self.settled(at, op, facts) => return Rewritten::Settled(next),
            Op::Move { to, from } => {
                self.set(at, to, from, facts);
                return Rewritten::Kept;
            }
            Op::Unpack { ref to, from, how: Unpacking::Exactly }
                if let Some(fields) = self.fields(from, to, facts) =>
            {
                to.iter().zip(fields).for_each(|(&to, field)| self.set(at, to, field, facts));
                return Rewritten::Settled(at + 1);
            }
            Op::Combine { operator, left, right, .. }
            | Op::Update { operator, left, right, .. } => self
                .numbers([left, right], facts)
                .and_then(|(left, right)| self.builder.heap.combine(operator, left, right).ok()),
            Op::Apply { function: Builtin::Not, ref arguments, .. } => {
                self.is_true(arguments[0], facts).map(|it| Word::truth(!it))
            }
            _ => None,
        };
        let Some(result) = result else {
            self.emit_unchanged(at, facts);
            return Rewritten::Kept;
        };
        let constant = self.builder.constant(result);
        self.set(at, op.results()[0], constant, facts);
        Rewritten::Settled(at + 1)
    }

    /// Returns the registers of a tuple's fields, if they can be moved to their targets one by one.
    fn fields(&mut self, tuple: Slot, to: &[Slot], facts: &RegisterFacts) -> Option<Vec<Slot>> {
        let fields = match facts.of(tuple) {
            Some(RegisterFact::Tuple { fields, length, made_at }) => {
                self.new[made_at].2 = true;
                fields[..length].to_vec()
            }
            _ => {
                let items = self
                    .builder
                    .heap
                    .sequence(self.constant(facts.source(tuple))?)
                    .filter(|it| it.len() == to.len())?;
                let items = items.to_vec();
                items.iter().map(|&item| self.builder.constant(item)).collect()
            }
        };
        let is_overwritten = |(place, field): (usize, &Slot)| to[..place].contains(field);
        (fields.len() == to.len() && !fields.iter().enumerate().any(is_overwritten))
            .then_some(fields)
    }

    fn emit_unchanged(&mut self, at: usize, facts: &mut RegisterFacts) {
        let mut op = self.old.ops[at].clone();
        if matches!(
            op,
            Op::Combine { .. }
                | Op::Update { .. }
                | Op::Apply { .. }
                | Op::Test { .. }
                | Op::Branch { .. }
                | Op::Return(_)
                | Op::Add { .. }
        ) {
            op.map_reads(|register| facts.source(register));
        }
        let tuple = match &mut op {
            Op::Apply { to, function: Builtin::Make(Kind::Tuple), arguments }
                if arguments.len() <= MOST_FIELDS && self.scratch < FIRST_CARRIED =>
            {
                // A field must outlast the tuple that takes its register.
                if arguments.contains(to) {
                    self.builder.program.frame_size =
                        self.builder.program.frame_size.max(self.scratch as usize + 1);
                    self.emit(at, Op::Move { to: self.scratch, from: *to }, true);
                    facts.forget(self.scratch);
                    arguments.iter_mut().filter(|it| **it == *to).for_each(|it| *it = self.scratch);
                }
                let fields =
                    std::array::from_fn(|place| arguments.get(place).copied().unwrap_or_default());
                Some((
                    *to,
                    RegisterFact::Tuple {
                        fields,
                        length: arguments.len(),
                        made_at: self.new.len(),
                    },
                ))
            }
            _ => None,
        };
        if op.may_pause() {
            // A saved state keeps each value under its own name, and a call may change what is
            // carried.
            facts.keep_the_constants();
        } else if matches!(
            op,
            Op::Apply { .. } | Op::Update { .. } | Op::Shuffle { .. } | Op::Take { .. }
        ) {
            // A list that is changed may become true or false.
            facts.0.retain(|(_, fact)| !matches!(fact, RegisterFact::IsTrue(_)));
        }
        op.writes().for_each(|register| facts.forget(register));
        tuple.into_iter().for_each(|(register, fact)| facts.learn(register, fact));
        self.emit(at, op, self.old.is_removable[at]);
    }
}
