//! The form's changes, made in the scenario's text so that all else in it stays as it was.

use crate::desk::{Desk, Refusal};
use augury::{BuiltIn, Field};
use serde::Deserialize;
use serde_json::json;
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

#[derive(Deserialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum Edit {
    Set {
        key: String,
        value: String,
    },
    /// A copy of the last step; and first, the ritual as a step.
    AddStep,
    RemoveStep {
        number: usize,
    },
    /// Plays by a copy of the system's rule file.
    OwnRules {
        system: String,
    },
}

/// The name under which a table has a key, however its author spelt it.
fn spelt(table: &dyn TableLike, name: &str) -> String {
    let folded = |name: &str| {
        name.to_lowercase()
            .replace(['-', '_', ' '], "")
            .replace('z', "s")
            .replace("defence", "defense")
            .replace("speciality", "specialty")
    };
    table.iter().map(|(own, _)| own).find(|own| folded(own) == folded(name)).unwrap_or(name).into()
}

/// `None` if the way there leads through what is no table of this file's.
fn set(item: &mut Item, path: &[&str], value: Option<Value>, depth: usize) -> Option<()> {
    let (name, rest) = path.split_first()?;
    if let Some(place) = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1)) {
        return match item {
            Item::ArrayOfTables(steps) => {
                let mut step = Item::Table(std::mem::take(steps.get_mut(place)?));
                let done = set(&mut step, rest, value, depth + 1);
                *steps.get_mut(place)? = step.into_table().ok()?;
                done
            }
            _ => set(item.get_mut(place)?, rest, value, depth + 1),
        };
    }
    let table = item.as_table_like_mut()?;
    let name = spelt(table, name);
    match (rest, value, table.get_mut(&name)) {
        ([], None, _) => table.remove(&name).map(drop),
        ([], Some(mut value), Some(Item::Value(old))) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
            Some(())
        }
        ([], Some(value), _) => {
            table.insert(&name, Item::Value(value));
            Some(())
        }
        (_, value, Some(inner)) => set(inner, rest, value, depth + 1),
        (_, value, None) => {
            let inner = if depth == 0 {
                Item::Table(Table::new())
            } else {
                Item::Value(InlineTable::new().into())
            };
            set(table.entry(&name).or_insert(inner), rest, value, depth + 1)
        }
    }
}

fn set_field(file: &mut DocumentMut, key: &str, field: &Field, typed: &str) -> Result<(), Refusal> {
    let value = field.in_toml(typed)?.and_then(|written| written.parse().ok());
    let is_idle = value.is_none() && field.value.is_none();
    let inherited = || {
        Refusal::Plain(format!(
            "{key} comes from the file that this one extends; change it there, under Text"
        ))
    };
    if is_idle {
        Ok(())
    } else {
        set(file.as_item_mut(), &Vec::from_iter(key.split('.')), value, 0).ok_or_else(inherited)
    }
}

fn steps(file: &mut DocumentMut) -> Result<&mut ArrayOfTables, Refusal> {
    let name = spelt(file.as_table(), "step");
    file.get_mut(&name).and_then(Item::as_array_of_tables_mut).ok_or_else(|| {
        Refusal::Plain("these steps can be added and removed only under Text".into())
    })
}

fn add_a_step(file: &mut DocumentMut, fields: &[Field]) -> Result<(), Refusal> {
    let last =
        fields.iter().map(|field| field.group.as_str()).rfind(|group| group.starts_with("step."));
    if last.is_none() {
        let ritual = spelt(file.as_table(), "ritual");
        file.remove(&ritual);
        file.insert("step", Item::ArrayOfTables(ArrayOfTables::new()));
    }
    for _ in 0..if last.is_none() { 2 } else { 1 } {
        steps(file)?.push(Table::new());
        let number = steps(file)?.len();
        for field in fields.iter().filter(|field| {
            field.group == last.unwrap_or("ritual") && !field.key.ends_with(".name")
        }) {
            let within = last
                .and_then(|last| field.key.strip_prefix(last))
                .map_or(field.key.as_str(), |rest| &rest[1..]);
            field.value.iter().try_for_each(|value| {
                set_field(file, &format!("step.{number}.{within}"), field, value)
            })?;
        }
    }
    Ok(())
}

impl Edit {
    /// Gives the files that have changed.
    pub fn apply(&self, desk: &Desk) -> Result<serde_json::Value, Refusal> {
        let fields = desk.drafts()?.swap_remove(0).fields();
        let text = desk.files.get(&desk.main).map_or("", String::as_str);
        let mut file: DocumentMut = text
            .parse()
            .map_err(|_| Refusal::Plain("only a scenario can be changed in the form".into()))?;
        let mut files = json!({});
        match self {
            Self::Set { key, value } => {
                let field = fields
                    .iter()
                    .find(|field| field.key == *key)
                    .ok_or_else(|| Refusal::Plain(format!("this ritual has no key {key}")))?;
                set_field(&mut file, key, field, value)?;
            }
            Self::AddStep => add_a_step(&mut file, &fields)?,
            Self::RemoveStep { number } => {
                let (mut place, steps) = (0, steps(&mut file)?);
                steps.retain(|_| (place += 1, place != *number).1);
            }
            Self::OwnRules { system } => {
                let known =
                    BuiltIn::all().find(|known| known.name() == system).ok_or_else(|| {
                        Refusal::Plain("this scenario has a rule file already".into())
                    })?;
                let name = format!("my-{system}.rules");
                let path = desk.main.with_file_name(&name);
                files[path.to_string_lossy().as_ref()] =
                    desk.files.get(&path).cloned().unwrap_or_else(|| known.rule_file()).into();
                set(file.as_item_mut(), &["system"], Some(name.into()), 0);
            }
        }
        files[desk.main.to_string_lossy().as_ref()] = file.to_string().into();
        Ok(json!({ "files": files }))
    }
}
