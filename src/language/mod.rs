//! Rule files: a small subset of Python, compiled once and played by the engine.
//!
//! A [`RuleFile`] is one file's tree. With those that it extends it makes a [`Rulebook`], and a
//! rulebook with one scenario's keys makes a [`Script`], which can be played.

mod code;
mod compiler;
mod declared;
mod limits;
mod mistake;
mod notation;
mod opening;
mod play;
mod recent;
mod rulebook;
mod script;
mod syntax;
mod values;

pub(crate) use declared::OwnKey;
pub(crate) use opening::{Opening, RuleFile};
pub(crate) use play::{Cooldown, Player, Portrait, Position, Sight};
pub(crate) use rulebook::Rulebook;
pub(crate) use script::Script;
pub(crate) use values::Value;

use crate::keys::Key;
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// What a file can read without declaring it.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    /// All of a scenario's, in their tables.
    pub(crate) keys: &'a [Key],
    pub(crate) facts: &'a [&'static str],
}

/// Names in the public API last as long as the program. Each text is kept once.
pub(crate) fn kept_for_good(text: &str) -> &'static str {
    static KEPT: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept.get(text).copied().unwrap_or_else(|| {
        let text = String::from(text).leak();
        kept.insert(text);
        text
    })
}
