//! One file a format.

pub(crate) mod csv;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod markdown;
pub(crate) mod terminal;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod xlsx;

/// Fewer than the solver's figures have, so that rounding in the last bits changes no file.
const DIGITS: usize = 12;
