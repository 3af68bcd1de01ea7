//! Checks what was typed against a key's shape. Files, `--set` and `--vary` all come through here.

use crate::error::{Diagnostic, DiagnosticKind, Fault, Fix, MOST_PROBLEMS};
use crate::keys::DIE_SIDES;
use crate::keys::{Key, Shape, number_value, spelling, whole_value};
use crate::words::{printable, quoted, shortened};
use serde_json::{Map, Value};
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(super) type SpannedValue<'a> = Spanned<DeValue<'a>>;

/// This reads TOML values, and keeps where each was and what was wrong.
#[derive(Default)]
pub(super) struct ValueReader<'k> {
    /// The keys of the whole file help to find one that was put in the wrong table.
    pub(super) file_keys: &'k [Key],
    pub(super) spans: Vec<(String, Range<usize>)>,
    pub(super) problems: Vec<(Range<usize>, Diagnostic)>,
}

pub(super) fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_string() } else { format!("{path}.{name}") }
}

impl ValueReader<'_> {
    pub(super) fn fault(&mut self, path: &str, span: Range<usize>, fault: Fault) {
        self.problems.push((span, Diagnostic::of_key(DiagnosticKind::BadValue, path, fault)));
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.problems.len() > MOST_PROBLEMS
    }

    /// Reads a table, and gives the entries that are right. Those named in `others` are left to the
    /// caller.
    pub(super) fn table(
        &mut self,
        path: &str,
        keys: &[Key],
        others: &[&str],
        typed: &DeTable,
    ) -> Map<String, Value> {
        let (mut table, mut seen) = (Map::new(), Vec::new());
        for (name, value) in typed {
            let names = Key::names(keys).chain(others.iter().copied());
            let known = spelling::position(name.get_ref(), names);
            if self.has_given_up() {
                break;
            }
            let Some(known) = known else {
                let fault = (
                    "unknown key".into(),
                    where_else(name.get_ref(), keys, others, self.file_keys),
                );
                let unknown = Diagnostic::of_key(
                    DiagnosticKind::UnknownKey,
                    &join(path, name.get_ref()),
                    fault,
                );
                self.problems.push((name.span(), unknown));
                continue;
            };
            if seen.contains(&known) {
                self.fault(&join(path, name.get_ref()), name.span(), twice());
            } else if let Some(key) = keys.get(known) {
                let value = self.value(&join(path, &key.name), &key.shape, value);
                table.extend(value.map(|value| (key.name.to_string(), value)));
            }
            seen.push(known);
        }
        table
    }

    pub(super) fn value(
        &mut self,
        path: &str,
        shape: &Shape,
        typed: &SpannedValue,
    ) -> Option<Value> {
        self.spans.push((path.to_string(), typed.span()));
        let read = match (shape, typed.get_ref()) {
            (Shape::Table(keys), DeValue::Table(table)) => {
                Ok(self.table(path, keys, &[], table).into())
            }
            (Shape::Named(item, most), DeValue::Table(table)) if table.len() <= *most => {
                Ok(self.named(path, item, table))
            }
            (Shape::List(item, length), DeValue::Array(items)) if length.contains(&items.len()) => {
                let items = items
                    .iter()
                    .zip(1..)
                    .map(|(typed, n)| self.value(&format!("{path}.{n}"), item, typed));
                return items.collect::<Vec<_>>().into_iter().collect();
            }
            (Shape::Set(names), DeValue::Array(items)) => {
                let items: Option<Vec<_>> =
                    items.iter().map(|item| item.get_ref().as_str()).collect();
                items.ok_or_else(|| misfit("this list", shape)).and_then(|items| set(&items, names))
            }
            (_, DeValue::Array(items)) => Err(misfit(&format!("a list of {}", items.len()), shape)),
            (_, DeValue::Table(table)) => {
                Err(misfit(&format!("a table of {}", table.len()), shape))
            }
            (_, plain) => scalar(&text_of(plain), shape),
        };
        read.map_err(|fault| self.fault(path, typed.span(), fault)).ok()
    }

    fn named(&mut self, path: &str, item: &Shape, typed: &DeTable) -> Value {
        let mut table = Map::new();
        for (name, value) in typed {
            match own_name(name.get_ref()) {
                Ok(slug) if table.contains_key(&slug) => {
                    self.fault(&join(path, &slug), name.span(), twice())
                }
                Ok(slug) => table
                    .extend(self.value(&join(path, &slug), item, value).map(|value| (slug, value))),
                Err(fault) => self.fault(path, name.span(), fault),
            }
        }
        table.into()
    }
}

pub(super) fn own_name(name: &str) -> Result<String, Fault> {
    let slug = Some(spelling::slug(name)).filter(|slug| (1..=60).contains(&slug.chars().count()));
    slug.ok_or_else(|| {
        (format!("{} is no name", quoted(name)), "use 1 to 60 letters or digits".into())
    })
}

fn twice() -> Fault {
    ("this is written twice, in two spellings".into(), "keep one of the two".into())
}

/// Suggests what was meant by a name that is not among `keys` or `others`.
pub(super) fn where_else(name: &str, keys: &[Key], others: &[&str], file_keys: &[Key]) -> Fix {
    fn homes(name: &str, table: &str, keys: &[Key]) -> Vec<String> {
        let here = spelling::position(name, Key::names(keys));
        // Keys with no meaning of their own are entries, such as a DC for each complexity.
        let here = here
            .filter(|&known| !keys[known].meaning.is_empty())
            .map(|known| join(table, &keys[known].name));
        let inside =
            keys.iter().flat_map(|key| homes(name, &join(table, &key.name), key.children()));
        here.into_iter().chain(inside).collect()
    }
    let mut homes = homes(name, "", file_keys);
    homes.extend(crate::systems::layout::SPECIAL.contains(&name).then(|| name.to_string()));
    if homes.is_empty() {
        spelling::suggestion(name, Key::names(keys).chain(others.iter().copied()))
    } else {
        Fix::Elsewhere(homes)
    }
}

/// Gives a plain value as its text, so that `8`, `8.0` and `"8"` are read alike.
pub(super) fn text_of(value: &DeValue) -> String {
    match value {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(whole) => i128::from_str_radix(whole.as_str(), whole.radix())
            .map_or(whole.to_string(), |n| n.to_string()),
        DeValue::Float(number) => number.as_str().to_string(),
        DeValue::Boolean(truth) => truth.to_string(),
        DeValue::Datetime(date) => date.to_string(),
        DeValue::Array(_) | DeValue::Table(_) => value.type_str().to_string(),
    }
}

pub(super) fn truth(typed: &str) -> Option<bool> {
    match typed.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn misfit(what: &str, shape: &Shape) -> Fault {
    (format!("{what} is not allowed here"), format!("give {}", shape.described()).into())
}

pub(super) fn choice(typed: &str, names: &[String]) -> Result<usize, Fault> {
    let names = names.iter().map(String::as_str);
    spelling::position(typed, names.clone()).ok_or_else(|| {
        (format!("{} is not one of the choices", quoted(typed)), spelling::suggestion(typed, names))
    })
}

fn set(typed: &[&str], names: &[String]) -> Result<Value, Fault> {
    let mut chosen = typed.iter().map(|name| choice(name, names)).collect::<Result<Vec<_>, _>>()?;
    chosen.sort_unstable();
    match chosen.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err((
            format!("`{}` is listed twice", names[pair[0]]),
            "each can be taken only once".into(),
        )),
        None => Ok(chosen.iter().map(|&known| names[known].as_str()).collect()),
    }
}

pub(super) fn scalar(typed: &str, shape: &Shape) -> Result<Value, Fault> {
    let among = |whole: Option<i128>, allowed: &[i64]| {
        whole.filter(|&n| allowed.iter().any(|&a| i128::from(a) == n))
    };
    spelling::refuse_a_grouping_point(typed, |large| match shape {
        Shape::Whole(range) | Shape::Count(range) => range.contains(&(large as i128)),
        Shape::Number { range, .. } => range.contains(&large),
        _ => false,
    })?;
    let value = match shape {
        Shape::Whole(range) => {
            spelling::whole(typed).filter(|whole| range.contains(whole)).map(whole_value)
        }
        Shape::Count(range) => {
            spelling::count(typed).filter(|count| range.contains(count)).map(whole_value)
        }
        Shape::Number { range, .. } => {
            spelling::fraction(typed).filter(|number| range.contains(number)).map(number_value)
        }
        Shape::Chance => return chance(typed).map(number_value),
        Shape::Switch => truth(typed).map(Value::from),
        Shape::Die => {
            let typed = typed.trim().to_lowercase();
            let sides = typed.strip_prefix("1d").or(typed.strip_prefix('d')).unwrap_or(&typed);
            among(spelling::whole(sides), &DIE_SIDES).map(whole_value)
        }
        Shape::OneOf(allowed) => among(spelling::whole(typed), allowed).map(whole_value),
        Shape::Choice(names) => {
            return choice(typed, names).map(|known| names[known].as_str().into());
        }
        Shape::Text(most) => {
            let text = printable(&typed.replace("\r\n", "\n"));
            (text.chars().count() <= *most).then(|| text.trim().into())
        }
        Shape::Set(names) => {
            let items = typed.trim().trim_matches(['[', ']']).split([',', '+']).map(str::trim);
            return set(
                &items
                    .filter(|item| !item.is_empty() && !item.eq_ignore_ascii_case("none"))
                    .collect::<Vec<_>>(),
                names,
            );
        }
        Shape::List(..) | Shape::Table(_) | Shape::Named(..) => None,
    };
    value.ok_or_else(|| comma_in(typed).unwrap_or_else(|| misfit(&quoted(typed), shape)))
}

pub(super) fn chance(typed: &str) -> Result<f64, Fault> {
    match spelling::fraction(typed) {
        Some(chance) if (0.0..=1.0).contains(&chance) => Ok(chance),
        Some(percent) if (1.0..=100.0).contains(&percent) && !typed.contains('%') => {
            let fraction = spelling::fraction(&format!("{percent}%")).unwrap_or_default();
            let message = format!("a chance runs from 0 to 1, so {percent} is ambiguous");
            Err((
                message,
                format!("for {percent} in 100, write {fraction} or \"{percent}%\"").into(),
            ))
        }
        _ => Err(comma_in(typed).unwrap_or_else(|| misfit(&quoted(typed), &Shape::Chance))),
    }
}

pub(super) fn comma_in(typed: &str) -> Option<Fault> {
    let pointed = typed.replacen(',', ".", 1);
    (pointed != typed && spelling::fraction(&pointed).is_some()).then(|| {
        let message = format!(
            "{} has a comma, which may be a decimal comma or set off thousands",
            quoted(typed)
        );
        (
            message,
            format!(
                "write {}, or leave the comma out",
                shortened(pointed.trim_end_matches('0').trim_end_matches('.'), 30)
            )
            .into(),
        )
    })
}
