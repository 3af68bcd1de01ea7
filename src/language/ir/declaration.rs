//! What the top level of a rule file declares, and the keys that a scenario gives it.

use super::Slot;
use crate::keys::Shape;
use crate::language::mistake::Span;

/// `key` and `field` take these. A name with a `?` may be left out, and those after the `*` must be named.
pub(in crate::language) const KEY_SIGNATURE: &str = "default meaning min? max? choices? ruling? player? convert? \
    * example? fields? entries? kind? step? length? most? required? host? only_for? first? lever? bare? gives_way?";

/// `field(…)` gives a tuple of this text and its arguments.
pub(in crate::language) const FIELD: &str = "field";

/// The top level tells Augury of its system and its rituals through these. `docs/rule-files.md` explains each.
#[derive(Clone, Copy, Debug)]
pub(in crate::language) enum Declaration {
    /// These three hold the slot of the name that is declared.
    Key(Slot),
    Metric(Slot),
    Outcome(Slot),
    Assume,
    ExchangeRate,
    Forbid,
    Halt,
    NoRetry,
    OtherReading,
    OnceLearned,
    OpenDiceOnlyHelp,
    /// This holds the slot of the fact that is shown, if the value is one.
    Show(Option<Slot>),
    Column,
    Note,
    Warn,
    Implied,
    Offer,
}

/// What a declaration is about, which decides when it is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Subject {
    /// It is run once, and may use no key.
    System,
    /// It is run once, or for each scenario if it uses a key.
    Figure,
    /// It is run for each scenario.
    Ritual,
    /// It is run for each scenario that is reported on by itself, and not for the cells of a search.
    Report,
}

impl Declaration {
    pub(in crate::language) fn subject(self) -> Subject {
        use Declaration::*;
        match self {
            Key(_) | Assume | ExchangeRate => Subject::System,
            Metric(_) | Outcome(_) => Subject::Figure,
            Forbid | Halt | NoRetry | OtherReading | OnceLearned | OpenDiceOnlyHelp => {
                Subject::Ritual
            }
            Show(_) | Column | Note | Warn | Implied | Offer => Subject::Report,
        }
    }
}

/// A slot that each scenario fills with the value of a key, or of a part of one.
#[derive(Debug)]
pub(in crate::language) struct KeyInput {
    pub(in crate::language) slot: Slot,
    pub(in crate::language) path: Vec<String>,
    /// It is first named here.
    pub(in crate::language) span: Span,
    /// A key that a file declares has no shape until its declaration has been run.
    pub(in crate::language) shape: Option<Shape>,
    /// A later file has taken its name, so no scenario can set it.
    pub(in crate::language) has_given_way: bool,
}
