//! These types describe what a rule file's top level declares, and the keys that it takes as input.

use super::Slot;
use crate::keys::Shape;
use crate::language::mistake::Span;

/// `key` and `field` share this signature. A name with a `?` may be left out, and those after the
/// `*` must be named.
pub(in crate::language) const KEY_SIGNATURE: &str = "default meaning min? max? choices? ruling? player? convert? \
    * example? fields? entries? kind? step? length? most? required? host? only_for? first? lever? bare? gives_way? shown_for? offers?";

/// `field(…)` gives a tuple of this text and its arguments.
pub(in crate::language) const FIELD: &str = "field";

/// A declaration tells Augury of a system or its rituals. `docs/declarations.md` explains each.
#[derive(Clone, Copy, Debug)]
pub(in crate::language) enum Declaration {
    /// `Key`, `Metric` and `Outcome` hold the slot of the name that is declared.
    Key(Slot),
    Metric(Slot),
    Outcome(Slot),
    Assume,
    ExchangeRate,
    CheckEntries,
    Forbid,
    Halt,
    NoRetry,
    OtherReading,
    OnceLearned,
    OpenDiceOnlyHelp,
    /// `Show` holds the slot of the fact that is shown, if the value is one.
    Show(Option<Slot>),
    Column,
    Note,
    Warn,
    Implied,
    Offer,
}

/// A declaration's subject decides when it is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::language) enum Subject {
    /// The declaration is run once, and may use no key.
    System,
    /// The declaration is run once, or for each scenario if it uses a key.
    Figure,
    /// The declaration is run for each scenario.
    Ritual,
    /// The declaration is run for each scenario with a report of its own, and not for a search's
    /// cells.
    Report,
}

impl Declaration {
    pub(in crate::language) fn subject(self) -> Subject {
        use Declaration::*;
        match self {
            Key(_) | Assume | ExchangeRate | CheckEntries => Subject::System,
            Metric(_) | Outcome(_) => Subject::Figure,
            Forbid | Halt | NoRetry | OtherReading | OnceLearned | OpenDiceOnlyHelp | Note
            | Implied => Subject::Ritual,
            Show(_) | Column | Warn | Offer => Subject::Report,
        }
    }
}

/// Each scenario fills an input's slot with the value of a key, or of a part of one.
#[derive(Debug)]
pub(in crate::language) struct KeyInput {
    pub(in crate::language) slot: Slot,
    pub(in crate::language) path: Vec<String>,
    /// The span is where the key is first named.
    pub(in crate::language) span: Span,
    /// A key that a file declares has no shape until its declaration has been run.
    pub(in crate::language) shape: Option<Shape>,
    /// A later file has taken the key's name, so no scenario can set it.
    pub(in crate::language) has_given_way: bool,
}
