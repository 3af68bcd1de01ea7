//! This module sends messages to the JavaScript worker that hosts the engine, which passes them on
//! to the page.

use serde_json::Value;

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// The worker copies the bytes before it returns, so they need not outlive the call.
    safe fn post_message(message: *const u8, length: usize);
}

pub fn send(message: &Value) {
    let text = message.to_string();
    post_message(text.as_ptr(), text.len());
}
