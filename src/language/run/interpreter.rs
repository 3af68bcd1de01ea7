//! The interpreter holds a running program's registers, call stack and heap, and collects its
//! garbage.

use super::dispatch::{ExitReason, Host};
use super::last_rolls::LastRolls;
use super::work::{GENERAL, Work};
use crate::language::bytecode::{Program, Register};
use crate::language::ir::{Code, CodeAddress, FIRST_STATIC, Op, OpInfo};
use crate::language::limits::{MOST_CALLS_DEEP, MOST_ITEMS_HELD};
use crate::language::mistake::{Evaluated, fault};
use crate::language::values::{Heap, Restorer, Saver, Saving, Word};

/// The heap may grow by at least this many items between two collections.
const ROOM_FOR_GARBAGE: usize = MOST_ITEMS_HELD / 8;

pub(in crate::language) enum Event {
    Returned(Word),
    /// The current operation needs dice, a player, or something else from outside.
    Suspended,
}

pub(in crate::language) struct Interpreter<'a> {
    pub(super) code: &'a Code,
    pub(super) program: &'a Program,
    pub(in crate::language) heap: Heap,
    pub(in crate::language) registers: Vec<Word>,
    /// `at` is the next operation, or the one that has suspended or faulted.
    pub(super) at: CodeAddress,
    /// These calls wait for their callees. The variables of each lie in `frames`.
    pub(super) calls: Vec<CodeAddress>,
    pub(super) frames: Vec<Word>,
    /// The depth of the call stack counts inlined calls too.
    pub(super) depth: usize,
    /// If set, the interpreter suspends at a call that can count as one roll.
    pub(super) folds: bool,
    /// If set, the interpreter suspends at each decision, in place of taking the usual option.
    pub(super) asks: bool,
    pub(super) has_looped: bool,
    pub(super) work: Work,
    pub(super) last_rolls: LastRolls,
    /// The heap is collected once it is this large.
    collect_at: usize,
    /// Each collection invalidates any copies of the heap's own words, so caches compare this
    /// count.
    pub(super) collections: u32,
    /// This scratch buffer is reused to avoid allocation.
    pub(super) arguments: Vec<Word>,
}

impl<'a> Interpreter<'a> {
    pub(in crate::language) fn new(code: &'a Code, program: &'a Program, heap: Heap) -> Self {
        let mut registers = Vec::with_capacity(FIRST_STATIC as usize + program.constants.len());
        registers.resize(FIRST_STATIC as usize, Word::UNSET);
        registers.extend(&program.constants);
        Self {
            code,
            program,
            heap,
            registers,
            at: 0,
            calls: Vec::new(),
            frames: Vec::new(),
            depth: 0,
            folds: false,
            asks: false,
            has_looped: false,
            work: Work::new(),
            last_rolls: LastRolls::default(),
            collect_at: ROOM_FOR_GARBAGE,
            collections: 0,
            arguments: Vec::new(),
        }
    }

    pub(in crate::language) fn operations(&self) -> u64 {
        self.work.done
    }

    #[inline(always)]
    pub(in crate::language) fn op(&self) -> &'a Op {
        &self.program.ops[self.at as usize]
    }

    #[inline(always)]
    pub(in crate::language) fn info(&self) -> &'a OpInfo {
        &self.code.info[self.program.origins[self.at as usize].address as usize]
    }

    #[inline(always)]
    pub(in crate::language) fn get(&self, register: Register) -> Word {
        self.registers[register as usize]
    }

    #[inline(always)]
    pub(in crate::language) fn set(&mut self, register: Register, word: Word) {
        self.registers[register as usize] = word;
    }

    #[inline(always)]
    pub(in crate::language) fn advance(&mut self) {
        self.at += 1;
    }

    /// Stores the current operation's result, and advances.
    #[inline(always)]
    pub(super) fn complete(&mut self, result: Word) {
        self.set(self.op().results()[0], result);
        self.advance();
    }

    /// Remembers the current roll's result, for the message of a later fault.
    #[inline(always)]
    pub(super) fn note_a_roll(&mut self, result: Word) {
        let frozen_copy = if result.is_a_container() || result.is_hidden() {
            self.frozen_copy(result)
        } else {
            result
        };
        self.last_rolls.note(self.at, frozen_copy);
        self.work.note_a_roll();
    }

    #[inline(never)]
    fn frozen_copy(&mut self, word: Word) -> Word {
        let is_known = matches!(self.heap.hidden_in(word, 0), Ok(None));
        is_known.then(|| self.heap.freeze(word).ok()).flatten().unwrap_or(Word::UNSET)
    }

    /// Starts a function that no other has called. Its arguments go in the first registers.
    #[inline(always)]
    pub(in crate::language) fn begin(&mut self, function: usize) {
        self.at = self.program.entries[function].expect("the program has all that can be called");
        self.drop_the_calls();
    }

    #[inline(always)]
    pub(super) fn drop_the_calls(&mut self) {
        self.calls.clear();
        self.frames.clear();
        self.depth = 0;
    }

    #[inline(always)]
    pub(in crate::language) fn run(&mut self, host: &mut impl Host) -> Evaluated<Event> {
        loop {
            match self.dispatch(host) {
                ExitReason::Returned(value) if self.calls.is_empty() => {
                    return Ok(Event::Returned(value));
                }
                ExitReason::Returned(value) => self.return_to_the_caller(value),
                ExitReason::Roll => {
                    self.work.done += GENERAL;
                    return self.enforce_limits().map(|()| Event::Suspended);
                }
                ExitReason::General if self.run_general()? => {}
                ExitReason::General => return Ok(Event::Suspended),
            }
        }
    }

    /// Returns the depth that the call at an address adds, with the calls that it is inlined in.
    pub(super) fn depth_of(&self, call: CodeAddress) -> usize {
        1 + self.program.calls[self.program.origins[call as usize].call as usize].depth
    }

    /// Pushes a frame, and enters the current operation's callee.
    pub(super) fn call(&mut self) -> Evaluated<()> {
        let Op::Call { function, ref arguments, .. } = *self.op() else { return Ok(()) };
        let callee = &self.code.functions[function as usize];
        self.depth += self.depth_of(self.at);
        if self.depth > MOST_CALLS_DEEP {
            let to_base =
                format!("; for the function that it replaces, write base.{}()", callee.name);
            let to_base = if callee.span.file > 0 { to_base.as_str() } else { "" };
            return fault(
                format!("calls are nested over {MOST_CALLS_DEEP} deep"),
                format!(
                    "see that `{}` can return without calling itself again{to_base}",
                    callee.name
                ),
            );
        }
        let (first, size) = (self.frames.len(), self.program.frame_size);
        self.frames.extend_from_slice(&self.registers[..size]);
        for (parameter, &argument) in arguments.iter().enumerate() {
            let in_the_frame = self.frames[first..].get(argument as usize).copied();
            self.registers[parameter] = in_the_frame.unwrap_or(self.get(argument));
        }
        self.calls.push(self.at);
        self.has_looped |= callee.effects.is_recursive;
        self.work.done += size as u64 / 8;
        self.at = self.program.entries[function as usize]
            .expect("the program has all that can be called");
        Ok(())
    }

    fn return_to_the_caller(&mut self, value: Word) {
        let (size, first) = (self.program.frame_size, self.frames.len() - self.program.frame_size);
        self.registers[..size].copy_from_slice(&self.frames[first..]);
        self.frames.truncate(first);
        self.at = self.calls.pop().unwrap_or_default();
        self.depth -= self.depth_of(self.at);
        self.complete(value);
    }

    #[inline(always)]
    pub(super) fn enforce_limits(&mut self) -> Evaluated<()> {
        self.work.done += self.heap.take_work();
        self.work.check()?;
        if self.heap.size() > self.collect_at { self.collect_garbage() } else { Ok(()) }
    }

    /// Saves all that the registers hold, clears the heap, and restores it.
    #[cold]
    fn collect_garbage(&mut self) -> Evaluated<()> {
        let (mut words, shared_layers) = (Vec::new(), self.heap.shared_layers());
        let mut roots = [&mut self.registers[..], &mut self.frames, &mut self.last_rolls.results];
        let mut saver = Saver::new(&self.heap, Saving { shared_layers, merges: false }, &mut words);
        roots.iter().try_for_each(|roots| saver.save_all(roots))?;
        self.heap.clear();
        self.collections += 1;
        let mut restorer = Restorer::new(&mut self.heap, &words);
        roots.iter_mut().try_for_each(|roots| restorer.restore_all(roots))?;
        self.heap.take_work();
        self.collect_at = (2 * self.heap.size()).min(MOST_ITEMS_HELD) + ROOM_FOR_GARBAGE;
        if self.heap.size() > MOST_ITEMS_HELD {
            return fault(
                "the variables hold over 2 million items together, which is the limit",
                "use shorter lists",
            );
        }
        Ok(())
    }
}
