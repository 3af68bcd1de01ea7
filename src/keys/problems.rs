//! Collects what the rules do not allow in a scenario, by key, so that all of it can be reported at
//! once.

use crate::error::{Diagnostic, DiagnosticKind, Fix};

#[derive(Clone, Debug, Default)]
pub(crate) struct Problems(pub(crate) Vec<Diagnostic>);

impl Problems {
    pub(crate) fn add(&mut self, key: &str, message: impl Into<String>, fix: impl Into<Fix>) {
        self.0.push(Diagnostic::of_key(
            DiagnosticKind::Forbidden,
            key,
            (message.into(), fix.into()),
        ));
    }

    /// Adds a problem if a rule is broken.
    pub(crate) fn forbid(
        &mut self,
        is_broken: bool,
        key: &str,
        rule: impl FnOnce() -> String,
        fix: &str,
    ) {
        if is_broken {
            self.add(key, rule(), fix);
        }
    }
}
