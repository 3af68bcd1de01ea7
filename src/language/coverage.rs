//! Coverage reports which statements of a rulebook's functions have been reached.

use super::Script;
use super::bytecode::Purpose;
use super::ir::Op;
use crate::error::Source;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

pub(crate) struct Covered<'a> {
    pub(crate) source: &'a Arc<Source>,
    /// Files are counted from the one that all the others extend.
    pub(crate) file: usize,
    /// The statement starts at this byte of its file.
    pub(crate) start: usize,
    pub(crate) is_reached: bool,
}

impl Script {
    /// Returns each statement that trials are meant to reach, as the procedures for coverage have
    /// found it so far.
    pub(crate) fn coverage(&self) -> Vec<Covered<'_>> {
        let (resolved, reached) =
            (&self.rulebook.resolved, &self.program(Purpose::Covering).0.reached);
        let code = &resolved.code;
        // A function that only the top level or a trace calls is in use, though no trial plays it.
        let mut is_in_a_trial = vec![false; code.ops.len()];
        for function in code.functions.iter().filter(|function| !function.name.is_empty()) {
            code.outside_narration(function.addresses()).for_each(|at| is_in_a_trial[at] = true);
        }
        let called_elsewhere =
            code.ops.iter().zip(&is_in_a_trial).filter_map(|(op, is_in_a_trial)| match *op {
                Op::Call { function, .. } if !is_in_a_trial => Some(function as usize),
                _ => None,
            });
        let elsewhere: BTreeSet<usize> =
            &code.played_from(called_elsewhere) - &code.played_from(resolved.hooks.all());
        let functions =
            code.functions.iter().enumerate().filter(|(number, _)| !elsewhere.contains(number));
        let statement = |at: usize| {
            let span = code.info[at].starts.filter(|_| is_in_a_trial[at])?;
            Some(Covered {
                source: &self.rulebook.sources[usize::from(span.file)],
                file: span.file.into(),
                start: span.start as usize,
                is_reached: reached[at].load(Ordering::Relaxed),
            })
        };
        functions.flat_map(|(_, function)| function.addresses()).filter_map(statement).collect()
    }
}
