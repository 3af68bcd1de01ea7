//! This file orders the statements of the top level, and finds those that each scenario must run
//! again.
//!
//! Statements run as they are written, except that a house rule's change to a fact or a catalogue
//! comes before whatever reads that in the files that it extends.

use super::names::Names;
use crate::engine::components;
use crate::language::ir::{Code, Declaration, FIRST_CARRIED, Op, Slot, Subject, bits, carried_bit};
use crate::language::mistake::{Checked, Mistake, Span};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Each statement of the top level is compiled to a function that is called once.
#[derive(Clone, Debug)]
pub(in crate::language) struct TopStatement {
    pub(in crate::language) function: usize,
    /// The statement may assign to these slots.
    pub(in crate::language) gives: Vec<Slot>,
    /// A simple statement is one assignment, and so cannot read what it assigns.
    pub(super) is_simple: bool,
    /// The statement gives new values to these facts and catalogues of the system that it extends.
    pub(in crate::language) replaces: Vec<Slot>,
    /// The statement is built in, and uses what these lines of a house rule have changed.
    pub(in crate::language) changed_by: Option<Span>,
    /// The statement must be run for each scenario.
    pub(in crate::language) varies: bool,
    /// Only a report's text needs the statement, so the cells of a search skip it.
    pub(in crate::language) is_report_only: bool,
}

impl TopStatement {
    fn ops<'a>(&self, code: &'a Code) -> &'a [Op] {
        &code.ops[code.functions[self.function].addresses()]
    }

    /// A built-in line fails only through a change that a house rule has made, so that is blamed.
    pub(in crate::language) fn blamed(&self, mut mistake: Mistake) -> Mistake {
        mistake.span = self.changed_by.unwrap_or(mistake.span);
        mistake
    }

    fn subjects(&self, code: &Code) -> impl Iterator<Item = Subject> {
        self.ops(code).iter().filter_map(|op| match op {
            Op::Declare { what, .. } => Some(what.subject()),
            _ => None,
        })
    }

    pub(in crate::language) fn declares(&self, subject: Subject, code: &Code) -> bool {
        self.subjects(code).any(|it| it == subject)
    }

    /// What a key comes to when it is not set is its value before any house rule adjusts it.
    fn implies_a_key(&self, code: &Code) -> bool {
        self.ops(code).iter().any(|op| matches!(op, Op::Declare { what: Declaration::Implied, .. }))
            && !self.declares(Subject::Report, code)
            && self.gives.is_empty()
    }

    fn reads(&self, code: &Code) -> Vec<Slot> {
        let effects = &code.functions[self.function].effects;
        effects
            .globals
            .iter()
            .copied()
            .chain(bits(effects.carried).map(|bit| FIRST_CARRIED + bit))
            .collect()
    }

    /// Returns the names that it reads, and whose lists or dicts it may mutate.
    fn mutates(&self, code: &Code) -> Vec<Slot> {
        let (effects, mut slots) = (&code.functions[self.function].effects, self.reads(code));
        let may_hold_one = |&slot: &Slot| {
            code.as_static(slot).is_none_or(|it| it.sites & effects.changed_sites != 0)
        };
        slots.retain(|slot| effects.changes_shared && may_hold_one(slot));
        slots
    }

    fn check_needs_no_dice(&self, code: &Code) -> Checked<()> {
        let needs_a_trial = |&at: &usize| match code.ops[at] {
            Op::Call { function, .. } => {
                let effects = &code.functions[function as usize].effects;
                effects.rolls || effects.adds || effects.acts
            }
            ref op => matches!(
                op,
                Op::Roll { .. }
                    | Op::Shuffle { .. }
                    | Op::Choose { .. }
                    | Op::Add { .. }
                    | Op::Wait(_)
            ),
        };
        match code.functions[self.function].addresses().find(needs_a_trial) {
            Some(at) => code.info[at].span.refuse(
                "the top level cannot roll, shuffle, add, wait or choose",
                "move it into prepare() or attempt(), and keep its result in state.NAME",
            ),
            None => Ok(()),
        }
    }
}

/// Moves each change to a fact or a catalogue, with all that it needs, before the earlier files'
/// readers of that.
pub(super) fn put_changes_first(
    code: &Code,
    names: &Names,
    statements: &mut Vec<TopStatement>,
) -> Checked<()> {
    let span = |at: usize| code.functions[statements[at].function].span;
    let (replaceable, plain) =
        (names.slots(super::names::is_replaceable), names.slots(|path| !path.contains('.')));
    let mut writers = FxHashMap::<Slot, Vec<usize>>::default();
    let writes = Vec::from_iter(statements.iter().map(|statement| {
        let mut changed = statement.mutates(code);
        changed.retain(|slot| plain.contains(slot) || carried_bit(*slot) != 0);
        [changed, statement.gives.clone()].concat()
    }));
    for (at, slots) in writes.iter().enumerate() {
        slots.iter().for_each(|&slot| writers.entry(slot).or_default().push(at));
    }

    // Each statement comes after the last to write what it uses, and after those that read what it
    // overwrites.
    let (mut needs, mut readers) =
        (vec![Vec::new(); statements.len()], FxHashMap::<Slot, Vec<usize>>::default());
    for (at, statement) in statements.iter().enumerate() {
        let writers_around = |slot: &Slot| {
            let all = writers.get(slot).map_or(&[][..], Vec::as_slice);
            all.split_at(all.partition_point(|&writer| writer < at))
        };
        for slot in statement.reads(code) {
            match writers_around(&slot) {
                ([_, ..], later @ [next, ..])
                    if replaceable.contains(&slot)
                        && span(*next).file > span(at).file
                        && !statement.implies_a_key(code) =>
                {
                    needs[at].extend(later.last());
                }
                (earlier, _) => {
                    needs[at].extend(earlier.last());
                    readers.entry(slot).or_default().push(at);
                }
            }
        }
        for slot in &writes[at] {
            needs[at].extend(writers_around(slot).0.last());
            needs[at].extend(readers.remove(slot).into_iter().flatten());
        }
        needs[at].sort_unstable();
    }

    let order = components(needs.len(), 0..needs.len(), |at| needs[at].iter().copied());
    if let Some(&last) =
        order.iter().find(|group| group.len() > 1).and_then(|cycle| cycle.iter().max())
    {
        return span(last).refuse(
            "this changes a fact or a catalogue, but needs something that follows from it",
            "work it out from the keys, from its own earlier value, or from facts that do not follow from it",
        );
    }
    let (mut ordered, mut changes) = (Vec::new(), vec![None; statements.len()]);
    for at in order.concat() {
        let is_of_its_base = |slot: &Slot| {
            replaceable.contains(slot)
                && names.layer(span(writers[slot][0])) < names.layer(span(at))
        };
        let replaces = Vec::from_iter(writes[at].iter().copied().filter(is_of_its_base));
        let changed_by = needs[at].iter().filter_map(|&needed| changes[needed]).reduce(Span::with);
        let changed_by = changed_by.filter(|_| names.is_built_in(span(at)));
        changes[at] = match replaces[..] {
            [] => changed_by,
            // An earlier change to the same catalogue may be the one at fault.
            _ => {
                needs[at].iter().filter_map(|&it| changes[it]).chain([span(at)]).reduce(Span::with)
            }
        };
        ordered.push(TopStatement { replaces, changed_by, ..statements[at].clone() });
    }
    *statements = ordered;
    Ok(())
}

/// Checks that each statement uses only those before it, and marks those that vary with the
/// scenario. Returns whether scenarios can reuse the results of the others.
pub(super) fn mark_what_varies(
    code: &Code,
    names: &Names,
    statements: &mut [TopStatement],
    mistakes: &mut Vec<Mistake>,
) -> bool {
    let mut known = names.there_from_the_start();
    let mut varying = BTreeSet::from_iter(names.inputs.iter().map(|input| input.slot));
    let (mut keeps_constants, mut has_varied, mut constant_sites) = (true, false, 0);
    for statement in statements {
        let (function, reads) = (&code.functions[statement.function], statement.reads(code));
        let is_early = |slot: &&Slot| {
            !known.contains(slot) && (statement.is_simple || !statement.gives.contains(slot))
        };
        mistakes.extend(reads.iter().find(is_early).map(|&it| names.too_early(it, function.span)));
        mistakes.extend(statement.check_needs_no_dice(code).err());

        let remarks =
            statement.subjects(code).any(|it| matches!(it, Subject::Ritual | Subject::Report));
        let declares = !remarks && statement.subjects(code).next().is_some();
        let is_varying = |slot: &Slot| varying.contains(slot) || carried_bit(*slot) != 0;
        statement.varies = function.effects.acts
            || remarks
            || reads.iter().any(is_varying)
            || !declares && statement.gives.iter().any(is_varying);
        has_varied |= statement.varies;
        let is_rebound = |slot: &Slot| known.contains(slot) && code.is_global(*slot) && !declares;
        let rebinds_a_constant = !statement.varies && statement.gives.iter().any(is_rebound);
        let mutates_a_constant = function.effects.changed_sites & constant_sites != 0;
        keeps_constants &= !(has_varied && (mutates_a_constant || rebinds_a_constant));
        known.extend(&statement.gives);
        if statement.varies && !declares {
            varying.extend(&statement.gives);
            varying.extend(statement.mutates(code));
        } else {
            let given = statement.gives.iter().filter_map(|&slot| code.as_static(slot));
            constant_sites = given.fold(constant_sites, |all, it| all | it.sites);
        }
    }
    keeps_constants
}

/// Returns the top-level names that the hooks read, for a trace too.
pub(super) fn read_in_play(code: &Code, hooks: impl Iterator<Item = usize>) -> BTreeSet<Slot> {
    let (mut seen, mut waiting, mut read) =
        (BTreeSet::new(), Vec::from_iter(hooks), BTreeSet::new());
    while let Some(function) = waiting.pop() {
        let ops = if seen.insert(function) {
            &code.ops[code.functions[function].addresses()]
        } else {
            &[]
        };
        for op in ops {
            op.each_read(|slot| read.extend(code.is_global(slot).then_some(slot)));
            waiting.extend(if let Op::Call { function, .. } = op {
                Some(*function as usize)
            } else {
                None
            });
        }
    }
    read
}

/// Marks the statements that neither play nor any check needs. Returns `needed`, with the names
/// that the other statements read.
pub(super) fn mark_report_only(
    code: &Code,
    statements: &mut [TopStatement],
    mut needed: BTreeSet<Slot>,
) -> BTreeSet<Slot> {
    for statement in statements.iter_mut().rev() {
        let effects = &code.functions[statement.function].effects;
        let is_for_words = statement.subjects(code).all(|it| it == Subject::Report)
            && (statement.declares(Subject::Report, code) || !statement.gives.is_empty());
        let has_effects = effects.acts
            || !statement.mutates(code).is_empty()
            || statement.ops(code).iter().any(|op| matches!(op, Op::Fail(_)));
        let is_needed =
            statement.gives.iter().any(|slot| needed.contains(slot) || carried_bit(*slot) != 0);
        statement.is_report_only = is_for_words && !has_effects && !is_needed;
        if !statement.is_report_only {
            needed.extend(&effects.globals);
        }
    }
    needed
}
