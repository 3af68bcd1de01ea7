//! Writes a JSON Schema (draft 7) of scenario files, for editors' completion and hover text.

use super::help;
use crate::keys::DIE_SIDES;
use crate::keys::{Key, Shape, whole_value};
use crate::systems::RuleSet;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

pub(crate) const TITLE: &str = "Augury scenario";

/// Writes the schema. No key is required, since any may come from a file that this one extends.
pub(crate) fn write(rule_sets: &[&RuleSet]) -> Value {
    let bound = json!({ "type": ["number", "string"] });
    let special = json!({
        "system": {
            "description": "The rules that the scenario plays by: a built-in system, or a rule file by its path from this file's folder.",
            "anyOf": [{ "enum": Vec::from_iter(rule_sets.iter().map(|rule_set| rule_set.as_named())) }, { "type": "string", "pattern": "\\.rules$" }],
        },
        "extends": { "description": "A file whose keys this one starts from, by its path from this file's folder.", "type": "string" },
        "sweep": {
            "description": "A saved study: each entry is a key's path and its values, as in \"caster.rank\" = \"1..10\". `metric` names the figure to chart; `title`, `width`, `height`, `lines` and `labels` shape the chart.",
            "type": "object",
        },
        "population": {
            "description": "Keys that each trial draws: a key's path with its values, as in \"caster.rank\" = \"4..12\", or with a weight for each, as in { 2 = 1, 3 = 2 }.",
            "type": "object",
        },
        "figures": {
            "description": "Figures of your own, each a formula, as in value_for_money = \"damage / silver\".",
            "type": "object",
            "additionalProperties": {
                "type": ["string", "number", "object"],
                "properties": { "formula": { "type": "string" }, "unit": { "type": "string" }, "label": { "type": "string" } },
            },
        },
        "expect": {
            "description": "The designer's intent, which `augury check` enforces, as in success = { min = 0.6, max = 0.7 }.",
            "type": "object",
            "additionalProperties": { "type": "object", "properties": { "min": bound, "max": bound } },
        },
    });
    let file = |rule_set: &RuleSet| {
        let mut file = table(&rule_set.keys);
        special
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(name, key)| file["properties"][name] = key.clone());
        file
    };
    let files =
        Vec::from_iter(rule_sets.iter().map(|rule_set| (rule_set.name.as_str(), file(rule_set))));
    let mut schema = merged(&Vec::from_iter(files.iter().map(|(system, file)| (*system, file))));
    // Validators hold a file to its own system's keys.
    let mut otherwise = &mut schema;
    for (system, file) in files.iter().filter(|_| files.len() > 1) {
        otherwise["if"] =
            json!({ "properties": { "system": { "const": system } }, "required": ["system"] });
        otherwise["then"] = file.clone();
        otherwise["else"] = json!({});
        otherwise = &mut otherwise["else"];
    }
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = TITLE.into();
    schema
}

/// Gives what any of some systems allows at one place, by their names. Editors complete from this,
/// since they do not follow `if` and `then`.
fn merged(schemas: &[(&str, &Value)]) -> Value {
    let first = schemas[0].1;
    if schemas.iter().all(|(_, schema)| *schema == first) {
        return first.clone();
    }
    let mut merged = if schemas.iter().all(|(_, schema)| schema["properties"].is_object()) {
        let mut by_name = BTreeMap::<&String, Vec<(&str, &Value)>>::new();
        for &(system, schema) in schemas {
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                by_name.entry(name).or_default().push((system, property));
            }
        }
        let properties: Map<_, _> =
            by_name.into_iter().map(|(name, all)| (name.clone(), merged(&all))).collect();
        json!({ "type": "object", "properties": properties, "additionalProperties": false })
    } else {
        json!({ "anyOf": Vec::from_iter(schemas.iter().map(|(_, schema)| schema)) })
    };
    let meanings = schemas.iter().filter_map(|(system, schema)| {
        Some(format!("{system}: {}", schema["description"].as_str()?))
    });
    merged["description"] =
        match schemas.iter().all(|(_, schema)| schema["description"] == first["description"]) {
            true => first["description"].as_str().unwrap_or_default().into(),
            false => Vec::from_iter(meanings).join("\n\n").into(),
        };
    merged
}

fn table(keys: &[Key]) -> Value {
    let property = |key: &Key| {
        let mut property = shape(&key.shape);
        let is_section = key.default() == Some(&json!({}));
        property["description"] =
            if is_section { key.meaning.as_str().into() } else { help(key).into() };
        key.default()
            .filter(|_| !is_section)
            .into_iter()
            .for_each(|default| property["default"] = default.clone());
        (key.name.to_string(), property)
    };
    json!({ "type": "object", "properties": keys.iter().map(property).collect::<Map<_, _>>(), "additionalProperties": false })
}

fn shape(of: &Shape) -> Value {
    match of {
        Shape::Whole(range) => {
            json!({ "type": "integer", "minimum": *range.start() as i64, "maximum": whole_value(*range.end()) })
        }
        Shape::Count(range) => {
            json!({ "type": ["integer", "string"], "minimum": *range.start() as i64, "maximum": whole_value(*range.end()) })
        }
        Shape::Number { range, .. } => {
            json!({ "type": "number", "minimum": range.start(), "maximum": range.end() })
        }
        Shape::Chance => {
            json!({ "type": ["number", "string"], "minimum": 0, "maximum": 1, "pattern": "%$" })
        }
        Shape::Switch => json!({ "type": "boolean" }),
        Shape::Die => {
            json!({ "enum": Vec::from_iter(DIE_SIDES.iter().flat_map(|sides| [json!(sides), json!(format!("d{sides}"))])) })
        }
        Shape::OneOf(numbers) => json!({ "enum": numbers }),
        Shape::Choice(names) => json!({ "enum": names[..] }),
        Shape::Text(most) => json!({ "type": "string", "maxLength": most }),
        Shape::Set(names) => {
            json!({ "type": "array", "items": { "enum": names[..] }, "uniqueItems": true })
        }
        Shape::List(item, length) => {
            json!({ "type": "array", "items": shape(item), "minItems": length.start(), "maxItems": length.end() })
        }
        Shape::Table(keys) => table(keys),
        Shape::Named(item, most) => {
            json!({ "type": "object", "additionalProperties": shape(item), "maxProperties": most })
        }
    }
}
