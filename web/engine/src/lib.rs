//! This crate is the workbench's engine: the Augury library, compiled to WebAssembly. A web worker
//! passes it one JSON request at a time, and receives its progress and its reply as JSON.

#![cfg(target_family = "wasm")]

mod describe;
mod edit;
mod embedding;
mod examples;
mod query;
mod toml_text;
mod typed;
mod worker;
mod workspace;

use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;
use workspace::Workspace;

/// These requests must match `Jobs` in `web/src/engine.ts`.
#[derive(Deserialize)]
#[serde(tag = "job", rename_all = "kebab-case")]
enum Request {
    Catalogue,
    Example {
        path: String,
    },
    Caster {
        system: String,
    },
    /// Each letter of `bytes` stands for one byte of a workbook.
    Sheets {
        bytes: String,
    },
    Describe {
        workspace: Workspace,
        files: Vec<PathBuf>,
    },
    Relations {
        workspace: Workspace,
        files: Vec<PathBuf>,
    },
    Apply {
        workspace: Workspace,
        typed: Vec<typed::Typed>,
    },
    Edit {
        workspace: Workspace,
        file: PathBuf,
        edit: edit::Edit,
    },
    Answer {
        workspace: Workspace,
        query: query::Query,
    },
    Report {
        workspace: Workspace,
        query: query::Query,
    },
    KeysThatMatter {
        workspace: Workspace,
        query: query::Query,
    },
}

fn sheets(bytes: &str) -> Value {
    match augury::ListCells::sheets_as_csv(&Vec::from_iter(bytes.chars().map(|byte| byte as u8))) {
        Ok(sheets) => json!({ "sheets": sheets }),
        Err(error) => json!({ "problems": [{ "message": error.diagnostics()[0].message() }] }),
    }
}

impl Request {
    fn reply(self) -> Value {
        let (workspace, reply) = match &self {
            Self::Catalogue => return examples::catalogue(),
            Self::Example { path } => return examples::example(path),
            Self::Caster { system } => return examples::caster(system),
            Self::Sheets { bytes } => return sheets(bytes),
            Self::Describe { workspace, files } => return describe::describe(workspace, files),
            Self::Relations { workspace, files } => return describe::relations(workspace, files),
            Self::Apply { workspace, typed } => return typed::apply(workspace, typed),
            Self::Edit { workspace, file, edit } => (workspace, edit.apply(workspace, file)),
            Self::Answer { workspace, query } => (workspace, query.answer(workspace)),
            Self::Report { workspace, query } => (workspace, query.report(workspace)),
            Self::KeysThatMatter { workspace, query } => {
                (workspace, embedding::keys_that_matter(workspace, query))
            }
        };
        reply.unwrap_or_else(|error| json!({ "problems": workspace.problems(&error) }))
    }
}

/// Allocates a buffer for the worker to write a request into.
#[unsafe(no_mangle)]
extern "C" fn allocate(length: usize) -> *mut u8 {
    Box::into_raw(vec![0u8; length].into_boxed_slice()).cast()
}

/// # Safety
/// `request` must come from `allocate(length)`, and must not be used again.
#[unsafe(no_mangle)]
unsafe extern "C" fn handle_request(request: *mut u8, length: usize) {
    // SAFETY: The caller passes a buffer from `allocate(length)`, and gives up ownership of it.
    let request = unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(request, length)) };
    let reply = serde_json::from_slice(&request).map_or_else(
        |error| json!({ "problems": [{ "message": error.to_string() }] }),
        Request::reply,
    );
    worker::send(&json!({ "done": reply }));
}
