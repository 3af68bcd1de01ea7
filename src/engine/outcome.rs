//! The ways in which a try can end, under the names that reports and the library show.

use super::SharedText;

/// An outcome is a way in which a try can end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Outcome {
    name: SharedText,
    meaning: SharedText,
    tone: Tone,
}

/// A tone is an outcome's category, which decides its colour and whether it counts as a success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Tone {
    Success,
    LesserSuccess,
    Failure,
    /// The magic turns on the caster.
    Harm,
    /// The caster never gets as far as the try.
    NotBegun,
}

impl Outcome {
    /// The caster cannot pay for a try, which is then neither begun nor counted.
    pub const UNAFFORDABLE: &'static Self =
        &Self::built_in("unaffordable", "The caster could not pay for a try.", Tone::NotBegun);

    pub(crate) const FELL_SHORT: &'static Self = &Self::built_in(
        "fell-short",
        "The last try worked, but the plan needed more successes.",
        Tone::Failure,
    );

    pub(crate) fn new(name: &str, meaning: &str, tone: Tone) -> Self {
        Self { name: name.into(), meaning: meaning.into(), tone }
    }

    pub(crate) const fn built_in(name: &'static str, meaning: &'static str, tone: Tone) -> Self {
        Self { name: SharedText::Static(name), meaning: SharedText::Static(meaning), tone }
    }

    pub(crate) fn tone(&self) -> Tone {
        self.tone
    }

    /// Gives its name in files and on the command line.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Says what it means at the table.
    pub fn meaning(&self) -> &str {
        &self.meaning
    }

    /// Says whether it counts toward the plan's successes.
    #[inline]
    pub fn is_success(&self) -> bool {
        matches!(self.tone, Tone::Success | Tone::LesserSuccess)
    }

    /// Compares by name, since a rule file may give [`Self::UNAFFORDABLE`] a meaning of its own.
    pub(crate) fn is_unaffordable(&self) -> bool {
        self.name == Self::UNAFFORDABLE.name
    }
}
