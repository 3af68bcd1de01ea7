//! A polyhedral die as the value of a key.

use serde::Deserialize;
use std::fmt;

/// Holds the die's sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) struct Die(pub(crate) u32);

impl Die {
    pub(crate) const SIDES: [i64; 6] = [4, 6, 8, 10, 12, 20];
}

impl fmt::Display for Die {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "d{}", self.0)
    }
}
