//! This file finds the functions that the engine calls, such as `attempt`, and checks their
//! parameters.

use super::Resolver;
use super::names::ResolvedParameter;
use crate::keys::spelling;
use crate::language::syntax::Passing;

/// Hooks are the functions that the engine calls. Only a file with a mistake has no `attempt`.
#[derive(Clone, Copy, Debug)]
pub(in crate::language) struct Hooks {
    pub(in crate::language) attempt: Option<usize>,
    pub(in crate::language) prepare: Option<usize>,
    pub(in crate::language) can_go_on: Option<usize>,
    pub(in crate::language) rest: Option<usize>,
    pub(in crate::language) between_tries: Option<usize>,
}

impl Hooks {
    pub(super) const NAMES: [&str; 5] =
        ["attempt", "prepare", "can_go_on", "rest", "between_tries"];

    pub(in crate::language) fn all(self) -> impl Iterator<Item = usize> {
        [self.attempt, self.prepare, self.can_go_on, self.rest, self.between_tries]
            .into_iter()
            .flatten()
    }
}

impl Resolver<'_, '_> {
    pub(super) fn hooks(&mut self) -> Hooks {
        if !self.names.versions.contains_key("attempt") {
            let nearest =
                spelling::nearest("attempt", self.names.versions.keys().map(String::as_str));
            let fix = nearest
                .map_or("add def attempt(): with the steps of one try".into(), |name| {
                    format!("rename `{name}`")
                });
            let opening = self.files[self.files.len() - 1].opening_span;
            self.record(self.cascading_if_poisoned::<()>(
                "attempt",
                opening.refuse("this system has no attempt()", fix),
            ));
        }
        Hooks {
            attempt: self.hook("attempt", &[]),
            prepare: self.hook("prepare", &[]),
            can_go_on: self.hook("can_go_on", &["resting"]),
            rest: self.hook("rest", &[]),
            between_tries: self.hook("between_tries", &[]),
        }
    }

    fn hook(&mut self, name: &str, takes: &[&str]) -> Option<usize> {
        let last = self.names.versions.get(name)?.last()?;
        let is_plain = |parameter: &ResolvedParameter| parameter.passing != Passing::Rest;
        if last.parameters.len() == takes.len() && last.parameters.iter().all(is_plain) {
            return Some(last.function);
        }
        self.record(self.code.functions[last.function].span.refuse(
            format!("Augury calls `{name}` with other arguments"),
            format!("write def {name}({}):", takes.concat()),
        ))
    }
}
