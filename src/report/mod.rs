//! Turns what `analysis` found into text, charts and files.
//!
//! Each question's file in `pages` describes its answer once, as the named parts of a [`Report`],
//! with its columns as a [`table::Table`]. `answer` and `pages::layout` put those parts together as
//! [`document`] blocks and [`data`] tables, and each file in `formats` writes one of those two.

mod answer;
mod charts;
pub(crate) mod csv_files;
mod data;
#[cfg(not(target_family = "wasm"))]
mod dataframes;
mod document;
mod figures;
pub(crate) mod folder;
pub(crate) mod formats;
mod invocation;
pub(crate) mod manual;
pub(crate) mod pages;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod post;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod publish;
#[cfg(not(target_family = "wasm"))]
mod staging;
mod table;

pub(crate) use answer::{Findings, Report};
pub(crate) use invocation::{Invocation, shell_line};
