//! The points-to analysis describes a value by a bit set of allocation sites. A site is an
//! operation that makes a container, and stands for all containers that it makes.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// The lowest bits are marks, and each of the others is a site. A whole number has no bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct SiteSet(u128);

impl SiteSet {
    pub(super) const NONE: Self = Self(0);
    pub(super) const ANYTHING: Self = Self(u128::MAX);
    pub(super) const TEXT: Self = Self(1);
    pub(super) const DECIMAL: Self = Self(1 << 1);
    /// Among a list's items, `HIDDEN` marks hidden cards.
    pub(super) const HIDDEN: Self = Self(1 << 2);
    /// `SHARED` marks a container that may have an alias.
    pub(super) const SHARED: Self = Self(1 << 3);
    /// Literal tuples and the values of keys are `FIXED`, or `FIXED_DECIMALS` if they may hold a
    /// decimal.
    pub(super) const FIXED: Self = Self(1 << 4);
    pub(super) const FIXED_DECIMALS: Self = Self(1 << 5);
    /// `THAWED` stands for the mutable copies of constants.
    pub(super) const THAWED: Self = Self(1 << 6);

    const FIRST_SITE: u32 = 4;
    pub(super) const FIRST_FREE: u32 = 7;
    /// Once the bits run out, all further sites share the last.
    pub(super) const LAST: u32 = u128::BITS - 1;
    pub(super) const COUNT: usize = u128::BITS as usize;

    pub(super) fn site(number: u32) -> Self {
        Self(1 << number)
    }

    pub(super) fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Leaves out the marks.
    pub(super) fn containers(self) -> Self {
        Self(self.0 >> Self::FIRST_SITE << Self::FIRST_SITE)
    }

    pub(super) fn mask(self) -> u128 {
        self.containers().0
    }

    pub(super) fn has_containers(self) -> bool {
        self.containers() != Self::NONE
    }

    pub(super) fn changeable(self) -> Self {
        self.containers() - Self::FIXED - Self::FIXED_DECIMALS
    }

    pub(super) fn numbers(self) -> impl Iterator<Item = usize> {
        let mut left = self.containers().0;
        std::iter::from_fn(move || {
            let lowest = (left != 0).then(|| left.trailing_zeros() as usize);
            left &= left.wrapping_sub(1);
            lowest
        })
    }

    pub(super) fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    /// Adds `more` to the set, and returns whether that grew.
    pub(super) fn grows_by(&mut self, more: Self) -> bool {
        std::mem::replace(self, *self | more) != *self
    }
}

impl BitOr for SiteSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for SiteSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for SiteSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for SiteSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Self> for SiteSet {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        all.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}
