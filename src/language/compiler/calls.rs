//! Calls: of the file's own functions, of Python's, and of those that reach the table.

use super::Compiler;
use super::loops::Fold;
use super::names::Meaning;
use crate::keys::spelling;
use crate::language::code::{Op, Role, Roll, Slot};
use crate::language::kept_for_good;
use crate::language::mistake::{Checked, Span};
use crate::language::notation::Notation;
use crate::language::syntax::{Argument, Expression, Form, Name};
use crate::language::values::{Builtin, Kind, Operator, Value};
use crate::words::{count, printable, shortened};

pub(super) const FUNCTIONS: [&str; 29] = [
    "abs", "ceil", "floor", "int", "len", "max", "min", "range", "round", "sorted", "sum", "any",
    "all", "d", "roll", "chance", "add", "wait", "say", "thrown", "term", "counted", "choose",
    "key", "metric", "outcome", "forbid", "money", "extends",
];

/// For each argument, the place of its parameter. A parameter is a name, and whether it has a default.
fn bind(
    function: &str,
    parameters: &[(&str, bool)],
    arguments: &[Argument],
    span: Span,
) -> Checked<Vec<usize>> {
    let names = parameters.iter().map(|(name, _)| *name);
    let usage = || format!("write {function}({})", Vec::from_iter(names.clone()).join(", "));
    let mut places = Vec::new();
    for (number, Argument { name, value }) in arguments.iter().enumerate() {
        let place = match name {
            Some(name) => match names.clone().position(|known| known == name.text) {
                Some(place) => place,
                None => {
                    let fix = spelling::nearest(&name.text, names.clone())
                        .map_or_else(usage, |near| format!("did you mean `{near}`?"));
                    return name.span.refuse(format!("{function}() takes no `{}`", name.text), fix);
                }
            },
            None if arguments[..number].iter().any(|before| before.name.is_some()) => {
                return value.span.refuse(
                    "this has no name, but follows a value that has",
                    "put it first, or name it too",
                );
            }
            None if number < parameters.len() => number,
            None => {
                return value.span.refuse(
                    format!("{function}() takes only {}", count(parameters.len() as f64, "values")),
                    usage(),
                );
            }
        };
        if places.contains(&place) {
            return value
                .span
                .refuse(format!("`{}` is given twice", parameters[place].0), "remove one");
        }
        places.push(place);
    }
    match parameters
        .iter()
        .enumerate()
        .find(|(place, (_, has_a_default))| !has_a_default && !places.contains(place))
    {
        Some((_, (missing, _))) => {
            span.refuse(format!("{function}() needs its `{missing}`"), usage())
        }
        None => Ok(places),
    }
}

/// The names of a signature such as `number ndigits?`, and whether each may be left out.
fn parameters(signature: &str) -> Vec<(&str, bool)> {
    signature
        .split_whitespace()
        .map(|name| (name.trim_end_matches('?'), name.ends_with('?')))
        .collect()
}

impl Compiler<'_> {
    pub(super) fn call(
        &mut self,
        function: &Expression,
        arguments: &[Argument],
        wanted: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        match &*function.form {
            Form::Name(name) if self.local(name).is_none() => {
                match self.names.visible(name, span) {
                    Some(Meaning::Function) => {
                        return self.call_own(name, u8::MAX, arguments, wanted, span);
                    }
                    None if FUNCTIONS.contains(&name.as_str()) => {
                        return self.call_builtin(name, arguments, wanted, span);
                    }
                    None => return self.unknown(name, function.span),
                    Some(_) => {}
                }
            }
            Form::Part(whole, name)
                if whole.name() == Some("base") && !self.is_taken("base", span) =>
            {
                self.check_base_has(name)?;
                return self.call_own(&name.text, span.file, arguments, wanted, span);
            }
            Form::Part(_, method) => {
                let fix = match method.text.as_str() {
                    "append" | "extend" => "write items = items + [item]",
                    "count" => "write sum(item == wanted for item in items)",
                    "sort" => "write sorted(items)",
                    "get" => "write table[name] if name in table else other",
                    "keys" | "values" | "items" => "write for name in table, and then table[name]",
                    "format" | "join" => "write f\"… {value}\"",
                    _ => "call a function by its plain name; a key or a fact takes no brackets",
                };
                return function.span.refuse("rule files have no methods", fix);
            }
            _ => {}
        }
        let fix =
            "if a variable has the name of a function, rename the variable; to multiply, write *";
        function.span.refuse("this is a value here, and cannot be called", fix)
    }

    fn check_base_has(&self, name: &Name) -> Checked<()> {
        let versions = self.names.versions.iter();
        let known =
            versions.filter(|(_, all)| all[0].file < name.span.file).map(|(name, _)| name.as_str());
        if name.span.file == 0 {
            name.span.refuse(
                "this file extends no other, and so has no base",
                format!("write {}()", name.text),
            )
        } else if known.clone().any(|known| known == name.text) {
            Ok(())
        } else {
            name.span.refuse(
                format!("the base has no function `{}`", name.text),
                spelling::suggestion(&name.text, known),
            )
        }
    }

    /// Calls the last version from before a file.
    fn call_own(
        &mut self,
        name: &str,
        before: u8,
        arguments: &[Argument],
        wanted: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let in_use = self.frame.spares_in_use;
        let version = self.names.versions[name]
            .iter()
            .rfind(|version| version.file < before)
            .expect("it is visible");
        let parameters = Vec::from_iter(
            version.parameters.iter().map(|(name, usual)| (name.as_str(), usual.is_some())),
        );
        let places = bind(name, &parameters, arguments, span).or_else(|mistake| {
            match &self.names.versions[name][..] {
                [.., replaced, _] if version.file > span.file => {
                    let names =
                        Vec::from_iter(replaced.parameters.iter().map(|(name, _)| name.as_str()))
                            .join(", ");
                    let message = "this takes other values than the function that it replaces";
                    self.code.functions[version.function]
                        .span
                        .refuse(message, format!("write def {name}({names}):"))
                }
                _ => Err(mistake),
            }
        })?;
        let function = version.function as u32;
        let mut with =
            Box::from_iter(version.parameters.iter().map(|(_, usual)| usual.unwrap_or_default()));
        for (place, argument) in places.into_iter().zip(arguments) {
            with[place] = self.value(&argument.value)?;
        }
        self.finish(in_use, wanted, span, |to| Op::Call { to, function, with })
    }

    /// In the order of the signature. What is left out is unset.
    pub(super) fn builtin_arguments(
        &mut self,
        name: &str,
        signature: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Vec<Slot>> {
        let parameters = parameters(signature);
        let mut slots = vec![self.literal(Value::Unset); parameters.len()];
        for (place, argument) in
            bind(name, &parameters, arguments, span)?.into_iter().zip(arguments)
        {
            slots[place] = self.value(&argument.value)?;
        }
        Ok(slots)
    }

    fn call_builtin(
        &mut self,
        name: &str,
        arguments: &[Argument],
        wanted: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let in_use = self.frame.spares_in_use;
        let (function, signature) = match name {
            "abs" => (Builtin::Abs, "number"),
            "ceil" => (Builtin::Ceil, "number"),
            "floor" => (Builtin::Floor, "number"),
            "int" => (Builtin::Int, "number"),
            "len" => (Builtin::Len, "items"),
            "term" => (Builtin::Term, "amount why"),
            "counted" => (Builtin::Counted, "amount unit"),
            "round" => (Builtin::Round, "number ndigits?"),
            "range" => {
                (Builtin::Range, if arguments.len() > 1 { "start stop step?" } else { "stop" })
            }
            "max" | "min" | "sorted" | "sum" | "any" | "all" => {
                return self.call_on_items(name, arguments, wanted, span);
            }
            "key" | "metric" | "outcome" | "forbid" | "money" | "extends" => {
                return span.refuse(
                    format!("{name}() is a declaration"),
                    "give it a line of its own, at the top level",
                );
            }
            _ => return self.call_the_table(name, arguments, wanted, span),
        };
        let mut of = self.builtin_arguments(name, signature, arguments, span)?;
        if function == Builtin::Range && arguments.len() < 3 {
            let start = if arguments.len() == 1 { self.literal(0.into()) } else { of[0] };
            of = vec![start, of[arguments.len() - 1], self.literal(1.into())];
        }
        self.apply(function, of, in_use, wanted, span)
    }

    fn call_on_items(
        &mut self,
        name: &str,
        arguments: &[Argument],
        wanted: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let in_use = self.frame.spares_in_use;
        let operator = if name == "max" { Operator::Greater } else { Operator::Lesser };
        if matches!(name, "max" | "min")
            && arguments.len() > 1
            && arguments.iter().all(|argument| argument.name.is_none())
        {
            let all = self.values(arguments.iter().map(|argument| &argument.value))?;
            let (mut left, to) = (all[0], self.spare(span)?);
            for &right in &all[1..all.len() - 1] {
                self.emit(span, Op::Combine { to, operator, left, right });
                left = to;
            }
            return self.finish(in_use, wanted, span, |to| Op::Combine {
                to,
                operator,
                left,
                right: all[all.len() - 1],
            });
        }
        let signature = match name {
            "sum" => "items start?",
            "sorted" => "items reverse?",
            "any" | "all" => "items",
            _ => "items default?",
        };
        let places = bind(name, &parameters(signature), arguments, span)?;
        let given =
            |place| places.iter().position(|&known| known == place).map(|at| &arguments[at].value);
        let (items, unset) = (given(0).expect("it is required"), self.literal(Value::Unset));
        let second = given(1).map(|second| self.value(second)).transpose()?;
        let (function, folded) = match name {
            "sum" => {
                let start = second.unwrap_or(self.literal(0.into()));
                return self.fold(Fold::With(Operator::Plus), start, items);
            }
            "any" | "all" => {
                let start = self.literal((name == "all").into());
                return self.fold(Fold::SettlingOn(name == "any"), start, items);
            }
            "sorted" if second.is_none() => return self.list_of(items, true),
            "sorted" => (Builtin::Sorted, self.list_of(items, true)?),
            _ => (Builtin::Found, self.fold(Fold::With(operator), unset, items)?),
        };
        self.apply(function, vec![folded, second.unwrap_or(unset)], in_use, wanted, span)
    }

    fn call_the_table(
        &mut self,
        name: &str,
        arguments: &[Argument],
        wanted: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let in_use = self.frame.spares_in_use;
        let (roll, signature) = match name {
            "d" => (Roll::Die, "sides"),
            "roll" => (Roll::Notation, "dice"),
            "chance" => (Roll::Chance, "chance"),
            "choose" => return self.choose(arguments, wanted, span),
            "thrown" if self.frame.is_in_a_say => {
                self.builtin_arguments(name, "", arguments, span)?;
                return self.finish(in_use, wanted, span, Op::Thrown);
            }
            "thrown" => {
                return span.refuse("thrown() is known only to a trace", "use it inside say(…)");
            }
            "add" => {
                let of = self.builtin_arguments(name, "metric amount", arguments, span)?;
                self.emit(span, Op::Add { metric: of[0], amount: of[1] });
                return Ok(self.literal(Value::None));
            }
            "wait" => {
                let minutes = self.builtin_arguments(name, "minutes", arguments, span)?[0];
                self.emit(span, Op::Wait(minutes));
                return Ok(self.literal(Value::None));
            }
            _ => return self.say(arguments, span),
        };
        let of = self.builtin_arguments(name, signature, arguments, span)?[0];
        if let (Roll::Notation, Role::Literal, Some(text)) =
            (roll, self.role(of), self.code.slots[of as usize].as_text())
        {
            span.blame(Notation::parse_literal(text))?;
        }
        let label = self
            .frame
            .label
            .as_ref()
            .unwrap_or(&self.code.functions[self.frame.function].name)
            .as_str()
            .into();
        self.finish(in_use, wanted, span, |to| Op::Roll { to, roll, of, label })
    }

    fn choose(
        &mut self,
        arguments: &[Argument],
        wanted: Option<Slot>,
        span: Span,
    ) -> Checked<Slot> {
        let in_use = self.frame.spares_in_use;
        let is_knowing =
            |argument: &Argument| argument.name.as_ref().is_some_and(|name| name.text == "knowing");
        let (known, others): (Vec<_>, Vec<_>) = arguments.iter().cloned().partition(is_knowing);
        let (of, mut knowing) = (
            self.builtin_arguments("choose", "question options? usually?", &others, span)?,
            Vec::new(),
        );
        for Argument { value, .. } in &known {
            let misfit = || {
                value.span.refuse(
                    "this is not a dict of names and values",
                    "write knowing={\"rolls left\": left}",
                )
            };
            let Form::Items(Kind::Dict, pairs) = &*value.form else { return misfit() };
            for pair in pairs.chunks(2) {
                let Some(name) = pair[0].text() else { return misfit() };
                knowing
                    .push((kept_for_good(&printable(&shortened(name, 60))), self.value(&pair[1])?));
            }
        }
        self.finish(in_use, wanted, span, |to| Op::Choose {
            to,
            question: of[0],
            options: of[1],
            usually: of[2],
            knowing: knowing.into(),
        })
    }

    fn say(&mut self, arguments: &[Argument], span: Span) -> Checked<Slot> {
        self.says[usize::from(span.file)] = true;
        let (talk, was_in_a_say) =
            (self.emit(span, Op::Talk(0)), std::mem::replace(&mut self.frame.is_in_a_say, true));
        let line =
            self.briefly(|compiler| compiler.builtin_arguments("say", "line", arguments, span))?[0];
        self.emit(span, Op::Say(line));
        self.frame.is_in_a_say = was_in_a_say;
        self.land([talk]);
        Ok(self.literal(Value::None))
    }
}
