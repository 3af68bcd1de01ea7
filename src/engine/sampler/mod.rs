//! Monte Carlo sampling: seeded trials, played in parallel blocks.
//!
//! On every [`Path`], each trial takes a random draw of its own at each step. The two fast paths
//! walk the state graph with many trials at once. They cut it into segments (`segment_graph`), play
//! each segment with cohorts of trials that are only counted (`segment`), and carry the trials'
//! totals from one segment to the next (`particles`). The third is [`direct`](super::direct).
//! A trial of independent parts takes a `walk` on each part's graph.

mod batch;
mod blocks;
mod branch_tables;
mod draws;
mod endings;
mod forecast;
mod kernel;
mod packed_graph;
mod packing;
mod particles;
mod path;
pub(crate) mod persistent;
mod segment;
mod segment_builder;
mod segment_graph;
mod walk;

pub(crate) use blocks::Sampler;
pub(crate) use forecast::Forecast;
pub use kernel::Kernel;
pub use path::Path;
