//! Results for people and programs to read.
//!
//! `pages` says what each command's answer is, once, as [`Block`]s and frames. `formats` has a
//! file for each way of writing those down.

mod charts;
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

pub(crate) use invocation::{Invocation, shell_line};

use crate::analysis::frame::Rows;
use crate::error::Error;
use document::{Block, Page};

/// The answer to a question, in each of its forms.
pub(crate) trait Report: Send + Sync {
    /// Those that were asked about, in their order.
    fn scenarios(&self) -> Vec<&crate::Scenario>;
    fn sentence(&self) -> String;
    /// For the terminal, and for `--format markdown`.
    fn brief(&self) -> Vec<Block>;
    /// For `--format csv`.
    fn rows(&self) -> Rows<'_>;
    fn json(&self) -> formats::json::Json<'_>;
    fn page(&self, invocation: &Invocation) -> Result<Page, Error>;

    /// What a live page shows: the charts, and then the rest.
    fn glance(&self, invocation: &Invocation) -> Result<(Vec<charts::Chart>, Vec<Block>), Error> {
        Ok((self.page(invocation)?.take_charts(), self.brief()))
    }

    /// The page, with the author's title and sizes.
    fn styled_page(&self, invocation: &Invocation) -> Result<Page, Error> {
        let mut page = self.page(invocation)?;
        page.restyle(&invocation.look)?;
        Ok(page)
    }

    /// The CSV files, by their paths in the folder.
    fn tables(&self, command: &str) -> Result<Vec<(String, Rows<'_>)>, Error> {
        Ok(vec![(format!("{command}.csv"), self.rows())])
    }

    /// Whether all that was demanded holds.
    fn is_met(&self) -> bool {
        true
    }
}
