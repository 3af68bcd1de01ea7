//! This module lays what was typed in the form over the files. What a key cannot take changes no file.

use crate::toml_text::{existing_spelling, set};
use crate::workspace::{RequestError, Workspace};
use augury::{Draft, Field};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;
use toml_edit::{DocumentMut, InlineTable, Item, Table};

/// The form treats the population as one key, whose rows each have a key, its values and their weights.
const POPULATION: &str = "population";

#[derive(Deserialize)]
pub struct Typed {
    file: PathBuf,
    key: String,
    value: TypedValue,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum TypedValue {
    Text(String),
    Rows(Vec<Vec<String>>),
}

/// Writes a value that is already in TOML. To empty a box whose value is inherited changes nothing.
pub fn write(
    file: &mut DocumentMut,
    key: &str,
    written: Option<String>,
) -> Result<(), RequestError> {
    let value = written.and_then(|written| written.parse().ok());
    match (value.is_some(), set(file, key, value)) {
        (true, None) => {
            Err("this step comes from the file that this one extends, so change it there".into())
        }
        _ => Ok(()),
    }
}

fn weighted(values: &str, weights: &str) -> Result<InlineTable, RequestError> {
    let [values, weights] =
        [values, weights].map(|all| Vec::from_iter(all.split(',').map(str::trim)));
    let numbers: Option<Vec<f64>> =
        weights.iter().map(|it| it.trim_end_matches('%').parse().ok()).collect();
    let numbers = numbers.filter(|numbers| numbers.len() == values.len());
    let table = numbers.map(|numbers| InlineTable::from_iter(values.iter().copied().zip(numbers)));
    let fix = "list each value once, and give a number for each, with commas between";
    table.filter(|table| table.len() == values.len()).ok_or(fix.into())
}

fn write_the_population(file: &mut DocumentMut, rows: &[Vec<String>]) -> Result<(), RequestError> {
    let mut table = Table::new();
    for row in rows.iter().filter(|row| row.iter().any(|cell| !cell.trim().is_empty())) {
        let value = match &row[..] {
            [key, ..] if key.is_empty() => {
                return Err("choose the key that differs from caster to caster".into());
            }
            [key, ..] if table.contains_key(key) => {
                return Err("a key can be drawn only once".into());
            }
            [_, values, weights] if !weights.trim().is_empty() => weighted(values, weights)?.into(),
            _ => toml_edit::Value::from(row.get(1).map_or("", String::as_str)),
        };
        table.insert(&row[0], Item::Value(value));
    }
    let name = existing_spelling(file.as_table(), POPULATION);
    file.remove(&name);
    if !table.is_empty() {
        file.insert(&name, Item::Table(table));
    }
    Ok(())
}

impl Typed {
    fn applied(&self, workspace: &Workspace) -> Result<String, RequestError> {
        let mut file = workspace.document(&self.file)?;
        let fields = workspace.lenient_draft(&self.file)?.fields();
        let field = fields.iter().find(|field| field.key == self.key);
        let read = |file: &DocumentMut| {
            Draft::read_from(&workspace.with_text(&self.file, file.to_string()), &self.file)
        };
        match (&self.value, field) {
            (TypedValue::Rows(rows), None) if self.key == POPULATION => {
                write_the_population(&mut file, rows)?;
                read(&file)?;
            }
            (TypedValue::Rows(rows), Some(field)) => {
                write(&mut file, &self.key, field.rows_in_toml(rows)?)?
            }
            (TypedValue::Text(text), Some(_)) if text.trim().is_empty() => {
                write(&mut file, &self.key, None)?
            }
            (TypedValue::Text(text), Some(field)) => {
                write(&mut file, &self.key, field.in_toml(text)?)?
            }
            // The key went from the form with the kind of ritual that it belongs to.
            (_, None) => {}
        }
        if matches!(field, Some(Field { input: augury::Input::Choice { .. }, .. })) {
            let did_apply = |key: &str| fields.iter().any(|it| it.key == key && it.applies);
            let now = read(&file).map(|draft| draft.fields()).unwrap_or_default();
            for left in now.iter().filter(|it| !it.applies && did_apply(&it.key)) {
                write(&mut file, &left.key, None)?;
            }
        }
        Ok(file.to_string())
    }
}

/// Gives the files that change, and for each entry the problems for which it is refused.
pub fn apply(workspace: &Workspace, all: &[Typed]) -> Value {
    let (mut workspace, mut files) = (workspace.clone(), json!({}));
    let mut apply = |typed: &Typed| match typed.applied(&workspace) {
        Ok(text) => {
            files[typed.file.to_string_lossy().as_ref()] = text.as_str().into();
            workspace.files.insert(typed.file.clone(), text);
            Vec::new()
        }
        Err(error) => workspace.problems(&error),
    };
    let refusals = Vec::from_iter(all.iter().map(&mut apply));
    json!({ "files": files, "refusals": refusals })
}
