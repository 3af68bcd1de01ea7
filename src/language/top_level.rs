//! Runs a rule file's top level: once for what no key changes, and again for each scenario.

use super::bytecode::Program;
use super::declared::{
    self, DeclaredMetric, DeclaredOutcome, FactWriter, OwnKey, RitualRemarks, SystemRemarks,
};
use super::ir::{Declaration, FIRST_CARRIED, FIRST_STATIC, Op, Slot, Subject};
use super::mistake::{Checked, Mistake, Span};
use super::resolve::{Resolved, TopStatement};
use super::run::{Event, Interpreter};
use super::values::{Heap, Saving, Value, Word};
use crate::engine::Ledger;

/// A declaration that has been run is kept with the number of its file.
type Declared<T> = Option<(T, u8)>;

/// This is what the statements so far have come to.
#[derive(Clone, Debug)]
pub(super) struct TopLevel {
    /// Each static has its value here.
    pub(super) statics: Vec<Word>,
    /// `unaffordable` and `minutes` come first.
    pub(super) outcomes: Vec<Declared<DeclaredOutcome>>,
    pub(super) metrics: Vec<Declared<DeclaredMetric>>,
    /// A house rule has given these facts another value than their base did.
    pub(super) replaced: Vec<Slot>,
}

impl TopLevel {
    /// Gives what there is before the first statement.
    pub(super) fn new(resolved: &Resolved) -> Self {
        Self {
            statics: resolved.code.statics.iter().map(|it| it.value).collect(),
            outcomes: vec![None; resolved.outcomes_named_in.len()],
            metrics: vec![None; resolved.metrics_named_in.len()],
            replaced: Vec::new(),
        }
    }
}

pub(super) struct Runner<'a> {
    resolved: &'a Resolved,
    pub(super) interpreter: Interpreter<'a>,
    pub(super) top: TopLevel,
    /// Each key is here with its declaration.
    pub(super) keys: Vec<(OwnKey, Span)>,
    pub(super) system: SystemRemarks,
    /// A scenario's run has these, and the run of what no key changes has not.
    pub(super) ritual: Option<(RitualRemarks<'a>, FactWriter<'a>)>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(
        resolved: &'a Resolved,
        program: &'a Program,
        heap: Heap,
        top: TopLevel,
    ) -> Self {
        let mut interpreter = Interpreter::new(&resolved.code, program, heap);
        interpreter.registers[FIRST_STATIC as usize..][..top.statics.len()]
            .copy_from_slice(&top.statics);
        Self {
            resolved,
            interpreter,
            top,
            keys: Vec::new(),
            system: SystemRemarks::default(),
            ritual: None,
        }
    }

    pub(super) fn run(&mut self, statement: &TopStatement) -> Checked<()> {
        let before = Vec::from_iter(statement.replaces.iter().map(|&it| self.interpreter.get(it)));
        self.run_to_its_end(statement).map_err(|it| statement.blamed(it))?;
        let values = statement.replaces.iter().zip(before);
        let changed = values.filter(|&(&slot, before)| self.interpreter.get(slot) != before);
        self.top.replaced.extend(changed.map(|(slot, _)| slot));
        Ok(())
    }

    fn run_to_its_end(&mut self, statement: &TopStatement) -> Checked<()> {
        self.interpreter.begin(statement.function);
        loop {
            let event = self.interpreter.run(&mut Ledger::default());
            let (op, span) = (self.interpreter.op(), self.interpreter.info().span);
            let is_unresolved = matches!(op, Op::Unresolved);
            match (event.map_err(|fault| Mistake::new(span, fault).cascading(is_unresolved))?, op) {
                (Event::Returned(_), _) => return Ok(()),
                (_, Op::Declare { what, arguments }) => {
                    let arguments =
                        Vec::from_iter(arguments.iter().map(|&it| self.interpreter.get(it)));
                    self.declare(*what, &arguments, span)?;
                    self.interpreter.advance();
                }
                // That the top level reaches the table has been reported already.
                _ => {
                    return span
                        .refuse("this cannot be done here", "")
                        .map_err(|it| it.cascading(true));
                }
            }
        }
    }

    fn declare(&mut self, what: Declaration, arguments: &[Word], span: Span) -> Checked<()> {
        let heap = &self.interpreter.heap;
        match what {
            Declaration::Key(slot) => {
                let input = self.resolved.inputs.iter().find(|input| input.slot == slot);
                if let Some([table, name]) =
                    input.filter(|it| !it.has_given_way).map(|it| &it.path[..])
                {
                    self.keys
                        .push((span.blame(declared::key(heap, table, name, arguments))?, span));
                }
            }
            Declaration::Outcome(slot) => {
                let Value::Outcome(symbol) = heap.value(self.interpreter.get(slot)) else {
                    return Ok(());
                };
                let name = &self.resolved.outcome_names[symbol.number];
                let outcome =
                    span.blame(declared::outcome(heap, name, symbol.number, arguments))?;
                let known = &mut self.top.outcomes[symbol.number];
                if known.as_ref().is_none_or(|(_, file)| *file <= span.file) {
                    *known = Some((outcome, span.file));
                }
            }
            Declaration::Metric(slot) => {
                let Value::Metric(symbol) = heap.value(self.interpreter.get(slot)) else {
                    return Ok(());
                };
                let own = self.resolved.metric_names[..symbol.number]
                    .iter()
                    .filter(|it| declared::standard(it).is_none());
                let name = &self.resolved.metric_names[symbol.number];
                let new = span.blame(declared::metric(heap, name, own.count(), arguments))?;
                // Declaring a metric that the base has keeps it, but may let it fall.
                let known = &mut self.top.metrics[symbol.number];
                let (mut kept, file, other) = match known.take() {
                    Some((base, file)) if file < span.file => (base, file, Some(new)),
                    earlier => (new, span.file, earlier.map(|(earlier, _)| earlier)),
                };
                if let Some(other) = other {
                    kept.is_listed |= other.is_listed;
                    kept.is_signed |= other.is_signed;
                }
                *known = Some((kept, file));
            }
            Declaration::CheckEntries => {
                span.blame(declared::check_entries(heap, arguments[0], arguments[1]))?
            }
            _ if what.subject() == Subject::System => {
                span.blame(self.system.add(heap, what, arguments))?
            }
            _ => {
                let (remarks, facts) =
                    self.ritual.as_mut().expect("a statement with a remark varies");
                span.blame(match what {
                    Declaration::Show(fact) => {
                        let (interpreter, replaced) = (&self.interpreter, &self.top.replaced);
                        facts.show(
                            interpreter,
                            replaced,
                            (fact, span),
                            arguments,
                            &mut remarks.sheet,
                        )
                    }
                    _ => remarks.add(heap, what, arguments, span),
                })?;
            }
        }
        Ok(())
    }

    /// Saves the first values of `state` and `progress`, as copies that a trial may change.
    pub(super) fn first_state(&mut self) -> Checked<Vec<Word>> {
        let (interpreter, mut words) = (&mut self.interpreter, Vec::new());
        for (register, (path, span)) in (FIRST_CARRIED..).zip(&self.resolved.carried) {
            if interpreter.get(register) == Word::UNSET {
                return span.refuse(
                    format!("`{path}` gets no first value here"),
                    "give it one on every way through the top level",
                );
            }
            let thawed = span.blame(interpreter.heap.thaw_within(interpreter.get(register), 0))?;
            interpreter.set(register, thawed);
        }
        // The heap's own layer is about to be shared too.
        let saving = Saving { shared_layers: interpreter.heap.shared_layers() + 1, merges: false };
        let span = self.resolved.carried.first().map(|(_, span)| *span).unwrap_or_default();
        span.blame(interpreter.save(&mut words, saving, false)).map(|()| words)
    }

    /// Freezes what the top level has come to, and drops the names that are no longer needed.
    pub(super) fn finish(self, is_needed: impl Fn(Slot) -> bool) -> Checked<(TopLevel, Heap)> {
        let (mut top, Interpreter { mut heap, registers, .. }) = (self.top, self.interpreter);
        for (slot, value) in (FIRST_STATIC..).zip(&mut top.statics) {
            let is_dropped = self.resolved.code.is_global(slot) && !is_needed(slot);
            *value = if is_dropped { Word::UNSET } else { registers[slot as usize] };
            if value.is_a_container() {
                let statement = self.resolved.top_level.iter().find(|it| it.gives.contains(&slot));
                let span = statement.map(|it| self.resolved.code.functions[it.function].span);
                *value = span.unwrap_or_default().blame(heap.freeze(*value))?;
            }
        }
        Ok((top, heap))
    }
}
