//! The workbench's engine. A worker hands it one request in JSON, and hears its replies in JSON.

#![cfg(target_family = "wasm")]

mod asking;
mod desk;
mod editing;
mod library;

use desk::Desk;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// The worker copies so many bytes from there before it returns.
    safe fn hear(message: *const u8, length: usize);
}

fn tell(message: &Value) {
    let text = message.to_string();
    hear(text.as_ptr(), text.len());
}

#[derive(Deserialize)]
#[serde(tag = "job", rename_all = "kebab-case")]
enum Request {
    Catalogue,
    Example { path: String },
    Describe { desk: Desk },
    Needed { desk: Desk, others: Vec<PathBuf> },
    Edit { desk: Desk, edit: editing::Edit },
    Ask { desk: Desk, ask: asking::Ask },
    Report { desk: Desk, ask: asking::Ask },
}

impl Request {
    fn reply(self) -> Value {
        let (desk, reply) = match &self {
            Self::Catalogue => return library::catalogue(),
            Self::Example { path } => return library::example(path),
            Self::Needed { desk, others } => return desk.needed(others),
            Self::Describe { desk } => (desk, desk.describe()),
            Self::Edit { desk, edit } => (desk, edit.apply(desk)),
            Self::Ask { desk, ask } => (desk, ask.answer(desk)),
            Self::Report { desk, ask } => (desk, ask.report(desk)),
        };
        reply.unwrap_or_else(|refusal| json!({ "problems": desk.problems(&refusal) }))
    }
}

/// Room for a request of so many bytes.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    Box::into_raw(vec![0u8; length].into_boxed_slice()).cast()
}

/// # Safety
/// `request` is what `reserve(length)` gave, and is not used again.
#[unsafe(no_mangle)]
unsafe extern "C" fn serve(request: *mut u8, length: usize) {
    // SAFETY: as the caller promises.
    let request = unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(request, length)) };
    let reply = serde_json::from_slice(&request).map_or_else(
        |error| json!({ "problems": [{ "message": error.to_string() }] }),
        Request::reply,
    );
    tell(&json!({ "done": reply }));
}
