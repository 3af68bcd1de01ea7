//! This file saves and restores a trial's state, which holds only what can still affect play.

use super::interpreter::Interpreter;
use super::waiting::Cooldown;
use crate::language::bytecode::{Program, SavedRegisters};
use crate::language::ir::{CodeAddress, FIRST_CARRIED, VariableName, bits};
use crate::language::mistake::Evaluated;
use crate::language::values::{Restorer, Saver, Saving, Word};

/// A state means the same to every interpreter of one program, and between two hooks to every
/// interpreter of its script.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct SavedState {
    /// The carried values come first, and then the variables of a hook that has paused.
    pub(super) words: Vec<Word>,
    pub(super) pause: Option<Pause>,
    pub(crate) cooldown: Cooldown,
}

/// The operation at which a hook has paused runs again when the hook resumes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pause {
    Rolling(CodeAddress),
    Deciding {
        at: CodeAddress,
        options: u32,
    },
    /// With no pick, the usual option is taken.
    Decided {
        at: CodeAddress,
        pick: Option<u16>,
    },
}

impl Pause {
    pub(super) fn at(self) -> CodeAddress {
        let (Self::Rolling(at) | Self::Deciding { at, .. } | Self::Decided { at, .. }) = self;
        at
    }
}

impl Clone for SavedState {
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), ..*self }
    }

    #[inline]
    fn clone_from(&mut self, other: &Self) {
        self.words.clone_from(&other.words);
        (self.pause, self.cooldown) = (other.pause, other.cooldown);
    }
}

impl SavedState {
    /// Counts the bytes that the state has allocated.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }
}

#[inline(always)]
fn save_frame(
    saver: &mut Saver,
    program: &Program,
    saved: SavedRegisters,
    frame: &[Word],
) -> Evaluated<()> {
    let (live, type_only) = program.registers(saved);
    live.iter().try_for_each(|&register| saver.save(frame[usize::from(register)]))?;
    type_only.iter().try_for_each(|&register| saver.save_type(frame[usize::from(register)]))
}

#[inline(always)]
fn restore_frame(
    restorer: &mut Restorer,
    program: &Program,
    saved: SavedRegisters,
    frame: &mut [Word],
) -> Evaluated<()> {
    let (live, type_only) = program.registers(saved);
    for &register in live.iter().chain(type_only) {
        frame[usize::from(register)] = restorer.restore()?;
    }
    Ok(())
}

impl<'a> Interpreter<'a> {
    /// Returns the options for a state that this program will restore. With `merges`, states that
    /// can only play alike are saved alike.
    #[inline(always)]
    pub(super) fn saving(&self, merges: bool) -> Saving {
        Saving { shared_layers: self.heap.shared_layers(), merges }
    }

    #[inline(always)]
    pub(in crate::language) fn carried(&mut self) -> &mut [Word] {
        &mut self.registers[FIRST_CARRIED as usize..][..self.code.carried]
    }

    /// Saves the carried values and, if the hook `has_paused`, its live variables.
    #[inline(always)]
    pub(in crate::language) fn save(
        &mut self,
        words: &mut Vec<Word>,
        saving: Saving,
        has_paused: bool,
    ) -> Evaluated<()> {
        words.clear();
        let (program, mut saver) = (self.program, Saver::new(&self.heap, saving, words));
        let carried = &self.registers[FIRST_CARRIED as usize..][..self.code.carried];
        // The names that affect play are saved in runs, between those that do not.
        let (idle, mut first) = (if saving.merges { !self.code.carried_read } else { 0 }, 0);
        for place in bits(idle).map(|bit| bit as usize).take_while(|&place| place < carried.len()) {
            saver.save_all(&carried[first..place])?;
            saver.save_type(carried[place])?;
            first = place + 1;
        }
        saver.save_all(&carried[first..])?;
        if has_paused {
            save_frame(&mut saver, program, program.saved[self.at as usize][0], &self.registers)?;
            for (&call, frame) in self.calls.iter().zip(self.frames.chunks(program.frame_size)) {
                saver.save(Word::small(call as usize))?;
                save_frame(&mut saver, program, program.saved[call as usize][1], frame)?;
            }
        }
        self.work.done += self.heap.take_work();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn restore(
        &mut self,
        words: &[Word],
        paused_at: Option<CodeAddress>,
    ) -> Evaluated<()> {
        let program = self.program;
        if self.heap.has_containers() {
            self.heap.drop_containers();
            self.registers[..program.frame_size].fill(Word::UNSET);
        }
        self.drop_the_calls();
        let mut restorer = Restorer::new(&mut self.heap, words);
        restorer.restore_all(&mut self.registers[FIRST_CARRIED as usize..][..self.code.carried])?;
        let Some(at) = paused_at else { return Ok(()) };
        self.at = at;
        restore_frame(&mut restorer, program, program.saved[at as usize][0], &mut self.registers)?;
        while !restorer.is_done() {
            let (call, first) = (
                restorer.restore()?.number().unwrap_or_default() as CodeAddress,
                self.frames.len(),
            );
            self.calls.push(call);
            self.frames.resize(first + program.frame_size, Word::UNSET);
            restore_frame(
                &mut restorer,
                program,
                program.saved[call as usize][1],
                &mut self.frames[first..],
            )?;
        }
        self.depth = self.calls.iter().map(|&call| self.depth_of(call)).sum();
        Ok(())
    }

    /// Returns each named variable that is live at the pause, the outermost first.
    pub(super) fn live_variables(&self) -> Vec<(&'a VariableName, Word)> {
        let mut all = Vec::new();
        for (at, saved, frame) in self.paused_frames() {
            let mut live = self.program.registers(saved).0.to_vec();
            for (name, register) in self.program.names_at(self.code, at).into_iter().rev() {
                // An inlined function's parameter may lie in its caller's register.
                if let Some(place) = live.iter().position(|&it| u32::from(it) == register) {
                    all.push((name, frame[usize::from(live.swap_remove(place))]));
                }
            }
        }
        all
    }

    /// Returns each waiting call and then the current operation, with the registers that it saves
    /// and its variables.
    pub(super) fn paused_frames(
        &self,
    ) -> impl Iterator<Item = (CodeAddress, SavedRegisters, &[Word])> {
        let saved = |at: CodeAddress| self.program.saved[at as usize];
        let waiting = self.calls.iter().zip(self.frames.chunks(self.program.frame_size));
        let waiting = waiting.map(move |(&call, frame)| (call, saved(call)[1], frame));
        waiting.chain([(self.at, saved(self.at)[0], &self.registers[..])])
    }
}
