//! This module makes the changes to a scenario that the form's buttons ask for.

use crate::toml_text::{existing_spelling, set};
use crate::typed::write;
use crate::workspace::{RequestError, Workspace};
use augury::{BuiltIn, Field, Input};
use serde::Deserialize;
use serde_json::json;
use std::path::Path;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

#[derive(Deserialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum Edit {
    /// This edit appends a copy of the last step. A lone ritual first becomes step 1.
    AddStep,
    RemoveStep {
        number: usize,
    },
    AddMember {
        name: String,
    },
    RemoveMember {
        name: String,
    },
    /// This edit copies a built-in system to a rule file, and makes the scenario use the copy.
    CopyRules {
        system: String,
    },
}

fn steps(file: &mut DocumentMut) -> Result<&mut ArrayOfTables, RequestError> {
    let name = existing_spelling(file.as_table(), "step");
    let steps =
        file.get_mut(&name).ok_or("these steps come from the file that this one extends")?;
    if let Ok(tables) = steps.clone().into_array_of_tables() {
        *steps = Item::ArrayOfTables(tables);
    }
    steps.as_array_of_tables_mut().ok_or("these steps can be changed only under Text".into())
}

/// A lone ritual's sweep and expectations would be errors in a campaign, so they are kept as comments.
fn set_aside(file: &mut DocumentMut, table: &str) {
    let (name, mut aside) = (existing_spelling(file.as_table(), table), DocumentMut::new());
    aside.extend(file.remove_entry(&name));
    let lines = String::from_iter(aside.to_string().lines().map(|line| format!("# {line}\n")));
    file.set_trailing(format!("{}{lines}", file.trailing().as_str().unwrap_or_default()));
}

fn add_step(file: &mut DocumentMut, fields: &[Field]) -> Result<(), RequestError> {
    let last =
        fields.iter().map(|field| field.group.as_str()).rfind(|group| group.starts_with("step."));
    if last.is_none() {
        let ritual = existing_spelling(file.as_table(), "ritual");
        file.remove(&ritual);
        ["sweep", "expect"].into_iter().for_each(|table| set_aside(file, table));
        file.insert("step", Item::ArrayOfTables(ArrayOfTables::new()));
    }
    for _ in 0..if last.is_none() { 2 } else { 1 } {
        steps(file)?.push(Table::new());
        let number = steps(file)?.len();
        let copied = fields
            .iter()
            .filter(|it| it.group == last.unwrap_or("ritual") && !it.key.ends_with(".name"));
        for (field, value) in copied.filter_map(|field| Some((field, field.value.as_ref()?))) {
            let within = last
                .and_then(|last| field.key.strip_prefix(last))
                .map_or(field.key.as_str(), |rest| &rest[1..]);
            let written = match field.input {
                Input::Rows { .. } => field.rows_in_toml(&field.rows)?,
                _ => field.in_toml(value)?,
            };
            write(file, &format!("step.{number}.{within}"), written)?;
        }
    }
    Ok(())
}

fn add_member(file: &mut DocumentMut, fields: &[Field], name: &str) -> Result<(), RequestError> {
    let name = name.to_lowercase();
    let name =
        Vec::from_iter(name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()))
            .join("-");
    if name.is_empty() || fields.iter().any(|field| field.group == format!("party.{name}")) {
        return Err("give the new member a name of their own".into());
    } else if !fields.iter().any(|field| field.group.starts_with("step.")) {
        add_step(file, fields)?;
    }
    let (party, mut new) = (existing_spelling(file.as_table(), "party"), Table::new());
    new.set_implicit(true);
    let party = file.entry(&party).or_insert(Item::Table(new));
    let member = if party.is_table() {
        Item::Table(Table::new())
    } else {
        toml_edit::value(toml_edit::InlineTable::new())
    };
    party
        .as_table_like_mut()
        .ok_or("this party can be changed only under Text")?
        .insert(&name, member);
    Ok(())
}

fn remove_member(file: &mut DocumentMut, fields: &[Field], name: &str) -> Result<(), RequestError> {
    let inherited = "this member comes from the file that this one extends";
    set(file, &format!("party.{name}"), None).ok_or(inherited)?;
    let is_theirs =
        |it: &&Field| it.key == format!("{}.caster", it.group) && it.value.as_deref() == Some(name);
    fields.iter().filter(is_theirs).for_each(|step| _ = set(file, &step.key, None));
    file.retain(|table, item| {
        table != "party" || item.as_table_like().is_some_and(|it| !it.is_empty())
    });
    Ok(())
}

impl Edit {
    /// Returns the new text of each file that the edit changes.
    pub fn apply(
        &self,
        workspace: &Workspace,
        path: &Path,
    ) -> Result<serde_json::Value, RequestError> {
        let (mut file, fields) =
            (workspace.document(path)?, workspace.lenient_draft(path)?.fields());
        let mut files = json!({});
        match self {
            Self::AddStep => add_step(&mut file, &fields)?,
            Self::RemoveStep { number } => {
                let (mut index, steps) = (0, steps(&mut file)?);
                steps.retain(|_| (index += 1, index != *number).1);
            }
            Self::AddMember { name } => add_member(&mut file, &fields, name)?,
            Self::RemoveMember { name } => remove_member(&mut file, &fields, name)?,
            Self::CopyRules { system } => {
                let built_in = BuiltIn::all().find(|built_in| built_in.name() == system);
                let built_in = built_in.ok_or("this scenario has a rule file already")?;
                let name = format!("my-{system}.rules");
                let rules = path.with_file_name(&name);
                let text =
                    workspace.files.get(&rules).cloned().unwrap_or_else(|| built_in.rule_file());
                files[rules.to_string_lossy().as_ref()] = text.into();
                set(&mut file, "system", Some(name.into()));
            }
        }
        files[path.to_string_lossy().as_ref()] = file.to_string().into();
        Ok(json!({ "files": files }))
    }
}
