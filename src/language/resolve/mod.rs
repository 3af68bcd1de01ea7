//! The second phase compiles the syntax trees of a rule file, and of those that it extends, to
//! intermediate [`Code`]. It resolves every name, and finds all mistakes that need no values.

mod arguments;
mod assignments;
mod calls;
mod declarations;
mod expressions;
mod facts;
mod gathering;
mod hooks;
mod imports;
mod intrinsics;
mod library;
mod loops;
mod methods;
mod names;
mod patterns;
mod schedule;
mod statements;
mod top_level;
mod unsupported;
mod unused;

pub(super) use facts::{DeclaredFact, Mention};
pub(super) use hooks::Hooks;
pub(super) use schedule::TopStatement;

use super::ir::{Code, CodeAddress, KeyInput, Op, OpInfo, Slot, Variables};
use super::limits::MOST_VARIABLES;
use super::mistake::{Checked, Mistake, Span};
use super::values::{Detail, Heap, Word};
use super::{Role, RuleFile, analysis};
use crate::keys::Key;
use names::Names;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The resolved code may be played only if `mistakes` is empty.
#[derive(Debug)]
pub(super) struct Resolved {
    pub(super) code: Code,
    pub(super) top_level: Vec<TopStatement>,
    /// If set, a scenario can reuse the top level's constants, and run only the statements that
    /// vary.
    pub(super) keeps_constants: bool,
    /// The hooks read these top-level names.
    pub(super) read_in_play: BTreeSet<Slot>,
    /// A cell of a search needs no names but these.
    pub(super) needed_by_a_cell: BTreeSet<Slot>,
    pub(super) facts: Vec<DeclaredFact>,
    pub(super) inputs: Vec<KeyInput>,
    /// Each name under `state` and `progress` has its path here, with the span of its declaration.
    pub(super) carried: Vec<(String, Span)>,
    /// `money` marks the names at these indices of `carried`.
    pub(super) purses: Vec<usize>,
    pub(super) hooks: Hooks,
    /// `outcome_names` and `metric_names` are indexed by the symbols' numbers.
    pub(super) outcome_names: Vec<String>,
    pub(super) metric_names: Vec<String>,
    /// Each outcome and each metric has here the last file that names it.
    pub(super) outcomes_named_in: Vec<Option<u8>>,
    pub(super) metrics_named_in: Vec<Option<u8>>,
    /// Each file has a flag, which is set if it calls `say`.
    pub(super) says: Vec<bool>,
    /// These notes name the functions and keys that nothing uses.
    pub(super) notes: Vec<String>,
    pub(super) mistakes: Vec<Mistake>,
}

/// `files` start with the one that all the others extend. Their literals go to `heap`.
pub(super) fn resolve(files: &[RuleFile], given: &[Key], heap: &mut Heap) -> Resolved {
    let mut resolver = Resolver {
        files,
        heap,
        code: Code::default(),
        names: Names::new(given, files.iter().map(|file| file.role).collect()),
        imports: files.iter().map(|_| FxHashMap::default()).collect(),
        literals: FxHashMap::default(),
        scope: FunctionScope::default(),
        top_level: Vec::new(),
        facts: Vec::new(),
        says: vec![false; files.len()],
        shows: vec![false; files.len()],
        purses: Vec::new(),
        mistakes: files.iter().flat_map(|file| file.parsed.mistakes.clone()).collect(),
        poisoned: files
            .iter()
            .flat_map(|file| file.parsed.words_of_invalid_lines.clone())
            .collect(),
    };
    resolver.predeclare();
    let statements = || files.iter().flat_map(|file| &file.parsed.statements);
    statements().for_each(|statement| resolver.gather(statement));
    statements().for_each(|statement| resolver.top_statement(statement));
    let hooks = resolver.hooks();

    let Resolver { mut code, names, mut top_level, mut facts, mut mistakes, .. } = resolver;
    code.carried = names.carried.len();
    analysis::analyse(&mut code, hooks.all(), &names.inputs, resolver.heap);
    mistakes.extend(schedule::put_changes_first(&code, &names, &mut top_level).err());
    let keeps_constants = schedule::mark_what_varies(&code, &names, &mut top_level, &mut mistakes);
    let read_in_play = schedule::read_in_play(&code, hooks.all());
    let needed_by_a_cell = schedule::mark_report_only(&code, &mut top_level, read_in_play.clone());
    for fact in &mut facts {
        fact.forget_a_stale_working(&top_level, &code);
        fact.shows_itself = !resolver.shows[usize::from(files[usize::from(fact.file)].role.layer)];
    }
    let notes = unused::find(&code, &names, &resolver.poisoned, &mut mistakes);
    let [outcomes_named_in, metrics_named_in] = [&names.outcomes, &names.metrics]
        .map(|all| all.iter().map(|name| names.named_in(name)).collect());
    let Names { inputs, carried, metrics: metric_names, outcomes: outcome_names, .. } = names;
    let (purses, says) = (resolver.purses, resolver.says);
    Resolved {
        code,
        top_level,
        keeps_constants,
        read_in_play,
        needed_by_a_cell,
        facts,
        inputs,
        carried,
        purses,
        hooks,
        outcome_names,
        metric_names,
        outcomes_named_in,
        metrics_named_in,
        says,
        notes,
        mistakes,
    }
}

struct Resolver<'a, 'heap> {
    files: &'a [RuleFile],
    heap: &'heap mut Heap,
    code: Code,
    names: Names<'a>,
    /// Each file has its own imports.
    imports: Vec<FxHashMap<String, imports::Imported>>,
    literals: FxHashMap<Word, Slot>,
    scope: FunctionScope,
    top_level: Vec<TopStatement>,
    facts: Vec<DeclaredFact>,
    says: Vec<bool>,
    /// Each layer has a flag, which is set if it calls `show`.
    shows: Vec<bool>,
    purses: Vec<usize>,
    mistakes: Vec<Mistake>,
    /// A line with a mistake may have been meant to define these names, so their use is no further
    /// mistake.
    poisoned: BTreeSet<String>,
}

/// The resolver keeps this state for the function that it is compiling.
#[derive(Default)]
struct FunctionScope {
    function: usize,
    is_top_level: bool,
    /// A comprehension's names come last, and hide the others.
    locals: Vec<(String, Slot)>,
    /// The named variables come first, and then the temporaries.
    slots_in_use: usize,
    /// These variables are assigned on every path to this point.
    definitely_assigned: Variables,
    maybe_assigned: Variables,
    deleted: Variables,
    loops: Vec<loops::LoopExits>,
    /// The depth of loops counts comprehensions too.
    loops_deep: usize,
    /// A trace labels the current statement's rolls with this name.
    label: Option<String>,
    is_in_a_say: bool,
    mentions: Vec<Mention>,
}

impl Resolver<'_, '_> {
    fn role(&self, span: Span) -> Role {
        self.files[usize::from(span.file)].role
    }

    fn here(&self) -> CodeAddress {
        self.code.ops.len() as CodeAddress
    }

    fn emit(&mut self, span: Span, op: Op) -> CodeAddress {
        self.code.ops.push(op);
        self.code.info.push(OpInfo {
            span,
            label: 0,
            detail: Detail::Order,
            is_changed: true,
            looks_at_cards: false,
            draws_a_card: false,
            starts: None,
        });
        self.here() - 1
    }

    /// Points some jumps at the next operation.
    fn patch_jumps(&mut self, jumps: impl IntoIterator<Item = CodeAddress>) {
        let here = self.here();
        for jump in jumps {
            self.code.ops[jump as usize].target_mut().into_iter().for_each(|it| *it = here);
        }
    }

    fn literal(&mut self, value: Word) -> Slot {
        *self.literals.entry(value).or_insert_with(|| self.code.new_static(value, false))
    }

    fn text_literal(&mut self, text: &str, span: Span) -> Checked<Slot> {
        self.heap.take_work();
        let text = span.blame(self.heap.text(text))?;
        Ok(self.literal(text))
    }

    /// Allocates a temporary, which is free again once `slots_in_use` is set back.
    fn new_temporary(&mut self, span: Span) -> Checked<Slot> {
        if self.scope.slots_in_use == MOST_VARIABLES {
            let message = format!("this needs over {MOST_VARIABLES} variables and values at once");
            return span.refuse(message, "split it into several functions, or lines");
        }
        self.scope.slots_in_use += 1;
        let variables = &mut self.code.functions[self.scope.function].variables;
        *variables = self.scope.slots_in_use.max(*variables);
        Ok(self.scope.slots_in_use as Slot - 1)
    }

    /// Runs `work`, and then frees the temporaries that it allocated.
    fn with_temporaries<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let slots_in_use = self.scope.slots_in_use;
        let result = work(self);
        self.scope.slots_in_use = slots_in_use;
        result
    }

    fn record<T>(&mut self, result: Checked<T>) -> Option<T> {
        result.map_err(|mistake| self.mistakes.push(mistake)).ok()
    }

    /// If `work` fails, records the mistake and discards its code, so that the rest can still be
    /// resolved.
    fn recovering<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Option<T> {
        let FunctionScope { slots_in_use, loops_deep, is_in_a_say, .. } = self.scope;
        let (start, locals, loops) = (self.here(), self.scope.locals.len(), self.scope.loops.len());
        let result = work(self);
        if result.is_err() {
            for op in self.code.ops.split_off(start as usize) {
                if let Op::Call { function, .. } = op {
                    self.poisoned.insert(self.code.functions[function as usize].name.clone());
                }
            }
            self.code.info.truncate(start as usize);
            self.scope.locals.truncate(locals);
            self.scope.loops.truncate(loops);
            self.scope.loops.iter_mut().for_each(|exits| exits.forget_from(start));
            (self.scope.slots_in_use, self.scope.loops_deep) = (slots_in_use, loops_deep);
            self.scope.is_in_a_say = is_in_a_say;
            self.emit(span, Op::Unresolved);
        }
        self.record(result)
    }
}
