//! The top level. A first pass gathers its names, so that functions can use any of them.

use super::declarations::declaring;
use super::names::{Binding, FunctionVersion, KEY_TABLES, ResolvedParameter, is_replaceable};
use super::{FunctionScope, Resolver, TopStatement};
use crate::error::Fix;
use crate::keys::spelling;
use crate::language::ir::{Code, FIRST_CARRIED, Function, Slot, Usage};
use crate::language::limits::MOST_CARRIED;
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{
    Argument, Definition, Expression, ExpressionKind, Literal, Passing, Statement, StatementKind,
};
use crate::language::values::{Operator, Symbol, Value, Word};

/// A name under `fact`.
#[derive(Debug)]
pub(in crate::language) struct DeclaredFact {
    pub(in crate::language) name: String,
    pub(in crate::language) slot: Slot,
    /// This is the last file that gives it a value.
    pub(in crate::language) file: u8,
    /// Reports show it unasked, since that file's system or house rule has no `show`.
    pub(in crate::language) shows_itself: bool,
    /// This is the expression that gives its value, with the names in that, if one alone does.
    pub(in crate::language) working: Option<(Span, Vec<Mention>)>,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::language) struct Mention {
    pub(in crate::language) span: Span,
    pub(in crate::language) slot: Slot,
}

/// The functions that the engine calls. Only a file with a mistake has no `attempt`.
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

impl DeclaredFact {
    /// A working shows the last value of each name, so it must not have one that is set twice.
    pub(super) fn forget_a_stale_working(&mut self, statements: &[TopStatement], code: &Code) {
        let file = |statement: &TopStatement| code.functions[statement.function].span.file;
        let is_set_twice = |slot: Slot| {
            let giving = statements.iter().filter(|it| it.gives.contains(&slot));
            let last_file = giving.clone().map(file).max();
            let mut giving = giving.filter(|it| Some(file(it)) == last_file);
            giving.next().is_some_and(|first| !first.is_simple) || giving.next().is_some()
        };
        let own = self.slot;
        self.working.take_if(|(_, mentions)| {
            is_set_twice(own) || mentions.iter().any(|it| it.slot == own || is_set_twice(it.slot))
        });
    }
}

/// Gives the catalogues into which a statement puts something, or whose methods it calls for their effect.
fn catalogues_changed(statement: &Statement) -> Vec<String> {
    fn root(part: &Expression) -> Option<String> {
        match &*part.kind {
            ExpressionKind::Attribute(table, _) if table.name() == Some("catalogue") => part.path(),
            ExpressionKind::Attribute(whole, _)
            | ExpressionKind::Call(whole, _)
            | ExpressionKind::Slice(whole, _)
            | ExpressionKind::Binary(whole, Operator::Index, _) => root(whole),
            _ => None,
        }
    }
    let changed = match &statement.kind {
        StatementKind::Assign(targets, _) => targets.iter().collect(),
        StatementKind::AugmentedAssign(target, ..)
        | StatementKind::Delete(target)
        | StatementKind::Evaluate(target) => {
            vec![target]
        }
        _ => Vec::new(),
    };
    let inner = statement.blocks().into_iter().flatten().flat_map(catalogues_changed);
    changed.into_iter().filter_map(root).chain(inner).collect()
}

/// Says whether a statement declares a key with `gives_way=True`.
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

    fn new_function(&mut self, name: &str, span: Span) -> usize {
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

    pub(super) fn top_statement(&mut self, statement: &Statement) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Define(definition) => self.define(definition),
            StatementKind::Pass | StatementKind::Import(_) => {}
            StatementKind::Evaluate(_) if statement.is_a_docstring() => {}
            StatementKind::Evaluate(value) if let Some(("money", arguments)) = value.call() => {
                let marked = self.mark_a_purse(arguments, span);
                self.record(marked);
            }
            kind => {
                let paths = statement.targets().into_iter().filter_map(Expression::path);
                let paths = paths.chain(catalogues_changed(statement));
                let mut gives = Vec::from_iter(
                    paths.filter_map(|path| self.names.entry(&path, span)?.binding.slot()),
                );
                gives.dedup();
                let is_simple = matches!(kind, StatementKind::Assign(..));
                self.run_once(span, gives.clone(), is_simple, |this| match (kind, &gives[..]) {
                    (StatementKind::Assign(_, value), _)
                        if let Some((function, arguments)) = declaring(value) =>
                    {
                        this.declare(function, gives.first().copied(), arguments, value.span)
                    }
                    (StatementKind::Assign(_, value), &[slot]) => {
                        this.statement(statement)?;
                        let mut mentions = std::mem::take(&mut this.scope.mentions);
                        mentions.retain(|mention| mention.span.start >= value.span.start);
                        let working = Some((value.span, mentions));
                        this.facts
                            .iter_mut()
                            .filter(|it| it.slot == slot)
                            .for_each(|it| it.working.clone_from(&working));
                        Ok(())
                    }
                    _ => this.statement(statement),
                });
            }
        }
    }

    fn define(&mut self, definition: &Definition) {
        let versions = self
            .names
            .versions
            .get(&*self.names.scoped(&definition.name.text, definition.name.span))
            .into_iter()
            .flatten();
        let mut versions =
            versions.filter(|it| self.code.functions[it.function].span == definition.name.span);
        let Some(FunctionVersion { function, parameters, .. }) = versions.next() else { return };
        let (function, slots) =
            (*function, Vec::from_iter(parameters.iter().filter_map(|it| it.default)));
        let defaults = definition.parameters.iter().flat_map(|parameter| &parameter.default);
        for (slot, default) in slots.into_iter().zip(defaults) {
            self.run_once(default.span, vec![slot], true, |this| this.value_into(default, slot));
        }
        self.function(function, definition);
    }

    fn run_once(
        &mut self,
        span: Span,
        gives: Vec<Slot>,
        is_simple: bool,
        body: impl FnOnce(&mut Self) -> Checked<()>,
    ) {
        let function = self.new_function("", span);
        self.body(FunctionScope { function, is_top_level: true, ..FunctionScope::default() }, body);
        self.top_level.push(TopStatement {
            function,
            gives,
            is_simple,
            varies: false,
            is_report_only: false,
        });
    }

    fn mark_a_purse(&mut self, arguments: &[Argument], span: Span) -> Checked<()> {
        let usage = "for state.wealth, write money(\"wealth\")";
        let [Argument { value, .. }] = arguments else {
            return span.refuse("money() takes the name of one state", usage);
        };
        let Some(text) = value.text() else {
            return value.span.refuse("this is not a name in quotes", usage);
        };
        let name = text.strip_prefix("state.").unwrap_or(text);
        match self
            .names
            .carried
            .iter()
            .position(|(path, _)| path.strip_prefix("state.") == Some(name))
        {
            Some(purse) => self.purses.push(purse),
            None => {
                let fix = spelling::nearest(name, self.names.inside("state").into_iter())
                    .map_or_else(
                        || "give it a first value at the top level, as in state.wealth = 10".into(),
                        |near| Fix::Nearest(near.into()),
                    );
                return self.cascading_if_poisoned(
                    name,
                    value.span.refuse("there is no `state` of this name", fix),
                );
            }
        }
        Ok(())
    }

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
