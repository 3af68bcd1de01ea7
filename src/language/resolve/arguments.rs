//! This file matches a call's arguments to a function's parameters.

use super::Resolver;
use super::names::ResolvedParameter;
use crate::keys::spelling;
use crate::language::ir::{Op, Slot, Unpacking};
use crate::language::mistake::{Checked, Span};
use crate::language::syntax::{Argument, Expression, Passing};
use crate::language::values::{Builtin, Kind};
use crate::words::count;

/// Returns the index of each argument's parameter. With a starred argument, positional ones have
/// none.
pub(super) fn bind(
    function: &str,
    parameters: &[ResolvedParameter],
    arguments: &[Argument],
    span: Span,
) -> Checked<Vec<Option<usize>>> {
    let names = parameters.iter().map(|parameter| parameter.name.as_str());
    let usage = || format!("write {function}({})", Vec::from_iter(names.clone()).join(", "));
    let by_place = parameters.iter().take_while(|it| it.passing == Passing::ByPlaceOrName).count();
    let has_a_rest = parameters.iter().any(|it| it.passing == Passing::Rest);
    let is_starred = arguments.iter().any(|argument| argument.value.starred().is_some());
    let (mut places, mut has_a_name) = (Vec::new(), false);
    for (number, Argument { name, value }) in arguments.iter().enumerate() {
        let place = match name {
            Some(name) => {
                has_a_name = true;
                let is_it =
                    |it: &ResolvedParameter| it.name == name.text && it.passing != Passing::Rest;
                let Some(place) = parameters.iter().position(is_it) else {
                    let nearest =
                        spelling::nearest(&name.text, names.clone().filter(|it| *it != name.text));
                    let fix = super::unsupported::instead_of(&name.text).map(String::from);
                    let fix = fix
                        .or(nearest.map(|near| format!("did you mean `{near}`?")))
                        .unwrap_or_else(usage);
                    return name.span.refuse(format!("{function}() takes no `{}`", name.text), fix);
                };
                Some(place)
            }
            None if has_a_name => {
                return value.span.refuse(
                    "this has no name, but follows a value that has",
                    "put it first, or name it too",
                );
            }
            None if is_starred || number >= by_place && has_a_rest => None,
            None if number < by_place => Some(number),
            None => {
                let fix = parameters
                    .get(number)
                    .map_or_else(usage, |it| format!("give this its name, as in {}=…", it.name));
                return value.span.refuse(
                    format!("{function}() takes only {}", count(by_place as f64, "values")),
                    fix,
                );
            }
        };
        if let Some(twice) = place.filter(|_| places.contains(&place)) {
            return value
                .span
                .refuse(format!("`{}` is given twice", parameters[twice].name), "remove one");
        }
        places.push(place);
    }
    let by_the_star =
        (0..by_place).take_while(|&place| is_starred && !places.contains(&Some(place))).count();
    let is_missing = |(place, it): &(usize, &ResolvedParameter)| {
        it.default.is_none() && it.passing != Passing::Rest && !places.contains(&Some(*place))
    };
    match parameters.iter().enumerate().skip(by_the_star).find(is_missing) {
        Some((_, missing)) => {
            span.refuse(format!("{function}() needs its `{}`", missing.name), usage())
        }
        None => Ok(places),
    }
}

impl Resolver<'_, '_> {
    /// Reads a signature such as `items * key? reverse?`, where a `?` marks what may be left out.
    fn parameters(&mut self, signature: &str) -> Vec<ResolvedParameter> {
        let (unset, (by_place, by_name)) =
            (self.unset(), signature.split_once('*').unwrap_or((signature, "")));
        let all = [(by_place, Passing::ByPlaceOrName), (by_name, Passing::ByName)].into_iter();
        let all = all
            .flat_map(|(names, passing)| names.split_whitespace().map(move |name| (name, passing)));
        let parameter = |(name, passing): (&str, _)| ResolvedParameter {
            name: name.trim_end_matches('?').into(),
            default: name.ends_with('?').then_some(unset),
            passing,
        };
        all.map(parameter).collect()
    }

    /// Compiles the arguments, and returns their slots in the signature's order. An omitted one is
    /// unset.
    pub(super) fn builtin_arguments(
        &mut self,
        name: &str,
        signature: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Vec<Slot>> {
        let parameters = self.parameters(signature);
        let places = bind(name, &parameters, arguments, span)?;
        // A parameter of this name takes all items of a generator at once.
        self.arguments(&parameters, arguments, &places, span, |name| name.ends_with("items"))
    }

    /// Returns the arguments' expressions in the signature's order, without compiling them.
    pub(super) fn written_arguments<'e, const N: usize>(
        &mut self,
        name: &str,
        signature: &str,
        arguments: &'e [Argument],
        span: Span,
    ) -> Checked<[Option<&'e Expression>; N]> {
        let mut written = [None; N];
        for (place, Argument { value, .. }) in
            bind(name, &self.parameters(signature), arguments, span)?.into_iter().zip(arguments)
        {
            let Some(place) = place else {
                return value
                    .span
                    .refuse(format!("{name}() takes no *"), "give it the list itself");
            };
            written[place] = Some(value);
        }
        Ok(written)
    }

    /// Compiles the arguments in the order in which they are written, and returns a slot for each
    /// parameter.
    pub(super) fn arguments(
        &mut self,
        parameters: &[ResolvedParameter],
        arguments: &[Argument],
        places: &[Option<usize>],
        span: Span,
        takes_all_items: impl Fn(&str) -> bool,
    ) -> Checked<Vec<Slot>> {
        let unset = self.unset();
        let mut slots = Vec::from_iter(parameters.iter().map(|it| it.default.unwrap_or(unset)));
        let values = Vec::from_iter(arguments.iter().map(|argument| &argument.value));
        let unplaced = places.iter().position(Option::is_none).unwrap_or(places.len());
        let unplaced = unplaced..unplaced + places.iter().filter(|place| place.is_none()).count();
        let (mut others, rest) =
            (None, parameters.iter().position(|it| it.passing == Passing::Rest));
        for (at, place) in places.iter().enumerate() {
            if let Some(place) = *place {
                let is_all = takes_all_items(&parameters[place].name);
                let slot = if is_all { self.iterable(values[at]) } else { self.value(values[at]) };
                slots[place] = self.protect_from(slot, &values[at + 1..])?;
            } else if at == unplaced.start {
                others = Some(self.display(Kind::Tuple, &values[unplaced.clone()], None, span)?);
            }
        }
        match (others, rest) {
            (Some(from), _) if values.iter().any(|value| value.starred().is_some()) => {
                let is_open = |(place, it): &(usize, &ResolvedParameter)| {
                    it.passing != Passing::ByName && !places.contains(&Some(*place))
                };
                let open = parameters.iter().enumerate().take_while(is_open).count();
                self.spread(from, &parameters[..open], &mut slots[..open], span)?;
            }
            (Some(others), Some(rest)) => slots[rest] = others,
            (_, Some(rest)) => slots[rest] = self.applied(Builtin::Make(Kind::Tuple), &[], span)?,
            _ => {}
        }
        Ok(slots)
    }

    /// Shares out the items of a tuple among some parameters, whose slots hold their defaults.
    fn spread(
        &mut self,
        from: Slot,
        parameters: &[ResolvedParameter],
        slots: &mut [Slot],
        span: Span,
    ) -> Checked<()> {
        for slot in &mut *slots {
            let default = std::mem::replace(slot, self.new_temporary(span)?);
            self.copy(default, *slot, span);
        }
        let rest = parameters.iter().position(|it| it.passing == Passing::Rest);
        let required = parameters.iter().filter(|it| it.default.is_none()).count();
        let how =
            rest.map_or(Unpacking::AtLeast(required as u8), |at| Unpacking::Starred(at as u8));
        self.emit(span, Op::Unpack { to: (&*slots).into(), from, how });
        if let Some(rest) = rest {
            slots[rest] = self.applied(Builtin::Convert(Kind::Tuple), &[slots[rest]], span)?;
        }
        Ok(())
    }
}
