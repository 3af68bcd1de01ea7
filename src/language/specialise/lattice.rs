//! This lattice is what partial evaluation knows of a register: a constant, a copy or a type.

use crate::language::ir::Slot;
use crate::language::values::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Whole,
    Truth,
    WholeOrTruth,
    Anything,
}

impl Type {
    pub(super) fn or(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Anything, _) | (_, Self::Anything) => Self::Anything,
            _ => Self::WholeOrTruth,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Known {
    Constant(Word),
    /// The register has the same value as this other one.
    Copy(Slot, Type),
    Typed(Type),
}

impl Known {
    pub(super) const NOTHING: Self = Self::Typed(Type::Anything);

    #[inline]
    pub(super) fn constant(self) -> Option<Word> {
        if let Self::Constant(word) = self { Some(word) } else { None }
    }

    #[inline]
    pub(super) fn type_of(self) -> Type {
        match self {
            Self::Constant(word) if word.is_a_truth() => Type::Truth,
            Self::Constant(word) if word.number().is_some() => Type::Whole,
            Self::Constant(_) => Type::Anything,
            Self::Copy(_, known) | Self::Typed(known) => known,
        }
    }

    #[inline]
    pub(super) fn is_a_number(self) -> bool {
        self.type_of() != Type::Anything
    }

    #[inline]
    pub(super) fn only_the_type(self) -> Self {
        Self::Typed(self.type_of())
    }

    /// Returns the join, which holds where two paths meet.
    #[inline]
    pub(super) fn or(self, other: Self) -> Self {
        if self == other { self } else { Self::Typed(self.type_of().or(other.type_of())) }
    }
}
