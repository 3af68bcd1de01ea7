//! This file converts a key's values from the JSON of scenarios to the words of a heap, and back.

use super::heap::{Collection, Heap, Kind, Value, within_depth};
use super::word::Word;
use crate::keys::{Shape, number_value};
use crate::language::mistake::Evaluated;
use serde_json::Value as Json;

impl Heap {
    /// Makes a constant of a key's value. A number is a decimal if the key takes decimals.
    pub(in crate::language) fn of_a_key(&mut self, json: &Json, shape: &Shape) -> Evaluated<Word> {
        match (json.as_f64(), shape) {
            (Some(decimal), Shape::Number { .. } | Shape::Chance) => self.decimal(decimal),
            _ => self.of_a_part(json, shape),
        }
    }

    /// Inside a list or a table, a number is whole where it has no fraction.
    fn of_a_part(&mut self, json: &Json, shape: &Shape) -> Evaluated<Word> {
        let inner = match shape {
            Shape::List(item, _) | Shape::Named(item, _) => item,
            _ => shape,
        };
        match json {
            Json::Null => Ok(Word::NONE),
            Json::Bool(truth) => Ok(Word::truth(*truth)),
            Json::Number(number) => match number.as_i64() {
                Some(whole) => Ok(self.whole(whole)),
                None => self.decimal(number.as_f64().unwrap_or_default()),
            },
            Json::String(text) => self.text(text),
            Json::Array(items) => {
                let items = items
                    .iter()
                    .map(|item| self.of_a_part(item, inner))
                    .collect::<Evaluated<_>>()?;
                self.frozen(Collection::new(Kind::List, items))
            }
            Json::Object(table) => {
                // A table's entries keep the order in which they were declared.
                let entries: Vec<(&str, &Json, &Shape)> = match shape {
                    Shape::Table(keys) => keys
                        .iter()
                        .filter_map(|key| {
                            Some((key.name.as_str(), table.get(&key.name)?, &key.shape))
                        })
                        .collect(),
                    _ => table.iter().map(|(name, entry)| (name.as_str(), entry, inner)).collect(),
                };
                let mut dict = Collection::new(Kind::Dict, Vec::new());
                for (name, entry, shape) in entries {
                    dict.items.push(self.text(name)?);
                    dict.entries.push(self.of_a_part(entry, shape)?);
                }
                self.frozen(dict)
            }
        }
    }

    /// Returns `None` for what no key can hold, such as an outcome. A dict leaves out its entries
    /// that are `None`.
    pub(in crate::language) fn to_json(&self, word: Word) -> Evaluated<Option<Json>> {
        self.to_json_within(word, 0)
    }

    fn to_json_within(&self, word: Word, depth: usize) -> Evaluated<Option<Json>> {
        within_depth(depth)?;
        self.spend(16 + self.as_text(word).map_or(0, str::len))?;
        Ok(match self.value(word) {
            Value::Truth(truth) => Some(truth.into()),
            Value::Whole(whole) => Some(whole.into()),
            Value::Decimal(decimal) => Some(number_value(decimal)),
            Value::Text(text) => Some(text.into()),
            Value::Collection(dict) if dict.kind.is_a_dict() => {
                let entries =
                    dict.items.iter().zip(&dict.entries).filter(|(_, entry)| **entry != Word::NONE);
                let entries = entries.map(|(&name, &entry)| {
                    Ok(self
                        .to_json_within(name, depth)?
                        .and_then(|name| name.as_str().map(String::from))
                        .zip(self.to_json_within(entry, depth + 1)?))
                });
                entries.collect::<Evaluated<Option<_>>>()?.map(Json::Object)
            }
            Value::Collection(list) if list.kind.is_a_sequence() => {
                let items = list.items.iter().map(|&item| self.to_json_within(item, depth + 1));
                items.collect::<Evaluated<Option<_>>>()?.map(Json::Array)
            }
            _ => None,
        })
    }
}
