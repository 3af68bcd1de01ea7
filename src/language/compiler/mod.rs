//! From the trees of a rule file, and of those that it extends, to [`Code`].

mod calls;
mod expressions;
mod habits;
mod liveness;
mod loops;
mod names;
mod statements;
mod top_level;
mod unused;

pub(super) use names::Input;
pub(super) use top_level::{Declaration, Declares, Mention};

use super::Given;
use super::code::{Address, Code, Op, Role, Slot, Variables};
use super::limits::MOST_VARIABLES;
use super::mistake::{Checked, Span};
use super::syntax::Statement;
use super::values::Value;
use names::Names;
use rustc_hash::FxHashMap;

pub(super) struct Compiled {
    pub(super) code: Code,
    /// The top level, in order.
    pub(super) declarations: Vec<Declaration>,
    pub(super) inputs: Vec<Input>,
    /// The names under `state` and `progress`.
    pub(super) carried: Vec<String>,
    /// `money` marks the names at these places in `carried`.
    pub(super) purses: Vec<usize>,
    pub(super) parts: Parts,
    /// For each outcome and each metric, the last file that names it.
    pub(super) outcomes_named_in: Vec<Option<u8>>,
    pub(super) metrics_named_in: Vec<Option<u8>>,
    /// For each file, whether it has a `say`.
    pub(super) says: Vec<bool>,
    /// These notes name the functions and keys that nothing uses.
    pub(super) notes: Vec<String>,
}

/// The functions that the engine calls.
#[derive(Clone, Copy, Debug)]
pub(super) struct Parts {
    pub(super) attempt: usize,
    pub(super) prepare: Option<usize>,
    pub(super) can_go_on: Option<usize>,
    pub(super) rest: Option<usize>,
    pub(super) between_tries: Option<usize>,
}

impl Parts {
    const NAMES: [&str; 5] = ["attempt", "prepare", "can_go_on", "rest", "between_tries"];

    pub(super) fn all(self) -> impl Iterator<Item = usize> {
        [Some(self.attempt), self.prepare, self.can_go_on, self.rest, self.between_tries]
            .into_iter()
            .flatten()
    }
}

/// `files` start with the one that all the others extend, and are without their opening lines.
pub(super) fn compile(
    files: &[&[Statement]],
    given: Given,
    last_opening: Span,
) -> Checked<Compiled> {
    let mut compiler = Compiler {
        code: Code::default(),
        names: Names::new(given),
        literals: FxHashMap::default(),
        frame: Frame::default(),
        says: vec![false; files.len()],
        purses: Vec::new(),
    };
    compiler.declare_the_usual()?;
    let statements = || files.iter().copied().flatten();
    statements().try_for_each(|statement| compiler.gather(statement))?;
    let mut declarations = Vec::new();
    statements().try_for_each(|statement| compiler.top_level(statement, &mut declarations))?;
    let parts = compiler.parts(last_opening)?;

    let Compiler { mut code, names, says, purses, .. } = compiler;
    let callees_first = habits::find(&mut code)?;
    liveness::find(&mut code, &callees_first);
    names.check_order(&code, &mut declarations)?;
    let notes = unused::find(&code, &names)?;
    let [outcomes_named_in, metrics_named_in] = [&names.outcomes, &names.metrics]
        .map(|all| all.iter().map(|name| names.named_in(name)).collect());
    let Names { inputs, carried, .. } = names;
    Ok(Compiled {
        code,
        declarations,
        inputs,
        carried,
        purses,
        parts,
        outcomes_named_in,
        metrics_named_in,
        says,
        notes,
    })
}

struct Compiler<'a> {
    code: Code,
    names: Names<'a>,
    literals: FxHashMap<Value, Slot>,
    frame: Frame,
    says: Vec<bool>,
    purses: Vec<usize>,
}

/// The function that is being compiled. Each statement of the top level is one too.
#[derive(Default)]
struct Frame {
    function: usize,
    is_top_level: bool,
    /// A comprehension's names come last, and hide the others.
    locals: Vec<(String, Slot)>,
    spares: Vec<Slot>,
    spares_in_use: usize,
    /// The variables that are set on every way to this point, and those that some line so far sets.
    surely_set: Variables,
    ever_set: Variables,
    loops: Vec<loops::Loop>,
    /// What a trace calls the rolls of this statement.
    label: Option<String>,
    is_in_a_say: bool,
    mentions: Vec<Mention>,
}

impl Compiler<'_> {
    fn here(&self) -> Address {
        self.code.ops.len() as Address
    }

    fn emit(&mut self, span: Span, op: Op) -> Address {
        self.code.ops.push(op);
        self.code.spans.push(span);
        self.here() - 1
    }

    /// Points some jumps at the next operation.
    fn land(&mut self, jumps: impl IntoIterator<Item = Address>) {
        let here = self.here();
        for jump in jumps {
            self.code.ops[jump as usize].target().into_iter().for_each(|target| *target = here);
        }
    }

    fn literal(&mut self, value: Value) -> Slot {
        *self
            .literals
            .entry(value.clone())
            .or_insert_with(|| self.code.new_slot(Role::Literal, value))
    }

    fn role(&self, slot: Slot) -> Role {
        self.code.roles[slot as usize]
    }

    fn new_variable(&mut self, function: usize, span: Span) -> Checked<Slot> {
        let number = self.code.functions[function].variables.len();
        if number == MOST_VARIABLES {
            let message = format!("this needs over {MOST_VARIABLES} variables and values at once");
            return span.refuse(message, "split it into several functions, or lines");
        }
        let slot = self.code.new_slot(Role::Variable(number as u8), Value::Unset);
        self.code.functions[function].variables.push(slot);
        Ok(slot)
    }

    /// A variable for part of an expression. It is free again once `spares_in_use` is set back.
    fn spare(&mut self, span: Span) -> Checked<Slot> {
        if self.frame.spares_in_use == self.frame.spares.len() {
            let slot = self.new_variable(self.frame.function, span)?;
            self.frame.spares.push(slot);
        }
        self.frame.spares_in_use += 1;
        Ok(self.frame.spares[self.frame.spares_in_use - 1])
    }

    /// Frees the spares that `work` takes.
    fn briefly<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let in_use = self.frame.spares_in_use;
        let result = work(self);
        self.frame.spares_in_use = in_use;
        result
    }
}
