//! This module applies the form's changes to the scenario's TOML text. It edits the text in place,
//! so that the user's comments and layout survive.

use crate::workspace::{RequestError, Workspace};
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
    /// This edit appends a copy of the last step. A lone ritual first becomes step 1.
    AddStep,
    RemoveStep {
        number: usize,
    },
    /// This edit copies a built-in system to a rule file, and makes the scenario use the copy.
    CopyRules {
        system: String,
    },
}

/// Finds how the table already spells `name`, so that an edit does not add the key twice.
fn existing_spelling(table: &dyn TableLike, name: &str) -> String {
    let normalize = |name: &str| {
        name.to_lowercase()
            .replace(['-', '_', ' '], "")
            .replace('z', "s")
            .replace("defence", "defense")
            .replace("speciality", "specialty")
    };
    table
        .iter()
        .map(|(key, _)| key)
        .find(|key| normalize(key) == normalize(name))
        .unwrap_or(name)
        .into()
}

/// Sets the value at `path`, or removes it if `value` is `None`. Returns `None` if this file lacks
/// the step or key to change, as it does when that is inherited.
fn set(item: &mut Item, path: &[&str], value: Option<Value>, depth: usize) -> Option<()> {
    let (name, rest) = path.split_first()?;
    if let Some(index) = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1)) {
        return match item {
            Item::ArrayOfTables(steps) => {
                let mut step = Item::Table(std::mem::take(steps.get_mut(index)?));
                let done = set(&mut step, rest, value, depth + 1);
                *steps.get_mut(index)? = step.into_table().ok()?;
                done
            }
            _ => set(item.get_mut(index)?, rest, value, depth + 1),
        };
    }
    let table = item.as_table_like_mut()?;
    let name = existing_spelling(table, name);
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

fn set_field(
    file: &mut DocumentMut,
    key: &str,
    field: &Field,
    typed: &str,
) -> Result<(), RequestError> {
    let value = field.in_toml(typed)?.and_then(|written| written.parse().ok());
    let is_unchanged = value.is_none() && field.value.is_none();
    let inherited = || {
        RequestError::Message(format!(
            "{key} comes from the file that this one extends; change it there, under Text"
        ))
    };
    if is_unchanged {
        Ok(())
    } else {
        set(file.as_item_mut(), &Vec::from_iter(key.split('.')), value, 0).ok_or_else(inherited)
    }
}

fn steps(file: &mut DocumentMut) -> Result<&mut ArrayOfTables, RequestError> {
    let name = existing_spelling(file.as_table(), "step");
    file.get_mut(&name).and_then(Item::as_array_of_tables_mut).ok_or_else(|| {
        RequestError::Message("these steps can be added and removed only under Text".into())
    })
}

fn add_step(file: &mut DocumentMut, fields: &[Field]) -> Result<(), RequestError> {
    let last =
        fields.iter().map(|field| field.group.as_str()).rfind(|group| group.starts_with("step."));
    if last.is_none() {
        let ritual = existing_spelling(file.as_table(), "ritual");
        file.remove(&ritual);
        file.insert("step", Item::ArrayOfTables(ArrayOfTables::new()));
    }
    for _ in 0..if last.is_none() { 2 } else { 1 } {
        steps(file)?.push(Table::new());
        let number = steps(file)?.len();
        for field in fields.iter().filter(|field| {
            field.group == last.unwrap_or("ritual") && !field.key.ends_with(".name")
        }) {
            let relative_key = last
                .and_then(|last| field.key.strip_prefix(last))
                .map_or(field.key.as_str(), |rest| &rest[1..]);
            field.value.iter().try_for_each(|value| {
                set_field(file, &format!("step.{number}.{relative_key}"), field, value)
            })?;
        }
    }
    Ok(())
}

impl Edit {
    /// Returns the new text of each file that the edit changes.
    pub fn apply(&self, workspace: &Workspace) -> Result<serde_json::Value, RequestError> {
        let fields = workspace.drafts()?.swap_remove(0).fields();
        let text = workspace.files.get(&workspace.main).map_or("", String::as_str);
        let mut file: DocumentMut = text.parse().map_err(|_| {
            RequestError::Message("only a scenario can be changed in the form".into())
        })?;
        let mut files = json!({});
        match self {
            Self::Set { key, value } => {
                let field = fields.iter().find(|field| field.key == *key).ok_or_else(|| {
                    RequestError::Message(format!("this ritual has no key {key}"))
                })?;
                set_field(&mut file, key, field, value)?;
            }
            Self::AddStep => add_step(&mut file, &fields)?,
            Self::RemoveStep { number } => {
                let (mut index, steps) = (0, steps(&mut file)?);
                steps.retain(|_| (index += 1, index != *number).1);
            }
            Self::CopyRules { system } => {
                let built_in =
                    BuiltIn::all().find(|built_in| built_in.name() == system).ok_or_else(|| {
                        RequestError::Message("this scenario has a rule file already".into())
                    })?;
                let name = format!("my-{system}.rules");
                let path = workspace.main.with_file_name(&name);
                files[path.to_string_lossy().as_ref()] = workspace
                    .files
                    .get(&path)
                    .cloned()
                    .unwrap_or_else(|| built_in.rule_file())
                    .into();
                set(file.as_item_mut(), &["system"], Some(name.into()), 0);
            }
        }
        files[workspace.main.to_string_lossy().as_ref()] = file.to_string().into();
        Ok(json!({ "files": files }))
    }
}
