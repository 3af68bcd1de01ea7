//! Each file here writes blocks or data tables in one format.

pub(crate) mod csv;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod markdown;
pub(crate) mod terminal;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod xlsx;

/// The solver's figures have more digits than this, so rounding in the last bits changes no file.
const DIGITS: usize = 12;
