//! Declarations. A first pass gathers their names, so that functions can use any of them.

use super::names::{Input, KEY_TABLES, Meaning, Version};
use super::{Compiler, Frame, Parts};
use crate::error::Fix;
use crate::keys::spelling;
use crate::language::code::{Function, Need, Op, Role, Slot};
use crate::language::kept_for_good;
use crate::language::limits::MOST_CARRIED;
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Action, Argument, Definition, Expression, Form, Statement};
use crate::language::values::{Builtin, Kind, Symbol, Value};

/// A statement of the top level, as a function that is called once.
#[derive(Debug)]
pub(in crate::language) struct Declaration {
    pub(in crate::language) function: usize,
    pub(in crate::language) declares: Declares,
    /// The slots that have a value once it is read.
    pub(in crate::language) gives: Vec<Slot>,
    /// Whether it depends on the scenario.
    pub(in crate::language) varies: bool,
}

/// For a key, a metric, an outcome or a `forbid`, the function returns the arguments.
#[derive(Debug)]
pub(in crate::language) enum Declares {
    Values,
    /// Each by its name, with the working: the value's text and the names in it.
    Facts {
        facts: Vec<(&'static str, Slot)>,
        working: Span,
        mentions: Vec<Mention>,
    },
    Key {
        table: &'static str,
        name: &'static str,
    },
    Metric(&'static Symbol),
    Outcome(&'static Symbol),
    Forbid,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::language) struct Mention {
    pub(in crate::language) span: Span,
    pub(in crate::language) slot: Slot,
}

/// What a declaring function takes. A name with a `?` may be left out.
fn signature(function: &str) -> Option<&'static str> {
    Some(match function {
        "key" => "default meaning min? max? choices? ruling? player?",
        "metric" => "unit when? role?",
        "outcome" => "meaning wins? when? tone?",
        _ => return None,
    })
}

fn declaring(value: &Expression) -> Option<(&str, &[Argument])> {
    value.call().filter(|(function, _)| signature(function).is_some())
}

/// The names that an assignment sets.
pub(super) fn leaves(target: &Expression) -> Vec<&Expression> {
    match &*target.form {
        Form::Items(Kind::Tuple | Kind::List, parts) => parts.iter().flat_map(leaves).collect(),
        _ => vec![target],
    }
}

/// `pool`, `state.purse` or `situation.crafter.fee`.
pub(super) fn path(of: &Expression) -> Option<String> {
    match &*of.form {
        Form::Part(whole, part) => Some(format!("{}.{}", path(whole)?, part.text)),
        _ => of.name().map(String::from),
    }
}

impl Compiler<'_> {
    pub(super) fn declare_the_usual(&mut self) -> Checked<()> {
        self.new_symbol("minutes", false, None)?;
        self.new_symbol("unaffordable", true, None)
    }

    fn new_symbol(
        &mut self,
        name: &str,
        is_an_outcome: bool,
        declared: Option<Span>,
    ) -> Checked<()> {
        let all = if is_an_outcome { &mut self.names.outcomes } else { &mut self.names.metrics };
        let symbol = Box::leak(Box::new(Symbol { number: all.len(), name: kept_for_good(name) }));
        all.push(name.to_string());
        let value = if is_an_outcome { Value::Outcome(symbol) } else { Value::Metric(symbol) };
        let slot = self.code.new_slot(Role::Global, value);
        self.names.add(name, Meaning::Value(slot), declared)
    }

    pub(super) fn gather(&mut self, statement: &Statement) -> Checked<()> {
        let span = statement.span;
        match &statement.action {
            Action::Define(definition) => self.gather_function(definition),
            Action::Assign(targets, value) => {
                let declares = declaring(value).map(|(function, _)| function);
                match Vec::from_iter(targets.iter().flat_map(leaves)).as_slice() {
                    [_, _, ..] if declares.is_some() => span.refuse("this declares one name", "give each a line of its own"),
                    leaves => leaves.iter().try_for_each(|leaf| self.gather_name(leaf, declares)),
                }
            }
            Action::Evaluate(value) => match value.call() {
                Some(("forbid" | "money", _)) => Ok(()),
                Some(("system" | "extends", _)) => {
                    span.refuse("a file has one system() or extends(), at its top", "remove this line")
                }
                Some((function, _)) if signature(function).is_some() => {
                    let name = if function == "key" { "caster.NAME" } else { "NAME" };
                    span.refuse("this needs a name", format!("write {name} = {function}(…)"))
                }
                _ if statement.is_a_docstring() => Ok(()),
                _ => span.refuse("this is no declaration", "indent it, inside def attempt():"),
            },
            Action::Pass => Ok(()),
            Action::Update(..) => span.refuse("a top-level name cannot be changed", "give the result a new name"),
            _ => span.refuse(
                "the top level has only declarations",
                "put this in a function; for a value that depends on a key, write NAME = a if condition else b",
            ),
        }
    }

    /// Whether a name that is already there may be declared again here.
    fn declare_again(&mut self, path: &str, span: Span, is_alike: bool) -> Checked<()> {
        let Some(entry) = self.names.entries.get_mut(path) else { return Ok(()) };
        if entry.declared.is_some_and(|first| first.file == span.file) {
            let fix =
                "a top-level name keeps its value; for one that changes in play, use state.NAME";
            span.refuse(format!("`{path}` is declared twice"), fix)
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

    fn gather_name(&mut self, target: &Expression, declares: Option<&str>) -> Checked<()> {
        let span = target.span;
        let Some(path) = path(target) else { return self.unassignable(target) };
        let (table, name) = path.rsplit_once('.').unwrap_or(("", &path));
        self.take_given(&path)?;
        let is_a_key = KEY_TABLES.contains(&table);
        let is_alike = match (self.names.entries.get(&path).map(|entry| entry.meaning), declares) {
            (Some(Meaning::Value(slot)), _) => matches!(
                (&self.code.slots[slot as usize], declares),
                (Value::Metric(_), Some("metric")) | (Value::Outcome(_), Some("outcome"))
            ),
            (known, None) => matches!(known, Some(Meaning::Carried(_))),
            _ => false,
        };
        if self.names.entries.contains_key(&path) {
            return self.declare_again(&path, span, is_alike);
        }
        match (table, declares) {
            ("", Some(what @ ("metric" | "outcome"))) => {
                let is_an_outcome = what == "outcome";
                let others = if is_an_outcome { &self.names.outcomes } else { &self.names.metrics };
                distinct(name, others.iter().map(String::as_str), span)?;
                self.new_symbol(name, is_an_outcome, Some(span))
            }
            (_, Some("key")) if is_a_key => {
                distinct(name, self.names.inside(table).into_iter(), span)?;
                let slot = self.code.new_slot(Role::Global, Value::Unset);
                self.names.inputs.push(Input::Key {
                    slot,
                    path: vec![table.into(), name.into()],
                    is_decimal: false,
                });
                self.names.add(&path, Meaning::Value(slot), Some(span))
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
            ("" | "fact", None) => {
                let slot = self.code.new_slot(Role::Global, Value::Unset);
                self.names.add(&path, Meaning::Value(slot), Some(span))
            }
            ("state" | "progress", None) if self.names.carried.len() < MOST_CARRIED => {
                self.names.carried.push(path.clone());
                self.names.add(
                    &path,
                    Meaning::Carried(self.names.carried.len() as u8 - 1),
                    Some(span),
                )
            }
            ("state" | "progress", None) => span.refuse(
                format!("over {MOST_CARRIED} values are carried"),
                "keep some in one tuple",
            ),
            _ if is_a_key => span.refuse(
                "a key is declared with key()",
                format!("write {path} = key(default, \"its meaning\")"),
            ),
            _ => {
                let tables = KEY_TABLES.into_iter().chain(["fact", "state", "progress"]);
                span.refuse(
                    format!("nothing can be declared under `{table}`"),
                    spelling::suggestion(table, tables),
                )
            }
        }
    }

    fn new_function(&mut self, name: &str, span: Span) -> usize {
        let link = self.code.new_slot(Role::Link, Value::Unset);
        self.code.functions.push(Function {
            name: name.to_string(),
            span,
            link,
            ..Function::default()
        });
        self.code.functions.len() - 1
    }

    fn gather_function(&mut self, Definition { name, parameters, .. }: &Definition) -> Checked<()> {
        match self.names.entries.get(&name.text).map(|entry| entry.meaning) {
            Some(known) => self.declare_again(&name.text, name.span, known == Meaning::Function)?,
            None => self.names.add(&name.text, Meaning::Function, Some(name.span))?,
        }
        let function = self.new_function(&name.text, name.span);
        let mut version = Version { file: name.span.file, function, parameters: Vec::new() };
        for (parameter, usual) in parameters {
            if version.parameters.iter().any(|(other, _)| *other == parameter.text) {
                return parameter.span.refuse("this name is here twice", "remove one");
            } else if usual.is_none()
                && version.parameters.last().is_some_and(|last| last.1.is_some())
            {
                return parameter
                    .span
                    .refuse("this has no default, but follows one that has", "put it first");
            }
            self.new_variable(function, parameter.span)?;
            let usual = usual.as_ref().map(|_| self.code.new_slot(Role::Global, Value::Unset));
            version.parameters.push((parameter.text.clone(), usual));
        }
        self.code.functions[function].parameters = vec![Need::Live; parameters.len()];
        self.names.versions.entry(name.text.clone()).or_default().push(version);
        Ok(())
    }

    pub(super) fn top_level(
        &mut self,
        statement: &Statement,
        declarations: &mut Vec<Declaration>,
    ) -> Checked<()> {
        let span = statement.span;
        match &statement.action {
            Action::Define(definition) => {
                let versions = self.names.versions[&definition.name.text].iter();
                let version = versions
                    .clone()
                    .rfind(|version| version.file <= span.file)
                    .expect("it was gathered");
                let (function, defaults) = (
                    version.function,
                    Vec::from_iter(version.parameters.iter().filter_map(|p| p.1)),
                );
                for (slot, usual) in
                    defaults.into_iter().zip(definition.parameters.iter().flat_map(|p| &p.1))
                {
                    declarations.push(self.declaration(usual.span, vec![slot], |compiler| {
                        compiler.put(usual, slot).map(|()| Declares::Values)
                    })?);
                }
                self.function(function, definition)?;
            }
            Action::Evaluate(value) if let Some(("forbid", arguments)) = value.call() => {
                declarations.push(self.declaration(span, Vec::new(), |compiler| {
                    compiler
                        .return_arguments("forbid", "condition message", arguments, span)
                        .map(|()| Declares::Forbid)
                })?);
            }
            Action::Evaluate(value) if let Some(("money", arguments)) = value.call() => {
                self.mark_a_purse(arguments, span)?;
            }
            Action::Assign(targets, value) => {
                let named = Vec::from_iter(
                    targets.iter().flat_map(leaves).filter_map(path).filter_map(|path| {
                        let Meaning::Value(slot) = self.names.entries[&path].meaning else {
                            return None;
                        };
                        Some((path, slot))
                    }),
                );
                let gives = named.iter().map(|(_, slot)| *slot).collect();
                declarations.push(self.declaration(span, gives, |compiler| {
                    compiler.declare(&named, targets, value)
                })?);
            }
            _ => {}
        }
        Ok(())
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
        match self.names.carried.iter().position(|path| path.strip_prefix("state.") == Some(name)) {
            Some(purse) => self.purses.push(purse),
            None => {
                let fix = spelling::nearest(name, self.names.inside("state").into_iter())
                    .map_or_else(
                        || "give it a first value at the top level, as in state.wealth = 10".into(),
                        |near| Fix::Nearest(near.into()),
                    );
                return value.span.refuse("there is no `state` of this name", fix);
            }
        }
        Ok(())
    }

    fn declare(
        &mut self,
        named: &[(String, Slot)],
        targets: &[Expression],
        value: &Expression,
    ) -> Checked<Declares> {
        let (Some((function, arguments)), [(path, slot)]) = (declaring(value), named) else {
            self.assignment(targets, value)?;
            let facts = named.iter().filter_map(|(path, slot)| {
                Some((kept_for_good(path.strip_prefix("fact.")?), *slot))
            });
            let (facts, mentions) =
                (Vec::from_iter(facts), std::mem::take(&mut self.frame.mentions));
            return Ok(if facts.is_empty() {
                Declares::Values
            } else {
                Declares::Facts { facts, working: value.span, mentions }
            });
        };
        self.return_arguments(
            function,
            signature(function).unwrap_or_default(),
            arguments,
            value.span,
        )?;
        Ok(match (&self.code.slots[*slot as usize], path.split_once('.').unwrap_or_default()) {
            (Value::Metric(symbol), _) => Declares::Metric(symbol),
            (Value::Outcome(symbol), _) => Declares::Outcome(symbol),
            (_, (table, name)) => {
                Declares::Key { table: kept_for_good(table), name: kept_for_good(name) }
            }
        })
    }

    fn return_arguments(
        &mut self,
        function: &str,
        signature: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<()> {
        let of = self.builtin_arguments(function, signature, arguments, span)?.into();
        let to = self.spare(span)?;
        self.emit(span, Op::Apply { to, function: Builtin::Make(Kind::Tuple), of });
        self.leave(to, span);
        Ok(())
    }

    fn declaration(
        &mut self,
        span: Span,
        gives: Vec<Slot>,
        body: impl FnOnce(&mut Self) -> Checked<Declares>,
    ) -> Checked<Declaration> {
        let function = self.new_function("", span);
        let declares =
            self.body(Frame { function, is_top_level: true, ..Frame::default() }, body)?;
        Ok(Declaration { function, declares, gives, varies: false })
    }

    pub(super) fn parts(&self, opening: Span) -> Checked<Parts> {
        let part = |name: &str, takes: &[&str]| {
            let Some(last) = self.names.versions.get(name).and_then(|versions| versions.last())
            else {
                return Ok(None);
            };
            if last.parameters.len() == takes.len() {
                return Ok(Some(last.function));
            }
            let span = self.code.functions[last.function].span;
            span.refuse(
                format!("Augury calls `{name}` with other arguments"),
                format!("write def {name}({}):", takes.concat()),
            )
        };
        let Some(attempt) = part("attempt", &[])? else {
            let nearest =
                spelling::nearest("attempt", self.names.versions.keys().map(String::as_str));
            let fix = nearest
                .map_or("add def attempt(): with the steps of one try".into(), |name| {
                    format!("rename `{name}`")
                });
            return opening.refuse("this system has no attempt()", fix);
        };
        Ok(Parts {
            attempt,
            prepare: part("prepare", &[])?,
            can_go_on: part("can_go_on", &["resting"])?,
            rest: part("rest", &[])?,
            between_tries: part("between_tries", &[])?,
        })
    }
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
