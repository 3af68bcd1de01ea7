//! What is wrong with a scenario, by key, so that all of it can be reported at once.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    /// The key's path, such as `caster.rank`.
    pub(crate) key: String,
    pub(crate) message: String,
    pub(crate) fix: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Problems(pub(crate) Vec<Problem>);

impl Problems {
    pub(crate) fn add(&mut self, key: &str, message: impl Into<String>, fix: impl Into<String>) {
        self.0.push(Problem { key: key.to_string(), message: message.into(), fix: fix.into() });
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
