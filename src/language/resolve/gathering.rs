//! The resolver's first pass gathers all top-level names, so that any function can use them.

use super::declarations::declaring;
use super::names::{Binding, FunctionVersion, KEY_TABLES, ResolvedParameter, is_replaceable};
use super::{DeclaredFact, Resolver};
use crate::keys::spelling;
use crate::language::ir::{FIRST_CARRIED, Function, Slot, Usage};
use crate::language::limits::MOST_CARRIED;
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{
    Argument, Definition, ExpressionKind, Literal, Passing, Statement, StatementKind,
};
use crate::language::values::{Symbol, Value, Word};

/// Returns whether a statement declares a key with `gives_way=True`.
fn gives_way(statement: &Statement) -> bool {
    let StatementKind::Assign(_, value) = &statement.kind else { return false };
    declaring(value).into_iter().flat_map(|(_, arguments)| arguments).any(
        |Argument { name, value }| {
            name.as_ref().is_some_and(|name| name.text == "gives_way")
                && matches!(*value.kind, ExpressionKind::Literal(Literal::Truth(true)))
        },
    )
}

/// Scenarios and flags may spell a name in any case, and with or without its underscores.
fn distinct<'a>(
    name: &str,
    others: impl Iterator<Item = &'a str> + Clone,
    span: Span,
) -> Checked<()> {
    match spelling::position(name, others.clone()).and_then(|at| others.clone().nth(at)) {
        _ if !name.starts_with(char::is_alphabetic) => {
            span.refuse("this name stands in reports", "start it with a letter")
        }
        Some(other) => {
            span.refuse(format!("`{name}` is too like `{other}`"), "choose another name")
        }
        None => Ok(()),
    }
}

impl Resolver<'_, '_> {
    pub(super) fn predeclare(&mut self) {
        for (name, is_an_outcome) in [("minutes", false), ("unaffordable", true)] {
            let binding = self.new_symbol(name, is_an_outcome);
            self.names.insert(name, binding, None);
        }
    }

    fn new_symbol(&mut self, name: &str, is_an_outcome: bool) -> Binding {
        let all = if is_an_outcome { &mut self.names.outcomes } else { &mut self.names.metrics };
        let symbol = Symbol { number: all.len(), name };
        all.push(name.to_string());
        let word = if is_an_outcome { self.heap.outcome(symbol) } else { self.heap.metric(symbol) };
        Binding::Declared(self.code.new_static(word, true))
    }

    pub(super) fn static_value(&self, slot: Slot) -> Value<'_> {
        self.heap.value(self.code.as_static(slot).map_or(Word::UNSET, |it| it.value))
    }

    pub(super) fn gather(&mut self, statement: &Statement) {
        self.gather_imports(statement);
        let targets = statement.targets();
        let declares = match &statement.kind {
            StatementKind::Define(definition) => {
                let gathered = self.gather_function(definition);
                return self.poison_on_mistake(gathered, &definition.name.text);
            }
            StatementKind::Assign(_, value) => declaring(value).map(|(function, _)| function),
            _ => None,
        };
        for target in &targets {
            let Some(path) = target.path() else { continue };
            let gathered = match targets.len() {
                2.. if declares.is_some() => {
                    statement.span.refuse("this declares one name", "give each a line of its own")
                }
                _ => self.gather_name(&path, target.span, declares, statement),
            };
            self.poison_on_mistake(gathered, path.rsplit('.').next().unwrap_or_default());
        }
    }

    fn poison_on_mistake(&mut self, gathered: Checked<()>, name: &str) {
        if self.record(gathered).is_none() {
            self.poisoned.insert(name.into());
        }
    }

    /// Checks that a name that is already there may be declared again here.
    fn declare_again(&mut self, path: &str, span: Span, is_alike: bool) -> Checked<()> {
        let Some(entry) = self.names.entry_mut(path, span) else { return Ok(()) };
        if entry.declared.is_some_and(|first| first.file == span.file) {
            span.refuse(
                format!("`{path}` is declared twice"),
                "remove one, or give it another name",
            )
        } else if is_alike {
            entry.declared = Some(span);
            Ok(())
        } else if KEY_TABLES.iter().any(|table| path.starts_with(&format!("{table}."))) {
            span.refuse(
                format!("the key `{path}` is there already"),
                "set its value in the scenario file",
            )
        } else {
            let fix = "choose another name; to change how it is used, replace a function";
            span.refuse(format!("`{path}` is there already, and cannot be changed"), fix)
        }
    }

    fn gather_name(
        &mut self,
        path: &str,
        span: Span,
        declares: Option<&str>,
        statement: &Statement,
    ) -> Checked<()> {
        self.take_given(path, span);
        if declares == Some("key") {
            self.names.make_way_for(path, span);
        }
        let is_sure = matches!(statement.kind, StatementKind::Assign(..));
        let known =
            self.names.entry(path, span).map(|it| (it.binding, it.declared.map(|it| it.file)));
        match (known, declares) {
            (None, _) => {
                let binding = self.new_name(path, span, declares)?;
                self.names.add(path, binding, span)?;
            }
            (Some((Binding::Carried(_), _)), None) => return Ok(()),
            (Some((Binding::Value(_), file)), None) if file == Some(span.file) => {}
            (Some((Binding::Value(slot), _)), None) if is_replaceable(path) => {
                self.facts
                    .iter_mut()
                    .filter(|it| it.slot == slot)
                    .for_each(|it| it.file = span.file);
                return Ok(());
            }
            (Some((binding, _)), _) => {
                let is_alike = matches!(
                    (binding.slot().map(|slot| self.static_value(slot)), declares),
                    (Some(Value::Metric(_)), Some("metric"))
                        | (Some(Value::Outcome(_)), Some("outcome"))
                );
                return self.declare_again(path, span, is_alike);
            }
        }
        if let Some(entry) = self.names.entry_mut(path, span) {
            entry.may_be_unset |= !is_sure;
            entry.gives_way = gives_way(statement);
        }
        Ok(())
    }

    fn new_name(&mut self, path: &str, span: Span, declares: Option<&str>) -> Checked<Binding> {
        let (table, name) = path.rsplit_once('.').unwrap_or(("", path));
        let is_a_key = KEY_TABLES.contains(&table);
        match (table, declares) {
            ("", Some(what @ ("metric" | "outcome"))) => {
                let is_an_outcome = what == "outcome";
                let others = if is_an_outcome { &self.names.outcomes } else { &self.names.metrics };
                distinct(name, others.iter().map(String::as_str), span)?;
                Ok(self.new_symbol(name, is_an_outcome))
            }
            (_, Some("key")) if is_a_key => {
                distinct(name, self.names.inside(table).into_iter(), span)?;
                Ok(Binding::Declared(self.new_input(path, None, span)))
            }
            (_, Some("key")) => {
                let fix = format!(
                    "write caster.{name}; or put ritual, situation, plan or rules before the dot"
                );
                span.refuse("a key stands in one of a scenario's tables", fix)
            }
            (_, Some(what)) => {
                span.refuse("this takes a plain name", format!("write {name} = {what}(…)"))
            }
            ("" | "fact" | "catalogue", None) => {
                let slot = self.code.new_static(Word::UNSET, true);
                if table == "fact" {
                    let (name, file) = (name.to_string(), span.file);
 self.facts.push(DeclaredFact { name, slot, file, shows_itself: false, working: None });
                }
                Ok(Binding::Value(slot))
            }
            ("state" | "progress", None) if self.names.carried.len() < MOST_CARRIED => {
                self.names.carried.push((path.into(), span));
                Ok(Binding::Carried(FIRST_CARRIED + self.names.carried.len() as Slot - 1))
            }
            ("state" | "progress", None) => span
                .refuse(format!("over {MOST_CARRIED} values are carried"), "keep some in one dict"),
            _ if is_a_key => span.refuse(
                "a key is declared with key()",
                format!("write {path} = key(default, \"its meaning\") in a line of its own, with no indentation"),
            ),
            _ => {
                let tables = KEY_TABLES.into_iter().chain(["fact", "catalogue", "state", "progress"]);
                span.refuse(
                    format!("nothing can be declared under `{table}`"),
                    spelling::suggestion(table, tables),
                )
            }
        }
    }

    pub(super) fn new_function(&mut self, name: &str, span: Span) -> usize {
        self.code.functions.push(Function { name: name.to_string(), span, ..Function::default() });
        self.code.functions.len() - 1
    }

    fn gather_function(&mut self, Definition { name, parameters, .. }: &Definition) -> Checked<()> {
        let mut known = Vec::<ResolvedParameter>::new();
        for written in parameters {
            let (span, passing) = (written.name.span, written.passing);
            let follows_a_default = known.last().is_some_and(|last| last.default.is_some());
            if known.iter().any(|other| other.name == written.name.text) {
                return span.refuse("this name is here twice", "remove one");
            } else if written.default.is_none()
                && follows_a_default
                && passing == Passing::ByPlaceOrName
            {
                return span
                    .refuse("this has no default, but follows one that has", "put it first");
            } else if known.len() == usize::from(u8::MAX) {
                return span.refuse("a function takes at most 255 values", "pass some in one list");
            }
            let default = written.default.as_ref().map(|_| self.code.new_static(Word::UNSET, true));
            known.push(ResolvedParameter { name: written.name.text.clone(), default, passing });
        }
        match self.names.entry(&name.text, name.span).map(|entry| entry.binding) {
            Some(known) => self.declare_again(&name.text, name.span, known == Binding::Function)?,
            None => self.names.add(&name.text, Binding::Function, name.span)?,
        }
        let function = self.new_function(&name.text, name.span);
        self.code.functions[function].parameters = vec![Usage::Live; known.len()];
        let version = FunctionVersion { file: name.span.file, function, parameters: known };
        let scoped = self.names.scoped(&name.text, name.span).into_owned();
        self.names.versions.entry(scoped).or_default().push(version);
        Ok(())
    }
}
