//! This file pauses at a player's decisions, describes them for advice, and resumes with the option
//! picked.

use super::interpreter::Interpreter;
use super::procedure::ScriptProcedure;
use super::state::{Pause, SavedState};
use crate::engine::Context;
use crate::language::bytecode::Register;
use crate::language::ir::Op;
use crate::language::mistake::{Evaluated, fault};
use crate::language::values::{Heap, Kind, Value, Word};
use crate::words::printable;

/// A view describes a decision, and what its player knows. It borrows its names from the rules.
pub(crate) struct DecisionView<'a> {
    /// The place is the decision's address in the intermediate code.
    pub(crate) place: u32,
    pub(crate) question: String,
    pub(crate) options: Vec<String>,
    pub(crate) usual: usize,
    /// Each known value has its name, its amount, and whether it is a truth, whose amount is 0 or
    /// 1.
    pub(crate) knowing: Vec<(&'a str, f64, bool)>,
}

const NO_OR_YES: [Word; 2] = [Word::truth(false), Word::truth(true)];

fn in_words(heap: &Heap, option: Word) -> String {
    match heap.value(option) {
        Value::Truth(truth) => if truth { "yes" } else { "no" }.into(),
        _ => printable(&heap.abridged(option, 60)),
    }
}

impl<'a> Interpreter<'a> {
    fn options_in(&self, options: Word) -> &[Word] {
        if options == Word::UNSET { &NO_OR_YES } else { self.heap.items(options) }
    }

    pub(super) fn option(&self, options: Word, place: usize) -> Word {
        self.options_in(options)[place]
    }

    /// Checks the arguments of a decision, and returns its options and the place of the usual one.
    pub(super) fn options(&self, arguments: &[Register]) -> Evaluated<(Word, usize)> {
        let (options, usually) = (self.get(arguments[1]), self.get(arguments[2]));
        let is_a_list =
            self.heap.kind(options).is_some_and(|it| it.is_a_sequence() || it == Kind::Set);
        let all = self.options_in(options);
        if all.is_empty() || !is_a_list && options != Word::UNSET {
            let message = format!("{} is no list of options", self.heap.described(options));
            return fault(message, "give at least one, as in options=[0, 1, 2]");
        }
        let same = all.iter().position(|&option| usually == Word::UNSET || option == usually);
        match same.map_or_else(|| self.heap.position(all, usually), |place| Ok(Some(place)))? {
            Some(usual) => Ok((options, usual)),
            None => fault(
                format!("{} is not among the options", self.heap.described(usually)),
                "give `usually` one of them",
            ),
        }
    }

    /// Returns the counter of each enclosing loop over a range. A loop has a hidden counter, so its
    /// named variable may not be live.
    fn loop_counters(&self) -> Vec<(&'a str, Word)> {
        let mut all = Vec::new();
        for (at, _, frame) in self.paused_frames() {
            for (call, address) in self.program.inlined_in(at) {
                let function = &self.code.functions[call.function];
                let value = |slot: u32| match self.code.as_static(slot) {
                    Some(it) => it.value.number(),
                    None => frame[*self.program.variables[call.first_variable..]
                        .get(slot as usize)? as usize]
                        .number(),
                };
                all.extend(
                    self.code.ops[function.ops.start as usize..address as usize].iter().filter_map(
                        |op| {
                            let &Op::Count { to, next, step, target, .. } = op else { return None };
                            let name =
                                function.names.get(to as usize).filter(|name| name.written != "_");
                            let iteration = Word::whole(value(next)? - value(step)?)
                                .filter(|_| target > address)?;
                            Some((
                                name.map_or("the loop's count, from 0,", |name| &name.in_words),
                                iteration,
                            ))
                        },
                    ),
                );
            }
        }
        all
    }
}

impl<'a> ScriptProcedure<'a> {
    /// Returns the pause at a decision, unless it has only one option.
    #[inline]
    pub(super) fn pause_at_decision(&mut self, arguments: &[Register]) -> Evaluated<Option<Pause>> {
        let (options, _) = self.interpreter.options(arguments)?;
        Ok(match *self.interpreter.options_in(options) {
            [only] => {
                self.interpreter.complete(only);
                None
            }
            ref all => Some(Pause::Deciding { at: self.interpreter.at, options: all.len() as u32 }),
        })
    }

    pub(super) fn take_the_pick(
        &mut self,
        pick: Option<u16>,
        context: &mut impl Context,
    ) -> Evaluated<()> {
        let Op::Choose { arguments, .. } = self.interpreter.op() else { return Ok(()) };
        let (options, usual) = self.interpreter.options(arguments)?;
        let (option, heap) = (
            self.interpreter.option(options, pick.map_or(usual, usize::from)),
            &self.interpreter.heap,
        );
        let question = self.interpreter.get(arguments[0]);
        context.tell(|| {
            format!("{} Best play: {}.", heap.abridged(question, 10_000), in_words(heap, option))
        });
        self.interpreter.complete(option);
        Ok(())
    }

    /// `state` must have paused at a decision.
    pub(crate) fn view(&mut self, state: &SavedState) -> DecisionView<'a> {
        let interpreter = &mut self.interpreter;
        interpreter
            .restore(&state.words, state.pause.map(Pause::at))
            .expect("it has been restored before");
        let Op::Choose { arguments, .. } = interpreter.op() else {
            unreachable!("it has paused at a decision")
        };
        let names = &interpreter.code.labels[interpreter.info().label as usize..];
        let mut known = Vec::from_iter(
            names
                .iter()
                .map(String::as_str)
                .zip(arguments[3..].iter().map(|&it| interpreter.get(it))),
        );
        if known.is_empty() {
            // The file names no `knowing`, so every live variable with a name may matter.
            let (carried_read, carried) =
                (interpreter.code.carried_read, self.script.rulebook.carried.iter());
            let carried = carried
                .zip(interpreter.carried())
                .enumerate()
                .filter(|(at, _)| carried_read >> at & 1 == 1);
            known.extend(carried.map(|(_, (carried, word))| (carried.name.as_str(), *word)));
            known.extend(interpreter.loop_counters());
            let variables = interpreter.live_variables().into_iter();
            known.extend(variables.map(|(name, word)| (name.in_words.as_str(), word)));
        }
        let (heap, (options, usual)) =
            (&interpreter.heap, interpreter.options(arguments).expect("they have been checked"));
        let amount = |(name, word): (_, Word)| Some((name, heap.amount(word)?, word.is_a_truth()));
        DecisionView {
            place: interpreter.program.origins[interpreter.at as usize].address,
            question: printable(&heap.abridged(interpreter.get(arguments[0]), 200)),
            options: interpreter
                .options_in(options)
                .iter()
                .map(|&option| in_words(heap, option))
                .collect(),
            usual,
            knowing: known.into_iter().filter_map(amount).collect(),
        }
    }
}

impl SavedState {
    /// Counts the options, if the state has paused at a decision.
    #[inline]
    pub(crate) fn options(&self) -> Option<usize> {
        if let Some(Pause::Deciding { options, .. }) = self.pause {
            Some(options as usize)
        } else {
            None
        }
    }

    /// With no pick, the usual option is taken.
    pub(crate) fn decide(&mut self, pick: Option<usize>) {
        self.pause = self
            .pause
            .map(|pause| Pause::Decided { at: pause.at(), pick: pick.map(|it| it as u16) });
    }
}
